package tables

import (
	"slices"

	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

// The columns of cputime, in order. Those of perf's counters follow.
const (
	onCPUColumn = iota
	irqColumn
	softirqColumn
	netColumn
	syscallColumn
	runnableColumn
	sleepColumn
	blockedColumn
	switchesColumn
	migrationsColumn
	firstCounterColumn
)

// cpuTimeColumns says which columns the trace can tell. The others stay empty.
type cpuTimeColumns struct {
	told     [firstCounterColumn]bool
	counters []scan.Field
}

func (c *cpuTime) measures() []query.Measure {
	sched, interrupts := c.Schedule, c.Schedule.Interrupts
	hard := interrupts.Recorded(kernel.Device) || interrupts.Recorded(kernel.Vector)
	soft := interrupts.Recorded(kernel.Soft)
	// Without every wakeup, a sleep cannot be told from the wait for a CPU that ends it.
	waits := sched.Wakes != nil && sched.HasStates && sched.Whole
	var measures []query.Measure
	add := func(name string, unit sheet.Unit, told bool) {
		column := len(measures)
		if column < firstCounterColumn {
			c.columns.told[column] = told
		}
		measures = append(measures, query.Measure{Name: name, Unit: unit, Of: func(in *query.Instance) sheet.Cell { return c.cell(in, column) }})
	}
	add("on_cpu", sheet.Duration, sched.TellsPreemption() || sched.Whole)
	add("irq", sheet.Duration, hard)
	add("softirq", sheet.Duration, soft)
	add("net", sheet.Duration, hard || soft)
	add("syscall", sheet.Duration, sched.Syscalls.Recorded())
	add("runnable", sheet.Duration, waits)
	add("sleep", sheet.Duration, waits)
	add("blocked", sheet.Duration, waits)
	add("switches", sheet.Count, true)
	add("migrations", sheet.Count, true)
	for _, typ := range sched.Switches {
		for _, field := range typ.Fields() {
			if field.IsCounter() && !slices.ContainsFunc(measures, func(m query.Measure) bool { return m.Name == field.Name() }) {
				c.columns.counters = append(c.columns.counters, scan.FieldOf(sched.Switches, field.Name()))
				add(field.Name(), sheet.Count, true)
			}
		}
	}
	return measures
}

// cell is one column of one instance.
func (c *cpuTime) cell(in *query.Instance, column int) sheet.Cell {
	var room [firstCounterColumn + 4]query.Total
	totals := room[:0]
	for range firstCounterColumn + len(c.columns.counters) {
		totals = append(totals, query.NoTotal)
	}
	c.addUp(in, totals)
	return totals[column].Cell()
}

func (c *cpuTime) addUp(in *query.Instance, totals []query.Total) {
	history := c.Schedule.History(in.Thread)
	state, cpu := history.State(int(in.Item))
	told := c.Schedule.Told(in.Thread)
	if told && totals[migrationsColumn] == query.NoTotal {
		c.startAtZero(totals, cpu >= 0)
	}
	switch {
	case state == kernel.Running:
		c.addRunning(in, totals, told)
	case !told || !c.columns.told[runnableColumn]:
	case state.WaitsForCPU():
		totals[runnableColumn].Add(in.Value)
	case state == kernel.Sleeping:
		totals[sleepColumn].Add(in.Value)
	case state == kernel.Blocked:
		totals[blockedColumn].Add(in.Value)
	}
}

func (c *cpuTime) startAtZero(totals []query.Total, hasCPU bool) {
	for column := range totals {
		if column >= firstCounterColumn || c.columns.told[column] && (column != migrationsColumn || hasCPU) {
			totals[column].Add(0)
		}
	}
}

func (c *cpuTime) addRunning(in *query.Instance, totals []query.Total, told bool) {
	s := c.split(in)
	if s.switched {
		totals[switchesColumn].Add(1)
		// What a perf counter gained up to a switch is charged to the thread that left.
		for i, counter := range c.columns.counters {
			if gained, ok := counter.Int(c.Trace.Event(int(in.StopRow))); ok {
				totals[firstCounterColumn+i].Add(gained)
			}
		}
	}
	if !told {
		return
	}
	var hard, soft int64
	if s.interrupted {
		hard, soft = c.Schedule.Interrupts.Time(c.cpu(in), in.Start, in.Stop)
	}
	times := [...]int64{onCPUColumn: in.Value, irqColumn: hard, softirqColumn: soft, netColumn: in.Value - hard - soft, syscallColumn: s.inSyscalls}
	for column, time := range &times {
		if c.columns.told[column] {
			totals[column].Add(time)
		}
	}
	if s.migrated {
		totals[migrationsColumn].Add(1)
	}
}
