package tracedat

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// A codec is the compression that a file names in its header.
type codec string

const (
	uncompressed codec = ""
	codecZstd    codec = "zstd"
	codecZlib    codec = "zlib"
)

func codecNamed(name string) (codec, error) {
	switch c := codec(name); c {
	case "none", uncompressed:
		return uncompressed, nil
	case codecZstd, codecZlib:
		return c, nil
	}
	return "", fmt.Errorf("compression %.20q is not supported, only zstd and zlib", name)
}

// magic is how each stream starts.
func (c codec) magic() []byte {
	if c == codecZlib {
		return []byte{0x78}
	}
	return []byte{0x28, 0xb5, 0x2f, 0xfd}
}

// zstdSlack is the room past the result, a block and a little, that lets the decoder take its fast path.
const zstdSlack = 129 << 10

var errInflatedSize = errors.New("its size is not the stated one")

// An inflater is one goroutine's decoder and buffer.
type inflater struct {
	codec codec
	zstd  *zstd.Decoder
	zlib  io.Reader
	plain []byte
}

// inflate returns the size bytes that stored holds. They are valid until the next call.
func (z *inflater) inflate(stored []byte, size int) (plain []byte, err error) {
	if cap(z.plain) < size+zstdSlack {
		z.plain = make([]byte, size+zstdSlack)
	}
	if z.codec == codecZlib {
		plain, err = z.inflateZlib(stored)
	} else {
		plain, err = z.inflateZstd(stored)
	}
	if err == nil && len(plain) != size {
		err = errInflatedSize
	}
	return plain, err
}

func (z *inflater) inflateZstd(stored []byte) (plain []byte, err error) {
	if z.zstd == nil {
		if z.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true)); err != nil {
			return nil, err
		}
	}
	return z.zstd.DecodeAll(stored, z.plain[:0])
}

func (z *inflater) inflateZlib(stored []byte) (plain []byte, err error) {
	if z.zlib == nil {
		z.zlib, err = zlib.NewReader(bytes.NewReader(stored))
	} else {
		err = z.zlib.(zlib.Resetter).Reset(bytes.NewReader(stored), nil)
	}
	// Only the end of the stream proves the checksum, and io.ReadFull would not tell that from a cut.
	filled := 0
	for n := 0; err == nil && filled < len(z.plain); filled += n {
		n, err = z.zlib.Read(z.plain[filled:])
	}
	if err == io.EOF {
		err = nil
	}
	return z.plain[:filled], err
}
