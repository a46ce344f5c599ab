package widget

import (
	"errors"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/sahilm/fuzzy"

	"tracetui/internal/expr"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
)

// A Prompt asks for a line of text, at the foot of the screen.
type Prompt struct {
	// Text is what it starts with.
	Label, Help, Text string
	// Words are the names that Tab completes.
	Words []string
	// Check finds faults while the user types. Accept acts on Enter, or says why not.
	Check, Accept func(string) error
	// Changed and Cancelled may be set, for a prompt that acts while the user types.
	Changed   func(string)
	Cancelled func()

	input   textinput.Model
	fault   error
	refused bool // Enter was pressed on the fault
}

func newInput() textinput.Model {
	input := textinput.New()
	input.Cursor.SetMode(cursor.CursorStatic)
	// The terminal pastes by itself; this binding would run a clipboard program.
	input.KeyMap.Paste.SetEnabled(false)
	// One more than an expression may have, so that a longer paste is refused and not cut short.
	input.CharLimit = expr.MaxLength + 1
	input.Focus()
	return input
}

// Start readies a prompt for its first key.
func (p *Prompt) Start() *Prompt {
	p.input = newInput()
	p.input.SetValue(p.Text)
	return p
}

// Completions lists the words that start with what was typed, and then those that merely resemble it.
func Completions(words []string, typed string) []string {
	var found []string
	if slices.Contains(words, typed) {
		found = append(found, typed)
	}
	for _, word := range words {
		if strings.HasPrefix(word, typed) && word != typed {
			found = append(found, word)
		}
	}
	for _, match := range fuzzy.Find(typed, words) {
		if !strings.HasPrefix(match.Str, typed) {
			found = append(found, match.Str)
		}
	}
	return found
}

// typing returns the text before the cursor, less the name that is being typed, and that name.
func (p *Prompt) typing() (before, word string) {
	head := string([]rune(p.input.Value())[:p.input.Position()])
	before = strings.TrimRightFunc(head, func(r rune) bool { return expr.IsNameRune(r) && r != '/' })
	// A dash is part of a name such as cpu-clock, and otherwise a minus.
	word = head[len(before):]
	if !slices.ContainsFunc(p.Words, func(known string) bool { return strings.HasPrefix(known, word) }) && strings.ContainsAny(word, "+-") && p.Check != nil {
		before = head[:strings.LastIndexAny(head, "+-")+1]
	}
	return before, head[len(before):]
}

func (p *Prompt) candidates() []string {
	before, word := p.typing()
	if strings.Count(before, `"`)%2 == 1 || word == "" && !slices.Contains([]string{"", "&&", "||", "(", "!", "+", "-", "*", "/", "%"}, lastWord(before)) && !strings.HasSuffix(before, "(") {
		return nil
	}
	return Completions(p.Words, word)
}

func lastWord(s string) string {
	words := strings.Fields(s)
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

func (p *Prompt) Press(msg tea.KeyMsg) (open bool) {
	switch msg.Type {
	case tea.KeyEscape:
		if p.Cancelled != nil {
			p.Cancelled()
		}
		return false
	case tea.KeyEnter:
		if p.Check == nil || p.fault == nil {
			p.fault = p.Accept(p.input.Value())
		}
		p.refused = p.fault != nil
		return p.refused
	case tea.KeyTab:
		if found := p.candidates(); len(found) > 0 {
			before, _ := p.typing()
			after := string([]rune(p.input.Value())[p.input.Position():])
			p.input.SetValue(before + found[0] + after)
			p.input.SetCursor(len([]rune(before + found[0])))
		}
	default:
		p.input, _ = p.input.Update(msg)
	}
	p.fault, p.refused = nil, false
	if p.Check != nil {
		p.fault = p.Check(p.input.Value())
	}
	if p.Changed != nil {
		p.Changed(p.input.Value())
	}
	return true
}

// drawInput draws a line that is being edited, scrolled so that its cursor shows, and returns where its text starts.
func drawInput(r canvas.Region, input textinput.Model) (origin int) {
	runes := []rune(input.Value() + " ")
	before, under := text.Safe(string(runes[:input.Position()])), string(runes[input.Position()])
	origin = min(0, r.W-3-text.Width(before))
	x := r.Put(r.Put(origin, 0, before, canvas.Plain), 0, under, canvas.Cursor)
	r.Put(x, 0, strings.TrimSuffix(string(runes[input.Position()+1:]), " "), canvas.Plain)
	return origin
}

func (p *Prompt) Draw(whole canvas.Region) {
	foot := whole.Rows(whole.H-2, 2)
	foot.Clear()
	above, line := foot.Inset(1).Split(1)
	field := line.Columns(line.Put(0, 0, p.Label, canvas.Key)+1, line.W)
	origin := drawInput(field, p.input)
	_, word := p.typing()
	switch found := p.candidates(); {
	case len(found) > 0 && !p.refused && (word != "" && found[0] != word || word == "" && p.input.Value() != ""):
		x := above.Put(above.Put(0, 0, "tab ", canvas.Key), 0, found[0], canvas.Bold)
		above.Put(x+2, 0, strings.Join(found[1:min(len(found), 40)], "  "), canvas.Dim)
	case p.fault != nil:
		x, message, look := 0, p.fault.Error(), canvas.Dim
		if fault, ok := errors.AsType[*expr.Error](p.fault); ok {
			value := p.input.Value()
			x, message = field.X-line.X+origin+text.Width(text.Safe(value[:min(fault.Offset, len(value))])), fault.Message
			// What is merely not finished yet is no cause for alarm.
			if fault.Offset < len(strings.TrimSpace(value)) {
				look = canvas.Warn
			}
		}
		if p.refused {
			look = canvas.Bad
		}
		if room := text.Width(message) + 2; x+room > above.W && x >= room {
			above.Put(x-room+1, 0, message+" ▾", look)
		} else if x > 0 && x+room <= above.W {
			above.Put(x, 0, "▾ "+message, look)
		} else {
			above.Put(0, 0, message, look)
		}
	default:
		above.Put(0, 0, p.Help, canvas.Dim)
	}
}
