package capped

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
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
	if fate == "leap" {
		hoard = make([]byte, 1<<30)
	}
	panic("a bug")
}

func TestOnlyADumpForWantOfMemoryIsReplaced(t *testing.T) {
	for fate, want := range map[string]struct {
		status int
		start  string
	}{
		"leap":  {1, "working\ntracetui: this needs more than the 900 MiB of memory that ulimit allows: "},
		"crash": {2, "working\npanic: a bug\n"},
	} {
		cmd := exec.Command("sh", "-c", `ulimit -d 921600 && exec "$0"`, os.Args[0])
		cmd.Env = append(os.Environ(), childVariable+"="+fate)
		output, _ := cmd.CombinedOutput()
		if strings.Contains(string(output), "ThreadSanitizer") {
			t.Skip("the race detector does not fit under the cap")
		}
		if cmd.ProcessState.ExitCode() != want.status || !strings.HasPrefix(string(output), want.start) {
			t.Errorf("%s: status %d, and %.500s", fate, cmd.ProcessState.ExitCode(), output)
		}
	}
}
