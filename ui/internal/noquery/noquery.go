// Package noquery keeps Bubble Tea from asking the terminal for its colours.
//
// Bubble Tea asks while it initialises, in every subcommand, and waits five
// seconds for a terminal that never answers. It does not ask a dumb one. Go
// initialises packages in the order of their imports and then of their paths,
// so this one, which imports only syscall, comes first and can hide TERM.
package noquery

import "syscall"

var term, wasSet = syscall.Getenv("TERM")

// Neither this nor Restore can fail: the name and the value are valid.
func init() { _ = syscall.Setenv("TERM", "dumb") }

// Restore puts TERM back.
func Restore() {
	if wasSet {
		_ = syscall.Setenv("TERM", term)
	} else {
		_ = syscall.Unsetenv("TERM")
	}
}
