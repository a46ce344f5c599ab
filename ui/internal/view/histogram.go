package view

import (
	"cmp"
	"context"
	"sort"

	"tracetui/internal/memory"
	"tracetui/teval"
	"tracetui/teval/sheet"
)

// Marks names the percentiles that Buckets holds.
var Marks = []string{"p50", "p90", "p99", "max"}

// Buckets is a histogram, with the baseline's counts in the same buckets if there is one.
type Buckets struct {
	All         []teval.Bucket
	Cumulative  []int64 // the count of each bucket and those below it
	Base        []int64
	Count       int64
	BaseCount   int64
	Stats       teval.Stats // only in a report
	Percentiles []int64     // by Marks
	Most        int64       // the greatest count
	MostOfBase  int64
}

const (
	defaultLinearBuckets = 20
	// MaxResolution bounds the buckets and columns that can be asked for.
	MaxResolution = 1024
)

// marked returns the percentiles that Marks names, and reorders the values.
func marked(values []int64) []int64 { return teval.Percentiles(values, 50, 90, 99, 100) }

// NewBuckets counts values, whose percentiles are given, into buckets. base may be nil.
func NewBuckets(values, percentiles, base []int64, linear bool, resolution int) *Buckets {
	b := &Buckets{Count: int64(len(values)), BaseCount: int64(len(base)), Percentiles: percentiles}
	both := values
	if base != nil {
		both = memory.Concat(values, base)
	}
	if linear {
		b.All = teval.LinearHistogram(both, cmp.Or(resolution, defaultLinearBuckets))
	} else {
		b.All = teval.LogHistogram(both, max(resolution, 1))
	}
	if base != nil {
		b.Base = make([]int64, len(b.All))
	}
	for _, v := range base {
		i := b.Find(v)
		b.Base[i]++
		b.All[i].Count--
		b.MostOfBase = max(b.MostOfBase, b.Base[i])
	}
	var sum int64
	for _, bucket := range b.All {
		sum += bucket.Count
		b.Cumulative = append(b.Cumulative, sum)
		b.Most = max(b.Most, bucket.Count)
	}
	return b
}

// Find returns the bucket that holds a value.
func (b *Buckets) Find(value int64) int {
	return sort.Search(len(b.All)-1, func(i int) bool { return b.All[i].High > value })
}

// MarksIn names the percentiles that fall in a bucket.
func (b *Buckets) MarksIn(bucket int) (names []string) {
	for i, value := range b.Percentiles {
		if b.Count > 0 && b.Find(value) == bucket {
			names = append(names, Marks[i])
		}
	}
	return names
}

func (s *Session) histogram(_ context.Context, r *Report) error {
	var base []int64
	if r.Comparison != nil {
		base = append([]int64{}, r.Comparison.Base.AllValues()...)
	}
	r.setHistogram(r.Result.AllValues(), base, r.Result.ValueColumn().Unit)
	return nil
}

// setHistogram reorders the values. base is nil if there is no baseline.
func (r *Report) setHistogram(values, base []int64, unit sheet.Unit) {
	b := NewBuckets(values, marked(values), base, r.View.Linear, r.View.Resolution)
	for _, v := range values {
		b.Stats.Add(v, 0)
	}
	r.Buckets, r.Bar = b, func(id int) float64 { return float64(b.All[id].Count) / float64(b.Most) }
	r.Sheet = sheet.New(len(b.All),
		sheet.Numbers("low", unit, func(id int) int64 { return b.All[id].Low }),
		sheet.Numbers("high", unit, func(id int) int64 { return b.All[id].High }),
		sheet.Numbers("count", sheet.Count, func(id int) int64 { return b.All[id].Count }),
		sheet.Cells("cumulative_percent", sheet.Percent, func(id int) sheet.Cell { return sheet.PercentCell(b.Cumulative[id], b.Count) }),
	)
	if base != nil {
		r.Sheet = r.Sheet.With(sheet.Numbers("base_count", sheet.Count, func(id int) int64 { return b.Base[id] }))
	}
}

// Heat counts instances by when they start and by their value.
type Heat struct {
	From, Step int64
	Buckets    *Buckets
	Counts     [][]int64 // by column, then bucket
	Most       int64
}

const defaultHeatColumns = 60

// Column returns the times that a column covers, from the first up to but not including the second.
func (h *Heat) Column(column int) (from, to int64) {
	return h.From + int64(column)*h.Step, h.From + int64(column+1)*h.Step
}

func (s *Session) heatMap(ctx context.Context, r *Report) error {
	from, to := s.Bounds(r.View.Query.Window)
	columns := cmp.Or(r.View.Resolution, defaultHeatColumns)
	values := r.Result.AllValues()
	percentiles := marked(values)
	h := &Heat{From: from, Step: max(to-from, 0)/int64(columns) + 1, Buckets: NewBuckets(values, percentiles, nil, r.View.Linear, 0)}
	// A temperature or a frequency keeps within an octave or two, where log buckets would show nothing of it.
	const fewOctaves = 4
	if r.View.Query.Value != "" && len(h.Buckets.All) <= fewOctaves {
		h.Buckets = NewBuckets(values, percentiles, nil, true, 0)
	}
	for range columns {
		h.Counts = append(h.Counts, make([]int64, len(h.Buckets.All)))
	}
	for in := range r.Result.All() {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		count := &h.Counts[min(max((in.Start-from)/h.Step, 0), int64(columns-1))][h.Buckets.Find(in.Value)]
		*count++
		h.Most = max(h.Most, *count)
	}
	var rows [][5]int64
	for column, counts := range h.Counts {
		start, stop := h.Column(column)
		for i, count := range counts {
			if count > 0 {
				rows = append(rows, [...]int64{start, stop, h.Buckets.All[i].Low, h.Buckets.All[i].High, count})
			}
		}
	}
	unit := r.Result.ValueColumn().Unit
	r.Heat, r.Sheet = h, sheet.Sheet{
		Columns: []sheet.Column{
			{Name: "start_ts", Unit: sheet.Timestamp}, {Name: "stop_ts", Unit: sheet.Timestamp},
			{Name: "low", Unit: unit}, {Name: "high", Unit: unit}, {Name: "count", Unit: sheet.Count},
		},
		Rows: len(rows), Cell: func(id, column int) sheet.Cell { return sheet.NumberCell(rows[id][column]) },
	}
	return nil
}
