package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval"
)

// maxCallDepth bounds a stack whose returns never come.
const maxCallDepth = 4096

// A call is one function call or span. An instance's tag is its index.
type call struct {
	instance
	path   int32 // into callForest.paths
	parent int32 // a call, or -1
	index  int32 // among the whole instances, or -1 for a call that never returned
	level  int32 // the depth that the events give, or -1
	// children is the time of the calls directly inside it, and childrenOnCPU the part of that on a CPU.
	children, childrenOnCPU, onCPU int64
	// apart is set for a span that does not nest.
	apart bool
}

// A callPath is a name under its callers.
type callPath struct {
	caller int32 // 0 for none
	name   string
}

// A callForest rebuilds the call stacks of all threads from entries and returns.
// Every source of nested intervals goes through it.
type callForest struct {
	*Analyzer
	calls    []call
	whole    []int32
	unpaired pile
	counts   teval.Counts
	tooDeep  int
	open     [][]int32 // by thread
	paths    []callPath
	pathIDs  map[callPath]int32
	levels   func() map[model.Thread][][]int32 // the calls of each timeline lane
}

func (a *Analyzer) newCallForest() *callForest {
	f := &callForest{Analyzer: a, open: make([][]int32, a.trace.Threads()), paths: make([]callPath, 1), pathIDs: map[callPath]int32{}}
	f.levels = sync.OnceValue(f.arrange)
	return f
}

func (f *callForest) name(id int32) string { return f.paths[f.calls[id].path].name }

// add records a call under a parent, which may be -1.
func (f *callForest) add(in instance, name string, parent int32, level int) int32 {
	path := callPath{name: name}
	if parent >= 0 {
		path.caller = f.calls[parent].path
	}
	id, known := f.pathIDs[path]
	if !known {
		id = int32(len(f.paths))
		f.paths, f.pathIDs[path] = append(f.paths, path), id
	}
	in.tag = int32(len(f.calls))
	f.calls = append(f.calls, call{instance: in, path: id, parent: parent, index: -1, level: int32(level)})
	return in.tag
}

// threadOf files calls by CPU where the text of a function graph does not say whose they are.
func (f *callForest) threadOf(e model.Event) model.Thread {
	if thread := e.Thread(); thread != model.NoThread || e.CPU() < 0 {
		return thread
	}
	return f.trace.ThreadAt(0, e)
}

func (f *callForest) innermost(thread model.Thread) int32 {
	if open := f.open[thread]; len(open) > 0 {
		return open[len(open)-1]
	}
	return -1
}

func (f *callForest) push(in instance, name string, level int) {
	if len(f.open[in.thread]) == maxCallDepth {
		f.tooDeep++
		f.unwind(in.thread, 0, in.start)
	}
	f.open[in.thread] = append(f.open[in.thread], f.add(in, name, f.innermost(in.thread), level))
}

// enter opens a call. Where the events give a level, open calls at or below it have missed their returns.
func (f *callForest) enter(e model.Event, name string, level int) {
	thread := f.threadOf(e)
	keep := len(f.open[thread])
	for level >= 0 && keep > 0 && int(f.calls[f.open[thread][keep-1]].level) >= level {
		keep--
	}
	f.unwind(thread, keep, e.Time())
	f.push(instance{start: e.Time(), startRow: int32(e.Row()), stopRow: noRow, thread: thread}, name, level)
}

// leave closes the innermost open call that has the name and the level; "" and -1 match any.
// A duration that is not negative was measured by the kernel, and overrides the events' times.
func (f *callForest) leave(e model.Event, name string, level int, duration int64) {
	thread := f.threadOf(e)
	for i, id := range slices.Backward(f.open[thread]) {
		if c := &f.calls[id]; (name == "" || f.name(id) == name) && (level < 0 || int(c.level) == level) {
			f.unwind(thread, i+1, e.Time())
			f.open[thread] = f.open[thread][:i]
			if c.stop, c.stopRow = e.Time(), int32(e.Row()); duration >= 0 {
				c.start = c.stop - duration
			}
			f.finish(id)
			return
		}
	}
	f.neverStarted(e, name)
}

func (f *callForest) neverStarted(e model.Event, name string) {
	f.counts.NeverStarted++
	id := f.add(instance{f.trace.Info().Start, e.Time(), noRow, int32(e.Row()), e.Thread(), 0}, name, -1, -1)
	f.unpaired.add(f.calls[id].instance)
}

// finish makes a call that has both its ends an instance.
func (f *callForest) finish(id int32) {
	c := &f.calls[id]
	if c.stop < c.start {
		f.counts.Backwards++
		f.credit(c.parent, c.children, c.childrenOnCPU)
		return
	}
	f.counts.Matched++
	c.index, f.whole = int32(len(f.whole)), append(f.whole, id)
	if c.onCPU = c.stop - c.start; f.schedule.Switches != nil {
		c.onCPU -= f.schedule.OffCPU(c.thread, c.start, c.stop)
	}
	f.credit(c.parent, c.stop-c.start, c.onCPU)
}

func (f *callForest) credit(parent int32, elapsed, onCPU int64) {
	if parent >= 0 {
		f.calls[parent].children += elapsed
		f.calls[parent].childrenOnCPU += onCPU
	}
}

// unwind gives up on a thread's open calls but the outermost few. What returned
// inside them counts as inside their callers, so that exclusive times still add up.
func (f *callForest) unwind(thread model.Thread, keep int, now int64) {
	for _, id := range slices.Backward(f.open[thread][keep:]) {
		c := &f.calls[id]
		c.stop = max(now, c.start)
		f.counts.NeverStopped++
		f.unpaired.add(c.instance)
		f.credit(c.parent, c.children, c.childrenOnCPU)
	}
	f.open[thread] = f.open[thread][:keep]
}

func (f *callForest) lose(gap model.Gap) {
	for thread, open := range f.open {
		for _, id := range open {
			f.calls[id].stop = max(gap.Time, f.calls[id].start)
		}
		f.counts.Dropped += len(open)
		f.open[thread] = nil
	}
}

// A closedCall came as one record, with both its ends.
type closedCall struct {
	instance
	name string
}

// nestClosed nests calls by what contains what.
func (f *callForest) nestClosed(closed []closedCall) {
	slices.SortStableFunc(closed, func(x, y closedCall) int { return cmp.Or(cmp.Compare(x.start, y.start), cmp.Compare(y.stop, x.stop)) })
	finishUntil := func(thread model.Thread, contains func(*call) bool) {
		for id := f.innermost(thread); id >= 0 && !contains(&f.calls[id]); id = f.innermost(thread) {
			f.open[thread] = f.open[thread][:len(f.open[thread])-1]
			f.finish(id)
		}
	}
	for _, c := range closed {
		finishUntil(c.thread, func(outer *call) bool { return outer.stop >= c.stop && len(f.open[c.thread]) < maxCallDepth })
		f.push(c.instance, c.name, -1)
	}
	for thread := range f.open {
		finishUntil(model.Thread(thread), func(*call) bool { return false })
	}
}

// endOfTrace gives up on the calls that are still open.
func (f *callForest) endOfTrace() {
	for thread := range f.open {
		f.unwind(model.Thread(thread), 0, f.trace.Info().End)
	}
}

func (f *callForest) set(starts, stops []*model.Type) *set {
	of := func(value func(*call) int64) func(*instance) Cell {
		return func(in *instance) Cell { return NumberCell(value(&f.calls[in.tag])) }
	}
	exclusive := func(c *call) int64 { return c.stop - c.start - c.children }
	s := &set{
		whole:    generated(len(f.whole), func(i int) instance { return f.calls[f.whole[i]].instance }),
		unpaired: f.unpaired.list(), pairing: &f.counts, starts: starts, stops: stops,
		by: []string{"name"}, details: []string{"exclusive", "on_cpu", "caller"},
		keys: []key{
			textKey("name", func(in *instance) string { return f.name(in.tag) }),
			textKey("caller", func(in *instance) string { return f.paths[f.paths[f.calls[in.tag].path].caller].name }),
		},
		measures: []measure{
			{name: "inclusive", unit: Duration, once: true, of: of(func(c *call) int64 { return c.stop - c.start })},
			{name: "exclusive", unit: Duration, of: of(exclusive)},
		},
		parent: f.parentOf,
		stack:  func(in *instance) int32 { return f.calls[in.tag].path },
		frames: f.frames,
		weight: func(in *instance) int64 { return exclusive(&f.calls[in.tag]) },
	}
	if f.schedule.Switches != nil {
		s.measures = append(s.measures,
			measure{name: "on_cpu", unit: Duration, once: true, of: of(func(c *call) int64 { return c.onCPU })},
			measure{name: "exclusive_on_cpu", unit: Duration, of: of(func(c *call) int64 { return c.onCPU - c.childrenOnCPU })})
	}
	if f.tooDeep > 0 {
		s.notes = []string{fmt.Sprintf("a stack grew past %s %s; its open calls count as never stopped",
			units.Plural(maxCallDepth, "call"), units.Plural(f.tooDeep, "time"))}
	}
	return s
}

func (f *callForest) parentOf(index int) int {
	for id := f.calls[f.whole[index]].parent; id >= 0; id = f.calls[id].parent {
		if f.calls[id].index >= 0 {
			return int(f.calls[id].index)
		}
	}
	return -1
}

func (f *callForest) frames(path int32) (names []string) {
	for ; path != 0; path = f.paths[path].caller {
		names = append(names, f.paths[path].name)
	}
	slices.Reverse(names)
	return names
}
