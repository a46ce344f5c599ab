package query

import (
	"errors"
	"slices"
	"strings"

	"tracetui/internal/units"
	"tracetui/teval/sheet"
)

// MostBuckets is the most rows that a table may reach by adding its empty time buckets.
const MostBuckets = 1_000_000

var tooManyBuckets = "they would make more than " + units.Count(MostBuckets) + " rows: use wider ones, fewer keys or a window"

// An emptyBucket is a row for a time bucket in which there is no instance. These are numbered after the other rows.
type emptyBucket struct {
	start int64
	// like is an instance that has the row's other keys, if there are any.
	like int32
}

// timeKey returns the index of the first key that is a bucket of time, or -1.
func timeKey(keys []Key) int {
	return slices.IndexFunc(keys, func(k Key) bool { return k.Step > 0 && k.Unit == sheet.Timestamp })
}

// TimeBuckets returns the column of Stats that holds buckets of time, and their width, which is 0 if there is none.
func (r *Result) TimeBuckets() (column int, width int64) { return timeBuckets(r.keys) }

// GroupsByTime reports whether a key is a time, or a bucket of it.
func (r *Result) GroupsByTime() bool {
	return slices.ContainsFunc(r.keys, func(k Key) bool { return k.Unit == sheet.Timestamp })
}

func timeBuckets(keys []Key) (column int, width int64) {
	if column = timeKey(keys); column < 0 {
		return 0, 0
	}
	return column, keys[column].Step
}

// A series is the rows that differ only in their time.
type series struct {
	like   int32
	starts []int64
}

// addEmptyBuckets gives each series a row for every bucket of the trace, or of the window: a time in which nothing happened is an answer too.
func (r *Result) addEmptyBuckets() {
	column, width := r.TimeBuckets()
	info, window := r.Trace.Info(), r.Query.Bounds()
	first, last := max(info.Start, window.From), min(info.End, window.To)
	if width == 0 || first > last {
		return
	}
	if r.Set.Divided != nil && !bucketOfStart.MatchString(r.keys[column].Name) {
		r.note("only buckets of start_ts cut a stretch, so here a row's times may add up to more than the bucket's width")
	}
	first, last = first+r.shift, last+r.shift
	first -= (first%width + width) % width
	buckets := uint64(last-first)/uint64(width) + 1
	all := r.series(column)
	if buckets > MostBuckets/uint64(max(len(all), 1)) {
		r.lacksEmptyBuckets = true
		r.note("empty buckets are left out, as " + tooManyBuckets)
		return
	}
	for _, s := range all {
		slices.Sort(s.starts)
		for i := range int64(buckets) {
			start := first + i*width
			if _, taken := slices.BinarySearch(s.starts, start); !taken {
				r.emptyBuckets = append(r.emptyBuckets, emptyBucket{start, s.like})
			}
		}
	}
}

// emptied is a result's rows as they would be with no instances. It has one even if the result has none.
type emptied struct{ *Result }

func (e emptied) Rows() int   { return max(len(e.rows), 1) }
func (emptied) count(int) int { return 0 }

func (e emptied) keyCell(row, key int) sheet.Cell {
	if e.IsEmpty(row) {
		return sheet.Cell{}
	}
	return e.Result.keyCell(row, key)
}

// CheckEmptyBuckets refuses a test of rows that asks for empty buckets, if those were left out.
func (r *Result) CheckEmptyBuckets(having string) error {
	if !r.lacksEmptyBuckets {
		return nil
	}
	rows := r.layout().sheet(emptied{r})
	// A fault in the test is reported where it is applied.
	test, err := r.RowTest(rows, having)
	for row := 0; row < rows.Rows && test != nil && err == nil; row++ {
		if test(row) {
			return errors.New("--having would keep the empty buckets, and " + tooManyBuckets)
		}
	}
	return nil
}

func (r *Result) series(column int) (all []*series) {
	if len(r.rows) == 0 && len(r.keys) == 1 {
		return []*series{{}}
	}
	byKeys := map[string]*series{}
	for row := range r.rows {
		cells := cellsOf(r.groupKeys, r.example(row))
		start := cells[column]
		cells[column] = sheet.Cell{}
		name := identity(r.groupKeys, cells)
		s := byKeys[name]
		if s == nil {
			s = &series{like: r.rows[row].worst}
			byKeys[name] = s
			all = append(all, s)
		}
		if start.Valid {
			s.starts = append(s.starts, start.Number)
		}
	}
	return all
}

// identity writes keys as text, by which rows of different traces can be joined: two formats may give one field different types.
func identity(keys []Key, cells []sheet.Cell) string {
	words := make([]string, len(cells))
	for i, cell := range cells {
		words[i] = plainText(keys[i].Unit, cell)
	}
	return strings.Join(words, "\x00")
}

func plainText(unit sheet.Unit, cell sheet.Cell) string {
	if cell.Valid && unit != sheet.Text {
		return sheet.PlainNumber(unit, cell.Number)
	}
	return cell.Text
}

// IsEmpty reports whether a row has no instance.
func (r *Result) IsEmpty(row int) bool { return row >= len(r.rows) }

// keyCell returns a row's cell for one of groupKeys.
func (r *Result) keyCell(row, key int) sheet.Cell {
	if !r.IsEmpty(row) {
		return r.cellOf(int(r.rows[row].worst), &r.groupKeys[key])
	}
	g := r.emptyBuckets[row-len(r.rows)]
	if key == timeKey(r.keys) {
		return sheet.NumberCell(g.start)
	}
	return r.cellOf(int(g.like), &r.groupKeys[key])
}
