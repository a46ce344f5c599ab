package tui

import (
	"slices"

	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// helpScreen lists the keys. Those that the screen under it does not take are dim.
type helpScreen struct {
	screenState
	under screen
	live  []keys.Command
	page  widget.Page
}

func (a *app) showHelp() { a.push(&helpScreen{under: a.top(), live: a.commands()}) }

func (s *helpScreen) title() string   { return "help" }
func (s *helpScreen) view() view.View { return s.under.view() }
func (s *helpScreen) load()           {}

func (s *helpScreen) commands() []keys.Command {
	return append(s.page.Commands(), keys.ShowHelp.Do("", s.app.pop))
}

func (s *helpScreen) draw(r canvas.Region) {
	const columnWidth, nameWidth = 92, 8
	s.status = "dim keys do nothing on the screen that you came from"
	var lines []func(canvas.Region)
	columns := max(r.W/columnWidth, 1)
	width := r.W / columns
	for _, group := range keys.Groups() {
		lines = append(lines, func(r canvas.Region) { r.Rule(0, group.Title) })
		for _, act := range group.Actions {
			nameLook, look := canvas.Dim, canvas.Dim
			if slices.ContainsFunc(s.live, func(c keys.Command) bool { return c.Action == act }) {
				nameLook, look = canvas.Key, canvas.Plain
			}
			for i, part := range text.Wrap(act.Help().Desc, width-widget.Margin-nameWidth-1) {
				lines = append(lines, func(r canvas.Region) {
					r.Put(widget.Margin+nameWidth, 0, part, look)
					if i == 0 {
						r.Put(widget.Margin, 0, act.Help().Key, nameLook)
					}
				})
			}
		}
	}
	height := (len(lines) + columns - 1) / columns
	top := s.page.Scroll(r, height)
	for i, draw := range lines {
		if y := i%height - top; y >= 0 {
			draw(r.Columns(i/height*width, width).Rows(y, 1))
		}
	}
}
