package tui

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"tracetui/model"
	"tracetui/teval/analysis"
	"tracetui/ui/internal/tui/lanes"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// timelineScreen shows lanes over time: the pinned ones, and all others under them. With a path, that is lit.
type timelineScreen struct {
	viewer
	// subject is the instance that the screen was opened on, and family its query.
	subject *analysis.Instance
	family  analysis.Query
	zoomed  bool

	tracks *lanes.Tracks
	pinned []*lanes.Track
	rows   []*lanes.Lane
	fixed  int // the rows of pinned tracks
	list   widget.List
	finder widget.Finder
	lit    map[*lanes.Track]*lanes.Lane // the path's part of each thread

	// The view is the times from from to to, whatever the terminal's width.
	from, to int64
	cursor   int64
	mark     *int64
	scale    lanes.Scale
	left     int         // the terminal's column at which lanes begin
	drawn    map[int]int // rows, by the terminal's row
}

const (
	// A thread shows this many lanes until it is pinned.
	unpinnedLanes = 4
	// mostPinned bounds the threads that a path or a name pins.
	mostPinned = 12
)

func (s *timelineScreen) title() string {
	if s.current.Show == view.Path {
		return "path"
	}
	return cmp.Or(s.name, "timeline")
}

func (s *timelineScreen) isStale() bool { return s.tracks == nil }

func (s *timelineScreen) load() {
	if s.report != nil || s.job.running() {
		return
	}
	a, v := s.app, s.current
	render := investigate(a.session, v, s.subject)
	var subjects []analysis.Instance
	if v.Show != view.Path {
		render = func(context.Context) (r *view.Report, err error) {
			subjects, err = a.session.Subjects(v)
			return &view.Report{View: v}, err
		}
	}
	s.compute(render, func(context.Context, *view.Report) func() {
		tracks := a.tracks()
		return func() { s.begin(tracks, subjects) }
	})
}

func (s *timelineScreen) begin(tracks *lanes.Tracks, subjects []analysis.Instance) {
	s.tracks = tracks
	s.finder = widget.Finder{Host: s, Cursor: &s.list, Tester: s.tester}
	if path := s.report.Path; path != nil {
		if s.subject == nil && s.current.Subject == view.Table {
			s.family = s.current.Query
		}
		s.subject, s.zoomed = &path.Subject, true
		s.light(path)
	}
	for _, in := range subjects {
		s.pinOwner(in)
	}
	s.fit()
	if w := s.current.Query.Window; w != nil && s.current.Subject == view.Timeline {
		s.from, s.to = s.app.session.Span(w)
		s.cursor = s.from + (s.to-s.from)/2
	}
	if in := s.subject; in != nil {
		s.pinOwner(*in)
		s.pinCPUsOf(*in)
		s.cursor = in.Start + (in.Stop-in.Start)/2
		if s.zoomed {
			// An instant is shown among the things around it.
			margin := cmp.Or((in.Stop-in.Start)/6, (tracks.End-tracks.Start)/2000, 1)
			s.from, s.to = in.Start-margin, in.Stop+margin
		}
	}
	s.rescale(s.app.canvas.Width)
	if at := s.current.At; at != nil {
		s.seek(*at)
	}
	s.arrange(nil)
	if s.report.Path != nil {
		s.followPath()
	}
}

func (s *timelineScreen) light(path *analysis.Path) {
	pieces := map[model.Thread][]analysis.Stretch{}
	for _, p := range path.Pieces {
		pieces[p.Thread] = append(pieces[p.Thread], p.Stretch)
	}
	s.lit = map[*lanes.Track]*lanes.Lane{}
	for _, t := range path.Threads {
		if track := s.tracks.ByThread[t.Thread]; track != nil && !path.Subject.OfCPU {
			s.lit[track] = &lanes.Lane{Kind: lanes.OfThread, Track: track, Stretches: lanes.FromStretches(pieces[t.Thread])}
		}
	}
	// Of a long chain, the threads with most time on it are pinned, still in their order.
	longest := slices.SortedStableFunc(slices.Values(path.Threads), func(x, y analysis.PathThread) int { return cmp.Compare(y.Duration, x.Duration) })
	for i, t := range path.Threads {
		if i == 0 || slices.Contains(longest[:min(len(longest), mostPinned-1)], t) {
			s.pin(s.tracks.ByThread[t.Thread])
		}
	}
}

// followPath puts the cursor on the path's longest piece.
func (s *timelineScreen) followPath() {
	if pieces := s.report.Path.Pieces; len(pieces) > 0 {
		longest := slices.MaxFunc(pieces, func(x, y analysis.Piece) int { return cmp.Compare(x.Duration(), y.Duration()) })
		s.cursor = longest.Start + longest.Duration()/2
		s.arrange(s.tracks.ByThread[longest.Thread])
	}
}

func (s *timelineScreen) pin(t *lanes.Track) {
	if t != nil && !slices.Contains(s.pinned, t) && len(s.pinned) < mostPinned {
		s.pinned = append(s.pinned, t)
	}
}

func (s *timelineScreen) pinOwner(in analysis.Instance) {
	if in.OfCPU {
		s.pin(s.tracks.ByCPU[in.CPU])
	} else {
		s.pin(s.tracks.ByThread[in.Thread])
	}
}

// pinCPUsOf pins the first few CPUs that an instance's thread ran on or waited for.
func (s *timelineScreen) pinCPUsOf(in analysis.Instance) {
	const mostCPUs, mostStretches = 2, 100
	if s.report.Path != nil || in.OfCPU {
		return
	}
	before, seen := len(s.pinned), 0
	for stretch := range s.app.session.ThreadLane(in.Thread)(in.Start, max(in.Stop, in.Start+1)) {
		seen++
		if seen > mostStretches || len(s.pinned) == before+mostCPUs {
			return
		}
		if !stretch.State.Asleep() {
			s.pin(s.tracks.ByCPU[stretch.CPU])
		}
	}
}

// arrange lists the rows, and selects a track's first if one is given.
func (s *timelineScreen) arrange(selected *lanes.Track) {
	s.rows = nil
	for _, t := range s.pinned {
		if s.lit[t] != nil {
			// Calls would outshine the path.
			s.rows = append(s.rows, t.Lanes[0])
		} else {
			s.rows = append(s.rows, t.Lanes...)
		}
	}
	s.fixed = len(s.rows)
	for _, t := range s.tracks.All {
		if !slices.Contains(s.pinned, t) {
			s.rows = append(s.rows, t.Lanes[:min(len(t.Lanes), unpinnedLanes)]...)
		}
	}
	s.list.SetCount(len(s.rows))
	if selected != nil {
		s.list.MoveTo(slices.Index(s.rows, selected.Lanes[0]))
	}
}

func (s *timelineScreen) togglePin() {
	t := s.lane().Track
	if i := slices.Index(s.pinned, t); i >= 0 {
		s.pinned = slices.Delete(s.pinned, i, i+1)
		s.arrange(nil)
		return
	}
	s.pinned = append(s.pinned, t)
	s.arrange(t)
}

func (s *timelineScreen) tester(matches func(string) bool) func(int) bool {
	rows := s.rows
	return func(row int) bool {
		t := rows[row].Track
		return rows[row] == t.Lanes[0] && matches(t.Name+" "+strconv.Itoa(t.PID))
	}
}

// lane is the selected one. There must be one.
func (s *timelineScreen) lane() *lanes.Lane { return s.rows[s.list.At] }

func (s *timelineScreen) view() view.View {
	if s.report == nil || s.report.Path != nil {
		return s.current
	}
	v := view.View{Subject: view.Timeline, At: new(s.cursor), Query: analysis.Query{Window: &analysis.Window{From: s.from, To: s.to}}}
	tracks := s.pinned
	if len(tracks) == 0 && len(s.rows) > 0 {
		tracks = []*lanes.Track{s.lane().Track}
	}
	for _, t := range tracks {
		if t.CPU >= 0 {
			v.CPUs = append(v.CPUs, t.CPU)
		} else if t.Thread != model.NoThread {
			v.Tasks = append(v.Tasks, strconv.Itoa(t.PID))
		}
	}
	return v
}

func (s *timelineScreen) moment() (from, to int64, ok bool) {
	if s.mark != nil {
		return min(*s.mark, s.cursor), max(*s.mark, s.cursor), true
	}
	return s.cursor, s.cursor, true
}
