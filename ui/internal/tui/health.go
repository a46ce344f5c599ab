package tui

import (
	"strings"

	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// healthScreen says what the file holds and what it lost.
type healthScreen struct {
	viewer
	page widget.Page
}

func (s *healthScreen) title() string            { return "health" }
func (s *healthScreen) commands() []keys.Command { return s.page.Commands() }

func (s *healthScreen) load() { s.display(s.current, func(*view.Report) {}) }

func (s *healthScreen) draw(r canvas.Region) {
	type line struct {
		text string
		look canvas.Style
	}
	var lines []line
	look := canvas.Plain
	for _, whole := range s.report.Heading[1:] {
		if !strings.HasPrefix(whole, " ") {
			look = canvas.Plain
			if whole == "Warnings" {
				look = canvas.Warn
			}
			lines = append(lines, line{whole, canvas.Bold})
			continue
		}
		for i, part := range text.Wrap(whole, r.W-6) {
			lines = append(lines, line{strings.Repeat("    ", min(i, 1)) + part, look})
		}
	}
	for y, l := range lines[s.page.Scroll(r, len(lines)):] {
		r.Put(1, y, l.text, l.look)
	}
}
