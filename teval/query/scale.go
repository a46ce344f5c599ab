package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tracetui/internal/parallel"
	"tracetui/model"
	"tracetui/teval"
	"tracetui/teval/sheet"
)

// scaleValue gives a value with fractions the unit that holds it most exactly, so that only results are rounded.
func (r *Result) scaleValue(ctx context.Context) error {
	if r.value == nil || r.value.exact == nil {
		return nil
	}
	if err := r.buildIndexes(ctx, []Key{*r.value}); err != nil {
		return err
	}
	exact, ranges := r.value.exact, make([]sheet.Range, parallel.Pieces(r.list.Count, minPart))
	err := parallel.Ranges(ctx, r.list.Count, minPart, func(piece, from, to int) {
		r.list.Each(ctx, from, to, func(_ int, in *Instance) {
			if value, ok := exact(in); ok {
				ranges[piece].Add(value)
			}
		})
	})
	var all sheet.Range
	for _, piece := range ranges {
		all.Join(piece)
	}
	unit := all.Unit(r.value.Unit)
	r.value.Unit, r.value.Cell = unit, func(in *Instance) sheet.Cell { return unit.Cell(exact(in)) }
	return err
}

// commonUnit returns the one in which values of two scales can be added. sizes has the values of both.
func commonUnit(x, y sheet.Column, sizes sheet.Range) (sheet.Unit, error) {
	if !x.Unit.Converts(y.Unit) {
		return 0, fmt.Errorf("%s has one unit in one trace and another in the other", x.Name)
	}
	unit := sizes.Unit(x.Unit)
	if !sizes.Holds(unit) {
		return 0, fmt.Errorf("%s is so much larger in one trace that it does not fit in 64 bits with the fractions of the other", x.Name)
	}
	return unit, nil
}

func addSizes(sizes *sheet.Range, unit sheet.Unit, values []int64) {
	for _, n := range values {
		sizes.Add(unit.Float(n))
	}
}

// rescale takes the statistics again, in a unit that holds the values.
func (r *Result) rescale(ctx context.Context, unit sheet.Unit) error {
	before, from := r.Scope, r.ValueColumn().Unit
	if unit == from {
		return nil
	}
	r.value = &Key{Name: valueName, Unit: unit, Cell: func(in *Instance) sheet.Cell { return unit.Cell(from.Float(before.valueOf(in)), true) }}
	return r.takeFigures(ctx)
}

// Align brings the values of two results of one query to one unit, or says why they cannot be compared.
func Align(ctx context.Context, now, base *Result) error {
	x, y := now.ValueColumn(), base.ValueColumn()
	if err := now.Basis.Check(base.Basis); err != nil || x == y {
		return err
	}
	if x.Name != y.Name {
		return fmt.Errorf("the values are of another kind in each trace, %s and %s", x.Name, y.Name)
	}
	var sizes sheet.Range
	addSizes(&sizes, x.Unit, now.values())
	addSizes(&sizes, y.Unit, base.values())
	unit, err := commonUnit(x, y, sizes)
	if err == nil {
		err = now.rescale(ctx, unit)
	}
	if err == nil {
		err = base.rescale(ctx, unit)
	}
	return err
}

// align is Align for a pool and the next result. If it fails the pool is unchanged.
func (p *Pool) align(ctx context.Context, r *Result) error {
	own, sizes := r.ValueColumn(), p.sizes
	if own.Unit == p.value.Unit && !own.Unit.HasFraction() {
		return nil
	}
	if !p.value.Unit.HasFraction() {
		sizes = sheet.Range{}
		for _, row := range p.rows {
			addSizes(&sizes, p.value.Unit, row.values)
		}
	}
	addSizes(&sizes, own.Unit, r.values())
	unit, err := commonUnit(p.value, own, sizes)
	if err == nil {
		err = r.rescale(ctx, unit)
	}
	if err != nil {
		return err
	}
	for i := 0; i < len(p.rows) && unit != p.value.Unit; i++ {
		p.rows[i].rescale(p.value.Unit, unit)
	}
	p.value.Unit, p.sizes = unit, sizes
	return nil
}

func (row *pooledRow) rescale(from, to sheet.Unit) {
	if row.values == nil {
		return
	}
	convert := func(n int64) int64 { return to.Cell(from.Float(n), true).Number }
	for i, n := range row.values {
		row.values[i] = convert(n)
	}
	var extremes teval.Stats
	extremes.Add(convert(row.extremes.Min()), row.extremes.MinTime())
	extremes.Add(convert(row.extremes.Max()), row.extremes.MaxTime())
	row.stats, row.extremes, row.percentiles = statsOf(row.values), extremes, nil
}

// ScaleOf returns the unit that holds a numeric field of some events: Count, unless it has fractions in any of them.
func ScaleOf(trace *model.Trace, types []*model.Type, name string, field *model.Attribute) sheet.Unit {
	hasFractions := func(typ *model.Type) bool {
		own := typ.Field(strings.TrimPrefix(name, "field."))
		return own != nil && own.Kind() == model.Float
	}
	if !slices.ContainsFunc(types, hasFractions) {
		return sheet.Count
	}
	var sizes sheet.Range
	for e := range trace.EventsOf(types, 0, trace.Len()) {
		if value, ok := field.Float(e); ok {
			sizes.Add(value)
		}
	}
	return sizes.Unit(sheet.Decimal)
}
