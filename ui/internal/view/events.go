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
	"tracetui/teval/calls"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
)

// An EventList is the events that a view selects.
type EventList struct {
	trace  *model.Trace
	reword func(model.Event, string) string
	from   int
	count  int
	fields []sheet.Vector // the columns after the usual ones
	rows   []int32        // nil when all from the first on are selected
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
		if matches(e.Comm()) || e.CPU() >= 0 && matches(strconv.Itoa(e.CPU())) || l.fieldMatches(id, matches) {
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

func (l *EventList) fieldMatches(id int, matches func(string) bool) bool {
	for _, field := range l.fields {
		if words, searched := Searched(field.Unit, field.Cell(id)); searched && matches(words) {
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
	list := &EventList{trace: trace, reword: s.Schedule.Syscalls.WithName, count: trace.Len()}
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
	vectors := []sheet.Vector{
		sheet.Numbers("ts", sheet.Timestamp, func(id int) int64 { return list.Event(id).Time() }),
		sheet.Cells("cpu", sheet.ID, func(id int) sheet.Cell { return sheet.IfKnown(list.Event(id).CPU()) }),
		sheet.Numbers("common_pid", sheet.ID, func(id int) int { return list.Event(id).PID() }),
		sheet.Texts("common_comm", func(id int) string { return list.Event(id).Comm() }),
		sheet.Texts("event", func(id int) string { return list.Event(id).Type().Name() }),
		sheet.Texts("info", func(id int) string { return words.of(list.Event(id)) }),
	}
	usual := len(vectors)
	names := r.View.Fields
	if len(trace.Buffers()) > 1 {
		names = append(slices.Clip(names), "buffer")
	}
	for _, name := range names {
		attribute, err := trace.Attribute(name)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(vectors, func(v sheet.Vector) bool { return v.Name == name }) {
			unit, cell := query.AttributeColumn(attribute)
			vectors = append(vectors, sheet.Cells(name, unit, func(id int) sheet.Cell { return cell(list.Event(id)) }))
		}
	}
	list.fields = vectors[usual:]
	r.Events, r.Sheet = list, sheet.New(list.count, vectors...)
	r.Reword = func(id, column int, cell sheet.Cell) sheet.Cell {
		if vectors[column].Name == "info" {
			e := list.Event(id)
			code, depth := calls.AsCode(e, s.Schedule.Syscalls.WithName(e, cell.Text), s.Clock)
			cell.Text = indent(int(depth)) + code
		}
		return cell
	}
	return nil
}

// EventText is what an event says, as people read it.
func (s *Session) EventText(e model.Event) string {
	return s.Schedule.Syscalls.WithName(e, string(e.AppendText(nil)))
}
