package model

import "tracetui/internal/store"

// An Event is one row of a Trace.
type Event struct {
	trace *Trace
	page  *store.Page
	row   int
}

const (
	inPage  = store.PageRows - 1
	inGroup = store.GroupRows - 1
)

// Row is the event's number in its trace.
func (e Event) Row() int { return e.row }

// Time is in nanoseconds, or in ticks if the trace's Info says so.
func (e Event) Time() int64 { return e.trace.store.Time(e.page, e.row) }

// Type is the kind of event.
func (e Event) Type() *Type { return e.trace.types[e.TypeID()] }

// TypeID is Type().ID(), and costs less.
func (e Event) TypeID() int { return int(e.trace.store.Type(e.record())) }

// CPU is where the event happened, or -1 if the file does not say.
func (e Event) CPU() int { return int(e.trace.cpus[e.head().Stream]) }

// Buffer is the ftrace instance that recorded the event; the top one has no name.
func (e Event) Buffer() string { return e.trace.store.Streams[e.stream()].Buffer }

// PID is the id of the thread that was current, or -1 if the file does not say.
func (e Event) PID() int { return int(e.head().PID) }

// Thread is the thread that was current.
func (e Event) Thread() Thread { return e.trace.ThreadAt(e.PID(), e) }

// Comm is the name that the current thread had at the time.
func (e Event) Comm() string { return e.trace.Name(e.Thread(), e.row) }

// AppendText appends what the event says, as its print fmt words it or else as name=value pairs.
func (e Event) AppendText(dst []byte) []byte {
	typ := e.Type()
	if print := typ.described.Print; print != nil {
		if text, ok := print(dst, e.payload()); ok {
			return text
		}
	}
	start := len(dst)
	for _, field := range typ.listed {
		if text, ok := field.Text(e); ok {
			if len(dst) > start {
				dst = append(dst, ' ')
			}
			dst = append(append(append(dst, field.Name()...), '='), text...)
		}
	}
	return dst
}

// Fingerprint helps to cache work on events: within a trace, those with the
// same one have the same type, CPU, pid and fields. Equal events mostly share one.
func (e Event) Fingerprint() uint32 { return uint32(e.record()) }

func (e Event) stream() store.StreamID { return e.head().Stream }
func (e Event) record() store.RecordID { return e.page.Record[e.row&inPage] }
func (e Event) payload() []byte        { return e.head().Payload() }
func (e Event) head() *store.Record    { return e.trace.store.Record(e.record()) }
