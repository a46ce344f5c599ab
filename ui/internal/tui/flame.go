package tui

import (
	"context"
	"slices"

	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// flameScreen shows call stacks as a flame graph, callers on top, or as a tree that folds.
type flameScreen struct {
	viewer
	asTree bool

	root, zoom, selected *view.CallNode
	top                  int // the first depth that shows
	rows                 []*view.CallNode
	cursor               widget.List
	pattern              string
	matches              []*view.CallNode
	matched              int64
	area                 canvas.Region // where the graph was drawn
}

func (s *flameScreen) title() string {
	if s.asTree {
		return s.named("call tree")
	}
	return s.named("flame graph")
}

func (s *flameScreen) load() { s.show(s.current) }

func (s *flameScreen) show(next view.View) {
	focus, inverted := next.Focus, next.Callers
	s.render(next, func(ctx context.Context, r *view.Report) func() {
		root := view.NewCallTree(ctx, r.ReadableStacks(), focus, inverted)
		return func() { s.setTree(root) }
	})
}

func (s *flameScreen) rebuild(focus string, inverted bool) {
	report := s.report
	s.app.start(&s.job, func(j *job) func() {
		root := view.NewCallTree(j.ctx, report.ReadableStacks(), focus, inverted)
		return func() {
			s.current.Focus, s.current.Callers = focus, inverted
			s.setTree(root)
		}
	})
}

func (s *flameScreen) setTree(root *view.CallNode) {
	s.root, s.zoom, s.top = root, root, 0
	s.findMatches(s.pattern)
	s.choose(root)
	if len(root.Children) > 0 {
		s.choose(root.Children[0])
	}
}

// choose selects a node, and unfolds and zooms out as far as it takes to show it.
func (s *flameScreen) choose(n *view.CallNode) {
	if n == nil {
		return
	}
	for s.selected = n; !n.IsUnder(s.zoom) && !s.zoom.IsUnder(n); {
		s.zoom = s.zoom.Parent
	}
	for above := n.Parent; above != nil; above = above.Parent {
		above.Unfolded = true
	}
	if !s.asTree {
		return
	}
	s.rows = s.rows[:0]
	s.root.Walk(func(n *view.CallNode) bool {
		s.rows = append(s.rows, n)
		return n.Unfolded
	})
	s.cursor.SetCount(len(s.rows))
	s.cursor.MoveTo(slices.Index(s.rows, n))
}

// findMatches finds the outermost nodes that match, so that their weights add up.
func (s *flameScreen) findMatches(pattern string) {
	s.pattern, s.matches, s.matched = pattern, nil, 0
	matches := widget.Matcher(s.pattern)
	s.root.Walk(func(n *view.CallNode) bool {
		if pattern == "" || n == s.root || !matches(n.Name) {
			return pattern != ""
		}
		s.matches, s.matched = append(s.matches, n), s.matched+n.Total
		return false
	})
}

func (s *flameScreen) nextMatch(direction int) {
	if n := len(s.matches); n > 0 {
		at := slices.Index(s.matches, s.selected)
		s.choose(s.matches[(max(at, -max(direction, 0))+direction+n)%n])
	} else if s.pattern != "" {
		s.app.warn("not found: " + s.pattern)
	}
}

func (s *flameScreen) click(x, y int) {
	if s.asTree {
		s.cursor.ClickAt(y)
		s.choose(s.rows[s.cursor.At])
		return
	}
	s.shown(func(n *view.CallNode, from, to int) {
		if n.Depth-s.top == y-s.area.Y && x-s.area.X >= from && x-s.area.X < to {
			s.selected = n
		}
	})
}

func (s *flameScreen) treeCommands() []keys.Command {
	n := s.selected
	fold := func(unfolded bool) {
		n.Unfolded = unfolded
		s.choose(n)
	}
	commands := []keys.Command{
		keys.Drill.Do("fold", func() { fold(!n.Unfolded) }),
		keys.MoveRight.Do("", func() { fold(true) }),
		keys.MoveLeft.Do("", func() {
			if n.Unfolded && len(n.Children) > 0 {
				fold(false)
			} else {
				s.choose(n.Parent)
			}
		}),
	}
	for _, move := range s.cursor.Commands() {
		commands = append(commands, move.Action.Do("", func() {
			move.Run()
			s.selected = s.rows[s.cursor.At]
		}))
	}
	return commands
}

func (s *flameScreen) graphCommands() []keys.Command {
	n := s.selected
	sideways := func(direction int) func() {
		return func() {
			if next := n.Beside(direction); next != nil && next.IsUnder(s.zoom) {
				s.choose(next)
			}
		}
	}
	return slices.Concat([]keys.Command{
		keys.Drill.Do("zoom", func() { s.zoom = n }),
		keys.ZoomIn.Do("", func() { s.zoom = n }),
		keys.ZoomFit.Do("", func() { s.zoom = s.root }),
		keys.MoveLeft.Do("", sideways(-1)),
		keys.MoveRight.Do("", sideways(1)),
		keys.MoveUp.Do("", func() { s.choose(n.Parent) }),
		keys.MoveFirst.Do("", func() { s.choose(s.zoom) }),
	}, keys.When(s.zoom != s.root,
		keys.GoBack.Do("zoom out", func() { s.zoom = s.root }),
		keys.ZoomOut.Do("", func() { s.zoom = s.zoom.Parent }),
	), keys.When(len(n.Children) > 0, keys.MoveDown.Do("", func() {
		next := slices.IndexFunc(n.Children, s.zoom.IsUnder)
		s.choose(n.Children[max(next, 0)])
	})))
}

// showInstances lists the instances whose stacks have the selected function.
func (s *flameScreen) showInstances() {
	v := narrowed(s.report.Result.Query, view.Instances)
	if n := s.selected; !n.IsHeading {
		v = withFunction(v.Query, n.Name)
	}
	s.app.drillInto(s.selected.Name, v)
}

func (s *flameScreen) commands() []keys.Command {
	own, other, direction := s.graphCommands(), "call tree", "callers"
	if s.asTree {
		own, other = s.treeCommands(), "flame graph"
	}
	if s.current.Callers {
		direction = "callees"
	}
	swap := func() {
		s.asTree = !s.asTree
		s.choose(s.selected)
	}
	return slices.Concat(own, keys.When(s.current.Focus != "", keys.GoBack.Do("all functions", func() { s.rebuild("", s.current.Callers) })), []keys.Command{
		keys.SwitchPane.Do(other, swap),
		keys.ShowFlame.Do("", swap),
		keys.InvertStacks.Do(direction, func() { s.rebuild(s.current.Focus, !s.current.Callers) }),
	}, keys.When(s.selected != s.root, keys.FocusFrame.Do("only this", func() { s.rebuild(s.selected.Name, s.current.Callers) })), []keys.Command{
		keys.Find.Do("find", func() {
			s.app.ask(&widget.Prompt{Label: "/", Help: "a function to light up", Changed: s.findMatches, Cancelled: func() { s.findMatches("") }, Accept: func(string) error {
				s.nextMatch(1)
				return nil
			}})
		}),
		keys.FindNext.Do("", func() { s.nextMatch(1) }),
		keys.FindPrevious.Do("", func() { s.nextMatch(-1) }),
		keys.ShowEvents.Do("instances", s.showInstances),
		s.filterCommand(s.show),
	}, s.inlineCommand(s.show))
}
