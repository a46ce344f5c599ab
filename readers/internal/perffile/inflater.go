package perffile

import (
	"io"
	"iter"

	"tracetui/internal/memory"

	"github.com/klauspost/compress/zstd"
)

// maxWindow is the history that zstd's highest level needs.
const maxWindow = 128 << 20

// An inflater decodes the compressed records of one file, which together are
// one zstd frame that never ends. The decoder wants to pull its input, and must
// not see an end between records, so it runs as a coroutine that waits for each.
type inflater struct {
	input []byte
	// pending counts the bytes taken in since the last ones came out.
	pending int
	err     error
	yield   func([]byte) bool
	resume  func() ([]byte, bool)
	stop    func()
}

func newInflater() *inflater {
	z := &inflater{}
	z.resume, z.stop = iter.Pull(z.run)
	return z
}

func (z *inflater) run(yield func([]byte) bool) {
	z.yield = yield
	window := max(min(maxWindow, memory.Available()/2), zstd.MinWindowSize)
	decoder, err := zstd.NewReader(z, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(window)))
	if z.err = err; err == nil {
		defer decoder.Close()
		_, z.err = decoder.WriteTo(z)
	}
}

// next returns more output, which lasts until the next call, or nil when it needs more input or has failed.
func (z *inflater) next() []byte {
	block, _ := z.resume()
	return block
}

// Read is the decoder's source.
func (z *inflater) Read(p []byte) (int, error) {
	for len(z.input) == 0 {
		if !z.yield(nil) {
			return 0, io.ErrClosedPipe
		}
	}
	n := copy(p, z.input)
	z.input, z.pending = z.input[n:], z.pending+n
	return n, nil
}

// Write is the decoder's sink.
func (z *inflater) Write(block []byte) (int, error) {
	if z.pending = 0; !z.yield(block) {
		return 0, io.ErrClosedPipe
	}
	return len(block), nil
}

// midBlock reports whether it holds more input than the end of a frame would be.
func (z *inflater) midBlock() bool {
	const frameEnd = 3 + 4 // an empty block and a checksum
	return z.pending > frameEnd
}
