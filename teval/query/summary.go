package query

import (
	"cmp"
	"context"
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
	// Worst names the row with the longest instance, or with most of the table's main measure.
	Worst string
}

// Summarize sums up the instances in a window, which may be nil. Where it can, it does so without grouping them.
func Summarize(ctx context.Context, scope Scope, window *Window) (s Summary, err error) {
	switch set := scope.Set; {
	case set.Main == "":
		s, err = summarizeValues(ctx, scope, scope.window(window))
	case set.Tally != nil && scope.window(window) == Always:
		s.Count, s.Worst = set.Tally(ctx)
		err = context.Cause(ctx)
	default:
		s, err = summarizeRows(ctx, scope, window)
	}
	s.Table = scope.Table
	return s, err
}

// A Peak is what a summary needs of some instances.
type Peak struct {
	Count int
	// Worst is the instance of the greatest value, the earliest of several.
	Worst    Instance
	Greatest *greatest.Values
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

func findPeak(ctx context.Context, list List, window Window) *Peak {
	peak := NewPeak(list.Count)
	list.EachBatch(ctx, 0, list.Count, func(_ int, batch []Instance) {
		for i := range batch {
			if window.Holds(batch[i].Start) {
				peak.Offer(&batch[i])
			}
		}
	})
	return peak
}

func summarizeValues(ctx context.Context, scope Scope, window Window) (Summary, error) {
	peak := scope.Set.Peak
	if peak == nil || window != Always {
		peak = findPeak(ctx, scope.Set.Whole, window)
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
	return Summary{
		Count: peak.Count,
		P99:   sheet.NumberCell(peak.Greatest.P99(peak.Count)),
		Max:   sheet.NumberCell(peak.Worst.Value),
		Worst: nameOf(keys, &peak.Worst),
	}, nil
}

// summarizeRows groups the instances, for the main measure alone.
func summarizeRows(ctx context.Context, scope Scope, window *Window) (Summary, error) {
	brief := *scope.Set
	brief.AddUp, brief.Details = nil, nil
	brief.Measures = slices.DeleteFunc(slices.Clone(brief.Measures), func(m Measure) bool { return m.Name != brief.Main })
	r, err := Run(ctx, Scope{Trace: scope.Trace, Set: &brief}, Query{Window: window})
	if err != nil || r.Count() == 0 {
		return Summary{}, err
	}
	leader, err := r.Stats().First(ctx, 1)
	if err != nil {
		return Summary{}, err
	}
	s := Summary{Count: r.Count(), Worst: r.RowName(leader.ID(0))}
	if brief.Repeated {
		s.Count = 0
		for index := range r.list.Count {
			if r.groupOf[index] != leftOut && brief.Parent(index) < 0 {
				s.Count++
			}
		}
	}
	return s, nil
}
