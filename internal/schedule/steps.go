// Package schedule rebuilds what the scheduler did: each thread's states, who
// had each CPU, the interrupts, and the system calls in progress. It hides
// which of several kinds of event told it.
package schedule

import (
	"slices"
	"strings"

	"tracetui/model"
)

// State is what a thread or a CPU is doing.
type State uint8

// The states. Several share a name, and differ in what else is known.
const (
	Unknown     State = iota // the recording does not tell
	Running                  // on a CPU
	Interrupted              // on a CPU that is handling an interrupt
	Runnable                 // woken, and waiting for a CPU
	Preempted                // taken off a CPU, and waiting for one
	Sleeping                 // waiting for a wakeup
	Blocked                  // the same, uninterruptibly
	Away                     // off the CPU, for a reason that was not recorded
	Idle                     // a CPU with nothing to run
	Dead                     // exited
	stateCount
)

// States is the number of states.
const States = int(stateCount)

func (s State) String() string {
	return [...]string{"unknown", "running", "interrupted", "runnable", "runnable", "sleeping", "blocked", "unknown", "idle", "dead"}[s]
}

// WaitsForCPU reports whether the state is one of the two that are called runnable.
func (s State) WaitsForCPU() bool { return s == Runnable || s == Preempted }

// Asleep reports whether only a wakeup ends the state.
func (s State) Asleep() bool { return s == Sleeping || s == Blocked }

// stateOf reads the letters of prev_state, which the file's own print fmt gave.
func stateOf(letters string) State {
	switch {
	case letters == "S":
		return Sleeping
	case letters == "":
		return Away
	// A thread preempted on its way to sleep ("S+") is still on the run queue.
	case letters[0] == 'R' || letters[len(letters)-1] == '+' || letters == "0":
		return Preempted
	case strings.ContainsAny(letters, "XZx"):
		return Dead
	case letters[0] == 'D' && !strings.Contains(letters, "N"):
		return Blocked
	}
	return Sleeping
}

// StepKind is what a Step does.
type StepKind uint8

// The kinds of step, as bits so that Replay can be asked for several.
const (
	Switch  StepKind = 1 << iota
	Waking           // the waker starts to wake Thread
	Wakeup           // Thread is put on Target's queue
	Migrate          // Thread moves to Target
	Exec             // Thread takes over the pid of its process from Prev

	Wakes = Waking | Wakeup
)

// A Step is one scheduler event.
type Step struct {
	Kind  StepKind
	Event model.Event
	CPU   int
	// Prev leaves the CPU in State and Thread gets it. In a recording of some
	// tasks only, either may be NoThread.
	Prev, Thread model.Thread
	State        State
	Target       int
}

// Source is the events of a trace that tell of scheduling.
type Source struct {
	trace                              *model.Trace
	Switches, Wakes, migrations, execs []*model.Type
	// HasStates is false when sleeping cannot be told from blocked.
	HasStates bool
	// Whole is false when the recording follows some tasks only, so who else had a CPU is unknown.
	Whole bool

	cpus                                 int
	form                                 switchForm
	kinds                                []StepKind
	prevPID, pid, state, target, preempt Field
	prevName, name, prevPrio, prio, out  Field
	flags                                Field
}

type switchForm uint8

const (
	tracepoints switchForm = iota
	switchRecords
	switchSamples // perf's context-switches event, which names only the thread that leaves
)

// NewSource finds the scheduler's events. Switches is empty if there are none.
func NewSource(trace *model.Trace) *Source {
	s := &Source{
		trace: trace, cpus: trace.Info().CPUs, Switches: Types(trace, "sched_switch"),
		Wakes:      Types(trace, "sched_waking", "sched_wakeup", "sched_wakeup_new"),
		migrations: Types(trace, "sched_migrate_task"), execs: Types(trace, "sched_process_exec"),
	}
	s.HasStates, s.Whole = s.Switches != nil, s.Switches != nil
	if s.Switches == nil {
		s.Switches, s.form = Types(trace, "perf:context_switch"), switchRecords
		s.Whole = slices.ContainsFunc(s.Switches, func(t *model.Type) bool { return t.Field("other_pid") != nil })
	}
	if s.Switches == nil {
		s.Switches, s.form = Types(trace, "perf:context-switches", "perf:cs"), switchSamples
		s.checkSamples()
	}
	all := slices.Concat(s.Switches, s.Wakes, s.migrations, s.execs)
	s.kinds = make([]StepKind, len(SetOf(all)))
	for kind, types := range map[StepKind][]*model.Type{Switch: s.Switches, Wakeup: s.Wakes, Migrate: s.migrations, Exec: s.execs} {
		for _, typ := range types {
			if s.kinds[typ.ID()] = kind; typ.Name() == "sched_waking" {
				s.kinds[typ.ID()] = Waking
			}
		}
	}
	s.prevPID, s.pid = FieldOf(all, "prev_pid", "old_pid"), FieldOf(all, "next_pid", "pid", "other_pid")
	s.prevName, s.name = FieldOf(all, "prev_comm"), FieldOf(all, "next_comm", "comm")
	s.prevPrio, s.prio = FieldOf(all, "prev_prio"), FieldOf(all, "next_prio", "prio")
	s.state, s.target = FieldOf(all, "prev_state"), FieldOf(all, "dest_cpu", "target_cpu")
	s.out, s.preempt, s.flags = FieldOf(all, "out"), FieldOf(all, "preempt"), FieldOf(all, "common_flags")
	return s
}

// checkSamples accepts context-switches samples only if every switch made one.
func (s *Source) checkSamples() {
	for e := range s.trace.EventsOf(s.Switches, 0, s.trace.Len()) {
		if period, _ := e.Type().Period().Int(e); period != 1 {
			s.Switches, s.Whole = nil, false
			return
		}
		s.Whole = s.Whole || e.PID() == 0 && e.CPU() >= 0
	}
}

func (s *Source) thread(field *model.Field, e model.Event) model.Thread {
	return s.trace.ThreadAt(int(pidIn(field, e)), e)
}

// Name returns a thread's name as the event that woke it, or switched it in or out, gives it.
func (s *Source) Name(thread model.Thread, e model.Event, leaving bool) string {
	field := s.name
	if leaving {
		field = s.prevName
	}
	if name, ok := field.Of(e).Text(e); ok {
		return name
	}
	return s.trace.Name(thread, e.Row())
}

// Letters returns the state that a switch left its thread in, as the kernel writes it.
func (s *Source) Letters(e model.Event) string { return s.state.Text(e) }

// priority returns a thread's kernel priority, if a scheduler event about it has one.
func (s *Source) priority(thread model.Thread, e model.Event) (int64, bool) {
	switch thread {
	case s.thread(s.pid.Of(e), e):
		return s.prio.Int(e)
	case s.thread(s.prevPID.Of(e), e):
		return s.prevPrio.Int(e)
	}
	return 0, false
}

// TellsPreemption reports whether switches say if their thread was still runnable.
func (s *Source) TellsPreemption() bool { return s.form != switchSamples }
