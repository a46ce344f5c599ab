package view

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"tracetui/internal/suggest"
	"tracetui/model"
	"tracetui/teval/calls"
	"tracetui/teval/kernel"
	"tracetui/teval/sheet"
)

// A Graph is a number over time: a field of an event, or a marker counter.
type Graph struct {
	// Name is "EVENT.FIELD", or a name of its own. Key, if set, splits the events into several series.
	Name, Key string
	Series    []*Series
	// Unit is that of the values.
	Unit sheet.Unit
	// Types are the events that it reads. A marker counter has none.
	Types []*model.Type
	// rests is set for a graph in which a negative value means that there is none.
	rests bool
	word  func(e model.Event, value int64) string
}

// A Series is a graph's values for one value of its key. Each holds until the next.
type Series struct {
	// Label is the key's value, and empty in a graph that is not split.
	Label  string
	Rows   []int32 // of the events, in order
	Values []int64
}

// mostSeries bounds the values that a graph's key may have.
const mostSeries = 1024

// Spec is the value of --lane that asks for the graph.
func (g *Graph) Spec() string {
	if g.Types == nil || g.Key == gaugeNamed(g.Name).Key {
		return g.Name
	}
	return g.Name + "@" + cmp.Or(g.Key, "none")
}

// Height turns a value into a number to draw. It is NaN where there is none.
func (g *Graph) Height(value int64) float64 {
	switch {
	case g.rests && value < 0:
		return math.NaN()
	case g.Unit == sheet.Unsigned || g.Unit == sheet.Address:
		return float64(uint64(value))
	}
	return float64(value)
}

// Reading words one of a series' values, as its event has it.
func (s *Session) Reading(g *Graph, series *Series, i int) string {
	if g.word != nil {
		return g.word(s.Trace.Event(int(series.Rows[i])), series.Values[i])
	}
	return CellText(s.Clock, sheet.Column{Unit: g.Unit}, sheet.NumberCell(series.Values[i]))
}

// gaugeNamed returns the zero Gauge for a name that is none.
func gaugeNamed(name string) kernel.Gauge {
	if i := slices.IndexFunc(kernel.Gauges, func(g kernel.Gauge) bool { return g.Name == name }); i >= 0 {
		return kernel.Gauges[i]
	}
	return kernel.Gauge{}
}

// UsualGraphs returns the graphs that come by themselves: idle states, frequencies, temperatures and marker counters.
func (s *Session) UsualGraphs(ctx context.Context) (graphs []*Graph, err error) {
	for _, gauge := range kernel.Gauges {
		// A graph whose events are absent, or have other fields, is not offered.
		if g, err := s.Graph(ctx, gauge.Name); err == nil {
			graphs = append(graphs, g)
		}
	}
	for _, counter := range *s.Calls.Counters.Get() {
		graphs = append(graphs, counterGraph(counter))
	}
	return graphs, ctx.Err()
}

func counterGraph(c calls.Counter) *Graph {
	unit, values := c.Numbers()
	return &Graph{Name: c.Name, Unit: unit, Series: []*Series{{Rows: c.Rows, Values: values}}}
}

// Graphs returns those that a view asks for. Its first key splits each that has none of its own.
func (s *Session) Graphs(ctx context.Context, v View) (graphs []*Graph, err error) {
	if len(v.Query.By) > 1 && v.Lanes != nil {
		return nil, errors.New("a lane is split by one key")
	}
	for _, spec := range withoutRepeats(v.Lanes) {
		if len(v.Query.By) == 1 && !strings.Contains(spec, "@") {
			spec += "@" + v.Query.By[0]
		}
		g, err := s.Graph(ctx, spec)
		if err != nil {
			return nil, err
		}
		graphs = append(graphs, g)
	}
	return graphs, nil
}

// Graph reads the graph that "EVENT.FIELD" or a name asks for. Either may be followed by "@KEY".
func (s *Session) Graph(ctx context.Context, spec string) (*Graph, error) {
	name, key, _ := strings.Cut(spec, "@")
	gauge := gaugeNamed(name)
	types, field := s.Trace.Lookup(gauge.Event), gauge.Field
	if gauge.Name == "" || types == nil {
		types, field = s.splitField(name)
		gauge = kernel.Gauge{}
	}
	if types == nil {
		return s.counterNamed(spec)
	}
	g := &Graph{Name: name, Key: cmp.Or(key, gauge.Key), Types: types, rests: gauge.Rests}
	if gauge.Text != nil {
		g.word = func(_ model.Event, value int64) string { return gauge.Text(value) }
	}
	if g.Key == "none" {
		g.Key = ""
	}
	return g, s.readGraph(ctx, g, field)
}

// splitField finds the dot that ends an event's name. Both that name and the field's may hold others.
func (s *Session) splitField(name string) (types []*model.Type, field string) {
	for dot := strings.LastIndex(name, "."); dot > 0; dot = strings.LastIndex(name[:dot], ".") {
		if types := s.Trace.Lookup(name[:dot]); types != nil {
			return types, name[dot+1:]
		}
	}
	return nil, ""
}

func (s *Session) counterNamed(name string) (*Graph, error) {
	known := s.NumericFields()
	for _, counter := range *s.Calls.Counters.Get() {
		if counter.Name == name {
			return counterGraph(counter), nil
		}
		known = append(known, counter.Name)
	}
	return nil, suggest.Unknown("lane", name, known)
}

// NumericFields lists as EVENT.FIELD all that can be drawn, of some events or else of all.
func (s *Session) NumericFields(types ...*model.Type) (names []string) {
	if types == nil {
		types = s.Trace.Types()
	}
	for _, typ := range types {
		for _, f := range typ.Fields() {
			if name := typ.Name() + "." + f.Name(); f.IsNumber() && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
