package analysis

import (
	"slices"

	"tracetui/internal/schedule"
	"tracetui/model"
)

var cpuTimeTable = definition{
	name: "cputime", measures: "thread time by state",
	instance: "a stretch that a thread spent in one state; the row adds them up",
	needs:    "sched_switch", supported: hasSwitches, windowed: true,
	events: slices.Concat(wakeEvents, []string{"'irq:*'", "'irq_vectors:*'", "'raw_syscalls:*'"}),
	build: func(b *build) (*set, error) {
		sched, window := b.schedule, b.query.window()
		firsts, ends, total := make([]int, b.trace.Threads()), make([]int, b.trace.Threads()), 0
		for thread := range model.Thread(b.trace.Threads()) {
			if sched.Spans(thread) > 0 {
				first, last := 0, sched.SpanAt(thread, window.To)
				if window != always {
					// Spans of no length may begin with the window, and still count as switches.
					first = sched.SpanAt(thread, max(window.From, b.trace.Info().Start)-1)
				}
				if sched.Span(thread, last).State == schedule.Dead {
					last--
				}
				if first <= last && sched.Span(thread, first).Start <= window.To && sched.Span(thread, last).Stop >= window.From {
					firsts[thread], total = first, total+last-first+1
				}
			}
			ends[thread] = total
		}
		c := cpuTime{b.Analyzer, window}
		life := key{name: "first_ts", unit: Timestamp, cell: func(in *instance) Cell { return NumberCell(sched.Span(in.thread, 0).Start) }}
		return &set{
			whole: ragged(ends, func(thread, i int) instance {
				i += firsts[thread]
				return fromStretch(sched.Span(model.Thread(thread), i).Within(window.From, window.To), i)
			}),
			by: []string{"comm", "pid"}, details: []string{"state"}, clipped: true, life: &life,
			keys: []key{
				textKey("comm", func(in *instance) string { return b.trace.Name(in.thread, b.trace.Len()) }),
				textKey("state", func(in *instance) string { return c.span(in).State.String() }),
				life,
			},
			cpu:   func(in *instance) int { return c.span(in).CPU },
			plain: true, main: "on_cpu", measures: c.measures(),
		}, nil
	},
}

func fromStretch(s schedule.Stretch, tag int) instance {
	return instance{s.Start, s.Stop, int32(s.StartRow), int32(s.StopRow), s.Thread, int32(tag)}
}

// cpuTime measures instances whose tag is the index of a thread's span.
type cpuTime struct {
	*Analyzer
	window Window
}

func (c cpuTime) span(in *instance) schedule.Stretch { return c.schedule.Span(in.thread, int(in.tag)) }

func (c cpuTime) measures() []measure {
	sched, interrupts := c.schedule, c.schedule.Interrupts
	hard := interrupts.Recorded(schedule.Device) || interrupts.Recorded(schedule.Vector)
	soft := interrupts.Recorded(schedule.Soft)
	// Without wakeups, a sleep cannot be told from the wait for a CPU that ends it.
	waits := sched.Wakes != nil && sched.HasStates
	running := func(s schedule.State) bool { return s == schedule.Running }
	whole := func(s schedule.Stretch) int64 { return s.Duration() }
	net := func(cpu int, from, to int64) int64 {
		hard, soft := interrupts.Time(cpu, from, to)
		return to - from - hard - soft
	}
	measures := []measure{
		c.measure("on_cpu", Duration, sched.TellsPreemption() || sched.Whole, running, whole),
		c.measure("irq", Duration, hard, running, func(s schedule.Stretch) int64 {
			hard, _ := interrupts.Time(s.CPU, s.Start, s.Stop)
			return hard
		}),
		c.measure("softirq", Duration, soft, running, func(s schedule.Stretch) int64 {
			_, soft := interrupts.Time(s.CPU, s.Start, s.Stop)
			return soft
		}),
		c.measure("net", Duration, hard || soft, running, func(s schedule.Stretch) int64 { return net(s.CPU, s.Start, s.Stop) }),
		c.measure("syscall", Duration, sched.Syscalls.Recorded(), running, func(s schedule.Stretch) (total int64) {
			sched.Syscalls.During(s, func(from, to int64) { total += net(s.CPU, from, to) })
			return total
		}),
		c.measure("runnable", Duration, waits, schedule.State.WaitsForCPU, whole),
		c.measure("sleep", Duration, waits, func(s schedule.State) bool { return s == schedule.Sleeping }, whole),
		c.measure("blocked", Duration, waits, func(s schedule.State) bool { return s == schedule.Blocked }, whole),
		{name: "switches", unit: Count, of: func(in *instance) Cell { return countIf(c.endsInSwitch(in)) }},
		{name: "migrations", unit: Count, of: c.migrated},
	}
	for _, typ := range sched.Switches {
		for _, field := range typ.Fields() {
			if field.IsCounter() && !slices.ContainsFunc(measures, func(m measure) bool { return m.name == field.Name() }) {
				measures = append(measures, c.counter(field.Name()))
			}
		}
	}
	return measures
}

// measure makes a column that is empty if the trace cannot tell it, and counts only some states.
func (c cpuTime) measure(name string, unit Unit, told bool, counts func(schedule.State) bool, of func(schedule.Stretch) int64) measure {
	return measure{name: name, unit: unit, of: func(in *instance) Cell {
		if s := c.span(in); told && counts(s.State) {
			return NumberCell(of(s.Within(in.start, in.stop)))
		}
		return maybe(0, told)
	}}
}

func countIf(condition bool) Cell {
	if condition {
		return NumberCell(1)
	}
	return NumberCell(0)
}

func (c cpuTime) endsInSwitch(in *instance) bool {
	s := c.span(in)
	return s.State == schedule.Running && s.StopRow != noRow && s.Stop >= c.window.From && s.Stop <= c.window.To &&
		slices.Contains(c.schedule.Switches, c.trace.Event(s.StopRow).Type())
}

// migrated counts a stay on another CPU than the thread's last.
func (c cpuTime) migrated(in *instance) Cell {
	s := c.span(in)
	if s.State != schedule.Running || s.CPU < 0 || s.Start < c.window.From {
		return maybe(0, s.CPU >= 0)
	}
	for i := int(in.tag) - 1; i >= 0; i-- {
		if earlier := c.schedule.Span(in.thread, i); earlier.State == schedule.Running {
			return countIf(earlier.CPU != s.CPU)
		}
	}
	return NumberCell(0)
}

// counter charges what a perf counter gained up to a switch to the thread that left.
func (c cpuTime) counter(name string) measure {
	field := schedule.FieldOf(c.schedule.Switches, name)
	return measure{name: name, unit: Count, of: func(in *instance) Cell {
		if !c.endsInSwitch(in) {
			return NumberCell(0)
		}
		return maybe(field.Int(c.trace.Event(int(in.stopRow))))
	}}
}
