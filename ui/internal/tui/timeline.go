package tui

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync"

	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/ui/internal/tui/lanes"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// timelineScreen shows lanes over time: the pinned ones, and all others under them. With a path, that is lit.
type timelineScreen struct {
	viewer
	zoomed bool

	tracks *lanes.Tracks
	pinned []*lanes.Track
	added  []*lanes.Track // the graphs that were asked for
	choice rowChoice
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

func (s *timelineScreen) title() string {
	if s.current.Show == view.Path {
		return "path"
	}
	return cmp.Or(s.name, "timeline")
}

func (s *timelineScreen) isReady() bool { return s.tracks != nil }
func (s *timelineScreen) isStale() bool { return !s.isReady() }

func (s *timelineScreen) load() {
	if s.report != nil || s.job.running() {
		return
	}
	a, v := s.app, s.current
	var asked timelineStart
	s.compute(func(ctx context.Context) (r *view.Report, err error) {
		asked.tracks, err = a.tracks.get(ctx, a.session)
		if err != nil {
			return nil, err
		}
		graphs, err := a.session.Graphs(ctx, v)
		if err != nil {
			return nil, err
		}
		for _, g := range graphs {
			asked.graphs = append(asked.graphs, lanes.NewPlotTrack(a.session, g))
		}
		if v.Show == view.Path {
			return investigate(a.session, v, s.subject)(ctx)
		}
		asked.subjects, err = a.session.Subjects(v)
		return &view.Report{View: v}, err
	}, func(context.Context, *view.Report) func() {
		return func() { s.begin(asked) }
	})
}

// timelineStart is what a timeline starts with: all the tracks, and what its view pins.
type timelineStart struct {
	tracks   *lanes.Tracks
	graphs   []*lanes.Track
	subjects []query.Subject
}

// sharedTracks builds the tracks once for all timelines. A build that is cancelled is tried again by the next.
type sharedTracks struct {
	mu    sync.Mutex
	built *lanes.Tracks
}

func (t *sharedTracks) get(ctx context.Context, session *view.Session) (*lanes.Tracks, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.built == nil {
		built, err := lanes.NewTracks(ctx, session)
		if err != nil {
			return nil, err
		}
		t.built = built
	}
	return t.built, nil
}

func (s *timelineScreen) begin(asked timelineStart) {
	tracks := asked.tracks
	s.tracks = tracks
	s.finder = widget.Finder{Host: s, Cursor: &s.list, Tester: s.tester}
	if path := s.report.Path; path != nil {
		s.subject, s.zoomed = &path.Subject, true
		s.light(path)
	}
	for _, t := range asked.graphs {
		s.pinGraph(t)
	}
	for _, in := range asked.subjects {
		s.pinOwner(in)
	}
	s.fit()
	if w := s.current.Query.Window; w != nil && s.current.Subject == view.Timeline {
		s.from, s.to = s.app.session.Bounds(w)
		s.cursor = s.from + (s.to-s.from)/2
	}
	if in := s.subject; in != nil {
		s.pinOwner(*in)
		s.pinInvolved(*in)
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
	var first *lanes.Track
	if len(s.pinned) > 0 {
		first = s.pinned[0]
	}
	s.arrange(first)
	if s.report.Path != nil {
		s.followPath()
	}
}

func (s *timelineScreen) light(path *account.Path) {
	stretches := map[model.Thread][]kernel.Stretch{}
	for _, p := range path.Stretches {
		stretches[p.Thread] = append(stretches[p.Thread], p.Stretch)
	}
	s.lit = map[*lanes.Track]*lanes.Lane{}
	for _, t := range path.Threads {
		if track := s.tracks.ByThread[t.Thread]; track != nil && !path.Subject.OfCPU {
			s.lit[track] = &lanes.Lane{Kind: lanes.OfThread, Track: track, Stretches: lanes.FromStretches(stretches[t.Thread])}
		}
	}
	// Of a long chain, the threads with most time on it are pinned, still in their order.
	longest := slices.SortedStableFunc(slices.Values(path.Threads), func(x, y account.PathThread) int { return cmp.Compare(y.Duration, x.Duration) })
	for i, t := range path.Threads {
		if i == 0 || slices.Contains(longest[:min(len(longest), mostPinned-1)], t) {
			s.pin(s.tracks.ByThread[t.Thread])
		}
	}
}

// followPath puts the cursor on the path's longest stretch.
func (s *timelineScreen) followPath() {
	if stretches := s.report.Path.Stretches; len(stretches) > 0 {
		longest := slices.MaxFunc(stretches, func(x, y account.Stretch) int { return cmp.Compare(x.Duration(), y.Duration()) })
		s.cursor = longest.Start + longest.Duration()/2
		s.arrange(s.tracks.ByThread[longest.Thread])
	}
}

// lane is the selected one. There must be one.
func (s *timelineScreen) lane() *lanes.Lane { return s.rows[s.list.At] }

func (s *timelineScreen) view() view.View {
	if s.report == nil || s.report.Path != nil {
		return s.current
	}
	v := view.View{Subject: view.Timeline, At: new(s.cursor), Query: query.Query{Window: &query.Window{From: s.from, To: s.to}}}
	tracks := s.pinned
	if len(tracks) == 0 && len(s.rows) > 0 {
		tracks = append([]*lanes.Track{s.lane().Track}, s.lane().Track.Threads...)
	}
	for _, t := range tracks {
		if t.Plot != nil {
			v.Lanes = append(v.Lanes, t.Plot.Spec())
		} else if t.CPU >= 0 {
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
