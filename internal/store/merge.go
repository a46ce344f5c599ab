package store

// The merge cuts time into slices of about equal event counts, and sorts each
// slice by itself with a radix sort that fits the processor's cache. That runs
// on all cores and costs the same for 256 CPUs as for 4, which a heap of
// per-CPU cursors does not. Drafts are reused for the result as they empty.

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sort"
	"sync/atomic"

	"tracetui/internal/parallel"
	"tracetui/internal/units"
)

const (
	sliceRows   = 8192
	sampleEvery = 128
	digitBits   = 11
)

// A slice is the parts of the runs that lie in one range of time, in the order that breaks ties.
type slice struct {
	parts    []run
	firstRow int
}

func (r *run) key(i int32) int64 { return max(r.page.Time[i], r.floor) }

func (b *Builder) merge(s *Store, runs []run) error {
	if len(runs) == 0 {
		return nil
	}
	slices.SortStableFunc(runs, func(x, y run) int { return cmp.Compare(x.section, y.section) })
	s.Start, s.End = math.MaxInt64, math.MinInt64
	for _, r := range runs {
		s.Start, s.End = min(s.Start, r.page.Time[r.from]), max(s.End, r.page.Time[r.to-1])
	}
	if b.KeepOrder {
		b.holdOrder(runs)
	}
	cuts := cutIntoSlices(runs)
	s.Pages = make([]*Page, parallel.Pieces(s.Rows, PageRows))
	s.Holds, s.TypeBits = make([]uint64, len(s.Pages)), typeBits(s.Counts)
	sorters := make([]sorter, parallel.Workers())
	return parallel.For(b.ctx, len(cuts), func(worker, i int) error {
		sorter := &sorters[worker]
		sorter.sort(cuts[i].parts)
		b.exchangePages(s, cuts[i], len(sorter.events))
		sorter.write(s, cuts[i].firstRow)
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
func (b *Builder) holdOrder(runs []run) {
	latest := slices.Repeat([]int64{math.MinInt64}, len(b.streams))
	steps := 0
	for i := range runs {
		r := &runs[i]
		stream := r.page.Stream[r.from]
		if r.floor = latest[stream]; r.page.Time[r.from] < r.floor {
			steps++
		}
		latest[stream] = r.key(r.to - 1)
	}
	if steps > 0 {
		b.Warn(fmt.Sprintf("time steps back within a CPU in %s; its events keep their recorded order", units.Plural(steps, "place")))
	}
}

func cutIntoSlices(runs []run) []slice {
	var samples []int64
	for _, r := range runs {
		for i := (r.from + sampleEvery - 1) / sampleEvery * sampleEvery; i < r.to; i += sampleEvery {
			samples = append(samples, r.key(i))
		}
	}
	slices.Sort(samples)
	var ends []int64 // slice i holds the keys up to ends[i]
	for i := sliceRows / sampleEvery; i < len(samples); i += sliceRows / sampleEvery {
		ends = append(ends, samples[i])
	}
	ends = slices.Compact(append(ends, math.MaxInt64))

	cuts := make([]slice, len(ends))
	for _, r := range runs {
		for r.from < r.to {
			at, _ := slices.BinarySearch(ends, r.key(r.from))
			part := r
			part.to = r.from + int32(sort.Search(int(r.to-r.from), func(i int) bool { return r.key(r.from+int32(i)) > ends[at] }))
			cuts[at].parts = append(cuts[at].parts, part)
			r.from = part.to
		}
	}
	row := 0
	for i := range cuts {
		cuts[i].firstRow = row
		for _, part := range cuts[i].parts {
			row += int(part.to - part.from)
		}
	}
	return cuts
}

// exchangePages gives up the drafts that a slice emptied, and makes sure that its rows have pages.
func (b *Builder) exchangePages(s *Store, cut slice, rows int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, part := range cut.parts {
		if part.page.unmerged.Add(part.from-part.to) == 0 {
			b.pages.put(part.page.Page)
		}
	}
	for page := cut.firstRow >> PageBits; page<<PageBits < cut.firstRow+rows; page++ {
		if s.Pages[page] == nil {
			s.Pages[page] = b.pages.get()
		}
	}
	b.report(readShare + (1-readShare)*float64(cut.firstRow)/float64(s.Rows))
}

// sorter is one worker's scratch memory.
type sorter struct {
	events       []event
	order, spare []sortKey
}

type event struct {
	time   int64
	record RecordID
	typ    TypeID
	stream StreamID
}

type sortKey struct {
	key   uint64
	event uint32
}

// sort copies the parts' events and finds their order.
func (s *sorter) sort(parts []run) {
	least, greatest := int64(math.MaxInt64), int64(math.MinInt64)
	for _, part := range parts {
		least, greatest = min(least, part.key(part.from)), max(greatest, part.key(part.to-1))
	}
	events, order := s.events[:0], s.order[:0]
	for _, part := range parts {
		page := part.page.Page
		for i := part.from; i < part.to; i++ {
			i := i & (PageRows - 1)
			order = append(order, sortKey{uint64(max(page.Time[i], part.floor) - least), uint32(len(events))})
			events = append(events, event{page.Time[i], page.Record[i], page.Type[i], page.Stream[i]})
		}
	}
	s.events, s.order = events, order
	if len(parts) < 2 {
		return
	}
	s.spare = slices.Grow(s.spare[:0], len(order))[:len(order)]
	for shift := 0; shift < bits.Len64(uint64(greatest-least)); shift += digitBits {
		sortByDigit(s.spare, s.order, uint(shift))
		s.order, s.spare = s.spare, s.order
	}
}

func sortByDigit(dst, src []sortKey, shift uint) {
	const mask = 1<<digitBits - 1
	var next [mask + 1]uint32
	shift &= 63
	for _, k := range src {
		next[k.key>>shift&mask]++
	}
	var sum uint32
	for digit, n := range &next {
		next[digit], sum = sum, sum+n
	}
	for _, k := range src {
		digit := k.key >> shift & mask
		dst[next[digit]] = k
		next[digit]++
	}
}

func (s *sorter) write(into *Store, row int) {
	for order := s.order; len(order) > 0; {
		page, first := into.Pages[row>>PageBits], row&(PageRows-1)
		count := min(len(order), PageRows-first)
		var holds uint64
		for n, k := range order[:count] {
			e, i := &s.events[k.event], (first+n)&(PageRows-1)
			page.Time[i], page.Record[i], page.Type[i], page.Stream[i] = e.time, e.record, e.typ, e.stream
			holds |= into.TypeBits[e.typ]
		}
		// The slices on both sides may share the page.
		atomic.OrUint64(&into.Holds[row>>PageBits], holds)
		order, row = order[count:], row+count
	}
}
