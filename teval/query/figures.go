package query

import (
	"context"
	"math"
	"slices"
	"sync"

	"tracetui/internal/memory"
	"tracetui/internal/parallel"
	"tracetui/teval"
)

// A gathering is one part's pass over its instances, by its own numbers for their groups.
type gathering struct {
	// recurs is shared by all parts: see findRecursion.
	recurs []bool
	// next is where each group's next value goes.
	next []int32
	// extremesOf leads from a group to its extremes. The rows of one instance need none, and share the first.
	extremesOf []int32
	extremes   []extremes
	totals     []Total
	// latest has, in a set of repeats, one more than the row of the event that each group last had an instance of.
	latest []int32
	// firstRow is the event of the part's first instance, whose repeats may begin in the part before.
	firstRow int32
}

type extremes struct {
	greatest, least         int64
	greatestStop, leastStop int64
	worst, best             int32
}

var noExtremes = extremes{greatest: math.MinInt64, least: math.MaxInt64, greatestStop: math.MaxInt64, leastStop: math.MaxInt64}

func (x *extremes) offerWorst(value, stop int64, index int32) {
	if value > x.greatest || value == x.greatest && stop < x.greatestStop {
		x.greatest, x.greatestStop, x.worst = value, stop, index
	}
}

func (x *extremes) offerBest(value, stop int64, index int32) {
	if value < x.least || value == x.least && stop < x.leastStop {
		x.least, x.leastStop, x.best = value, stop, index
	}
}

// takeFigures completes the rows. It does all in one pass, as reading the instances is most of the cost.
func (r *Result) takeFigures(ctx context.Context) error {
	if r.Set.OnlyCounts && !r.HasStatistics() {
		r.takeCounts()
		return nil
	}
	var values []int64
	gatherings := make([]gathering, len(r.parts))
	if r.HasStatistics() {
		values = memory.Make[int64](r.Count())
		r.values = func() []int64 { return values }
		for number, next := range r.valuePlaces() {
			gatherings[number].next = next
		}
	} else {
		r.values = sync.OnceValue(r.gatherValues)
	}
	var recurs []bool
	if r.Set.Parent != nil && !r.Set.Repeated && !r.Query.Unpaired && slices.ContainsFunc(r.measures, func(m Measure) bool { return m.Once }) {
		recurs = r.findRecursion()
	}
	err := r.inParts(ctx, func(number int, p *part) {
		g, groups := &gatherings[number], len(p.rows)
		g.recurs = recurs
		if number == 0 {
			groups = len(r.rows)
		}
		r.makeExtremes(g, p, groups)
		g.totals = memory.Filled(groups*len(r.measures), NoTotal)
		if r.Set.Repeated {
			g.latest, g.firstRow = make([]int32, groups), r.list.At(p.from).StartRow
		}
		r.list.EachBatch(ctx, p.from, p.to, func(first int, batch []Instance) { r.gather(g, values, first, batch) })
	})
	if err != nil || len(gatherings) == 0 {
		return err
	}
	r.mergeGatherings(gatherings)
	if !r.HasStatistics() {
		return nil
	}
	return r.takeStatistics(ctx)
}

// makeExtremes takes a number of groups that is beyond the part's own if they are the rows.
func (r *Result) makeExtremes(g *gathering, p *part, groups int) {
	g.extremesOf = memory.Make[int32](groups)
	var places int32
	for own := range groups {
		row := own
		if own < len(p.rows) {
			row = int(p.rows[own])
		}
		if r.count(row) > 1 {
			places++
			g.extremesOf[own] = places
		}
	}
	g.extremes = memory.Filled(int(places)+1, noExtremes)
}

// takeCounts needs no pass: grouping has counted the rows, and found their first instances.
func (r *Result) takeCounts() {
	r.values = sync.OnceValue(r.gatherValues)
	r.totals = memory.Make[Total](len(r.rows))
	for row := range r.rows {
		r.totals[row] = Total(r.start(row+1) - r.start(row))
	}
}

// valuePlaces returns, by part and group, where its values begin when those of each row lie side by side.
func (r *Result) valuePlaces() [][]int32 {
	taken := memory.Make[int32](len(r.rows))
	places := make([][]int32, len(r.parts))
	for number, p := range r.parts {
		places[number] = memory.Make[int32](len(p.rows))
		for own, row := range p.rows {
			places[number][own] = int32(r.start(int(row))) + taken[row]
			taken[row] += p.counts[own]
		}
	}
	return places
}

func (r *Result) gather(g *gathering, values []int64, first int, batch []Instance) {
	width := len(r.measures)
	for i, own := range r.groupOf[first:][:len(batch)] {
		if own == leftOut {
			continue
		}
		in, index := &batch[i], first+i
		value, x := r.valueOf(in), &g.extremes[g.extremesOf[own]]
		x.offerWorst(value, in.Stop, int32(index))
		if g.next != nil {
			x.offerBest(value, in.Stop, int32(index))
			values[g.next[own]] = value
			g.next[own]++
		}
		totals := g.totals[int(own)*width:][:width]
		if r.addUp != nil {
			r.addUp(in, totals)
			continue
		}
		repeats := g.latest != nil && r.repeats(g, own, index, in)
		for column := range totals {
			m := &r.measures[column]
			if !m.Once || !repeats && (g.recurs == nil || !g.recurs[index]) {
				m.combine(&totals[column], m.Of(in))
			}
		}
	}
}

// repeats is nested for a set of repeats. They lie side by side, so it need not walk through them for each.
func (r *Result) repeats(g *gathering, own int32, index int, in *Instance) bool {
	seen := g.latest[own] == in.StartRow+1
	g.latest[own] = in.StartRow + 1
	return seen || in.StartRow == g.firstRow && r.nested(index, true)
}

func (r *Result) mergeGatherings(gatherings []gathering) {
	all, width := &gatherings[0], len(r.measures)
	for number := 1; number < len(gatherings); number++ {
		g := &gatherings[number]
		for own, row := range r.parts[number].rows {
			x, merged := &g.extremes[g.extremesOf[own]], &all.extremes[all.extremesOf[row]]
			merged.offerWorst(x.greatest, x.greatestStop, x.worst)
			merged.offerBest(x.least, x.leastStop, x.best)
			for column := range width {
				r.measures[column].join(&all.totals[int(row)*width+column], g.totals[own*width+column])
			}
		}
	}
	for row, place := range all.extremesOf {
		if place > 0 {
			r.rows[row].worst, r.rows[row].best = all.extremes[place].worst, all.extremes[place].best
		}
	}
	r.totals = all.totals
}

// gatherValues is for the tables without statistics, whose values are seldom asked for.
func (r *Result) gatherValues() []int64 {
	values := memory.Make[int64](r.Count())
	for number, next := range r.valuePlaces() {
		p := &r.parts[number]
		r.list.Each(unstoppable, p.from, p.to, func(index int, in *Instance) {
			if own := r.groupOf[index]; own != leftOut {
				values[next[own]] = in.Value
				next[own]++
			}
		})
	}
	return values
}

// smallRow is the most values that a row's statistics are worked out from each time that they are shown.
const smallRow = 16

// percentiles holds those that have a column, in thousandths.
var percentiles = [...]int{500, 900, 990, 999}

// figures is the statistics of a row that is not small.
type figures struct {
	stats       teval.Stats
	percentiles [len(percentiles)]int64
}

// takeStatistics stores the figures of the large rows, and sorts the values of the small ones.
func (r *Result) takeStatistics(ctx context.Context) error {
	var large []int
	for row := range r.rows {
		if values := r.Values(row); len(values) <= smallRow {
			slices.Sort(values)
			continue
		}
		r.rows[row].figures = int32(len(large))
		large = append(large, row)
	}
	r.figures = make([]figures, len(large))
	return parallel.For(ctx, len(large), func(_, i int) error {
		values := r.Values(large[i])
		r.figures[i].stats = statsOf(values)
		copy(r.figures[i].percentiles[:], percentilesOf(values))
		return nil
	})
}

// percentilesOf reorders the values.
func percentilesOf(values []int64) []int64 {
	var percents [len(percentiles)]float64
	for i, thousandths := range percentiles {
		percents[i] = float64(thousandths) / 10
	}
	return teval.Percentiles(values, percents[:]...)
}

func statsOf(values []int64) (stats teval.Stats) {
	for _, v := range values {
		stats.Add(v, 0)
	}
	return stats
}

// stats returns a row's statistics, less their times.
func (r *Result) stats(row int) teval.Stats {
	if values := r.Values(row); len(values) <= smallRow {
		return statsOf(values)
	}
	return r.figures[r.rows[row].figures].stats
}

// percentile takes an index of percentiles.
func (r *Result) percentile(row, which int) int64 {
	if values := r.Values(row); len(values) <= smallRow {
		return values[rankOf(percentiles[which], len(values))-1]
	}
	return r.figures[r.rows[row].figures].percentiles[which]
}

// rankOf returns which of some values, counting from the least as 1, is a percentile.
func rankOf(thousandths, count int) int { return int((int64(thousandths)*int64(count) + 999) / 1000) }
