package tui

import (
	"context"
	"slices"
	"strings"

	"tracetui/ui/internal/text"
	"tracetui/ui/internal/view"
)

// A page is text that scrolls.
type page struct {
	top, lines, height int
}

func (p *page) commands() []command {
	by := func(lines int) func() { return func() { p.top += lines } }
	return []command{
		{moveUp, "", by(-1)}, {moveDown, "scroll", by(1)}, {pageUp, "", by(-p.height)}, {pageDown, "", by(p.height)},
		{moveFirst, "", by(-p.lines)}, {moveLast, "", by(p.lines)},
	}
}

// scroll returns the first of some lines to draw in a region.
func (p *page) scroll(r region, lines int) int {
	p.lines, p.height, p.top = lines, r.h, max(min(p.top, lines-r.h), 0)
	return p.top
}

// healthScreen says what the file holds and what it lost.
type healthScreen struct {
	viewer
	page page
}

func (s *healthScreen) title() string       { return "health" }
func (s *healthScreen) commands() []command { return s.page.commands() }

func (s *healthScreen) load() {
	s.request(s.current, func(context.Context, *view.Report) func() { return func() {} })
}

func (s *healthScreen) draw(r region) {
	if s.report == nil {
		return
	}
	type line struct {
		text string
		look style
	}
	var lines []line
	look := plainStyle
	for _, whole := range s.report.Heading[1:] {
		if !strings.HasPrefix(whole, " ") {
			if look = plainStyle; whole == "Warnings" {
				look = warnStyle
			}
			lines = append(lines, line{whole, boldStyle})
			continue
		}
		for i, part := range text.Wrap(whole, r.w-6) {
			lines = append(lines, line{strings.Repeat("    ", min(i, 1)) + part, look})
		}
	}
	for y, l := range lines[s.page.scroll(r, len(lines)):] {
		r.put(1, y, l.text, l.look)
	}
}

// helpScreen lists the keys. Those that the screen under it does not take are dim.
type helpScreen struct {
	screenState
	under screen
	live  []command
	page  page
}

func (a *app) showHelp() { a.push(&helpScreen{under: a.top(), live: a.commands()}) }

func (s *helpScreen) title() string   { return "help" }
func (s *helpScreen) view() view.View { return s.under.view() }
func (s *helpScreen) load()           {}

func (s *helpScreen) commands() []command {
	return append(s.page.commands(), command{showHelp, "", s.app.pop})
}

func (s *helpScreen) draw(r region) {
	const columnWidth, nameWidth = 92, 8
	s.status = "dim keys do nothing on the screen that you came from"
	var lines []func(region)
	columns := max(r.w/columnWidth, 1)
	width := r.w / columns
	for _, group := range Keys() {
		lines = append(lines, func(r region) { r.rule(0, group.Title) })
		for _, key := range group.Keys {
			nameLook, look := dimStyle, dimStyle
			if slices.ContainsFunc(s.live, func(c command) bool { return c.action == key.action }) {
				nameLook, look = keyStyle, plainStyle
			}
			for i, part := range text.Wrap(key.Does, width-margin-nameWidth-1) {
				lines = append(lines, func(r region) {
					if r.put(margin+nameWidth, 0, part, look); i == 0 {
						r.put(margin, 0, key.Name, nameLook)
					}
				})
			}
		}
	}
	height := (len(lines) + columns - 1) / columns
	top := s.page.scroll(r, height)
	for i, draw := range lines {
		if y := i%height - top; y >= 0 {
			draw(r.columns(i/height*width, width).rows(y, 1))
		}
	}
}
