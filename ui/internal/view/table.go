package view

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tracetui/internal/units"
	"tracetui/teval"
	"tracetui/teval/account"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
	"tracetui/teval/tables"
)

// ErrNothing is the error for a view that needs an instance, when none is selected.
var ErrNothing = errors.New("no instance is selected")

func (s *Session) table(ctx context.Context, r *Report) (err error) {
	v := r.View
	if !NamesTable(v.Query) {
		r.Sheet = s.supportedTables()
		return nil
	}
	v.Query.TraceName = s.Source.Path
	showing := showingOf(v.Show)
	if v.Show == Profile && v.Query.Table == profileTable {
		showing = showingOf(Stats)
	} else if v.Show == Profile {
		v.Query = instancesToProfile(v.Query)
	}
	if s.Baseline != nil && showing.compares {
		r.Comparison, err = s.Compare(ctx, s.Baseline.Source, v.Query)
		if err == nil {
			r.Result = r.Comparison.New
		}
	} else {
		r.Result, err = s.Run(ctx, v.Query)
	}
	if err != nil {
		return err
	}
	result := r.Result
	if show := cmp.Or(v.Show, Stats); show != Stats && show != Instances && result.Basis.CheckTogether() != nil {
		return result.Basis.CheckTogether()
	}
	r.Notes = slices.Clone(result.Notes)
	if v.Query.Unpaired && result.Set.Pairing == nil {
		r.Notes = append(r.Notes, "--unpaired finds nothing in "+result.Table.Name+", which pairs no events")
	}
	r.Heading = []string{result.Table.Name + ": " + result.Table.Definition}
	if result.Set.Pairing != nil {
		r.Heading = append(r.Heading, Selection(result)+PairingText(*result.Set.Pairing, true))
	}
	if err := showing.render(s, ctx, r); err != nil || !v.ShowsNeighbours() {
		return err
	}
	return s.neighbours(ctx, r)
}

func (s *Session) statistics(_ context.Context, r *Report) error {
	if r.Comparison != nil {
		r.Sheet = r.Comparison.Sheet()
	} else {
		r.Sheet = r.Result.Stats()
	}
	if r.Comparison == nil && r.Result.Basis.CheckTogether() == nil {
		r.setTrend(r.Result.TimeBuckets())
	}
	return nil
}

func (s *Session) instances(_ context.Context, r *Report) error {
	r.Sheet, r.Instance = r.Result.Instances()
	return nil
}

func (s *Session) supportedTables() sheet.Sheet {
	tables := s.Supported()
	return sheet.New(len(tables),
		sheet.Texts("table", func(id int) string { return tables[id].Name }),
		sheet.Texts("measures", func(id int) string { return tables[id].Measures }),
		sheet.Texts("instance", func(id int) string { return tables[id].Definition }),
	)
}

// Selection leads the counts of pairing, which are of the whole trace, where a result holds only a part of it.
func Selection(result *query.Result) string {
	if q := result.Query; q.Filter+q.Having+q.Within+q.Value == "" && q.Window == nil && !q.Unpaired {
		return ""
	}
	return units.Count(result.Count()) + " selected · "
}

// PairingText says what did and did not pair: all the usual counts, or only those that are not zero.
func PairingText(c teval.Counts, full bool) string {
	var parts []string
	for i, count := range []struct {
		n    int
		what string
	}{
		{c.Matched, "matched"}, {c.Replaced, "replaced"}, {c.NeverStopped, "never stopped"}, {c.NeverStarted, "never started"},
		{c.Dropped, "dropped at a gap"}, {c.Cancelled, "cancelled"}, {c.Backwards, "stopped before their start"}, {c.Ignored, "started again"},
	} {
		if count.n > 0 || i == 0 || full && i < 5 {
			parts = append(parts, units.Count(count.n)+" "+count.what)
		}
	}
	return strings.Join(parts, " · ")
}

// noStacks is the error for the flame graph of a table that has none.
func noStacks(table string) error {
	return tables.Unsupported(table + " has no stacks in this trace: record them with trace-cmd record -T, or perf record -g")
}

func (s *Session) explainTable(ctx context.Context, r *Report) error {
	if r.Result.Count() == 0 {
		return ErrNothing
	}
	if r.View.Tail && r.View.Show == Explain {
		tail, typical := r.Result.Tail()
		x, err := s.ExplainTail(ctx, tail, typical)
		if err == nil {
			r.explained(x)
		}
		return err
	}
	in, found := r.Result.Rank(max(r.View.Rank, 1))
	if !found {
		return fmt.Errorf("there is no rank %d among %s", r.View.Rank, units.Plural(r.Result.Count(), "instance"))
	}
	return s.Investigate(ctx, r, in)
}

// Investigate fills a report with an instance's explanation, path or calls, whichever its view shows.
func (s *Session) Investigate(ctx context.Context, r *Report, in query.Subject) error {
	if r.View.Show == Calls {
		return s.listCalls(ctx, r, in)
	}
	unnamed := "the interval"
	if in.OfCPU {
		unnamed = fmt.Sprint("CPU ", in.CPU)
	}
	r.Heading = []string{s.intervalText(cmp.Or(in.Name, unnamed), in)}
	if in.Start == in.Stop {
		r.Notes = append(r.Notes, "--show "+string(r.View.Show)+" needs an interval, and this instance is one moment")
	}
	if r.View.Show == Explain {
		x, err := s.Explain(ctx, in)
		if err == nil {
			r.explained(x)
		}
		return err
	}
	path, err := s.Path(ctx, in)
	if err == nil {
		r.Path, r.Sheet, r.Closing = path, path.Sheet(s.Walker.Source), append(slices.Clone(path.Notes), path.Sentence)
	}
	return err
}

func (s *Session) intervalText(name string, in query.Subject) string {
	return fmt.Sprintf("%s from %s to %s, %s", name, s.Clock.Time(in.Start), s.Clock.Time(in.Stop), s.Clock.Precise(in.Stop-in.Start))
}

func (r *Report) explained(x *account.Explanation) {
	r.Explanation, r.Sheet, r.Closing = x, x.Sheet(r.Session.Walker.Source), append(slices.Clone(x.Notes), x.Sentence)
	r.Bar = func(id int) float64 { return float64(x.Parts[id].Duration) / float64(x.Total) }
}

// NamesTable reports whether a query is of a built-in table or of a pair of events.
func NamesTable(q query.Query) bool { return q.Table != "" || q.Pair != nil }
