package analysis

import (
	"context"
	"math"
	"slices"
	"sync"

	"tracetui/internal/parallel"
	"tracetui/teval"
)

// takeFigures completes the groups: their measures, and their percentiles if the table has statistics.
func (r *Result) takeFigures(ctx context.Context) error {
	if !r.HasStatistics() {
		r.values = sync.OnceValue(func() [][]int64 {
			// Nothing can fail or cancel this.
			values, _, _ := r.gather(context.Background(), true, nil)
			return values
		})
	}
	values, totals, err := r.gather(ctx, r.HasStatistics(), r.measures)
	if err != nil {
		return err
	}
	for id := range r.groups {
		r.groups[id].measures = totals[id*len(r.measures):][:len(r.measures)]
	}
	if !r.HasStatistics() {
		return nil
	}
	r.values = func() [][]int64 { return values }
	return parallel.For(ctx, len(r.groups), func(_, id int) error {
		r.groups[id].percentiles = teval.Percentiles(values[id], 50, 90, 99, 99.9)
		return nil
	})
}

// gather lays each group's values side by side, if they are wanted, and takes
// some measures. It does both in one pass, as reading the instances is most of the cost.
func (r *Result) gather(ctx context.Context, wantValues bool, measures []measure) (values [][]int64, totals []Cell, err error) {
	var all []int64
	starts := map[*share][]int{}
	if wantValues {
		all, values = make([]int64, r.Count()), make([][]int64, len(r.groups))
		next, total := make([]int, len(r.groups)), 0
		for id := range r.groups {
			next[id], total = total, total+int(r.groups[id].stats.Count())
			values[id] = all[next[id]:total]
		}
		for i := range r.shares {
			s := &r.shares[i]
			starts[s] = slices.Clone(next)
			for local, id := range s.global {
				next[id] += s.counts[local]
			}
		}
	}
	var mu sync.Mutex
	width := len(measures)
	totals = make([]Cell, width*len(r.groups))
	err = r.inShares(ctx, func(s *share) {
		own, next := make([]Cell, len(totals)), starts[s]
		r.visit(ctx, s, func(index int, in *instance) {
			id := int(r.groupOf[index])
			if id == leftOut {
				return
			}
			if wantValues {
				all[next[id]] = r.set.valueOf(in)
				next[id]++
			}
			for i := range measures {
				if m := &measures[i]; !m.once || !r.nested(index, true) {
					m.combine(&own[id*width+i], m.of(in))
				}
			}
		})
		mu.Lock()
		defer mu.Unlock()
		for i, cell := range own {
			measures[i%width].combine(&totals[i], cell)
		}
	})
	return values, totals, err
}

// nested reports whether an instance lies inside another that is selected or, if asked, in the same group.
func (r *Result) nested(index int, sameGroup bool) bool {
	if r.set.parent == nil || r.Query.Unpaired {
		return false
	}
	for outer := r.set.parent(index); outer >= 0; outer = r.set.parent(outer) {
		if r.groupOf[outer] == r.groupOf[index] || !sameGroup && r.groupOf[outer] != leftOut {
			return true
		}
	}
	return false
}

func (m *measure) combine(total *Cell, cell Cell) {
	switch {
	case !cell.Valid:
	case !total.Valid, m.max && cell.Number > total.Number:
		*total = cell
	case m.max:
	case cell.Number > 0 && total.Number > math.MaxInt64-cell.Number:
		total.Number = math.MaxInt64
	default:
		total.Number += cell.Number
	}
}
