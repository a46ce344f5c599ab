package store

// The merge cuts time into slices of about equal event counts, and sorts each
// slice by itself with a radix sort that fits the processor's cache. That runs
// on all cores and costs little more for 256 CPUs than for 4, which a heap of
// per-CPU cursors does not. Drafts are reused for the result as they empty.

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"tracetui/internal/parallel"
	"tracetui/internal/units"
)

func (r *run) time(i int32) int64 { return r.base + int64(r.page.time[i&(PageRows-1)]) }
func (r *run) key(i int32) int64  { return max(r.time(i), r.floor) }

func (b *Builder) merge(s *Store, runs []run) error {
	if len(runs) == 0 {
		return nil
	}
	slices.SortStableFunc(runs, func(x, y run) int { return cmp.Compare(x.section, y.section) })
	s.Start, s.End = math.MaxInt64, math.MinInt64
	for _, r := range runs {
		s.Start, s.End = min(s.Start, r.time(r.from)), max(s.End, r.time(r.to-1))
	}
	if b.KeepOrder {
		b.holdOrder(s, runs)
	}
	cuts, err := b.cutIntoSlices(runs)
	if err != nil {
		return err
	}
	s.Pages = make([]*Page, parallel.Pieces(s.Rows, PageRows))
	s.Holds, s.TypeBits = make([]uint64, parallel.Pieces(s.Rows, GroupRows)), typeBits(s.Counts)
	bases := s.planTimes(cuts)
	sorters := make([]sorter, parallel.Workers())
	return parallel.For(b.ctx, len(cuts), func(worker, i int) error {
		sorter := &sorters[worker]
		events := sorter.sort(cuts[i])
		b.exchangePages(s, cuts[i], bases)
		s.write(events, cuts[i].firstRow)
		cuts[i].parts = nil
		return nil
	})
}

func typeBits(counts []int) []uint64 {
	byCount, assigned := make([]int, len(counts)), make([]uint64, len(counts))
	for typ := range byCount {
		byCount[typ] = typ
	}
	slices.SortStableFunc(byCount, func(x, y int) int { return counts[y] - counts[x] })
	for rank, typ := range byCount {
		assigned[typ] = 1 << min(rank, 63)
	}
	return assigned
}

// holdOrder makes an event that is earlier than one before it on its stream sort just after that one.
func (b *Builder) holdOrder(s *Store, runs []run) {
	latest := slices.Repeat([]int64{math.MinInt64}, len(b.streams))
	previous := slices.Clone(latest)
	steps := 0
	for i := range runs {
		r := &runs[i]
		stream := s.Record(r.page.Record[r.from]).Stream
		r.floor = latest[stream]
		if r.time(r.from) < previous[stream] {
			steps++
		}
		latest[stream], previous[stream] = r.key(r.to-1), r.time(r.to-1)
	}
	if steps > 0 {
		b.Warn(fmt.Sprintf("time steps back within a CPU in %s; its events keep their recorded order", units.Plural(steps, "place")))
	}
}

// planTimes returns each page's base, and gives a second column to those that may
// need it. Several slices can share a page, so this is settled before any is sorted.
func (s *Store) planTimes(cuts []slice) []int64 {
	bases := slices.Repeat([]int64{math.MaxInt64}, len(s.Pages))
	ends := slices.Repeat([]int64{math.MinInt64}, len(s.Pages))
	for _, cut := range cuts {
		first, last := cut.pages()
		for page := first; page <= last; page++ {
			bases[page], ends[page] = min(bases[page], cut.earliest), max(ends[page], cut.latest)
		}
	}
	s.upperTimes = make([]*[PageRows]uint32, len(s.Pages))
	for page, base := range bases {
		if ends[page]-base > math.MaxUint32 {
			s.upperTimes[page] = new([PageRows]uint32)
		}
	}
	return bases
}

// exchangePages gives up the drafts that a slice emptied, and makes sure that its rows have pages.
func (b *Builder) exchangePages(s *Store, cut slice, bases []int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, part := range cut.parts {
		if part.page.unmerged.Add(part.from-part.to) == 0 {
			b.pages.put(part.page.Page)
		}
	}
	first, last := cut.pages()
	for number := first; number <= last; number++ {
		if s.Pages[number] == nil {
			page := b.pages.get()
			page.base, page.long = bases[number], s.upperTimes[number] != nil
			s.Pages[number] = page
		}
	}
	b.report(readShare + (1-readShare)*float64(cut.firstRow)/float64(s.Rows))
}
