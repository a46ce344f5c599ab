package store

import "unsafe"

// PageBits sets the number of events in a Page.
const (
	PageBits = 12
	PageRows = 1 << PageBits
)

// GroupRows is the number of events that a walk can pass over at once, if it wants none of their types.
// A word has a bit for each of them.
const GroupRows = 64

// A Page holds consecutive events, column by column. It has no pointers, so
// the collector skips it, and its fixed size lets the merge reuse it.
//
// Times count from the page's base in 32 bits, which last four seconds. Only a
// sparse trace has pages that last longer, and it can afford a second column.
type Page struct {
	base   int64
	long   bool
	time   [PageRows]uint32
	Record [PageRows]RecordID
}

// Time returns the time of a row, given the page that it is in.
func (s *Store) Time(page *Page, row int) int64 {
	ts := page.base + int64(page.time[row&(PageRows-1)])
	if page.long {
		ts += int64(s.upperTimes[row>>PageBits][row&(PageRows-1)]) << 32
	}
	return ts
}

const pageBytes = int64(unsafe.Sizeof(Page{}))
