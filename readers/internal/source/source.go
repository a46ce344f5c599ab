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

	// rest is what has not been read of a pipe or a wrapper. File is then only what came before it.
	rest  *pipe
	piped func(bytes int) // as OpenStart was given it
	// reopen is set for a wrapper that is a regular file.
	reopen func() error
}

const (
	// HeadSize is how many bytes are looked at to tell a format.
	HeadSize = 64 << 10
	// SearchSize is how far a trace is looked for in other text, such as a boot log.
	SearchSize = 8 << 20
)

// Tee writes what the input holds to w, and has the rest of a pipe or a wrapper follow as it is read.
func (in *Input) Tee(w io.Writer) error {
	for _, file := range append([]File{in.File}, in.Parts...) {
		if _, err := io.Copy(w, io.NewSectionReader(file, 0, file.Size)); err != nil {
			return err
		}
	}
	if in.rest != nil {
		in.rest.plain = io.TeeReader(in.rest.plain, w)
	}
	return nil
}

// Drain reads what a reader left of a pipe or a wrapper. A fault there costs no event, and so is not reported.
func (in *Input) Drain() {
	if in.rest != nil {
		_, _ = io.Copy(io.Discard, in.rest)
	}
}

// Head returns the first bytes of the input, as many as it has up to size.
func (in *Input) Head(size int64) ([]byte, error) {
	if err := in.holdUpTo(size); err != nil {
		return nil, err
	}
	head := make([]byte, min(in.Size, size))
	n, err := in.ReadAt(head, 0)
	if err == io.EOF {
		err = nil
	}
	return head[:n], err
}
