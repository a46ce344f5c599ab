// Package findings names the faults in a trace.
//
// It works as an engineer would, in four steps:
//
//  1. Learn each thread's habits, and note the symptoms: the times at which it lost far more than usual.
//  2. Keep the worst symptoms of the threads that matter most. Up to here the work is one pass; from here on it is bounded.
//  3. Account for each symptom's time, through the threads that were waited for, and let one rule for each kind judge it.
//  4. Merge the verdicts into incidents, and rank those by harm.
//
// A symptom that no rule can explain is dropped: a wrong finding is worse than none.
package findings

import (
	"context"
	"iter"

	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/query"
	"tracetui/teval/scan"
)

const (
	microsecond = int64(1000)
	millisecond = 1000 * microsecond
	second      = 1000 * millisecond
)

// Kind says what befell a victim.
type Kind string

// The kinds, each of which has its rule in a file of that name.
const (
	Delayed     Kind = "delayed"
	Inversion   Kind = "inversion"
	Blocked     Kind = "blocked"
	Hung        Kind = "hung"
	LateTimer   Kind = "late-timer"
	Throttled   Kind = "throttled"
	Interrupted Kind = "interrupted"
	Memory      Kind = "memory"
	SlowIO      Kind = "slow-io"
	Slow        Kind = "slow"
)

// A Party is a thread, or else an interrupt, a device or a callee. The zero Party is nobody.
type Party struct {
	Name   string
	Thread model.Thread
}

// A Finding is one incident, with all its symptoms and repeats.
type Finding struct {
	Kind            Kind
	Victim, Culprit Party
	// Worst is the worst occurrence, and Usual is the median of its like, or 0.
	Worst query.Subject
	Usual int64
	// Times counts the occurrences, and Period is the time between them if they are regular.
	Times    int
	Period   int64
	Sentence string
	// Threads and CPUs are those that the evidence is on, the victim first.
	Threads []model.Thread
	CPUs    []int
	// Query selects the instances that the worst occurrence is among.
	Query query.Query
}

// Options narrow a search.
type Options struct {
	// Window keeps the occurrences that overlap it. Habits are always those of the whole trace.
	Window query.Window
	// Baseline, if set, keeps what is new or worse than in that trace.
	Baseline *account.Walker
}

// A search is one call of Find.
type search struct {
	*account.Walker
	ctx      context.Context
	from, to int64
	end      int64
	calls    *callReader
	victims  map[model.Thread]*victim
	// leavingPriority reads a thread's priority from its switch-out.
	leavingPriority scan.Field
	// spans and requests are nil if the trace has none.
	spans, requests iter.Seq[interval]
	// steps counts the pieces of time that have been accounted for.
	steps int
}

// Find returns the findings, best first. A clock of ticks gives none, as harm is judged in seconds.
func Find(ctx context.Context, d *account.Walker, options Options) ([]Finding, error) {
	s := newSearch(ctx, d, options.Window)
	incidents, err := s.incidents()
	if err == nil && options.Baseline != nil {
		incidents, err = s.against(options.Baseline, incidents)
	}
	if err != nil {
		return nil, err
	}
	found := make([]Finding, len(incidents))
	for i, in := range incidents {
		found[i] = s.report(in)
	}
	return found, nil
}

func newSearch(ctx context.Context, d *account.Walker, window query.Window) *search {
	return &search{
		Walker:          d,
		ctx:             ctx,
		from:            window.From,
		to:              window.To,
		end:             d.Trace.Info().End,
		calls:           newCallReader(d.Trace, d.Schedule.Syscalls),
		leavingPriority: scan.FieldOf(d.Schedule.Switches, "prev_prio"),
		victims:         map[model.Thread]*victim{},
	}
}

func (s *search) incidents() ([]*incident, error) {
	if s.Trace.Info().Ticks {
		return nil, nil
	}
	err := s.PrepareAccounts(s.ctx)
	if err == nil {
		err = s.readIntervals()
	}
	if err != nil {
		return nil, err
	}
	list, err := s.surveyThreads()
	if err != nil {
		return nil, err
	}
	for _, survey := range []func() []complaint{s.surveySpans, s.surveyRequests, s.surveyTimers, s.surveyStalls, s.surveyTracers} {
		// Each source has a shortlist of its own, so that a flood from one cannot hide another.
		var best shortlist
		for _, c := range survey() {
			best.add(c)
		}
		list = append(list, best.best()...)
	}
	return s.merge(s.examine(list)), context.Cause(s.ctx)
}
