//go:build !linux

package capped

// Supervise does nothing on this system, which pages out what does not fit.
func Supervise() (status int, done bool) { return 0, false }
