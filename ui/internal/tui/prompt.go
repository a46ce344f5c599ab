package tui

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
)

// A prompt asks for a line of text, at the foot of the screen.
type prompt struct {
	app         *app
	label, help string
	// words are the names that Tab completes.
	words []string
	// check finds faults while the user types. accept acts on Enter, or says why not.
	check, accept func(string) error
	// changed and cancelled may be set, for a prompt that acts while the user types.
	changed   func(string)
	cancelled func()

	input   textinput.Model
	fault   error
	refused bool // Enter was pressed on the fault
}

func newInput() textinput.Model {
	input := textinput.New()
	input.Cursor.SetMode(cursor.CursorStatic)
	// The terminal pastes by itself; this binding would run a clipboard program.
	input.KeyMap.Paste.SetEnabled(false)
	input.Focus()
	return input
}

func (a *app) ask(p *prompt) {
	p.app, p.input, a.overlay = a, newInput(), p
}

func (p *prompt) fill(text string) {
	p.input.SetValue(text)
	p.input.CursorEnd()
}

// completions lists the words that start with what was typed, and then those that merely resemble it.
func completions(words []string, typed string) []string {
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
func (p *prompt) typing() (before, word string) {
	head := string([]rune(p.input.Value())[:p.input.Position()])
	before = strings.TrimRightFunc(head, func(r rune) bool { return expr.IsNameRune(r) && r != '/' })
	return before, head[len(before):]
}

func (p *prompt) candidates() []string {
	before, word := p.typing()
	if strings.Count(before, `"`)%2 == 1 || word == "" && !slices.Contains([]string{"", "&&", "||", "(", "!"}, lastWord(before)) {
		return nil
	}
	return completions(p.words, word)
}

func lastWord(s string) string {
	words := strings.Fields(s)
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

func (p *prompt) press(msg tea.KeyMsg) {
	switch msg.Type {
	case tea.KeyEscape:
		if p.app.overlay = nil; p.cancelled != nil {
			p.cancelled()
		}
		return
	case tea.KeyEnter:
		// accept may open another overlay.
		if p.app.overlay = nil; p.check == nil || p.fault == nil {
			p.fault = p.accept(p.input.Value())
		}
		if p.refused = p.fault != nil; p.refused {
			p.app.overlay = p
		}
		return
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
	if p.fault, p.refused = nil, false; p.check != nil {
		p.fault = p.check(p.input.Value())
	}
	if p.changed != nil {
		p.changed(p.input.Value())
	}
}

// drawInput draws a line that is being edited, scrolled so that its cursor shows, and returns where its text starts.
func drawInput(r region, input textinput.Model) (origin int) {
	runes := []rune(input.Value() + " ")
	before, under := text.Safe(string(runes[:input.Position()])), string(runes[input.Position()])
	origin = min(0, r.w-3-text.Width(before))
	x := r.put(r.put(origin, 0, before, plainStyle), 0, under, cursorStyle)
	r.put(x, 0, strings.TrimSuffix(string(runes[input.Position()+1:]), " "), plainStyle)
	return origin
}

func (p *prompt) draw(whole region) {
	foot := whole.rows(whole.h-2, 2)
	foot.clear()
	above, line := foot.inset(1).split(1)
	field := line.columns(line.put(0, 0, p.label, keyStyle)+1, line.w)
	origin := drawInput(field, p.input)
	_, word := p.typing()
	switch found := p.candidates(); {
	case len(found) > 0 && !p.refused && (word != "" && found[0] != word || word == "" && p.input.Value() != ""):
		x := above.put(above.put(0, 0, "tab ", keyStyle), 0, found[0], boldStyle)
		above.put(x+2, 0, strings.Join(found[1:min(len(found), 40)], "  "), dimStyle)
	case p.fault != nil:
		x, message, look := 0, p.fault.Error(), dimStyle
		if fault, ok := errors.AsType[*expr.Error](p.fault); ok {
			value := p.input.Value()
			x, message = field.x-line.x+origin+text.Width(text.Safe(value[:min(fault.Offset, len(value))])), fault.Message
			// What is merely not finished yet is no cause for alarm.
			if fault.Offset < len(strings.TrimSpace(value)) {
				look = warnStyle
			}
		}
		if p.refused {
			look = badStyle
		}
		if room := text.Width(message) + 2; x+room > above.w && x >= room {
			above.put(x-room+1, 0, message+" ▾", look)
		} else if x > 0 && x+room <= above.w {
			above.put(x, 0, "▾ "+message, look)
		} else {
			above.put(0, 0, message, look)
		}
	default:
		above.put(0, 0, p.help, dimStyle)
	}
}
