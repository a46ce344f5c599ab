package view

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"tracetui/internal/units"
	"tracetui/teval/query"
)

// Pools reports whether a table that is shown this way can be made of several traces.
func (s Show) Pools() bool { return s == "" || s == Stats || s == Histogram || s == Instances }

// Several asks one question of several traces. It holds one of them in memory at a time.
type Several struct {
	line      CommandLine
	pool      query.Pool
	instances collection
	// basis is that of the instances.
	basis query.Basis
	// report has what the traces share. It is nil until one has been added.
	report *Report
	traces int
}

// NewSeveral prepares to make the table that a command line names.
func NewSeveral(line CommandLine) *Several { return &Several{line: line} }

// A LoadError is a file that could not be read, as against a question that its trace cannot answer.
type LoadError struct{ error }

func (e LoadError) Unwrap() error { return e.error }

// Add loads a trace, takes its part of the answer, and returns its warnings. If it fails, nothing is changed.
func (s *Several) Add(ctx context.Context, path string) (warnings []string, err error) {
	// Loading checks what memory is left, so the last trace must really be gone.
	runtime.GC()
	source := s.line.Source
	source.Path = path
	session, err := Open(ctx, source)
	if err != nil {
		return nil, LoadError{err}
	}
	v, err := session.ViewOf(&s.line)
	if err != nil {
		return nil, err
	}
	var result *query.Result
	if v.Show == Instances {
		result, err = s.addInstances(ctx, session, v)
	} else {
		v.Query.TraceName = path
		result, err = session.AddTo(ctx, &s.pool, v.Query)
	}
	if err != nil {
		return nil, err
	}
	s.traces++
	if s.report == nil {
		s.report = &Report{View: v, Clock: session.Clock, Heading: []string{result.Table.Name + ": " + result.Table.Definition}}
	}
	return slices.Concat(session.Warnings(), result.Notes), nil
}

// Report gives the answer, once a trace has been added.
func (s *Several) Report(ctx context.Context) (*Report, error) {
	r := s.report
	r.Heading = append(r.Heading[:1], "from "+units.Plural(s.traces, "trace"))
	return s.fill(ctx, r)
}

func (s *Several) fill(ctx context.Context, r *Report) (*Report, error) {
	var err error
	switch r.View.Show {
	case Instances:
		r.Sheet = s.instances.sheet()
	case Histogram:
		var values []int64
		values, err = s.pool.AllValues()
		r.setHistogram(values, nil, s.pool.Value().Unit)
	default:
		r.Sheet, err = s.pool.Stats()
		r.Notes = s.pool.Notes()
		if err == nil && s.pool.Basis.CheckTogether() == nil {
			r.setTrend(s.pool.TimeBuckets())
		}
	}
	if err != nil {
		return nil, err
	}
	return r, r.sortAndCut(ctx, r.View.Sort)
}

// addInstances keeps no more of a trace's instances than the limit could show.
func (s *Several) addInstances(ctx context.Context, session *Session, v View) (*query.Result, error) {
	if slices.ContainsFunc(v.Sort, func(level string) bool { return strings.TrimPrefix(level, "-") == "trace" }) {
		// One trace's sheet lacks that column, and so cannot be cut in that order.
		v.Sort, v.Limit = nil, 0
	}
	v.Query = session.Matching(v.Query, s.basis)
	own, err := session.Render(ctx, v)
	if err == nil && s.traces > 0 {
		err = s.basis.Check(own.Result.Basis)
	}
	if err != nil {
		return nil, err
	}
	if s.basis.Events == nil {
		s.basis = own.Result.Basis
	}
	s.instances.add(session.Source.Path, own.Sheet)
	return own.Result, nil
}
