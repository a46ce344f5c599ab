package diagnose

import (
	"cmp"
	"context"
	"math"
	"slices"

	"tracetui/teval/analysis/internal/query"
)

// A Finding is an instance that is worth a look.
type Finding struct {
	Query    query.Query
	Instance query.Subject
	Typical  int64
	Sentence string

	score float64
}

// The rule for findings. A row's worst instance is a suspect if it is at least
// suspectRatio times the row's median. Its score is the time lost against the
// median, times the logarithm of that ratio.
const (
	suspectRatio     = 4
	suspectsPerTable = 32
	findingsPerTable = 3
	maxFindings      = 6
)

// outlierTables are those in which one long instance is worth a finding.
var outlierTables = []string{"wakeup", "preempt", "runtime", "irq", "irq-vectors", "softirq", "workqueue", "timers", "locks", "block", "functions", "spans"}

// Findings picks the few instances of some tables in a window that are most worth a look, and explains each.
func (d *Diagnoser) Findings(ctx context.Context, tables []string, window *query.Window) ([]Finding, error) {
	var all []Finding
	for _, table := range tables {
		if !slices.Contains(outlierTables, table) {
			continue
		}
		r, err := d.Run(ctx, query.Query{Table: table, Window: window})
		if err != nil {
			return nil, err
		}
		all = append(all, incidents(suspects(r))...)
	}
	slices.SortStableFunc(all, byScore)
	all = all[:min(len(all), maxFindings)]
	for i := range all {
		if err := d.word(ctx, &all[i]); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func suspects(r *query.Result) (found []Finding) {
	type suspect struct {
		row   int
		score float64
	}
	var rows []suspect
	for row := range r.Rows() {
		worst, typical := float64(slices.Max(r.Values(row))), max(float64(r.Median(row)), 1)
		if worst >= suspectRatio*typical {
			rows = append(rows, suspect{row, (worst - typical) * math.Log2(worst/typical)})
		}
	}
	slices.SortStableFunc(rows, func(x, y suspect) int { return cmp.Compare(y.score, x.score) })
	for _, s := range rows[:min(len(rows), suspectsPerTable)] {
		q := r.Query
		q.By, q.Filter = nil, r.RowFilter(s.row)
		found = append(found, Finding{Query: q, Instance: r.Worst(s.row), Typical: r.Median(s.row), score: s.score})
	}
	return found
}

// incidents keeps the longest of the suspects that are mostly the same time.
func incidents(suspects []Finding) (kept []Finding) {
	slices.SortStableFunc(suspects, func(x, y Finding) int { return cmp.Compare(y.Instance.Value, x.Instance.Value) })
	for _, f := range suspects {
		if !slices.ContainsFunc(kept, func(longer Finding) bool { return sameIncident(longer.Instance, f.Instance) }) {
			kept = append(kept, f)
		}
	}
	slices.SortStableFunc(kept, byScore)
	return kept[:min(len(kept), findingsPerTable)]
}

func (d *Diagnoser) word(ctx context.Context, f *Finding) error {
	x, err := d.Explain(ctx, f.Instance)
	if err != nil {
		return err
	}
	f.Sentence = x.Sentence
	if !d.hasSwitches() {
		f.Sentence = f.Instance.Name + " took " + d.Clock.Duration(f.Instance.Value)
	}
	if len(x.Parts) == 0 || !x.Parts[0].Longest.State.Asleep() {
		return nil
	}
	path, err := d.Path(ctx, f.Instance)
	if err == nil && path.culprit().Thread != f.Instance.Thread {
		f.Sentence += "; behind that, " + d.blame(path)
	}
	return err
}

func byScore(x, y Finding) int { return cmp.Compare(y.score, x.score) }

func sameIncident(longer, shorter query.Subject) bool {
	overlap := min(longer.Stop, shorter.Stop) - max(longer.Start, shorter.Start)
	return float64(overlap) > 0.8*float64(longer.Stop-longer.Start)
}
