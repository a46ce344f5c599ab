package tables

import (
	"context"
	"slices"
	"sort"
	"strconv"

	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

var cpuTimeTable = definition{
	name: "cputime", measures: "thread time by state",
	instance: "a stretch that a thread spent in one state; the row adds them up",
	lacks:    "sched_switch", events: slices.Concat(wakeEvents, []string{"'irq:*'", "'irq_vectors:[!i]*'", "'raw_syscalls:*'"}),
	awaits:    []string{"sched_switch"},
	supported: hasSwitches,
	windowed:  true,
	plan:      planCPUTime,
}

func planCPUTime(r *builder) (plan, error) {
	c := &cpuTime{Source: r.Source, window: r.query.Bounds()}
	sched := r.Schedule
	return plan{[]scan.Need{sched.Timelines, sched.Interrupts.Nested, sched.Syscalls.Calls}, c.finish}, nil
}

// cpuTime lists each thread's stretches. An instance's Item is the index of its stretch.
type cpuTime struct {
	*Source
	window   query.Window
	firsts   []int32 // by thread: its first stretch in the window
	byThread query.Sections
	// splits has, by thread, how each of its stretches divides. Each is made when first asked for, which the overview never does.
	splits  []lazySplits
	columns cpuTimeColumns
	// inPieces is set if an instance may be only a piece of its stretch.
	inPieces bool
}

func (c *cpuTime) finish(context.Context) (*query.Set, error) {
	c.firsts, c.byThread = make([]int32, c.Trace.Threads()), make(query.Sections, 0, c.Trace.Threads())
	for thread, history := range c.Schedule.AllHistories() {
		first, count := c.stretchesInWindow(thread, history)
		c.firsts[thread] = int32(first)
		c.byThread.Add(count)
	}
	c.splits = make([]lazySplits, c.Trace.Threads())
	keys := c.keys()
	return &query.Set{
		Whole: c.byThread.List(c.read), Clipped: true, Divided: c.divided, Notes: c.notes(),
		Keying:    query.Keying{By: []string{"comm", "pid"}, Keys: keys, Details: []string{"state"}, Life: &keys[len(keys)-1]},
		Ownership: query.Ownership{CPU: c.cpu},
		Figures:   query.Figures{Measures: c.measures(), Main: "on_cpu", AddUp: c.addUp, Tally: c.tally},
	}, nil
}

func (c *cpuTime) divided(set *query.Set) {
	pieces := *c
	pieces.columns, pieces.inPieces = cpuTimeColumns{}, true
	set.Measures, set.AddUp = pieces.measures(), pieces.addUp
}

func (c *cpuTime) notes() []string {
	untold, short := 0, 0
	for thread := range model.Thread(c.Trace.Threads()) {
		switch {
		case c.byThread.Len(int(thread)) == 0:
		case !c.Schedule.Told(thread):
			untold++
		case c.Schedule.Unseen(thread) > 0:
			short++
		}
	}
	notes := c.Schedule.Warnings()
	if untold > 0 {
		notes = append(notes, "the times of "+units.Plural(untold, "thread")+" are empty, and in no sum: too many switches are missing")
	}
	if short > 0 {
		notes = append(notes, "a switch is missing in "+units.Plural(short, "thread")+"; the time around it has the state unknown, and is in no column")
	}
	return notes
}

func (c *cpuTime) stretchesInWindow(thread model.Thread, history kernel.History) (first, count int) {
	sched := c.Schedule
	if history.Len() == 0 {
		return 0, 0
	}
	last := history.Len() - 1
	if c.window != query.Always {
		// Stretches of no length may begin with the window, and still count as switches.
		first = sched.StretchIndex(thread, max(c.window.From, c.Trace.Info().Start)-1)
		last = sched.StretchIndex(thread, c.window.To)
	}
	if state, _ := history.State(last); state == kernel.Dead {
		last--
	}
	if first > last {
		return 0, 0
	}
	if c.window != query.Always && (sched.Stretch(thread, first).Start > c.window.To || sched.Stretch(thread, last).Stop < c.window.From) {
		return 0, 0
	}
	return first, last - first + 1
}

func (c *cpuTime) read(thread, from int, buffer []query.Instance) {
	history, first := c.Schedule.History(model.Thread(thread)), int(c.firsts[thread])+from
	start, startRow := history.Start(first)
	for i := range buffer {
		stop, stopRow := history.Start(first + i + 1)
		from, to := c.window.Clip(start, stop)
		buffer[i].Fill(from, to, startRow, stopRow, model.Thread(thread), int32(first+i))
		start, startRow = stop, stopRow
	}
}

// keys ends with the one that tells the lives of a pid apart.
func (c *cpuTime) keys() []query.Key {
	comm := query.TextKey("comm", func(in *query.Instance) string { return c.lastName(in.Thread) })
	comm.IDs = threadIDs
	state := query.TextKey("state", func(in *query.Instance) string { return c.state(in).String() })
	state.IDs = query.EachID(func(in *query.Instance) int64 { return int64(c.state(in)) })
	life := query.Key{Name: "first_ts", Unit: sheet.Timestamp, IDs: threadIDs, Cell: func(in *query.Instance) sheet.Cell {
		start, _ := c.Schedule.History(in.Thread).Start(0)
		if c.Trace.Window().IsPart() {
			// Only a fork is the same in all windows.
			start, _ = c.Schedule.Life(in.Thread)
		}
		return sheet.NumberCell(start)
	}}
	return []query.Key{comm, state, life}
}

func (c *cpuTime) lastName(thread model.Thread) string { return c.Trace.Name(thread, c.Trace.Len()) }

func (c *cpuTime) state(in *query.Instance) kernel.State {
	state, _ := c.Schedule.History(in.Thread).State(int(in.Item))
	return state
}

func (c *cpuTime) cpu(in *query.Instance) int {
	_, cpu := c.Schedule.History(in.Thread).State(int(in.Item))
	return cpu
}

// tally needs no grouping, as a row is one thread.
func (c *cpuTime) tally(ctx context.Context) (count int, rows []query.Tallied) {
	window := c.Trace.Window()
	for thread, history := range c.Schedule.AllHistories() {
		first, end := int(c.firsts[thread]), c.byThread.Len(int(thread))
		stopOf := func(i int) int64 {
			stop, _ := history.Start(first + i + 1)
			return stop
		}
		own := sort.Search(end, func(i int) bool { return stopOf(i) >= window.OwnFrom })
		stretches := sort.Search(end, func(i int) bool { return stopOf(i) > window.OwnTo }) - own
		if count += stretches; stretches == 0 || !c.Schedule.Told(thread) || ctx.Err() != nil {
			continue
		}
		row := query.Tallied{ID: strconv.Itoa(c.Trace.PID(thread)), Name: c.lastName(thread), Total: c.onCPU(history, first+own, stretches)}
		if kernel.RoleOf(row.Name) == kernel.Program {
			row.Concern = query.OfProgram
		}
		rows = append(rows, row)
	}
	return count, rows
}

func (c *cpuTime) onCPU(history kernel.History, first, stretches int) (total int64) {
	for i := first; i < first+stretches; i++ {
		if state, _ := history.State(i); state == kernel.Running {
			start, _ := history.Start(i)
			stop, _ := history.Start(i + 1)
			from, to := c.window.Clip(start, stop)
			total += to - from
		}
	}
	return total
}
