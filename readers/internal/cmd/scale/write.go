package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/klauspost/compress/zstd"

	"tracetui/internal/parallel"
	"tracetui/readers/internal/tracedat"
	"tracetui/readers/internal/tracefmt"
)

// The ids of options, and of the sections that they point to.
const (
	idOptions  = 0
	idBuffer   = 3
	idUname    = 5
	idCPUCount = 8
	idStrings  = 15
)

// A container is a version 7 file being put together.
type container struct{ data, options []byte }

// section appends a section, and returns its offset.
func (c *container) section(id, compressed uint16, body []byte) uint64 {
	offset := uint64(len(c.data))
	c.data = le.AppendUint32(le.AppendUint16(le.AppendUint16(c.data, id), compressed), 0)
	c.data = append(le.AppendUint64(c.data, uint64(len(body))), body...)
	return offset
}

func (c *container) option(id uint16, body []byte) {
	c.options = append(le.AppendUint32(le.AppendUint16(c.options, id), uint32(len(body))), body...)
}

// write writes a recording's events so many times over, each time later by its length.
func write(ctx context.Context, w io.Writer, raw *tracedat.Raw, repeat int) error {
	// Like trace-cmd's, the frames have no checksum.
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderCRC(false))
	if err != nil {
		return err
	}
	cpus, err := packCPUs(ctx, encoder, raw, repeat)
	if err != nil {
		return err
	}
	var c container
	c.data = le.AppendUint32([]byte(tracefmt.Magic+"7\x00\x00\x08"), uint32(raw.Kernel.PageSize))
	c.data = append(c.data, "zstd\x001.5\x00"...)
	optionsPointer := len(c.data)
	c.data = le.AppendUint64(c.data, 0)
	for _, block := range slices.Sorted(maps.Keys(raw.Blocks)) {
		c.option(uint16(block), le.AppendUint64(nil, c.section(uint16(block), 1, appendCompressed(nil, encoder, raw.Blocks[block]))))
	}
	if info := raw.Info; info.Arch != "" {
		c.option(idUname, fmt.Appendf(nil, "Linux %s %s %s\x00", info.Host, info.Kernel, info.Arch))
	}
	c.option(idCPUCount, le.AppendUint32(nil, uint32(len(cpus))))

	events := slices.Concat(cpus...)
	buffer := le.AppendUint64(nil, c.section(idBuffer, 1, events))
	buffer = fmt.Appendf(buffer, "\x00%s\x00", cmp.Or(raw.Info.Clock, "local"))
	buffer = le.AppendUint32(le.AppendUint32(buffer, uint32(raw.Kernel.PageSize)), uint32(len(cpus)))
	offset := uint64(len(c.data) - len(events))
	for cpu, data := range cpus {
		buffer = le.AppendUint64(le.AppendUint64(le.AppendUint32(buffer, uint32(cpu)), offset), uint64(len(data)))
		offset += uint64(len(data))
	}
	c.option(idBuffer, buffer)
	c.option(idOptions, le.AppendUint64(nil, 0))
	options := c.section(idOptions, 0, c.options)
	le.PutUint64(c.data[optionsPointer:], options)
	// Every section names this one string as its description.
	c.section(idStrings, 0, []byte("scaled\x00"))
	_, err = w.Write(c.data)
	return err
}

func packCPUs(ctx context.Context, encoder *zstd.Encoder, raw *tracedat.Raw, repeat int) ([][]byte, error) {
	_, length := span(raw.Records)
	records, packed := make([][]*tracedat.Record, raw.Info.CPUs), make([][]byte, raw.Info.CPUs)
	for i, record := range raw.Records {
		records[record.CPU] = append(records[record.CPU], &raw.Records[i])
	}
	return packed, parallel.For(ctx, len(packed), func(_, cpu int) error {
		p := pager{encoder: encoder, pageSize: raw.Kernel.PageSize}
		for round := range uint64(repeat) {
			for _, record := range records[cpu] {
				p.add(record.Time+round*length, record.Payload)
			}
		}
		packed[cpu] = p.finish()
		return nil
	})
}
