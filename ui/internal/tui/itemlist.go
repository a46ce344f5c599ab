package tui

import (
	"slices"

	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/widget"
)

// An itemList scrolls items that may each take several lines, among headings.
type itemList struct {
	cursor widget.List
	scroll int
	lines  []itemLine
}

type itemLine struct {
	item int
	draw func(r canvas.Region)
}

// noItem is the item of a heading.
const noItem = -1

func (l *itemList) add(item int, draw func(canvas.Region)) {
	l.lines = append(l.lines, itemLine{item, draw})
}

func (l *itemList) addBlank() { l.add(noItem, func(canvas.Region) {}) }

func (l *itemList) addHeading(title, remark string) {
	l.add(noItem, func(r canvas.Region) {
		r.Rule(0, title)
		if remark != "" {
			r.Inset(1).Put(text.Width(title)+4, 0, remark+" ", canvas.Dim)
		}
	})
}

// addText wraps a text that is no item.
func (l *itemList) addText(whole string, width int, look canvas.Style) {
	for _, line := range text.Wrap(whole, width-widget.Margin-1) {
		l.add(noItem, func(r canvas.Region) { r.Put(widget.Margin, 0, line, look) })
	}
}

func (l *itemList) click(_, y int) {
	line := y - l.cursor.Origin + l.scroll
	if line >= l.scroll && line < len(l.lines) && l.lines[line].item != noItem {
		l.cursor.MoveTo(l.lines[line].item)
	}
}

// drawLines keeps all of the selected item in view, and with the first item all that is above it.
func (l *itemList) drawLines(r canvas.Region) {
	first := slices.IndexFunc(l.lines, func(line itemLine) bool { return line.item == l.cursor.At })
	last := first
	for last+1 < len(l.lines) && l.lines[last+1].item == l.cursor.At {
		last++
	}
	if l.cursor.At == 0 {
		l.scroll = 0
	}
	l.scroll = max(min(max(l.scroll, last-r.H+1), first-1, len(l.lines)-r.H), 0)
	l.cursor.Page, l.cursor.Origin = r.H, r.Y
	for y, line := range l.lines[l.scroll:min(len(l.lines), l.scroll+r.H)] {
		line.draw(r.Rows(y, 1))
		if l.scroll+y == first {
			r.Highlight(y)
		} else if line.item == l.cursor.At {
			r.Restyle(y, canvas.Selected)
		}
	}
}
