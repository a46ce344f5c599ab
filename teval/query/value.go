package query

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync/atomic"

	"tracetui/internal/store"
	"tracetui/internal/units"
	"tracetui/teval/sheet"
)

// valueName is the key and the column of Query.Value.
const valueName = "value"

// withValue returns the scope in which statistics are of an expression. Keys still see each instance as its table made it.
func (s Scope) withValue(source string) (Scope, error) {
	if source == "" || s.Set.Value.Name == valueName {
		// The table has taken the value itself.
		return s, nil
	}
	value, err := s.ValueKey(source)
	s.value = &value
	return s, err
}

// ValueKey compiles an expression whose values can be added up.
func (s Scope) ValueKey(source string) (Key, error) {
	s.value, s.keepFractions = nil, true
	k, err := s.Expression(strings.TrimSpace(source))
	if err != nil {
		return k, err
	}
	operand := k.FilterOperand()
	if operand.Number == nil {
		return k, fmt.Errorf("%s is not a number; group by it with --by %[1]s", source)
	}
	value := Key{Name: valueName, Needs: k.Needs, Notes: k.Notes}
	value.Unit, value.Cell = quantities(operand)
	switch {
	case operand.Kind == store.Float:
		value.Unit, value.exact = cmp.Or(sheetUnits[operand.Unit], sheet.Decimal), floatOf(operand)
	case k.Unit == sheet.Bytes:
		value.Unit = sheet.Bytes
	case value.Unit == sheet.Timestamp:
		// A total of times is no time.
		value.Unit = sheet.Count
	}
	return value, nil
}

// ValueColumn says what statistics are taken of.
func (s *Scope) ValueColumn() sheet.Column {
	if s.value != nil {
		return sheet.Column{Name: valueName, Unit: s.value.Unit}
	}
	return s.Set.ValueColumn()
}

func (s *Scope) valueOf(in *Instance) int64 {
	if s.value != nil {
		return s.value.Cell(in).Number
	}
	return in.Value
}

// withoutRepeats returns a set that has each thing once, as statistics need: a sample, and not each of its frames.
func withoutRepeats(ctx context.Context, set *Set) *Set {
	var kept []int32
	for index := 0; index < set.Whole.Count && ctx.Err() == nil; index++ {
		if set.Parent(index) < 0 {
			kept = append(kept, int32(index))
		}
	}
	once := *set
	once.Parent, once.Repeated = nil, false
	once.Whole = List{len(kept), func(from int, buffer []Instance) int {
		for i := range buffer {
			set.Whole.Read(int(kept[from+i]), buffer[i:i+1])
		}
		return len(buffer)
	}}
	return &once
}

// A selection is the tests that an instance must pass besides the filter.
type selection struct {
	valueless atomic.Int64
}

// test joins a filter, which may be nil, with ending in the trace's own time, being inside another table and having a value.
func (sel *selection) test(s Scope, filter func(*Instance) bool) func(*Instance) bool {
	window := s.Trace.Window()
	if s.Inside == nil && s.value == nil && !window.IsPart() {
		return filter
	}
	return func(in *Instance) bool {
		if !window.Owns(in.Stop) || s.Inside != nil && !s.Inside(in) || filter != nil && !filter(in) {
			return false
		}
		if s.value != nil && !s.value.Cell(in).Valid {
			sel.valueless.Add(1)
			return false
		}
		return true
	}
}

func (sel *selection) notes(q Query) []string {
	if n := sel.valueless.Load(); n > 0 {
		return []string{units.Plural(n, "instance") + " left out, for which " + q.Value + " has no value"}
	}
	return nil
}
