package query

import (
	"context"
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
	// Basis is that of all its values.
	Basis Basis

	layout
	clock units.Clock
	start int64 // of the first trace
	rows  []*pooledRow
	named map[string]*pooledRow
	// wholes holds, by trace and measure, what a share is of.
	wholes [][]int64
	// sizes has all the values, if they have fractions.
	sizes sheet.Range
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
	// traces counts those that have the row, and telling those of them that can tell each measure.
	traces  int
	telling []int32
}

// Add takes in the rows of a result. If it fails the pool is unchanged.
func (p *Pool) Add(ctx context.Context, r *Result) error {
	own := r.layout()
	if p.wholes == nil {
		p.layout = layout{value: own.value, main: own.main}
		for _, k := range own.keys {
			p.keys = append(p.keys, Key{Name: k.Name, Unit: k.Unit, Step: k.Step})
		}
		p.Basis, p.clock, p.start, p.named = r.Basis, r.Clock(), r.Trace.Info().Start, map[string]*pooledRow{}
	}
	if err := p.checkFits(r.Basis, own); err != nil {
		return err
	}
	if err := p.align(ctx, r); err != nil {
		return err
	}
	if p.Basis.Events == nil {
		p.Basis = r.Basis
	}
	p.reconcileKeys(own.keys)
	places, told := p.addMeasures(own.measures), r.toldMeasures()
	for row := range r.Rows() {
		pooled := p.rowFor(r.pooledIdentity(row), own.keys, r.KeyCells(row))
		if !r.IsEmpty(row) {
			p.addRow(pooled, r, row, places, told)
		}
	}
	return nil
}

func (p *Pool) checkFits(basis Basis, own layout) error {
	switch err := p.Basis.Check(basis); {
	case err != nil:
		return err
	case own.value.Name != p.value.Name || own.main != p.main:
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

// pooledIdentity keeps a thread's life one row through the windows of a file, whatever names it has in them.
func (r *Result) pooledIdentity(row int) string {
	if !r.Trace.Window().IsPart() || len(r.groupKeys) == len(r.keys) {
		return identity(r.keys, r.KeyCells(row))
	}
	cells := r.groupCells(row)
	if comm := slices.Index(r.Query.By, "comm"); comm >= 0 {
		cells[comm] = sheet.Cell{}
	}
	return identity(r.groupKeys, cells)
}

// rowFor gives a row the latest cells.
func (p *Pool) rowFor(name string, keys []Key, cells []sheet.Cell) *pooledRow {
	for i, cell := range cells {
		if p.keys[i].Unit == sheet.Text {
			// A text may be part of its trace's memory.
			cells[i] = sheet.TextCell(strings.Clone(plainText(keys[i].Unit, cell)))
		}
	}
	row := p.named[name]
	if row == nil {
		row = &pooledRow{trace: len(p.wholes) - 1}
		p.named[strings.Clone(name)], p.rows = row, append(p.rows, row)
	}
	row.cells = cells
	return row
}

// toldMeasures reports, for each measure, whether any row has it. If none has, the trace lacks its events.
func (r *Result) toldMeasures() []bool {
	told := make([]bool, len(r.measures))
	for i, total := range r.totals {
		told[i%len(told)] = told[i%len(told)] || total != NoTotal
	}
	return told
}

func (p *Pool) addRow(pooled *pooledRow, r *Result, row int, places []int, told []bool) {
	pooled.traces++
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
		pooled.totals, pooled.telling = append(pooled.totals, NoTotal), append(pooled.telling, 0)
	}
	for i, place := range places {
		p.measures[place].join(&pooled.totals[place], r.totals[row*len(places)+i])
		// A window may just have none of the events that the file has.
		if told[i] || r.Trace.Window().IsPart() {
			pooled.telling[place]++
		}
	}
}

// Stats returns a row for each tuple of keys, not yet sorted. An error is the fault of Having.
func (p *Pool) Stats() (sheet.Sheet, error) {
	kept, err := p.kept()
	return p.sheet(kept), err
}

// Notes says why figures are empty.
func (p *Pool) Notes() (notes []string) {
	for i, m := range p.measures {
		if slices.ContainsFunc(p.rows, func(row *pooledRow) bool { return row.tellsPartOf(i) }) {
			notes = append(notes, m.Name+" is empty in the rows for which only some of the traces can tell it")
		}
	}
	if slices.ContainsFunc(p.rows, func(row *pooledRow) bool { return row.stats.Overflowed() || slices.Contains(row.totals, tooLarge) }) {
		notes = append(notes, totalTooLarge)
	}
	return notes
}

func (row *pooledRow) tellsPartOf(measure int) bool {
	return measure < len(row.totals) && row.totals[measure] != NoTotal && int(row.telling[measure]) < row.traces
}

// AllValues returns the values of the instances of those rows, in a new slice.
func (p *Pool) AllValues() ([]int64, error) {
	if p.main != "" {
		return nil, errors.New("this table has no statistics of its own, so a pool keeps no values: name one, such as --value duration")
	}
	if err := p.Basis.CheckTogether(); err != nil {
		return nil, err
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
	if measure >= len(pooled.totals) || pooled.tellsPartOf(measure) {
		return sheet.Cell{}
	}
	cell, whole := pooled.totals[measure].Cell(), p.pool.measures[measure].ShareOf
	if whole == 0 || !cell.Valid {
		return cell
	}
	if slices.ContainsFunc(p.pool.keys, func(k Key) bool { return k.Name == TraceKey }) {
		whole = p.pool.wholes[pooled.trace][measure]
	}
	return sheet.PercentCell(cell.Number, whole)
}
