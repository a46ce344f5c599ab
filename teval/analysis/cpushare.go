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
		var ends []int
		total := 0
		for cpu := range b.trace.Info().CPUs {
			turns := b.schedule.Turns(cpu)
			first := sort.Search(turns, func(i int) bool { return b.schedule.Turn(cpu, i).Stop > window.From })
			end := sort.Search(turns, func(i int) bool { return b.schedule.Turn(cpu, i).Start >= window.To })
			runs := b.schedule.Interrupts.Runs(cpu, window.From, window.To)
			total += max(end-first, 0) + len(runs)
			c.cpus, ends = append(c.cpus, cpuPart{first, max(end-first, 0), runs}), append(ends, total)
		}
		c.ends = ends
		return &set{
			whole: ragged(ends, func(cpu, i int) instance {
				part, index := c.cpus[cpu], i
				if cpu > 0 {
					index += ends[cpu-1]
				}
				if i < part.turns {
					return fromStretch(b.schedule.Turn(cpu, part.first+i).Within(window.From, window.To), index)
				}
				run := part.runs[i-part.turns]
				return instance{run.Start, run.Stop, int32(run.Entry), noRow, model.NoThread, int32(index)}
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

// cpuShare lists each CPU's turns and then its interrupts. An instance's tag is its index.
type cpuShare struct {
	*Analyzer
	cpus []cpuPart
	ends []int
}

type cpuPart struct {
	first, turns int
	runs         []schedule.Run
}

// locate returns an instance's CPU and, if it is an interrupt, its run.
func (c *cpuShare) locate(in *instance) (int, *schedule.Run) {
	cpu, _ := slices.BinarySearch(c.ends, int(in.tag)+1)
	runs := c.cpus[cpu].runs
	if i := len(runs) - (c.ends[cpu] - int(in.tag)); i >= 0 {
		return cpu, &runs[i]
	}
	return cpu, nil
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
