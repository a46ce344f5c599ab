package model

import (
	"math"
	"strings"
	"sync"

	"tracetui/internal/expr"
	"tracetui/internal/store"
)

func numberAttribute(unit expr.Unit, get func(Event) (int64, bool)) *Attribute {
	return &Attribute{kind: Int, operand: expr.Operand[Event]{Unit: unit, Number: func(e Event) (expr.Number, bool) {
		n, ok := get(e)
		return expr.Number{Bits: n}, ok
	}}}
}

func textAttribute(get func(Event) string) *Attribute {
	return &Attribute{kind: Text, operand: expr.Operand[Event]{Text: func(e Event) (string, bool) { return get(e), true }}}
}

// common returns an attribute of all events, and whether a field of that name is hidden by it.
func (t *Trace) common(name string) (a *Attribute, reserved bool) {
	switch name {
	case "ts":
		return numberAttribute(expr.Timestamp, func(e Event) (int64, bool) { return e.Time(), true }), true
	case "cpu":
		return numberAttribute(expr.Count, func(e Event) (int64, bool) { return int64(e.CPU()), e.CPU() != store.NoCPU }), true
	case "buffer":
		return textAttribute(Event.Buffer), true
	case "event":
		a = textAttribute(func(e Event) string { return e.Type().Name() })
		a.operand.Specialize = t.matchTypes
		return a, true
	case "common_pid", "pid":
		return numberAttribute(expr.Count, func(e Event) (int64, bool) { return int64(e.PID()), true }), name != "pid"
	case "common_comm", "comm":
		return textAttribute(Event.Comm), name != "comm"
	case "system":
		return textAttribute(func(e Event) string { return e.Type().System() }), false
	case "tgid":
		return numberAttribute(expr.Count, func(e Event) (int64, bool) {
			tgid, ok := t.TGID(e.Thread())
			return int64(tgid), ok
		}), false
	case "info":
		a = textAttribute(func(e Event) string { return string(e.AppendText(nil)) })
		a.operand.Specialize = a.matchOncePerRecord
		return a, false
	case "stack":
		return t.stackAttribute(), false
	case "symbol":
		return t.innermostAttribute(func(f Frame) string { return f.Symbol }), false
	case "dso":
		return t.innermostAttribute(func(f Frame) string { return f.Object }), false
	}
	return nil, false
}

// matchTypes tests each type once, and lets a name with a system or a base class select it too.
func (t *Trace) matchTypes(match func(string) bool) func(Event) bool {
	// A test that passes a name no event can have is a negation, which every name of a type must pass.
	negated := match("\x00") && match("\xff")
	matches := make([]bool, len(t.types))
	for id, typ := range t.types {
		matches[id] = match(typ.Name())
		for _, alias := range typ.described.Bases {
			if match(alias) != negated {
				matches[id] = !negated
			}
		}
		// A pattern such as "sched*" is meant for names, so the long form counts only if it needs its colon.
		if long := typ.System() + ":" + typ.Name(); match(long) != negated && match(typ.System()+"_"+typ.Name()) == negated {
			matches[id] = !negated
		}
	}
	return func(e Event) bool { return matches[e.TypeID()] }
}

// matchOncePerRecord spares wording again the events that repeat.
func (a *Attribute) matchOncePerRecord(match func(string) bool) func(Event) bool {
	test := func(e Event) bool {
		text, ok := a.operand.Text(e)
		return ok && match(text)
	}
	// A filter may have thousands of terms, and the cache of each takes half a megabyte.
	const mostRemembering = 16
	if a.matchers.Add(1) > mostRemembering {
		return test
	}
	known := new(matchCache)
	return func(e Event) bool { return known.of(e.record(), func() bool { return test(e) }) }
}

// stackAttribute is an event's stack in folded form: "main;run;read".
func (t *Trace) stackAttribute() *Attribute {
	var folded sync.Map
	return &Attribute{kind: Text, operand: expr.Operand[Event]{Text: func(e Event) (string, bool) {
		stack := e.Stack()
		text, known := folded.Load(stack)
		if !known {
			text, _ = folded.LoadOrStore(stack, t.Folded(stack))
		}
		return text.(string), stack != NoStack
	}}}
}

// innermostAttribute is a part of the frame in which an event happened.
func (t *Trace) innermostAttribute(part func(Frame) string) *Attribute {
	return &Attribute{kind: Text, operand: expr.Operand[Event]{Text: func(e Event) (string, bool) {
		stack := e.Stack()
		if stack == NoStack {
			return "", false
		}
		frame, _ := t.Innermost(stack)
		return part(frame), true
	}}}
}

// fieldAttribute joins the fields of one name. Types that lack it use the fallback, if there is one.
func (t *Trace) fieldAttribute(name string, types []*Type, fallback *Attribute) *Attribute {
	name = strings.TrimPrefix(name, "field.")
	fields := make([]*Field, len(t.types))
	var a *Attribute
	numeric := false
	for _, typ := range types {
		f := typ.Field(name)
		if fields[typ.id] = f; f == nil {
			continue
		}
		switch {
		case a == nil:
			a = &Attribute{kind: f.Kind()}
		case a.kind != f.Kind() && (a.kind >= Float || f.Kind() >= Float):
			a.kind = Text
		}
		a.decoded = a.decoded || f.IsDecoded()
		numeric = numeric || f.IsNumber()
	}
	if a == nil {
		return nil
	}
	var otherwise expr.Operand[Event]
	if fallback != nil {
		otherwise = fallback.operand
		a.operand.Unit = otherwise.Unit
	}
	a.operand.Text = func(e Event) (string, bool) {
		f := fields[e.TypeID()]
		if f == nil && fallback != nil {
			return fallback.Text(e)
		}
		return f.Text(e)
	}
	if fallback == nil {
		a.operand.Specialize = a.matchOncePerRecord
	}
	if numeric || otherwise.Number != nil {
		a.operand.Number = func(e Event) (expr.Number, bool) {
			f := fields[e.TypeID()]
			if f == nil && otherwise.Number != nil {
				return otherwise.Number(e)
			}
			return f.number(e)
		}
	}
	return a
}

func (f *Field) number(e Event) (expr.Number, bool) {
	switch {
	case f == nil:
		return expr.Number{}, false
	case f.Kind() == Float:
		v, ok := f.Float(e)
		return expr.Number{Bits: int64(math.Float64bits(v)), Kind: store.Float}, ok
	case f.Kind() == Text:
		n, ok := f.Int(e)
		return expr.Number{Bits: n}, ok
	}
	n, ok := f.Int(e)
	return expr.Number{Bits: n, Kind: f.described.Kind}, ok
}
