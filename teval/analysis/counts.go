package analysis

import (
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"tracetui/internal/schedule"
	"tracetui/internal/suggest"
	"tracetui/internal/units"
	"tracetui/model"
)

var countsTable = definition{
	name: "counts", measures: "events and values",
	instance: "an event",
	needs:    "events", supported: func(*Analyzer) bool { return true },
	build: func(b *build) (*set, error) {
		types := b.trace.Types()
		if b.query.Event != "" {
			var err error
			if types, err = b.lookup(b.query.Event); err != nil {
				return nil, err
			}
		}
		s := &set{by: []string{"event"}, starts: types, stops: types, instant: true, threadless: true, details: []string{"info"}}
		var err error
		if s.keys, err = b.countKeys(types); err != nil {
			return nil, err
		}
		c := counting{build: b, set: s}
		if c.condition, err = b.trace.Filter(b.query.If, types...); err != nil {
			return nil, err
		}
		if b.query.Value != "" {
			return s, c.takeValues()
		}
		s.plain, s.main = true, "count"
		s.measures = []measure{{name: "count", unit: Count, of: func(*instance) Cell { return NumberCell(1) }}}
		if b.query.Event == "" && c.condition == nil {
			s.whole = generated(b.trace.Len(), func(row int) instance { return c.instance(row) })
			return s, nil
		}
		return s, c.choose(func(model.Event) bool { return true })
	},
}

// lookup returns the types that a user's name selects.
func (a *Analyzer) lookup(name string) ([]*model.Type, error) {
	if types := a.trace.Lookup(name); types != nil {
		return types, nil
	}
	var names []string
	for _, typ := range a.trace.Types() {
		names = append(names, typ.Name())
	}
	return nil, suggest.Unknown("event", name, names)
}

// countKeys lets a field called pid or comm mean itself, as in a filter on events, if every type has it.
func (b *build) countKeys(types []*model.Type) (keys []key, err error) {
	for _, name := range append([]string{"event"}, threadKeys...) {
		lacks := func(t *model.Type) bool { return t.Field(name) == nil }
		if name == "event" || name != "cpu" && len(types) > 0 && !slices.ContainsFunc(types, lacks) {
			attribute, err := b.trace.Attribute(name, types...)
			if err != nil {
				return nil, err
			}
			keys = append(keys, b.attributeKey(name, attribute, func(in *instance) int32 { return in.startRow }))
		}
	}
	// Every count is by event unless asked otherwise, so that key goes straight to the name.
	keys[0].cell = func(in *instance) Cell { return TextCell(b.trace.Event(int(in.startRow)).Type().Name()) }
	return keys, nil
}

type counting struct {
	*build
	set       *set
	condition func(model.Event) bool
}

func (c counting) instance(row int) instance {
	e := c.trace.Event(row)
	return instance{e.Time(), e.Time(), int32(row), int32(row), model.NoThread, 0}
}

// choose makes instances of the events that are of the set's types, meet the condition and pass a test.
func (c counting) choose(test func(model.Event) bool) error {
	wanted := schedule.SetOf(c.set.starts)
	rows, err := c.trace.Select(c.ctx, func(e model.Event) bool {
		return wanted.Has(e) && (c.condition == nil || c.condition(e)) && test(e)
	}, 0, c.trace.Len())
	c.set.whole = generated(len(rows), func(i int) instance { return c.instance(int(rows[i])) })
	return err
}

// takeValues makes the statistics those of a numeric field or a marker counter.
func (c counting) takeValues() error {
	s, name := c.set, c.query.Value
	s.valueName, s.valueUnit = "value", Count
	if i := slices.IndexFunc(c.Counters(), func(k Counter) bool { return k.Name == name }); i >= 0 && !hasField(s.starts, name) {
		counter := c.Counters()[i]
		s.value = func(in *instance) int64 {
			i, _ := slices.BinarySearch(counter.Rows, in.startRow)
			return counter.Values[i]
		}
		return c.choose(func(e model.Event) bool {
			_, found := slices.BinarySearch(counter.Rows, int32(e.Row()))
			return found
		})
	}
	field, err := c.trace.Attribute(name, s.starts...)
	if err != nil {
		names := c.trace.AttributeNames(s.starts...)
		for _, counter := range c.Counters() {
			names = append(names, counter.Name)
		}
		return suggest.Unknown("field or counter", name, names)
	}
	value := field.Int
	if field.Kind() == model.Float {
		s.valueUnit = Decimal
		value = func(e model.Event) (int64, bool) {
			v, ok := field.Float(e)
			return int64(math.Round(v * million)), ok && math.Abs(v*million) < math.MaxInt64
		}
	}
	s.value = func(in *instance) int64 {
		v, _ := value(c.trace.Event(int(in.startRow)))
		return v
	}
	var unfit atomic.Int64
	err = c.choose(func(e model.Event) bool {
		v, ok := value(e)
		exact, present := field.Float(e)
		if ok = ok && (v >= 0 || exact < 0); present && !ok {
			unfit.Add(1)
		}
		return ok
	})
	if n := unfit.Load(); n > 0 {
		s.notes = []string{units.Plural(n, "value") + " left out: too large for the statistics, or not a number"}
	} else if s.whole.count == 0 && field.Kind() >= model.Text {
		return fmt.Errorf("%s is not a number; group by it with --by %[1]s", name)
	}
	return err
}
