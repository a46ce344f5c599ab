package lanes

import (
	"tracetui/internal/units"
	"tracetui/ui/internal/tui/canvas"
)

// DrawRuler labels round times in a region's first row, and marks them in its second.
func DrawRuler(r canvas.Region, clock units.Clock, from, step int64) {
	s := Scale{from, step, r.W}
	interval := int64(1)
	// Intervals go 1, 2, 5, 10, until their labels no longer touch.
	for i := 0; interval < 1e17 && interval/step < int64(len(clock.TimeAt(s.To(), interval))+3); i++ {
		interval = interval * []int64{4, 5, 4}[i%3] / 2
	}
	for x := range r.W {
		r.Set(x, 1, "─", canvas.Dim)
	}
	first := from / interval * interval
	for i := range int64(r.W + 1) {
		ts := first + i*interval
		x := s.Column(ts)
		if x >= r.W {
			return
		}
		if label := clock.TimeAt(ts, interval); x >= 0 {
			r.Set(x, 1, "┬", canvas.Dim)
			if x+len(label) <= r.W {
				r.Put(x, 0, label, canvas.Dim)
			}
		}
	}
}
