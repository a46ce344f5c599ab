package tracedat

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"

	"tracetui/internal/store"
	"tracetui/internal/units"
	"tracetui/readers/internal/tracefmt"
)

const (
	// The kernel's sub-buffers go from 4 KiB to 128 pages of the MMU.
	minPageSize = 64
	maxPageSize = 16 << 20
	// maxChunk bounds the inflated size of a chunk. trace-cmd puts ten pages in one.
	maxChunk = 128 << 20
	// plainChunk is how much uncompressed data is read at once; it fits the processor's cache.
	plainChunk = 128 << 10

	chunkCountSize  = 4
	chunkHeaderSize = 8
)

// cpuData is the part of the file that holds one CPU of one buffer.
type cpuData struct {
	buffer       *buffer
	cpu          int
	stream       store.StreamID
	offset, size int64
	chunks       []chunk
	cut          bool // data is missing after the last chunk
	marked       loss // what its pages say was lost
	faults       faults
}

// A chunk is whole pages that can be read by themselves.
type chunk struct {
	offset        int64
	stored, plain int32
	afterHole     bool // data is missing before it
}

func (ch chunk) end() int64 { return ch.offset + int64(ch.stored) }

func (d *cpuData) String() string {
	switch {
	case d == d.buffer.text:
		return "latency text"
	case d.buffer.name == "":
		return fmt.Sprintf("CPU %d", d.cpu)
	}
	return fmt.Sprintf("CPU %d of %s", d.cpu, d.buffer)
}

func validPageSize(size int) bool { return size >= minPageSize && size <= maxPageSize }

// clampSize leaves room to add two numbers from the file.
func clampSize(n uint64) int64 { return int64(min(n, math.MaxInt64/4)) }

func (f *file) addCPU(buf *buffer, cpu int, offset, size uint64) error {
	if size == 0 {
		return nil
	}
	if cpu < 0 {
		return fmt.Errorf("CPU number %d is beyond the limit of %s", uint32(cpu), units.Plural(store.MaxCPUs, "CPU"))
	}
	if f.cpuTotal++; f.cpuTotal > store.MaxStreams {
		return fmt.Errorf("more than %s", units.Plural(store.MaxStreams, "CPU buffer"))
	}
	stream, err := f.b.Stream(buf.name, cpu)
	if err == nil {
		buf.cpus = append(buf.cpus, &cpuData{buffer: buf, cpu: cpu, stream: stream, offset: clampSize(offset), size: clampSize(size)})
	}
	return err
}

// limits gives each CPU the offset that its data cannot pass, so that no byte is read as two CPUs' events.
func (f *file) limits(cpus []*cpuData) map[*cpuData]int64 {
	limits, limit := map[*cpuData]int64{}, f.source.Size
	for _, data := range slices.Backward(slices.SortedStableFunc(slices.Values(cpus), func(x, y *cpuData) int { return cmp.Compare(x.offset, y.offset) })) {
		limits[data], limit = limit, min(limit, data.offset)
	}
	return limits
}

// listChunks finds the chunks of a CPU that lie before limit.
func (f *file) listChunks(data *cpuData, limit int64) {
	list := f.listPlain
	if data.buffer.compressed {
		list = f.listCompressed
	}
	reached := list(data, limit)
	if missing := data.offset + data.size - reached; missing > 0 {
		data.cut = true
		data.faults.add("CPUs cut short", fmt.Sprintf("%s is cut short at byte %s; its last %s or more are missing",
			data, units.Count(min(reached, f.source.Size)), units.Bytes(missing)))
	}
}

func (f *file) listPlain(data *cpuData, limit int64) (reached int64) {
	page := max(data.buffer.pageSize, 1)
	step, end := int64(max(plainChunk/page, 1)*page), min(data.offset+data.size, limit)
	for at := data.offset; at < end; at += step {
		size := int32(min(step, end-at))
		data.chunks = append(data.chunks, chunk{offset: at, stored: size, plain: size})
	}
	return max(end, data.offset)
}

// listCompressed goes on while either the count or the size says that there is
// more: before trace-cmd 3.2 the size is four bytes short, and either can be damaged.
func (f *file) listCompressed(data *cpuData, limit int64) (reached int64) {
	count, end := int64(f.chunkCount(data.offset)), min(data.offset+data.size, limit)
	at, searchFrom, afterHole := data.offset+chunkCountSize, data.offset+chunkCountSize, false
	for at < end || int64(len(data.chunks)) < count {
		if ch, ok := f.chunkAt(at); ok && ch.end() <= limit {
			ch.afterHole = afterHole
			data.chunks = append(data.chunks, ch)
			at, searchFrom, afterHole = ch.end(), ch.offset, false
			continue
		}
		// The fault may be in the size of the chunk before, so the search starts inside that one.
		next, found := f.findChunk(searchFrom, end)
		if !found {
			break
		}
		data.faults.add("damaged chunks", fmt.Sprintf("%s: the chunks between bytes %s and %s are damaged; their events are missing", data, units.Count(min(at, searchFrom)), units.Count(next)))
		if last := len(data.chunks) - 1; last >= 0 && data.chunks[last].end() > next {
			data.chunks = data.chunks[:last]
		}
		at, searchFrom, afterHole = next, next+chunkHeaderSize, true
	}
	return at
}

func (f *file) chunkCount(at int64) uint32 {
	var count [chunkCountSize]byte
	if f.readAt(count[:], at) != nil {
		return 0
	}
	return f.start.Order.Uint32(count[:])
}

// chunkAt reads the header of a compressed chunk, and reports whether it looks like one.
func (f *file) chunkAt(at int64) (chunk, bool) {
	var head [chunkHeaderSize + 4]byte
	if f.readAt(head[:], at) != nil {
		return chunk{}, false
	}
	return f.parseChunk(head[:], at)
}

func (f *file) parseChunk(head []byte, at int64) (chunk, bool) {
	stored, plain := f.start.Order.Uint32(head), f.start.Order.Uint32(head[4:])
	// Compression adds little to data that it cannot shrink.
	ok := stored > 0 && plain > 0 && plain <= maxChunk && stored <= plain+plain/8+1024 && bytes.HasPrefix(head[chunkHeaderSize:], f.codec.magic())
	return chunk{offset: at + chunkHeaderSize, stored: int32(stored), plain: int32(plain)}, ok
}

// findChunk searches [from, end) for the header of a chunk.
func (f *file) findChunk(from, end int64) (at int64, found bool) {
	const step, overlap = 4 << 10, chunkHeaderSize + 4
	window := make([]byte, step+overlap)
	for ; from < end; from += step {
		n, _ := f.source.ReadAt(window, from)
		for i := 0; i < step && i+overlap <= n; i++ {
			if ch, ok := f.parseChunk(window[i:], from+int64(i)); ok && ch.plain%minPageSize == 0 && ch.end() <= end+chunkCountSize {
				return from + int64(i), true
			}
		}
	}
	return 0, false
}

func (f *file) readAt(p []byte, at int64) error {
	switch n, err := f.source.ReadAt(p, at); {
	case n == len(p):
		return nil
	case err == io.EOF:
		return tracefmt.ErrCut
	default:
		return err
	}
}

// A chunkReader is one goroutine's buffers for reading chunks.
type chunkReader struct {
	file     *file
	stored   []byte
	inflater inflater
}

func (f *file) newChunkReader() *chunkReader {
	return &chunkReader{file: f, inflater: inflater{codec: f.codec}}
}

// read returns a chunk's pages, which are valid until the next call.
func (r *chunkReader) read(data *cpuData, ch chunk) ([]byte, error) {
	r.stored = slices.Grow(r.stored[:0], int(ch.stored))[:ch.stored]
	if err := r.file.readAt(r.stored, ch.offset); err != nil {
		return nil, err
	}
	if !data.buffer.compressed {
		return r.stored, nil
	}
	return r.inflater.inflate(r.stored, int(ch.plain))
}

func (f *faults) addChunk(data *cpuData, ch chunk, err error) {
	f.add("damaged chunks", fmt.Sprintf("%s: the chunk at byte %s cannot be read (%v); %s of events are missing", data, units.Count(ch.offset), err, units.Bytes(int64(ch.plain))))
}
