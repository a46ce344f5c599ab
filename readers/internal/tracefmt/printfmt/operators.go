package printfmt

// combine compiles a binary operator by C's rules for integers.
func combine(operator string, x, y number) number {
	if x.eval == nil || y.eval == nil {
		return number{}
	}
	switch operator {
	case "&&":
		return choose(x, y.then(cInt, func(v uint64) uint64 { return truth(v != 0) }), constant(0, cInt))
	case "||":
		return choose(x, constant(1, cInt), y.then(cInt, func(v uint64) uint64 { return truth(v != 0) }))
	}
	// Adding to a pointer counts in a size that is seldom known.
	if (operator == "+" || operator == "-") && (x.typ.Pointer && x.typ.Target != 1 || y.typ.Pointer && y.typ.Target != 1) {
		return number{}
	}
	operands := common(x.typ, y.typ)
	if operator == "<<" || operator == ">>" {
		operands = x.typ.promoted()
	}
	apply, result := arithmetic(operator, operands.Signed), operands
	if apply == nil {
		apply, result = comparison(operator, operands.Signed), cInt
	}
	divides := operator == "/" || operator == "%"
	return number{func(record []byte) (uint64, bool) {
		a, okA := x.eval(record)
		b, okB := y.eval(record)
		if a, b = operands.wrap(a), operands.wrap(b); !okA || !okB || divides && b == 0 {
			return 0, false
		}
		return result.wrap(apply(a, b)), true
	}, result, x.constant && y.constant}.folded()
}

func arithmetic(operator string, signed bool) func(a, b uint64) uint64 {
	switch {
	case operator == "+":
		return func(a, b uint64) uint64 { return a + b }
	case operator == "-":
		return func(a, b uint64) uint64 { return a - b }
	case operator == "*":
		return func(a, b uint64) uint64 { return a * b }
	case operator == "&":
		return func(a, b uint64) uint64 { return a & b }
	case operator == "|":
		return func(a, b uint64) uint64 { return a | b }
	case operator == "^":
		return func(a, b uint64) uint64 { return a ^ b }
	case operator == "<<":
		return func(a, b uint64) uint64 { return a << b }
	case operator == ">>" && signed:
		return func(a, b uint64) uint64 { return uint64(int64(a) >> b) }
	case operator == ">>":
		return func(a, b uint64) uint64 { return a >> b }
	case operator == "/" && signed:
		return func(a, b uint64) uint64 { return uint64(int64(a) / int64(b)) }
	case operator == "/":
		return func(a, b uint64) uint64 { return a / b }
	case operator == "%" && signed:
		return func(a, b uint64) uint64 { return uint64(int64(a) % int64(b)) }
	case operator == "%":
		return func(a, b uint64) uint64 { return a % b }
	}
	return nil
}

func comparison(operator string, signed bool) func(a, b uint64) uint64 {
	// Flipping the top bit puts signed values in unsigned order.
	flip := truth(signed) << 63
	ifLess, ifGreater := operator[0] == '<' || operator == "!=", operator[0] == '>' || operator == "!="
	ifEqual := operator == "==" || operator == "<=" || operator == ">="
	return func(a, b uint64) uint64 {
		a, b = a^flip, b^flip
		return truth(ifLess && a < b || ifGreater && a > b || ifEqual && a == b)
	}
}

// choose compiles "condition ? x : y".
func choose(condition, x, y number) number {
	if v, ok := condition.value(); ok && v == 0 && x.eval == nil {
		return y
	} else if ok && v != 0 && y.eval == nil {
		return x
	}
	if condition.eval == nil || x.eval == nil || y.eval == nil {
		return number{}
	}
	typ := common(x.typ, y.typ)
	return number{func(record []byte) (uint64, bool) {
		v, ok := condition.eval(record)
		chosen := x.eval
		if v == 0 {
			chosen = y.eval
		}
		v, found := chosen(record)
		return typ.wrap(v), ok && found
	}, typ, condition.constant && x.constant && y.constant}.folded()
}
