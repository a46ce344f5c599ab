package view

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"

	"tracetui/internal/units"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
)

// Pools reports whether a table that is shown this way can be made of several traces.
func (s Show) Pools() bool { return s == "" || s == Stats || s == Histogram || s == Instances }

// Several asks one question of several traces. It holds one of them in memory at a time.
type Several struct {
	request   Request
	pool      query.Pool
	instances collection
	// report has what the traces share. It is nil until one has been added.
	report *Report
	traces int
}

// NewSeveral prepares to make the table that a request names.
func NewSeveral(request Request) *Several { return &Several{request: request} }

// A LoadError is a file that could not be read, as against a question that its trace cannot answer.
type LoadError struct{ error }

func (e LoadError) Unwrap() error { return e.error }

// Add loads a trace, takes its part of the answer, and returns its warnings. If it fails, nothing is changed.
func (s *Several) Add(ctx context.Context, path string) (warnings []string, err error) {
	// Loading checks what memory is left, so the last trace must really be gone.
	runtime.GC()
	source := s.request.Source
	source.Path = path
	session, err := Open(ctx, source)
	if err != nil {
		return nil, LoadError{err}
	}
	v, err := session.ViewOf(&s.request)
	if err != nil {
		return nil, err
	}
	if s.report != nil && s.report.Clock != session.Clock {
		return nil, errors.New("only one of this trace and the first has a clock that counts time")
	}
	var result *query.Result
	if v.Show == Instances {
		result, err = s.addInstances(ctx, session, v)
	} else {
		v.Query.TraceName = path
		result, err = session.AddTo(ctx, &s.pool, v.Query)
	}
	if err != nil {
		return nil, err
	}
	s.traces++
	if s.report == nil {
		s.report = &Report{View: v, Clock: session.Clock, Heading: []string{result.Table.Name + ": " + result.Table.Definition}}
	}
	return slices.Concat(session.Warnings(), result.Notes), nil
}

// Report gives the answer, once a trace has been added.
func (s *Several) Report(ctx context.Context) (*Report, error) {
	r := s.report
	r.Heading = append(r.Heading[:1], "from "+units.Plural(s.traces, "trace"))
	var err error
	switch r.View.Show {
	case Instances:
		r.Sheet = s.instances.sheet()
	case Histogram:
		var values []int64
		values, err = s.pool.AllValues()
		r.setHistogram(values, nil, s.pool.Value().Unit)
	default:
		r.Sheet, err = s.pool.Stats()
		if err == nil {
			r.setTrend(s.pool.TimeBuckets())
		}
	}
	if err != nil {
		return nil, err
	}
	if r.Sheet, err = r.Sheet.Sorted(ctx, r.View.Sort...); r.View.Limit > 0 {
		r.Sheet.Rows = min(r.Sheet.Rows, r.View.Limit)
	}
	return r, err
}

// addInstances keeps no more of a trace's instances than the limit could show.
func (s *Several) addInstances(ctx context.Context, session *Session, v View) (*query.Result, error) {
	if slices.ContainsFunc(v.Sort, func(level string) bool { return strings.TrimPrefix(level, "-") == "trace" }) {
		// One trace's sheet lacks that column, and so cannot be cut in that order.
		v.Sort, v.Limit = nil, 0
	}
	own, err := session.Render(ctx, v)
	if err != nil {
		return nil, err
	}
	s.instances.add(session.Source.Path, own.Sheet)
	return own.Result, nil
}

// A collection is copies of the rows of several sheets, after a column that names the trace of each.
type collection struct {
	columns []sheet.Column
	order   []string
	rows    [][]sheet.Cell
}

func (c *collection) add(trace string, rows sheet.Sheet) {
	if c.columns == nil {
		c.columns = []sheet.Column{{Name: "trace", Key: true}}
	}
	c.order = rows.Order
	places := make([]int, len(rows.Columns))
	for i, column := range rows.Columns {
		places[i] = c.place(column)
	}
	copies := map[string]string{}
	for row := range rows.Rows {
		cells := make([]sheet.Cell, len(c.columns))
		cells[0] = sheet.TextCell(trace)
		for i, place := range places {
			cell := rows.At(row, i)
			if c.columns[place].Unit == sheet.Text {
				cell = asText(cell, rows.Columns[i].Unit)
				// A text may be part of its trace's memory.
				if _, copied := copies[cell.Text]; !copied {
					copies[cell.Text] = strings.Clone(cell.Text)
				}
				cell.Text = copies[cell.Text]
			}
			cells[place] = cell
		}
		c.rows = append(c.rows, cells)
	}
}

// place finds or adds a column. If two traces give it different types it becomes text.
func (c *collection) place(column sheet.Column) int {
	place := slices.IndexFunc(c.columns, func(known sheet.Column) bool { return known.Name == column.Name })
	if place < 0 {
		c.columns = append(c.columns, column)
		return len(c.columns) - 1
	}
	if known := &c.columns[place]; known.Unit != column.Unit {
		for _, cells := range c.rows {
			if place < len(cells) {
				cells[place] = asText(cells[place], known.Unit)
			}
		}
		known.Unit = sheet.Text
	}
	return place
}

func asText(cell sheet.Cell, unit sheet.Unit) sheet.Cell {
	if unit == sheet.Text || !cell.Valid {
		return cell
	}
	return sheet.TextCell(string(Exact(nil, unit, cell.Number)))
}

func (c *collection) sheet() sheet.Sheet {
	return sheet.Sheet{Columns: c.columns, Rows: len(c.rows), Order: c.order, Cell: func(id, column int) sheet.Cell {
		if column >= len(c.rows[id]) {
			return sheet.Cell{}
		}
		return c.rows[id][column]
	}}
}
