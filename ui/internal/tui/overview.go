package tui

import (
	"math"
	"path/filepath"
	"slices"

	"tracetui/teval/analysis"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/view"
)

// overviewScreen lists the tables as their figures arrive, then the findings, then the tables that the trace cannot support.
type overviewScreen struct {
	viewer
	tables, lacking []analysis.Table
	summaries, base []*analysis.Summary
	findings        []analysis.Finding
	surveyed        bool
	grid            grid // lays out the tables' rows
	cursor          listCursor
	scroll          int
	lines           []overviewLine
}

// An overviewLine is one row of the screen. A finding may take several, and a heading is no item.
type overviewLine struct {
	item int
	draw func(r region)
}

const noItem = -1

func (s *overviewScreen) title() string { return s.app.session.Source.Name() }
func (s *overviewScreen) isStale() bool { return false }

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
		next := 0
		findings, err := session.Survey(j.ctx, window, func(summary analysis.Summary) {
			i, base := next, session.BaselineSummary(j.ctx, summary.Table.Name, window)
			next++
			j.post(func() {
				s.summaries[i], s.base[i] = &summary, base
				s.update()
			})
		})
		return func() {
			if err != nil {
				s.app.warn(err.Error())
			}
			// The cursor stays on its table when findings arrive above it.
			if s.cursor.at >= len(s.tables) {
				s.cursor.at += len(findings)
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
	s.grid.show(&s.viewer, sheet)
	// Room for the usual figures keeps the columns still as they arrive.
	for column, width := range map[int]int{2: 6, 3: 7, 4: 7, 5: 11} {
		s.grid.widths[column] = max(s.grid.widths[column], width)
	}
	s.grid.finder.cursor, s.grid.finder.tester = &s.cursor, s.tester
	s.cursor.setCount(len(s.tables) + len(s.findings) + len(s.lacking))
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

func (s *overviewScreen) commands() []command {
	a := s.app
	common := slices.Concat(s.cursor.commands(), s.grid.finder.commands(), when(len(s.findings) > 0, command{switchPane, "findings", s.switchPane}))
	switch at := s.cursor.at; {
	case s.cursor.count == 0:
		return nil
	case at >= len(s.tables) && at < len(s.tables)+len(s.findings):
		f := s.findings[at-len(s.tables)]
		return slices.Concat(a.instanceCommands(f.Query, f.Instance), common)
	case at >= len(s.tables):
		return append(common, command{drill, "how to record it", func() { s.open(s.lacking[at-len(s.tables)-len(s.findings)], view.Stats) }})
	}
	t := s.tables[s.cursor.at]
	return slices.Concat([]command{
		{drill, "open", func() { s.open(t, view.Stats) }},
		{buildDelta, "new delta", func() { a.buildDelta("") }},
		{showTimeline, "timeline", func() { a.push(screenFor(view.View{Subject: view.Timeline})) }},
		{showEvents, "events", func() { a.push(screenFor(view.View{Subject: view.Events})) }},
		{showHealth, "health", func() { a.push(screenFor(view.View{Subject: view.Info})) }},
		{quit, "quit", a.quit},
		{showHistogram, "", func() { s.open(t, view.Histogram) }},
		{showFlame, "", func() { s.open(t, view.Flame) }},
	}, when(s.summaries[s.cursor.at] != nil && s.summaries[s.cursor.at].Max.Valid,
		command{showWorst, "", func() { s.openWorst(t, showWorst) }},
		command{explain, "", func() { s.openWorst(t, explain) }},
		command{showPath, "", func() { s.openWorst(t, showPath) }},
	), common)
}

func (s *overviewScreen) open(t analysis.Table, show view.Show) {
	s.app.push(screenFor(view.View{Subject: view.Table, Query: analysis.Query{Table: t.Name}, Show: show}))
}

// openWorst opens a table with its worst row on top, and passes a key on to that row.
func (s *overviewScreen) openWorst(t analysis.Table, act action) {
	s.app.push(screenFor(view.View{Subject: view.Table, Query: analysis.Query{Table: t.Name}, Sort: []string{"-max"}}))
	s.app.passOn(act)
}

func (s *overviewScreen) switchPane() {
	if s.cursor.at < len(s.tables) {
		s.cursor.moveTo(len(s.tables))
	} else {
		s.cursor.moveTo(0)
	}
}

func (s *overviewScreen) click(_, y int) {
	if line := y - s.cursor.origin + s.scroll; line >= s.scroll && line < len(s.lines) && s.lines[line].item != noItem {
		s.cursor.moveTo(s.lines[line].item)
	}
}

func (s *overviewScreen) draw(r region) {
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
	top, body := r.split(1)
	line, look := top.inset(1), goodStyle
	if amiss {
		verdict, look = verdict+": see !", warnStyle
	}
	line.putRight(0, verdict, look)
	s.drawActivity(line.columns(0, line.w-text.Width(verdict)-2))
	if s.tables == nil {
		if !s.job.running() {
			// The user cancelled it, but there is nothing else to show.
			s.load()
		}
		return
	}
	if body.h > 30 {
		body = body.rows(1, body.h)
	}
	s.grid.at = noItem
	s.arrange(body)
	first := slices.IndexFunc(s.lines, func(l overviewLine) bool { return l.item == s.cursor.at })
	last := first
	for last+1 < len(s.lines) && s.lines[last+1].item == s.cursor.at {
		last++
	}
	s.scroll = max(min(max(s.scroll, last-body.h+1), first-1, len(s.lines)-body.h), 0)
	s.cursor.page, s.cursor.origin = body.h, body.y
	for y, l := range s.lines[s.scroll:min(len(s.lines), s.scroll+body.h)] {
		l.draw(body.rows(y, 1))
		if s.scroll+y == first {
			body.highlight(y)
		} else if l.item == s.cursor.at {
			body.restyle(y, selectedStyle)
		}
	}
}

// drawActivity shows how many events each part of the trace has.
func (s *overviewScreen) drawActivity(r region) {
	session := s.app.session
	trace, span := session.Trace(), float64(session.Info.End)-float64(session.Info.Start)
	from, to := session.Span(s.app.window)
	edge := func(x int) int64 { return session.Info.Start + int64(span*float64(x)/float64(r.w)) }
	counts, most, before := make([]int, r.w), 1, 0
	for x := range counts {
		upTo := trace.Len()
		if x < r.w-1 {
			upTo = trace.Search(edge(x + 1))
		}
		counts[x], most, before = upTo-before, max(most, upTo-before), upTo
	}
	for x, count := range counts {
		look := accentStyle
		if edge(x+1) < from || edge(x) > to {
			look = dimStyle
		}
		r.set(x, 0, text.Level(math.Sqrt(float64(count)/float64(most))*0.74), look)
	}
}

func (s *overviewScreen) arrange(body region) {
	s.lines = s.lines[:0]
	add := func(item int, draw func(region)) { s.lines = append(s.lines, overviewLine{item, draw}) }
	heading := func(title, remark string) {
		if body.h > 30 {
			add(noItem, func(region) {})
		}
		add(noItem, func(r region) {
			r.rule(0, title)
			if remark != "" {
				r.inset(1).put(text.Width(title)+4, 0, remark+" ", dimStyle)
			}
		})
	}
	s.grid.layOut(body.w)
	add(noItem, s.grid.drawTitles)
	for i := range s.tables {
		add(i, func(r region) {
			if s.grid.drawRow(r, 0, i); s.summaries[i] == nil {
				r.restyle(0, dimStyle)
			}
		})
	}
	if !s.surveyed {
		heading("Findings", "looking…")
	} else if len(s.findings) > 0 {
		heading("Findings", view.FindingsRule)
	}
	const nameWidth = 13
	for i, f := range s.findings {
		for y, line := range text.Wrap(s.app.session.FindingText(f), body.w-margin-nameWidth-1) {
			add(len(s.tables)+i, func(r region) {
				if r.put(margin+nameWidth, 0, line, plainStyle); y == 0 {
					r.put(margin, 0, f.Query.Table, warnStyle)
				}
			})
		}
	}
	if len(s.lacking) > 0 {
		heading("Not in this trace", "Enter shows how to record it")
	}
	for i, t := range s.lacking {
		add(len(s.tables)+len(s.findings)+i, func(r region) {
			r.put(margin, 0, t.Name, dimStyle)
			r.put(margin+nameWidth, 0, "needs "+t.Lacks, dimStyle)
		})
	}
}
