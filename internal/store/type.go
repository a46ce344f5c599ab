package store

import "iter"

// TypeID indexes Store.Types.
type TypeID uint16

// A Type describes one kind of event. Its functions depend on the payload
// alone, may be given a short or damaged one, and, Stack aside, are called
// from many goroutines at once.
type Type struct {
	System, Name string
	Fields       []Field
	Role         Role
	// Enabled is set when the file says that the recording asked for these events, whether or not any came.
	Enabled bool
	// Bases names the classes that this one descends from.
	Bases []string
	// Prepare, if set, is called once at the end of loading, and only if the type
	// has events. It is the place for costly work, such as setting Print and labels.
	Prepare func(*Type)
	// Print appends the event's text, with no final newline. When it is nil or
	// fails, the model prints name=value pairs.
	Print func(dst, payload []byte) (text []byte, ok bool)
	// Stack appends the event's call stack, innermost frame first. Calls never overlap.
	Stack func(dst []Frame, payload []byte) []Frame
	// StackKey, if set, is equal for payloads of this type whose Stack is equal.
	// It spares the model resolving a stack again for records that differ elsewhere.
	StackKey func(payload []byte) uint64
	// Locations, if set, yields Stack's frames with their source lines, and with the
	// functions that were inlined into them. It reads debug information as it goes.
	Locations func(payload []byte) iter.Seq[Location]
	// Trails is set when Stack describes the event before this one on its stream.
	Trails bool
	// Weight names the field that holds a perf sample's period. It is empty for all other events.
	Weight string
	// WeightIsTime is set when the period counts nanoseconds, as that of cpu-clock does.
	WeightIsTime bool
	// WeightIsOne is set when the file leaves the periods out, so that each sample weighs 1.
	WeightIsOne bool
}

// A Frame is one level of a call stack.
type Frame struct {
	Symbol string // a function, or where there is no name "object+0x1f0" or "0x7f00"
	Object string // the file's base name, "[kernel.kallsyms]" or "[unknown]"
}

// A Location is a frame with its place in the source.
type Location struct {
	Frame
	File string // as the compiler knew it; empty if unknown
	Line int
	// Inlined is set for a function whose code lies inside that of the next location.
	Inlined bool
}
