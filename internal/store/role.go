package store

// A Role says what the events of a type mean, whatever the file calls them.
// Tables find a program's own annotations by role, and read the fields named here.
type Role uint8

const (
	// NoRole is for events that tables know by the kernel's names, or not at all.
	NoRole Role = iota
	// SliceBegin opens a slice called "name" inside those that are open in its thread.
	SliceBegin
	// SliceEnd closes the innermost slice of its "name" that is open in its thread, or else the innermost of any.
	// A begin and an end may have a "role.run", which counts the steps back in time that the file took before them. It breaks ties.
	SliceEnd
	// Slice is a whole slice called "name". It starts at the event's time and lasts "duration_ns".
	Slice
	// AsyncBegin opens a slice called "name" that any thread may close.
	AsyncBegin
	// AsyncEnd closes the innermost slice that has the same "cookie", which is text, and the same "name" unless it has none.
	// Slices of one cookie nest. A hidden "role.track" names the row that the program put them on.
	AsyncEnd
	// Counter gives the counter called "name" a "value", which may have decimals.
	Counter
	// Instant marks a moment called "name".
	Instant
	// CallBegin enters a function called "name", and CallEnd returns from the innermost open one of that "name".
	CallBegin
	CallEnd
)

// RolePrefix lets a type whose file names its fields give one to its role under another name: a hidden "role.name" is read in place of "name".
const RolePrefix = "role."
