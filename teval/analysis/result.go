package analysis

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"tracetui/internal/expr"
	"tracetui/teval"
)

// A Result is the answer to a Query. Its rows are numbered from 0, as the ids of Stats.
type Result struct {
	// Query has its keys filled in.
	Query Query
	Table Table
	// Pairing counts what did and did not pair in the whole trace. It is nil for a table that pairs nothing.
	Pairing *teval.Counts
	// Notes says what a reader of the figures must know.
	Notes []string
	// Value is what the statistics are of: the duration, for most tables.
	Value Column

	scope
	list     list
	keys     []key
	measures []measure
	shares   []share
	groupOf  []int32 // by instance
	groups   []group
	values   func() [][]int64
}

// Run answers a query. An error is the query's fault, unless it wraps ErrUnsupported or ctx's error.
func (a *Analyzer) Run(ctx context.Context, q Query) (*Result, error) { return a.run(ctx, q, false) }

// run can be brief, for a summary: it then keeps nothing for later, and takes only the main measure.
func (a *Analyzer) run(ctx context.Context, q Query, brief bool) (*Result, error) {
	d, err := a.definition(q)
	if err != nil {
		return nil, err
	}
	s, err := a.instances(ctx, d, q, !brief)
	if err != nil {
		return nil, err
	}
	r := &Result{
		Query: q, Table: d.describe(a), Pairing: s.pairing, Notes: slices.Clone(s.notes), Value: s.valueColumn(),
		scope: scope{a, s}, list: s.whole, measures: s.measures,
	}
	if q.Unpaired {
		r.list, r.measures = a.withinLives(s), nil
	} else if brief {
		r.measures = slices.DeleteFunc(slices.Clone(s.measures), func(m measure) bool { return m.name != s.main })
	}
	keys, err := r.resolveKeys()
	if err != nil {
		return nil, err
	}
	test, err := r.compile(q.Filter)
	if err != nil {
		return nil, err
	}
	window := q.window()
	if s.clipped {
		window = always
	}
	if err = r.group(ctx, keys, test, window); err == nil {
		err = r.takeFigures(ctx)
	}
	if err != nil {
		return nil, err
	}
	r.noteDoubts()
	return r, nil
}

// resolveKeys sets the result's keys, and returns those to group by, which may be more.
func (r *Result) resolveKeys() ([]key, error) {
	if len(r.Query.By) == 0 {
		r.Query.By = slices.Clone(r.set.by)
	}
	for _, name := range r.Query.By {
		if name == "none" || slices.ContainsFunc(r.keys, func(k key) bool { return k.name == name }) {
			continue
		}
		k, err := r.key(name)
		if err != nil {
			return nil, err
		}
		r.keys = append(r.keys, k)
	}
	if r.set.life != nil && slices.Contains(r.Query.By, "pid") {
		return append(slices.Clone(r.keys), *r.set.life), nil
	}
	return r.keys, nil
}

func (r *Result) noteDoubts() {
	if w, info := r.Query.window(), r.trace.Info(); w.From > info.End || w.To < info.Start {
		r.Notes = append(r.Notes, "the window is outside the trace, which runs from "+r.clock.Time(info.Start)+" to "+r.clock.Time(info.End))
	}
	if strings.Contains(r.Query.Filter, "waker") || slices.Contains(r.Query.By, "waker") {
		r.Notes = append(r.Notes, r.doubtedWakers()...)
	}
	if r.HasStatistics() && slices.ContainsFunc(r.groups, func(g group) bool { return g.stats.Overflowed() }) {
		r.Notes = append(r.Notes, "a total does not fit in 64 bits, and shows the nearest number that does")
	}
	if i := slices.Index(r.Query.By, "tgid"); i >= 0 && i < len(r.keys) && slices.ContainsFunc(r.groups, func(g group) bool { return !g.keys[i].Valid }) {
		r.Notes = append(r.Notes, "the trace does not tell the process of every thread: those are under an empty tgid")
	}
}

// HasStatistics is false for the tables that have only columns of their own, such as cputime and profile.
func (r *Result) HasStatistics() bool { return !r.set.plain || r.Query.Unpaired }

// Rows is the number of distinct tuples of keys.
func (r *Result) Rows() int { return len(r.groups) }

// Count is the number of instances selected.
func (r *Result) Count() (count int) {
	for _, g := range r.groups {
		count += int(g.stats.Count())
	}
	return count
}

// KeyNames lists what the instances can be grouped by.
func (r *Result) KeyNames() []string { return r.names() }

// Check reports what is wrong with a filter on these instances, if anything.
func (r *Result) Check(expression string) error {
	_, err := r.compile(expression)
	return err
}

func keyColumns(keys []key) (columns []Column) {
	for _, k := range keys {
		columns = append(columns, Column{k.name, k.unit, true})
	}
	return columns
}

// A statistic is one of the columns that all tables of intervals share.
type statistic struct {
	name string
	of   func(*group) int64
}

var statistics = []statistic{
	{"count", func(g *group) int64 { return g.stats.Count() }},
	{"total", func(g *group) int64 { return g.stats.Total() }},
	{"min", func(g *group) int64 { return g.stats.Min() }},
	{"max", func(g *group) int64 { return g.stats.Max() }},
	{"avg", func(g *group) int64 { return g.stats.Mean() }},
	{"stddev", func(g *group) int64 { return int64(min(math.Round(g.stats.StdDev()), 1<<63-1024)) }},
	{"p50", func(g *group) int64 { return g.percentiles[0] }},
	{"p90", func(g *group) int64 { return g.percentiles[1] }},
	{"p99", func(g *group) int64 { return g.percentiles[2] }},
	{"p999", func(g *group) int64 { return g.percentiles[3] }},
	{"min_ts", func(g *group) int64 { return g.stats.MinTime() }},
	{"max_ts", func(g *group) int64 { return g.stats.MaxTime() }},
}

// Stats returns a row for each tuple of keys, not yet sorted.
func (r *Result) Stats() Sheet {
	sheet := Sheet{Columns: keyColumns(r.keys), Rows: len(r.groups), Order: []string{"-total"}}
	shown := statistics
	if !r.HasStatistics() {
		shown, sheet.Order = nil, []string{"-" + r.set.main}
	}
	for _, s := range shown {
		unit, special := map[string]Unit{"count": Count, "min_ts": Timestamp, "max_ts": Timestamp}[s.name]
		if !special {
			unit = r.Value.Unit
		}
		sheet.Columns = append(sheet.Columns, Column{Name: s.name, Unit: unit})
	}
	for _, m := range r.measures {
		sheet.Columns = append(sheet.Columns, Column{Name: m.name, Unit: m.unit})
	}
	// A key may be a field called count or max; the statistic keeps the name.
	for i := range r.keys {
		if slices.ContainsFunc(sheet.Columns[len(r.keys):], func(c Column) bool { return c.Name == r.keys[i].name }) {
			sheet.Columns[i].Name = "key_" + r.keys[i].name
		}
	}
	sheet.Cell = func(id, column int) Cell {
		g := &r.groups[id]
		if column < len(r.keys) {
			return g.keys[column]
		}
		if column -= len(r.keys); column < len(shown) {
			return NumberCell(shown[column].of(g))
		}
		column -= len(shown)
		if whole := r.measures[column].shareOf; whole != 0 {
			return PercentCell(g.measures[column].Number, whole)
		}
		return g.measures[column]
	}
	return sheet
}

// Values returns the values of a row's instances, in no order. The caller must not change them.
func (r *Result) Values(row int) []int64 { return slices.Clip(r.values()[row]) }

// AllValues returns the values of all instances, in a new slice.
func (r *Result) AllValues() (values []int64) {
	if !r.set.repeated {
		return slices.Concat(r.values()...)
	}
	for in := range r.All() {
		values = append(values, in.Value)
	}
	return values
}

// RowFilter returns the expression that selects a row's instances.
func (r *Result) RowFilter(row int) string {
	var terms []string
	for i, k := range r.keys {
		cell := r.groups[row].keys[i]
		terms = append(terms, r.equals(k, cell))
		if k.name == "event" || strings.HasSuffix(k.name, ".event") {
			// The name of a class selects its subclasses too, which have rows of their own.
			for _, typ := range r.types(cell.Text) {
				if typ.Name() != cell.Text {
					terms = append(terms, k.name+" != "+expr.Quote(typ.Name()))
				}
			}
		}
	}
	if r.sharesKeys(row) {
		terms = append(terms, r.equals(*r.set.life, r.groups[row].keys[len(r.keys)]))
	}
	return expr.And(terms...)
}

func (r *Result) equals(k key, cell Cell) string {
	switch {
	case !cell.Valid || k.unit == Text:
		return k.name + " == " + expr.Quote(cell.Text)
	case k.unit == Timestamp:
		// A whole number could be taken for seconds.
		return k.name + " == " + r.clock.Time(cell.Number)
	}
	return k.name + " == " + plainNumber(k.unit, cell.Number)
}

// sharesKeys reports whether only the life of its pid tells a row from another.
func (r *Result) sharesKeys(row int) bool {
	own, shown := r.groups[row].keys, len(r.keys)
	return len(own) > shown && slices.ContainsFunc(r.groups, func(g group) bool {
		return g.keys[shown] != own[shown] && slices.Equal(g.keys[:shown], own[:shown])
	})
}

func plainNumber(unit Unit, n int64) string {
	switch unit {
	case Unsigned:
		return strconv.FormatUint(uint64(n), 10)
	case Address:
		return "0x" + strconv.FormatUint(uint64(n), 16)
	case Decimal, Percent:
		return strconv.FormatFloat(float64(n)/million, 'f', -1, 64)
	}
	return strconv.FormatInt(n, 10)
}

// RowName says in a few words which row this is: "audio", "cpu 1", "26 virtio0".
func (r *Result) RowName(row int) string { return nameOf(r.keys, r.groups[row].keys) }

func nameOf(keys []key, cells []Cell) (name string) {
	named := slices.ContainsFunc(keys, func(k key) bool { return k.name == "comm" })
	for i, k := range keys {
		word := cells[i].Text
		if !cells[i].Valid || named && k.name == "pid" {
			continue
		} else if k.unit != Text {
			word = k.name + " " + plainNumber(k.unit, cells[i].Number)
		}
		if name != word && !strings.HasSuffix(name, " "+word) {
			name = strings.TrimPrefix(name+" "+word, " ")
		}
	}
	return name
}
