package widget

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
)

// A Notice is a box of text that the next key closes. If it has a yes, then y also does that.
type Notice struct {
	Title      string
	Paragraphs []string
	// Command is drawn across the whole width with no frame, so that it can be selected and copied.
	Command []string
	Yes     func()
}

func (n *Notice) Press(msg tea.KeyMsg) (open bool) {
	if n.Yes != nil && strings.EqualFold(msg.String(), "y") {
		n.Yes()
	}
	return false
}

func (n *Notice) Draw(whole canvas.Region) {
	footer := whole.Rows(whole.H-1, 1).Inset(1)
	if n.Command != nil {
		lines := continued(n.Command, whole.W)
		area := whole.Rows(whole.H-len(lines)-2, len(lines)+1)
		area.Clear()
		area.Rule(0, n.Title)
		for y, line := range lines {
			area.Put(0, y+1, line, canvas.Plain)
		}
	} else {
		width, height := text.Width(n.Title)+2, 0
		for _, p := range n.Paragraphs {
			width = max(width, min(text.Width(text.Safe(p)), whole.W-6, 110))
		}
		for _, p := range n.Paragraphs {
			height += len(text.Wrap(p, width))
		}
		inside, y := whole.Rows(1, whole.H-2).Box(width, height, n.Title), 0
		for _, p := range n.Paragraphs {
			y = inside.Paragraph(y, p, canvas.Plain)
		}
	}
	if n.Yes != nil {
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
		used += 1 + text.Width(word)
		if used+len(more) > width {
			joined, used = joined+more+"\n", 1+text.Width(word)
		}
		joined += " " + word
	}
	return strings.Split(ansi.Hardwrap(joined, width, true), "\n")
}
