package analysis

import (
	"context"
	"slices"

	"tracetui/internal/lazy"
	"tracetui/internal/parallel"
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
		c := &cpuTime{Analyzer: b.Analyzer, window: window, firsts: firsts, ends: ends}
		c.stays = lazy.New(c.splitStays)
		life := key{name: "first_ts", unit: Timestamp, cell: func(in *instance) Cell { return NumberCell(sched.Span(in.thread, 0).Start) }}
		return &set{
			whole: ragged(ends, func(thread, i int) instance {
				i += firsts[thread]
				return fromStretch(sched.Span(model.Thread(thread), i), window, i)
			}),
			by: []string{"comm", "pid"}, details: []string{"state"}, clipped: true, life: &life,
			keys: []key{
				textKey("comm", func(in *instance) string { return b.trace.Name(in.thread, b.trace.Len()) }),
				textKey("state", func(in *instance) string { return c.state(in).String() }),
				life,
			},
			cpu: func(in *instance) int {
				_, cpu := sched.SpanState(in.thread, int(in.tag))
				return cpu
			},
			plain: true, main: "on_cpu", measures: c.measures(),
		}, nil
	},
}

// fromStretch makes an instance of the part of a stretch that is in a window.
func fromStretch(s schedule.Stretch, w Window, tag int) instance {
	start := min(max(s.Start, w.From), w.To)
	return instance{start, max(min(s.Stop, w.To), start), int32(s.StartRow), int32(s.StopRow), s.Thread, int32(tag)}
}

// cpuTime measures instances whose tag is the index of a thread's span.
type cpuTime struct {
	*Analyzer
	window Window
	// By thread: its first span in the window, and the number of instances up to and including its own.
	firsts, ends []int
	stays        *lazy.Value[[]stay] // by instance
}

// A stay is how a time on a CPU divides. It is worked out once, so that new keys are quick.
type stay struct {
	hard, soft, inSyscalls int64
	switched, migrated     bool
}

func (c *cpuTime) state(in *instance) schedule.State {
	state, _ := c.schedule.SpanState(in.thread, int(in.tag))
	return state
}

func (c *cpuTime) base(thread model.Thread) int {
	if thread == 0 {
		return 0
	}
	return c.ends[thread-1]
}

func (c *cpuTime) stay(in *instance) *stay {
	return &(*c.stays.Get())[c.base(in.thread)+int(in.tag)-c.firsts[in.thread]]
}

func (c *cpuTime) splitStays() *[]stay {
	stays, crossings := make([]stay, c.ends[len(c.ends)-1]), c.schedule.Syscalls.Crossings()
	// Nothing can fail or cancel this.
	_ = parallel.For(context.Background(), len(c.ends), func(_, i int) error {
		thread := model.Thread(i)
		c.splitStaysOf(thread, stays[c.base(thread):c.ends[thread]], crossings[thread])
		return nil
	})
	return &stays
}

func (c *cpuTime) splitStaysOf(thread model.Thread, stays []stay, crossings []int64) {
	interrupts, first := c.schedule.Interrupts, c.firsts[thread]
	lastCPU, next := -1, 0
	for i := range first + len(stays) {
		state, cpu := c.schedule.SpanState(thread, i)
		if state != schedule.Running {
			continue
		}
		moved := lastCPU >= 0 && cpu != lastCPU
		if lastCPU = cpu; i < first {
			continue
		}
		whole := c.schedule.Span(thread, i)
		s, out := whole.Within(c.window.From, c.window.To), &stays[i-first]
		out.hard, out.soft = interrupts.Time(cpu, s.Start, s.Stop)
		out.migrated, out.switched = moved && whole.Start >= c.window.From, whole.Stop == s.Stop && c.schedule.EndsInSwitch(thread, i)
		// Crossings alternate: next is odd while the thread is in a call.
		for at := s.Start; at < s.Stop; {
			for next < len(crossings) && crossings[next] <= at {
				next++
			}
			until := s.Stop
			if next < len(crossings) {
				until = min(until, crossings[next])
			}
			if next%2 == 1 {
				if out.inSyscalls += until - at; out.hard+out.soft > 0 {
					hard, soft := interrupts.Time(cpu, at, until)
					out.inSyscalls -= hard + soft
				}
			}
			at = until
		}
	}
}

func (c *cpuTime) measures() []measure {
	sched, interrupts := c.schedule, c.schedule.Interrupts
	hard := interrupts.Recorded(schedule.Device) || interrupts.Recorded(schedule.Vector)
	soft := interrupts.Recorded(schedule.Soft)
	// Without wakeups, a sleep cannot be told from the wait for a CPU that ends it.
	waits := sched.Wakes != nil && sched.HasStates
	// A column is empty if the trace cannot tell it.
	column := func(name string, unit Unit, told bool, of func(*instance) Cell) measure {
		if !told {
			of = func(*instance) Cell { return Cell{} }
		}
		return measure{name: name, unit: unit, of: of}
	}
	timeIn := func(one, other schedule.State) func(*instance) Cell {
		return func(in *instance) Cell {
			if state := c.state(in); state == one || state == other {
				return NumberCell(in.stop - in.start)
			}
			return NumberCell(0)
		}
	}
	running := timeIn(schedule.Running, schedule.Running)
	measures := []measure{
		column("on_cpu", Duration, sched.TellsPreemption() || sched.Whole, running),
		column("irq", Duration, hard, func(in *instance) Cell { return NumberCell(c.stay(in).hard) }),
		column("softirq", Duration, soft, func(in *instance) Cell { return NumberCell(c.stay(in).soft) }),
		column("net", Duration, hard || soft, func(in *instance) Cell {
			s := c.stay(in)
			return NumberCell(running(in).Number - s.hard - s.soft)
		}),
		column("syscall", Duration, sched.Syscalls.Recorded(), func(in *instance) Cell { return NumberCell(c.stay(in).inSyscalls) }),
		column("runnable", Duration, waits, timeIn(schedule.Runnable, schedule.Preempted)),
		column("sleep", Duration, waits, timeIn(schedule.Sleeping, schedule.Sleeping)),
		column("blocked", Duration, waits, timeIn(schedule.Blocked, schedule.Blocked)),
		column("switches", Count, true, func(in *instance) Cell { return countIf(c.stay(in).switched) }),
		column("migrations", Count, true, func(in *instance) Cell {
			_, cpu := sched.SpanState(in.thread, int(in.tag))
			return maybe(countIf(c.stay(in).migrated).Number, cpu >= 0)
		}),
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

func countIf(condition bool) Cell {
	if condition {
		return NumberCell(1)
	}
	return NumberCell(0)
}

// counter charges what a perf counter gained up to a switch to the thread that left.
func (c *cpuTime) counter(name string) measure {
	field := schedule.FieldOf(c.schedule.Switches, name)
	return measure{name: name, unit: Count, of: func(in *instance) Cell {
		if !c.stay(in).switched {
			return NumberCell(0)
		}
		return maybe(field.Int(c.trace.Event(int(in.stopRow))))
	}}
}
