package store

import (
	"slices"
	"sync/atomic"

	"tracetui/internal/radix"
)

// An event is one row, while it is being sorted. Its key is the time that it sorts by, less the earliest of its slice.
type event = radix.Entry[columns]

type columns struct {
	time   int64
	record RecordID
}

// A sorter is one worker's scratch memory.
type sorter struct{ events, spare []event }

// sort returns a slice's events in order. They are valid until the next call.
func (s *sorter) sort(cut slice) []event {
	s.spare = slices.Grow(s.spare[:0], cut.rows)
	events := slices.Grow(s.events[:0], cut.rows)
	for _, part := range cut.parts {
		page := part.page.Page
		for i := part.from; i < part.to; i++ {
			events = append(events, event{
				Key:   uint64(part.key(i) - cut.earliest),
				Value: columns{part.time(i), page.Record[i]},
			})
		}
	}
	radix.Sort(events, s.spare)
	s.events = events
	return events
}

// write puts events into the pages, from a row on.
func (s *Store) write(events []event, row int) {
	for len(events) > 0 {
		page, first := s.Pages[row>>PageBits], row&(PageRows-1)
		count := min(len(events), GroupRows-row%GroupRows)
		base, typeBits := page.base, s.TypeBits
		var holds uint64
		for n, e := range events[:count] {
			i := (first + n) & (PageRows - 1)
			page.time[i], page.Record[i] = uint32(e.Value.time-base), e.Value.record
			holds |= typeBits[s.Type(e.Value.record)]
		}
		if page.long {
			for n, e := range events[:count] {
				s.upperTimes[row>>PageBits][first+n] = uint32((e.Value.time - base) >> 32)
			}
		}
		// The slices on both sides may share the group.
		atomic.OrUint64(&s.Holds[row/GroupRows], holds)
		events, row = events[count:], row+count
	}
}
