package view

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sort"

	"tracetui/internal/suggest"
	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
)

// readGraph fills a graph's series with a field of its events.
func (s *Session) readGraph(ctx context.Context, g *Graph, field string) error {
	trace := s.Trace
	value, err := s.numberOf(g, field)
	if err != nil {
		return err
	}
	label := func(model.Event) (string, bool) { return "", true }
	if g.Key != "" {
		key, err := trace.Attribute(g.Key, g.Types...)
		if err != nil {
			return err
		}
		label = key.Text
	}
	byLabel, seen := map[string]*Series{}, 0
	for e := range trace.EventsOf(g.Types, 0, trace.Len()) {
		seen++
		if seen%4096 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		n, present := value(e)
		if !present {
			continue
		}
		name, _ := label(e)
		series := byLabel[name]
		if series == nil && len(byLabel) == mostSeries {
			return fmt.Errorf("%s has more than %s values, and a lane cannot be split into so many", g.Key, units.Count(mostSeries))
		}
		if series == nil {
			series = &Series{Label: name}
			byLabel[name], g.Series = series, append(g.Series, series)
		}
		series.Rows, series.Values = append(series.Rows, int32(e.Row())), append(series.Values, n)
	}
	// Shorter first puts numbers in their order.
	slices.SortFunc(g.Series, func(x, y *Series) int { return cmp.Or(len(x.Label)-len(y.Label), cmp.Compare(x.Label, y.Label)) })
	if g.Series == nil {
		g.Series = []*Series{{}}
	}
	if g.Unit == sheet.Unsigned && !slices.ContainsFunc(g.Series, hasTopBit) {
		g.Unit = sheet.Count
	}
	return ctx.Err()
}

func hasTopBit(s *Series) bool {
	return slices.ContainsFunc(s.Values, func(v int64) bool { return v < 0 })
}

// numberOf returns the reader of a field of a graph's events, and sets the graph's unit.
func (s *Session) numberOf(g *Graph, field string) (func(model.Event) (int64, bool), error) {
	name := g.Types[0].Name() + "." + field
	if !slices.ContainsFunc(g.Types, func(t *model.Type) bool { return t.Field(field) != nil && t.Field(field).IsNumber() }) {
		return nil, suggest.Unknown("numeric field", name, s.NumericFields(g.Types...))
	}
	attribute, err := s.Trace.Attribute("field."+field, g.Types...)
	if err != nil {
		return nil, err
	}
	if attribute.IsDecoded() && g.word == nil {
		g.word = func(e model.Event, _ int64) string {
			words, _ := attribute.Text(e)
			return words
		}
	}
	g.Unit = sheet.Count
	switch kind := attribute.Kind(); {
	case g.rests:
		return func(e model.Event) (int64, bool) {
			n, present := attribute.Int(e)
			return int64(int32(n)), present
		}, nil
	case kind == model.Float:
		unit := query.ScaleOf(s.Trace, g.Types, field, attribute)
		g.Unit = unit
		return func(e model.Event) (int64, bool) {
			cell := unit.Cell(attribute.Float(e))
			return cell.Number, cell.Valid
		}, nil
	case kind == model.Uint:
		g.Unit = sheet.Unsigned
	case kind == model.Pointer:
		g.Unit = sheet.Address
	}
	return attribute.Int, nil
}

// ReadingAt returns the index of a series' last value at or before a time, or -1.
func (s *Series) ReadingAt(trace *model.Trace, ts int64) int {
	return sort.Search(len(s.Rows), func(i int) bool { return s.Time(trace, i) > ts }) - 1
}

// Time returns when one of the values was set.
func (s *Series) Time(trace *model.Trace, i int) int64 { return trace.Event(int(s.Rows[i])).Time() }

// A graphPart is the values of one series that hold in a window, as rows of a sheet.
type graphPart struct {
	graph           *Graph
	series          *Series
	firstRow, first int
}

// withGraphs adds to a sheet of stretches a row for each value that holds in a window, and the columns lane, key and value.
func (s *Session) withGraphs(stretches sheet.Sheet, graphs []*Graph, window *query.Window) sheet.Sheet {
	from, to := s.Bounds(window)
	var parts []graphPart
	rows, unit := stretches.Rows, graphs[0].Unit
	for _, g := range graphs {
		if g.Unit != unit {
			unit = sheet.Text
		}
		for _, series := range g.Series {
			first, last := max(series.ReadingAt(s.Trace, from), 0), series.ReadingAt(s.Trace, to)
			if first <= last {
				parts = append(parts, graphPart{g, series, rows, first})
				rows += last - first + 1
			}
		}
	}
	columns := append(slices.Clone(stretches.Columns), sheet.Column{Name: "lane"}, sheet.Column{Name: "key"}, sheet.Column{Name: "value", Unit: unit})
	return sheet.Sheet{Columns: columns, Rows: rows, Cell: func(id, column int) sheet.Cell {
		if id >= stretches.Rows {
			part := parts[sort.Search(len(parts), func(i int) bool { return parts[i].firstRow > id })-1]
			return s.graphCell(part, part.first+id-part.firstRow, columns[column], from, to)
		}
		if column < len(stretches.Columns) {
			return stretches.Cell(id, column)
		}
		return sheet.Cell{}
	}}
}

// graphCell gives a column of one of a part's values, which is cut to the times from from to to.
func (s *Session) graphCell(part graphPart, i int, column sheet.Column, from, to int64) sheet.Cell {
	trace, g, series := s.Trace, part.graph, part.series
	start, stop := max(series.Time(trace, i), from), to
	if i+1 < len(series.Rows) {
		stop = min(series.Time(trace, i+1), to)
	}
	switch value := series.Values[i]; column.Name {
	case "start_ts":
		return sheet.NumberCell(start)
	case "stop_ts":
		return sheet.NumberCell(stop)
	case "duration":
		return sheet.NumberCell(stop - start)
	case "state":
		if g.word != nil {
			return sheet.TextCell(s.Reading(g, series, i))
		}
	case "lane":
		return sheet.TextCell(g.Name)
	case "key":
		return sheet.TextCell(series.Label)
	case "value":
		if math.IsNaN(g.Height(value)) {
			break
		}
		if column.Unit == sheet.Text {
			return sheet.TextCell(string(Exact(nil, g.Unit, value)))
		}
		return sheet.NumberCell(value)
	}
	return sheet.Cell{}
}
