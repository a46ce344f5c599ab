package tui

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"math/bits"
	"slices"
	"sort"

	"tracetui/model"
	"tracetui/teval/analysis"
	"tracetui/ui/internal/view"
)

type laneKind uint8

const (
	threadLane laneKind = iota
	cpuLane
	callLane
	counterLane
)

// A lane is one row of a timeline. It keeps what drawing it has cost, for every timeline that shows it.
type lane struct {
	kind      laneKind
	track     *track
	stretches analysis.Lane
	counter   *analysis.Counter
	gaps      []int64 // when its CPU lost events

	pyramid *pyramid
	raster  *raster
}

// A track is the lanes that are pinned together: a CPU, a counter, or a thread with its calls.
type track struct {
	name   string
	pid    int
	thread model.Thread
	cpu    int
	lanes  []*lane
}

func (t *track) add(l *lane) *track {
	l.track, t.lanes = t, append(t.lanes, l)
	return t
}

// activity is the order of magnitude of a track's changes, as far as is quick to count.
func (t *track) activity() int {
	const enough = 256
	var count uint
	for range t.lanes[0].stretches(math.MinInt64, math.MaxInt64) {
		if count++; count == enough {
			break
		}
	}
	return bits.Len(count) / 3
}

// A trackList is all that a timeline can show: CPUs, counters, and then threads, the busier ones first.
type trackList struct {
	all      []*track
	byThread map[model.Thread]*track
	byCPU    map[int]*track
	gaps     []int64
	// end may be after the last event, as a HawkTracer span is recorded at its start.
	start, end int64
}

func newTrackList(session *view.Session) *trackList {
	trace := session.Trace()
	l := &trackList{byThread: map[model.Thread]*track{}, byCPU: map[int]*track{}, start: session.Info.Start, end: session.Info.End}
	gaps := map[int][]int64{}
	for _, gap := range trace.Gaps() {
		gaps[gap.CPU], l.gaps = append(gaps[gap.CPU], gap.Time), append(l.gaps, gap.Time)
	}
	for cpu := range session.Info.CPUs {
		t := &track{name: fmt.Sprintf("CPU %d", cpu), cpu: cpu, pid: -1}
		l.byCPU[cpu], l.all = t.add(&lane{kind: cpuLane, stretches: session.CPULane(cpu), gaps: gaps[cpu]}), append(l.all, t)
	}
	for _, counter := range session.Counters() {
		l.all = append(l.all, (&track{name: counter.Name, cpu: -1, pid: -1}).add(&lane{kind: counterLane, counter: &counter}))
	}
	var threads []*track
	for thread := model.NoThread + 1; int(thread) < trace.Threads(); thread++ {
		t := &track{name: trace.Name(thread, trace.Len()), pid: trace.PID(thread), thread: thread, cpu: -1}
		if cpu, idle := trace.IdleCPU(thread); idle {
			// What idle calls is shown under its CPU.
			if t = l.byCPU[cpu]; t == nil {
				continue
			}
		} else if !session.HasHistory(thread) {
			continue
		} else if threads = append(threads, t); session.HasSchedule() {
			t.add(&lane{kind: threadLane, stretches: session.ThreadLane(thread)})
		}
		for _, calls := range session.CallLanes(thread) {
			t.add(&lane{kind: callLane, stretches: calls})
			for s := range calls(l.end, math.MaxInt64) {
				l.end = max(l.end, s.Stop)
			}
		}
		l.byThread[thread] = t
	}
	// A CPU of which nothing is known would be a row of question marks.
	l.all = slices.DeleteFunc(l.all, func(t *track) bool {
		if t.cpu < 0 || len(t.lanes) > 1 || t.lanes[0].gaps != nil {
			return false
		}
		whole, _ := t.lanes[0].at(l.start)
		return whole.State == analysis.Unknown && whole.Stop >= session.Info.End
	})
	busy := map[*track]int{}
	for _, t := range threads {
		busy[t] = t.activity()
	}
	slices.SortStableFunc(threads, func(x, y *track) int { return cmp.Or(busy[y]-busy[x], x.pid-y.pid) })
	l.all = append(l.all, threads...)
	return l
}

// laneOf makes a lane of stretches that are in order.
func laneOf(stretches []analysis.Stretch) analysis.Lane {
	return func(from, to int64) iter.Seq[analysis.Stretch] {
		return func(yield func(analysis.Stretch) bool) {
			for _, s := range stretches[sort.Search(len(stretches), func(i int) bool { return stretches[i].Stop > from }):] {
				if s.Start >= to || !yield(s) {
					return
				}
			}
		}
	}
}

// at returns the stretch that holds at a time.
func (l *lane) at(ts int64) (analysis.Stretch, bool) {
	if l.stretches != nil {
		for s := range l.stretches(ts, ts+1) {
			return s, true
		}
	}
	return analysis.Stretch{}, false
}

// changeAfter returns the first time after ts at which something starts or stops.
func (l *lane) changeAfter(trace *model.Trace, ts int64) (int64, bool) {
	if l.counter != nil {
		if i := l.readingAt(trace, ts) + 1; i < len(l.counter.Rows) {
			return trace.Event(int(l.counter.Rows[i])).Time(), true
		}
		return 0, false
	}
	for s := range l.stretches(ts, math.MaxInt64) {
		if s.Start > ts {
			return s.Start, true
		}
		return s.Stop, true
	}
	return 0, false
}

// changeBefore returns the last time before ts at which something starts, looking ever further back as far as start.
func (l *lane) changeBefore(trace *model.Trace, ts, start int64) (at int64, found bool) {
	if l.counter != nil {
		if i := l.readingAt(trace, ts-1); i >= 0 {
			return trace.Event(int(l.counter.Rows[i])).Time(), true
		}
		return 0, false
	}
	for reach := int64(1); !found && reach > 0 && reach/2 <= ts-start; reach *= 2 {
		for s := range l.stretches(ts-reach, ts) {
			at, found = s.Start, true
		}
	}
	return at, found
}

// readingAt returns the index of a counter's last value at or before a time, or -1.
func (l *lane) readingAt(trace *model.Trace, ts int64) int {
	rows := l.counter.Rows
	return sort.Search(len(rows), func(i int) bool { return trace.Event(int(rows[i])).Time() > ts }) - 1
}

// rasterAt returns nil while the lane needs a pyramid that it does not have.
func (l *lane) rasterAt(s scale) *raster {
	if l.raster == nil || l.raster.scale != s {
		l.raster = rasterize(l.stretches, l.pyramid, s)
	}
	return l.raster
}
