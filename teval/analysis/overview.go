package analysis

import (
	"cmp"
	"context"
	"math"
	"slices"

	"tracetui/teval"
)

// A Summary is one table in a line.
type Summary struct {
	Table Table
	Count int
	// P99 and Max are over all instances, and empty for a table without statistics.
	P99, Max Cell
	// Worst names the row with the longest instance, or with most of the table's main measure.
	Worst string

	suspects []Finding
}

// A Finding is an instance that is worth a look.
type Finding struct {
	// Query selects the row that it is the worst of.
	Query    Query
	Instance Instance
	// Typical is the median of that row.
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

// Summarize sums up a built-in table within a window, which may be nil. It keeps little in memory.
func (a *Analyzer) Summarize(ctx context.Context, table string, window *Window) (Summary, error) {
	q := Query{Table: table, Window: window}
	r, err := a.run(ctx, q, true)
	if err != nil {
		return Summary{}, err
	}
	s := Summary{Table: r.Table, Count: r.Count()}
	if s.Count == 0 {
		return s, nil
	}
	if !r.HasStatistics() {
		sheet, err := r.Stats().Sorted()
		if s.Worst = r.RowName(sheet.ID(0)); r.set.repeated {
			s.Count = 0
			for index := range r.list.count {
				s.Count += int(countIf(r.groupOf[index] != leftOut && r.set.parent(index) < 0).Number)
			}
		}
		return s, err
	}
	worst := 0
	for row, g := range r.groups {
		if g.stats.Max() > r.groups[worst].stats.Max() {
			worst = row
		}
	}
	s.Worst, s.Max = r.RowName(worst), NumberCell(r.groups[worst].stats.Max())
	if d, _ := a.definition(q); d.incident {
		s.suspects = r.suspects()
	}
	// The rows' values lie side by side, and nothing needs them apart any more.
	s.P99 = NumberCell(teval.Percentiles(r.values()[0][:s.Count], 99)[0])
	return s, nil
}

func (r *Result) suspects() []Finding {
	type suspect struct {
		row   int
		score float64
	}
	var rows []suspect
	for row, g := range r.groups {
		worst, typical := float64(g.stats.Max()), max(float64(g.percentiles[0]), 1)
		if worst >= suspectRatio*typical && (r.set.doubted == nil || !r.set.doubted(r.list.at(g.worst))) {
			rows = append(rows, suspect{row, (worst - typical) * math.Log2(worst/typical)})
		}
	}
	slices.SortStableFunc(rows, func(x, y suspect) int { return cmp.Compare(y.score, x.score) })
	var found []Finding
	for _, s := range rows[:min(len(rows), suspectsPerTable)] {
		q := r.Query
		q.By, q.Filter = nil, r.RowFilter(s.row)
		found = append(found, Finding{Query: q, Instance: r.Worst(s.row), Typical: r.groups[s.row].percentiles[0], score: s.score})
	}
	return found
}

// Findings picks the few instances in some tables that are most worth a look,
// and explains each. Of those in one table that are mostly the same time, and
// so one incident, it keeps the longest.
func (a *Analyzer) Findings(ctx context.Context, summaries []Summary) ([]Finding, error) {
	var all []Finding
	for _, s := range summaries {
		suspects := slices.Clone(s.suspects)
		slices.SortStableFunc(suspects, func(x, y Finding) int { return cmp.Compare(y.Instance.Value, x.Instance.Value) })
		var incidents []Finding
		for _, f := range suspects {
			if !slices.ContainsFunc(incidents, func(longer Finding) bool { return sameIncident(longer.Instance, f.Instance) }) {
				incidents = append(incidents, f)
			}
		}
		slices.SortStableFunc(incidents, byScore)
		all = append(all, incidents[:min(len(incidents), findingsPerTable)]...)
	}
	slices.SortStableFunc(all, byScore)
	all = all[:min(len(all), maxFindings)]
	for i := range all {
		f := &all[i]
		x, err := a.Explain(ctx, f.Instance)
		if err != nil {
			return nil, err
		}
		if f.Sentence = x.Sentence; !hasSwitches(a) {
			f.Sentence = f.Instance.Name + " took " + a.clock.Duration(f.Instance.Value)
		}
		if len(x.Parts) == 0 || !x.Parts[0].Longest.State.Asleep() {
			continue
		}
		path, err := a.Path(ctx, f.Instance)
		if err != nil {
			return nil, err
		}
		if path.culprit().Thread != f.Instance.Thread {
			f.Sentence += "; behind that, " + a.blame(path)
		}
	}
	return all, nil
}

func byScore(x, y Finding) int { return cmp.Compare(y.score, x.score) }

func sameIncident(longer, shorter Instance) bool {
	overlap := min(longer.Stop, shorter.Stop) - max(longer.Start, shorter.Start)
	return float64(overlap) > 0.8*float64(longer.Stop-longer.Start)
}
