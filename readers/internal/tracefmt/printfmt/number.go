package printfmt

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"tracetui/internal/store"
)

// A number is a compiled integer expression. Its eval is nil if it could not be
// compiled, and fails on a record that is too short, or on a division by zero.
type number struct {
	eval     func(record []byte) (uint64, bool)
	typ      Type
	constant bool
}

// enums holds the names that kernels before 4.1 leave unresolved in the most used events.
var enums = map[string]uint64{
	"HI_SOFTIRQ": 0, "TIMER_SOFTIRQ": 1, "NET_TX_SOFTIRQ": 2, "NET_RX_SOFTIRQ": 3, "BLOCK_SOFTIRQ": 4,
	"BLOCK_IOPOLL_SOFTIRQ": 5, "IRQ_POLL_SOFTIRQ": 5, "TASKLET_SOFTIRQ": 6, "SCHED_SOFTIRQ": 7, "HRTIMER_SOFTIRQ": 8, "RCU_SOFTIRQ": 9,
	"HRTIMER_NORESTART": 0, "HRTIMER_RESTART": 1, "false": 0, "true": 1, "NULL": 0,
}

func constant(v uint64, typ Type) number {
	return number{func([]byte) (uint64, bool) { return v, true }, typ, true}
}

// folded computes now what needs no record.
func (n number) folded() number {
	if !n.constant {
		return n
	}
	if v, ok := n.eval(nil); ok {
		return constant(v, n.typ)
	}
	return number{}
}

// value returns the value of a constant.
func (n number) value() (uint64, bool) {
	if !n.constant {
		return 0, false
	}
	return n.eval(nil)
}

// then applies a function whose result is wrapped to typ.
func (n number) then(typ Type, apply func(uint64) uint64) number {
	if n.eval == nil {
		return number{}
	}
	return number{func(record []byte) (uint64, bool) {
		v, ok := n.eval(record)
		return typ.wrap(apply(v)), ok
	}, typ, n.constant}.folded()
}

func same(v uint64) uint64 { return v }

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func (e *Env) number(n *node) number {
	switch n.kind {
	case literalNode:
		return e.literal(token(n.text))
	case nameNode:
		if v, known := enums[n.text]; known {
			return constant(v, cInt)
		}
	case fieldNode:
		return e.load(e.field(n.text))
	case indexNode:
		return e.element(e.array(n.args[0]), e.number(n.args[1]))
	case castNode:
		return e.cast(n.text, e.number(n.args[0]))
	case sizeofNode:
		return e.sizeof(n)
	case unaryNode:
		return e.unary(n.text, n.args[0])
	case binaryNode:
		return combine(n.text, e.number(n.args[0]), e.number(n.args[1]))
	case choiceNode:
		return choose(e.number(n.args[0]), e.number(n.args[1]), e.number(n.args[2]))
	case callNode:
		return e.numberCall(n)
	}
	return number{}
}

func (e *Env) literal(t token) number {
	if t.isChar() {
		if text := t.unquote(); len(text) == 1 {
			return constant(uint64(text[0]), cInt)
		}
		return number{}
	}
	digits := strings.TrimRight(string(t), "uUlL")
	v, err := strconv.ParseUint(digits, 0, 64)
	if err != nil {
		return number{}
	}
	suffix := strings.ToLower(string(t[len(digits):]))
	typ, decimal := Type{Size: 4, Signed: !strings.Contains(suffix, "u")}, digits[0] != '0'
	if strings.Contains(suffix, "ll") || v > math.MaxUint32 || v > math.MaxInt32 && typ.Signed && decimal {
		typ.Size = 8
	} else if strings.Contains(suffix, "l") {
		typ.Size = e.LongSize
	}
	typ.Signed = typ.Signed && v>>(8*typ.Size-1) == 0
	return constant(v, typ)
}

func (e *Env) load(f *store.Field) number {
	if f == nil || f.Kind == store.Text || f.Kind == store.Array {
		return number{}
	}
	at, typ, bigEndian := f.Offset, Type{Size: f.Size, Signed: f.Kind == store.Int}, f.BigEndian
	n := number{typ: typ, eval: func(record []byte) (uint64, bool) {
		if at+typ.Size > len(record) {
			return 0, false
		}
		return typ.wrap(unsigned(record[at:at+typ.Size], bigEndian)), true
	}}
	if repair := e.Repairs[f.Name]; repair != nil {
		return n.then(typ, repair)
	}
	return n
}

// unsigned reads an integer of 1, 2, 4 or 8 bytes.
func unsigned(b []byte, bigEndian bool) (v uint64) {
	switch len(b) {
	case 8:
		v = binary.LittleEndian.Uint64(b)
	case 4:
		v = uint64(binary.LittleEndian.Uint32(b))
	case 2:
		v = uint64(binary.LittleEndian.Uint16(b))
	default:
		return uint64(b[0])
	}
	if bigEndian {
		return bits.ReverseBytes64(v) >> (64 - 8*len(b))
	}
	return v
}

func (e *Env) element(a array, index number) number {
	if a.bytes == nil || index.eval == nil {
		return number{}
	}
	size := uint64(a.elem.Size)
	return number{typ: a.elem, eval: func(record []byte) (uint64, bool) {
		b, found := a.bytes(record)
		i, ok := index.eval(record)
		if !found || !ok || i >= uint64(len(b))/size {
			return 0, false
		}
		return a.elem.wrap(unsigned(b[i*size:][:size], e.BigEndian)), true
	}}
}

// cast passes a value through a type that only the kernel knew.
func (e *Env) cast(name string, operand number) number {
	switch typ, known := ParseType(name, e.LongSize); {
	case !known:
		return operand
	case typ.Bool:
		return operand.then(typ, func(v uint64) uint64 { return truth(v != 0) })
	default:
		return operand.then(typ, same)
	}
}

func (e *Env) sizeof(n *node) number {
	size := 0
	if len(n.args) == 0 {
		if typ, known := ParseType(n.text, e.LongSize); known {
			size = typ.Size
		}
	} else if f := e.field(n.args[0].text); f != nil && n.args[0].kind == fieldNode {
		size = f.Size
	} else {
		size = e.number(n.args[0]).typ.Size
	}
	if size == 0 {
		return number{}
	}
	return constant(uint64(size), Type{Size: e.LongSize})
}

func (e *Env) unary(operator string, n *node) number {
	if operator == "*" {
		return e.element(e.array(n), constant(0, cInt))
	}
	switch operand := e.number(n); operator {
	case "+":
		return operand
	case "-":
		return operand.then(operand.typ.promoted(), func(v uint64) uint64 { return -v })
	case "~":
		return operand.then(operand.typ.promoted(), func(v uint64) uint64 { return ^v })
	case "!":
		return operand.then(cInt, func(v uint64) uint64 { return truth(v == 0) })
	}
	return number{}
}

func (e *Env) numberCall(n *node) number {
	const nanosPerSecond = 1_000_000_000
	if len(n.args) == 0 {
		return number{}
	}
	swap := func(size int) number {
		return e.number(n.args[0]).then(Type{Size: size}, func(v uint64) uint64 { return bits.ReverseBytes64(v) >> (64 - 8*size) })
	}
	switch n.text {
	case "__builtin_expect":
		return e.number(n.args[0])
	case "__builtin_constant_p":
		return constant(0, cInt)
	case "__fswab16", "__builtin_bswap16":
		return swap(2)
	case "__fswab32", "__builtin_bswap32":
		return swap(4)
	case "__fswab64", "__builtin_bswap64":
		return swap(8)
	case "__print_ns_to_secs":
		return e.number(n.args[0]).then(Type{Size: 8}, func(v uint64) uint64 { return v / nanosPerSecond })
	case "__print_ns_without_secs":
		return e.number(n.args[0]).then(Type{Size: 4}, func(v uint64) uint64 { return v % nanosPerSecond })
	case "__get_dynamic_array_len", "__get_rel_dynamic_array_len":
		if f := e.field(n.args[0].text); f != nil {
			return number{typ: Type{Size: 4}, eval: func(record []byte) (uint64, bool) {
				b, ok := f.Bytes(record)
				return uint64(len(b)), ok
			}}
		}
	}
	return number{}
}
