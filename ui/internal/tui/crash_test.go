//go:build linux

package tui

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"tracetui/internal/parallel"
	"tracetui/ui/internal/view"
)

// The test runs itself in a terminal, where a worker of the loading job panics.
func TestACrashRestoresTheTerminal(t *testing.T) {
	const inTerminal = "TRACETUI_TEST_CRASH"
	if os.Getenv(inTerminal) != "" {
		err := Run(t.Context(), Config{Load: func(ctx context.Context) (*view.Session, view.View, error) {
			return nil, view.View{}, parallel.For(ctx, 1, func(int, int) error { panic("on purpose") })
		}})
		if !errors.Is(err, ErrTerminal) {
			t.Fatalf("Run returned %v", err)
		}
		return
	}
	child := exec.Command(os.Args[0], "-test.run", "^"+t.Name()+"$")
	child.Env = append(os.Environ(), inTerminal+"=1", "TERM=xterm")
	terminal, err := pty.StartWithSize(child, &pty.Winsize{Cols: 80, Rows: 24})
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	// Reading ends in an error when the child closes its side.
	written, _ := io.ReadAll(terminal)
	output := string(written)
	if err := child.Wait(); err != nil || !strings.Contains(output, "on purpose") {
		t.Fatalf("%v:\n%s", err, output)
	}
	if strings.LastIndex(output, "\x1b[?1049l") < strings.LastIndex(output, "\x1b[?1049h") || strings.LastIndex(output, "\x1b[?25h") < strings.LastIndex(output, "\x1b[?25l") {
		t.Errorf("the screen or the cursor was not restored: %q", output)
	}
	if modes, err := unix.IoctlGetTermios(int(terminal.Fd()), unix.TCGETS); err != nil || modes.Lflag&unix.ICANON == 0 {
		t.Errorf("the terminal is still raw (%v)", err)
	}
}
