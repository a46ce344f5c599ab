package view

import (
	"context"
	"math"
	"math/bits"
	"slices"
	"sort"
	"strconv"
	"sync/atomic"

	"tracetui/model"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
)

// An EventList is the events that a view selects.
type EventList struct {
	trace  *model.Trace
	reword func(model.Event, string) string
	from   int
	count  int
	fields []func(model.Event) sheet.Cell // the columns after the usual ones
	units  []sheet.Unit
	rows   []int32 // nil when all from the first on are selected
}

// Event returns the event of a row's id.
func (l *EventList) Event(id int) model.Event {
	if l.rows == nil {
		return l.trace.Event(l.from + id)
	}
	return l.trace.Event(int(l.rows[id]))
}

// Nearest returns the id of the first event at or after a row of the trace, or else of the last.
func (l *EventList) Nearest(row int) int {
	return sort.Search(max(l.count-1, 0), func(id int) bool { return l.Event(id).Row() >= row })
}

// Tester returns a test of whether any of a row's texts and ids match. It is safe for concurrent use.
func (l *EventList) Tester(matches func(string) bool) func(id int) bool {
	// Most events repeat a record, so the records that failed lately are not worded again. That makes a search 3 to 7 times as fast.
	const slotBits = 18
	failed := make([]atomic.Uint32, 1<<min(slotBits, bits.Len(uint(l.count))))
	return func(id int) bool {
		e := l.Event(id)
		if matches(e.Comm()) || e.CPU() >= 0 && matches(strconv.Itoa(e.CPU())) || l.fieldMatches(e, matches) {
			return true
		}
		record := e.Fingerprint() + 1
		slot := &failed[int(record*0x9e3779b1>>(32-slotBits))&(len(failed)-1)]
		if slot.Load() == record {
			return false
		}
		var room [256]byte
		if matches(e.Type().Name()) || matches(strconv.Itoa(e.PID())) || matches(l.reword(e, string(e.AppendText(room[:0])))) {
			return true
		}
		slot.Store(record)
		return false
	}
}

func (l *EventList) fieldMatches(e model.Event, matches func(string) bool) bool {
	for i, field := range l.fields {
		if words, searched := Searched(l.units[i], field(e)); searched && matches(words) {
			return true
		}
	}
	return false
}

// wordings remembers the text of recent records: wording every event takes 2 to 13 times as long without it.
type wordings [1 << 14]atomic.Pointer[wording]

type wording struct {
	record uint32
	text   string
}

func (w *wordings) of(e model.Event) string {
	record := e.Fingerprint()
	slot := &w[record*0x9e3779b1>>18]
	known := slot.Load()
	if known == nil || known.record != record {
		var room [256]byte
		known = &wording{record, string(e.AppendText(room[:0]))}
		slot.Store(known)
	}
	return known.text
}

func (s *Session) events(ctx context.Context, r *Report) error {
	trace, q := s.Trace, r.View.Query
	list := &EventList{trace: trace, reword: s.withCallName, count: trace.Len()}
	if w := q.Window; w != nil {
		list.from = trace.Search(w.From)
		if w.To < math.MaxInt64 {
			list.count = trace.Search(w.To + 1)
		}
		list.count = max(list.count-list.from, 0)
	}
	test, err := trace.Filter(q.Filter)
	if err == nil && test != nil {
		list.rows, err = trace.Select(ctx, test, list.from, list.from+list.count)
		list.count = len(list.rows)
	}
	if err != nil {
		return err
	}
	words := new(wordings)
	columns := []sheet.Column{
		{Name: "ts", Unit: sheet.Timestamp}, {Name: "cpu", Unit: sheet.ID}, {Name: "common_pid", Unit: sheet.ID},
		{Name: "common_comm"}, {Name: "event"}, {Name: "info"},
	}
	names := r.View.Fields
	if len(trace.Buffers()) > 1 {
		names = append(slices.Clip(names), "buffer")
	}
	for _, name := range names {
		attribute, err := trace.Attribute(name)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(columns, func(c sheet.Column) bool { return c.Name == name }) {
			unit, cell := query.AttributeColumn(attribute)
			columns = append(columns, sheet.Column{Name: name, Unit: unit})
			list.fields, list.units = append(list.fields, cell), append(list.units, unit)
		}
	}
	r.Events, r.Sheet = list, sheet.Sheet{Columns: columns, Rows: list.count, Cell: func(id, column int) sheet.Cell {
		e := list.Event(id)
		switch column {
		case 0:
			return sheet.NumberCell(e.Time())
		case 1:
			return sheet.Cell{Number: int64(e.CPU()), Valid: e.CPU() >= 0}
		case 2:
			return sheet.NumberCell(e.PID())
		case 3:
			return sheet.TextCell(e.Comm())
		case 4:
			return sheet.TextCell(e.Type().Name())
		case 5:
			return sheet.TextCell(words.of(e))
		default:
			return list.fields[column-6](e)
		}
	}}
	r.Reword = func(id, column int, cell sheet.Cell) sheet.Cell {
		if columns[column].Name == "info" {
			e := list.Event(id)
			cell.Text = asCall(e, s.withCallName(e, cell.Text), s.Clock)
		}
		return cell
	}
	return nil
}
