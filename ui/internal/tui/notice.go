package tui

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"tracetui/ui/internal/text"
)

// A notice is a box of text that the next key closes. If it has a yes, then y also does that.
type notice struct {
	app        *app
	title      string
	paragraphs []string
	// command is drawn across the whole width with no frame, so that it can be selected and copied.
	command []string
	yes     func()
}

func (n *notice) press(msg tea.KeyMsg) {
	if n.app.overlay = nil; n.yes != nil && strings.EqualFold(msg.String(), "y") {
		n.yes()
	}
}

func (n *notice) draw(whole region) {
	footer := whole.rows(whole.h-1, 1).inset(1)
	if n.command != nil {
		lines := continued(n.command, whole.w)
		area := whole.rows(whole.h-len(lines)-2, len(lines)+1)
		area.clear()
		area.rule(0, n.title)
		for y, line := range lines {
			area.put(0, y+1, line, plainStyle)
		}
	} else {
		width, height := text.Width(n.title)+2, 0
		for _, p := range n.paragraphs {
			width = max(width, min(text.Width(text.Safe(p)), whole.w-6, 110))
		}
		for _, p := range n.paragraphs {
			height += len(text.Wrap(p, width))
		}
		inside, y := whole.rows(1, whole.h-2).box(width, height, n.title), 0
		for _, p := range n.paragraphs {
			y = inside.paragraph(y, p, plainStyle)
		}
	}
	if n.yes != nil {
		putHints(footer, hint{"y", "yes"}, hint{"n", "no"})
	} else {
		putHints(footer, hint{"any key", "close"})
	}
}

// continued breaks a command into lines that a shell joins again.
func continued(words []string, width int) []string {
	const more = ` \`
	joined, used := words[0], text.Width(words[0])
	for _, word := range words[1:] {
		if used += 1 + text.Width(word); used+len(more) > width {
			joined, used = joined+more+"\n", 1+text.Width(word)
		}
		joined += " " + word
	}
	return strings.Split(ansi.Hardwrap(joined, width, true), "\n")
}

// teach shows an error that says how to record what is missing.
func (a *app) teach(err error) {
	a.overlay = &notice{app: a, title: "not in this trace", paragraphs: strings.Split(err.Error(), "\n")}
}
