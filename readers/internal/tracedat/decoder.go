package tracedat

import (
	"fmt"
	"maps"
	"slices"

	"tracetui/internal/store"
	"tracetui/internal/units"
	"tracetui/readers/internal/tracefmt"
)

// A job is consecutive chunks of one CPU, and what decoding them found.
type job struct {
	data   *cpuData
	chunks []chunk
	size   int64

	events      int
	first, last int64 // the times of its first and last event
	// Losses before the first event and after the last are left to be joined with the neighbouring jobs'.
	leading, pending loss
	marked           loss
	unknown          int // events whose id has no format
	unknownID        int
	faults           faults
}

// A decoder is one worker's state.
type decoder struct {
	*chunkReader
	layout layout
	// kindsOf holds its own copy of each kernel's kinds, in which inspect is cleared.
	kindsOf map[*tracefmt.Kernel][]eventKind
	writer  *store.Writer

	job      *job
	kinds    []eventKind // by id
	clock    cpuClock
	lastPage uint64 // the time of the page before, or 0
}

func (f *file) newDecoder(kindsOf map[*tracefmt.Kernel][]eventKind) *decoder {
	d := &decoder{chunkReader: f.newChunkReader(), layout: f.layout(), writer: f.b.NewWriter(), kindsOf: maps.Clone(kindsOf)}
	for kernel, kinds := range kindsOf {
		d.kindsOf[kernel] = slices.Clone(kinds)
	}
	return d
}

func (d *decoder) run(j *job, section int) {
	d.job, d.clock, d.lastPage = j, d.file.timing.clockOf(j.data), 0
	d.kinds = d.kindsOf[j.data.buffer.kernel]
	d.writer.Section(int64(section))
	for _, ch := range j.chunks {
		pages, err := d.read(j.data, ch)
		if err != nil || ch.afterHole {
			j.pending.add(unknownLoss)
		}
		if err != nil {
			j.faults.addChunk(j.data, ch, err)
			continue
		}
		d.decodeChunk(ch, pages)
	}
}

func (d *decoder) decodeChunk(ch chunk, pages []byte) {
	j, size := d.job, d.job.data.buffer.pageSize
	for at := 0; at < len(pages); at += size {
		end := min(at+size, len(pages))
		p := d.layout.openPage(pages[at:end], size)
		if len(p.rest) > 0 && d.isStray(p.time, d.layout.openPage(pages[end:], size)) {
			p = page{err: errPageTime}
		} else if len(p.rest) > 0 {
			d.lastPage = p.time
		}
		j.marked.add(p.before)
		j.pending.add(p.before)
		d.decodePage(&p)
		// A page that the file's end cuts is reported with its CPU.
		if p.err != nil && (end-at == size || !j.data.cut) {
			where := "at byte " + units.Count(ch.offset+int64(at))
			if j.data.buffer.compressed {
				where = fmt.Sprintf("number %d of the chunk at byte %s", at/size+1, units.Count(ch.offset))
			}
			j.faults.add("damaged pages", fmt.Sprintf("%s: the page %s is damaged (%v); events of it are missing", j.data, where, p.err))
			j.pending.add(unknownLoss)
		}
	}
}

// isStray reports a page whose time is far off while the pages on both sides
// agree. Kept, it would hold back all the later events of its CPU.
func (d *decoder) isStray(time uint64, next page) bool {
	const far = 1 << 32
	if len(next.rest) == 0 || next.time < d.lastPage {
		return false
	}
	return time > next.time && time-next.time > far || time < d.lastPage && d.lastPage-time > far
}

func (d *decoder) decodePage(p *page) {
	j, stream := d.job, d.job.data.stream
	for payload := p.next(); payload != nil; payload = p.next() {
		ts := d.clock.correct(p.time)
		if j.pending.happened || j.events == 0 {
			d.endLoss(ts)
		}
		j.events++
		j.last = ts
		id := uint16(p.u32(payload))
		if p.bigEndian {
			id = uint16(p.u32(payload) >> 16)
		}
		kind := &d.kinds[min(int(id), len(d.kinds)-1)]
		if kind.inspect {
			kind.seen, kind.inspect = true, d.file.kernel.Inspect(int(id), payload)
		}
		if !kind.wanted {
			if !kind.known {
				j.unknown, j.unknownID = j.unknown+1, int(id)
			}
			continue
		}
		pid := int32(store.NoPID)
		if at := int(kind.pidAt); at != 0 && at+4 <= len(payload) {
			pid = int32(p.u32(payload[at:]))
		}
		d.writer.Add(ts, stream, kind.typ, pid, payload)
	}
}

// endLoss is called for a job's first event, and for the first after a loss.
func (d *decoder) endLoss(ts int64) {
	j := d.job
	if j.events == 0 {
		j.first, j.leading = ts, j.pending
	} else {
		d.file.addGap(j.data, ts, j.pending)
	}
	j.pending = loss{}
}

func (f *file) addGap(data *cpuData, ts int64, l loss) {
	if l.happened {
		f.b.AddGap(store.Gap{Stream: data.stream, Time: ts, Lost: l.lost})
	}
}
