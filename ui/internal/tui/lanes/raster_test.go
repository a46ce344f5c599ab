package lanes

import (
	"iter"
	"math"
	"math/rand/v2"
	"testing"

	"tracetui/teval/kernel"
)

// busyLane runs and waits briefly many times over, and waits long once.
func busyLane() (lane kernel.Lane, end int64, long kernel.Stretch) {
	random := rand.New(rand.NewPCG(1, 2))
	var stretches []kernel.Stretch
	for i := range 300_000 {
		s := kernel.Stretch{Start: end, State: []kernel.State{kernel.Running, kernel.Sleeping, kernel.Runnable}[i%3]}
		s.Stop = s.Start + []int64{2000, 1000, 20}[i%3] + random.Int64N(10)
		if i == 200_000 {
			s.Stop += 50_000
			long = s
		}
		stretches, end = append(stretches, s), s.Stop
	}
	return FromStretches(stretches), end, long
}

func TestRasterKeepsTheMixAndTheRareWait(t *testing.T) {
	lane, end, long := busyLane()
	visited := 0
	counting := func(from, to int64) iter.Seq[kernel.Stretch] {
		return func(yield func(kernel.Stretch) bool) {
			for s := range lane(from, to) {
				visited++
				if !yield(s) {
					return
				}
			}
		}
	}
	p := BuildPyramid(t.Context(), lane)
	for _, step := range []int64{end/200 + 1, end / 2000, end / 20_000} {
		s := Scale{long.Start - 130*step, step, 200}
		visited = 0
		r := rasterize(counting, p, s)
		if visited > 2*leafStretches*s.Columns {
			t.Errorf("step %d: %d stretches were visited for %d columns", step, visited, s.Columns)
		}
		for x := range r.Cells {
			glyph, _ := r.look(x)
			if inWait := s.Edge(x) < long.Stop && s.Edge(x+1) > long.Start; glyph == "▒" && !inWait || x == s.Column(long.Start+long.Duration()/2) && glyph != "▒" {
				t.Errorf("step %d: column %d is %q", step, x, glyph)
			}
			var exact int64
			for stretch := range lane(s.Edge(x), s.Edge(x+1)) {
				if stretch.State == kernel.Running {
					exact += stretch.Within(s.Edge(x), s.Edge(x+1)).Duration()
				}
			}
			if got := r.Cells[x].time[kernel.Running]; math.Abs(float64(got-exact)) > float64(step)/8 {
				t.Errorf("step %d: column %d ran %d, not %d", step, x, got, exact)
			}
		}
	}
}
