package store

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"tracetui/internal/prefetch"
)

// An event is one row, while it is being sorted.
type event struct {
	time int64
	// columns holds the other three in one word, which can be exchanged without a branch.
	columns uint64
}

func (page *Page) event(i int32, ts int64) event {
	return event{ts, uint64(page.Record[i]) | uint64(page.Type[i])<<32 | uint64(page.Stream[i])<<48}
}

func (e event) record() RecordID { return RecordID(e.columns) }
func (e event) typ() TypeID      { return TypeID(e.columns >> 32) }
func (e event) stream() StreamID { return StreamID(e.columns >> 48) }

func (r *run) event(i int32) event {
	page, i := r.page.Page, i&(PageRows-1)
	return page.event(i, r.base+int64(page.time[i]))
}

const (
	// bucketBits gives a slice about as many buckets as events.
	bucketBits = 14
	// crowded is the number of events beyond which a bucket is too slow to sort by insertion.
	crowded = 48
)

// A sorter is one worker's scratch memory.
type sorter struct {
	events, spare []event
	buckets       *[1 << bucketBits]uint32
}

// sort returns a slice's events in order. They are valid until the next call.
//
// It deals them into buckets of equal length in time. That leaves few events out
// of place, and none by far, so one pass of insertion finishes the job.
func (s *sorter) sort(cut slice) []event {
	s.events = slices.Grow(s.events[:0], cut.rows)[:cut.rows]
	if slices.ContainsFunc(cut.parts, func(p part) bool { return p.time(p.from) < p.floor }) {
		return sortHeld(s.events, cut.parts)
	}
	if s.buckets == nil {
		s.buckets = new([1 << bucketBits]uint32)
	}
	buckets, events := s.buckets, s.events
	clear(buckets[:])
	shift := uint(max(bits.Len64(uint64(cut.latest-cut.earliest))-bucketBits, 0)) & 63
	for n, part := range cut.parts {
		cut.ahead(n).fetchTimes()
		base := part.base - cut.earliest
		for _, offset := range part.page.time[part.from:part.to] {
			buckets[(base+int64(offset))>>shift&(1<<bucketBits-1)]++
		}
	}
	crowds := countsToStarts(buckets[:])
	for n, part := range cut.parts {
		cut.ahead(n).fetchOtherColumns()
		part.deal(events, buckets, cut.earliest, shift)
	}
	for _, crowd := range crowds {
		s.sortCrowd(events[crowd.from:crowd.to])
	}
	sortByInsertion(events)
	return events
}

// With many CPUs a part ends before the processor has begun to read ahead in it. So the
// sorter asks for the first fetchedBytes of each column, partsAhead parts before it needs them.
const (
	partsAhead   = 3
	fetchedBytes = 512
)

func (cut *slice) ahead(n int) part { return cut.parts[min(n+partsAhead, len(cut.parts)-1)] }

func (p part) fetchTimes() { prefetch.Slice(p.page.time[p.from:p.to], fetchedBytes) }

func (p part) fetchOtherColumns() {
	prefetch.Slice(p.page.Record[p.from:p.to], fetchedBytes)
	prefetch.Slice(p.page.Type[p.from:p.to], fetchedBytes)
	prefetch.Slice(p.page.Stream[p.from:p.to], fetchedBytes)
}

// deal puts each event of a part at the next place of its bucket.
func (p part) deal(events []event, next *[1 << bucketBits]uint32, earliest int64, shift uint) {
	page, base := p.page.Page, p.base
	for i, to := p.from, p.to; i < to; i++ {
		i := i & (PageRows - 1)
		ts := base + int64(page.time[i])
		bucket := &next[(ts-earliest)>>(shift&63)&(1<<bucketBits-1)]
		events[*bucket] = page.event(i, ts)
		*bucket++
	}
}

type crowd struct{ from, to uint32 }

// countsToStarts replaces the size of each bucket with its first place, and lists the crowded ones.
func countsToStarts(buckets []uint32) (crowds []crowd) {
	var sum uint32
	for i, n := range buckets {
		if n > crowded {
			crowds = append(crowds, crowd{sum, sum + n})
		}
		buckets[i] = sum
		sum += n
	}
	return crowds
}

// sortCrowd sorts a burst of events, one byte of their times after another.
func (s *sorter) sortCrowd(events []event) {
	earliest, latest := events[0].time, events[0].time
	for _, e := range events {
		earliest, latest = min(earliest, e.time), max(latest, e.time)
	}
	for shift := 0; shift < bits.Len64(uint64(latest-earliest)); shift += 8 {
		s.spare = append(s.spare[:0], events...)
		var next [256]uint32
		for _, e := range s.spare {
			next[uint8((e.time-earliest)>>shift)]++
		}
		var sum uint32
		for digit, n := range &next {
			next[digit], sum = sum, sum+n
		}
		for _, e := range s.spare {
			digit := uint8((e.time - earliest) >> shift)
			events[next[digit]] = e
			next[digit]++
		}
	}
}

// inOrder has no branch. It keeps the order of two events of the same time.
func inOrder(x, y event) (first, second event) {
	exchanges := (y.time - x.time) >> 63 // all bits set, or none
	times, columns := (x.time^y.time)&exchanges, (x.columns^y.columns)&uint64(exchanges)
	return event{x.time ^ times, x.columns ^ columns}, event{y.time ^ times, y.columns ^ columns}
}

// sortByInsertion takes at least one event. With many CPUs, neighbours are so often
// out of order that guessing fails, so it puts each pair right before it tests anything.
func sortByInsertion(events []event) {
	carried, lastPlaced := events[0], int64(math.MinInt64)
	for at, next := range events[1:] {
		next, carried = inOrder(carried, next)
		if next.time >= lastPlaced {
			events[at], lastPlaced = next, next.time
			continue
		}
		for ; at > 0 && next.time < events[at-1].time; at-- {
			events[at] = events[at-1]
		}
		events[at] = next
	}
	events[len(events)-1] = carried
}

// sortHeld is for the rare slice with events that sort later than their own time.
func sortHeld(events []event, parts []part) []event {
	type held struct {
		key      int64
		part, at int32
	}
	order := make([]held, 0, len(events))
	for n, part := range parts {
		for i := part.from; i < part.to; i++ {
			order = append(order, held{part.key(i), int32(n), i})
		}
	}
	slices.SortFunc(order, func(x, y held) int {
		return cmp.Or(cmp.Compare(x.key, y.key), int(x.part-y.part), int(x.at-y.at))
	})
	for i, h := range order {
		events[i] = parts[h.part].event(h.at)
	}
	return events
}

// write puts events into the pages, from a row on.
func (s *Store) write(events []event, row int) {
	for len(events) > 0 {
		page, first := s.Pages[row>>PageBits], row&(PageRows-1)
		count := min(len(events), PageRows-first)
		base, typeBits := page.base, s.TypeBits
		var holds uint64
		for n, e := range events[:count] {
			i := (first + n) & (PageRows - 1)
			page.time[i], page.Record[i], page.Type[i], page.Stream[i] = uint32(e.time-base), e.record(), e.typ(), e.stream()
			holds |= typeBits[e.typ()]
		}
		if page.long {
			for n, e := range events[:count] {
				s.upperTimes[row>>PageBits][first+n] = uint32((e.time - base) >> 32)
			}
		}
		// The slices on both sides may share the page.
		atomic.OrUint64(&s.Holds[row>>PageBits], holds)
		events, row = events[count:], row+count
	}
}
