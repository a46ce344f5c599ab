package source

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"tracetui/internal/memory"
	"tracetui/internal/units"
)

// maxWindow is that of zstd --long=31, the largest that the tool makes.
const maxWindow = 1 << 31

var gzipMagic = []byte{0x1f, 0x8b, 0x08}

// A pipe is input that can be read only once, in order.
type pipe struct {
	what       string // for messages
	plain      io.Reader
	read       int64 // bytes of plain
	packed     countingReader
	packedSize int64 // 0 when unknown
	held       blocks
}

// A countingReader may be read by a decoder's own goroutine.
type countingReader struct {
	io.Reader
	count atomic.Int64
	tell  func(bytes int) // may be nil
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count.Add(int64(n))
	if c.tell != nil {
		c.tell(n)
	}
	return n, err
}

func (p *pipe) Read(dst []byte) (int, error) {
	n, err := p.plain.Read(dst)
	p.read += int64(n)
	return n, err
}

func (p *pipe) damage(err error) string {
	return fmt.Sprintf("the %s is cut short or damaged after %s bytes (%v); what follows is lost", p.what, units.Count(p.read), err)
}

// unwrap takes a plain regular file as it is, and reads the start of anything else.
func (in *Input) unwrap(file *os.File, opened *closers) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	p := &pipe{what: "input", packed: countingReader{Reader: file}}
	if info.Mode().IsRegular() {
		p.packedSize = info.Size()
	}
	if p.packedSize > 0 {
		in.reopen = func() error {
			if _, err := file.Seek(0, io.SeekStart); err != nil {
				return err
			}
			in.File = File{}
			return in.unwrap(file, opened)
		}
	}
	if p.packedSize == 0 {
		p.packed.tell = in.piped
	}
	packed := bufio.NewReader(&p.packed)
	magic, _ := packed.Peek(zstd.HeaderMaxSize)
	switch {
	case bytes.HasPrefix(magic, gzipMagic):
		p.what = "gzip wrapper"
		p.plain, err = gzip.NewReader(packed)
		if err != nil {
			return fmt.Errorf("damaged gzip wrapper: %w", err)
		}
	case isZstd(magic):
		window := max(min(maxWindow, memory.Available()/2), zstd.MinWindowSize)
		decoder, err := zstd.NewReader(packed, zstd.WithDecoderMaxWindow(uint64(window)))
		if err != nil {
			return err
		}
		*opened = append(*opened, decoder.IOReadCloser())
		p.what, p.plain = "zstd wrapper", decoder
	// The kernel's own trace file is regular, but has no size.
	case p.packedSize > 0:
		in.File = File{file, p.packedSize}
		return nil
	default:
		p.plain = packed
	}
	in.rest = p
	return in.holdUpTo(HeadSize)
}

// isZstd also knows a skippable frame, which pzstd writes first.
func isZstd(start []byte) bool {
	isSkippable := len(start) >= 4 && start[0]&0xf0 == 0x50 && string(start[1:4]) == "\x2a\x4d\x18"
	return isSkippable || bytes.HasPrefix(start, []byte("\x28\xb5\x2f\xfd"))
}

// fault words the error of a pipe that gave nothing.
func (p *pipe) fault(err error) error {
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return errors.New("the zstd wrapper's window needs more than half of the free memory: unpack it with zstd -d --long=31 and open that")
	}
	return fmt.Errorf("cannot read the %s: %w", p.what, err)
}
