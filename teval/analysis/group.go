package analysis

import (
	"context"
	"math/bits"
	"slices"
	"unsafe"

	"tracetui/internal/parallel"
	"tracetui/teval"
)

// leftOut is the group of an instance that the filter or the window rejects.
const leftOut = -1

// A group is one row of statistics.
type group struct {
	keys     []Cell
	stats    teval.Stats
	worst    int // the index of the instance with the greatest value
	measures []Cell
	// percentiles holds p50, p90, p99 and p99.9.
	percentiles []int64
}

// A branch leads from the instances that agree on some keys to those that agree on one more.
type branch struct {
	from int32
	cell Cell
}

// A grouper numbers the distinct tuples of keys, one key at a time.
type grouper struct {
	branches *teval.Table[branch, int32]
	// recent spares most instances the hashing of their texts: equal texts mostly share their bytes.
	recent  []hint
	shift   uint    // from a hash to a place in recent
	groupAt []int32 // by the branch that a whole tuple ends in; the number + 1
	groups  []group
}

type hint struct {
	branch
	to int32
}

// newGrouper takes the number of instances, so that a small table costs little.
func newGrouper(count int) *grouper {
	size := uint(min(bits.Len(uint(count))+1, 12))
	return &grouper{branches: teval.NewTable[branch, int32](), recent: make([]hint, 1<<size), shift: 64 - size, groupAt: make([]int32, 1)}
}

func (g *grouper) follow(from int32, cell Cell) int32 {
	address := uint64(uintptr(unsafe.Pointer(unsafe.StringData(cell.Text))))
	hint := &g.recent[(uint64(cell.Number)+address+uint64(from)<<40)*0x9e3779b97f4a7c15>>g.shift]
	if hint.to != 0 && hint.from == from && hint.cell == cell {
		return hint.to
	}
	row := g.branches.Row(branch{from, cell})
	if row.Value == 0 {
		row.Value, g.groupAt = int32(len(g.groupAt)), append(g.groupAt, 0)
	}
	hint.branch, hint.to = branch{from, cell}, row.Value
	return row.Value
}

func (g *grouper) groupOf(cells []Cell) int32 {
	var at int32
	for _, cell := range cells {
		at = g.follow(at, cell)
	}
	if g.groupAt[at] == 0 {
		g.groups = append(g.groups, group{keys: slices.Clone(cells)})
		g.groupAt[at] = int32(len(g.groups))
	}
	return g.groupAt[at] - 1
}

// A share is the range of instances that one core works on, and its own numbering of their groups.
type share struct {
	from, to int
	grouper  *grouper // until the shares are merged
	// By its own numbers: each group's number in the result, and its instances here.
	global []int32
	counts []int
}

// minShare keeps small tables on one core.
const minShare = 1 << 15

// visit runs a pass over a share's instances, looking for cancellation now and then.
func (r *Result) visit(ctx context.Context, s *share, each func(index int, in *instance)) {
	const stride = 1 << 16
	for from := s.from; from < s.to && ctx.Err() == nil; from += stride {
		r.list.each(from, from+min(stride, s.to-from), each)
	}
}

func (r *Result) inShares(ctx context.Context, pass func(*share)) error {
	return parallel.For(ctx, len(r.shares), func(_, i int) error {
		pass(&r.shares[i])
		return nil
	})
}

// group selects the instances, and gathers the statistics of each tuple of keys.
func (r *Result) group(ctx context.Context, keys []key, test func(*instance) bool, window Window) error {
	count := r.list.count
	size := max(parallel.Pieces(count, parallel.Workers()), minShare)
	for from := 0; from < count; from += min(size, count-from) {
		r.shares = append(r.shares, share{from: from, to: from + min(size, count-from)})
	}
	r.groupOf = make([]int32, count)
	err := r.inShares(ctx, func(s *share) {
		grouper, cells := newGrouper(count), make([]Cell, len(keys))
		r.visit(ctx, s, func(index int, in *instance) {
			if in.start < window.From || in.start > window.To || test != nil && !test(in) {
				r.groupOf[index] = leftOut
				return
			}
			for i := range keys {
				cells[i] = keys[i].cell(in)
			}
			id := grouper.groupOf(cells)
			r.groupOf[index] = id
			g, value := &grouper.groups[id], r.set.valueOf(in)
			if g.isOutdoneBy(value, in.stop) {
				g.worst = index
			}
			g.stats.Add(value, in.stop)
		})
		s.grouper = grouper
	})
	if err != nil {
		return err
	}
	r.mergeShares()
	return r.inShares(ctx, func(s *share) {
		for i, id := range r.groupOf[s.from:s.to] {
			if id != leftOut {
				r.groupOf[s.from+i] = s.global[id]
			}
		}
	})
}

// mergeShares adds the groups of the other shares to those of the first.
func (r *Result) mergeShares() {
	var all *grouper
	for i := range r.shares {
		s := &r.shares[i]
		if i == 0 {
			all = s.grouper
		}
		for local := range s.grouper.groups {
			part, id := &s.grouper.groups[local], int32(local)
			if s.counts = append(s.counts, int(part.stats.Count())); i > 0 {
				id = all.groupOf(part.keys)
				g := &all.groups[id]
				if g.isOutdoneBy(part.stats.Max(), part.stats.MaxTime()) {
					g.worst = part.worst
				}
				g.stats.Merge(part.stats)
			}
			s.global = append(s.global, id)
		}
		r.groups, s.grouper = all.groups, nil
	}
}

func (g *group) isOutdoneBy(value, stop int64) bool {
	return g.stats.Count() == 0 || value > g.stats.Max() || value == g.stats.Max() && stop < g.stats.MaxTime()
}
