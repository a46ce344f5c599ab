package lanes

import (
	"sort"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
)

// Looks gives each state a glyph as well as a colour. solid stands in for a glyph that is too faint for a bar.
var Looks = [kernel.States]struct {
	Glyph, Solid string
	Style        canvas.Style
}{
	kernel.Unknown:     {"?", "?", canvas.Dim},
	kernel.Away:        {"?", "?", canvas.Dim},
	kernel.Running:     {"█", "█", canvas.Good},
	kernel.Interrupted: {"▚", "▚", canvas.Interrupt},
	kernel.Runnable:    {"▒", "▒", canvas.Waiting},
	kernel.Preempted:   {"▒", "▒", canvas.Waiting},
	kernel.Sleeping:    {"·", "░", canvas.Dim},
	kernel.Blocked:     {"▓", "▓", canvas.Bad},
	kernel.Idle:        {" ", "░", canvas.Dim},
	kernel.Dead:        {" ", " ", canvas.Dim},
}

const gapGlyph = "×"

func DrawLegend(r canvas.Region, y int, withGaps bool) {
	x := 0
	for _, state := range []kernel.State{kernel.Running, kernel.Runnable, kernel.Sleeping, kernel.Blocked, kernel.Interrupted} {
		x = r.Put(r.Put(x, y, Looks[state].Glyph, Looks[state].Style)+1, y, state.String(), canvas.Dim) + 2
	}
	if withGaps {
		x = r.Put(r.Put(x, y, gapGlyph, canvas.Bad)+1, y, "lost", canvas.Dim) + 2
	}
	if x+26 < r.W {
		r.Put(r.Put(x, y, "▁▄▇", canvas.Good)+1, y, "share of a column", canvas.Dim)
	}
}

// look sums up a column of a thread. Being on a CPU shows by its height; a wait shows if it is the larger, or long.
func (r *Raster) look(column int) (string, canvas.Style) {
	m := &r.Cells[column]
	on := m.time[kernel.Running] + m.time[kernel.Interrupted]
	waiting := m.time[kernel.Runnable] + m.time[kernel.Preempted]
	state := kernel.Dead
	switch unknown := m.time[kernel.Unknown] + m.time[kernel.Away]; {
	case m.Wait.Length >= r.LongWait, waiting > on && waiting >= m.time[kernel.Blocked] && waiting*8 > r.Step:
		state = kernel.Runnable
	case m.time[kernel.Blocked] > on:
		state = kernel.Blocked
	case m.time[kernel.Interrupted]*2 > r.Step:
		state = kernel.Interrupted
	case m.time[kernel.Interrupted] > m.time[kernel.Running]:
		return text.Level(float64(on) / float64(r.Step)), canvas.Interrupt
	case on > 0:
		return text.Level(float64(on) / float64(r.Step)), canvas.Good
	case waiting > 0:
		state = kernel.Runnable
	case m.time[kernel.Sleeping] > 0 && m.time[kernel.Sleeping] >= unknown:
		state = kernel.Sleeping
	case unknown > m.time[kernel.Idle]:
		state = kernel.Unknown
	}
	return Looks[state].Glyph, Looks[state].Style
}

// DrawStates draws a thread's lane. Dimmed, it is the ground for a path, which leaves the columns outside it alone.
func DrawStates(area canvas.Region, r *Raster, dimmed bool) {
	for x := range r.Cells {
		glyph, look := r.look(x)
		if dimmed && glyph != " " {
			look = canvas.Dim
			if glyph != Looks[kernel.Sleeping].Glyph {
				glyph = "─"
			}
		}
		area.Set(x, 0, glyph, look)
	}
}

// DrawPath draws the part of a thread's lane that is on a path.
func DrawPath(area canvas.Region, r *Raster) {
	for x := range r.Cells {
		switch glyph, look := r.look(x); glyph {
		case " ":
		case Looks[kernel.Sleeping].Glyph:
			area.Set(x, 0, Looks[kernel.Sleeping].Solid, canvas.Accent)
		default:
			area.Set(x, 0, glyph, look)
		}
	}
}

// DrawBlocks draws a CPU's or a call's lane: a colour for each name, and the name where it fits.
func DrawBlocks(area canvas.Region, r *Raster, trace *model.Trace) {
	nameAt := func(x int) string {
		leader := &r.Cells[x].leader
		if leader.name != "" || leader.time == 0 {
			return leader.name
		}
		return trace.Name(leader.thread, int(leader.row))
	}
	for x := 0; x < len(r.Cells); {
		name := nameAt(x)
		glyph, look := r.look(x)
		if look != canvas.Good {
			area.Set(x, 0, glyph, look)
			x++
			continue
		}
		// A block is the columns that one thread or call fills.
		hue, end := canvas.HueOf(name), x
		for ; end < len(r.Cells) && r.Cells[end].leader.time*8 >= r.Step*5 && nameAt(end) == name; end++ {
			if r.Cells[end].leader.name != "" && r.Cells[end].leader.start != r.Cells[x].leader.start {
				break
			}
			area.Set(end, 0, "█", hue)
		}
		if end == x {
			area.Set(x, 0, glyph, hue)
			x++
			continue
		}
		if width := end - x; width >= min(text.Width(name), 4) && width > 2 {
			area.Columns(x, width).Put(min(max(width-text.Width(name), 0), 1), 0, name, hue.Label())
		}
		// A notch parts two calls of one name.
		if end < len(r.Cells) && nameAt(end) == name && r.Cells[end].leader.name != "" && area.At(end-1, 0) != nil && area.At(end-1, 0).Glyph == "█" {
			area.Set(end-1, 0, "▊", hue)
		}
		x = end
	}
}

func DrawGaps(area canvas.Region, y int, gaps []int64, s Scale) {
	for x := 0; x < s.Columns && len(gaps) > 0; x++ {
		gaps = gaps[sort.Search(len(gaps), func(i int) bool { return gaps[i] >= s.Edge(x) }):]
		if len(gaps) > 0 && gaps[0] < s.Edge(x+1) {
			area.Set(x, y, gapGlyph, canvas.Bad)
		}
	}
}
