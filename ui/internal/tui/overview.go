package tui

import (
	"math"
	"path/filepath"
	"slices"

	"tracetui/teval/analysis"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// overviewScreen lists the tables as their figures arrive, then the findings, then the tables that the trace cannot support.
type overviewScreen struct {
	viewer
	tables, lacking []analysis.Table
	summaries, base []*analysis.Summary
	findings        []analysis.Finding
	surveyed        bool
	grid            widget.Grid // lays out the tables' rows
	cursor          widget.List
	scroll          int
	lines           []overviewLine
}

// An overviewLine is one row of the screen. A finding may take several, and a heading is no item.
type overviewLine struct {
	item int
	draw func(r canvas.Region)
}

const noItem = -1

func (s *overviewScreen) title() string { return s.app.session.Source.Name() }
func (s *overviewScreen) isStale() bool { return false }

// isStopped reports whether the user ended the survey before it was done.
func (s *overviewScreen) isStopped() bool {
	return !s.surveyed && !s.job.running() && !s.background.running()
}

func (s *overviewScreen) load() {
	session, window := s.app.session, s.app.window
	s.current.Query.Window, s.tables, s.lacking, s.findings, s.surveyed = window, nil, nil, nil, false
	s.app.start(&s.job, func(*job) func() {
		tables := session.Tables()
		return func() {
			for _, t := range tables {
				if t.Lacks == "" {
					s.tables = append(s.tables, t)
				} else {
					s.lacking = append(s.lacking, t)
				}
			}
			s.summaries, s.base = make([]*analysis.Summary, len(s.tables)), make([]*analysis.Summary, len(s.tables))
			s.update()
			s.survey(window)
		}
	})
}

func (s *overviewScreen) survey(window *analysis.Window) {
	session := s.app.session
	s.app.start(&s.background, func(j *job) func() {
		summaries, err := session.Survey(j.ctx, window, func(summary analysis.Summary) {
			base := session.BaselineSummary(j.ctx, summary.Table.Name, window)
			j.post(func() {
				i := slices.IndexFunc(s.tables, func(t analysis.Table) bool { return t.Name == summary.Table.Name })
				s.summaries[i], s.base[i] = &summary, base
				s.update()
			})
		})
		var findings []analysis.Finding
		if err == nil {
			findings, err = session.Findings(j.ctx, summaries)
		}
		return func() {
			if err != nil {
				s.app.warn(err.Error())
			}
			// The cursor stays on its table when findings arrive above it.
			if s.cursor.At >= len(s.tables) {
				s.cursor.At += len(findings)
			}
			s.findings, s.surveyed = findings, true
			s.update()
		}
	})
}

func (s *overviewScreen) update() {
	sheet := view.SummarySheet(s.tables, s.summaries)
	if s.app.session.Baseline != nil {
		sheet = view.WithBaseline(sheet, view.SummarySheet(s.tables, s.base))
	}
	sheet.Columns[0].Key = true
	s.grid.Show(&s.viewer, sheet)
	// Room for the usual figures keeps the columns still as they arrive.
	for column, width := range map[int]int{2: 6, 3: 7, 4: 7, 5: 11} {
		s.grid.Reserve(column, width)
	}
	s.grid.Finder.Cursor, s.grid.Finder.Tester = &s.cursor, s.tester
	s.cursor.SetCount(len(s.tables) + len(s.findings) + len(s.lacking))
}

func (s *overviewScreen) tester(matches func(string) bool) func(int) bool {
	var texts []string
	for _, t := range s.tables {
		texts = append(texts, t.Name)
	}
	for _, f := range s.findings {
		texts = append(texts, f.Sentence)
	}
	for _, t := range s.lacking {
		texts = append(texts, t.Name)
	}
	return func(item int) bool { return item < len(texts) && matches(texts[item]) }
}

func (s *overviewScreen) commands() []keys.Command {
	a := s.app
	common := slices.Concat(s.cursor.Commands(), s.grid.Finder.Commands(), keys.When(len(s.findings) > 0, keys.SwitchPane.Do("findings", s.switchPane)))
	common = append(common, keys.When(s.background.running(), keys.GoBack.Do("stop", s.background.cancel))...)
	common = append(common, keys.When(s.isStopped(), keys.Resume.Do("go on", s.load))...)
	switch at := s.cursor.At; {
	case s.cursor.Count == 0:
		return nil
	case at >= len(s.tables) && at < len(s.tables)+len(s.findings):
		f := s.findings[at-len(s.tables)]
		return slices.Concat(a.instanceCommands(f.Query, f.Instance), common)
	case at >= len(s.tables):
		return append(common, keys.Drill.Do("how to record it", func() { s.open(s.lacking[at-len(s.tables)-len(s.findings)], view.Stats) }))
	}
	t := s.tables[s.cursor.At]
	return slices.Concat([]keys.Command{
		keys.Drill.Do("open", func() { s.open(t, view.Stats) }),
		keys.BuildDelta.Do("new delta", func() { a.buildDelta("") }),
		keys.ShowTimeline.Do("timeline", func() { a.open(view.View{Subject: view.Timeline}) }),
		keys.ShowEvents.Do("events", func() { a.open(view.View{Subject: view.Events}) }),
		keys.ShowHealth.Do("health", func() { a.open(view.View{Subject: view.Info}) }),
		keys.Quit.Do("quit", a.quit),
		keys.ShowHistogram.Do("", func() { s.open(t, view.Histogram) }),
		keys.ShowFlame.Do("", func() { s.open(t, view.Flame) }),
	}, keys.When(s.summaries[s.cursor.At] != nil && s.summaries[s.cursor.At].Max.Valid,
		keys.ShowWorst.Do("", func() { s.openWorst(t, keys.ShowWorst) }),
		keys.Explain.Do("", func() { s.openWorst(t, keys.Explain) }),
		keys.ShowPath.Do("", func() { s.openWorst(t, keys.ShowPath) }),
	), common)
}

func (s *overviewScreen) open(t analysis.Table, show view.Show) {
	s.app.open(view.View{Subject: view.Table, Query: analysis.Query{Table: t.Name}, Show: show})
}

// openWorst opens a table with its worst row on top, and passes a key on to that row.
func (s *overviewScreen) openWorst(t analysis.Table, act keys.Action) {
	s.app.open(view.View{Subject: view.Table, Query: analysis.Query{Table: t.Name}, Sort: []string{"-max"}})
	s.app.passOn(act)
}

func (s *overviewScreen) switchPane() {
	if s.cursor.At < len(s.tables) {
		s.cursor.MoveTo(len(s.tables))
	} else {
		s.cursor.MoveTo(0)
	}
}

func (s *overviewScreen) click(_, y int) {
	if line := y - s.cursor.Origin + s.scroll; line >= s.scroll && line < len(s.lines) && s.lines[line].item != noItem {
		s.cursor.MoveTo(s.lines[line].item)
	}
}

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
	if body.H > 30 {
		body = body.Rows(1, body.H)
	}
	s.grid.At = noItem
	s.arrange(body)
	first := slices.IndexFunc(s.lines, func(l overviewLine) bool { return l.item == s.cursor.At })
	last := first
	for last+1 < len(s.lines) && s.lines[last+1].item == s.cursor.At {
		last++
	}
	s.scroll = max(min(max(s.scroll, last-body.H+1), first-1, len(s.lines)-body.H), 0)
	s.cursor.Page, s.cursor.Origin = body.H, body.Y
	for y, l := range s.lines[s.scroll:min(len(s.lines), s.scroll+body.H)] {
		l.draw(body.Rows(y, 1))
		if s.scroll+y == first {
			body.Highlight(y)
		} else if l.item == s.cursor.At {
			body.Restyle(y, canvas.Selected)
		}
	}
}

// drawActivity shows how many events each part of the trace has.
func (s *overviewScreen) drawActivity(r canvas.Region) {
	session := s.app.session
	trace, span := session.Trace(), float64(session.Info.End)-float64(session.Info.Start)
	from, to := session.Span(s.app.window)
	edge := func(x int) int64 { return session.Info.Start + int64(span*float64(x)/float64(r.W)) }
	counts, most, before := make([]int, r.W), 1, 0
	for x := range counts {
		upTo := trace.Len()
		if x < r.W-1 {
			upTo = trace.Search(edge(x + 1))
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
	add := func(item int, draw func(canvas.Region)) { s.lines = append(s.lines, overviewLine{item, draw}) }
	heading := func(title, remark string) {
		if body.H > 30 {
			add(noItem, func(canvas.Region) {})
		}
		add(noItem, func(r canvas.Region) {
			r.Rule(0, title)
			if remark != "" {
				r.Inset(1).Put(text.Width(title)+4, 0, remark+" ", canvas.Dim)
			}
		})
	}
	s.grid.LayOut(body.W)
	add(noItem, s.grid.DrawTitles)
	for i := range s.tables {
		add(i, func(r canvas.Region) {
			s.grid.DrawRow(r, 0, i)
			if s.summaries[i] == nil {
				r.Restyle(0, canvas.Dim)
			}
		})
	}
	if s.isStopped() {
		heading("Findings", "stopped: "+keys.Resume.Name()+" looks again")
	} else if !s.surveyed {
		heading("Findings", "looking…")
	} else if len(s.findings) > 0 {
		heading("Findings", view.FindingsRule)
	}
	const nameWidth = 13
	for i, f := range s.findings {
		for y, line := range text.Wrap(s.app.session.FindingText(f), body.W-widget.Margin-nameWidth-1) {
			add(len(s.tables)+i, func(r canvas.Region) {
				r.Put(widget.Margin+nameWidth, 0, line, canvas.Plain)
				if y == 0 {
					r.Put(widget.Margin, 0, f.Query.Table, canvas.Warn)
				}
			})
		}
	}
	if len(s.lacking) > 0 {
		heading("Not in this trace", "Enter shows how to record it")
	}
	for i, t := range s.lacking {
		add(len(s.tables)+len(s.findings)+i, func(r canvas.Region) {
			r.Put(widget.Margin, 0, t.Name, canvas.Dim)
			r.Put(widget.Margin+nameWidth, 0, "needs "+t.Lacks, canvas.Dim)
		})
	}
}
