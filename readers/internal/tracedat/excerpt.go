package tracedat

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"tracetui/internal/store"
	"tracetui/readers/internal/source"
	"tracetui/readers/internal/tracefmt"
)

// ReadContents returns the part of a file between two times. The records are read when they are asked for.
func ReadContents(ctx context.Context, in source.File, from, to int64) (*Contents, error) {
	f := newFile(store.NewBuilder(ctx, store.Options{}), in)
	if err := f.readStructure(); err != nil {
		return nil, err
	}
	if _, err := f.indexCPUs(); err != nil {
		return nil, err
	}
	blocks, err := f.rawBlocks()
	if err != nil {
		return nil, err
	}
	// It names the addresses of a buffer from the last boot.
	if modules := f.readModules(); modules != "" {
		blocks[tracefmt.Block(optionModules)] = []byte(modules)
	}
	c := &Contents{Kernel: f.kernel, Blocks: blocks, Options: f.portable, Names: maps.Collect(f.kernel.CachedNames()), CPUs: f.b.Info.CPUs}
	// Pages mark all other losses. These may lie anywhere, so each part must tell of them.
	for _, s := range f.stats {
		if s.dropped > 0 {
			c.Options = append(c.Options, StatsOption(s.buffer, s.cpu, fmt.Sprintf("dropped events: %d\n", s.dropped)))
		}
	}
	reader := f.newChunkReader()
	for _, buf := range f.buffers {
		if buf.text != nil || !validPageSize(buf.pageSize) {
			continue
		}
		part := Buffer{Name: buf.name, Clock: f.clockName(buf), PageSize: buf.pageSize}
		for _, data := range buf.cpus {
			c.CPUs = max(c.CPUs, data.cpu+1)
			part.CPUs = append(part.CPUs, CPU{data.cpu, func(add func(Record)) error {
				reader.addRecords(data, from, to, add)
				return nil
			}})
		}
		c.Buffers = append(c.Buffers, part)
	}
	if c.Buffers == nil {
		return nil, errors.New("it holds no pages of events")
	}
	return c, nil
}

// addRecords passes damage on as a loss.
func (r *chunkReader) addRecords(data *cpuData, from, to int64, add func(Record)) {
	r.narrow(data, from, to)
	clock := r.file.timing.clockOf(data)
	pages := NewUnpacker(r.file.kernel, data.buffer.pageSize, func(record Record) {
		if ts := clock.correct(record.Time); ts >= from && ts <= to {
			add(record)
		}
	})
	for _, ch := range data.chunks {
		plain, err := r.read(data, ch)
		if err != nil || ch.afterHole {
			pages.pending.add(unknownLoss)
		}
		if err == nil {
			pages.Unpack(plain)
		}
	}
}

// rawBlocks finds where each block ends by parsing it once more.
func (f *file) rawBlocks() (Blocks, error) {
	c := f.start.At(0)
	scratch, err := tracefmt.ReadPreamble(c)
	if err != nil {
		return nil, err
	}
	blocks := Blocks{}
	for block := tracefmt.Headers; block < tracefmt.Cmdlines; block++ {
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
