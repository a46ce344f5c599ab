package kernel

import (
	"slices"

	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/teval/scan"
)

// Events names all the events that tell of threads, their names and their states.
var Events = []string{
	"sched_switch", "sched_waking", "sched_wakeup", "sched_wakeup_new", "sched_migrate_task",
	"sched_process_fork", "sched_process_exec", "sched_process_exit", "task_newtask", "task_rename",
	"context_switch", "context-switches", "cs",
}

// A stepKind is what an event does to the state machine.
type stepKind uint8

const (
	noStep      stepKind = iota
	switchStep           // a sched_switch, with both its threads
	recordStep           // one of perf's switch records, which come as an out and an in
	sampleStep           // a sample at a switch, which names only the thread that leaves
	preludeStep          // a sample or a sched_switch that adds state and stack to the record after it
	wakingStep           // the waker starts to wake a thread
	wakeupStep           // the thread is put on a CPU's queue
	migrateStep          // a thread moves to another queue
	execStep             // a thread takes over the pid of its process
)

// A switchForm is the kind of event that switches are taken from.
type switchForm uint8

const (
	tracepoints switchForm = iota
	switchRecords
	switchSamples
)

// Source is the events of a trace that tell of scheduling. It hides which of several kinds they are.
type Source struct {
	trace           *model.Trace
	Switches, Wakes []*model.Type
	// HasStates is false when sleeping cannot be told from blocked.
	HasStates bool
	// Whole is false when the kind of recording follows some tasks only, so who else had a CPU is unknown.
	Whole  bool
	System *System

	start, end int64

	cpus  int
	form  switchForm
	types []*model.Type
	kinds []stepKind // by type

	prevPID, prevName, prevPrio, state scan.Field
	pid, name, prio, target            scan.Field
	out, preempt, flags                scan.Field
}

func newSource(trace *model.Trace) *Source {
	s := &Source{trace: trace, cpus: trace.Info().CPUs, System: newSystem(trace)}
	// Made-up times tell nothing of how long a thread ran or waited.
	if trace.Info().Clock != store.NoClock {
		s.chooseSwitches()
	}
	s.Wakes = scan.Types(trace, "sched_waking", "sched_wakeup", "sched_wakeup_new")
	s.use(wakingStep, scan.Types(trace, "sched_waking"))
	s.use(wakeupStep, scan.Types(trace, "sched_wakeup", "sched_wakeup_new"))
	s.use(migrateStep, scan.Types(trace, "sched_migrate_task"))
	s.use(execStep, scan.Types(trace, "sched_process_exec"))
	s.start, s.end = s.findRecorded()

	s.prevPID = scan.FieldOf(s.types, "prev_pid", "old_pid")
	s.prevName = scan.FieldOf(s.types, "prev_comm")
	s.prevPrio = scan.FieldOf(s.types, "prev_prio")
	s.state = scan.FieldOf(s.types, "prev_state")
	s.pid = scan.FieldOf(s.types, "next_pid", "pid", "other_pid")
	s.name = scan.FieldOf(s.types, "next_comm", "comm")
	s.prio = scan.FieldOf(s.types, "next_prio", "prio")
	s.target = scan.FieldOf(s.types, "dest_cpu", "target_cpu")
	s.out = scan.FieldOf(s.types, "out")
	s.preempt = scan.FieldOf(s.types, "preempt")
	s.flags = scan.FieldOf(s.types, "common_flags")
	return s
}

// Recorded returns the time from the CPUs' first event to their last. Others, such as a phone's frames, may reach far beyond it.
func (s *Source) Recorded() (start, end int64) { return s.start, s.end }

func (s *Source) findRecorded() (start, end int64) {
	info := s.trace.Info()
	counts := func(e model.Event) bool { return e.CPU() >= 0 || s.kindOf(e) != noStep }
	if s.Switches == nil || counts(s.trace.Event(0)) && counts(s.trace.Event(s.trace.Len()-1)) {
		return info.Start, info.End
	}
	// A CPU's clock may step back, so any of its events may be the earliest.
	start, end = info.End, info.Start
	for e := range s.trace.Events() {
		if counts(e) {
			start, end = min(start, e.Time()), max(end, e.Time())
		}
	}
	return start, end
}

func (s *Source) use(kind stepKind, types []*model.Type) {
	for _, typ := range types {
		if missing := typ.ID() + 1 - len(s.kinds); missing > 0 {
			s.kinds = append(s.kinds, make([]stepKind, missing)...)
		}
		s.kinds[typ.ID()] = kind
		s.types = append(s.types, typ)
	}
}

func (s *Source) kindOf(e model.Event) stepKind {
	if id := e.TypeID(); id < len(s.kinds) {
		return s.kinds[id]
	}
	return noStep
}

func anyHas(types []*model.Type, field string) bool {
	return slices.ContainsFunc(types, func(t *model.Type) bool { return t.Field(field) != nil })
}

// chooseSwitches takes the events that tell most. When perf follows some tasks, their
// sched_switch fires only as they leave, and only its own records tell when they come back.
func (s *Source) chooseSwitches() {
	traced := scan.Types(s.trace, "sched_switch")
	records := scan.Types(s.trace, "perf:context_switch")
	samples := scan.Types(s.trace, "perf:context-switches", "perf:cs")
	tracedInFull := anyHas(traced, "next_pid")
	recordsOfAll := anyHas(records, "other_pid")
	s.HasStates = tracedInFull
	switch {
	case tracedInFull && (records == nil || recordsOfAll):
		s.Switches, s.Whole = traced, !s.trace.SomeThreadsOnly()
		s.use(switchStep, traced)
	case records != nil:
		s.form, s.Whole = switchRecords, recordsOfAll
		s.Switches = slices.Concat(records, traced, samples)
		s.use(recordStep, records)
		s.use(preludeStep, slices.Concat(traced, samples))
	default:
		if samples == nil {
			samples = traced
		}
		s.form = switchSamples
		s.acceptSamples(samples)
	}
}

// acceptSamples takes samples for switches only if every switch made one.
func (s *Source) acceptSamples(samples []*model.Type) {
	ofIdle := false
	for e := range s.trace.EventsOf(samples, 0, s.trace.Len()) {
		if period, _ := e.Type().Period().Int(e); period != 1 {
			return
		}
		ofIdle = ofIdle || e.PID() == 0 && e.CPU() >= 0
	}
	s.Switches, s.Whole = samples, ofIdle
	s.use(sampleStep, samples)
}

// IsWakeup reports whether an event is one of Wakes.
func (s *Source) IsWakeup(e model.Event) bool {
	kind := s.kindOf(e)
	return kind == wakingStep || kind == wakeupStep
}

// IsTask reports whether a thread is a known one that is not idle.
func (s *Source) IsTask(thread model.Thread) bool {
	return thread != model.NoThread && !s.trace.IsIdle(thread)
}

// NamesBothThreads reports whether each switch is one event, which says who leaves and who comes.
func (s *Source) NamesBothThreads() bool { return s.form == tracepoints }

// tracedSwitches is Switches if they name both their threads, and else nil.
func (s *Source) tracedSwitches() []*model.Type {
	if s.NamesBothThreads() {
		return s.Switches
	}
	return nil
}

// TellsPreemption reports whether switches say if their thread was still runnable.
func (s *Source) TellsPreemption() bool { return s.form != switchSamples }

func (s *Source) thread(field *model.Field, e model.Event) model.Thread {
	return s.trace.ThreadAt(int(pidIn(field, e)), e)
}

func pidIn(field *model.Field, e model.Event) int32 {
	if pid, ok := field.Int(e); ok {
		return int32(pid)
	}
	return -1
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
