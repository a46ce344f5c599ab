package tracedat

// A version 7 file lists its CPUs' data last of all, so any cut loses that
// list. The sections lie one after another, though, and can be walked. Within
// a buffer's section the CPUs follow in order, each from a page boundary.

import (
	"cmp"
	"fmt"
	"slices"

	"tracetui/internal/store"
	"tracetui/internal/units"
	"tracetui/readers/internal/tracefmt"
)

// salvage walks the sections from offset on, and takes what the options in seen did not lead to.
func (f *file) salvage(offset uint64, seen map[uint64]bool) {
	var unlisted []*buffer
	position := 0 // among the buffers
	for range maxSections {
		s, err := f.anySection(offset)
		if err != nil {
			break
		}
		size := min(s.size, uint64(s.body.Left()))
		switch block := tracefmt.Block(s.id); {
		case s.id == optionDone && !seen[offset]:
			// A fault here is one that was reported, or lies beyond it.
			_, _ = f.readOptions(offset)
		case block >= tracefmt.Headers && block <= tracefmt.Cmdlines:
			f.sectionAt[block] = cmp.Or(f.sectionAt[block], offset)
		case s.id == optionBuffer || s.id == optionBufferText:
			// The size is written last, so it is 0 if the writer was killed.
			size = cmp.Or(size, uint64(s.body.Left()))
			buf := &buffer{name: f.bufferName(position), offset: offset, pageSize: f.kernel.PageSize, compressed: s.compressed}
			data := &cpuData{buffer: buf, offset: s.body.Offset(), size: int64(size)}
			if s.id == optionBufferText {
				buf.text = data
			} else {
				buf.cpus = []*cpuData{data}
			}
			unlisted, position = append(unlisted, buf), position+1
		}
		offset += sectionHeaderSize + size
	}
	for _, buf := range unlisted {
		if !slices.ContainsFunc(f.buffers, func(known *buffer) bool { return known.offset == buf.offset }) && f.addBuffer(buf) == nil && buf.text == nil {
			f.splitIntoCPUs(buf)
		}
	}
}

// bufferName names the n-th buffer of the file from the statistics, which come in the same order.
func (f *file) bufferName(n int) string {
	names := []string{""}
	for _, s := range f.stats {
		if len(names) <= n && s.buffer != names[len(names)-1] {
			names = append(names, s.buffer)
		}
	}
	if n < len(names) {
		return names[n]
	}
	return fmt.Sprintf("instance%d", n)
}

// splitIntoCPUs replaces a buffer's whole section by the data of each CPU. Idle
// CPUs have none, and the statistics tell which those are.
func (f *file) splitIntoCPUs(buf *buffer) {
	whole := buf.cpus[0]
	if buf.cpus = nil; !validPageSize(buf.pageSize) {
		return
	}
	var busy []int
	for _, s := range f.stats {
		if s.buffer == buf.name && s.events > 0 {
			busy = append(busy, s.cpu)
		}
	}
	page, end := int64(buf.pageSize), whole.offset+whole.size
	endOfCPU := f.endOfPages
	if buf.compressed {
		endOfCPU = f.endOfChunks
	}
	cpu := -1
	for at := whole.offset; len(buf.cpus) < store.MaxCPUs; {
		if at = (at + page - 1) / page * page; at >= end {
			break
		}
		next := endOfCPU(at, end, page)
		if next-at > chunkCountSize {
			if cpu++; len(buf.cpus) < len(busy) {
				cpu = busy[len(buf.cpus)]
			}
			if f.addCPU(buf, cpu, uint64(at), uint64(next-at)) != nil {
				break
			}
		}
		at = next
	}
	if len(buf.cpus) > 0 {
		f.b.WarnOf("unlisted buffers", fmt.Sprintf("%s: the list of CPUs is missing; data was found for %s of %d, and the numbers are inferred",
			buf, units.Plural(len(buf.cpus), "CPU"), max(cmp.Or(len(busy), f.b.Info.CPUs), len(buf.cpus))))
	}
}

// endOfChunks steps over as many chunks as a CPU says it has.
func (f *file) endOfChunks(at, end, _ int64) int64 {
	count := f.chunkCount(at)
	for at += chunkCountSize; count > 0 && at < end; count-- {
		ch, ok := f.chunkAt(at)
		if !ok {
			return min(at+chunkHeaderSize, end)
		}
		at = ch.end()
	}
	return at
}

// endOfPages finds where time starts over, which is where the next CPU begins.
func (f *file) endOfPages(at, end, page int64) int64 {
	var stamp [8]byte
	for latest := uint64(0); at < end; at += page {
		if n, _ := f.source.ReadAt(stamp[:], at); n == len(stamp) {
			ts := f.start.Order.Uint64(stamp[:])
			if ts < latest {
				break
			}
			latest = ts
		}
	}
	return at
}
