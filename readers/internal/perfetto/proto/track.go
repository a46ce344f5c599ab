package proto

import (
	"iter"
	"math"
	"slices"
)

// A Track is a row on which a program puts its events.
type Track struct {
	UUID, Parent uint64
	Name         string
	// Task is the thread or the process whose own track this is, if IsTask.
	Task             Task
	IsTask, IsThread bool

	// A counter's values are multiplied by Unit, and if it IsIncremental each counts from the sequence's last.
	Unit          int64
	IsIncremental bool
	// IsBuiltIn marks the thread's time or instructions, which a writer may add to every event.
	IsBuiltIn bool
}

// Track decodes a TrackDescriptor.
func (m Message) Track() Track {
	t := Track{Unit: 1}
	for f := m.Fields(); f.Next(); {
		switch f.Number {
		case 1:
			t.UUID = f.Value
		case 2, 10, 13:
			t.Name = string(f.Bytes)
		case 3:
			if !t.IsThread {
				t.Task, t.IsTask = f.Bytes.Process(), true
			}
		case 4:
			t.Task, _ = f.Bytes.Thread()
			t.IsTask, t.IsThread = true, true
		case 5:
			t.Parent = f.Value
		case 8:
			t.IsBuiltIn, t.Unit, t.IsIncremental = f.Bytes.Uint(1) != 0, max(f.Bytes.int(4), 1), f.Bytes.Uint(5) != 0
		}
	}
	return t
}

// An EventType says what a track event does.
type EventType uint8

// An event of none of these types is a legacy one, which has a phase.
const (
	Begin EventType = 1 + iota
	End
	Instant
	Count
)

// A Number is a counter's value.
type Number struct {
	Whole   int64
	Float   float64
	IsFloat bool
}

func wholeNumber(bits uint64) Number { return Number{Whole: int64(bits)} }
func floatNumber(bits uint64) Number { return Number{Float: math.Float64frombits(bits), IsFloat: true} }

// A TrackEvent is something that a program marked.
type TrackEvent struct {
	Message
	Type     EventType
	Track    uint64
	HasTrack bool
	Value    Number
	// The oldest writers give microseconds of the monotonic clock here, and no time in the packet.
	Micros           int64
	IsDelta, IsTimed bool
	HasCounters      bool
	Legacy           Legacy

	name   []byte
	nameID uint64
}

// Legacy is what an event has of Trace Event JSON.
type Legacy struct {
	Phase    byte
	Duration int64 // microseconds
	ID       uint64
	IsLocal  bool // the id holds within its process
	Scope    []byte
	PID, TID int64 // where they are not the track's
}

// TrackEvent decodes TrackEvents, and reports false if it is damaged.
func (m Message) TrackEvent() (e TrackEvent, whole bool) {
	e.Message = m
	f := m.Fields()
	for f.Next() {
		switch f.Number {
		case 1, 16:
			e.Micros, e.IsTimed, e.IsDelta = int64(f.Value), true, f.Number == 1
		case 6:
			e.decodeLegacy(f.Bytes)
		case 9:
			e.Type = EventType(min(f.Value, math.MaxUint8))
		case 10:
			e.nameID = f.Value
		case 11:
			e.Track, e.HasTrack = f.Value, true
		case 12, 46:
			e.HasCounters = true
		case 23:
			e.name = f.Bytes
		case 30:
			e.Value = wholeNumber(f.Value)
		case 44:
			e.Value = floatNumber(f.Value)
		}
	}
	return e, !f.Damaged()
}

func (e *TrackEvent) decodeLegacy(m Message) {
	l := &e.Legacy
	for f := m.Fields(); f.Next(); {
		switch f.Number {
		case 1:
			e.nameID = f.Value
		case 2:
			l.Phase = byte(f.Value)
		case 3:
			l.Duration = int64(f.Value)
		case 6, 10, 11:
			l.ID, l.IsLocal = f.Value, f.Number == 10
		case 7:
			l.Scope = f.Bytes
		case 18:
			l.PID = int64(f.Value)
		case 19:
			l.TID = int64(f.Value)
		}
	}
}

// Name is empty for most ends.
func (e *TrackEvent) Name(interned Lookup) []byte {
	if e.nameID != 0 {
		return interned(EventNames, e.nameID).Text()
	}
	return e.name
}

// AppendCategories joins them with commas, up to MaxText bytes.
func (e *TrackEvent) AppendCategories(dst []byte, interned Lookup) []byte {
	add := func(category []byte) {
		if len(dst) > 0 && len(dst) < MaxText {
			dst = append(dst, ',')
		}
		dst = append(dst, category[:min(len(category), max(MaxText-len(dst), 0))]...)
	}
	for id := range e.numbers(3) {
		add(interned(Categories, id).Text())
	}
	for category := range e.messages(22) {
		add(category)
	}
	return dst
}

// CounterTracks lists the tracks of the values that an event may carry beside its own.
type CounterTracks struct{ whole, float []uint64 }

// maxCounters is Perfetto's own limit on those.
const maxCounters = 8

func (m Message) counterTracks() CounterTracks {
	first := func(number int) (tracks []uint64) {
		for track := range m.numbers(number) {
			if tracks = append(tracks, track); len(tracks) == maxCounters {
				break
			}
		}
		return tracks
	}
	return CounterTracks{first(31), first(45)}
}

// Counters yields those values, each with its track.
func (e *TrackEvent) Counters(defaults CounterTracks) iter.Seq2[uint64, Number] {
	return func(yield func(uint64, Number) bool) {
		pair := func(tracks, usual []uint64, number int, decode func(uint64) Number) bool {
			if tracks == nil {
				tracks = usual
			}
			for bits := range e.numbers(number) {
				if len(tracks) == 0 {
					break
				}
				if !yield(tracks[0], decode(bits)) {
					return false
				}
				tracks = tracks[1:]
			}
			return true
		}
		own := e.counterTracks()
		_ = pair(own.whole, defaults.whole, 12, wholeNumber) && pair(own.float, defaults.float, 46, floatNumber)
	}
}

// Keep makes a copy that shares no memory with the packet.
func (e *TrackEvent) Keep() TrackEvent {
	kept, _ := slices.Clone(e.Message).TrackEvent()
	return kept
}
