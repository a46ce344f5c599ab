package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"tracetui/ui/internal/tui/keys"
)

// separate undoes the merging of keys that came quickly: "jjj" as one, and Esc with the next as an Alt key.
func separate(msg tea.KeyMsg) (keys []tea.KeyMsg) {
	if msg.Alt {
		keys, msg.Alt = append(keys, tea.KeyMsg{Type: tea.KeyEscape}), false
	}
	// The terminal turns an Enter that was typed before the explorer started into a line feed.
	if msg.Type == tea.KeyCtrlJ {
		msg.Type = tea.KeyEnter
	}
	if msg.Type != tea.KeyRunes || msg.Paste {
		return append(keys, msg)
	}
	for _, r := range msg.Runes {
		keys = append(keys, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
	}
	return keys
}

// passOn has the screen that was just opened take an action, whose key must be a character, once it is ready.
func (a *app) passOn(act keys.Action) {
	a.held = slices.Insert(a.held, 0, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(act.Key())})
}

func (a *app) receive(msg tea.KeyMsg) {
	if msg.Type == tea.KeyCtrlC {
		a.quit()
		return
	}
	a.held = append(a.held, msg)
	a.release()
}

// release plays the keys that are held, as far as screens are ready for them.
// Typing ahead then does the same on a small trace and on a large one.
func (a *app) release() {
	for len(a.held) > 0 {
		if work := a.top().state().job; work.running() {
			escape := slices.IndexFunc(a.held, func(msg tea.KeyMsg) bool { return keys.GoBack.Is(msg) || msg.String() == "q" })
			if escape < 0 || !work.isSlow() {
				return
			}
			quits := keys.Quit.Is(a.held[escape]) && len(a.held) == 1
			a.held = nil
			if quits {
				a.quit()
			} else if a.session != nil {
				a.interrupt()
			}
			return
		}
		msg := a.held[0]
		a.held = a.held[1:]
		a.press(msg)
		a.refresh()
		if len(a.held) > 0 {
			// Screens learn their size when they draw, and the next key may depend on it.
			a.paint()
		}
	}
}

// interrupt gives up the work that the top screen waits for, and the screen too if it has nothing else to show.
func (a *app) interrupt() {
	s := a.top()
	s.state().job.cancel()
	if waiting, ok := s.(interface{ isStale() bool }); ok && waiting.isStale() {
		a.pop()
	}
	a.refresh()
	a.warn("cancelled")
}

func (a *app) press(msg tea.KeyMsg) {
	a.message = message{}
	if open := a.overlay; open != nil {
		// It is closed first, because its answer may open another.
		a.overlay = nil
		if open.Press(msg) {
			a.overlay = open
		}
		return
	}
	for _, c := range a.commands() {
		if c.Action.Is(msg) {
			a.freezeFor(c.Action)
			c.Run()
			return
		}
	}
}

// A clickable screen can pick what is at a place in its region.
type clickable interface{ click(x, y int) }

func (a *app) point(msg tea.MouseMsg) {
	const wheelRows = 3
	switch wheel, turned := map[tea.MouseButton]tea.KeyType{tea.MouseButtonWheelUp: tea.KeyUp, tea.MouseButtonWheelDown: tea.KeyDown}[msg.Button]; {
	case a.top().state().job.running():
	case turned:
		for range wheelRows {
			a.receive(tea.KeyMsg{Type: wheel})
		}
	case msg.Button == tea.MouseButtonLeft && msg.Action == tea.MouseActionPress && a.overlay == nil:
		if s, ok := a.top().(clickable); ok {
			s.click(msg.X, msg.Y)
		}
	}
}
