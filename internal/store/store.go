// Package store is the physical form of a loaded trace. Readers fill a
// Builder; package model reads the Store that it makes.
//
// An event is 8 bytes in two columns: its time and its record. A record is the
// event's type, stream and pid, and its payload as the file had it, so fields are
// decoded on demand. Traces repeat themselves (the same two threads switch,
// the same call returns the same value), and equal records are stored once.
// Keeping payloads compressed in the file was turned down: every new filter
// would inflate them all again, and a file can change while it is open.
package store

import "iter"

// Limits of the store. Each is refused or reported where it is reached.
const (
	MaxEvents  = 1<<31 - 1
	MaxTypes   = 1 << 16
	MaxStreams = 1 << 16
	MaxCPUs    = 1 << 14
	MaxPayload = 1<<16 - 1
	// MaxTime bounds times on both sides of zero, so that the difference of any two fits in an int64.
	MaxTime = 1<<62 - 1
)

// NoPID and NoCPU stand for a thread or CPU that the file does not give.
const (
	NoPID = -1
	NoCPU = -1
)

// A Stream is one CPU of one buffer.
type Stream struct {
	Buffer string // the ftrace instance; empty for the top one
	CPU    int
}

// StreamID indexes Store.Streams.
type StreamID uint16

// Info is what a file says of itself. Readers fill in what they know.
type Info struct {
	Format  string // for scripts: "trace.dat", "perf.data", "ftrace text", "htdump", "dtrace flow"
	Variant string // for people: "v7, zstd"
	Kernel  string // release: "6.12.0"
	Arch    string // as uname -m prints it
	// UserArch is set where the programs' architecture is known to differ from the kernel's.
	UserArch string
	Host     string
	Command  string // what made the recording
	CPUs     int    // raised to cover every stream
	// LongSize is the kernel's sizeof(long), or 0.
	LongSize  int
	BigEndian bool
	Clock     string // "local", "x86-tsc"
	Ticks     bool   // timestamps are not nanoseconds
	// Latency words what a latency tracer's header says that it measured.
	Latency string
	// Unread words the parts of the file that are of kinds which its reader passes over.
	Unread   string
	IdleName string // the name of pid 0; "<idle>" unless set
	// Lost counts the lost events that no Gap counts.
	Lost int64
	// SymbolWarnings says which names cannot be given, and why. It may open files, so it is called late.
	SymbolWarnings func() []string
	// CachedNames, if set, stands for Cached notes that come before all others. Events name most threads, so it is read only for the rest.
	CachedNames iter.Seq2[int32, string]
	// SomeThreads is set when the file says that only chosen processes or control groups were recorded.
	SomeThreads bool
	// Exits lists, by time, the ends of threads that the file tells of outside its events.
	Exits []Exit
	// System is nil unless tracetui wrote the file.
	System *System
	// WriteExcerpt is nil unless the file is a trace.dat.
	WriteExcerpt ExcerptWriter
}

// An Exit is the end of a thread.
type Exit struct {
	Time int64
	PID  int32
	CPU  int32 // or NoCPU
}

// NoClock is the Info.Clock of a listing of calls that has no times. Its reader makes some up, which mean nothing between calls.
const NoClock = "none"

// A Gap marks where a stream lost events.
type Gap struct {
	Stream StreamID
	Time   int64 // of the first event after the loss
	Lost   int64 // 0 when the count is unknown
}

// A TaskNote is what a file says of a thread outside its events.
// The model also learns from scheduler and task events by itself.
type TaskNote struct {
	Time   int64
	Kind   NoteKind
	PID    int32
	TGID   int32  // 0 when unknown
	Parent int32  // for Forked: the thread whose name the new one takes
	Name   string // may be empty, to give only the TGID
}

// NoteKind says how far a TaskNote holds.
type NoteKind uint8

const (
	// Cached has no time. Its name is used if nothing else names the thread.
	Cached NoteKind = iota
	// Named holds from Time on. For a thread that has such notes, names in event fields are passed over.
	Named
	// Forked starts a new thread at Time.
	Forked
)

// A Store is a loaded trace, with events in time order. It does not change.
type Store struct {
	Info       Info
	Window     Window
	Rows       int
	Start, End int64 // the least and greatest time
	Pages      []*Page
	// Holds has, for each group of GroupRows events, the TypeBits of their types.
	Holds    []uint64
	TypeBits []uint64 // by TypeID; the rarest types share one
	Types    []*Type
	Counts   []int // of events, by TypeID
	Streams  []Stream
	PIDs     PIDSet     // those that were current at some event
	Gaps     []Gap      // by time
	Notes    []TaskNote // by time
	Warnings []string
	slabs    *slabTable
	// blockTypes has the type of each block of the slabs. With columns of types and streams, an overview takes up to 15% more memory.
	blockTypes []TypeID
	// upperTimes has, for each page that is too long for its own column, the bits that are missing there.
	upperTimes []*[PageRows]uint32
}
