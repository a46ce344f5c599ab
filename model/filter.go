package model

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"tracetui/internal/expr"
	"tracetui/internal/memory"
	"tracetui/internal/parallel"
	"tracetui/internal/store"
	"tracetui/internal/suggest"
	"tracetui/internal/units"
)

// Filter compiles an expression over events, such as
//
//	prev_state == "D" && (prev_prio < 100 || prev_comm ~ "kworker*")
//
// A name that none of the types has is an error; with no types given, all are
// meant. An empty expression gives a nil test.
func (t *Trace) Filter(expression string, types ...*Type) (func(Event) bool, error) {
	if len(types) == 0 {
		types = t.Types()
	}
	return expr.Compile(expression, expr.Scope[Event]{
		Resolve: func(name string) (expr.Operand[Event], error) {
			attribute, err := t.Attribute(name, types...)
			if err != nil {
				return expr.Operand[Event]{}, err
			}
			return attribute.filterOperand(), nil
		},
		Clock: units.Clock{Ticks: t.info.Ticks}, Start: t.info.Start,
	})
}

// Select returns the rows in [from, to) that pass a test, which is run on all cores.
func (t *Trace) Select(ctx context.Context, test func(Event) bool, from, to int) ([]int32, error) {
	const pieceRows = 1 << 16
	found := make([][]int32, parallel.Pieces(to-from, pieceRows))
	err := parallel.Ranges(ctx, to-from, pieceRows, func(piece, first, end int) {
		var rows []int32
		for row := from + first; row < from+end; row++ {
			if test(t.Event(row)) {
				rows = append(rows, int32(row))
			}
		}
		found[piece] = rows
	})
	return memory.Concat(found...), err
}

// An Attribute is what a name means across types of event: a field of theirs,
// or something that all events have, such as cpu or common_comm.
type Attribute struct {
	kind    Kind
	decoded bool
	operand expr.Operand[Event]
	// matchers counts the tests of its text.
	matchers atomic.Int32
}

// filterOperand withholds the text of a plain number, so that comparing it with a word is an error.
func (a *Attribute) filterOperand() expr.Operand[Event] {
	operand := a.operand
	if a.kind < Text && !a.decoded {
		operand.Text = nil
	}
	return operand
}

// Kind is that of the fields of this name; where they differ it is Text.
func (a *Attribute) Kind() Kind { return a.kind }

// IsDecoded reports whether Text may give a name for the number.
func (a *Attribute) IsDecoded() bool { return a.decoded }

// Int returns the value as a number, as Field.Int does.
func (a *Attribute) Int(e Event) (int64, bool) {
	if a.operand.Number == nil {
		return 0, false
	}
	n, ok := a.operand.Number(e)
	if n.Kind == store.Float {
		whole := n.Float()
		return int64(whole), ok && math.Abs(whole) < math.MaxInt64
	}
	return n.Bits, ok
}

// Text returns the value as people read it, as Field.Text does.
func (a *Attribute) Text(e Event) (string, bool) {
	if a.operand.Text != nil {
		return a.operand.Text(e)
	}
	n, ok := a.Int(e)
	return (&Field{}).format(n), ok
}

// Match returns a test of the value's text, which is quicker than calling Text for each event.
func (a *Attribute) Match(match func(string) bool) func(Event) bool {
	if a.operand.Specialize != nil {
		return a.operand.Specialize(match)
	}
	return func(e Event) bool {
		text, ok := a.Text(e)
		return ok && match(text)
	}
}

// Float returns the value of a numeric attribute, whatever its kind.
func (a *Attribute) Float(e Event) (float64, bool) {
	if a.operand.Number == nil {
		return 0, false
	}
	n, ok := a.operand.Number(e)
	return n.Float(), ok
}

// commonNames lists the attributes of every event.
var commonNames = []string{"ts", "cpu", "event", "system", "buffer", "common_pid", "common_comm", "pid", "comm", "tgid", "info", "stack", "symbol", "dso"}

// AttributeNames lists the names that Attribute knows for some types, or for all.
func (t *Trace) AttributeNames(types ...*Type) []string {
	if len(types) == 0 {
		types = t.Types()
	}
	var names []string
	for _, typ := range types {
		for _, field := range typ.listed {
			names = append(names, field.Name())
		}
	}
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return slices.Contains(commonNames, name) })
	return append(names, commonNames...)
}

// Attribute looks up a name for some types of event, or for all. The names ts,
// cpu, event, buffer, common_pid and common_comm are never a field's: write
// field.cpu for that. The other common ones give way to an event's own field.
func (t *Trace) Attribute(name string, types ...*Type) (*Attribute, error) {
	if len(types) == 0 {
		types = t.Types()
	}
	common, reserved := t.common(name)
	if reserved {
		return common, nil
	}
	if own := t.fieldAttribute(name, types, common); own != nil {
		return own, nil
	}
	if element := t.elementAttribute(name, types); element != nil {
		return element, nil
	}
	if common == nil {
		return nil, suggest.Unknown("field", name, t.AttributeNames(types...))
	}
	return common, nil
}
