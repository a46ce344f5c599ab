// Package ui is the tracetui program: its command line, its screens and its exports.
package ui

import (
	"os"
	"os/signal"
	"syscall"

	"tracetui/internal/memory"
	"tracetui/ui/internal/cli"
	"tracetui/ui/internal/interrupt"
	"tracetui/ui/internal/noquery"
)

// Main runs the program on the process's arguments, and returns its exit status.
func Main(version string) int {
	noquery.Restore()
	memory.RestartIfCapped()
	// A closed pipe is then an error of the write, and not the end of the process.
	signal.Ignore(syscall.SIGPIPE)
	interrupt.Watch()
	memory.StayWithinAvailable()
	return cli.Run(os.Args[1:], version, os.Stdout, os.Stderr)
}
