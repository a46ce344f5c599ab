package proto

import (
	"math"
	"slices"
)

// The types of kernel event that have a part in decoding others.
const (
	SchedSwitch  = 4
	SchedWaking  = 20
	TaskRename   = 236
	NamedGeneric = 327
	SetPriority  = 353
)

// A Bundle is a run of one CPU's kernel events.
type Bundle struct {
	CPU uint64
	// Overrun is set if the kernel lost events before these.
	Overrun bool
	// Previous is the time of the CPU's event before these, or 0 if there is none or the writer does not tell.
	Previous int64
	// Clock is that of the times. Offset is what they need to be on it.
	Clock  ClockID
	Offset int64
	// Descriptors describe the types that the schema lacks.
	Descriptors []Message

	message           Message
	switches, wakings compact
	names             []Message
}

// compact is the columns of switches or of wakings. Times are deltas from zero.
type compact struct {
	times, pids, priorities, names column
	// other has the state of the thread that leaves, or a waking's CPU.
	other, flags column
	time         int64
}

func (c *compact) isWhole() bool {
	count := c.times.count()
	isOdd := func(other column) bool { return other.count() != count }
	return !slices.ContainsFunc([]column{c.pids, c.priorities, c.names, c.other}, isOdd) && (c.flags == nil || !isOdd(c.flags))
}

// Bundle decodes FtraceEvents, and reports false if it is damaged.
func (m Message) Bundle() (b Bundle, whole bool) {
	b = Bundle{message: m, Clock: Boot}
	var clock uint64
	var ownTime, bootTime int64
	f := m.Fields()
	for whole = true; f.Next(); {
		switch f.Number {
		case 1:
			b.CPU = f.Value
		case 3:
			b.Overrun = f.Value != 0
		case 4:
			whole = b.decodeCompact(f.Bytes)
		case 5:
			clock = f.Value
		case 6:
			ownTime = int64(f.Value)
		case 7:
			bootTime = int64(f.Value)
		case 10:
			b.Previous = int64(f.Value)
		case 11:
			if len(b.Descriptors) < maxNames {
				b.Descriptors = append(b.Descriptors, f.Bytes)
			}
		}
	}
	const rawClock = 4
	if clock != 0 && ownTime != 0 && bootTime != 0 {
		b.Offset = bootTime - ownTime
	} else if clock == rawClock {
		b.Clock = Raw
	}
	return b, whole && !f.Damaged()
}

// maxNames bounds a bundle's names of threads, and of types. Perfetto starts another bundle at 64 of the former.
const maxNames = 1 << 16

func (b *Bundle) decodeCompact(m Message) (whole bool) {
	s, w := &b.switches, &b.wakings
	columns := [...]*column{
		1: &s.times, 2: &s.other, 3: &s.pids, 4: &s.priorities, 6: &s.names,
		7: &w.times, 8: &w.pids, 9: &w.other, 10: &w.priorities, 11: &w.names, 12: &w.flags,
	}
	f := m.Fields()
	for f.Next() && len(b.names) < maxNames {
		if f.Number == 5 {
			b.names = append(b.names, f.Bytes)
		} else if f.Number < len(columns) {
			*columns[f.Number] = column(f.Bytes)
		}
	}
	return !f.Damaged() && len(b.names) < maxNames && s.isWhole() && w.isWhole()
}

// An Event is one of a bundle's.
type Event struct {
	Time int64
	Type int // 0 if the event is damaged
	// An event that is not compact has the thread that was current, and its type's own message.
	Current int32
	Body    Message

	// One that is compact tells of the thread that comes or is woken, and has no Body.
	IsCompact     bool
	PID, Priority int32
	Name          []byte
	// Other is the state of the thread that leaves, or the CPU of the one that is woken.
	Other    uint64
	Flags    uint64
	HasFlags bool
}

// A Cursor merges a bundle's plain events with its compact ones, by time.
type Cursor struct {
	Event
	plain             Fields
	ahead             Event
	switches, wakings compact
	names             []Message
}

const never = math.MaxInt64

// Events starts a walk.
func (b *Bundle) Events() Cursor {
	c := Cursor{plain: b.message.Fields(), switches: b.switches, wakings: b.wakings, names: b.names}
	c.readAhead()
	c.switches.advance()
	c.wakings.advance()
	return c
}

func (c *compact) advance() {
	if len(c.times) == 0 {
		c.time = never
	} else {
		c.time += int64(c.times.next())
	}
}

// readAhead leaves a damaged event the time of the one before it.
func (c *Cursor) readAhead() {
	e := &c.ahead
	for c.plain.Next() {
		if c.plain.Number != 2 {
			continue
		}
		time := e.Time
		e.Type, e.Current = 0, 0
		f := c.plain.Bytes.Fields()
		for f.Next() {
			switch {
			case f.Bytes != nil:
				e.Type, e.Body = f.Number, f.Bytes
			case f.Number == 1:
				time = int64(f.Value)
			case f.Number == 2:
				e.Current = int32(f.Value)
			}
		}
		if f.Damaged() || time <= 0 || time == never {
			e.Type = 0
		} else {
			e.Time = time
		}
		return
	}
	e.Time = never
}

// Next reads an event, and reports false at the end. Of events with one time, a switch comes after those of the thread that leaves.
func (c *Cursor) Next() bool {
	s, w, plain := &c.switches, &c.wakings, &c.ahead
	switch {
	case plain.Time <= w.time && (plain.Time < s.time || plain.Time == s.time && plain.Time != never && !s.brings(plain.Current)):
		c.Time, c.Type, c.Current, c.Body, c.IsCompact = plain.Time, plain.Type, plain.Current, plain.Body, false
		c.readAhead()
	case w.time <= s.time && w.time != never:
		c.take(w, SchedWaking)
	case s.time != never:
		c.take(s, SchedSwitch)
	default:
		return false
	}
	return true
}

func (c *compact) brings(pid int32) bool {
	pids := c.pids
	return int32(pids.next()) == pid
}

func (c *Cursor) take(from *compact, typ int) {
	c.Time, c.Type, c.Body, c.IsCompact = from.time, typ, nil, true
	c.PID, c.Priority, c.Other = int32(from.pids.next()), int32(from.priorities.next()), from.other.next()
	if c.HasFlags = len(from.flags) > 0; c.HasFlags {
		c.Flags = from.flags.next()
	}
	c.Name = nil
	if name := from.names.next(); name < uint64(len(c.names)) {
		c.Name = c.names[name]
	}
	from.advance()
}

// Rename decodes a TaskRename. Some kernels leave out the pid, which is then the current thread's.
func (e *Event) Rename() (pid int32, name string) {
	if pid = e.Body.int32(1); pid == 0 {
		pid = e.Current
	}
	return pid, e.Body.string(3)
}

// NewPriority decodes a SetPriority.
func (e *Event) NewPriority() (pid, priority int32) { return e.Body.int32(4), e.Body.int32(2) }
