package tui

import (
	"math"
	"path/filepath"
	"tracetui/internal/units"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

func (s *overviewScreen) draw(r canvas.Region) {
	session := s.app.session
	verdict, amiss := session.Verdict()
	s.status = session.Headline()
	if session.Baseline != nil {
		baseline := view.Source{Path: session.Source.Baseline}.Name()
		if baseline == session.Source.Name() {
			baseline = filepath.Join(filepath.Base(filepath.Dir(session.Source.Baseline)), baseline)
		}
		s.status = "against " + baseline + " · " + s.status
	}
	top, body := r.Split(1)
	line, look := top.Inset(1), canvas.Good
	if amiss {
		verdict, look = verdict+": see !", canvas.Warn
	}
	line.PutRight(0, verdict, look)
	s.drawActivity(line.Columns(0, line.W-text.Width(verdict)-2))
	if s.tables == nil {
		if !s.job.running() {
			// The user cancelled it, but there is nothing else to show.
			s.load()
		}
		return
	}
	s.grid.At = noItem
	s.arrange(body)
	s.drawLines(body)
}

// drawActivity shows how many events each part of the trace has.
func (s *overviewScreen) drawActivity(r canvas.Region) {
	session := s.app.session
	length := float64(session.Info.End) - float64(session.Info.Start)
	from, to := session.Bounds(s.app.window)
	edge := func(x int) int64 { return session.Info.Start + int64(length*float64(x)/float64(r.W)) }
	counts, most, before := make([]int, r.W), 1, 0
	for x := range counts {
		upTo := session.AmountBefore(math.MaxInt64)
		if x < r.W-1 {
			upTo = session.AmountBefore(edge(x + 1))
		}
		counts[x], most, before = upTo-before, max(most, upTo-before), upTo
	}
	for x, count := range counts {
		look := canvas.Accent
		if edge(x+1) < from || edge(x) > to {
			look = canvas.Dim
		}
		r.Set(x, 0, text.Level(math.Sqrt(float64(count)/float64(most))*0.74), look)
	}
}

func (s *overviewScreen) arrange(body canvas.Region) {
	s.lines = s.lines[:0]
	heading := func(title, remark string) {
		if body.H > 30 {
			s.addBlank()
		}
		s.addHeading(title, remark)
	}
	switch session := s.app.session; {
	case s.isStopped():
		heading("Findings", "stopped: "+keys.Resume.Name()+" looks again")
	case !s.surveyed:
		heading("Findings", "looking…")
	case len(s.findings) == 0:
		heading("Findings", "")
		for _, paragraph := range session.NoFindings(s.coverage) {
			s.addText(paragraph, body.W, canvas.Plain)
		}
	case session.Baseline != nil:
		heading("Findings", "what is new or worse")
	default:
		heading("Findings", view.FindingsOrder)
	}
	for i, f := range s.findings {
		s.addFinding(i, f, body.W)
	}
	if s.unlisted > 0 {
		s.add(len(s.findings), func(r canvas.Region) { r.Put(widget.Margin, 0, units.Count(s.unlisted)+" more", canvas.Dim) })
	}
	heading("Tables", s.app.session.EstimatesRemark())
	s.grid.LayOut(body.W)
	s.add(noItem, s.grid.DrawTitles)
	for i := range s.tables {
		s.add(s.firstTable()+i, func(r canvas.Region) {
			s.grid.DrawRow(r, 0, i)
			if s.summaries[i] == nil {
				r.Restyle(0, canvas.Dim)
			}
		})
	}
	if len(s.deltas) > 0 {
		heading("Ready deltas", "pairs of events that no table covers")
	}
	for i, d := range s.deltas {
		s.add(s.firstDelta()+i, func(r canvas.Region) { drawReadyDelta(r, d) })
	}
	if len(s.lacking) > 0 {
		heading("Not in this trace", "Enter shows how to record it")
	}
	for i, t := range s.lacking {
		s.add(s.firstLacking()+i, func(r canvas.Region) {
			r.Put(widget.Margin, 0, t.Name, canvas.Dim)
			r.Put(widget.Margin+nameWidth, 0, "needs "+t.Lacks, canvas.Dim)
		})
	}
}
