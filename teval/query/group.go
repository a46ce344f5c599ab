package query

import (
	"context"

	"tracetui/internal/memory"
	"tracetui/internal/parallel"
)

// leftOut is the row of an instance that the filter or the window rejects.
const leftOut = -1

// minPart keeps small tables on one core.
const minPart = 1 << 15

// A part is the range of instances that one core works on. It has its own numbers for their groups.
type part struct {
	from, to int
	// By its own numbers: each group's row, and its instances in this part.
	rows, counts []int32
}

// A row is one distinct tuple of keys.
type row struct {
	// end is the number of instances in this row and those before it.
	end int32
	// worst and best are the instances of the greatest and the least value, the earliest of several.
	worst, best int32
	// figures indexes Result.figures, if the row is large enough to have them stored.
	figures int32
}

func (r *Result) inParts(ctx context.Context, pass func(number int, p *part)) error {
	return parallel.For(ctx, len(r.parts), func(_, i int) error {
		pass(i, &r.parts[i])
		return nil
	})
}

// group selects the instances, and gives each tuple of keys a row.
func (r *Result) group(ctx context.Context, test func(*Instance) bool, window Window) error {
	count := r.list.Count
	r.partSize = max(parallel.Pieces(count, parallel.Workers()), minPart)
	for from := 0; from < count; {
		to := from + min(r.partSize, count-from)
		r.parts = append(r.parts, part{from: from, to: to})
		from = to
	}
	r.groupOf = memory.Make[int32](count)
	groupers := make([]*grouper, len(r.parts))
	err := r.inParts(ctx, func(number int, p *part) {
		g := newGrouper(r.list, r.groupKeys, p.to-p.from)
		var indexes [batchSize]int32
		r.list.EachBatch(ctx, p.from, p.to, func(first int, batch []Instance) {
			kept := r.keepSelected(first, batch, &indexes, test, window)
			g.addBatch(batch[:kept], indexes[:kept], r.groupOf)
		})
		groupers[number] = g
	})
	if err != nil || count == 0 {
		return err
	}
	return r.mergeParts(ctx, groupers)
}

// keepSelected moves the instances that are selected to the front of a batch, lists their indexes, and counts them.
func (r *Result) keepSelected(first int, batch []Instance, indexes *[batchSize]int32, test func(*Instance) bool, window Window) (kept int) {
	if test == nil && window == Always {
		for i := range batch {
			indexes[i] = int32(first + i)
		}
		return len(batch)
	}
	for i := range batch {
		if in := &batch[i]; !window.Holds(in.Start) || test != nil && !test(in) {
			r.groupOf[first+i] = leftOut
			continue
		}
		batch[kept], indexes[kept] = batch[i], int32(first+i)
		kept++
	}
	return kept
}

// mergeParts adds the groups of the other parts to those of the first, whose numbers are therefore the rows'.
func (r *Result) mergeParts(ctx context.Context, groupers []*grouper) error {
	const betweenChecks = 1 << 14
	all := groupers[0]
	for number, g := range groupers {
		p := &r.parts[number]
		p.rows, p.counts = memory.Make[int32](g.groups.Len()), memory.Make[int32](g.groups.Len())
		for own := range p.rows {
			if own%betweenChecks == 0 && ctx.Err() != nil {
				return context.Cause(ctx)
			}
			found := *g.groups.At(own)
			p.rows[own], p.counts[own] = int32(own), g.counts[own]
			if g != all {
				p.rows[own] = all.place(found, false)
				all.counts[p.rows[own]] += g.counts[own]
			}
		}
		groupers[number] = nil
	}
	r.rows = memory.Make[row](all.groups.Len())
	var end int32
	for i := range r.rows {
		end += all.counts[i]
		first := all.groups.At(i).first
		r.rows[i] = row{end: end, worst: first, best: first}
	}
	return nil
}

// RowOf returns the row of the instance with an index in the list, or a negative number if it was not selected.
func (r *Result) RowOf(index int) int {
	own := r.groupOf[index]
	if own == leftOut || index < r.partSize {
		return int(own)
	}
	return int(r.parts[index/r.partSize].rows[own])
}

// start is the number of instances in the rows before one.
func (r *Result) start(row int) int {
	if row == 0 {
		return 0
	}
	return int(r.rows[row-1].end)
}

// nested reports whether an instance lies inside another that is selected or, if asked, in the same row.
func (r *Result) nested(index int, sameRow bool) bool {
	if r.Set.Parent == nil || r.Query.Unpaired {
		return false
	}
	own := r.RowOf(index)
	for outer := r.Set.Parent(index); outer >= 0; outer = r.Set.Parent(outer) {
		if row := r.RowOf(outer); row == own || !sameRow && row != leftOut {
			return true
		}
	}
	return false
}
