package tui

import (
	"context"
	"slices"
	"strconv"

	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/lanes"
	"tracetui/ui/internal/tui/widget"
)

// A rowChoice says which tracks a timeline lists under the pinned ones.
type rowChoice struct {
	// all lists even the lanes that have nothing in view. finding does so until the view moves.
	all, finding bool
	ungrouped    bool
	// from and to are the times that the rows were chosen for, and hidden is how many tracks that left out.
	from, to int64
	hidden   int
}

// fewCPUs is the most CPUs that are listed even while idle, which is worth seeing beside a thread that waits.
const fewCPUs = 16

// mostSifted is the row from which lanes are listed without a look at them. Few scroll so far, and looking at 100,000 delays a key.
const mostSifted = 2000

// arrange lists the rows, and selects a track's first. Given none, the selection stays on its lane.
func (s *timelineScreen) arrange(selected *lanes.Track) {
	var current *lanes.Lane
	if selected == nil && len(s.rows) > 0 {
		current = s.lane()
	}
	wanted := func(l *lanes.Lane) bool {
		return s.choice.all || s.choice.finding || l == current || len(s.rows) > mostSifted || l.HasSomething(s.from, s.to)
	}
	s.rows, s.choice.hidden = make([]*lanes.Lane, 0, len(s.rows)), 0
	s.choice.from, s.choice.to = s.from, s.to
	for _, t := range s.pinned {
		for i, l := range t.Rows(true) {
			// Calls would outshine a path.
			if i == 0 || wanted(l) && (s.lit[t] == nil || l.Kind != lanes.OfCalls) {
				s.rows = append(s.rows, l)
			}
		}
	}
	s.fixed = len(s.rows)
	s.listOthers(selected, wanted)
	s.list.SetCount(len(s.rows))
	at := slices.IndexFunc(s.rows, func(l *lanes.Lane) bool {
		return l == current || l.Track == selected && (l.Kind != lanes.OfHeading || selected.Plot == nil)
	})
	if current == nil && selected == nil {
		at = slices.IndexFunc(s.rows, func(l *lanes.Lane) bool { return l.Kind != lanes.OfHeading })
	}
	if at >= 0 {
		s.list.MoveTo(at)
	}
}

func (s *timelineScreen) listOthers(selected *lanes.Track, wanted func(*lanes.Lane) bool) {
	tracks := s.tracks.ByProcess
	if s.choice.ungrouped {
		tracks = s.tracks.All
	}
	var process *lanes.Track
	for _, t := range slices.Concat(s.added, tracks) {
		if slices.Contains(s.pinned, t) {
			continue
		}
		rows := t.Rows(false)
		if t != selected && !(t.CPU >= 0 && len(s.tracks.ByCPU) <= fewCPUs) && !slices.ContainsFunc(rows, wanted) {
			s.choice.hidden++
			continue
		}
		if t.Process != nil && t.Process != process && !s.choice.ungrouped {
			process = t.Process
			s.rows = append(s.rows, process.Lanes[0])
		}
		for i, l := range rows {
			if i == 0 || wanted(l) {
				s.rows = append(s.rows, l)
			}
		}
	}
	if len(s.rows) == 0 && len(tracks) > 0 {
		// The cursor needs a lane to stand on.
		s.rows = tracks[0].Rows(false)[:1]
		s.choice.hidden--
	}
}

// followView chooses the rows again if other times have come into view.
func (s *timelineScreen) followView() {
	if s.choice.from != s.from || s.choice.to != s.to {
		s.choice.finding = false
		s.arrange(nil)
	}
}

func (s *timelineScreen) togglePin() {
	t := s.lane().Track
	if t.Threads != nil {
		for _, thread := range t.Threads {
			s.pin(thread)
		}
		s.arrange(t.Threads[0])
		return
	}
	if i := slices.Index(s.pinned, t); i >= 0 {
		s.pinned = slices.Delete(s.pinned, i, i+1)
	} else {
		s.pinned = append(s.pinned, t)
	}
	s.arrange(t)
}

func (s *timelineScreen) tester(matches func(string) bool) func(int) bool {
	rows := s.rows
	return func(row int) bool {
		t := rows[row].Track
		isFirst := row == 0 || rows[row-1].Track != t
		return isFirst && t.Threads == nil && matches(t.Name+" "+strconv.Itoa(t.PID))
	}
}

// rowCommands change which lanes are listed.
func (s *timelineScreen) rowCommands() []keys.Command {
	flip := func(setting *bool) func() {
		return func() {
			*setting = !*setting
			s.arrange(nil)
		}
	}
	label := ""
	if s.choice.all {
		label = "hide quiet lanes"
	} else if s.choice.hidden > 0 {
		label = "all lanes"
	}
	group := keys.GroupLanes.Do("", flip(&s.choice.ungrouped))
	if t := s.lane().Track; t.Plot != nil && t.Plot.Types != nil {
		group = keys.GroupLanes.Do("split", func() { s.pickSplit(t) })
	}
	return []keys.Command{
		group,
		keys.AllLanes.Do(label, flip(&s.choice.all)),
		keys.DrawField.Do("field", s.pickField),
		keys.Find.Do("find", func() {
			s.choice.finding = true
			s.arrange(nil)
			s.finder.Ask()
		}),
	}
}

func (s *timelineScreen) pickField() {
	s.app.pick(&widget.Picker{Title: "draw over time", Choices: widget.PlainChoices(s.app.session.NumericFields()), One: func(name string) {
		s.addGraph(name, nil)
	}})
}

func (s *timelineScreen) pickSplit(t *lanes.Track) {
	choices := []widget.Choice{{Name: "none", Remark: "one lane for all"}}
	for _, f := range t.Plot.Types[0].Fields() {
		choices = append(choices, widget.Choice{Name: f.Name()})
	}
	for _, name := range []string{"cpu", "common_comm", "common_pid"} {
		if t.Plot.Types[0].Field(name) == nil {
			choices = append(choices, widget.Choice{Name: name})
		}
	}
	s.app.pick(&widget.Picker{Title: "a lane for each", Choices: choices, One: func(key string) { s.addGraph(t.Name+"@"+key, t) }})
}

// addGraph pins the graph that a value of --lane asks for, in place of another if one is given.
func (s *timelineScreen) addGraph(spec string, replaced *lanes.Track) {
	session := s.app.session
	s.Work(func(ctx context.Context) func() {
		g, err := session.Graph(ctx, spec)
		if err != nil {
			return func() { s.Warn(err.Error()) }
		}
		t := lanes.NewPlotTrack(session, g)
		return func() {
			isReplaced := func(other *lanes.Track) bool { return other == replaced }
			s.pinned, s.added = slices.DeleteFunc(s.pinned, isReplaced), slices.DeleteFunc(s.added, isReplaced)
			s.arrange(s.pinGraph(t))
		}
	})
}

// pinGraph pins a graph's track, or the one that the timeline has for it already, and returns that.
func (s *timelineScreen) pinGraph(t *lanes.Track) *lanes.Track {
	known := slices.Concat(s.added, s.tracks.All)
	same := slices.IndexFunc(known, func(other *lanes.Track) bool {
		return other.Plot != nil && other.Name == t.Name && other.Plot.Key == t.Plot.Key
	})
	if same >= 0 {
		t = known[same]
	} else {
		s.added = append(s.added, t)
	}
	if !slices.Contains(s.pinned, t) {
		s.pinned = append(s.pinned, t)
	}
	return t
}
