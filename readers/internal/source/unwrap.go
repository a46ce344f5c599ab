package source

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"tracetui/internal/memory"
	"tracetui/internal/units"
)

var (
	gzipMagic = []byte{0x1f, 0x8b, 0x08}
	zstdMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}
)

// unwrap returns a plain regular file as it is, and reads anything else into memory.
func (in *Input) unwrap(file *os.File) (File, error) {
	info, err := file.Stat()
	if err != nil {
		return File{}, err
	}
	stream := bufio.NewReader(file)
	magic, _ := stream.Peek(len(zstdMagic))
	switch {
	case bytes.HasPrefix(magic, gzipMagic):
		inflated, err := gzip.NewReader(stream)
		if err != nil {
			return File{}, fmt.Errorf("damaged gzip wrapper: %w", err)
		}
		return in.spool(inflated, "gzip wrapper")
	case bytes.HasPrefix(magic, zstdMagic):
		inflated, err := zstd.NewReader(stream)
		if err != nil {
			return File{}, err
		}
		defer inflated.Close()
		return in.spool(inflated, "zstd wrapper")
	// The kernel's own trace file is regular, but has no size.
	case info.Mode().IsRegular() && info.Size() > 0:
		return File{file, info.Size()}, nil
	}
	return in.spool(stream, "input")
}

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

// spool leaves half of the free memory for the events. What came before a fault is kept.
func (in *Input) spool(r io.Reader, what string) (File, error) {
	var held blocks
	size, limit := int64(0), memory.Available()/2
	for {
		block := make([]byte, blockSize)
		n, err := fill(r, block)
		held, size = append(held, block[:n]), size+int64(n)
		switch {
		case size > limit:
			return File{}, fmt.Errorf("the %s holds more than %s, half of the free memory: save it as a plain file and open that", what, units.Bytes(limit))
		// The parts of a folder have no header.
		case err == nil && size == blockSize && len(in.Parts) == 0 && !in.known(block[:HeadSize]):
		case err == nil:
			continue
		case errors.Is(err, io.EOF):
		case size == 0:
			return File{}, fmt.Errorf("cannot read the %s: %w", what, err)
		default:
			in.Warnings = append(in.Warnings, fmt.Sprintf("the %s is cut short or damaged after %s bytes (%v); what follows is lost", what, units.Count(size), err))
		}
		return File{held, size}, nil
	}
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
