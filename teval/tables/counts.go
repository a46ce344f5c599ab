package tables

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"tracetui/internal/expr"
	"tracetui/internal/suggest"
	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/calls"
	"tracetui/teval/query"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

var countsTable = definition{
	name: "counts", measures: "events and values",
	instance:   "an event",
	lacks:      "events",
	supported:  always,
	takesEvent: true,
	ofEvents:   true,
	clockless:  true,
	plan:       planCounts,
}

// counting makes an instance of each event that it is asked for.
type counting struct {
	*builder
	set       *query.Set
	condition func(model.Event) bool
}

func planCounts(r *builder) (p plan, err error) {
	types := r.Trace.Types()
	if r.query.Event != "" {
		if types, err = r.lookup(r.query.Event); err != nil {
			return p, err
		}
	}
	c := counting{builder: r, set: &query.Set{
		Keying: query.Keying{By: []string{"event"}, Details: []string{"info"}},
		Ends:   query.Ends{Starts: types, Stops: types, Instant: true},
	}}
	if c.set.Keys, err = c.keys(types); err != nil {
		return p, err
	}
	if c.condition, err = r.Trace.Filter(r.query.If, types...); err != nil {
		return p, err
	}
	if r.query.Value != "" {
		return plan{[]scan.Need{r.Calls.Counters}, c.takeValues}, nil
	}
	return plan{finish: c.count}, nil
}

// keys lets a field called pid or comm mean itself, as in a filter on events, if every type has it.
func (c counting) keys(types []*model.Type) (keys []query.Key, err error) {
	for _, name := range []string{"event", "comm", "pid", "tgid", "prio"} {
		lacks := func(t *model.Type) bool { return t.Field(name) == nil }
		if name != "event" && (len(types) == 0 || slices.ContainsFunc(types, lacks)) {
			continue
		}
		attribute, err := c.Trace.Attribute(name, types...)
		if err != nil {
			return nil, err
		}
		keys = append(keys, query.AttributeKey(c.Trace, name, attribute, query.AtStart))
	}
	keys[0].IDs = func(batch []query.Instance, ids []int64) {
		for i := range batch {
			ids[i] = int64(c.Trace.Event(int(batch[i].StartRow)).TypeID())
		}
	}
	return keys, nil
}

func (c counting) count(ctx context.Context) (*query.Set, error) {
	c.set.Main, c.set.OnlyCounts = "count", true
	c.set.Measures = []query.Measure{{Name: "count", Unit: sheet.Count, Of: func(*query.Instance) sheet.Cell { return sheet.NumberCell(1) }}}
	if c.query.Event != "" || c.condition != nil {
		return c.set, c.choose(ctx, func(model.Event) (int64, bool) { return 0, true })
	}
	c.set.Whole = query.List{Count: c.Trace.Len(), Read: c.readAll}
	c.set.Tally = c.tally
	return c.set, nil
}

// readAll first takes all the pids, in a loop so short that the processor waits for many records at once.
// With query.Instance.Fill, that gains 7% in grouping.
func (c counting) readAll(from int, buffer []query.Instance) int {
	for i := range buffer {
		buffer[i].Item = int32(c.Trace.Event(from + i).PID())
	}
	for i := range buffer {
		e := c.Trace.Event(from + i)
		fillWithEvent(&buffer[i], e, c.Trace.ThreadAt(int(buffer[i].Item), e))
	}
	return len(buffer)
}

func fillWithEvent(in *query.Instance, e model.Event, thread model.Thread) {
	ts, row := e.Time(), int32(e.Row())
	in.Fill(ts, ts, row, row, thread, 0)
}

// tally reads the counts that the types already hold, less the few events that are not a window's own.
func (c counting) tally(context.Context) (count int, rows []query.Tallied) {
	first, end := c.Trace.OwnRows()
	byName := map[string]int64{}
	for _, typ := range c.set.Starts {
		byName[typ.Name()] += int64(typ.Count())
	}
	for _, outside := range [][2]int{{0, first}, {end, c.Trace.Len()}} {
		for row := outside[0]; row < outside[1]; row++ {
			byName[c.Trace.Event(row).Type().Name()]--
		}
	}
	for name, total := range byName {
		rows = append(rows, query.Tallied{ID: name, Name: name, Total: total})
	}
	return end - first, rows
}

// choose makes instances of the events that are of the set's types, meet the condition and have a value.
func (c counting) choose(ctx context.Context, valueOf func(model.Event) (int64, bool)) error {
	wanted := scan.SetOf(c.set.Starts)
	rows, err := c.Trace.Select(ctx, func(e model.Event) bool {
		if !wanted.Has(e) || c.condition != nil && !c.condition(e) {
			return false
		}
		_, ok := valueOf(e)
		return ok
	}, 0, c.Trace.Len())
	c.set.Whole = query.Generated(len(rows), func(i int) (in query.Instance) {
		e := c.Trace.Event(int(rows[i]))
		fillWithEvent(&in, e, e.Thread())
		in.Value, _ = valueOf(e)
		return in
	})
	return err
}

// takeValues makes the statistics those of a numeric field or a marker counter.
func (c counting) takeValues(ctx context.Context) (*query.Set, error) {
	name, counters := c.query.Value, *c.Calls.Counters.Get()
	c.set.Value = sheet.Column{Name: "value", Unit: sheet.Count}
	c.set.Sampled = c.periodsRead()
	counter := slices.IndexFunc(counters, func(k calls.Counter) bool { return k.Name == name })
	if counter >= 0 && !query.HasField(c.set.Starts, name) {
		return c.set, c.takeCounter(ctx, counters[counter])
	}
	field, err := c.Trace.Attribute(name, c.set.Starts...)
	if err != nil && !query.IsWord(name) {
		// An expression is evaluated as on any other table.
		c.set.Value = sheet.Column{}
		return c.count(ctx)
	}
	if err != nil {
		names := c.Trace.AttributeNames(c.set.Starts...)
		for _, counter := range counters {
			names = append(names, counter.Name)
		}
		return nil, suggest.Unknown("field or counter", name, names)
	}
	return c.set, c.takeField(ctx, field)
}

// periodsRead is query.Figures.Sampled for the events whose period the value reads.
func (c counting) periodsRead() map[int]string {
	// A fault in the expression is reported when it is compiled.
	names, _ := expr.Names(c.query.Value)
	var read []*sampledEvent
	for _, typ := range c.set.Starts {
		isPeriod := func(name string) bool { return name[strings.LastIndex(name, ".")+1:] == typ.Period().Name() }
		if typ.Period() != nil && slices.ContainsFunc(names, isPeriod) {
			read = append(read, &sampledEvent{name: onAnyCore(typ.Name()), types: []*model.Type{typ}})
		}
	}
	return sampled(read...)
}

func (c counting) takeCounter(ctx context.Context, counter calls.Counter) error {
	unit, values := counter.Numbers()
	c.set.Value.Unit = unit
	return c.choose(ctx, func(e model.Event) (int64, bool) {
		i, found := slices.BinarySearch(counter.Rows, int32(e.Row()))
		if !found {
			return 0, false
		}
		return values[i], true
	})
}

func (c counting) takeField(ctx context.Context, field *model.Attribute) error {
	value := field.Int
	if unit := query.ScaleOf(c.Trace, c.set.Starts, c.query.Value, field); unit != sheet.Count {
		c.set.Value.Unit = unit
		value = func(e model.Event) (int64, bool) {
			cell := unit.Cell(field.Float(e))
			return cell.Number, cell.Valid
		}
	}
	var unfit atomic.Int64
	err := c.choose(ctx, func(e model.Event) (int64, bool) {
		v, ok := value(e)
		if ok && v >= 0 {
			return v, true
		}
		exact, present := field.Float(e)
		ok = ok && exact < 0
		if present && !ok {
			unfit.Add(1)
		}
		return v, ok
	})
	if n := unfit.Load(); n > 0 {
		c.set.Notes = []string{units.Plural(n, "value") + " left out: too large for the statistics, or not a number"}
	} else if err == nil && c.set.Whole.Count == 0 && field.Kind() >= model.Text {
		return fmt.Errorf("%s is not a number; group by it with --by %[1]s", c.query.Value)
	}
	return err
}
