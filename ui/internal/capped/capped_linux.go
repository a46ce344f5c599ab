package capped

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"tracetui/internal/memory"
	"tracetui/internal/units"
	"tracetui/ui/internal/interrupt"
	"tracetui/ui/internal/tui/terminal"
)

// roleVariable tells a process what it is: the supervisor, or else the worker, whose standard error has that number.
const (
	roleVariable = "TRACETUI_CAPPED"
	supervisor   = "supervisor"
)

// Supervise reports whether a child has done the program's work, and with what exit status.
func Supervise() (status int, done bool) {
	limit, capped := memory.Cap()
	if !capped {
		return 0, false
	}
	role := os.Getenv(roleVariable)
	if stderr, err := strconv.Atoi(role); err == nil {
		os.Stderr = os.NewFile(uintptr(stderr), os.Stderr.Name())
		return 0, false
	}
	// Whatever fails below, this process can still do the work by itself.
	self, err := os.Executable()
	if err != nil {
		return 0, false
	}
	if role != supervisor {
		restartLean(self)
		return 0, false
	}
	status, err = runWorker(self, limit)
	return status, err == nil
}

// restartLean replaces the process, as these settings are read only at the start. It returns if that fails.
func restartLean(self string) {
	// In a build with cgo, each thread has a stack of this size, and an arena of the C library.
	const threadStack = 1 << 20
	var stack unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_STACK, &stack) == nil {
		stack.Cur = min(stack.Cur, threadStack)
		_ = unix.Setrlimit(unix.RLIMIT_STACK, &stack)
	}
	os.Setenv("MALLOC_ARENA_MAX", "1")
	// Without this, memory that the heap has given back would count against the cap for ever.
	os.Setenv("GODEBUG", "harddecommit=1,"+os.Getenv("GODEBUG"))
	os.Setenv(roleVariable, supervisor)
	_ = syscall.Exec(self, os.Args, os.Environ())
}

// outOfMemory matches the ways in which the runtime says it.
var outOfMemory = regexp.MustCompile(`(?m)^(fatal error|runtime).*(out of memory|cannot allocate|pthread_create failed|failed to create new OS thread)`)

func runWorker(self string, limit int64) (status int, err error) {
	// The runtime writes to descriptor 2, so the worker gets a pipe there, and inherits the true one under another number.
	stderr, err := unix.Dup(2)
	if err != nil {
		return 0, err
	}
	worker := exec.Command(self, os.Args[1:]...)
	worker.Stdin, worker.Stdout = os.Stdin, os.Stdout
	worker.Env = append(os.Environ(), roleVariable+"="+strconv.Itoa(stderr))
	// The signal is sent when the thread that started the worker ends.
	runtime.LockOSThread()
	worker.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	lastWords, err := worker.StderrPipe()
	if err != nil {
		return 0, err
	}
	rescue := terminal.Remember(os.Stdout)
	signals := interrupt.Notify()
	if err := worker.Start(); err != nil {
		signal.Stop(signals)
		return 0, err
	}
	go func() {
		for s := range signals {
			_ = worker.Process.Signal(s)
		}
	}()
	starved := relay(lastWords)
	_ = worker.Wait() // The state below tells all that it could.
	state := worker.ProcessState.Sys().(syscall.WaitStatus)
	switch {
	case starved:
		rescue()
		fmt.Fprintf(os.Stderr, "tracetui: this needs more than the %s of memory that ulimit allows: %s\n", units.Bytes(limit), memory.Advice)
		return 1, nil
	case state.Signaled():
		rescue()
		interrupt.End(state.Signal())
	}
	return state.ExitStatus(), nil
}

// relay copies what the worker's runtime says to standard error, unless that is that it ran out of memory.
func relay(lastWords io.Reader) (starved bool) {
	const headSize = 4 << 10
	head, _ := io.ReadAll(io.LimitReader(lastWords, headSize))
	starved = outOfMemory.Match(head)
	var to io.Writer = os.Stderr
	if starved {
		to = io.Discard
	}
	_, _ = io.Copy(to, io.MultiReader(bytes.NewReader(head), lastWords))
	return starved
}
