package tracedat

import (
	"errors"
	"slices"

	"tracetui/internal/parallel"
	"tracetui/internal/store"
	"tracetui/readers/internal/source"
)

// An Outline is where the pages of a file lie. With it, the time that a window takes to load does not depend on the file's size.
type Outline struct {
	// Marks are times of events, in order. Between two of them lie about Step bytes of pages.
	Marks []int64
	Step  int64
	// From and To bound the time that the options ask for.
	From, To int64

	cpus []cpuData
}

// ReadOutline sets marks so closely that windows of some size can be cut at them.
func ReadOutline(b *store.Builder, in *source.Input, windowBytes int64) (*Outline, error) {
	// Each mark costs the inflating of a chunk.
	const marksOfCPUInWindow, leastInWindow = 8, 64
	f := newFile(b, in.File)
	if err := f.readStructure(); err != nil {
		return nil, err
	}
	if len(f.buffers) == 0 || f.buffers[0].text != nil {
		return nil, errors.New("it has no pages of events")
	}
	if err := f.describe(); err != nil {
		return nil, err
	}
	cpus, err := f.indexCPUs()
	if err != nil {
		return nil, err
	}
	o := &Outline{Step: windowBytes / int64(max(marksOfCPUInWindow*len(cpus), leastInWindow))}
	for _, data := range cpus {
		o.cpus, o.Step = append(o.cpus, *data), max(o.Step, int64(data.buffer.pageSize))
	}
	if err := f.narrowToWindow(cpus); err != nil {
		return nil, err
	}
	marks := make([][]int64, len(cpus))
	err = parallel.For(b.Context(), len(cpus), func(_, i int) error {
		marks[i] = f.newChunkReader().marks(cpus[i], o.Step)
		return nil
	})
	o.From, o.To = b.Window()
	o.Marks = slices.DeleteFunc(slices.Concat(marks...), func(ts int64) bool { return ts <= o.From || ts >= o.To })
	slices.Sort(o.Marks)
	o.Marks = slices.Compact(o.Marks)
	return o, err
}

// marks returns the time of a CPU's first event after every so many bytes.
func (r *chunkReader) marks(data *cpuData, step int64) (times []int64) {
	clock, size := r.file.timing.clockOf(data), int64(data.buffer.pageSize)
	var due int64 // from the start of the chunk in hand
	for _, ch := range data.chunks {
		var pages []byte
		if due < int64(ch.plain) && r.file.b.Context().Err() == nil {
			// A chunk that cannot be read has no marks, and is reported with its window.
			pages, _ = r.read(data, ch)
		}
		for ; due < int64(ch.plain); due += step {
			rest := pages[min(due/size*size, int64(len(pages))):]
			if p := r.file.layout().openPage(rest[:min(size, int64(len(rest)))], int(size)); p.next() != nil {
				times = append(times, clock.correct(p.time))
			}
		}
		due -= int64(ch.plain)
	}
	return times
}

// Read is the package's Read, for the file that the outline is of.
func (o *Outline) Read(b *store.Builder, in *source.Input) error {
	f := newFile(b, in.File)
	f.outline = o
	return f.read(in)
}

// recall gives the CPU at a place in the file's order its chunks.
func (o *Outline) recall(place int, data *cpuData) {
	known := &o.cpus[place]
	data.chunks, data.cut, data.faults = known.chunks, known.cut, known.faults
}
