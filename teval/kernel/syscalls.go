package kernel

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"tracetui/internal/linux"
	"tracetui/model"
	"tracetui/teval/scan"
)

// Syscalls reads system calls from raw_syscalls events, or else from those that each call has.
type Syscalls struct {
	Enters, Exits []*model.Type
	// Named is false when the events give numbers and the trace's architecture is unknown.
	Named  bool
	Result scan.Field
	Calls  *scan.Index[syscallIndex]
	// UsesIndex is made from Calls, which an earlier scan must have built.
	UsesIndex *scan.Index[Uses]

	trace  *model.Trace
	enters scan.TypeSet
	number scan.Field
	names  map[int64]string
	byType map[*model.Type]call // for per-call events
	// UsesGlibc tells the C library, for a wait on a lock that never ends and so has no unlock to be known by.
	UsesGlibc   func() bool
	policyCalls func() map[int64][]model.Event

	signatures   []signature // by type
	verbOfNumber []verb
	requests     *scan.Index[WorkList]
	namers       []*model.Type
}

type call struct {
	name string
	// number is negative where neither the event nor the architecture gives it.
	number int64
}

func newSyscalls(trace *model.Trace) *Syscalls {
	s := &Syscalls{trace: trace, Enters: scan.Types(trace, "sys_enter"), Exits: scan.Types(trace, "sys_exit"), names: linux.Syscalls(trace.Info().UserArch)}
	s.Named = s.names != nil
	if s.Enters == nil || s.Exits == nil {
		s.findPerCallEvents()
	}
	both := slices.Concat(s.Enters, s.Exits)
	s.enters, s.Result, s.number = scan.SetOf(s.Enters), scan.FieldOf(s.Exits, "ret"), scan.FieldOf(both, "id")
	if s.byType != nil {
		s.number = scan.FieldOf(both, "__syscall_nr", "nr")
	}
	s.UsesGlibc = sync.OnceValue(s.showsGlibc)
	s.policyCalls = sync.OnceValue(s.listPolicyCalls)
	s.readSignatures()
	s.findNamers()
	s.requests = scan.NewIndex(trace, s.startRequests)
	s.Calls, s.UsesIndex = scan.NewIndex(trace, s.startPairing), scan.NewIndex(trace, s.startUses)
	return s
}

func (s *Syscalls) findPerCallEvents() {
	s.Enters, s.Exits, s.Named, s.byType = nil, nil, true, map[*model.Type]call{}
	// Only the kernel's own kind of program fires these events.
	arch := s.trace.Info().Arch
	s.names = linux.Syscalls(arch)
	callOf := linux.CallNamer(arch)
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
		name = callOf(name)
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

// IsRaw reports whether an event is one of raw_syscalls, which give the call by its number.
func (s *Syscalls) IsRaw(e model.Event) bool { return s.byType == nil && s.number.Of(e) != nil }

// WithName puts a raw system call's name in the place of "NR 0", and leaves the text of any other event as it is.
func (s *Syscalls) WithName(e model.Event, text string) string {
	numbered, isRaw := strings.CutPrefix(text, "NR ")
	if isRaw && s.Named && s.IsRaw(e) && s.Number(e) >= 0 {
		_, rest, _ := strings.Cut(numbered, " ")
		if !s.IsEnter(e) {
			rest = " " + rest
		}
		return s.Name(e) + rest
	}
	return text
}
