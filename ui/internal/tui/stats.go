package tui

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"tracetui/internal/expr"
	"tracetui/internal/units"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// statsScreen is a table, with the histogram of the selected row under it.
type statsScreen struct {
	viewer
	grid    widget.Grid
	chart   chartPane
	buckets map[int]*view.Buckets // by row id
	// least and greatest bound the values of all rows, so that their small pictures share a scale.
	least, greatest int64
}

func (s *statsScreen) title() string {
	switch q := s.current.Query; {
	case s.name != "":
		return s.name
	case q.Pair != nil:
		return "delta"
	default:
		return q.Table
	}
}

func (s *statsScreen) load()          { s.show(s.current) }
func (s *statsScreen) click(_, y int) { s.grid.ClickAt(y) }

// rowsOf returns a row's number in the trace's result and in the baseline's, or -1.
func rowsOf(r *view.Report, id int) (row, base int) {
	if r.Comparison != nil {
		return r.Comparison.Rows[id][0], r.Comparison.Rows[id][1]
	}
	return id, -1
}

func bucketsOf(r *view.Report, id int) *view.Buckets {
	var values, percentiles, baseValues []int64
	row, base := rowsOf(r, id)
	if row >= 0 {
		values = r.Result.Values(row)
		for _, name := range view.Marks {
			column, _ := r.Sheet.Index(name)
			percentiles = append(percentiles, r.Sheet.Cell(id, column).Number)
		}
	}
	if base >= 0 {
		baseValues = r.Comparison.Base.Values(base)
	}
	return view.NewBuckets(values, percentiles, baseValues, false, 1)
}

func (s *statsScreen) show(next view.View) {
	// Rows with more values than this get their buckets in the job, and the others when they first show.
	const manyValues = 2000
	before := s.current.Query
	regrouped := !slices.Equal(next.Query.By, before.By) || next.Query.Value != before.Value || next.Query.Event != before.Event
	s.render(next, func(ctx context.Context, r *view.Report) func() {
		buckets, least, greatest := map[int]*view.Buckets{}, int64(math.MaxInt64), int64(math.MinInt64)
		stats := r.Result.Stats()
		minimum, _ := stats.Index("min")
		maximum, _ := stats.Index("max")
		for id := 0; id < r.Sheet.Rows && r.Result.HasStatistics() && ctx.Err() == nil; id++ {
			if row, _ := rowsOf(r, id); row >= 0 && len(r.Result.Values(row)) > 0 {
				least, greatest = min(least, stats.Cell(row, minimum).Number), max(greatest, stats.Cell(row, maximum).Number)
				if len(r.Result.Values(row)) > manyValues {
					buckets[id] = bucketsOf(r, id)
				}
			}
		}
		return func() {
			s.buckets, s.least, s.greatest = buckets, least, greatest
			s.grid.Sort, s.grid.Picture = &s.current.Sort, s.picture()
			if regrouped {
				s.grid.MoveTo(0)
			}
			s.grid.WholeStacks = view.KeepsWholeStacks(r.Result)
			s.grid.Show(&s.viewer, r.Sheet)
			s.status = units.Plural(r.Sheet.Rows, "row")
			if r.Result.Set.Pairing != nil {
				s.status = view.Selection(r.Result) + view.PairingText(*r.Result.Set.Pairing, false)
			}
		}
	})
}

func (s *statsScreen) rowBuckets(id int) *view.Buckets {
	if s.buckets[id] == nil {
		s.buckets[id] = bucketsOf(s.report, id)
	}
	return s.buckets[id]
}

func (s *statsScreen) picture() *widget.Picture {
	if s.report.Comparison != nil {
		return nil
	}
	if s.report.Result.HasStatistics() {
		return &widget.Picture{Title: "distribution", Least: 12, Most: 28, Importance: 66, Draw: s.drawDistribution}
	}
	rows := s.report.Result.Stats()
	column, _ := rows.Index(strings.TrimPrefix(rows.Order[0], "-"))
	var most int64
	for id := range rows.Rows {
		most = max(most, rows.Cell(id, column).Number)
	}
	return &widget.Picture{Least: 10, Most: 40, Importance: 45, Draw: func(r canvas.Region, id int) {
		widget.DrawBar(r, 0, float64(rows.Cell(id, column).Number)/float64(most), canvas.Accent)
	}}
}

// drawDistribution draws a row's histogram in one line, with logarithmic scales both ways so that one outlier shows.
func (s *statsScreen) drawDistribution(r canvas.Region, id int) {
	octave := func(v int64) float64 { return math.Floor(math.Log2(float64(max(v, 1)))) }
	octaves := max(octave(s.greatest)-octave(s.least)+1, float64(r.W))
	counts, most := make([]int64, r.W+1), int64(0)
	for _, b := range s.rowBuckets(id).All {
		x := min(max(int((octave(b.Low)-octave(s.least))*float64(r.W)/octaves), 0), r.W)
		counts[x] += b.Count
		most = max(most, counts[x])
	}
	for x, count := range counts {
		r.Set(x, 0, text.Level(0.74*math.Sqrt(float64(count)/float64(most))), canvas.Accent)
	}
}

func (s *statsScreen) draw(r canvas.Region) {
	result := s.report.Result
	lead := "by " + strings.Join(result.Query.By, ", ")
	if len(result.Query.By) == 0 {
		lead = ""
	}
	if value := result.Query.Value; value != "" {
		lead = value + " " + lead
	}
	if question := questionText(s.current.Query); question != "" {
		lead += "  " + question
	}
	body := s.drawNotes(s.drawCaption(r, lead, result.Table.Definition))
	id, found := s.grid.Selected()
	if found && s.report.Trend != nil && body.H >= 12 {
		table, pane := body.Split(min(s.grid.Height(), body.H-min(max(body.H*3/5, 7), 25)))
		s.grid.Draw(table)
		s.chart.draw(pane, s.report, s.current.Sort, id)
		return
	}
	if !found || !result.HasStatistics() || body.H < 12 {
		s.grid.Draw(body)
		return
	}
	table, pane := body.Split(min(s.grid.Height(), body.H-min(max(body.H/3, 8), 16)))
	s.grid.Draw(table)
	pane.Rule(0, cmp.Or(s.rowName(id), "all"))
	widget.DrawSmallHistogram(pane.Rows(1, pane.H), s.app.session, result.ValueColumn(), s.rowBuckets(id))
}

func (s *statsScreen) rowName(id int) string {
	row, base := rowsOf(s.report, id)
	if row < 0 {
		return s.report.Comparison.Base.RowName(base) + " (only in the baseline)"
	}
	return s.selectedName(row)
}

func (s *statsScreen) commands() []keys.Command {
	a, result := s.app, s.report.Result
	q := result.Query
	var first, rest []keys.Command
	if id, found := s.grid.Selected(); found {
		if row, _ := rowsOf(s.report, id); row >= 0 && !result.IsEmpty(row) {
			first, rest = s.rowCommands(row)
		}
	}
	unpaired := result.Set.Pairing != nil && result.Set.Pairing.NeverStopped+result.Set.Pairing.NeverStarted > 0 && !q.Unpaired
	return slices.Concat(s.profileCommands(), first, []keys.Command{keys.PickKeys.Do("keys", s.pickKeys)}, s.grid.SortCommands(),
		keys.When(result.Table.OfEvents, keys.PickValue.Do("value", s.pickValue)),
		keys.When(isProfile(result), keys.PickValue.Do("event", s.pickEvent)),
		keys.When(result.HasStacks(), keys.ShowFlame.Do("flame", func() { a.drillInto("", narrowed(q, view.Flame)) })),
		rest, []keys.Command{s.filterCommand(s.show)}, s.questionCommands(),
		keys.When(unpaired, keys.ShowUnpaired.Do("unpaired", func() {
			q.Unpaired = true
			a.drillInto("unpaired", narrowed(q, view.Instances))
		})),
		keys.When(q.Pair != nil, keys.BuildDelta.Do("edit delta", func() { a.push(&deltaScreen{pair: *q.Pair}) })),
		s.grid.Commands())
}

// rowCommands returns the commands on a row in two lists: the footer puts others between them.
func (s *statsScreen) rowCommands(row int) (first, rest []keys.Command) {
	a, result := s.app, s.report.Result
	name := cmp.Or(s.selectedName(row), "all")
	of := func(show view.Show) view.View { return narrowed(result.Query, show, result.RowFilter(row)) }
	worst := result.Worst(row)
	sumsAThread := !result.HasStatistics() && !worst.OfCPU && slices.Contains(result.Query.By, "pid")
	first = []keys.Command{keys.Drill.Do("instances", func() { a.drillInto(name, of(view.Instances)) })}
	rest = slices.Concat(keys.When(result.HasStatistics(),
		keys.ShowHistogram.Do("histogram", func() { a.drillInto(name, of(view.Histogram)) })),
		[]keys.Command{keys.ShowTimeline.Do("timeline", func() { a.showOnTimeline(of(view.Stats).Query, worst, false) })},
		keys.When(result.HasStatistics(),
			keys.ShowWorst.Do("worst", func() { a.showOnTimeline(of(view.Stats).Query, worst, true) }),
			keys.Explain.Do("explain", func() {
				v := of(view.Explain)
				v.Tail = true
				a.push(&explainScreen{viewer: viewer{current: v, name: name}})
			})),
		keys.When(result.HasStatistics(), a.profileInside(name, of(view.Stats).Query)...),
		keys.When(sumsAThread, keys.Explain.Do("explain", func() { a.explainThread(worst.Thread) })),
		[]keys.Command{
			keys.ShowPath.Do("", func() { a.showPath(of(view.Stats).Query, worst) }),
			keys.ShowEvents.Do("", func() { a.showEventsOf(worst) }),
			a.originCommand(worst),
		}, keys.When(s.grid.Sheet.Columns[0].Key, keys.KeepAlike.Do("", s.keepAlike)))
	return first, rest
}

// keepAlike shows only the rows that agree with the selected one in their first key.
func (s *statsScreen) keepAlike() {
	column, cell, q := s.grid.Sheet.Columns[0], s.grid.Sheet.At(s.grid.At, 0), s.report.Result.Query
	literal := expr.Quote(cell.Text)
	if cell.Valid && column.Unit != sheet.Text {
		literal = string(view.Exact(nil, column.Unit, cell.Number))
	}
	name := strings.TrimPrefix(column.Name, "key_")
	s.app.drillInto(name+" "+s.grid.CellText(s.grid.At, 0), narrowed(q, view.Stats, expr.Enclose(name)+" == "+literal))
}

// regroup shows a changed query from its top, in its own order.
func (s *statsScreen) regroup(change func(*query.Query)) {
	next := s.current
	change(&next.Query)
	// A sort by a key or a statistic may no longer exist.
	if next.Query.Value != s.current.Query.Value || s.report.Trend != nil || slices.ContainsFunc(next.Sort, func(level string) bool {
		column, err := s.grid.Sheet.Index(strings.TrimPrefix(level, "-"))
		return err != nil || s.grid.Sheet.Columns[column].Key
	}) {
		next.Sort = nil
	}
	s.show(next)
}

func (s *statsScreen) pickKeys() {
	result := s.report.Result
	ticked := slices.DeleteFunc(slices.Clone(result.Query.By), func(name string) bool { return name == "none" })
	names := slices.DeleteFunc(result.KeyNames(), func(name string) bool { return slices.Contains(ticked, name) })
	s.app.pick(&widget.Picker{Title: "group by", Choices: widget.PlainChoices(slices.Concat(ticked, names)), Ticked: ticked, Several: func(by []string) {
		if len(by) == 0 {
			by = []string{"none"}
		}
		s.regroup(func(q *query.Query) { q.By = by })
	}})
}

func (s *statsScreen) pickValue() {
	const onlyCount = "(only count)"
	session := s.app.session
	s.Work(func(ctx context.Context) func() {
		if err := session.Prepare(ctx); err != nil {
			return func() { s.failed(err) }
		}
		choices := append([]widget.Choice{{Name: onlyCount}}, valueChoices(session)...)
		return func() {
			s.app.pick(&widget.Picker{Title: "statistics of", Choices: choices, One: func(name string) {
				s.regroup(func(q *query.Query) { q.Value = strings.TrimPrefix(name, onlyCount) })
			}})
		}
	})
}

// valueChoices lists the marker counters and the numeric fields.
func valueChoices(session *view.Session) (choices []widget.Choice) {
	for _, c := range *session.Calls.Counters.Get() {
		choices = append(choices, widget.Choice{Name: c.Name, Remark: "marker counter"})
	}
	for _, typ := range session.Trace.Types() {
		for _, f := range typ.Fields() {
			if f.IsNumber() && !slices.ContainsFunc(choices, func(c widget.Choice) bool { return c.Name == f.Name() }) {
				choices = append(choices, widget.Choice{Name: f.Name(), Remark: typ.Name()})
			}
		}
	}
	return choices
}

func (s *statsScreen) pickEvent() {
	s.app.pick(&widget.Picker{Title: "profile of", Choices: widget.PlainChoices(s.app.session.SampledEvents()), One: func(name string) {
		s.regroup(func(q *query.Query) { q.Event = name })
	}})
}

// selectedName names the selected row. If a stack is one of its keys, that reads as it does in the grid.
func (s *statsScreen) selectedName(row int) string {
	name := s.report.Result.RowName(row)
	column, err := s.grid.Sheet.Index("stack")
	if err != nil {
		return name
	}
	return strings.Replace(name, s.grid.Sheet.At(s.grid.At, column).Text, s.grid.CellText(s.grid.At, column), 1)
}
