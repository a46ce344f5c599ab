// Package source is what a reader is given: the bytes of a trace, whether they
// came from a file, a pipe or a compressed wrapper, and where symbols are.
package source

import "io"

// A File is read with ReadAt and never mapped, so one that shrinks while it is
// open gives a short read and not a signal.
type File struct {
	io.ReaderAt
	Size int64
}

// An Input is one recording.
type Input struct {
	File
	// Dir is set for a `perf record --threads` or `--kcore` folder. File is then its "data", and Parts each "data.N".
	Dir   string
	Parts []File
	// SymFS is a folder to look under for the recorded machine's binaries, and Kallsyms a copy of its /proc/kallsyms.
	SymFS, Kallsyms string
	// Warnings tells of faults in a wrapper.
	Warnings []string

	known func(head []byte) bool
}

// HeadSize is the most bytes that are looked at to tell a format.
const HeadSize = 64 << 10
