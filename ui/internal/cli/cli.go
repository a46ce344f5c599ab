// Package cli is the command line: it turns arguments into a view, and prints it or opens the explorer on it.
package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"syscall"

	"golang.org/x/term"

	"tracetui/internal/memory"
	"tracetui/ui/internal/text"
)

// The exit statuses. Those after a signal are package interrupt's.
const (
	exitDone    = 0
	exitFailure = 1
	exitUsage   = 2
	exitLimit   = 3
)

// A failure is an error that is not the user's wording. Every other error is wrong usage.
type failure struct {
	error
	status int
}

func (f failure) Unwrap() error { return f.error }

func failed(err error) error {
	if err == nil {
		return nil
	}
	return failure{err, exitFailure}
}

// advice is an error of several lines, all of our own making. In any other, a newline came from a file or its name.
type advice struct{ error }

func (a advice) Unwrap() error { return a.error }

// Run runs the program, and returns its exit status.
func Run(args []string, version string, stdout, stderr io.Writer) int {
	root, help := newRoot(&invocation{stdout: stdout, stderr: stderr}, resolveVersion(version)), new(bytes.Buffer)
	root.SetArgs(attachDescending(args))
	// Cobra drops the errors of some of its writes, so what it has to say is held and written here.
	root.SetOut(help)
	root.SetErr(stderr)
	err := memory.Guard(context.Background(), nil, root.ExecuteContext)
	if shortage, short := errors.AsType[*memory.Shortage](err); short {
		err = failed(shortage)
	}
	if _, unwritten := help.WriteTo(stdout); err == nil {
		err = failed(unwritten)
	}
	switch {
	// Whoever closed the pipe has read all that they want.
	case err == nil, errors.Is(err, syscall.EPIPE):
		return exitDone
	}
	lines := []string{err.Error()}
	if _, long := errors.AsType[advice](err); long {
		lines = strings.Split(err.Error(), "\n")
	}
	for i := range lines {
		lines[i] = text.Safe(lines[i])
	}
	fmt.Fprintln(stderr, "tracetui:", strings.Join(lines, "\n"))
	if f, ok := errors.AsType[failure](err); ok {
		return f.status
	}
	return exitUsage
}

// resolveVersion prefers what a release build stamped, and then what go install recorded.
func resolveVersion(stamped string) string {
	if info, ok := debug.ReadBuildInfo(); stamped == "" && ok && info.Main.Version != "" {
		return info.Main.Version
	}
	if stamped == "" {
		return "(devel)"
	}
	return stamped
}

// isDevice tells a path that may be a terminal, such as /dev/tty, without opening it.
func isDevice(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
