package tui

import (
	"slices"

	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"tracetui/ui/internal/text"
)

// A choice is a name in a picker, and a remark on it.
type choice struct{ name, remark string }

func plainChoices(names []string) (choices []choice) {
	for _, name := range names {
		choices = append(choices, choice{name: name})
	}
	return choices
}

// A picker is a list that typing narrows. It picks one name or, with several, any number in the order ticked.
type picker struct {
	app     *app
	title   string
	choices []choice
	ticked  []string
	one     func(string)
	several func([]string)

	input   textinput.Model
	matches []choice
	cursor  listCursor
}

func (a *app) pick(p *picker) {
	p.app, p.input, p.ticked, a.overlay = a, newInput(), slices.Clone(p.ticked), p
	p.narrow()
}

func (p *picker) narrow() {
	byName := map[string]choice{}
	var names []string
	for _, c := range p.choices {
		byName[c.name], names = c, append(names, c.name)
	}
	p.matches = nil
	for _, name := range completions(names, p.input.Value()) {
		p.matches = append(p.matches, byName[name])
	}
	p.cursor = listCursor{count: len(p.matches), page: p.cursor.page}
}

func (p *picker) press(msg tea.KeyMsg) {
	// Until something is typed, j and k move in a list of ticks as they do elsewhere.
	if moves := p.several != nil && p.input.Value() == ""; msg.Type != tea.KeyRunes || moves {
		for _, c := range p.cursor.commands() {
			if is(msg, c.action) {
				c.run()
				return
			}
		}
	}
	switch {
	case msg.Type == tea.KeyEscape:
		p.app.overlay = nil
	case msg.Type == tea.KeyEnter && p.several != nil:
		p.app.overlay = nil
		p.several(p.ticked)
	case msg.Type == tea.KeyEnter && len(p.matches) > 0:
		p.app.overlay = nil
		p.one(p.matches[p.cursor.at].name)
	case msg.Type == tea.KeySpace && p.several != nil && len(p.matches) > 0:
		p.ticked = toggled(p.ticked, p.matches[p.cursor.at].name)
		if p.input.Value() != "" {
			name := p.matches[p.cursor.at].name
			p.input.Reset()
			p.narrow()
			p.cursor.moveTo(slices.IndexFunc(p.matches, func(c choice) bool { return c.name == name }))
		}
	case is(msg, find) && p.input.Value() == "":
	default:
		p.input, _ = p.input.Update(msg)
		p.narrow()
	}
}

// toggled returns a list without a name if it had it, and otherwise with it at the end.
func toggled(names []string, name string) []string {
	if i := slices.Index(names, name); i >= 0 {
		return slices.Delete(slices.Clone(names), i, i+1)
	}
	return append(slices.Clone(names), name)
}

func checkbox(ticked bool) string {
	if ticked {
		return "[x] "
	}
	return "[ ] "
}

func (p *picker) draw(whole region) {
	nameWidth, remarkWidth := 0, 0
	for _, c := range p.choices {
		nameWidth, remarkWidth = max(nameWidth, min(text.Width(c.name), 44)), max(remarkWidth, text.Width(c.remark))
	}
	width := min(max(nameWidth+remarkWidth+10, 40), whole.w-6)
	search, list := whole.rows(1, whole.h-2).box(width, min(len(p.choices)+1, whole.h-6, 30), p.title).split(1)
	search.put(1, 0, "›", keyStyle)
	if drawInput(search.columns(3, search.w), p.input); p.input.Value() == "" {
		search.put(5, 0, "type to narrow", dimStyle)
	}
	for y, i := range p.cursor.visible(list) {
		c, x := p.matches[i], 3
		if p.several != nil {
			x = list.put(x, y, checkbox(slices.Contains(p.ticked, c.name)), accentStyle)
		}
		list.put(max(list.put(x, y, c.name, plainStyle), x+nameWidth)+2, y, c.remark, dimStyle)
		if i == p.cursor.at {
			list.highlight(y)
		}
	}
	hints := []hint{{"enter", "pick"}, {"↑/↓", "move"}, {"esc", "cancel"}}
	if p.several != nil {
		hints = slices.Replace(hints, 0, 1, hint{"space", "tick"}, hint{"enter", "apply"})
	}
	putHints(whole.rows(whole.h-1, 1).inset(1), hints...)
}
