package tui

import (
	"tracetui/teval/findings"
	"tracetui/teval/query"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// findingsScreen lists all the findings, of which the overview has the first few.
type findingsScreen struct {
	viewer
	itemList
}

func (s *findingsScreen) title() string { return "findings" }
func (s *findingsScreen) load()         { s.show(s.current) }

func (s *findingsScreen) show(v view.View) {
	s.display(v, func(r *view.Report) { s.cursor.SetCount(len(r.Findings)) })
}

func (s *findingsScreen) commands() (commands []keys.Command) {
	if s.cursor.Count > 0 {
		commands = append(s.app.findingCommands(s.report.Findings[s.cursor.At]), s.cursor.Commands()...)
	}
	return append(commands, keys.SetFilter.Do("filter", s.editFilter))
}

func (s *findingsScreen) editFilter() {
	s.askFilter(`kind == "delayed" && duration > 1ms`, s.report.Sheet.Names(), s.app.session.CheckFindingsFilter, s.show)
}

func (s *findingsScreen) draw(r canvas.Region) {
	r = s.drawCaption(r, "", view.FindingsOrder)
	s.lines = s.lines[:0]
	for i, f := range s.report.Findings {
		s.addBlank()
		s.addFinding(i, f, r.W)
	}
	for _, remark := range s.report.Remarks {
		s.addBlank()
		s.addText(remark, r.W, canvas.Plain)
	}
	s.drawLines(r)
}

// nameWidth is that of the column for a finding's kind, or for the name of a table that is lacking.
const nameWidth = 14

func (l *itemList) addFinding(item int, f findings.Finding, width int) {
	// Longer lines are hard to read.
	const widest = 110
	for y, line := range text.Wrap(f.Sentence, min(width-widget.Margin-nameWidth-1, widest)) {
		l.add(item, func(r canvas.Region) {
			r.Put(widget.Margin+nameWidth, 0, line, canvas.Plain)
			if y == 0 {
				r.Put(widget.Margin, 0, string(f.Kind), canvas.Warn)
			}
		})
	}
}

// findingCommands is what can be done with a finding. Its worst occurrence
// need not be an instance of any table, so it is explained as a plain interval.
func (a *app) findingCommands(f findings.Finding) []keys.Command {
	commands := []keys.Command{
		keys.Drill.Do("evidence", func() { a.showEvidence(f) }),
		keys.ShowTimeline.Do("", func() { a.showEvidence(f) }),
		keys.Explain.Do("explain", func() { a.explainInstance(query.Query{}, f.Worst) }),
		keys.ShowPath.Do("path", func() { a.showPath(query.Query{}, f.Worst) }),
		keys.ShowHistogram.Do("", func() { a.drillInto(f.Victim.Name, narrowed(f.Query, view.Histogram)) }),
		keys.ShowEvents.Do("events", func() { a.showEventsOf(f.Worst) }),
	}
	if a.session.Whole != nil {
		return a.inWindow(f.Origin.Window, commands)
	}
	return commands
}

func (a *app) showEvidence(f findings.Finding) {
	v := a.session.Evidence(f)
	if v.Subject != view.Timeline {
		a.showEventsOf(f.Worst)
		return
	}
	a.push(&timelineScreen{viewer: viewer{current: v, subject: &f.Worst}, zoomed: true})
}
