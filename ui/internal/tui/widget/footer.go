package widget

import (
	"slices"

	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
)

// A hint is a key and a word for it, in a footer.
type hint struct{ key, label string }

// DrawHints offers as many commands as fit, in their order, and always the help.
func DrawHints(r canvas.Region, commands []keys.Command) {
	var hints []hint
	for _, c := range commands {
		name := c.Action.Name()
		switch last := len(hints) - 1; {
		case c.Label == "" || c.Action == keys.ShowHelp || slices.ContainsFunc(hints, func(h hint) bool { return h.key == name }):
		case last >= 0 && hints[last].label == c.Label:
			hints[last].key += "/" + name
		default:
			hints = append(hints, hint{name, c.Label})
		}
	}
	help := hint{keys.ShowHelp.Name(), "help"}
	room := r.W - text.Width(help.key+help.label) - 1
	hints = slices.DeleteFunc(hints, func(h hint) bool {
		room -= text.Width(h.key+h.label) + 3
		return room < 0
	})
	if slices.ContainsFunc(commands, func(c keys.Command) bool { return c.Action == keys.ShowHelp }) {
		hints = append(hints, help)
	}
	putHints(r, hints...)
}

func putHints(r canvas.Region, hints ...hint) {
	x := 0
	for _, h := range hints {
		x = r.Put(r.Put(x, 0, h.key, canvas.Key)+1, 0, h.label, canvas.Plain) + 2
	}
}
