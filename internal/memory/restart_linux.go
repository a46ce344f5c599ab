package memory

import (
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// restarted marks a process that RestartIfCapped started, and holds the limit that its stack had before.
const restarted = "TRACETUI_RESTARTED"

// RestartIfCapped replaces the process, under ulimit -d or -v, by one that maps little memory that it does not use.
// Such a cap counts that too, and the settings are read only at the start. If the restart fails, the process goes on as it is.
func RestartIfCapped() {
	const (
		// Without this, memory that the heap has given back would count against ulimit -d for ever.
		unmapFreed = "harddecommit=1,"
		// In a build with cgo, each thread has a stack of this size, and an arena of the C library.
		threadStack = 1 << 20
	)
	_, dataCapped := capOf(unix.RLIMIT_DATA)
	_, addressesCapped := capOf(unix.RLIMIT_AS)
	var stack unix.Rlimit
	if !dataCapped && !addressesCapped || unix.Getrlimit(unix.RLIMIT_STACK, &stack) != nil {
		return
	}
	usualStack, err := strconv.ParseUint(os.Getenv(restarted), 10, 64)
	if err != nil {
		usualStack = stack.Cur
		_ = unix.Setrlimit(unix.RLIMIT_STACK, &unix.Rlimit{Cur: min(usualStack, threadStack), Max: stack.Max})
		os.Setenv("MALLOC_ARENA_MAX", "1")
		os.Setenv("GODEBUG", unmapFreed+os.Getenv("GODEBUG"))
		os.Setenv(restarted, strconv.FormatUint(usualStack, 10))
		self, _ := os.Executable()
		_ = syscall.Exec(self, os.Args, os.Environ())
	}
	// The settings have been read, and a program that this one starts must not inherit them.
	_ = unix.Setrlimit(unix.RLIMIT_STACK, &unix.Rlimit{Cur: usualStack, Max: stack.Max})
	os.Unsetenv("MALLOC_ARENA_MAX")
	os.Setenv("GODEBUG", strings.TrimPrefix(os.Getenv("GODEBUG"), unmapFreed))
	os.Unsetenv(restarted)
}
