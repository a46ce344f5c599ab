package query

import (
	"context"
	"slices"

	"tracetui/internal/memory"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

// unstoppable is the context of the methods that take none, as each is one quick pass over a result.
var unstoppable = context.TODO()

// A Result is the answer to a Query. Its rows are numbered from 0, as the ids of Stats.
type Result struct {
	Scope
	// Query has its keys filled in.
	Query Query
	// Notes says what a reader of the figures must know.
	Notes []string
	Basis Basis

	list   List
	cellOf func(index int, k *Key) sheet.Cell
	// keys are shown. groupKeys may have the set's Life after them.
	keys, groupKeys []Key
	measures        []Measure
	addUp           func(*Instance, []Total)

	parts        []part
	partSize     int
	groupOf      []int32 // by instance: its group, as its part numbers them
	rows         []row
	emptyBuckets []emptyBucket
	// lacksEmptyBuckets is set if there would be too many of them.
	lacksEmptyBuckets bool
	totals            []Total // by row and measure
	figures           []figures
	values            func() []int64 // those of each row side by side
}

// Run answers a query on the instances of its table.
func Run(ctx context.Context, scope Scope, q Query) (*Result, error) {
	scope.inline, scope.shift = q.Inline, q.Shift
	scope, err := scope.withValue(q.Value)
	if err != nil {
		return nil, err
	}
	if scope.value != nil && scope.Set.Repeated {
		scope.Set = withoutRepeats(ctx, scope.Set)
	}
	set := scope.Set
	if len(q.By) == 0 {
		q.By = slices.Clone(set.By)
	}
	r := &Result{Scope: scope, Query: q, Notes: slices.Clone(set.Notes)}
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	var used []Key
	if r.value != nil {
		used = append(used, *r.value)
	}
	test, tested, err := r.Compile(q.Filter)
	if err != nil {
		return nil, err
	}
	used = slices.Concat(used, r.groupKeys, tested)
	if err := r.buildIndexes(ctx, slices.Concat(used, r.details())); err != nil {
		return nil, err
	}
	var chosen selection
	if err := r.group(ctx, chosen.test(r.Scope, test), scope.window(q.Window)); err != nil {
		return nil, err
	}
	if err := r.takeFigures(ctx); err != nil {
		return nil, err
	}
	r.addEmptyBuckets()
	if err := r.keepRows(ctx); err != nil {
		return nil, err
	}
	if err := r.findBasis(ctx); err != nil {
		return nil, err
	}
	r.note(chosen.notes(q)...)
	r.noteDoubts(used)
	return r, nil
}

// prepare settles the instances, the value and the keys. Each of them may change what the names of the others mean.
func (r *Result) prepare(ctx context.Context) error {
	undivided := r.Set
	err := r.resolveKeys()
	if err == nil {
		err = r.divide(ctx)
	}
	if err == nil && r.Set != undivided {
		r.Scope, err = r.withValue(r.Query.Value)
	}
	if err != nil {
		return err
	}
	r.list = r.Set.Whole
	if r.Query.Unpaired {
		r.list = r.Set.Unpaired
	} else if r.value == nil {
		r.measures, r.addUp = r.Set.Measures, r.Set.AddUp
	}
	r.cellOf = r.list.cellReader()
	if err := r.scaleValue(ctx); err != nil {
		return err
	}
	return r.resolveKeys()
}

// window returns the times in which an instance must start.
func (s Scope) window(asked *Window) Window {
	if asked == nil || s.Set.Clipped {
		return Always
	}
	return *asked
}

func (s Scope) buildIndexes(ctx context.Context, keys []Key) error {
	var needs []scan.Need
	for _, k := range keys {
		needs = append(needs, k.Needs...)
	}
	return scan.Run(ctx, s.Trace, needs...)
}

func (r *Result) resolveKeys() (err error) {
	r.keys, err = r.Keys(r.Query.By)
	r.groupKeys = r.keys
	if r.Set.Life != nil && slices.Contains(r.Query.By, "pid") {
		r.groupKeys = append(slices.Clone(r.keys), *r.Set.Life)
	}
	return err
}

// details resolves those that the trace has.
func (r *Result) details() (keys []Key) {
	for _, name := range r.Set.Details {
		if k, err := r.Key(name); err == nil {
			keys = append(keys, k)
		}
	}
	return keys
}

func (r *Result) note(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
}

const totalTooLarge = "a total does not fit in 64 bits, and is left empty"

func (r *Result) noteDoubts(used []Key) {
	window, info, clock := r.Query.Bounds(), r.Trace.Info(), r.Clock()
	if window.From > info.End || window.To < info.Start {
		r.note("the window is outside the trace, which runs from " + clock.Time(info.Start) + " to " + clock.Time(info.End))
	}
	for _, k := range used {
		if k.Notes != nil {
			r.note(k.Notes()...)
		}
	}
	if r.HasStatistics() && r.anyRow(func(row int) bool { return r.stats(row).Overflowed() }) || slices.Contains(r.totals, tooLarge) {
		r.note(totalTooLarge)
	}
	for _, k := range r.keys {
		if k.IfEmpty != "" && r.anyRow(func(row int) bool { return !k.Cell(r.example(row)).Valid }) {
			r.note(k.IfEmpty)
		}
	}
}

func (r *Result) anyRow(test func(row int) bool) bool {
	for row := range r.rows {
		if test(row) {
			return true
		}
	}
	return false
}

// example returns an instance that has a row's keys.
func (r *Result) example(row int) *Instance { return r.list.At(int(r.rows[row].worst)) }

// KeyCells returns the cells of a row's keys.
func (r *Result) KeyCells(row int) []sheet.Cell { return r.groupCells(row)[:len(r.keys)] }

func (r *Result) groupCells(row int) []sheet.Cell {
	cells := make([]sheet.Cell, len(r.groupKeys))
	for key := range cells {
		cells[key] = r.keyCell(row, key)
	}
	return cells
}

// HasStatistics is false for the tables that have only columns of their own.
func (r *Result) HasStatistics() bool { return r.Set.Main == "" || r.Query.Unpaired || r.value != nil }

// Rows is the number of distinct tuples of keys, with the empty buckets of time.
func (r *Result) Rows() int { return len(r.rows) + len(r.emptyBuckets) }

// Count is the number of instances selected.
func (r *Result) Count() int { return r.start(len(r.rows)) }

// Values returns the values of a row's instances, in no order. The caller must not change them.
func (r *Result) Values(row int) []int64 {
	if r.IsEmpty(row) {
		return nil
	}
	end := r.rows[row].end
	return r.values()[r.start(row):end:end]
}

// AllValues returns the values of all instances, in a new slice.
func (r *Result) AllValues() (values []int64) {
	if !r.Set.Repeated {
		return memory.Concat(r.values())
	}
	r.EachListed(unstoppable, func(_ int, in *Instance) { values = append(values, in.Value) })
	return values
}
