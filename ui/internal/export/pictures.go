package export

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
	"tracetui/ui/internal/export/svg"
	"tracetui/ui/internal/view"
)

// renderPicture shows a table that does not say how as a flame graph or, if it has no stacks, as a histogram.
func renderPicture(s *view.Session, ctx context.Context, v view.View) (*view.Report, error) {
	if v.Show == "" {
		result, err := s.Run(ctx, v.Query)
		if err != nil {
			return &view.Report{}, err
		}
		v.Show = view.Histogram
		if result.HasStacks() && !v.Linear && v.Resolution == 0 {
			v.Show = view.Flame
		}
	}
	return s.RenderStacks(ctx, v)
}

func writeSVG(ctx context.Context, w io.Writer, r *view.Report, _ Options) error {
	title, lines := r.Heading[0], slices.Concat(r.Heading[1:], r.Notes)
	if s := r.Session; s != nil {
		title, lines = s.Source.Name()+" · "+title, slices.Concat(lines, s.Warnings(), []string{commandOf(s, r.View)})
	}
	return cmp.Or(tablePicture(ctx, r).WriteFile(w, title, lines), context.Cause(ctx))
}

// commandOf returns "" for a report of several traces, which has no session.
func commandOf(s *view.Session, v view.View) string {
	if s == nil {
		return ""
	}
	return strings.Join(s.Command(v), " ")
}

// tablePicture draws a report's histogram or flame graph, and returns nil if it has neither.
func tablePicture(ctx context.Context, r *view.Report) *svg.Picture {
	inUnitOf := func(column sheet.Column) func(int64) string {
		return func(value int64) string { return view.CellText(r.Clock, column, sheet.NumberCell(value)) }
	}
	switch r.View.Show {
	case view.Histogram:
		return svg.Histogram(r.Buckets, inUnitOf(r.Sheet.Columns[0]))
	case view.Flame:
		return svg.Flame(ctx, r.ReadableStacks(), inUnitOf(r.Result.ValueColumn()))
	}
	return nil
}

// mostCallLanes is how deep the calls of a thread are drawn.
const mostCallLanes = 4

// timelinePicture draws the threads and CPUs that a timeline view names, over its window. marked may be nil.
func timelinePicture(s *view.Session, v view.View, marked *query.Window) (*svg.Picture, error) {
	subjects, err := s.Subjects(v)
	if err != nil {
		return nil, err
	}
	t := svg.Timeline{Clock: s.Clock, Marked: marked}
	t.From, t.To = s.Bounds(v.Query.Window)
	if marked != nil {
		// A span may end after the last event.
		t.From, t.To = min(t.From, marked.From), max(t.To, marked.To)
	}
	for _, subject := range subjects {
		if !subject.OfCPU {
			t.Lanes = append(t.Lanes, threadLanes(s, subject.Thread, t.From, t.To)...)
		} else if s.HasSchedule() {
			t.Lanes = append(t.Lanes, cpuLane(s, subject.CPU, t.From, t.To))
		}
	}
	if t.Lanes == nil {
		return nil, nil
	}
	return t.Draw(), nil
}

func cpuLane(s *view.Session, cpu int, from, to int64) svg.Lane {
	name := func(stretch kernel.Stretch) string {
		return cmp.Or(stretch.Name, s.Trace.Name(stretch.Thread, stretch.StartRow))
	}
	return svg.Lane{Title: fmt.Sprint("CPU ", cpu), Stretches: s.Schedule.CPULane(cpu)(from, to), Name: name, ByName: true}
}

// threadLanes has a thread's states, and under them its outermost calls.
func threadLanes(s *view.Session, thread model.Thread, from, to int64) (lanes []svg.Lane) {
	trace := s.Trace
	title := fmt.Sprint(trace.Name(thread, trace.Search(to)), " ", trace.PID(thread))
	state := func(stretch kernel.Stretch) string {
		if waker, woken := s.Schedule.WakerOf(stretch); woken && stretch.State.Asleep() {
			return stretch.State.String() + " until " + waker.Name
		}
		return cmp.Or(stretch.Name, stretch.State.String())
	}
	if s.HasSchedule() && !isEmpty(s.Schedule.ThreadLane(thread), from, to) {
		lanes = append(lanes, svg.Lane{Stretches: s.Schedule.ThreadLane(thread)(from, to), Name: state})
	}
	call := func(stretch kernel.Stretch) string { return stretch.Name }
	for _, lane := range s.Calls.Lanes(thread) {
		if len(lanes) <= mostCallLanes && !isEmpty(lane, from, to) {
			lanes = append(lanes, svg.Lane{Stretches: lane(from, to), Name: call, ByName: true})
		}
	}
	if lanes != nil {
		lanes[0].Title = title
	}
	return lanes
}

func isEmpty(lane kernel.Lane, from, to int64) bool {
	for range lane(from, to) {
		return false
	}
	return true
}
