package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"math"
	"sync/atomic"

	"tracetui/internal/units"
)

// A Writer adds events from one goroutine.
type Writer struct {
	b         *Builder
	section   int64
	page      *draft
	fill      int   // rows used in page
	runFrom   int   // where the open run began
	last      int64 // its latest time
	runs      []run
	counts    []int
	truncated int
	untimely  int

	slab   []byte
	slabID int
	// recent finds records again. It forgets on a collision, which costs a copy but bounds its size.
	recent []recentRecord
}

type recentRecord struct {
	hash uint32 // never 0 in use
	id   RecordID
}

// recentBits sizes the table to stay in the processor's cache; a larger one finds few more.
const recentBits = 14

var hashSeed = maphash.MakeSeed()

// A draft is a page of events that are not yet in their final order.
type draft struct {
	*Page
	unmerged atomic.Int32
}

// A run is part of a draft in which time does not step back.
type run struct {
	page     *draft
	from, to int32
	section  int64
	floor    int64 // the run sorts as if no time in it were less
}

// NewWriter returns a Writer. Each holds a megabyte or two: make one for a worker, not for a job.
func (b *Builder) NewWriter() *Writer {
	w := &Writer{b: b, fill: PageRows, runFrom: PageRows, recent: make([]recentRecord, 1<<recentBits)}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.writers = append(b.writers, w)
	return w
}

// Section starts a new part of the file. Events of equal time are ordered by
// section, then as they were added. No two writers may use the same number.
func (w *Writer) Section(number int64) {
	w.endRun()
	w.section = number
}

// Add adds an event and copies its payload.
func (w *Writer) Add(ts int64, stream StreamID, typ TypeID, pid int32, payload []byte) {
	if ts < w.b.from || ts > w.b.to || w.b.unwanted[typ] {
		return
	}
	if ts < -MaxTime || ts > MaxTime {
		w.untimely++
		return
	}
	if len(payload) > MaxPayload {
		payload = payload[:MaxPayload]
		w.truncated++
	}
	if w.fill == PageRows {
		w.nextPage()
	} else if ts < w.last {
		w.endRun()
	}
	if int(typ) >= len(w.counts) {
		w.counts = append(w.counts, make([]int, int(typ)+1-len(w.counts))...)
	}
	w.counts[typ]++
	page, i := w.page.Page, w.fill&(PageRows-1)
	page.Time[i], page.Type[i], page.Stream[i] = ts, typ, stream
	page.Record[i] = w.intern(recordHead(pid, typ, len(payload)), payload)
	w.fill++
	w.last = ts
}

func (w *Writer) intern(head uint64, payload []byte) RecordID {
	const spread = 0x9e3779b97f4a7c15
	hash := (maphash.Bytes(hashSeed, payload) ^ head) * spread
	entry, check := &w.recent[hash>>(64-recentBits)], uint32(hash>>16)|1
	if entry.hash == check {
		known := recordAt(w.b.slabs, entry.id)
		if binary.LittleEndian.Uint64(known) == head && bytes.Equal(known[recordHeader:][:len(payload)], payload) {
			return entry.id
		}
	}
	size := recordSize(len(payload))
	if size > cap(w.slab)-len(w.slab) {
		w.nextSlab()
	}
	at := len(w.slab)
	w.slab = w.slab[:at+size]
	binary.LittleEndian.PutUint64(w.slab[at:], head)
	copy(w.slab[at+recordHeader:], payload)
	*entry = recentRecord{check, RecordID(w.slabID)<<slabBits | RecordID(at/recordUnit)}
	return entry.id
}

func (w *Writer) nextSlab() {
	fresh := make([]byte, slabSize)
	b := w.b
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.slabCount == maxSlabs {
		// Advance will end the load. Until then, write over the last slab.
		b.failure = fmt.Errorf("more than %s of event data: %w", units.Bytes(int64(maxSlabs)*slabSize), ErrTooBig)
		w.slab = fresh[:0]
		clear(w.recent)
		return
	}
	w.closeSlab()
	w.slab, w.slabID = fresh[:0], b.slabCount
	b.slabs[w.slabID] = fresh
	b.slabCount++
	b.budget.stored += slabSize
}

func (w *Writer) closeSlab() {
	if w.slab != nil {
		w.b.slabs[w.slabID] = w.slab
	}
}

func (w *Writer) nextPage() {
	w.endRun()
	b := w.b
	b.mu.Lock()
	defer b.mu.Unlock()
	w.page, w.fill, w.runFrom = &draft{Page: b.pages.get()}, 0, 0
	b.budget.stored += pageBytes
	b.budget.rows += PageRows
}

func (w *Writer) endRun() {
	if w.fill > w.runFrom {
		w.runs = append(w.runs, run{w.page, int32(w.runFrom), int32(w.fill), w.section, math.MinInt64})
		w.page.unmerged.Add(int32(w.fill - w.runFrom))
	}
	w.runFrom = w.fill
}

func (w *Writer) close() {
	w.endRun()
	w.closeSlab()
	w.recent = nil
}
