package schedule

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"tracetui/internal/linux"
	"tracetui/model"
)

// Syscalls reads system calls from raw_syscalls events, or else from those that each call has.
type Syscalls struct {
	Enters, Exits []*model.Type
	// Named is false when the events give numbers and the trace's architecture is unknown.
	Named  bool
	Result Field

	trace  *model.Trace
	enters TypeSet
	number Field
	names  map[int64]string
	byType map[*model.Type]call // for per-call events
	rows   func() [][]int32     // of enters and exits, by thread
}

type call struct {
	name string
	// number is negative where neither the event nor the architecture gives it.
	number int64
}

func newSyscalls(trace *model.Trace) *Syscalls {
	s := &Syscalls{trace: trace, Enters: Types(trace, "sys_enter"), Exits: Types(trace, "sys_exit"), names: linux.Syscalls(trace.Info().Arch)}
	s.Named = s.names != nil
	if s.Enters == nil || s.Exits == nil {
		s.findPerCallEvents()
	}
	both := slices.Concat(s.Enters, s.Exits)
	s.enters, s.Result, s.number = SetOf(s.Enters), FieldOf(s.Exits, "ret"), FieldOf(both, "id")
	if s.byType != nil {
		s.number = FieldOf(both, "__syscall_nr", "nr")
	}
	s.rows = sync.OnceValue(func() [][]int32 {
		rows := make([][]int32, trace.Threads())
		for e := range trace.EventsOf(both, 0, trace.Len()) {
			thread := e.Thread()
			rows[thread] = append(rows[thread], int32(e.Row()))
		}
		return rows
	})
	return s
}

func (s *Syscalls) findPerCallEvents() {
	s.Enters, s.Exits, s.Named, s.byType = nil, nil, true, map[*model.Type]call{}
	numbers := map[string]int64{}
	for number, name := range s.names {
		numbers[name] = number
	}
	for _, typ := range s.trace.Types() {
		name, enters := strings.CutPrefix(typ.Name(), "sys_enter_")
		name, exits := strings.CutPrefix(name, "sys_exit_")
		if enters {
			s.Enters = append(s.Enters, typ)
		} else if exits {
			s.Exits = append(s.Exits, typ)
		} else {
			continue
		}
		if _, known := numbers[name]; !known {
			numbers[name] = -int64(len(numbers)) - 2
		}
		s.byType[typ] = call{name, numbers[name]}
	}
}

// Recorded reports whether the trace has both ends of system calls.
func (s *Syscalls) Recorded() bool { return s.Enters != nil && s.Exits != nil }

// IsEnter tells the two ends apart.
func (s *Syscalls) IsEnter(e model.Event) bool { return s.enters.Has(e) }

// Number is equal for an enter and its exit. It is negative if the true number is unknown.
func (s *Syscalls) Number(e model.Event) int64 {
	if number, ok := s.number.Int(e); ok {
		return number
	}
	return s.byType[e.Type()].number
}

// Name returns the name of the call that an event enters or leaves.
func (s *Syscalls) Name(e model.Event) string {
	number, numbered := s.number.Int(e)
	if name, known := s.names[number]; known && numbered {
		return name
	}
	if s.byType != nil {
		return s.byType[e.Type()].name
	}
	return "syscall_" + strconv.FormatInt(number, 10)
}

// At names the call that a thread was in at a row, or returns "".
// A thread whose first event is an exit was in that call from the start.
func (s *Syscalls) At(thread model.Thread, row int) string {
	if !s.Recorded() || row < 0 || len(s.rows()[thread]) == 0 {
		return ""
	}
	rows := s.rows()[thread]
	i, _ := slices.BinarySearch(rows, int32(row))
	if e := s.trace.Event(int(rows[max(i-1, 0)])); s.IsEnter(e) == (i > 0) {
		return s.Name(e)
	}
	return ""
}

// Crossings lists, by thread, when it goes into the kernel and out again, in
// turn. It takes a pass over the trace, and 8 bytes an event.
func (s *Syscalls) Crossings() [][]int64 {
	crossings := make([][]int64, s.trace.Threads())
	for e := range s.trace.EventsOf(slices.Concat(s.Enters, s.Exits), 0, s.trace.Len()) {
		times, enters := &crossings[e.Thread()], s.IsEnter(e)
		if len(*times) == 0 && !enters {
			*times = append(*times, math.MinInt64)
		}
		if outside := len(*times)%2 == 0; outside == enters {
			*times = append(*times, e.Time())
		}
	}
	return crossings
}
