package source

import (
	"bufio"
	"errors"
	"io"

	"tracetui/internal/store"
)

// ErrShrunk ends a Stream whose file is shorter than when it was opened.
var ErrShrunk = errors.New("the file shrank while it was open")

// Stream reads a file from start to end, and reports the progress to b. It
// fails with the error of b.Advance, which that method goes on returning.
func (f File) Stream(b *store.Builder) *bufio.Reader {
	b.Expect(f.Size)
	return bufio.NewReaderSize(&stream{b, io.NewSectionReader(f, 0, f.Size), f.Size}, int(min(f.Size, blockSize)))
}

type stream struct {
	b    *store.Builder
	in   io.Reader
	left int64
}

func (s *stream) Read(p []byte) (int, error) {
	n, err := s.in.Read(p)
	if stop := s.b.Advance(int64(n)); stop != nil {
		return 0, stop
	}
	if s.left -= int64(n); s.left > 0 && errors.Is(err, io.EOF) {
		err = ErrShrunk
	}
	return n, err
}
