package query

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tracetui/internal/units"
	"tracetui/teval"
	"tracetui/teval/sheet"
)

// A Pool joins the rows of one query on many traces. It keeps eight bytes
// for each instance, so that percentiles are exact, and nothing that refers to a trace.
// The zero value is empty and ready to use.
type Pool struct {
	// Having is a test of the pooled rows' columns.
	Having string

	layout
	clock units.Clock
	start int64 // of the first trace
	rows  []*pooledRow
	named map[string]*pooledRow
	// wholes holds, by trace and measure, what a share is of.
	wholes [][]int64
}

type pooledRow struct {
	cells       []sheet.Cell
	trace       int // the first that has it
	instances   int
	values      []int64
	stats       teval.Stats
	percentiles []int64
	// least and greatest hold the extremes with their times.
	extremes teval.Stats
	totals   []Total
}

// Add takes in the rows of a result. If it fails the pool is unchanged.
func (p *Pool) Add(r *Result) error {
	own := r.layout()
	if p.named == nil {
		p.layout = layout{value: own.value, main: own.main}
		for _, k := range own.keys {
			p.keys = append(p.keys, Key{Name: k.Name, Unit: k.Unit, Step: k.Step})
		}
		p.clock, p.start, p.named = r.Clock(), r.Trace.Info().Start, map[string]*pooledRow{}
	}
	if err := p.checkFits(r.Clock(), own); err != nil {
		return err
	}
	p.reconcileKeys(own.keys)
	places := p.addMeasures(own.measures)
	for row := range r.Rows() {
		pooled := p.rowFor(own.keys, r.KeyCells(row))
		if !r.IsEmpty(row) {
			p.addRow(pooled, r, row, places)
		}
	}
	return nil
}

func (p *Pool) checkFits(clock units.Clock, own layout) error {
	switch {
	case clock != p.clock:
		return errors.New("only one of this trace and the first has a clock that counts time")
	case own.value != p.value || own.main != p.main:
		return fmt.Errorf("its %s is of another type than in the first trace", own.value.Name)
	case !slices.EqualFunc(own.keys, p.keys, func(x, y Key) bool { return x.Name == y.Name }):
		return errors.New("its rows have other keys than those of the first trace: name some with --by")
	}
	return nil
}

// reconcileKeys turns a column into text if another trace gives it another type.
func (p *Pool) reconcileKeys(keys []Key) {
	for i, k := range keys {
		was := p.keys[i].Unit
		if k.Unit == was || was == sheet.Text {
			continue
		}
		for _, row := range p.rows {
			row.cells[i] = sheet.TextCell(plainText(was, row.cells[i]))
		}
		p.keys[i].Unit = sheet.Text
	}
}

// addMeasures returns where each of a trace's measures is among the pool's. A trace may have columns, such as counters, that others lack.
func (p *Pool) addMeasures(measures []Measure) (places []int) {
	for _, m := range measures {
		place := slices.IndexFunc(p.measures, func(known Measure) bool { return known.Name == m.Name })
		if place < 0 {
			place = len(p.measures)
			p.measures = append(p.measures, Measure{Name: strings.Clone(m.Name), Unit: m.Unit, Max: m.Max, Ratio: m.Ratio})
		}
		places = append(places, place)
	}
	wholes := make([]int64, len(p.measures))
	for i, m := range measures {
		wholes[places[i]] = m.ShareOf
		p.measures[places[i]].ShareOf += m.ShareOf
	}
	p.wholes = append(p.wholes, wholes)
	return places
}

func (p *Pool) rowFor(keys []Key, cells []sheet.Cell) *pooledRow {
	name := strings.Clone(identity(keys, cells))
	if row := p.named[name]; row != nil {
		return row
	}
	for i, cell := range cells {
		if p.keys[i].Unit == sheet.Text {
			// A text may be part of its trace's memory.
			cells[i] = sheet.TextCell(strings.Clone(plainText(keys[i].Unit, cell)))
		}
	}
	row := &pooledRow{cells: cells, trace: len(p.wholes) - 1}
	p.named[name] = row
	p.rows = append(p.rows, row)
	return row
}

func (p *Pool) addRow(pooled *pooledRow, r *Result, row int, places []int) {
	pooled.instances += r.count(row)
	if p.main == "" {
		stats := r.stats(row)
		pooled.values = append(pooled.values, r.Values(row)...)
		pooled.stats.Merge(stats)
		pooled.extremes.Add(stats.Min(), r.minTime(row))
		pooled.extremes.Add(stats.Max(), r.maxTime(row))
		pooled.percentiles = nil
	}
	for len(pooled.totals) < len(p.measures) {
		pooled.totals = append(pooled.totals, NoTotal)
	}
	for i, place := range places {
		p.measures[place].combine(&pooled.totals[place], r.totals[row*len(places)+i].Cell())
	}
}

// Stats returns a row for each tuple of keys, not yet sorted. An error is the fault of Having.
func (p *Pool) Stats() (sheet.Sheet, error) {
	kept, err := p.kept()
	return p.sheet(kept), err
}

// AllValues returns the values of the instances of those rows, in a new slice.
func (p *Pool) AllValues() ([]int64, error) {
	if p.main != "" {
		return nil, errors.New("this table has no statistics of its own, so a pool keeps no values: name one, such as --value duration")
	}
	kept, err := p.kept()
	values := make([][]int64, len(kept.rows))
	for i, row := range kept.rows {
		values[i] = row.values
	}
	return slices.Concat(values...), err
}

// kept returns the rows that pass Having.
func (p *Pool) kept() (pooledRows, error) {
	all := pooledRows{p, p.rows}
	for _, row := range p.rows {
		if row.percentiles == nil && row.values != nil {
			row.percentiles = percentilesOf(row.values)
		}
	}
	test, err := RowTest(p.sheet(all), p.Having, p.clock, p.start)
	if test != nil && err == nil {
		all.rows = passing(p.rows, 0, test)
	}
	return all, err
}

// Value is what the statistics are of.
func (p *Pool) Value() sheet.Column { return p.value }

// TimeBuckets is that of a Result.
func (p *Pool) TimeBuckets() (column int, width int64) { return timeBuckets(p.keys) }

// pooledRows is the rowSource of some of a pool's rows.
type pooledRows struct {
	pool *Pool
	rows []*pooledRow
}

func (p pooledRows) Rows() int                       { return len(p.rows) }
func (p pooledRows) keyCell(row, key int) sheet.Cell { return p.rows[row].cells[key] }
func (p pooledRows) count(row int) int               { return p.rows[row].instances }
func (p pooledRows) stats(row int) teval.Stats       { return p.rows[row].stats }
func (p pooledRows) percentile(row, which int) int64 { return p.rows[row].percentiles[which] }
func (p pooledRows) minTime(row int) int64           { return p.rows[row].extremes.MinTime() }
func (p pooledRows) maxTime(row int) int64           { return p.rows[row].extremes.MaxTime() }

func (p pooledRows) measureCell(row, measure int) sheet.Cell {
	pooled := p.rows[row]
	if measure >= len(pooled.totals) {
		return sheet.Cell{}
	}
	cell, whole := pooled.totals[measure].Cell(), p.pool.measures[measure].ShareOf
	if whole == 0 {
		return cell
	}
	if slices.ContainsFunc(p.pool.keys, func(k Key) bool { return k.Name == TraceKey }) {
		whole = p.pool.wholes[pooled.trace][measure]
	}
	return sheet.PercentCell(cell.Number, whole)
}
