package source

import (
	"errors"
	"fmt"
	"io"
	"math"

	"tracetui/internal/memory"
	"tracetui/internal/units"
)

const blockSize = 1 << 20

// blocks holds a stream in pieces, so that growing never copies it.
type blocks [][]byte

func (b blocks) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		block, at := offset/blockSize, int(offset%blockSize)
		if offset < 0 || block >= int64(len(b)) || at >= len(b[block]) {
			return n, io.EOF
		}
		copied := copy(p[n:], b[block][at:])
		n, offset = n+copied, offset+int64(copied)
	}
	return n, nil
}

// Hold reads the rest of a pipe or a wrapper into memory, for a reader that needs ReadAt.
func (in *Input) Hold() error { return in.holdUpTo(math.MaxInt64) }

// holdUpTo leaves half of the free memory for the events. What came before a fault is kept.
func (in *Input) holdUpTo(size int64) error {
	limit := memory.Available() / 2
	for in.rest != nil && in.Size < size {
		p, block := in.rest, make([]byte, blockSize)
		n, err := fill(p, block)
		p.held = append(p.held, block[:n])
		in.File = File{p.held, p.read}
		switch {
		case p.read > limit:
			return fmt.Errorf("the %s holds more than %s, half of the free memory: save it as a plain file and open that", p.what, units.Bytes(limit))
		case err == nil:
			continue
		case errors.Is(err, io.EOF):
		case p.read == 0:
			return p.fault(err)
		default:
			in.Warnings = append(in.Warnings, p.damage(err))
		}
		in.rest = nil
	}
	return nil
}

// fill is io.ReadFull without its ErrUnexpectedEOF, which here means a cut wrapper.
func fill(r io.Reader, block []byte) (n int, err error) {
	for n < len(block) && err == nil {
		var more int
		more, err = r.Read(block[n:])
		n += more
	}
	return n, err
}
