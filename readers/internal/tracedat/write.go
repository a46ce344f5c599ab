package tracedat

// A file is written from front to back, so that it can go down a pipe. Its options stand before
// the events, so that one which is cut short can still be read. They give the size of each CPU's
// data, which is therefore compressed into a scratch file first.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"tracetui/internal/store"
	"tracetui/readers/internal/tracefmt"
)

const (
	// writtenChunk is how much is compressed at once.
	writtenChunk   = 128 << 10
	sectionStrings = 15
	flagCompressed = 1
)

type writer struct {
	*Contents
	empty Encoder
	zstd  *zstd.Encoder
	// packed has, for each buffer, the CPUs that have events.
	packed [][]packedCPU
}

type packedCPU struct {
	number, chunks int
	size           int64 // in the file, with the count of chunks
}

// Write writes a file of version 7, with zstd. It writes all the events to scratch, and then reads them back.
func (c *Contents) Write(ctx context.Context, out io.Writer, scratch io.ReadWriter) (err error) {
	w := &writer{Contents: c, empty: Encoder{Order: c.Kernel.Order().(binary.AppendByteOrder)}}
	if w.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1)); err != nil {
		return err
	}
	for _, buf := range c.Buffers {
		cpus, err := w.packBuffer(ctx, buf, scratch)
		if err != nil {
			return err
		}
		w.packed = append(w.packed, cpus)
	}
	pending, err := w.head()
	if err != nil {
		return err
	}
	for _, cpus := range w.packed {
		var size int64
		for _, cpu := range cpus {
			size += cpu.size
		}
		pending = sectionHeader(pending, optionBuffer, flagCompressed, size)
		for _, cpu := range cpus {
			if _, err := out.Write(pending.U32(cpu.chunks).Bytes); err != nil {
				return err
			}
			if _, err := io.CopyN(out, scratch, cpu.size-chunkCountSize); err != nil {
				return err
			}
			pending = w.empty
		}
	}
	_, err = out.Write(pending.Bytes)
	return err
}

func (w *writer) packBuffer(ctx context.Context, buf Buffer, scratch io.Writer) (all []packedCPU, err error) {
	var pages []byte
	for _, cpu := range buf.CPUs {
		packed := packedCPU{number: cpu.Number, size: chunkCountSize}
		flush := func() {
			if err = cmp.Or(err, context.Cause(ctx)); err == nil && len(pages) > 0 {
				chunk := w.compress(pages)
				packed.chunks, packed.size = packed.chunks+1, packed.size+int64(len(chunk))
				_, err = scratch.Write(chunk)
			}
			pages = pages[:0]
		}
		unread := w.pack(buf, cpu, func(page []byte) {
			if pages = append(pages, page...); len(pages) >= writtenChunk {
				flush()
			}
		})
		if flush(); err != nil || unread != nil {
			return nil, cmp.Or(err, unread)
		}
		if packed.chunks > 0 {
			all = append(all, packed)
		}
	}
	return all, nil
}

func (w *writer) compress(plain []byte) []byte {
	frame := w.zstd.EncodeAll(plain, nil)
	return w.empty.U32(len(frame)).U32(len(plain)).Raw(frame).Bytes
}

// sectionHeader gives every section the file's first string as its description.
func sectionHeader(e Encoder, id option, flags uint16, size int64) Encoder {
	return e.U16(uint16(id)).U16(flags).U32(0).U64(size)
}

func appendSection(e Encoder, id option, flags uint16, body []byte) Encoder {
	return sectionHeader(e, id, flags, int64(len(body))).Raw(body)
}

// head returns all that comes before the first buffer's section.
func (w *writer) head() (Encoder, error) {
	blocks := w.allBlocks()
	k, bigEndian := w.Kernel, byte(0)
	if k.BigEndian {
		bigEndian = 1
	}
	e := w.empty.Name(tracefmt.Magic + "7").Raw([]byte{bigEndian, byte(k.UserLongSize)}).U32(k.PageSize).Name(string(codecZstd)).Name("1.5")
	pointer := len(e.Bytes)
	e = e.U64(0)
	if w.System != nil {
		text, err := json.Marshal(w.System)
		if err != nil {
			return e, err
		}
		e = appendSection(e, sectionSystem, flagCompressed, w.compress(text))
	}
	e = appendSection(e, sectionStrings, 0, []byte("tracetui\x00"))
	options := append(slices.Clone(w.Options), Option{optionCPUCount, w.empty.U32(w.CPUs).Bytes})
	for _, id := range slices.Sorted(maps.Keys(blocks)) {
		options = append(options, Option{option(id), w.empty.U64(int64(len(e.Bytes))).Bytes})
		e = appendSection(e, option(id), flagCompressed, w.compress(blocks[id]))
	}
	k.Order().PutUint64(e.Bytes[pointer:], uint64(len(e.Bytes)))
	// The options' size does not depend on the offsets in them.
	size := len(e.Bytes) + sectionHeaderSize + len(w.listOptions(options, 0))
	return appendSection(e, optionDone, 0, w.listOptions(options, int64(size))), nil
}

func (w *writer) allBlocks() Blocks {
	var names []byte
	for _, pid := range slices.Sorted(maps.Keys(w.Names)) {
		names = fmt.Appendf(names, "%d %s\n", pid, oneLine.Replace(w.Names[pid]))
	}
	blocks := maps.Clone(w.Blocks)
	blocks[tracefmt.Cmdlines] = w.empty.Blob64(names).Bytes
	return blocks
}

// oneLine keeps a thread from naming another.
var oneLine = strings.NewReplacer("\n", `\n`)

// listOptions adds those of the buffers, whose sections follow one another from an offset.
func (w *writer) listOptions(options []Option, offset int64) []byte {
	e := w.empty
	for _, o := range options {
		e = e.U16(uint16(o.id)).Blob32(o.data)
	}
	for i, buf := range w.Buffers {
		list := w.empty.U64(offset).Name(buf.Name).Name(buf.Clock).U32(buf.PageSize).U32(len(w.packed[i]))
		offset += sectionHeaderSize
		for _, cpu := range w.packed[i] {
			list = list.U32(cpu.number).U64(offset).U64(cpu.size)
			offset += cpu.size
		}
		e = e.U16(uint16(optionBuffer)).Blob32(list.Bytes)
	}
	return e.U16(uint16(optionDone)).Blob32(w.empty.U64(0).Bytes).Bytes
}

// WriteExcerpt writes contents with an excerpt's threads in place of their own.
func (c Contents) WriteExcerpt(ctx context.Context, out io.Writer, excerpt store.Excerpt) error {
	c.Names, c.System = excerpt.Names, excerpt.System
	// The window has been loaded, which took more memory than this.
	return c.Write(ctx, out, new(bytes.Buffer))
}
