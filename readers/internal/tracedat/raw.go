package tracedat

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"tracetui/internal/store"
	"tracetui/readers/internal/source"
	"tracetui/readers/internal/tracefmt"
)

// Raw is the top buffer of a trace.dat with nothing decoded, for a program that writes another from it.
type Raw struct {
	Kernel *tracefmt.Kernel
	Info   store.Info
	// Blocks holds the bytes of each block of metadata.
	Blocks map[tracefmt.Block][]byte
	// Records are by CPU, and then in their own order.
	Records []Record
}

// A Record is one event. Its time is as the kernel wrote it.
type Record struct {
	Time    uint64
	CPU     int
	Payload []byte
}

// ReadRaw reads a whole file into memory. It keeps no marks of lost events, and salvages nothing.
func ReadRaw(ctx context.Context, in source.File) (*Raw, error) {
	f := &file{b: store.NewBuilder(ctx, store.Options{}), source: in, start: tracefmt.NewCursor(in, in.Size, binary.LittleEndian)}
	if err := f.readStructure(); err != nil {
		return nil, err
	}
	f.describe()
	cpus, err := f.indexCPUs()
	if err = cmp.Or(err, f.damage); err != nil {
		return nil, err
	}
	raw := &Raw{Kernel: f.kernel, Info: f.b.Info}
	if raw.Blocks, err = f.rawBlocks(); err != nil {
		return nil, err
	}
	reader := f.newChunkReader()
	for _, data := range cpus {
		if data.buffer != f.buffers[0] {
			break
		}
		if raw.Records, err = reader.appendRecords(raw.Records, data); err != nil {
			return nil, err
		}
	}
	return raw, nil
}

// rawBlocks finds where each block ends by parsing it once more.
func (f *file) rawBlocks() (map[tracefmt.Block][]byte, error) {
	c := f.start.At(0)
	scratch, err := tracefmt.ReadPreamble(c)
	if err != nil {
		return nil, err
	}
	blocks := map[tracefmt.Block][]byte{}
	for block := tracefmt.Headers; block <= tracefmt.Cmdlines; block++ {
		if f.kernel.Version == "7" {
			offset, found := f.sectionAt[block]
			if !found {
				continue
			}
			s, err := f.section(offset, option(block))
			if err == nil {
				c, err = f.contents(s)()
			}
			if err != nil {
				return nil, err
			}
		}
		start := c.Offset()
		if err := scratch.ReadBlock(block, c); err != nil {
			return nil, err
		}
		blocks[block] = c.At(uint64(start)).Bytes(uint64(c.Offset() - start))
	}
	return blocks, nil
}

func (r *chunkReader) appendRecords(records []Record, data *cpuData) ([]Record, error) {
	if data.cut || slices.ContainsFunc(data.chunks, func(ch chunk) bool { return ch.afterHole }) {
		return nil, errors.New(data.String() + " is cut short or damaged")
	}
	for _, ch := range data.chunks {
		pages, err := r.read(data, ch)
		if err != nil {
			return nil, err
		}
		for b := range slices.Chunk(bytes.Clone(pages), data.buffer.pageSize) {
			p := r.file.layout().openPage(b, data.buffer.pageSize)
			for payload := p.next(); payload != nil; payload = p.next() {
				records = append(records, Record{p.time, data.cpu, payload})
			}
			if p.err != nil {
				return nil, p.err
			}
		}
	}
	return records, nil
}
