package unwind

// The DW_OP operations that call frame information uses: for PLT stubs, signal frames, realigned stacks and some assembly code.
const (
	opDeref        = 0x06
	opConst1u      = 0x08
	opConst8s      = 0x0f
	opConstu       = 0x10
	opConsts       = 0x11
	opDup          = 0x12
	opDrop         = 0x13
	opOver         = 0x14
	opSwap         = 0x16
	opAnd          = 0x1a
	opMinus        = 0x1c
	opMul          = 0x1e
	opNeg          = 0x1f
	opNot          = 0x20
	opOr           = 0x21
	opPlus         = 0x22
	opPlusConstant = 0x23
	opShl          = 0x24
	opShr          = 0x25
	opShra         = 0x26
	opXor          = 0x27
	opEq           = 0x29
	opGe           = 0x2a
	opGt           = 0x2b
	opLe           = 0x2c
	opLt           = 0x2d
	opNe           = 0x2e
	opLit0         = 0x30
	opLit31        = 0x4f
	opBreg0        = 0x70
	opBreg31       = 0x8f
	opBregx        = 0x92
	opNop          = 0x96
)

// maxExpression bounds an expression's bytes. It has no branches, so that bounds its time.
const maxExpression = 256

// An evaluation is a DWARF expression being worked out.
type evaluation struct {
	cursor
	values [16]uint64
	depth  int
}

func (e *evaluation) push(v uint64) {
	if e.depth == len(e.values) {
		e.bad = true
		return
	}
	e.values[e.depth] = v
	e.depth++
}

func (e *evaluation) pop() uint64 {
	if e.depth == 0 {
		e.bad = true
		return 0
	}
	e.depth--
	return e.values[e.depth]
}

func (e *evaluation) pushKnown(v uint64, known bool) {
	e.bad = e.bad || !known
	e.push(v)
}

// evaluate works out an expression in the walker's frame. That for a register starts with the CFA.
func (w *Walker) evaluate(expression []byte, cfa uint64) (uint64, bool) {
	e := evaluation{cursor: cursor{data: expression, bad: len(expression) > maxExpression}}
	e.push(cfa)
	for e.more() {
		switch op := e.u8(); {
		case op == opDeref:
			e.pushKnown(w.word(e.pop()))
		case op >= opBreg0 && op <= opBreg31:
			value, known := w.registers.get(op - opBreg0)
			e.pushKnown(value+e.sleb(), known)
		case op == opBregx:
			value, known := w.registers.get(column(e.uleb()))
			e.pushKnown(value+e.sleb(), known)
		case op >= opLit0 && op <= opLit31:
			e.push(uint64(op - opLit0))
		case op >= opConst1u && op <= opConst8s && op%2 == 0:
			e.push(e.unsigned(1 << ((op - opConst1u) / 2)))
		case op >= opConst1u && op <= opConst8s:
			e.push(e.signed(1 << ((op - opConst1u) / 2)))
		default:
			e.operate(op)
		}
	}
	result := e.pop()
	return result, !e.bad
}

func (e *evaluation) operate(op byte) {
	switch op {
	case opNop:
	case opConstu:
		e.push(e.uleb())
	case opConsts:
		e.push(e.sleb())
	case opPlusConstant:
		e.push(e.pop() + e.uleb())
	case opNeg:
		e.push(-e.pop())
	case opNot:
		e.push(^e.pop())
	case opDrop:
		e.pop()
	case opDup:
		top := e.pop()
		e.push(top)
		e.push(top)
	case opOver:
		top, second := e.pop(), e.pop()
		e.push(second)
		e.push(top)
		e.push(second)
	case opSwap:
		top, second := e.pop(), e.pop()
		e.push(top)
		e.push(second)
	default:
		right, left := e.pop(), e.pop()
		e.pushKnown(combine(op, left, right))
	}
}

func combine(op byte, x, y uint64) (result uint64, known bool) {
	switch op {
	case opAnd:
		return x & y, true
	case opOr:
		return x | y, true
	case opXor:
		return x ^ y, true
	case opPlus:
		return x + y, true
	case opMinus:
		return x - y, true
	case opMul:
		return x * y, true
	case opShl:
		return x << y, true
	case opShr:
		return x >> y, true
	case opShra:
		return uint64(int64(x) >> y), true
	case opEq:
		return truth(x == y), true
	case opNe:
		return truth(x != y), true
	case opGe:
		return truth(int64(x) >= int64(y)), true
	case opGt:
		return truth(int64(x) > int64(y)), true
	case opLe:
		return truth(int64(x) <= int64(y)), true
	case opLt:
		return truth(int64(x) < int64(y)), true
	}
	return 0, false
}

func truth(holds bool) uint64 {
	if holds {
		return 1
	}
	return 0
}
