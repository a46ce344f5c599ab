package lanes

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"tracetui/model"
	"tracetui/teval/analysis"
	"tracetui/ui/internal/view"
)

// A Track is the lanes that are pinned together: a CPU, a counter, or a thread with its calls.
type Track struct {
	Name   string
	PID    int
	Thread model.Thread
	CPU    int
	Lanes  []*Lane
}

func (t *Track) add(l *Lane) *Track {
	l.Track, t.Lanes = t, append(t.Lanes, l)
	return t
}

// activity is the order of magnitude of a track's changes, as far as is quick to count.
func (t *Track) activity() int {
	const enough = 256
	var count uint
	for range t.Lanes[0].Stretches(math.MinInt64, math.MaxInt64) {
		count++
		if count == enough {
			break
		}
	}
	return bits.Len(count) / 3
}

// A Tracks is all that a timeline can show: CPUs, counters, and then threads, the busier ones first.
type Tracks struct {
	All      []*Track
	ByThread map[model.Thread]*Track
	ByCPU    map[int]*Track
	Gaps     []int64
	// End may be after the last event, as a HawkTracer span is recorded at its start.
	Start, End int64
}

func NewTracks(session *view.Session) *Tracks {
	trace := session.Trace()
	l := &Tracks{ByThread: map[model.Thread]*Track{}, ByCPU: map[int]*Track{}, Start: session.Info.Start, End: session.Info.End}
	gaps := map[int][]int64{}
	for _, gap := range trace.Gaps() {
		gaps[gap.CPU], l.Gaps = append(gaps[gap.CPU], gap.Time), append(l.Gaps, gap.Time)
	}
	for cpu := range session.Info.CPUs {
		t := &Track{Name: fmt.Sprintf("CPU %d", cpu), CPU: cpu, PID: -1}
		l.ByCPU[cpu], l.All = t.add(&Lane{Kind: OfCPU, Stretches: session.CPULane(cpu), Gaps: gaps[cpu]}), append(l.All, t)
	}
	for _, counter := range session.Counters() {
		l.All = append(l.All, (&Track{Name: counter.Name, CPU: -1, PID: -1}).add(&Lane{Kind: OfCounter, Counter: &counter}))
	}
	var threads []*Track
	for thread := model.NoThread + 1; int(thread) < trace.Threads(); thread++ {
		t := &Track{Name: trace.Name(thread, trace.Len()), PID: trace.PID(thread), Thread: thread, CPU: -1}
		if cpu, idle := trace.IdleCPU(thread); idle {
			// What idle calls is shown under its CPU.
			t = l.ByCPU[cpu]
			if t == nil {
				continue
			}
		} else if !session.HasHistory(thread) {
			continue
		} else if threads = append(threads, t); session.HasSchedule() {
			t.add(&Lane{Kind: OfThread, Stretches: session.ThreadLane(thread)})
		}
		for _, calls := range session.CallLanes(thread) {
			t.add(&Lane{Kind: OfCalls, Stretches: calls})
			for s := range calls(l.End, math.MaxInt64) {
				l.End = max(l.End, s.Stop)
			}
		}
		l.ByThread[thread] = t
	}
	// A CPU of which nothing is known would be a row of question marks.
	l.All = slices.DeleteFunc(l.All, func(t *Track) bool {
		if t.CPU < 0 || len(t.Lanes) > 1 || t.Lanes[0].Gaps != nil {
			return false
		}
		whole, _ := t.Lanes[0].At(l.Start)
		return whole.State == analysis.Unknown && whole.Stop >= session.Info.End
	})
	busy := map[*Track]int{}
	for _, t := range threads {
		busy[t] = t.activity()
	}
	slices.SortStableFunc(threads, func(x, y *Track) int { return cmp.Or(busy[y]-busy[x], x.PID-y.PID) })
	l.All = append(l.All, threads...)
	return l
}
