// Package ui is the tracetui program: its command line, its screens and its exports.
package ui

import (
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"tracetui/ui/internal/cli"
	"tracetui/ui/internal/noquery"
)

// gcPercent keeps the heap near what is live. The store has no pointers, so collecting often costs little.
const gcPercent = 20

// Main runs the program on the process's arguments, and returns its exit status.
func Main(version string) int {
	noquery.Restore()
	// A closed pipe is then an error of the write, and not the end of the process.
	signal.Ignore(syscall.SIGPIPE)
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	return cli.Run(os.Args[1:], version, os.Stdout, os.Stderr)
}
