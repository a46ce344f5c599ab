package tui

import (
	"tracetui/internal/units"
)

// drawRuler labels round times in a region's first row, and marks them in its second.
func drawRuler(r region, clock units.Clock, from, step int64) {
	s := scale{from, step, r.w}
	interval := int64(1)
	// Intervals go 1, 2, 5, 10, until their labels no longer touch.
	for i := 0; interval < 1e17 && interval/step < int64(len(clock.TimeAt(s.to(), interval))+3); i++ {
		interval = interval * []int64{4, 5, 4}[i%3] / 2
	}
	for x := range r.w {
		r.set(x, 1, "─", dimStyle)
	}
	first := from / interval * interval
	for i := range int64(r.w + 1) {
		ts := first + i*interval
		x := s.column(ts)
		if x >= r.w {
			return
		}
		if label := clock.TimeAt(ts, interval); x >= 0 {
			if r.set(x, 1, "┬", dimStyle); x+len(label) <= r.w {
				r.put(x, 0, label, dimStyle)
			}
		}
	}
}
