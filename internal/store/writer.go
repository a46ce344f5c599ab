package store

import (
	"math"
	"sync/atomic"
)

// A Writer adds events from one goroutine.
type Writer struct {
	section   int64
	page      *draft
	fill      int   // rows used in page
	runFrom   int   // where the open run began
	runBase   int64 // what its times count from
	runLimit  int64 // the greatest time that it can take
	last      int64 // its latest time
	runs      []run
	counts    []int
	truncated int
	untimely  int

	interner
}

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
	base     int64 // what its times count from
	floor    int64 // the run sorts as if no time in it were less
}

// NewWriter returns a Writer. Each holds a megabyte or two: make one for a worker, not for a job.
func (b *Builder) NewWriter() *Writer {
	w := &Writer{interner: newInterner(b), fill: PageRows, runFrom: PageRows}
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
	// Nearly every event continues the open run, which implies that its time is wanted.
	if ts < w.last || ts > w.runLimit || w.fill == PageRows || int(typ) >= len(w.counts) || w.b.unwanted[typ] {
		if !w.startRun(ts, typ) {
			return
		}
	}
	if len(payload) > MaxPayload {
		payload = payload[:MaxPayload]
		w.truncated++
	}
	w.counts[typ]++
	page, i := w.page.Page, w.fill&(PageRows-1)
	page.time[i] = uint32(ts - w.runBase)
	w.fill++
	w.last = ts
	page.Record[i] = w.intern(typ, stream, pid, payload)
}

// startRun makes room for an event, or reports that it is not kept.
func (w *Writer) startRun(ts int64, typ TypeID) bool {
	if ts < w.b.from || ts > w.b.to || w.b.unwanted[typ] {
		return false
	}
	if ts < -MaxTime || ts > MaxTime {
		w.untimely++
		return false
	}
	w.endRun()
	if w.fill == PageRows {
		w.nextPage()
	}
	if int(typ) >= len(w.counts) {
		w.counts = append(w.counts, make([]int, int(typ)+1-len(w.counts))...)
		w.shelves = append(w.shelves, make([]shelf, len(w.counts)-len(w.shelves))...)
	}
	w.runBase, w.runLimit = ts, min(ts+math.MaxUint32, w.b.to, MaxTime)
	return true
}

func (w *Writer) nextPage() {
	b := w.b
	b.mu.Lock()
	defer b.mu.Unlock()
	w.page, w.fill, w.runFrom = &draft{Page: b.pages.get()}, 0, 0
	b.budget.stored += pageBytes
	b.budget.rows += PageRows
}

func (w *Writer) endRun() {
	if w.fill > w.runFrom {
		w.runs = append(w.runs, run{w.page, int32(w.runFrom), int32(w.fill), w.section, w.runBase, math.MinInt64})
		w.page.unmerged.Add(int32(w.fill - w.runFrom))
	}
	w.runFrom = w.fill
}

func (w *Writer) close() {
	w.endRun()
	w.recent = nil
}
