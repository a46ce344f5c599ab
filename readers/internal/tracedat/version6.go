package tracedat

import (
	"fmt"

	"tracetui/internal/store"
	"tracetui/internal/units"
	"tracetui/readers/internal/tracefmt"
)

// The tags that say what follows in a version 6 file.
const (
	tagOptions   = "options  \x00"
	tagLatency   = "latency  \x00"
	tagFlyrecord = "flyrecord\x00"
)

// maxClockList bounds the list of clocks that follows a table of CPUs.
const maxClockList = 1 << 10

func (f *file) readVersion6(c *tracefmt.Cursor) error {
	if err := f.kernel.ReadBlocks(c); err != nil {
		return err
	}
	f.b.Info.CPUs = int(int32(c.U32()))
	top := f.newBuffer6("", 0)
	f.buffers = []*buffer{top}
	tag := readTag(c)
	if tag == tagOptions {
		for id := option(c.U16()); id != optionDone; id = option(c.U16()) {
			f.applyOption(id, c.Blob32())
		}
		tag = readTag(c)
	}
	if err := f.readTable6(top, tag, c); err != nil {
		return err
	}
	for _, instance := range f.buffers[1:] {
		c := c.At(instance.offset)
		if err := f.readTable6(instance, readTag(c), c); err != nil {
			f.damaged(err, fmt.Sprintf("the events of instance %q are missing", instance.name))
		}
	}
	return nil
}

func (f *file) newBuffer6(name string, offset uint64) *buffer {
	return &buffer{name: name, offset: offset, pageSize: f.kernel.PageSize, cpuCount: f.b.Info.CPUs}
}

func readTag(c *tracefmt.Cursor) string { return string(c.Bytes(uint64(len(tagOptions)))) }

// readTable6 reads where each CPU of a buffer has its data.
func (f *file) readTable6(buf *buffer, tag string, c *tracefmt.Cursor) error {
	switch {
	case c.Err() != nil:
		return fmt.Errorf("list of CPUs: %w", c.Err())
	case tag == tagLatency:
		buf.text = &cpuData{buffer: buf, offset: c.Offset(), size: c.Left()}
		return nil
	case tag != tagFlyrecord:
		return fmt.Errorf("no list of CPUs before byte %s", units.Count(c.Offset()))
	case buf.cpuCount < 0 || buf.cpuCount > store.MaxCPUs:
		return fmt.Errorf("%s are beyond the limit of %s", units.Plural(int64(uint32(buf.cpuCount)), "CPU"), units.Count(store.MaxCPUs))
	}
	for cpu := range buf.cpuCount {
		offset, size := c.U64(), c.U64()
		if c.Err() != nil {
			return fmt.Errorf("list of CPUs: %w", c.Err())
		}
		if err := f.addCPU(buf, cpu, offset, size); err != nil {
			return err
		}
	}
	// Only some files have the clock here, and early writers garbled it.
	if size := c.U64(); size <= maxClockList {
		buf.clock = chosenClock(string(c.Bytes(size)))
	}
	return nil
}
