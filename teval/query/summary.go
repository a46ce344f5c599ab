package query

import (
	"cmp"
	"context"
	"math"
	"slices"

	"tracetui/teval/internal/greatest"
	"tracetui/teval/sheet"
)

// A Summary is a table in a line.
type Summary struct {
	Table Table
	Count int
	// P99 and Max are over all instances, and empty for a table without statistics.
	P99, Max sheet.Cell
	// Worst names the row with the longest instance, or with most of the table's main measure, among those of most concern.
	Worst string
	// Instead is the instance that Worst stands for, if a longer one was of less concern.
	Instead *Subject
}

// A Concern is how much an instance matters to somebody who asks why a program was slow.
type Concern uint8

// The concerns, from the least.
const (
	OfSystem Concern = iota // it is the recorder's, or the kernel's own work
	AtRest                  // a program had nothing to do
	OfProgram
)

// Summarize sums up the instances in a window, which may be nil. Where it can, it does so without grouping them.
func Summarize(ctx context.Context, scope Scope, window *Window) (s Summary, err error) {
	switch set := scope.Set; {
	case set.Main == "":
		s, err = summarizeValues(ctx, scope, scope.window(window))
	case set.Tally != nil && scope.window(window) == Always:
		count, rows := set.Tally(ctx)
		s.Count, s.Worst, err = count, leaderOf(rows), context.Cause(ctx)
	default:
		s, err = summarizeRows(ctx, scope, window)
	}
	s.Table = scope.Table
	return s, err
}

// A Tallied is a row of a table that has no statistics. Its ID is the same in all windows of a file.
type Tallied struct {
	ID, Name string
	Total    int64
	Concern  Concern
}

func leaderOf(rows []Tallied) string {
	if len(rows) == 0 {
		return ""
	}
	return slices.MaxFunc(rows, func(x, y Tallied) int {
		return cmp.Or(cmp.Compare(x.Concern, y.Concern), cmp.Compare(x.Total, y.Total), cmp.Compare(y.Name, x.Name))
	}).Name
}

// A Peak is what a summary needs of some instances.
type Peak struct {
	Count int
	// Worst is the instance of the greatest value, the earliest of several.
	Worst    Instance
	Greatest *greatest.Values
	// Crests cover the whole list, in its order. Offer and Join leave them to whoever knows that.
	Crests greatest.Crests
}

// NewPeak has room for at most so many instances.
func NewPeak(most int) *Peak { return &Peak{Greatest: greatest.Hundredth(most)} }

// Offer counts an instance.
func (p *Peak) Offer(in *Instance) {
	if p.Count == 0 || in.Value >= p.Worst.Value && p.isWorse(in) {
		p.Worst = *in
	}
	p.Count++
	p.Greatest.Offer(in.Value)
}

func (p *Peak) isWorse(in *Instance) bool {
	return cmp.Or(cmp.Compare(in.Value, p.Worst.Value), cmp.Compare(p.Worst.Stop, in.Stop)) > 0
}

// Join adds the instances of another Peak with the same room. Of two that tie, the lower thread's is the worst.
func (p *Peak) Join(other *Peak) {
	ties := other.Worst.Value == p.Worst.Value && other.Worst.Stop == p.Worst.Stop
	if other.Count > 0 && (p.Count == 0 || p.isWorse(&other.Worst) || ties && other.Worst.Thread < p.Worst.Thread) {
		p.Worst = other.Worst
	}
	p.Count += other.Count
	p.Greatest.Join(other.Greatest)
}

// findPeak also shows every batch to visit, which spares its caller a second reading of the list.
func findPeak(ctx context.Context, scope Scope, window Window, visit func([]Instance)) *Peak {
	list, part := scope.Set.Whole, scope.Trace.Window()
	peak := NewPeak(list.Count)
	list.EachBatch(ctx, 0, list.Count, func(_ int, batch []Instance) {
		for i := range batch {
			peak.Crests.Offer(batch[i].Value)
			if window.Holds(batch[i].Start) && part.Owns(batch[i].Stop) {
				peak.Offer(&batch[i])
			}
		}
		visit(batch)
	})
	return peak
}

func summarizeValues(ctx context.Context, scope Scope, window Window) (Summary, error) {
	peak := scope.Set.Peak
	if peak == nil || window != Always || scope.Trace.Window().IsPart() {
		peak = findPeak(ctx, scope, window, func([]Instance) {})
	}
	if peak.Count == 0 || ctx.Err() != nil {
		return Summary{}, context.Cause(ctx)
	}
	keys, err := scope.Keys(scope.Set.By)
	if err == nil {
		err = scope.buildIndexes(ctx, keys)
	}
	if err != nil {
		return Summary{}, err
	}
	worst := mostConcerning(ctx, scope, window, peak)
	s := Summary{
		Count: peak.Count,
		P99:   sheet.NumberCell(peak.Greatest.P99(peak.Count)),
		Max:   sheet.NumberCell(peak.Worst.Value),
		Worst: nameOf(keys, &worst),
	}
	if worst != peak.Worst {
		instead := scope.Subject(&worst)
		instead.Name, s.Instead = s.Worst, &instead
	}
	return s, context.Cause(ctx)
}

// mostConcerning returns the longest instance of the greatest concern.
func mostConcerning(ctx context.Context, scope Scope, window Window, peak *Peak) Instance {
	set, part := scope.Set, scope.Trace.Window()
	if set.Concern == nil {
		return peak.Worst
	}
	found, concern := Peak{Worst: peak.Worst}, set.Concern(&peak.Worst)
	var least int64
	mayBeAnswer := func(value int64) bool { return value >= least && (concern < OfProgram || value >= found.Worst.Value) }
	examine := func(_ int, in *Instance) {
		if !mayBeAnswer(in.Value) || !window.Holds(in.Start) || !part.Owns(in.Stop) {
			return
		}
		if own := set.Concern(in); own > concern || own == concern && found.isWorse(in) {
			found.Worst, concern = *in, own
		}
	}
	// A concern costs far more than a value, and the longest hundredth mostly has the answer.
	for _, least = range []int64{peak.Greatest.P99(peak.Count), math.MinInt64} {
		if concern == OfProgram {
			break
		}
		from := 0
		for _, crest := range peak.Crests {
			if mayBeAnswer(crest.Value) {
				set.Whole.Each(ctx, from, from+crest.Count, examine)
			}
			from += crest.Count
		}
	}
	return found.Worst
}

// leadingRow is the first in the table's own order that is a program's, or else the very first.
func (r *Result) leadingRow(ctx context.Context) (int, error) {
	wanted := 1
	if r.Set.Concern != nil {
		wanted = r.Rows()
	}
	rows, err := r.Stats().First(ctx, wanted)
	if err != nil {
		return 0, err
	}
	for place := range wanted {
		if r.Set.Concern != nil && r.Set.Concern(r.example(rows.ID(place))) == OfProgram {
			return rows.ID(place), nil
		}
	}
	return rows.ID(0), nil
}

// summarizeRows groups the instances, for the main measure alone.
func summarizeRows(ctx context.Context, scope Scope, window *Window) (Summary, error) {
	brief := *scope.Set
	brief.AddUp, brief.Details = nil, nil
	if brief.ForMain != nil {
		brief.Whole, brief.Nesting = *brief.ForMain, Nesting{}
	}
	brief.Measures = slices.DeleteFunc(slices.Clone(brief.Measures), func(m Measure) bool { return m.Name != brief.Main })
	r, err := Run(ctx, Scope{Trace: scope.Trace, Set: &brief}, Query{Window: window})
	if err != nil || r.Count() == 0 {
		return Summary{}, err
	}
	leader, err := r.leadingRow(ctx)
	if err != nil {
		return Summary{}, err
	}
	return Summary{Count: r.Count(), Worst: r.RowName(leader)}, nil
}
