package analysis

import (
	"slices"
	"sort"

	"tracetui/internal/schedule"
	"tracetui/model"
)

var cpuShareTable = definition{
	name: "cpu-share", measures: "who had each CPU",
	instance: "a stretch in which one thread, interrupt or idle had a CPU, less what nested in it",
	needs:    "sched_switch on all CPUs", supported: hasEverySwitch, windowed: true,
	events: slices.Concat(switchEvents, []string{"'irq:*'", "'irq_vectors:*'"}),
	build: func(b *build) (*set, error) {
		c := &cpuShare{Analyzer: b.Analyzer}
		window := b.query.window()
		// Each CPU's turns are one part of the list, and all the interrupts are the last.
		var firsts, ends []int
		total := 0
		for cpu := range b.trace.Info().CPUs {
			turns := b.schedule.Turns(cpu)
			first := sort.Search(turns, func(i int) bool { return b.schedule.Turn(cpu, i).Stop > window.From })
			total += max(sort.Search(turns, func(i int) bool { return b.schedule.Turn(cpu, i).Start >= window.To })-first, 0)
			firsts, ends = append(firsts, first), append(ends, total)
			c.runs = append(c.runs, b.schedule.Interrupts.Runs(cpu, window.From, window.To)...)
		}
		return &set{
			whole: ragged(append(ends, total+len(c.runs)), func(part, i int) instance {
				if part < len(firsts) {
					return fromStretch(b.schedule.Turn(part, firsts[part]+i), window, part)
				}
				run := &c.runs[i]
				return instance{run.Start, run.Stop, int32(run.Entry), noRow, model.NoThread, int32(^i)}
			}),
			by: []string{"cpu", "kind", "name"}, clipped: true, ofCPU: everyInstance,
			keys: []key{textKey("kind", c.kind), textKey("name", c.name)},
			cpu: func(in *instance) int {
				cpu, _ := c.locate(in)
				return cpu
			},
			value: c.net,
		}, nil
	},
}

// cpuShare measures instances whose tag is a turn's CPU, or the complement of an interrupt's index in runs.
type cpuShare struct {
	*Analyzer
	runs []schedule.Run
}

// locate returns an instance's CPU and, if it is an interrupt, its run.
func (c *cpuShare) locate(in *instance) (int, *schedule.Run) {
	if in.tag >= 0 {
		return int(in.tag), nil
	}
	return c.runs[^in.tag].CPU, &c.runs[^in.tag]
}

func (c *cpuShare) net(in *instance) int64 {
	cpu, run := c.locate(in)
	if run != nil {
		return run.Net
	}
	hard, soft := c.schedule.Interrupts.Time(cpu, in.start, in.stop)
	return in.stop - in.start - hard - soft
}

func (c *cpuShare) kind(in *instance) string {
	switch {
	case c.trace.IsIdle(in.thread):
		return "idle"
	case in.thread != model.NoThread:
		return "thread"
	}
	switch _, run := c.locate(in); {
	case run == nil:
		return "unknown"
	case run.Kind == schedule.Soft:
		return "softirq"
	}
	return "irq"
}

func (c *cpuShare) name(in *instance) string {
	if c.isTask(in.thread) {
		return c.trace.Name(in.thread, int(in.startRow))
	}
	if _, run := c.locate(in); run != nil {
		return c.schedule.Interrupts.Handlers[run.Kind].Name(c.trace.Event(run.Entry))
	}
	return c.kind(in)
}
