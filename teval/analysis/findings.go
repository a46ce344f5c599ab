package analysis

import (
	"context"
	"slices"

	"tracetui/model"
	"tracetui/teval/findings"
)

// A Finding is an incident: one fault, with all its symptoms and its repeats.
type Finding struct {
	// Query selects the victim's instances in the table that shows the fault, up to this one's length.
	Query Query
	// Instance is the worst occurrence, and its Thread is the victim.
	Instance Instance
	// Typical is the median of its like, or 0 if there is no habit to speak of.
	Typical int64
	// Sentence gives the victim, the loss, the habit and the cause.
	Sentence string

	// Kind is delayed, inversion, blocked, hung, late-timer, throttled, interrupted, memory, slow-io or slow.
	Kind   string
	Victim string
	// Culprit names a thread, an interrupt, a device or a callee. It is empty if there is none, or if the trace cannot tell.
	Culprit       string
	CulpritThread model.Thread
	// Times counts the occurrences, and Period is the time between them if they are regular, or else 0.
	Times  int
	Period int64
	// Threads and CPUs are those that the evidence is on. The victim is first.
	Threads []model.Thread
	CPUs    []int
}

// Diagnose returns the trace's findings, the most harmful first. A window keeps those that overlap it,
// and a baseline those that are new or worse. Either may be nil. A trace in which nothing went wrong has none.
func (a *Analyzer) Diagnose(ctx context.Context, window *Window, baseline *Analyzer) ([]Finding, error) {
	options := findings.Options{Window: Query{Window: window}.inner().Span()}
	if baseline != nil {
		options.Baseline = baseline.diagnoser
	}
	found, err := findings.Find(ctx, a.diagnoser, options)
	return convertAll(found, a.findingOf), err
}

// Findings returns the findings that show in some tables, within the window that those were summed up for.
func (a *Analyzer) Findings(ctx context.Context, summaries []Summary) ([]Finding, error) {
	if len(summaries) == 0 {
		return nil, nil
	}
	found, err := a.Diagnose(ctx, summaries[0].window, nil)
	return slices.DeleteFunc(found, func(f Finding) bool {
		return !slices.ContainsFunc(summaries, func(s Summary) bool { return s.Table.Name == f.Query.Table })
	}), err
}

func (a *Analyzer) findingOf(f findings.Finding) Finding {
	return Finding{
		Query:         queryOf(f.Query),
		Instance:      Instance(f.Worst),
		Typical:       f.Usual,
		Sentence:      f.Sentence,
		Kind:          string(f.Kind),
		Victim:        f.Victim.Name,
		Culprit:       f.Culprit.Name,
		CulpritThread: f.Culprit.Thread,
		Times:         f.Times,
		Period:        f.Period,
		Threads:       f.Threads,
		CPUs:          f.CPUs,
	}
}
