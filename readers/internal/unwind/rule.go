package unwind

// A Rule says how to get from the registers at one address to those of the caller. It does not change.
type Rule struct {
	// cfa gives the canonical frame address: the caller's stack pointer.
	cfa          source
	changes      []change
	returnColumn uint8
	// outermost is set for the code that starts a thread, which has no caller.
	outermost bool
	// signal is set for the code to which a signal handler returns. Its "caller" was interrupted.
	signal bool
	// signed is set while arm64's return address has an authentication code in its top bits.
	signed bool
	// guessed is set when nothing says that the code keeps a frame pointer.
	guessed bool
}

// Outermost is the rule for code that has no caller.
var Outermost = &Rule{outermost: true}

// A change says where the caller's value of a register is.
type change struct {
	column uint8
	source
}

// A source is a way to find a value. Offsets are in two's complement.
type source struct {
	how        how
	register   uint8
	offset     uint64
	expression []byte
}

type how uint8

const (
	unchanged     how = iota
	undefined         // it is lost
	savedAt           // in memory at the CFA + offset
	besideCFA         // it is the CFA + offset
	inRegister        // it is register + offset
	savedAtResult     // in memory where the expression says
	computed          // it is the expression's result
)

func saved(column uint8, offset int64) change {
	return change{column, source{how: savedAt, offset: uint64(offset)}}
}

func relativeTo(register uint8, offset uint64) source {
	return source{how: inRegister, register: register, offset: offset}
}
