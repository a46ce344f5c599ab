package svg

import (
	"iter"
	"math"

	"tracetui/internal/units"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

// A Lane is a row of a timeline.
type Lane struct {
	Title     string
	Stretches iter.Seq[kernel.Stretch]
	// Name says what a stretch is. ByName colours the running ones by that, for a lane of threads or calls.
	Name   func(kernel.Stretch) string
	ByName bool
}

// A Timeline is some lanes over a time. Marked, if it is set, is the part to point out.
type Timeline struct {
	Clock    units.Clock
	From, To int64
	Lanes    []Lane
	Marked   *query.Window
}

const (
	titleWidth = 190.0
	laneWidth  = width - titleWidth - margin
	laneHeight = rowHeight + 2
	laneStep   = laneHeight + 4
)

var stateClasses = map[kernel.State]string{
	kernel.Running: "running", kernel.Runnable: "runnable", kernel.Preempted: "runnable",
	kernel.Sleeping: "sleeping", kernel.Blocked: "blocked", kernel.Interrupted: "interrupted",
}

// Draw draws the timeline. The picture's size depends on the number of lanes, and not on how much happened.
func (t Timeline) Draw() *Picture {
	const top = margin + rowHeight + 4
	bottom := top + laneStep*float64(len(t.Lanes))
	p := &Picture{height: bottom + 2*rowHeight + margin}
	t.drawRuler(p, bottom)
	for i, lane := range t.Lanes {
		y := top + laneStep*float64(i)
		p.text(titleWidth-8, y+1, "end", fit(lane.Title, titleWidth-8))
		p.box(box{x: titleWidth, y: y, w: laneWidth, h: laneHeight, class: "lane"})
		t.drawLane(p, lane, y)
	}
	if m := t.Marked; m != nil {
		from, to := t.x(m.From), t.x(m.To)
		p.line("mark", from, top-4, from, bottom+rowHeight/2)
		p.line("mark", to, top-4, to, bottom+rowHeight/2)
		p.text(min((from+to)/2, width-40), bottom, "alarm middle", t.Clock.Duration(m.To-m.From))
	}
	p.legend(titleWidth, bottom+rowHeight, []swatch{
		{"running", "running"}, {"runnable", "waiting for a CPU"}, {"sleeping", "sleeping"}, {"blocked", "blocked"}, {"interrupted", "interrupt"},
	})
	return p
}

func (t Timeline) x(ts int64) float64 {
	return titleWidth + float64(min(max(ts, t.From), t.To)-t.From)/float64(max(t.To-t.From, 1))*laneWidth
}

// drawRuler marks round times.
func (t Timeline) drawRuler(p *Picture, bottom float64) {
	const mostTicks = 7
	step := int64(1)
	for i := 0; (t.To-t.From)/step >= mostTicks; i++ {
		step = []int64{1, 2, 5}[i%3] * int64(math.Pow10(i/3))
	}
	for i := range int64(mostTicks + 1) {
		ts := (t.From/step + i) * step
		if ts < t.From || ts > t.To {
			continue
		}
		label := t.Clock.TimeAt(ts, step)
		p.line("rule", t.x(ts), margin+rowHeight, t.x(ts), bottom)
		p.text(min(t.x(ts), width-widthOf(label)/2), margin, "dim middle", label)
	}
}

// A sliver is the widest of the stretches that are too thin to draw and that fall in one pixel.
type sliver struct {
	width float64
	class string
}

func (t Timeline) drawLane(p *Picture, lane Lane, y float64) {
	var slivers [int(laneWidth) + 1]sliver
	for s := range lane.Stretches {
		class := stateClasses[s.State]
		if class == "" {
			continue
		}
		x, w := t.x(s.Start), t.x(s.Stop)-t.x(s.Start)
		pixel := &slivers[int(x-titleWidth)]
		if w < 1 && w < pixel.width {
			continue
		}
		name := lane.Name(s)
		if lane.ByName && s.State == kernel.Running {
			class = hueOf(name)
		}
		if w < 1 {
			*pixel = sliver{w, class}
			continue
		}
		tip := name + ", " + t.Clock.Duration(s.Duration()) + " from " + t.Clock.Time(s.Start)
		p.box(box{x: x, y: y, w: w, h: laneHeight, class: class, label: name, tip: tip})
	}
	for from := 0; from < len(slivers); {
		to := from + 1
		for to < len(slivers) && slivers[to].class == slivers[from].class {
			to++
		}
		if class := slivers[from].class; class != "" {
			p.box(box{x: titleWidth + float64(from), y: y, w: float64(to - from), h: laneHeight, class: class})
		}
		from = to
	}
}
