// Package view is the one description of something to show, and the one way
// to compute it. The command line parses a View and prints its Report; each
// screen draws one, exports it, and can give the command that reopens it.
package view

import (
	"cmp"
	"context"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"tracetui/internal/memory"
	"tracetui/internal/progress"
	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/readers"
	"tracetui/teval/account"
	"tracetui/teval/calls"
	"tracetui/teval/findings"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
	"tracetui/teval/tables"
)

// A View is a question about a trace.
type View struct {
	Subject Subject
	// Query's Filter and Window apply to every subject that can use them.
	Query query.Query
	Show  Show
	Sort  []string
	Limit int

	// Rank picks the instance to explain, 1 being the longest; Tail picks the slowest hundredth.
	Rank int
	Tail bool
	// Linear buckets are of equal width. Resolution is their number, the log buckets in an octave, or a heat map's columns.
	Linear     bool
	Resolution int

	// Focus is a function: a flame graph starts at it, and statistics give way to its callers and callees. Callers turns a flame graph around.
	Focus   string
	Callers bool

	Fields []string // further columns of events
	Tasks  []string // pids or names, for a timeline or for findings
	CPUs   []int
	Lanes  []string // graphs, as Session.Graph takes them
	// Deadlines, such as "audio=2ms", are for findings.
	Deadlines []string
	// At is where the explorer puts its cursor.
	At *int64
}

// Needs returns the only events that the view depends on, or nil if it may depend on any.
func (v View) Needs() []string {
	if v.Subject == Table && showingOf(v.Show).summary && v.Focus == "" {
		return tables.Needs(v.Query)
	}
	return nil
}

// A Source says what to load.
type Source struct {
	Path, Baseline string
	// Others lists the files of a table of several traces.
	Others  []string
	Options readers.Options
}

// Name is short, for titles.
func (s Source) Name() string {
	if s.Path == "-" {
		return "stdin"
	}
	return filepath.Base(s.Path)
}

// Inputs lists the files that the source reads, so that nothing is written over them.
func (s Source) Inputs() (inputs []os.FileInfo) {
	for _, path := range append([]string{s.Path, s.Baseline, s.Options.Kallsyms}, s.Others...) {
		entries, _ := os.ReadDir(path)
		paths := []string{path}
		for _, entry := range entries {
			paths = append(paths, filepath.Join(path, entry.Name()))
		}
		for _, path := range paths {
			info, err := os.Stat(path)
			if path == "-" {
				info, err = os.Stdin.Stat()
			}
			if err == nil {
				inputs = append(inputs, info)
			}
		}
	}
	return inputs
}

// A Session is a loaded trace, and perhaps a baseline to compare it with.
type Session struct {
	Source Source
	*account.Walker
	Baseline *account.Walker
	Info     model.Info
	// Whole is set if the session stands for all of a file that does not fit in memory. Its own trace then has no events.
	Whole   *Whole
	samples atomic.Pointer[map[model.Thread]kernel.Lane]
}

// WithoutBaseline returns a session of the same trace that compares nothing.
func (s *Session) WithoutBaseline() *Session {
	alone := &Session{Source: s.Source, Walker: s.Walker, Info: s.Info}
	alone.Source.Baseline = ""
	return alone
}

// NewSession returns the session of a trace that is loaded already.
func NewSession(source Source, trace *model.Trace) *Session {
	return &Session{Source: source, Walker: account.New(tables.New(trace)), Info: trace.Info()}
}

// Open loads a source.
func Open(ctx context.Context, source Source) (*Session, error) {
	options := source.Options
	options.Progress = func(done float64) { progress.Report(ctx, int(done*1000), 1000) }
	trace, err := readers.Open(ctx, source.Path, options)
	if err != nil {
		return nil, err
	}
	s := NewSession(source, trace)
	if trace.Len() > bigTrace {
		memory.Economize()
	}
	if source.Baseline != "" {
		trace, err = openBaseline(ctx, source.Baseline, options, s.Info)
		if err != nil {
			return nil, err
		}
		s.Baseline = account.New(tables.New(trace))
	}
	return s, nil
}

// Warnings lists what loading had to say of the trace and of the baseline.
func (s *Session) Warnings() []string {
	if s.Whole != nil {
		return s.Whole.warnings
	}
	warnings := s.Trace.Warnings()
	if s.Baseline != nil {
		for _, warning := range s.Baseline.Trace.Warnings() {
			warnings = append(warnings, "baseline: "+warning)
		}
	}
	return warnings
}

// Bounds returns the part of the trace that a window covers; nil covers all of it.
func (s *Session) Bounds(window *query.Window) (from, to int64) {
	if window == nil {
		return s.Info.Start, s.Info.End
	}
	from = min(max(window.From, s.Info.Start), s.Info.End)
	return from, max(min(window.To, s.Info.End), from)
}

// A Report is a view, computed. Its Sheet is sorted and cut as the view asks;
// the other fields hold what lies behind it, for the views that have such a thing.
type Report struct {
	Session *Session
	View    View
	Clock   units.Clock
	// Heading and Closing are lines for people, above and below the sheet.
	Heading, Closing []string
	Sheet            sheet.Sheet
	// Next is set for rows too many to hold. It gives those that follow, in the same columns. Only the last part may have none.
	Next func() *Report
	// Notes are warnings about this view's figures.
	Notes []string
	// Bar, if set, gives a row's share of the longest bar.
	Bar func(id int) float64
	// Reword, if set, gives a cell as people read it. Scripts get the sheet's own.
	Reword func(id, column int, cell sheet.Cell) sheet.Cell

	// Remarks are paragraphs that follow the Findings, or stand in for them. The Heading has them too.
	Remarks []string

	Findings    []findings.Finding
	Result      *query.Result
	Comparison  *query.Comparison
	Instance    func(id int) query.Subject
	Neighbours  *Neighbours
	Buckets     *Buckets
	Heat        *Heat
	Trend       *Trend
	Stacks      *Stacks
	Explanation *account.Explanation
	Path        *account.Path
	Calls       calls.Listing
	Events      *EventList
	Health      *Health
}

// Parts yields the report, and then each that follows it.
func (r *Report) Parts() iter.Seq[*Report] {
	return func(yield func(*Report) bool) {
		for part := r; yield(part) && part.Next != nil; {
			part = part.Next()
		}
	}
}

// Render computes a view.
func (s *Session) Render(ctx context.Context, v View) (r *Report, err error) {
	r = &Report{Session: s, View: v, Clock: s.Clock}
	err = KindOf(v).render(s, ctx, r)
	if err == nil {
		err = r.sortAndCut(ctx, v.Sort)
	}
	return r, cmp.Or(err, ctx.Err())
}

// sortAndCut applies the view's limit to the sorted sheet. A level may name its column by the title that people see, such as self% or p99_change.
func (r *Report) sortAndCut(ctx context.Context, levels []string) (err error) {
	levels = slices.Clone(levels)
	for i, level := range levels {
		name := strings.TrimLeft(level, "+-")
		titled := slices.IndexFunc(r.Sheet.Columns, func(c sheet.Column) bool { return Title(c) == name })
		if _, err := r.Sheet.Index(name); err != nil && titled >= 0 {
			levels[i] = strings.TrimSuffix(level, name) + r.Sheet.Columns[titled].Name
		}
	}
	r.Sheet, err = r.Sheet.First(ctx, cmp.Or(max(r.View.Limit, 0), r.Sheet.Rows), levels...)
	return err
}
