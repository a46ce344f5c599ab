package store

import (
	"math"
	"slices"
	"sort"

	"tracetui/internal/parallel"
)

const (
	sliceRows   = 16384
	sampleEvery = 128
)

// A slice is the parts of the runs that lie in one range of time, in the order that breaks ties.
type slice struct {
	parts            []part
	firstRow, rows   int
	earliest, latest int64 // of its events' own times
}

// A part is some consecutive events of a run.
type part struct {
	*run
	from, to int32
}

func (b *Builder) cutIntoSlices(runs []run) ([]slice, error) {
	bounds := sliceBounds(runs)
	cuts := make([]slice, len(bounds)-1)
	for i := range cuts {
		cuts[i].earliest, cuts[i].latest = math.MaxInt64, math.MinInt64
	}
	err := parallel.Ranges(b.ctx, len(cuts), parallel.Pieces(len(cuts), parallel.Workers()), func(_, from, to int) {
		for i := range runs {
			runs[i].shareOut(cuts[from:to], bounds[from:to+1])
		}
	})
	row := 0
	for i := range cuts {
		cuts[i].firstRow = row
		row += cuts[i].rows
	}
	return slices.DeleteFunc(cuts, func(cut slice) bool { return cut.rows == 0 }), err
}

// sliceBounds divides all time evenly by events. Slice i holds the keys above bound i, up to the next bound.
func sliceBounds(runs []run) []int64 {
	var samples []int64
	for _, r := range runs {
		for i := (r.from + sampleEvery - 1) / sampleEvery * sampleEvery; i < r.to; i += sampleEvery {
			samples = append(samples, r.key(i))
		}
	}
	slices.Sort(samples)
	bounds := []int64{math.MinInt64}
	for i := sliceRows / sampleEvery; i < len(samples); i += sliceRows / sampleEvery {
		bounds = append(bounds, samples[i])
	}
	return slices.Compact(append(bounds, math.MaxInt64))
}

// shareOut gives each of some consecutive slices its part of a run.
func (r *run) shareOut(cuts []slice, bounds []int64) {
	start, ends := bounds[0], bounds[1:]
	if r.key(r.to-1) <= start {
		return
	}
	from := r.firstAfter(r.from, start)
	for at := 0; from < r.to && r.key(from) <= ends[len(ends)-1]; at++ {
		skipped, _ := slices.BinarySearch(ends[at:], r.key(from))
		at += skipped
		to := r.firstAfter(from, ends[at])
		cuts[at].add(part{r, from, to})
		from = to
	}
}

// firstAfter returns the place of the run's first event, from low on, that sorts after a time.
func (r *run) firstAfter(low int32, end int64) int32 {
	return low + int32(sort.Search(int(r.to-low), func(i int) bool { return r.key(low+int32(i)) > end }))
}

func (cut *slice) add(p part) {
	cut.parts = append(cut.parts, p)
	cut.rows += int(p.to - p.from)
	cut.earliest = min(cut.earliest, p.time(p.from))
	cut.latest = max(cut.latest, p.time(p.to-1))
}

// pages returns the first and the last page that a slice has rows in.
func (cut *slice) pages() (first, last int) {
	return cut.firstRow >> PageBits, (cut.firstRow + cut.rows - 1) >> PageBits
}
