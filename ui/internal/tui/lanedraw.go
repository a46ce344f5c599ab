package tui

import (
	"slices"
	"sort"

	"tracetui/internal/schedule"
	"tracetui/model"
	"tracetui/teval/analysis"
	"tracetui/ui/internal/text"
)

// looks gives each state a glyph as well as a colour. solid stands in for a glyph that is too faint for a bar.
var looks = [schedule.States]struct {
	glyph, solid string
	style        style
}{
	analysis.Unknown:     {"?", "?", dimStyle},
	analysis.Away:        {"?", "?", dimStyle},
	analysis.Running:     {"█", "█", goodStyle},
	analysis.Interrupted: {"▚", "▚", interruptStyle},
	analysis.Runnable:    {"▒", "▒", warnStyle},
	analysis.Preempted:   {"▒", "▒", warnStyle},
	analysis.Sleeping:    {"·", "░", dimStyle},
	analysis.Blocked:     {"▓", "▓", badStyle},
	analysis.Idle:        {" ", "░", dimStyle},
	analysis.Dead:        {" ", " ", dimStyle},
}

const gapGlyph = "×"

func drawLegend(r region, y int, withGaps bool) {
	x := 0
	for _, state := range []analysis.State{analysis.Running, analysis.Runnable, analysis.Sleeping, analysis.Blocked, analysis.Interrupted} {
		x = r.put(r.put(x, y, looks[state].glyph, looks[state].style)+1, y, state.String(), dimStyle) + 2
	}
	if withGaps {
		x = r.put(r.put(x, y, gapGlyph, badStyle)+1, y, "lost", dimStyle) + 2
	}
	if x+26 < r.w {
		r.put(r.put(x, y, "▁▄▇", goodStyle)+1, y, "share of a column", dimStyle)
	}
}

// look sums up a column of a thread. Being on a CPU shows by its height; a wait shows if it is the larger, or long.
func (r *raster) look(column int) (string, style) {
	m := &r.cells[column]
	on := m.time[analysis.Running] + m.time[analysis.Interrupted]
	waiting := m.time[analysis.Runnable] + m.time[analysis.Preempted]
	state := analysis.Dead
	switch unknown := m.time[analysis.Unknown] + m.time[analysis.Away]; {
	case m.wait.length >= r.longWait, waiting > on && waiting >= m.time[analysis.Blocked] && waiting*8 > r.step:
		state = analysis.Runnable
	case m.time[analysis.Blocked] > on:
		state = analysis.Blocked
	case m.time[analysis.Interrupted]*2 > r.step:
		state = analysis.Interrupted
	case m.time[analysis.Interrupted] > m.time[analysis.Running]:
		return text.Level(float64(on) / float64(r.step)), interruptStyle
	case on > 0:
		return text.Level(float64(on) / float64(r.step)), goodStyle
	case waiting > 0:
		state = analysis.Runnable
	case m.time[analysis.Sleeping] > 0 && m.time[analysis.Sleeping] >= unknown:
		state = analysis.Sleeping
	case unknown > m.time[analysis.Idle]:
		state = analysis.Unknown
	}
	return looks[state].glyph, looks[state].style
}

// drawStates draws a thread's lane. Dimmed, it is the ground for a path, which leaves the columns outside it alone.
func drawStates(area region, r *raster, dimmed bool) {
	for x := range r.cells {
		glyph, look := r.look(x)
		if dimmed && glyph != " " {
			if look = dimStyle; glyph != looks[analysis.Sleeping].glyph {
				glyph = "─"
			}
		}
		area.set(x, 0, glyph, look)
	}
}

// drawPath draws the part of a thread's lane that is on a path.
func drawPath(area region, r *raster) {
	for x := range r.cells {
		switch glyph, look := r.look(x); glyph {
		case " ":
		case looks[analysis.Sleeping].glyph:
			area.set(x, 0, looks[analysis.Sleeping].solid, accentStyle)
		default:
			area.set(x, 0, glyph, look)
		}
	}
}

// drawBlocks draws a CPU's or a call's lane: a colour for each name, and the name where it fits.
func drawBlocks(area region, r *raster, trace *model.Trace) {
	nameAt := func(x int) string {
		leader := &r.cells[x].leader
		if leader.name != "" || leader.time == 0 {
			return leader.name
		}
		return trace.Name(leader.thread, int(leader.row))
	}
	for x := 0; x < len(r.cells); {
		name := nameAt(x)
		glyph, look := r.look(x)
		if look != goodStyle {
			area.set(x, 0, glyph, look)
			x++
			continue
		}
		// A block is the columns that one thread or call fills.
		hue, end := hueOf(name), x
		for ; end < len(r.cells) && r.cells[end].leader.time*8 >= r.step*5 && nameAt(end) == name; end++ {
			if r.cells[end].leader.name != "" && r.cells[end].leader.start != r.cells[x].leader.start {
				break
			}
			area.set(end, 0, "█", hue)
		}
		if end == x {
			area.set(x, 0, glyph, hue)
			x++
			continue
		}
		if width := end - x; width >= min(text.Width(name), 4) && width > 2 {
			area.columns(x, width).put(min(max(width-text.Width(name), 0), 1), 0, name, hue.label())
		}
		// A notch parts two calls of one name.
		if end < len(r.cells) && nameAt(end) == name && r.cells[end].leader.name != "" && area.at(end-1, 0) != nil && area.at(end-1, 0).glyph == "█" {
			area.set(end-1, 0, "▊", hue)
		}
		x = end
	}
}

// drawCounter draws each column's last value, between the least and the greatest that show.
func drawCounter(area region, l *lane, s scale, trace *model.Trace) {
	var values []int64
	first := 0
	for x := range s.columns {
		if i := l.readingAt(trace, s.edge(x+1)-1); i >= 0 {
			values = append(values, l.counter.Values[i])
		} else {
			first = x + 1
		}
	}
	if len(values) == 0 {
		return
	}
	least, greatest := float64(slices.Min(values)), float64(slices.Max(values))
	for x, v := range values {
		area.set(first+x, 0, text.Level(0.01+0.86*(float64(v)-least)/max(greatest-least, 1)), accentStyle)
	}
}

func drawGaps(area region, y int, gaps []int64, s scale) {
	for x := 0; x < s.columns && len(gaps) > 0; x++ {
		gaps = gaps[sort.Search(len(gaps), func(i int) bool { return gaps[i] >= s.edge(x) }):]
		if len(gaps) > 0 && gaps[0] < s.edge(x+1) {
			area.set(x, y, gapGlyph, badStyle)
		}
	}
}
