package expr

// Unit decides which literals a number is compared with, and what arithmetic it can take part in.
type Unit uint8

// The units of operands.
const (
	Plain     Unit = iota // a bare number, or a field, which may hold nanoseconds for all we know
	Duration              // "2ms"
	Timestamp             // "59.9442", "+300ms"
	Count                 // a number that is known not to be time: a count, a size, a pid
)

func (u Unit) String() string {
	return [...]string{Plain: "a number", Duration: "a duration", Timestamp: "a time", Count: "a number"}[u]
}

func (u Unit) isTime() bool { return u == Duration || u == Timestamp }

// common returns the unit in which two can be compared or added.
func common(x, y Unit) (Unit, bool) {
	if x == Plain {
		return y, true
	}
	return x, y == Plain || x == y
}

// resultUnit returns the unit of x sign y, if that means anything.
func resultUnit(x Unit, sign string, y Unit) (Unit, bool) {
	switch sign {
	case "+":
		if x == Timestamp || y == Timestamp {
			return Timestamp, x != y && x != Count && y != Count
		}
	case "-":
		switch {
		case x == Timestamp && y == Timestamp:
			return Duration, true
		case x == Timestamp && y == Duration:
			return Timestamp, true
		case x == Timestamp || y == Timestamp:
			// The field may hold a time or a duration, so the difference may be either.
			return Plain, x == Plain || y == Plain
		}
	case "*":
		return productUnit(x, y)
	case "/":
		if y == Duration {
			return Count, x == Duration || x == Plain
		}
		return productUnit(x, y)
	case "%":
		switch {
		case y == Timestamp:
			return Plain, false
		case x == Timestamp:
			return Duration, y != Count
		case y != Duration:
			return x, true
		}
	}
	return common(x, y)
}

func productUnit(x, y Unit) (Unit, bool) {
	switch {
	case x == Timestamp || y == Timestamp:
		return Plain, false
	case x == Duration || y == Duration:
		return Duration, x != y
	case x == y:
		return x, true
	}
	return Plain, true
}
