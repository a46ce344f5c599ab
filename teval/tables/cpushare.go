package tables

import (
	"context"
	"slices"
	"sort"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/scan"
)

var cpuShareTable = definition{
	name: "cpu-share", measures: "who had each CPU",
	instance: "a stretch in which one thread, interrupt or idle had a CPU, less what nested in it",
	lacks:    "sched_switch on all CPUs", events: slices.Concat(switchEvents, []string{"'irq:*'", "'irq_vectors:[!i]*'"}),
	awaits:    []string{"sched_switch"},
	isRest:    neverRests,
	supported: hasEverySwitch,
	windowed:  true,
	plan:      planCPUShare,
}

func planCPUShare(r *builder) (plan, error) {
	c := &cpuShare{Source: r.Source, window: r.query.Bounds()}
	return plan{[]scan.Need{r.Schedule.Timelines, r.Schedule.Interrupts.Nested}, c.finish}, nil
}

// cpuShare lists each CPU's stretches, and then all the interrupts.
// The Item of a stretch is its CPU, and that of an interrupt the complement of its index in interrupts.
type cpuShare struct {
	*Source
	window     query.Window
	firsts     []int // by CPU: its first stretch in the window
	interrupts *kernel.CallList
}

func (c *cpuShare) finish(ctx context.Context) (*query.Set, error) {
	sched := c.Schedule
	var sections query.Sections
	for cpu := 0; cpu < c.Trace.Info().CPUs && ctx.Err() == nil; cpu++ {
		stretches := sched.CPUStretchCount(cpu)
		first := sort.Search(stretches, func(i int) bool { return sched.CPUStretch(cpu, i).Stop > c.window.From })
		end := sort.Search(stretches, func(i int) bool { return sched.CPUStretch(cpu, i).Start >= c.window.To })
		c.firsts = append(c.firsts, first)
		sections.Add(max(end-first, 0))
	}
	c.interrupts = sched.Interrupts.AllHandlerCalls(c.window.From, c.window.To)
	sections.Add(c.interrupts.Len())
	return &query.Set{
		Whole: sections.List(c.read), Clipped: true, Divided: c.divided, Notes: sched.Warnings(),
		Keying: query.Keying{
			By:   []string{"cpu", "kind", "name"},
			Keys: []query.Key{query.TextKey("kind", c.kind), query.TextKey("name", c.name)},
		},
		Ownership: query.Ownership{OfCPU: everyInstance, CPU: c.cpu},
	}, nil
}

// divided takes from each piece what nested in it.
func (c *cpuShare) divided(set *query.Set) {
	pieces := set.Whole
	set.Whole.Read = func(from int, buffer []query.Instance) int {
		count := pieces.Read(from, buffer)
		for i := range count {
			buffer[i].Value = c.net(&buffer[i])
		}
		return count
	}
}

func (c *cpuShare) net(in *query.Instance) int64 {
	whole, isInterrupt := c.interrupt(in)
	if !isInterrupt {
		hard, soft := c.Schedule.Interrupts.Time(c.cpu(in), in.Start, in.Stop)
		return in.Stop - in.Start - hard - soft
	}
	if in.Start == whole.Start && in.Stop == whole.Stop {
		return whole.Net
	}
	for piece := range c.Schedule.Interrupts.HandlerCalls(whole.CPU, in.Start, in.Stop) {
		if piece.Entry == whole.Entry {
			return piece.Net
		}
	}
	return 0
}

func (c *cpuShare) read(section, from int, buffer []query.Instance) {
	if section < len(c.firsts) {
		c.readStretches(section, c.firsts[section]+from, buffer)
		return
	}
	for i := range buffer {
		interrupt := c.interrupts.At(from + i)
		buffer[i] = query.Instance{Start: interrupt.Start, Stop: interrupt.Stop, Value: interrupt.Net, StartRow: int32(interrupt.Entry), StopRow: query.NoRow, Item: ^int32(from + i)}
	}
}

func (c *cpuShare) readStretches(cpu, first int, buffer []query.Instance) {
	history := c.Schedule.CPUHistory(cpu)
	start, startRow := history.Start(first)
	cursor := c.Schedule.Interrupts.CursorAt(cpu, start)
	for i := range buffer {
		stop, stopRow := history.Start(first + i + 1)
		from, to := c.window.Clip(start, stop)
		hard, soft := cursor.Time(from, to)
		buffer[i].Fill(from, to, startRow, stopRow, history.Holder(first+i), int32(cpu))
		buffer[i].Value -= hard + soft
		start, startRow = stop, stopRow
	}
}

// interrupt returns the interrupt that an instance is, if it is one.
func (c *cpuShare) interrupt(in *query.Instance) (kernel.HandlerCall, bool) {
	if in.Item >= 0 {
		return kernel.HandlerCall{}, false
	}
	return c.interrupts.At(int(^in.Item)), true
}

func (c *cpuShare) cpu(in *query.Instance) int {
	if interrupt, isInterrupt := c.interrupt(in); isInterrupt {
		return interrupt.CPU
	}
	return int(in.Item)
}

func (c *cpuShare) kind(in *query.Instance) string {
	switch interrupt, isInterrupt := c.interrupt(in); {
	case c.Trace.IsIdle(in.Thread):
		return "idle"
	case in.Thread != model.NoThread:
		return "thread"
	case !isInterrupt:
		return "unknown"
	case interrupt.Kind == kernel.Soft:
		return "softirq"
	}
	return "irq"
}

func (c *cpuShare) name(in *query.Instance) string {
	if c.Schedule.IsTask(in.Thread) {
		return c.Trace.Name(in.Thread, int(in.StartRow))
	}
	if interrupt, isInterrupt := c.interrupt(in); isInterrupt {
		return c.Schedule.Interrupts.Handlers[interrupt.Kind].Name(c.Trace.Event(interrupt.Entry))
	}
	return c.kind(in)
}
