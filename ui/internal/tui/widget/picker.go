package widget

import (
	"slices"

	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
)

// A Choice is a name in a picker, and a remark on it.
type Choice struct{ Name, Remark string }

func PlainChoices(names []string) (choices []Choice) {
	for _, name := range names {
		choices = append(choices, Choice{Name: name})
	}
	return choices
}

// A Picker is a list that typing narrows. It picks one name or, with several, any number in the order ticked.
type Picker struct {
	Title   string
	Choices []Choice
	Ticked  []string
	One     func(string)
	Several func([]string)

	input   textinput.Model
	matches []Choice
	cursor  List
}

// Start readies a picker for its first key.
func (p *Picker) Start() *Picker {
	p.input, p.Ticked = newInput(), slices.Clone(p.Ticked)
	p.narrow()
	return p
}

func (p *Picker) narrow() {
	byName := map[string]Choice{}
	var names []string
	for _, c := range p.Choices {
		byName[c.Name], names = c, append(names, c.Name)
	}
	p.matches = nil
	for _, name := range Completions(names, p.input.Value()) {
		p.matches = append(p.matches, byName[name])
	}
	p.cursor = List{Count: len(p.matches), Page: p.cursor.Page}
}

func (p *Picker) Press(msg tea.KeyMsg) (open bool) {
	// Until something is typed, j and k move in a list of ticks as they do elsewhere.
	if moves := p.Several != nil && p.input.Value() == ""; msg.Type != tea.KeyRunes || moves {
		for _, c := range p.cursor.Commands() {
			if c.Action.Is(msg) {
				c.Run()
				return true
			}
		}
	}
	switch {
	case msg.Type == tea.KeyEscape:
		return false
	case msg.Type == tea.KeyEnter && p.Several != nil:
		p.Several(p.Ticked)
		return false
	case msg.Type == tea.KeyEnter && len(p.matches) > 0:
		p.One(p.matches[p.cursor.At].Name)
		return false
	case msg.Type == tea.KeySpace && p.Several != nil && len(p.matches) > 0:
		p.Ticked = Toggled(p.Ticked, p.matches[p.cursor.At].Name)
		if p.input.Value() != "" {
			name := p.matches[p.cursor.At].Name
			p.input.Reset()
			p.narrow()
			p.cursor.MoveTo(slices.IndexFunc(p.matches, func(c Choice) bool { return c.Name == name }))
		}
	case keys.Find.Is(msg) && p.input.Value() == "":
	default:
		p.input, _ = p.input.Update(msg)
		p.narrow()
	}
	return true
}

// Toggled returns a list without a name if it had it, and otherwise with it at the end.
func Toggled(names []string, name string) []string {
	if i := slices.Index(names, name); i >= 0 {
		return slices.Delete(slices.Clone(names), i, i+1)
	}
	return append(slices.Clone(names), name)
}

func Checkbox(ticked bool) string {
	if ticked {
		return "[x] "
	}
	return "[ ] "
}

func (p *Picker) Draw(whole canvas.Region) {
	nameWidth, remarkWidth := 0, 0
	for _, c := range p.Choices {
		nameWidth, remarkWidth = max(nameWidth, min(text.Width(c.Name), 44)), max(remarkWidth, text.Width(c.Remark))
	}
	width := min(max(nameWidth+remarkWidth+10, 40), whole.W-6)
	search, list := whole.Rows(1, whole.H-2).Box(width, min(len(p.Choices)+1, whole.H-6, 30), p.Title).Split(1)
	search.Put(1, 0, "›", canvas.Key)
	drawInput(search.Columns(3, search.W), p.input)
	if p.input.Value() == "" {
		search.Put(5, 0, "type to narrow", canvas.Dim)
	}
	for y, i := range p.cursor.Visible(list) {
		c, x := p.matches[i], 3
		if p.Several != nil {
			x = list.Put(x, y, Checkbox(slices.Contains(p.Ticked, c.Name)), canvas.Accent)
		}
		list.Put(max(list.Put(x, y, c.Name, canvas.Plain), x+nameWidth)+2, y, c.Remark, canvas.Dim)
		if i == p.cursor.At {
			list.Highlight(y)
		}
	}
	hints := []hint{{"enter", "pick"}, {"↑/↓", "move"}, {"esc", "cancel"}}
	if p.Several != nil {
		hints = slices.Replace(hints, 0, 1, hint{"space", "tick"}, hint{"enter", "apply"})
	}
	putHints(whole.Rows(whole.H-1, 1).Inset(1), hints...)
}
