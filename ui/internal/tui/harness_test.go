package tui

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"tracetui/internal/corpus"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/view"
)

// A driver plays Bubble Tea's part: it hands the app keys, and the results of its jobs.
type driver struct {
	t testing.TB
	*app
	written bytes.Buffer
}

func shipped(name string) view.Source { return view.Source{Path: corpus.Shipped(name)} }

func start(t testing.TB, source view.Source, first view.View, width, height int) *driver {
	t.Helper()
	session, err := view.Open(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	return startOn(t, session, first, width, height)
}

func startOn(t testing.TB, session *view.Session, first view.View, width, height int) *driver {
	d := &driver{t: t}
	d.app = newApp(t.Context(), Config{
		Name: session.Source.Name(),
		Load: func(context.Context) (*view.Session, view.View, error) { return session, first, nil },
	}, canvas.ThemeFor(termenv.ANSI256, true), &d.written)
	d.resize(width, height)
	return d
}

func (d *driver) resize(width, height int) {
	d.Update(tea.WindowSizeMsg{Width: width, Height: height})
	d.settle()
}

func (d *driver) settle() {
	d.t.Helper()
	for d.paint(); d.failure == nil && (d.top().state().job.running() || d.top().state().background.running()); d.paint() {
		select {
		case apply := <-d.inbox:
			d.Update(delivery(apply))
		case <-time.After(time.Minute):
			d.t.Fatalf("a job never ended:\n%s", d.text())
		}
	}
}

var namedKeys = map[string]tea.KeyType{
	"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "space": tea.KeySpace, "up": tea.KeyUp, "down": tea.KeyDown,
	"left": tea.KeyLeft, "right": tea.KeyRight, "pgup": tea.KeyPgUp, "pgdown": tea.KeyPgDown, "ctrl+u": tea.KeyCtrlU, "backspace": tea.KeyBackspace,
}

func keyOf(name string) tea.KeyMsg {
	if named, found := namedKeys[name]; found {
		return tea.KeyMsg{Type: named, Runes: map[tea.KeyType][]rune{tea.KeySpace: {' '}}[named]}
	}
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}
}

// keys presses named keys, and types anything else.
func (d *driver) keys(keys ...string) *driver {
	d.t.Helper()
	for _, key := range keys {
		d.Update(keyOf(key))
		d.settle()
	}
	return d
}

func (d *driver) text() string { return ansi.Strip(d.View()) }

func squeezed(s string) string { return strings.Join(strings.Fields(s), " ") }

// sees checks for texts on the screen, however they are spaced or wrapped.
func (d *driver) sees(texts ...string) *driver {
	d.t.Helper()
	for _, want := range texts {
		if !strings.Contains(squeezed(d.text()), squeezed(want)) {
			d.t.Fatalf("%q is not on the screen:\n%s", want, d.text())
		}
	}
	return d
}

func (d *driver) lacks(text string) *driver {
	d.t.Helper()
	if strings.Contains(squeezed(d.text()), text) {
		d.t.Fatalf("%q is on the screen:\n%s", text, d.text())
	}
	return d
}

// line returns the first row that has a text.
func (d *driver) line(text string) string {
	d.t.Helper()
	lines := strings.Split(d.text(), "\n")
	i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, text) })
	if i < 0 {
		d.t.Fatalf("no row has %q:\n%s", text, d.text())
	}
	return lines[i]
}

// table goes to a built-in table.
func (d *driver) table(name string) *driver { return d.keys(":", name, "enter") }

// row finds a row.
func (d *driver) row(text string) *driver { return d.keys("/", text, "enter") }
