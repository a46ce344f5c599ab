package capped

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

const childVariable = "CAPPED_TEST_CHILD"

var hoard []byte

// TestMain turns the test binary into a program that ends as its environment says.
func TestMain(m *testing.M) {
	fate := os.Getenv(childVariable)
	if fate == "" {
		m.Run()
		return
	}
	if status, done := Supervise(); done {
		os.Exit(status)
	}
	fmt.Fprintln(os.Stderr, "working")
	if term.IsTerminal(int(os.Stdout.Fd())) {
		_, _ = term.MakeRaw(int(os.Stdout.Fd()))
		fmt.Print(ansi.SetModeAltScreenSaveCursor)
	}
	if fate == "leap" {
		hoard = make([]byte, 1<<30)
	}
	panic("a bug")
}

func cappedChild(fate string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", `ulimit -d 921600 && exec "$0"`, os.Args[0])
	cmd.Env = append(os.Environ(), childVariable+"="+fate)
	return cmd
}

func skipUnderRaceDetector(t *testing.T, output []byte) {
	if strings.Contains(string(output), "ThreadSanitizer") {
		t.Skip("the race detector does not fit under the cap")
	}
}

func TestOnlyADumpForWantOfMemoryIsReplaced(t *testing.T) {
	for fate, want := range map[string]struct {
		status int
		start  string
	}{
		"leap":  {1, "working\ntracetui: this needs more than the 900 MiB of memory that ulimit allows: "},
		"crash": {2, "working\npanic: a bug\n"},
	} {
		cmd := cappedChild(fate)
		output, _ := cmd.CombinedOutput()
		skipUnderRaceDetector(t, output)
		if cmd.ProcessState.ExitCode() != want.status || !strings.HasPrefix(string(output), want.start) {
			t.Errorf("%s: status %d, and %.500s", fate, cmd.ProcessState.ExitCode(), output)
		}
	}
}

func TestTheTerminalIsGivenBackBeforeTheMessage(t *testing.T) {
	cmd := cappedChild("leap")
	terminal, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	// Reading ends in an error once the program has gone.
	output, _ := io.ReadAll(terminal)
	_ = cmd.Wait()
	skipUnderRaceDetector(t, output)
	_, afterLeaving, _ := strings.Cut(string(output), ansi.ResetModeAltScreenSaveCursor)
	if cmd.ProcessState.ExitCode() != 1 || !strings.Contains(afterLeaving, "needs more than the 900 MiB") {
		t.Errorf("status %d, and %q", cmd.ProcessState.ExitCode(), output)
	}
	if modes, err := unix.IoctlGetTermios(int(terminal.Fd()), unix.TCGETS); err != nil || modes.Lflag&unix.ECHO == 0 {
		t.Errorf("the terminal is still raw (%v)", err)
	}
}
