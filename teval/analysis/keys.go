package analysis

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"tracetui/internal/expr"
	"tracetui/internal/store"
	"tracetui/internal/suggest"
	"tracetui/model"
)

// A key is something that instances can be grouped and filtered by.
type key struct {
	name string
	unit Unit
	cell func(*instance) Cell
	// operand, if set, replaces the one that is made from cell.
	operand *expr.Operand[*instance]
}

func textKey(name string, text func(*instance) string) key {
	return key{name: name, unit: Text, cell: func(in *instance) Cell { return TextCell(text(in)) }}
}

// eventKey reads a key from an instance's start event, or from its stop event if that is all it has.
func (a *Analyzer) eventKey(name string, unit Unit, cell func(model.Event) Cell) key {
	return key{name: name, unit: unit, cell: func(in *instance) Cell { return cell(a.firstEvent(in)) }}
}

func (a *Analyzer) firstEvent(in *instance) model.Event {
	if in.startRow == noRow {
		return a.trace.Event(int(in.stopRow))
	}
	return a.trace.Event(int(in.startRow))
}

func lastRow(in *instance) int { return int(max(in.startRow, in.stopRow)) }

// A scope gives names their meaning for one set.
type scope struct {
	*Analyzer
	set *set
}

var threadKeys = []string{"comm", "pid", "tgid", "cpu", "prio"}

func (s scope) cpuOf(in *instance) int {
	if s.set.cpu != nil {
		return s.set.cpu(in)
	}
	return s.trace.Event(lastRow(in)).CPU()
}

func (s scope) threadOf(in *instance) model.Thread {
	if s.set.threadless {
		return s.firstEvent(in).Thread()
	}
	return in.thread
}

func (s scope) threadKey(name string) (key, bool) {
	k := key{name: name, unit: ID}
	switch name {
	case "comm":
		return textKey(name, func(in *instance) string { return s.trace.Name(s.threadOf(in), lastRow(in)) }), true
	case "pid":
		k.cell = func(in *instance) Cell { return pidCell(s.trace, s.threadOf(in)) }
	case "tgid":
		k.cell = func(in *instance) Cell {
			tgid, known := s.trace.TGID(s.threadOf(in))
			return maybe(int64(tgid), known)
		}
	case "cpu":
		k.cell = func(in *instance) Cell {
			cpu := s.cpuOf(in)
			return maybe(int64(cpu), cpu >= 0)
		}
	case "prio":
		k.cell = func(in *instance) Cell { return maybe(s.schedule.Priority(s.threadOf(in), in.start)) }
	}
	return k, k.cell != nil
}

// ownKey finds what an instance is, and not which it is: its times, its value and its measures.
func (s scope) ownKey(name string) (key, bool) {
	for _, k := range s.set.keys {
		if k.name == name {
			return k, true
		}
	}
	bare := strings.TrimSuffix(strings.TrimSuffix(name, "_ns"), "_ticks")
	switch value := s.set.valueColumn(); {
	case name == "start_ts", name == "ts":
		return key{name: name, unit: Timestamp, cell: func(in *instance) Cell { return NumberCell(in.start) }}, true
	case name == "stop_ts":
		return key{name: name, unit: Timestamp, cell: func(in *instance) Cell { return NumberCell(in.stop) }}, true
	case bare == value.Name:
		return key{name: bare, unit: value.Unit, cell: func(in *instance) Cell { return NumberCell(s.set.valueOf(in)) }}, true
	case name == "unpaired" && s.set.pairing != nil:
		return textKey(name, unpairedReason), true
	case name == "stack" && s.hasStacks():
		return s.stackKey(), true
	}
	for _, m := range s.set.measures {
		if m.name == bare && m.shareOf == 0 {
			return key{name: bare, unit: m.unit, cell: m.of}, true
		}
	}
	return key{}, false
}

func unpairedReason(in *instance) string {
	switch {
	case in.startRow == noRow:
		return "never started"
	case in.stopRow == noRow:
		return "never stopped"
	}
	return ""
}

func (s scope) key(name string) (key, error) {
	if k, found := s.ownKey(name); found {
		return k, nil
	}
	if k, found := s.threadKey(name); found {
		return k, nil
	}
	if field, found := strings.CutPrefix(name, "start."); found && s.set.starts != nil {
		return s.fieldKey(name, field, false)
	}
	if field, found := strings.CutPrefix(name, "stop."); found && s.set.stops != nil {
		return s.fieldKey(name, field, true)
	}
	switch atStart, atStop := hasField(s.set.starts, name), hasField(s.set.stops, name) && !s.set.instant; {
	case atStart && atStop:
		return key{}, fmt.Errorf("both ends have %s: write start.%[1]s or stop.%[1]s", name)
	case atStart || atStop:
		return s.fieldKey(name, name, atStop)
	}
	if s.set.stops != nil && name != "stack" {
		if k, err := s.fieldKey(name, name, true); err == nil {
			return k, nil
		}
	}
	if name == "stack" {
		return key{}, fmt.Errorf("this trace has no stacks: record them with trace-cmd record -T, or perf record -g")
	}
	return key{}, suggest.Unknown("key", name, append(s.names(), s.set.valueColumn().Name, "start_ts", "stop_ts"))
}

func hasField(types []*model.Type, name string) bool {
	return slices.ContainsFunc(types, func(t *model.Type) bool { return t.Field(name) != nil })
}

// names lists the keys that are worth offering, the table's own first.
func (s scope) names() []string {
	names := slices.Clone(s.set.by)
	for _, k := range s.set.keys {
		names = append(names, k.name)
	}
	names = append(names, threadKeys...)
	if s.hasStacks() {
		names = append(names, "stack")
	}
	for _, end := range []struct {
		prefix string
		types  []*model.Type
	}{{"start.", s.set.starts}, {"stop.", s.set.stops}} {
		for _, typ := range end.types {
			for _, field := range typ.Fields() {
				if !s.set.instant {
					names = append(names, end.prefix+field.Name())
				} else {
					names = append(names, field.Name())
				}
			}
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(name string) bool {
		defer func() { seen[name] = true }()
		return seen[name]
	})
}

// filterOperand gives a missing text as "", so that the row of instances without one can be selected.
func (k key) filterOperand() expr.Operand[*instance] {
	if k.operand != nil {
		return *k.operand
	}
	if k.unit == Text {
		return expr.Operand[*instance]{Text: func(in *instance) (string, bool) { return k.cell(in).Text, true }}
	}
	kind := store.Int
	if k.unit == Unsigned || k.unit == Address {
		kind = store.Uint
	}
	return expr.Operand[*instance]{
		Unit: map[Unit]expr.Unit{Duration: expr.Duration, Timestamp: expr.Timestamp}[k.unit],
		Number: func(in *instance) (expr.Number, bool) {
			cell := k.cell(in)
			if k.unit == Decimal {
				return expr.Number{Bits: int64(math.Float64bits(float64(cell.Number) / million)), Kind: store.Float}, cell.Valid
			}
			return expr.Number{Bits: cell.Number, Kind: kind}, cell.Valid
		},
	}
}

func (s scope) compile(expression string) (func(*instance) bool, error) {
	return expr.Compile(expression, expr.Scope[*instance]{
		Resolve: func(name string) (expr.Operand[*instance], error) {
			k, err := s.key(name)
			return k.filterOperand(), err
		},
		Clock: s.clock, Start: s.trace.Info().Start,
	})
}
