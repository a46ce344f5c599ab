package proto

import "strconv"

// A Kind is what a packet holds: the number of the field that has it.
type Kind int

// The kinds that are read.
const (
	FtraceEvents      Kind = 1
	ProcessTree       Kind = 2
	ClockSnapshot     Kind = 6
	TrackEvents       Kind = 11
	TraceConfig       Kind = 33
	FtraceStats       Kind = 34
	TraceStats        Kind = 35
	ProcessDescriptor Kind = 43
	ThreadDescriptor  Kind = 44
	SystemInfo        Kind = 45
	Deflated          Kind = 50
	TrackDescriptor   Kind = 60
	PerfSample        Kind = 66
	FrameTimeline     Kind = 76
	Zstd              Kind = 133
)

// otherKinds has the schema's names for the commonest of the rest.
var otherKinds = map[Kind]string{
	4: "inode_file_map", 5: "chrome_events", 7: "sys_stats", 9: "process_stats", 37: "profile_packet", 38: "battery",
	39: "android_log", 40: "power_rails", 46: "trigger", 47: "packages_list", 51: "chrome_metadata", 52: "gpu_counter_event",
	53: "gpu_render_stage_event", 54: "streaming_profile_packet", 56: "heap_graph", 57: "graphics_frame_event",
	61: "module_symbols", 67: "cpu_info", 70: "initial_display_state", 71: "gpu_mem_total_event", 84: "statsd_atom",
	95: "etw_events", 117: "generic_kernel_task_state_event", 135: "stack_sample",
}

func (k Kind) String() string {
	if name, known := otherKinds[k]; known {
		return name
	}
	return "kind " + strconv.Itoa(int(k))
}

// IsBookkeeping reports whether such a packet tells nothing of the machine: it has only
// its sequence's state, or is a marker, a step of the recorder, a schema or the trace's id.
func (k Kind) IsBookkeeping() bool {
	const marker, serviceEvent, extensionDescriptor, uuid, provenance = 36, 69, 72, 89, 124
	return k == 0 || k == marker || k == serviceEvent || k == extensionDescriptor || k == uuid || k == provenance
}

// A Packet is the unit of a trace.
type Packet struct {
	Kind Kind
	Data Message

	Time    uint64
	Timed   bool
	Clock   ClockID // or 0 for the sequence's default
	PID     int32   // of the writer, if the service tells
	Machine uint64  // 0 for the one that recorded

	// A sequence is one writer. Its state is its interned entries and its defaults.
	Sequence           uint32
	Interned, Defaults Message
	ClearsState        bool
	NeedsState         bool
	// AfterLoss is also set on a sequence's first packet. Newer writers tell the two apart with First.
	AfterLoss, First bool
}

// maxPacketFields is far more than writers use. It bounds the search for a packet after damage.
const maxPacketFields = 64

func (p *Packet) decode(m Message) (whole bool) {
	*p = Packet{}
	f := m.Fields()
	for count := 0; f.Next(); count++ {
		if count == maxPacketFields {
			return false
		}
		switch f.Number {
		case 8:
			p.Time, p.Timed = f.Value, true
		case 10:
			p.Sequence = uint32(f.Value)
		case 12:
			p.Interned = f.Bytes
		case 13:
			p.ClearsState = p.ClearsState || f.Value&1 != 0
			p.NeedsState = f.Value&2 != 0
		case 41:
			p.ClearsState = p.ClearsState || f.Value != 0
		case 42:
			p.AfterLoss = f.Value != 0
		case 58:
			p.Clock = ClockID(f.Value)
		case 59:
			p.Defaults = f.Bytes
		case 79:
			p.PID = int32(f.Value)
		case 87:
			p.First = f.Value != 0
		case 98:
			p.Machine = f.Value
		default:
			if f.Bytes != nil {
				p.Kind, p.Data = Kind(f.Number), f.Bytes
			}
		}
	}
	return !f.Damaged()
}

// A Table is one of a sequence's tables of interned entries.
type Table int

// The tables that are read.
const (
	Categories      Table = 1
	EventNames      Table = 2
	ArgumentNames   Table = 3
	SourceLocations Table = 4
	FunctionNames   Table = 5
	Frames          Table = 6
	Stacks          Table = 7
	MappingPaths    Table = 17
	Mappings        Table = 19
	LogMessages     Table = 20
	KernelSymbols   Table = 26
	ArgumentValues  Table = 29
)

// IsRead reports whether the table is one of those.
func (t Table) IsRead() bool {
	return t <= Stacks || t == MappingPaths || t == Mappings || t == LogMessages || t == KernelSymbols || t == ArgumentValues
}

// An Entry is one of a table's. Most are a text.
type Entry Message

// ID is the number by which packets refer to the entry.
func (e Entry) ID() uint64 { return Message(e).Uint(1) }

// Text is a name or a value, or the file of a source location.
func (e Entry) Text() []byte { return Message(e).message(2) }

// A Lookup finds an interned entry, or gives nil.
type Lookup func(table Table, id uint64) Entry

// Defaults hold for a sequence's packets that do not say otherwise.
type Defaults struct {
	Clock    ClockID
	Track    uint64
	Counters CounterTracks
	Sampling Sampling
}

// Defaults decodes a packet's field of that name.
func (m Message) Defaults() Defaults {
	events := m.message(11)
	return Defaults{Clock: ClockID(m.Uint(58)), Track: events.Uint(11), Counters: events.counterTracks(), Sampling: m.message(12).message(1).sampling()}
}
