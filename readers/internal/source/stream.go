package source

import (
	"bufio"
	"errors"
	"io"

	"tracetui/internal/store"
)

// ErrShrunk ends a Stream whose file is shorter than when it was opened.
var ErrShrunk = errors.New("the file shrank while it was open")

// Stream reads the input from start to end, and reports the progress to b. It
// fails with the error of b.Advance, which that method goes on returning.
// What is not held of a pipe or a wrapper passes through, and can be read only once.
func (in *Input) Stream(b *store.Builder) *bufio.Reader {
	start := io.NewSectionReader(in.File, 0, in.Size)
	if in.rest == nil {
		b.Expect(in.Size)
		return bufio.NewReaderSize(&fileStream{b, start, in.Size}, int(min(in.Size, blockSize)))
	}
	b.Expect(in.rest.packedSize)
	return bufio.NewReaderSize(io.MultiReader(start, &pipeStream{b: b, in: in}), blockSize)
}

// Rewind lets a Stream that has ended be had again. That of a long pipe cannot, and the error then gives the reason for wanting to.
func (in *Input) Rewind(reason string) error {
	switch {
	case in.rest == nil:
		return nil
	case in.reopen == nil:
		return errors.New(reason + ", which takes a second reading, and a long pipe allows none: save it as a file")
	}
	return in.reopen()
}

type fileStream struct {
	b    *store.Builder
	in   io.Reader
	left int64
}

func (s *fileStream) Read(p []byte) (int, error) {
	n, err := s.in.Read(p)
	if stop := s.b.Advance(int64(n)); stop != nil {
		return 0, stop
	}
	if s.left -= int64(n); s.left > 0 && errors.Is(err, io.EOF) {
		err = ErrShrunk
	}
	return n, err
}

// A pipeStream measures progress in the file's own bytes: the size of what a wrapper holds is not known.
type pipeStream struct {
	b        *store.Builder
	in       *Input
	reported int64
}

func (s *pipeStream) Read(p []byte) (int, error) {
	rest := s.in.rest
	n, err := rest.Read(p)
	packed := rest.packed.count.Load()
	if stop := s.b.Advance(packed - s.reported); stop != nil {
		return 0, stop
	}
	s.reported = packed
	if err != nil && !errors.Is(err, io.EOF) {
		warning := rest.damage(err)
		s.in.Warnings = append(s.in.Warnings, warning)
		s.b.Warn(warning)
		err = io.EOF
	}
	return n, err
}
