package tui

import (
	"context"
	"strconv"

	"tracetui/teval/sheet"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// sourceScreen shows a function's source, with each line's share of the profile.
type sourceScreen struct {
	viewer
	listing *view.SourceListing
	cursor  widget.List
	// greatest is the largest inclusive share of a line.
	greatest int64
}

func (s *sourceScreen) title() string  { return "source" }
func (s *sourceScreen) click(_, y int) { s.cursor.ClickAt(y) }

func (s *sourceScreen) load() {
	session := s.app.session
	s.render(s.current, func(_ context.Context, r *view.Report) func() {
		listing := session.SourceListing(r.Result)
		return func() {
			s.listing, s.greatest = listing, 0
			s.cursor.SetCount(len(listing.Lines))
			for i, line := range listing.Lines {
				if line.Inclusive.Number > s.greatest {
					s.greatest = line.Inclusive.Number
					s.cursor.CentreOn(i)
				}
			}
		}
	})
}

func (s *sourceScreen) draw(r canvas.Region) {
	if s.listing.Lines == nil {
		r.Inset(widget.Margin).Paragraph(1, "No sample of this function has a source line. Compile with -g, or install the debug files.", canvas.Dim)
		return
	}
	if s.listing.Missing != nil {
		var foot canvas.Region
		r, foot = r.Split(r.H - 1)
		foot.Inset(1).Put(0, 0, "! the source is not here: start in its folder, or put it under --symfs", canvas.Warn)
	}
	head, body := r.Split(1)
	head.Put(drawLineFigures(head, 0, canvas.Dim, "self", "inclusive", "line"), 0, "source", canvas.Dim)
	percent := sheet.Column{Unit: sheet.Percent}
	for y, i := range s.cursor.Visible(body) {
		line, look := s.listing.Lines[i], canvas.Dim
		if line.Inclusive.Valid {
			look = canvas.Plain
			widget.DrawBar(body.Columns(lineBarColumn, lineBarWidth), y, float64(line.Inclusive.Number)/float64(s.greatest), canvas.Accent)
		}
		if line.Number == 0 {
			body.Rule(y, line.Text)
		} else {
			self, inclusive := view.CellText(s.Clock(), percent, line.Self), view.CellText(s.Clock(), percent, line.Inclusive)
			body.Put(drawLineFigures(body, y, look, self, inclusive, strconv.Itoa(line.Number)), y, line.Text, look)
		}
		if i == s.cursor.At {
			body.Highlight(y)
		}
	}
}

const (
	lineBarColumn = 19
	lineBarWidth  = 4
)

// drawLineFigures returns the column at which the line's text starts.
func drawLineFigures(r canvas.Region, y int, look canvas.Style, self, inclusive, number string) int {
	const selfEnd, numberEnd = 8, lineBarColumn + lineBarWidth + 5
	r.Columns(0, selfEnd).PutRight(y, self, look)
	r.Columns(0, lineBarColumn-1).PutRight(y, inclusive, look)
	r.Columns(0, numberEnd).PutRight(y, number, canvas.Dim)
	return numberEnd + widget.Gutter
}

// step moves to the next line that has samples.
func (s *sourceScreen) step(direction int) {
	for i := s.cursor.At + direction; i >= 0 && i < s.cursor.Count; i += direction {
		if s.listing.Lines[i].Inclusive.Valid {
			s.cursor.CentreOn(i)
			return
		}
	}
}

func (s *sourceScreen) commands() []keys.Command {
	return append([]keys.Command{
		keys.PreviousChange.Do("next sampled line", func() { s.step(-1) }),
		keys.NextChange.Do("next sampled line", func() { s.step(1) }),
	}, s.cursor.Commands()...)
}
