// Package terminal takes over the screen, puts frames on it, and gives it back.
//
// Bubble Tea reads the keys, but its renderer is not used: that wakes at its
// frame rate for as long as the program runs, and waits for ever after a
// Ctrl-Z that no shell answers.
package terminal

import (
	"os"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
	"golang.org/x/term"
)

// A Terminal is safe for concurrent use.
type Terminal struct {
	// Keys is where the user types. It is not standard input if the trace comes from there.
	Keys *os.File
	out  *os.File
	// modes are switched on while the screen is ours.
	modes []ansi.Mode
	// frames holds the newest frame that is not drawn yet, so that a slow line skips the others.
	frames chan string
	closed chan struct{}
	undo   func() error

	mu sync.Mutex
	// cooked is how the terminal was set before it was taken, and nil while it is not ours.
	cooked *term.State
	shown  []string
	left   bool // for good
}

// Open takes over the terminal that a file writes to.
func Open(out *os.File, mouse bool) (*Terminal, error) {
	t := &Terminal{Keys: os.Stdin, out: out, frames: make(chan string, 1), closed: make(chan struct{})}
	t.modes = []ansi.Mode{ansi.ModeAltScreenSaveCursor, ansi.ModeBracketedPaste}
	if mouse {
		t.modes = append(t.modes, ansi.ModeMouseButtonEvent, ansi.ModeMouseExtSgr)
	}
	var err error
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		t.Keys, err = os.OpenFile(keyboard, os.O_RDWR, 0)
	}
	if err == nil {
		t.undo, err = termenv.EnableVirtualTerminalProcessing(termenv.NewOutput(out))
	}
	if err != nil {
		return nil, err
	}
	go t.drawFrames()
	return t, nil
}

// Take puts the terminal in raw mode, on a screen of its own. It also repairs that after a stop.
func (t *Terminal) Take() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.left {
		return nil
	}
	before, err := term.MakeRaw(int(t.Keys.Fd()))
	if err != nil {
		return err
	}
	if t.cooked == nil {
		t.cooked = before
		t.setModes(ansi.SetMode, ansi.HideCursor)
	}
	t.shown = nil
	return nil
}

// release gives the terminal back. If that fails it is gone, and there is nobody to tell.
func (t *Terminal) release() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.cooked != nil {
		_ = term.Restore(int(t.Keys.Fd()), t.cooked)
		t.setModes(ansi.ResetMode, ansi.ShowCursor)
		t.cooked = nil
	}
}

func (t *Terminal) setModes(set func(...ansi.Mode) string, cursor string) {
	var codes string
	for _, mode := range t.modes {
		codes += set(mode)
	}
	_, _ = t.out.WriteString(codes + cursor)
}

// Close gives the terminal back for good. It may be called again.
func (t *Terminal) Close() {
	t.mu.Lock()
	if !t.left {
		t.left = true
		close(t.closed)
	}
	t.mu.Unlock()
	t.release()
	_ = t.undo()
}

// Size is zero for a terminal that does not know its own, such as a serial line.
func (t *Terminal) Size() (width, height int) {
	width, height, _ = term.GetSize(int(t.out.Fd()))
	return width, height
}

// Write sends codes between two frames.
func (t *Terminal) Write(codes []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.out.Write(codes)
}

// Show has a frame drawn, without waiting for that. Only one goroutine may call it.
func (t *Terminal) Show(frame string) {
	select {
	case <-t.frames:
	default:
	}
	t.frames <- frame
}

// Forget has the next frame drawn whole, as it must be after a resize.
func (t *Terminal) Forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.shown = nil
}

func (t *Terminal) drawFrames() {
	for {
		select {
		case frame := <-t.frames:
			t.draw(strings.Split(frame, "\n"))
		case <-t.closed:
			return
		}
	}
}

// draw writes the rows that have changed.
func (t *Terminal) draw(rows []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.cooked == nil {
		return
	}
	width, _ := t.Size()
	var codes strings.Builder
	for y, row := range rows {
		if y < len(t.shown) && t.shown[y] == row {
			continue
		}
		codes.WriteString(ansi.CursorPosition(1, y+1))
		codes.WriteString(row)
		// After a full row the cursor is still on its last cell, which this would erase.
		if ansi.StringWidth(row) != width {
			codes.WriteString(ansi.EraseLineRight)
		}
	}
	t.shown = rows
	if codes.Len() > 0 {
		// If this fails the terminal is gone, which the reader of the keys will find out.
		_, _ = t.out.WriteString(codes.String())
	}
}
