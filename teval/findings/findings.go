// Package findings names the faults of a trace. It is not promised to other programs.
//
// There is no detector for each kind of fault. There is one method:
//
//  1. Candidates are the long instances of every table that declares a tables.Judging (source.go, candidates.go),
//     a sample of the short ones that add up (steady.go), the sleeps that never end (hangs.go), and the long runs of threads that take work from another (runs.go).
//  2. Each is set beside a typical instance of its like (habit.go).
//  3. The accounts of the two are summed up, less any wait for work (spending.go, sleeps.go). The largest excess is the cause (verdict.go).
//  4. The kind and the culprit are looked up from that cause (kinds.go).
//  5. Verdicts with one cause merge into an incident, and one score orders those (incident.go, score.go).
//
// All its numbers are in numbers.go.
package findings

import (
	"context"
	"slices"

	"tracetui/internal/parallel"
	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/query"
	"tracetui/teval/tables"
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
	// Worst is the worst occurrence.
	Worst query.Subject
	// Times counts the occurrences, and Period is the time between them if they are regular.
	Times    int
	Period   int64
	Sentence string
	// Threads and CPUs are those that the evidence is on, the victim first.
	Threads []model.Thread
	CPUs    []int
	// Query selects the instances that the worst occurrence is among.
	Query query.Query
	// Origin is nil unless it was found in one of a file's windows. Its threads and rows are then that window's.
	Origin *Origin
}

// A Report is the findings of a trace, the most harmful first, and how far the search went.
type Report struct {
	Findings []Finding
	Coverage
}

// Options narrow a search.
type Options struct {
	// Window keeps the occurrences that overlap it. What is typical is always taken from the whole trace.
	Window query.Window
	// Baseline, if set, keeps what is new or worse than in that trace.
	Baseline *account.Walker
	// Threads, if set, are the only victims.
	Threads []model.Thread
	// Deadlines gives what the work of a thread or a span may take, by its name.
	Deadlines map[string]int64
}

// A search is one call of Find.
type search struct {
	*account.Walker
	ctx context.Context
	Options
	// base is the search of the baseline, or nil.
	base       *search
	isBaseline bool

	victims []victim // by thread
	sources []*source
}

// Find looks for faults. A clock of ticks gives none, as harm is judged in seconds.
func Find(ctx context.Context, w *account.Walker, options Options) (*Report, error) {
	if w.Clock.Ticks {
		return &Report{}, nil
	}
	s := &search{Walker: w, ctx: ctx, Options: options}
	var known []*incident
	if options.Baseline != nil && !options.Baseline.Clock.Ticks {
		s.base = &search{Walker: options.Baseline, ctx: ctx, isBaseline: true, Options: Options{Window: query.Always, Deadlines: options.Deadlines}}
		if err := s.base.survey(); err != nil {
			return nil, err
		}
		known = s.base.incidents()
	}
	if err := s.survey(); err != nil {
		return nil, err
	}
	if err := s.checkDeadlines(); err != nil {
		return nil, err
	}
	incidents := s.incidents()
	if s.base != nil {
		incidents = s.newOrWorse(incidents, known)
	}
	report := &Report{Coverage: s.coverage()}
	if incidents == nil {
		report.Largest = s.largestLosses()
	}
	for _, in := range incidents {
		report.Findings = append(report.Findings, s.report(in))
	}
	return report, context.Cause(ctx)
}

// survey judges the tables side by side. Each goroutine changes only its own source, and that of the same table in the baseline.
func (s *search) survey() error {
	judged, err := s.Judged(s.ctx, s.Needs()...)
	if err != nil {
		return err
	}
	if err := s.PrepareAccounts(s.ctx); err != nil {
		return err
	}
	if err := s.meetVictims(); err != nil {
		return err
	}
	for _, table := range judged {
		from, err := newSource(table)
		if err != nil {
			return err
		}
		s.sources = append(s.sources, from)
	}
	err = parallel.For(s.ctx, len(s.sources), func(_, i int) error {
		from := s.sources[i]
		s.gather(from)
		from.verdicts = append(s.examine(from), s.steadyLosses(from)...)
		from.account = account.Account{}
		// Only a baseline, a hang or an empty result asks for more of a table of waits. With many threads, its tallies are large.
		if !s.isBaseline && s.base == nil && from.verdicts != nil && (from.Nature == tables.Delay || from.Nature == tables.Call) {
			from.tallies, from.habits, from.groups, from.byLike = nil, nil, nil, nil
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.judgeRuns()
}

func (s *search) incidents() []*incident {
	verdicts := s.hangs()
	for _, from := range s.sources {
		verdicts = append(verdicts, from.verdicts...)
	}
	return s.mergeOwn(slices.DeleteFunc(verdicts, s.isRecorders))
}

// isRecorders reports whether a verdict is about the work of making the recording.
func (s *search) isRecorders(v *verdict) bool {
	return slices.ContainsFunc(v.parties(), s.Schedule.System.IsRecorder)
}

// sourceOf returns the first table of a nature.
func (s *search) sourceOf(nature tables.Nature) *source {
	return s.sources[slices.IndexFunc(s.sources, func(from *source) bool { return from.Nature == nature })]
}
