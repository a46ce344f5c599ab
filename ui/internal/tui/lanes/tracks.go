package lanes

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/ui/internal/view"
)

// A Track is the lanes that are pinned together: a CPU, a graph, or a thread with its calls.
type Track struct {
	Name   string
	PID    int // -1 for what is no thread or process
	Thread model.Thread
	CPU    int // -1 for what is no CPU
	Lanes  []*Lane
	// Shared is set for a thread whose name another has too.
	Shared bool
	// Process is the heading of a thread's process, if the trace knows several of its threads. Threads are those of such a heading.
	Process *Track
	Threads []*Track
	Plot    *Plot
	// opened, if set, is the lanes that it has while it is pinned.
	opened []*Lane
}

func (t *Track) add(l *Lane) *Track {
	l.Track, t.Lanes = t, append(t.Lanes, l)
	return t
}

// Rows returns the lanes that a track shows.
func (t *Track) Rows(pinned bool) []*Lane {
	// A thread shows this many lanes until it is pinned.
	const unpinnedLanes = 4
	switch {
	case pinned && t.opened != nil:
		return t.opened
	case pinned || t.Plot != nil:
		return t.Lanes
	}
	return t.Lanes[:min(len(t.Lanes), unpinnedLanes)]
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

// Tracks is all that a timeline shows without being asked.
type Tracks struct {
	// All has CPUs, graphs, and then threads, the busier ones first. ByProcess has the threads of each process together.
	All, ByProcess []*Track
	ByThread       map[model.Thread]*Track
	ByCPU          map[int]*Track
	Gaps           []int64
	// End may be after the last event, as a HawkTracer span is recorded at its start.
	Start, End int64
}

// NewTracks builds the tracks of a trace. Its only error is the context's.
func NewTracks(ctx context.Context, session *view.Session) (*Tracks, error) {
	l := &Tracks{ByThread: map[model.Thread]*Track{}, ByCPU: map[int]*Track{}, Start: session.Info.Start, End: session.Info.End}
	if err := session.PrepareLanes(ctx); err != nil {
		return nil, err
	}
	graphs, err := session.UsualGraphs(ctx)
	if err != nil {
		return nil, err
	}
	l.addCPUs(session)
	threads := l.threadTracks(ctx, session)
	l.All = slices.DeleteFunc(l.All, func(t *Track) bool { return isUnknownCPU(t, session.Info) })
	if len(l.All)+len(graphs)+len(threads) == 0 {
		graphs = changingFields(ctx, session)
	}
	for _, g := range graphs {
		l.All = append(l.All, NewPlotTrack(session, g))
	}
	l.ByProcess = slices.Concat(l.All, groupByProcess(session.Trace, threads))
	l.All = append(l.All, threads...)
	return l, ctx.Err()
}

func (l *Tracks) addCPUs(session *view.Session) {
	gaps := map[int][]int64{}
	for _, gap := range session.Trace.Gaps() {
		gaps[gap.CPU] = append(gaps[gap.CPU], gap.Time)
		l.Gaps = append(l.Gaps, gap.Time)
	}
	for cpu := range session.Info.CPUs {
		t := &Track{Name: fmt.Sprintf("CPU %d", cpu), CPU: cpu, PID: -1}
		l.ByCPU[cpu] = t.add(&Lane{Kind: OfCPU, Stretches: session.Schedule.CPULane(cpu), Gaps: gaps[cpu]})
		l.All = append(l.All, t)
	}
}

// isUnknownCPU tells a track that would be a row of question marks.
func isUnknownCPU(t *Track, info model.Info) bool {
	if len(t.Lanes) > 1 || t.Lanes[0].Gaps != nil {
		return false
	}
	whole, _ := t.Lanes[0].At(info.Start)
	return whole.State == kernel.Unknown && whole.Stop >= info.End
}

// threadTracks returns a track for each thread that did something, the busier ones first.
func (l *Tracks) threadTracks(ctx context.Context, session *view.Session) (threads []*Track) {
	trace := session.Trace
	busy, named := map[*Track]int{}, map[string]int{}
	for thread := model.NoThread + 1; int(thread) < trace.Threads() && ctx.Err() == nil; thread++ {
		// What idle calls is shown under its CPU.
		if cpu, idle := trace.IdleCPU(thread); idle && l.ByCPU[cpu] != nil {
			l.addCalls(session, l.ByCPU[cpu], thread)
		}
		if trace.IsIdle(thread) || !session.HasHistory(thread) {
			continue
		}
		t := &Track{Name: trace.Name(thread, trace.Len()), PID: trace.PID(thread), Thread: thread, CPU: -1}
		if session.HasSchedule() {
			t.add(&Lane{Kind: OfThread, Stretches: session.Schedule.ThreadLane(thread)})
		}
		if boosts := boostsOf(session, thread); boosts != nil && session.HasSchedule() {
			t.add(&Lane{Kind: OfBoosts, Stretches: FromStretches(boosts)})
		}
		l.addCalls(session, t, thread)
		if t.Lanes != nil {
			threads, busy[t] = append(threads, t), t.activity()
			named[t.Name]++
		}
	}
	for _, t := range threads {
		t.Shared = named[t.Name] > 1
	}
	slices.SortStableFunc(threads, func(x, y *Track) int { return cmp.Or(busy[y]-busy[x], x.PID-y.PID) })
	return threads
}

func (l *Tracks) addCalls(session *view.Session, t *Track, thread model.Thread) {
	for _, calls := range session.WorkLanes(thread) {
		t.add(&Lane{Kind: OfCalls, Stretches: calls})
		for s := range calls(l.End, math.MaxInt64) {
			l.End = max(l.End, s.Stop)
		}
	}
	if t.Lanes != nil {
		l.ByThread[thread] = t
	}
}

// groupByProcess moves the threads of each process up to its busiest, and gives them a heading if there are several.
func groupByProcess(trace *model.Trace, threads []*Track) (grouped []*Track) {
	var processes []*Track
	byID := map[int]*Track{}
	for _, t := range threads {
		id, known := trace.TGID(t.Thread)
		if !known {
			id = t.PID
		}
		if byID[id] == nil {
			byID[id] = (&Track{Name: "process", PID: id, CPU: -1}).add(&Lane{Kind: OfHeading})
			processes = append(processes, byID[id])
		}
		process := byID[id]
		process.Threads = append(process.Threads, t)
		if t.PID == id {
			process.Name = t.Name
		}
	}
	for _, process := range processes {
		for _, t := range process.Threads {
			if len(process.Threads) > 1 {
				t.Process = process
			}
			grouped = append(grouped, t)
		}
	}
	return grouped
}

// changingFields draws a few numeric fields that change, for a trace that has nothing else to show.
func changingFields(ctx context.Context, session *view.Session) (graphs []*view.Graph) {
	const most, mostTried = 12, 48
	names := session.NumericFields()
	for _, name := range names[:min(len(names), mostTried)] {
		g, err := session.Graph(ctx, name)
		if err != nil {
			continue
		}
		if values := g.Series[0].Values; len(values) > 0 && slices.Min(values) < slices.Max(values) && len(graphs) < most {
			graphs = append(graphs, g)
		}
	}
	return graphs
}

// boostsOf names each of a thread's boosts for its priority and its donor.
func boostsOf(session *view.Session, thread model.Thread) (stretches []kernel.Stretch) {
	for _, b := range session.Schedule.Boosts(thread) {
		name := kernel.Policy(b.Priority)
		if b.By != model.NoThread {
			name += " from " + session.Trace.Name(b.By, b.Row)
		}
		stretches = append(stretches, kernel.Stretch{
			Start: b.Start, Stop: b.Stop, State: kernel.Running, Thread: thread, CPU: -1, Name: name, StartRow: b.Row, StopRow: -1,
		})
	}
	return stretches
}
