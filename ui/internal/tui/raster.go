package tui

// A lane may have millions of stretches, and a frame has some 200 columns for
// them. So each lane gets a pyramid: a node sums up a few stretches, or a few
// nodes below it. Drawing descends only into nodes that are wider than a
// column, which ties its cost to the screen. Sampling one stretch a column was
// turned down: it loses the rare long wait, which is what the user looks for.

import (
	"context"
	"math"

	"tracetui/internal/schedule"
	"tracetui/model"
	"tracetui/teval/analysis"
)

const (
	leafStretches = 16
	fanOut        = 8
	// directStretches is the most that are drawn one by one, while a lane has no pyramid.
	directStretches = 3000
)

// A mix is what happened in a column, or in a node.
type mix struct {
	time [schedule.States]int64
	// leader is the running stretch that has most of it.
	leader struct {
		time, start int64
		thread      model.Thread
		row         int32
		name        string
	}
	// wait is its longest wait for a CPU: the whole length, and a time inside it.
	wait struct{ length, at int64 }
}

func (m *mix) add(s *analysis.Stretch, from, to int64) {
	m.time[s.State] += to - from
	if s.State == analysis.Running && to-from > m.leader.time {
		m.leader.time, m.leader.start, m.leader.thread, m.leader.row, m.leader.name = to-from, s.Start, s.Thread, int32(max(s.StartRow, s.StopRow)), s.Name
	}
	if s.State.WaitsForCPU() && s.Duration() > m.wait.length {
		m.wait.length, m.wait.at = s.Duration(), from+(to-from)/2
	}
}

// merge adds a share of another mix.
func (m *mix) merge(other *mix, share float64) {
	for state, time := range other.time {
		if time > 0 {
			m.time[state] += int64(math.Ceil(float64(time) * share))
		}
	}
	if share >= 0.5 && other.leader.time > m.leader.time {
		m.leader = other.leader
	}
}

type node struct {
	start, stop int64
	mix
}

type pyramid struct {
	levels [][]node // the leaves first
	// usualWait is the mean wait for a CPU.
	usualWait int64
}

func buildPyramid(ctx context.Context, lane analysis.Lane) *pyramid {
	var leaves []node
	var count, waits, waited int64
	for s := range lane(math.MinInt64, math.MaxInt64) {
		if count%leafStretches == 0 {
			if ctx.Err() != nil {
				return nil
			}
			leaves = append(leaves, node{start: s.Start})
		}
		leaf := &leaves[len(leaves)-1]
		leaf.add(&s, s.Start, s.Stop)
		if leaf.stop, count = s.Stop, count+1; s.State.WaitsForCPU() {
			waits, waited = waits+1, waited+s.Duration()
		}
	}
	p := &pyramid{levels: [][]node{leaves}, usualWait: waited / max(waits, 1)}
	for below := leaves; len(below) > fanOut; below = p.levels[len(p.levels)-1] {
		level := make([]node, (len(below)+fanOut-1)/fanOut)
		for i := range below {
			parent := &level[i/fanOut]
			if i%fanOut == 0 {
				parent.start = below[i].start
			}
			parent.merge(&below[i].mix, 1)
			if parent.stop = below[i].stop; below[i].wait.length > parent.wait.length {
				parent.wait = below[i].wait
			}
		}
		p.levels = append(p.levels, level)
	}
	return p
}

// A scale maps time to columns.
type scale struct {
	from, step int64
	columns    int
}

func (s scale) edge(column int) int64 { return s.from + int64(column)*s.step }
func (s scale) to() int64             { return s.edge(s.columns) }

// column returns the column of a time, which is -1 or columns for one that does not show.
func (s scale) column(ts int64) int {
	if ts < s.from {
		return -1
	}
	return int(min(uint64(ts-s.from)/uint64(s.step), uint64(s.columns)))
}

// A raster is a lane at one scale.
type raster struct {
	scale
	cells []mix
	// longWait is the length from which a wait must show, however little of its column it is.
	longWait int64
}

// rasterize returns nil if the lane has no pyramid and too many stretches in view.
func rasterize(lane analysis.Lane, p *pyramid, s scale) *raster {
	r := &raster{scale: s, cells: make([]mix, s.columns)}
	var usual int64
	if p != nil {
		top := len(p.levels) - 1
		r.descend(lane, p, top, 0, len(p.levels[top]))
		usual = p.usualWait
	} else {
		var count, waits int64
		for stretch := range lane(s.from, s.to()) {
			if count++; count > directStretches {
				return nil
			}
			if r.spread(&stretch, s.from, s.to()); stretch.State.WaitsForCPU() {
				waits, usual = waits+1, usual+stretch.Duration()
			}
		}
		usual /= max(waits, 1)
	}
	// A wait is long if it is far above the usual, and near the longest in view.
	const aboveUsual, belowLongest = 8, 4
	for i := range r.cells {
		r.longWait = max(r.longWait, r.cells[i].wait.length/belowLongest)
	}
	r.longWait = max(r.longWait, aboveUsual*usual, 1)
	return r
}

func (r *raster) spread(s *analysis.Stretch, from, to int64) {
	from, to = max(from, s.Start), min(to, s.Stop)
	for column := max(r.column(from), 0); from < to && column < r.columns; column++ {
		end := min(r.edge(column+1), to)
		r.cells[column].add(s, from, end)
		from = end
	}
}

func (r *raster) descend(lane analysis.Lane, p *pyramid, level, first, end int) {
	for i := first; i < min(end, len(p.levels[level])); i++ {
		switch n := &p.levels[level][i]; {
		case n.stop <= r.from || n.start >= r.to():
		case n.stop-n.start <= r.step:
			r.place(n)
		case level > 0:
			r.descend(lane, p, level-1, i*fanOut, (i+1)*fanOut)
		default:
			from, to := max(n.start, r.from), min(n.stop, r.to())
			for stretch := range lane(from, to) {
				r.spread(&stretch, from, to)
			}
		}
	}
}

// place shares a node that is no wider than a column between the two that it may touch.
func (r *raster) place(n *node) {
	for column := max(r.column(n.start), 0); column <= min(r.column(n.stop), r.columns-1); column++ {
		if overlap := min(n.stop, r.edge(column+1)) - max(n.start, r.edge(column)); overlap > 0 {
			r.cells[column].merge(&n.mix, float64(overlap)/float64(n.stop-n.start))
		}
	}
	if column := r.column(n.wait.at); column >= 0 && column < r.columns && n.wait.length > r.cells[column].wait.length {
		r.cells[column].wait = n.wait
	}
}
