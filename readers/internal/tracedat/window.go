package tracedat

import (
	"math"
	"slices"
	"sort"

	"tracetui/internal/parallel"
)

// narrowToWindow sets the origin, and keeps of each CPU the chunks that can hold events of the time to load.
func (f *file) narrowToWindow(cpus []*cpuData) error {
	if !f.b.Partial() || len(cpus) == 0 {
		return f.b.SetOrigin(0)
	}
	readers := make([]*chunkReader, parallel.Workers())
	for i := range readers {
		readers[i] = f.newChunkReader()
	}
	starts := make([]int64, len(cpus))
	err := parallel.For(f.b.Context(), len(cpus), func(worker, i int) error {
		starts[i] = readers[worker].firstTime(cpus[i], cpus[i].chunks)
		return nil
	})
	if err != nil {
		return err
	}
	origin := slices.Min(starts)
	if origin == math.MaxInt64 {
		origin = 0
	}
	if err := f.b.SetOrigin(origin); err != nil {
		return err
	}
	from, to := f.b.Window()
	return parallel.For(f.b.Context(), len(cpus), func(worker, i int) error {
		readers[worker].narrow(cpus[i], from, to)
		return nil
	})
}

// narrow keeps the chunks of a CPU that can hold events between two times.
func (r *chunkReader) narrow(data *cpuData, from, to int64) {
	search := func(isLate func(int64) bool) int {
		return sort.Search(len(data.chunks), func(n int) bool { return isLate(r.firstTime(data, data.chunks[n:])) })
	}
	// The chunk before the first late one reaches into the window, and the one after ends any loss in it.
	first := max(search(func(ts int64) bool { return ts >= from })-1, 0)
	end := min(search(func(ts int64) bool { return ts > to })+1, len(data.chunks))
	data.cut = data.cut && end == len(data.chunks)
	data.chunks = data.chunks[first:max(first, end)]
}

// firstTime returns the time of the first event that can be read in chunks, or the greatest time if there is none.
func (r *chunkReader) firstTime(data *cpuData, chunks []chunk) int64 {
	clock, size := r.file.timing.clockOf(data), data.buffer.pageSize
	for _, ch := range chunks {
		pages, err := r.read(data, ch)
		if err != nil {
			continue
		}
		for b := range slices.Chunk(pages, size) {
			if p := r.file.layout().openPage(b, size); p.next() != nil {
				return clock.correct(p.time)
			}
		}
	}
	return math.MaxInt64
}
