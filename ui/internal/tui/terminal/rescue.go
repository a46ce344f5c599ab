package terminal

import (
	"os"
	"reflect"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// Remember notes how the terminal that a file writes to is set. The result gives it back,
// if another process has taken it since and died with it. For any other file it does nothing.
func Remember(out *os.File) (rescue func()) {
	before, err := term.GetState(int(out.Fd()))
	return func() {
		now, _ := term.GetState(int(out.Fd()))
		if err == nil && !reflect.DeepEqual(now, before) {
			t := Terminal{Keys: out, out: out, cooked: before, modes: modesOf(true)}
			t.release()
		}
	}
}

func modesOf(mouse bool) []ansi.Mode {
	modes := []ansi.Mode{ansi.ModeAltScreenSaveCursor, ansi.ModeBracketedPaste}
	if mouse {
		modes = append(modes, ansi.ModeMouseButtonEvent, ansi.ModeMouseExtSgr)
	}
	return modes
}
