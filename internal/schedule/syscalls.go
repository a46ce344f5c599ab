package schedule

import (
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

	trace    *model.Trace
	enters   TypeSet
	number   Field
	names    map[int64]string
	byType   map[*model.Type]call // for per-call events
	byThread func() [][]int32     // rows of enters and exits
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
	s.byThread = sync.OnceValue(func() [][]int32 {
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

// from returns a thread's system call events, and the index of the first at or after a row.
func (s *Syscalls) from(thread model.Thread, row int) ([]int32, int) {
	rows := s.byThread()[thread]
	i, _ := slices.BinarySearch(rows, int32(row))
	return rows, i
}

// inside returns an event of the call that a thread is in just before its i-th event.
// A thread whose first event is an exit was in that call from the start.
func (s *Syscalls) inside(rows []int32, i int) (model.Event, bool) {
	if len(rows) == 0 {
		return model.Event{}, false
	}
	e := s.trace.Event(int(rows[max(i-1, 0)]))
	return e, s.IsEnter(e) == (i > 0)
}

// At names the call that a thread was in at a row, or returns "".
func (s *Syscalls) At(thread model.Thread, row int) string {
	if !s.Recorded() || row < 0 {
		return ""
	}
	if e, in := s.inside(s.from(thread, row)); in {
		return s.Name(e)
	}
	return ""
}

// During visits the parts of a thread's running stretch that it spent in system calls.
func (s *Syscalls) During(running Stretch, visit func(from, to int64)) {
	rows, i := s.from(running.Thread, max(running.StartRow, 0))
	_, in := s.inside(rows, i)
	at := running.Start
	for ; i < len(rows) && at < running.Stop; i++ {
		e := s.trace.Event(int(rows[i]))
		next := min(max(e.Time(), at), running.Stop)
		if in {
			visit(at, next)
		}
		at, in = next, s.IsEnter(e)
	}
	if in && at < running.Stop {
		visit(at, running.Stop)
	}
}
