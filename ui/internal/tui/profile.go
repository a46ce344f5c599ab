package tui

import (
	"slices"

	"tracetui/internal/units"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// profileScreen lists the functions that ran inside some instances, or in the slow ones beside the typical.
type profileScreen struct {
	viewer
	grid widget.Grid
}

func (s *profileScreen) title() string  { return s.named("profile") }
func (s *profileScreen) click(_, y int) { s.grid.ClickAt(y) }
func (s *profileScreen) load()          { s.show(s.current) }

func (s *profileScreen) show(next view.View) {
	s.display(next, func(r *view.Report) {
		s.grid.Sort = &s.current.Sort
		s.grid.Show(&s.viewer, r.Sheet)
		s.status = units.Plural(r.Sheet.Rows, "function")
	})
}

func (s *profileScreen) draw(r canvas.Region) {
	caption := "the samples that fall inside these instances"
	if s.current.Tail {
		caption = "the samples inside the instances at or above p99, beside those inside the middle half"
	}
	s.grid.Draw(s.drawNotes(s.drawCaption(r, "", caption)))
}

func (s *profileScreen) commands() []keys.Command {
	next, label := s.current, "slow against typical"
	if next.Tail {
		label = "all instances"
	}
	name, found := functionAt(&s.grid)
	return slices.Concat(keys.When(found, keys.Drill.Do("callers", func() {
		next.Focus, next.Sort = name, nil
		s.app.drillInto("", next)
	})), []keys.Command{keys.ShowProfile.Do(label, func() {
		next.Tail, next.Sort = !next.Tail, nil
		s.show(next)
	})}, s.inlineCommand(s.show), s.grid.SortCommands(), s.grid.Commands())
}
