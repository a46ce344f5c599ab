package query

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tracetui/internal/expr"
	"tracetui/internal/suggest"
	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/sheet"
)

// A Scope gives names their meaning for one set.
type Scope struct {
	Trace *model.Trace
	Table Table
	Set   *Set
	// TraceName is Query.TraceName.
	TraceName string
	// Inside, if set, picks the instances that Query.Within keeps.
	Inside func(*Instance) bool
	// value, if set, replaces Instance.Value in the statistics.
	value *Key
	// inline is Query.Inline.
	inline bool
	// shift is Query.Shift.
	shift int64
	// keepFractions is set while a value is compiled.
	keepFractions bool
}

// TraceKey is the key that names the trace.
const TraceKey = "trace"

// Clock is how the trace's times are read and written.
func (s Scope) Clock() units.Clock { return units.Clock{Ticks: s.Trace.Info().Ticks} }

// CPUOf returns an instance's CPU, or -1.
func (s *Scope) CPUOf(in *Instance) int {
	if s.Set.CPU != nil {
		return s.Set.CPU(in)
	}
	return s.Trace.Event(in.LastRow()).CPU()
}

// Subject returns an instance as it is known outside its table, without a name.
func (s Scope) Subject(in *Instance) Subject {
	return Subject{
		Start: in.Start, Stop: in.Stop, Value: s.valueOf(in), Thread: in.Thread, CPU: s.CPUOf(in),
		Overdue:  s.Set.Overdue != nil && s.Set.Overdue(in),
		OfCPU:    s.Set.OfCPU != nil && s.Set.OfCPU(in),
		StartRow: int(in.StartRow), StopRow: int(in.StopRow), Aside: s.Set.Aside,
	}
}

var errTooManyKeys = fmt.Errorf("more than %d keys", MostKeys)

var errNoStacks = errors.New("this trace has no stacks: record them with tracetui record --stacks, or perf record -g")

// Key finds what a name means: one of the set's keys, a figure of the instance, or a field of its events.
func (s Scope) Key(name string) (Key, error) {
	if name == valueName && s.value != nil {
		return *s.value, nil
	}
	if i := slices.IndexFunc(s.Set.Keys, func(k Key) bool { return k.Name == name }); i >= 0 {
		return s.Set.Keys[i], nil
	}
	if k, found := s.figureKey(name); found {
		return k, nil
	}
	if field, found := strings.CutPrefix(name, "start."); found && s.Set.Starts != nil {
		return s.fieldKey(name, field, AtStart)
	}
	if field, found := strings.CutPrefix(name, "stop."); found && s.Set.Stops != nil {
		return s.fieldKey(name, field, AtStop)
	}
	atStart := HasField(s.Set.Starts, name)
	atStop := HasField(s.Set.Stops, name) && !s.Set.Instant
	switch {
	case atStart && atStop && s.Set.SharesFields && hasRoleField(s.Set.Stops, name):
		return s.sharedKey(name)
	case atStart && atStop:
		return Key{}, fmt.Errorf("both ends have %s: write start.%[1]s or stop.%[1]s", name)
	case atStart:
		return s.fieldKey(name, name, AtStart)
	case atStop:
		return s.fieldKey(name, name, AtStop)
	case name == "stack":
		return Key{}, errNoStacks
	case name == TraceKey:
		k := TextKey(name, func(*Instance) string { return s.TraceName })
		k.IDs = EachID(func(*Instance) int64 { return 0 })
		return k, nil
	}
	if s.Set.Stops != nil {
		if k, err := s.fieldKey(name, name, AtStop); err == nil {
			return k, nil
		}
	}
	return Key{}, suggest.Unknown("key", name, s.Names())
}

// Names lists what an expression may read: KeyNames, and then the keys that are better computed with than grouped by.
func (s Scope) Names() []string {
	names := append(s.KeyNames(), s.Set.ValueColumn().Name, "start_ts", "stop_ts")
	for _, m := range s.Set.Measures {
		if m.ShareOf == 0 {
			names = append(names, m.Name)
		}
	}
	return append(names, TraceKey)
}

// figureKey finds what an instance is, and not which it is: its times, its value and its measures.
func (s Scope) figureKey(name string) (Key, bool) {
	bare := strings.TrimSuffix(strings.TrimSuffix(name, "_ns"), "_ticks")
	value := s.Set.ValueColumn()
	switch {
	case name == "start_ts", name == "ts":
		return Key{Name: name, Unit: sheet.Timestamp, Cell: func(in *Instance) sheet.Cell { return sheet.NumberCell(in.Start + s.shift) }}, true
	case name == "stop_ts":
		return Key{Name: name, Unit: sheet.Timestamp, Cell: func(in *Instance) sheet.Cell { return sheet.NumberCell(in.Stop + s.shift) }}, true
	case bare == value.Name:
		return Key{Name: bare, Unit: value.Unit, Cell: func(in *Instance) sheet.Cell { return sheet.NumberCell(in.Value) }}, true
	case name == "unpaired" && s.Set.Pairing != nil:
		return TextKey(name, unpairedReason), true
	case name == "stack" && s.HasStacks():
		return s.stackKey(), true
	}
	for _, m := range s.Set.Measures {
		if m.Name == bare && m.ShareOf == 0 {
			return Key{Name: bare, Unit: m.Unit, Cell: m.Of}, true
		}
	}
	return Key{}, false
}

func unpairedReason(in *Instance) string {
	switch {
	case in.StartRow == NoRow:
		return "never started"
	case in.StopRow == NoRow:
		return "never stopped"
	}
	return ""
}

// HasField reports whether any of some types has a field.
func HasField(types []*model.Type, name string) bool {
	return slices.ContainsFunc(types, func(t *model.Type) bool { return t.Field(name) != nil })
}

// KeyNames lists the keys that are worth offering, the table's own first.
func (s Scope) KeyNames() []string {
	var names []string
	seen := map[string]bool{}
	offer := func(name string) {
		if !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	offerFields := func(prefix string, types []*model.Type) {
		if s.Set.Instant {
			prefix = ""
		}
		for _, typ := range types {
			for _, field := range typ.Fields() {
				offer(prefix + field.Name())
			}
		}
	}
	for _, name := range s.Set.By {
		offer(name)
	}
	for _, k := range s.Set.Keys {
		if !k.Unlisted {
			offer(k.Name)
		}
	}
	if s.HasStacks() {
		offer("stack")
	}
	offerFields("start.", s.Set.Starts)
	offerFields("stop.", s.Set.Stops)
	return names
}

// Compile returns the test of a filter, which is nil for an empty one, and the keys that it reads.
func (s Scope) Compile(expression string) (test func(*Instance) bool, used []Key, err error) {
	test, err = expr.Compile(expression, s.names(&used))
	return test, used, err
}

// MostKeys bounds the keys of a query.
const MostKeys = 64

// Keys resolves the keys to group by. It passes over "none" and repeats.
func (s Scope) Keys(names []string) (keys []Key, err error) {
	if len(names) > MostKeys {
		return nil, errTooManyKeys
	}
	for _, name := range names {
		if name == "none" || slices.ContainsFunc(keys, func(k Key) bool { return k.Name == name }) {
			continue
		}
		k, err := s.Expression(name)
		if err != nil {
			return nil, err
		}
		keys = append(keys, k)
	}
	return keys, nil
}
