package lanes

// A lane may have millions of stretches, and a frame has some 200 columns for
// them. So each lane gets a pyramid: a node sums up a few stretches, or a few
// nodes below it. Drawing descends only into nodes that are wider than a
// column, which ties its cost to the screen. Sampling one stretch a column was
// turned down: it loses the rare long wait, which is what the user looks for.

import (
	"context"
	"math"

	"tracetui/model"
	"tracetui/teval/kernel"
)

const (
	leafStretches = 16
	fanOut        = 8
	// directStretches is the most that are drawn one by one, while a lane has no pyramid.
	directStretches = 3000
)

// A Summary is what happened in a column, or in a node.
type Summary struct {
	time [kernel.States]int64
	// leader is the running stretch that has most of it.
	leader struct {
		time, start int64
		thread      model.Thread
		row         int32
		name        string
	}
	// Wait is its longest wait for a CPU: the whole length, and a time inside it.
	Wait struct{ Length, At int64 }
}

func (m *Summary) add(s *kernel.Stretch, from, to int64) {
	m.time[s.State] += to - from
	if s.State == kernel.Running && m.isLedBy(s.Thread, s.Name) {
		m.leader.time += to - from
	} else if s.State == kernel.Running && to-from > m.leader.time {
		m.leader.time, m.leader.start, m.leader.thread, m.leader.row, m.leader.name = to-from, s.Start, s.Thread, int32(max(s.StartRow, s.StopRow)), s.Name
	}
	if s.State.WaitsForCPU() && s.Duration() > m.Wait.Length {
		m.Wait.Length, m.Wait.At = s.Duration(), from+(to-from)/2
	}
}

// isLedBy tells a thread whose turn on a CPU goes on after an interrupt. Calls, which have names, are kept apart.
func (m *Summary) isLedBy(thread model.Thread, name string) bool {
	return m.leader.time > 0 && m.leader.thread == thread && name == "" && m.leader.name == ""
}

// merge adds a share of another mix.
func (m *Summary) merge(other *Summary, share float64) {
	for state, time := range other.time {
		if time > 0 {
			m.time[state] += int64(math.Ceil(float64(time) * share))
		}
	}
	if m.isLedBy(other.leader.thread, other.leader.name) {
		m.leader.time += int64(float64(other.leader.time) * share)
	} else if share >= 0.5 && other.leader.time > m.leader.time {
		m.leader = other.leader
	}
}

type node struct {
	start, stop int64
	Summary
}

// A Pyramid sums up a lane at ever coarser levels.
type Pyramid struct {
	levels [][]node // the leaves first
	// usualWait is the mean wait for a CPU.
	usualWait int64
}

// BuildPyramid returns nil if it is cancelled.
func BuildPyramid(ctx context.Context, lane kernel.Lane) *Pyramid {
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
		widenInstant(&s)
		leaf.add(&s, s.Start, s.Stop)
		leaf.stop, count = s.Stop, count+1
		if s.State.WaitsForCPU() {
			waits, waited = waits+1, waited+s.Duration()
		}
	}
	p := &Pyramid{levels: [][]node{leaves}, usualWait: waited / max(waits, 1)}
	for below := leaves; len(below) > fanOut; below = p.levels[len(p.levels)-1] {
		level := make([]node, (len(below)+fanOut-1)/fanOut)
		for i := range below {
			parent := &level[i/fanOut]
			if i%fanOut == 0 {
				parent.start = below[i].start
			}
			parent.merge(&below[i].Summary, 1)
			parent.stop = below[i].stop
			if below[i].Wait.Length > parent.Wait.Length {
				parent.Wait = below[i].Wait
			}
		}
		p.levels = append(p.levels, level)
	}
	return p
}

// A Scale maps time to columns.
type Scale struct {
	From, Step int64
	Columns    int
}

func (s Scale) Edge(column int) int64 { return s.From + int64(column)*s.Step }
func (s Scale) To() int64             { return s.Edge(s.Columns) }

// Column returns the column of a time, which is -1 or columns for one that does not show.
func (s Scale) Column(ts int64) int {
	if ts < s.From {
		return -1
	}
	return int(min(uint64(ts-s.From)/uint64(s.Step), uint64(s.Columns)))
}

// A Raster is a lane at one scale.
type Raster struct {
	Scale
	Cells []Summary
	// LongWait is the length from which a wait must show, however little of its column it is.
	LongWait int64
}

// rasterize returns nil if the lane has no pyramid and too many stretches in view.
func rasterize(lane kernel.Lane, p *Pyramid, s Scale) *Raster {
	r := &Raster{Scale: s, Cells: make([]Summary, s.Columns)}
	var usual int64
	if p != nil {
		top := len(p.levels) - 1
		r.descend(lane, p, top, 0, len(p.levels[top]))
		usual = p.usualWait
	} else {
		var count, waits int64
		for stretch := range lane(s.From-1, s.To()) {
			count++
			if count > directStretches {
				return nil
			}
			r.spread(&stretch, s.From, s.To())
			if stretch.State.WaitsForCPU() {
				waits, usual = waits+1, usual+stretch.Duration()
			}
		}
		usual /= max(waits, 1)
	}
	// A wait is long if it is far above the usual, and near the longest in view.
	const aboveUsual, belowLongest = 8, 4
	for i := range r.Cells {
		r.LongWait = max(r.LongWait, r.Cells[i].Wait.Length/belowLongest)
	}
	r.LongWait = max(r.LongWait, aboveUsual*usual, 1)
	return r
}

// widenInstant gives a marker that takes no time the least length, so that it is drawn.
func widenInstant(s *kernel.Stretch) {
	if s.Start == s.Stop && s.State == kernel.Running && s.Name != "" {
		s.Stop++
	}
}

func (r *Raster) spread(s *kernel.Stretch, from, to int64) {
	widenInstant(s)
	from, to = max(from, s.Start), min(to, s.Stop)
	for column := max(r.Column(from), 0); from < to && column < r.Columns; column++ {
		end := min(r.Edge(column+1), to)
		r.Cells[column].add(s, from, end)
		from = end
	}
}

func (r *Raster) descend(lane kernel.Lane, p *Pyramid, level, first, end int) {
	for i := first; i < min(end, len(p.levels[level])); i++ {
		switch n := &p.levels[level][i]; {
		case n.stop <= r.From || n.start >= r.To():
		case n.stop-n.start <= r.Step:
			r.place(n)
		case level > 0:
			r.descend(lane, p, level-1, i*fanOut, (i+1)*fanOut)
		default:
			from, to := max(n.start, r.From), min(n.stop, r.To())
			for stretch := range lane(from-1, to) {
				r.spread(&stretch, from, to)
			}
		}
	}
}

// place shares a node that is no wider than a column between the two that it may touch.
func (r *Raster) place(n *node) {
	for column := max(r.Column(n.start), 0); column <= min(r.Column(n.stop), r.Columns-1); column++ {
		if overlap := min(n.stop, r.Edge(column+1)) - max(n.start, r.Edge(column)); overlap > 0 {
			r.Cells[column].merge(&n.Summary, float64(overlap)/float64(n.stop-n.start))
		}
	}
	if column := r.Column(n.Wait.At); column >= 0 && column < r.Columns && n.Wait.Length > r.Cells[column].Wait.Length {
		r.Cells[column].Wait = n.Wait
	}
}
