package ftracetext

import (
	"bytes"
	"math"
	"slices"

	"tracetui/internal/linux"
	"tracetui/internal/store"
	"tracetui/readers/internal/lines"
)

// A rule says what a field's values do not show by themselves.
type rule struct {
	kind    store.Kind
	hasKind bool
	// convert turns a printed value into what the binary formats hold.
	convert func(rec *Record, value []byte) []byte
	// label is called at the end, if the values are numbers, for the field's Label.
	label func(r *Bodies) func(int64) string
}

type rules map[string]rule

var (
	asText      = rule{kind: store.Text, hasKind: true}
	asPointer   = rule{kind: store.Pointer, hasKind: true}
	asUnsigned  = rule{kind: store.Uint, hasKind: true}
	asDevice    = rule{kind: store.Uint, hasKind: true, convert: deviceNumber}
	asResult    = rule{kind: store.Int, hasKind: true, convert: signedResult}
	asHexTime   = rule{kind: store.Int, hasKind: true, convert: fromHex}
	asSymbol    = rule{convert: func(_ *Record, value []byte) []byte { return bareSymbol(value) }}
	asState     = rule{convert: taskState, label: func(r *Bodies) func(int64) string { return r.states.Label("") }}
	asSoftirq   = rule{convert: softirqVector, label: func(r *Bodies) func(int64) string { return new(r.actions).name }}
	asSeconds   = rule{kind: store.Uint, hasKind: true, convert: fromSeconds}
	asContext   = rule{convert: contextNumber, label: func(*Bodies) func(int64) string { return contextName }}
	asVector    = rule{label: func(r *Bodies) func(int64) string { return new(r.actions).name }}
	asLockFlags = rule{label: func(*Bodies) func(int64) string { return linux.LockFlags }}
)

// bareSymbol drops the offset, module, address or arguments that may follow a symbol.
func bareSymbol(value []byte) []byte {
	c := cursor{text: value}
	if c.accept("(0x") { // all that report -R has without kernel symbols
		c.while(isHex)
		return value[1:c.at]
	}
	if symbol := c.while(func(b byte) bool { return !lines.IsBlank(b) && b != '+' && b != '/' && b != '(' }); len(symbol) > 0 {
		return symbol
	}
	return value
}

// deviceNumber turns "major,minor" or "major:minor" into the kernel's dev_t.
func deviceNumber(rec *Record, value []byte) []byte {
	const minorBits = 20
	c := cursor{text: value}
	major, ok := c.number(math.MaxInt32)
	if ok && (c.accept(",") || c.accept(":")) {
		if minor, ok := c.number(1<<minorBits - 1); ok && c.done() {
			return rec.decimal(major<<minorBits | minor)
		}
	}
	return value
}

// signedResult restores the sign of an error that a 32-bit kernel printed in hex.
func signedResult(rec *Record, value []byte) []byte {
	const maxErrno = 4095
	n, ok := parseInt(value, false)
	if !ok || !hasPrefix(value, "0x") {
		return value
	}
	rec.bodies.wideLong = rec.bodies.wideLong || uint64(n) > math.MaxUint32
	if !rec.bodies.wideLong && n > math.MaxUint32-maxErrno {
		return rec.decimal(int64(int32(n)))
	}
	return value
}

func fromHex(rec *Record, value []byte) []byte {
	if n, ok := parseInt(value, true); ok {
		return rec.decimal(n)
	}
	return value
}

// fromSeconds turns "12.000000345" into nanoseconds.
func fromSeconds(rec *Record, value []byte) []byte {
	c := cursor{text: value}
	if time, ok := c.seconds(); ok {
		return rec.decimal(time)
	}
	return value
}

// timerlatContexts are in the order of their numbers.
var timerlatContexts = []string{"irq", "thread", "user-ret"}

func contextNumber(rec *Record, value []byte) []byte {
	if i := slices.Index(timerlatContexts, string(value)); i >= 0 {
		return rec.decimal(int64(i))
	}
	return value
}

func contextName(context int64) string {
	if uint64(context) < uint64(len(timerlatContexts)) {
		return timerlatContexts[context]
	}
	return ""
}

// softirqActions has the names that the text gives. report -R prints only the vector.
type softirqActions [16]string

func (a *softirqActions) name(vec int64) string {
	if uint64(vec) < uint64(len(a)) && a[vec] != "" {
		return a[vec]
	}
	return linux.Softirq(vec)
}

// softirqVector takes "9 [action=RCU]" apart, and learns the kernel's own name for the vector.
func softirqVector(rec *Record, value []byte) []byte {
	c, actions := cursor{text: value}, &rec.bodies.actions
	vec, known := c.number(int64(len(actions) - 1))
	isOld := c.accept(" action=")
	if known && (isOld || c.accept(" [action=")) {
		if action := c.while(isWord); (isOld || c.accept("]")) && actions[vec] != string(action) {
			actions[vec] = string(action)
		}
	}
	digits, _, _ := bytes.Cut(value, []byte(" "))
	return digits
}
