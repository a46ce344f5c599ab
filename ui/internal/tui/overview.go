package tui

import (
	"slices"

	"tracetui/teval/findings"
	"tracetui/teval/query"
	"tracetui/ui/internal/hints"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// overviewScreen lists the first findings, then the tables as their figures arrive, the ready deltas, and the tables that the trace cannot support.
type overviewScreen struct {
	viewer
	itemList
	tables, lacking []query.Table
	summaries, base []*query.Summary
	findings        []findings.Finding
	coverage        findings.Coverage
	deltas          []hints.Delta
	// unlisted counts the findings after those. They share one item.
	unlisted int
	surveyed bool
	grid     widget.Grid // lays out the tables' rows
}

// firstTable, firstDelta and firstLacking are the items at which those sections begin.
func (s *overviewScreen) firstTable() int   { return len(s.findings) + min(s.unlisted, 1) }
func (s *overviewScreen) firstDelta() int   { return s.firstTable() + len(s.tables) }
func (s *overviewScreen) firstLacking() int { return s.firstDelta() + len(s.deltas) }

func (s *overviewScreen) title() string { return s.app.overviewTitle() }
func (s *overviewScreen) isReady() bool { return true }
func (s *overviewScreen) isStale() bool { return false }

// isStopped reports whether the user ended the survey before it was done.
func (s *overviewScreen) isStopped() bool {
	return !s.surveyed && !s.job.running() && !s.background.running()
}

func (s *overviewScreen) load() {
	session, window := s.app.session, s.app.window
	s.cursor.At = max(s.cursor.At-s.firstTable(), 0)
	s.current.Query.Window, s.tables, s.deltas, s.lacking = window, nil, nil, nil
	s.findings, s.unlisted, s.surveyed = nil, 0, false
	s.app.start(&s.job, func(j *job) func() {
		tables, deltas := session.Tables(), hints.Deltas(j.ctx, session.Trace)
		return func() {
			s.list(tables, deltas)
			s.update()
			s.survey(window)
		}
	})
}

func (s *overviewScreen) list(tables []query.Table, deltas []hints.Delta) {
	s.tables, s.lacking, s.deltas = nil, nil, deltas
	for _, t := range tables {
		if t.Lacks == "" {
			s.tables = append(s.tables, t)
		} else {
			s.lacking = append(s.lacking, t)
		}
	}
	s.summaries, s.base = make([]*query.Summary, len(s.tables)), make([]*query.Summary, len(s.tables))
}

func (s *overviewScreen) listFindings(found *findings.Report) {
	s.findings, s.coverage = found.Findings[:min(len(found.Findings), view.OverviewFindings)], found.Coverage
	s.unlisted = len(found.Findings) - len(s.findings)
}

func (s *overviewScreen) survey(window *query.Window) {
	session := s.app.session
	s.app.start(&s.background, func(j *job) func() {
		_, err := session.Survey(j.ctx, window, func(summary query.Summary) {
			base, note := session.BaselineSummary(j.ctx, summary.Table.Name, window)
			j.post(func() {
				i := slices.IndexFunc(s.tables, func(t query.Table) bool { return t.Name == summary.Table.Name })
				s.summaries[i], s.base[i] = &summary, base
				if note != "" {
					s.app.warn(note)
				}
				s.update()
			})
		})
		var found *findings.Report
		if err == nil {
			found, err = session.FindingsIn(j.ctx, window)
		}
		return func() {
			if err != nil {
				s.app.warn(err.Error())
				found = &findings.Report{}
			}
			if err == nil {
				s.putEmptyLast()
			}
			s.listFindings(found)
			s.surveyed = err == nil
			// A cursor that the user has moved stays on its table when findings arrive above it.
			if s.cursor.At > 0 {
				s.cursor.At += s.firstTable()
			}
			s.update()
		}
	})
}

// putEmptyLast sorts the tables, once all have their summaries. A cursor that the user has moved stays on its table.
func (s *overviewScreen) putEmptyLast() {
	summaries, base := slices.Clone(s.summaries), slices.Clone(s.base)
	slices.SortStableFunc(s.summaries, view.EmptyLast)
	for place, summary := range s.summaries {
		s.tables[place], s.base[place] = summary.Table, base[slices.Index(summaries, summary)]
	}
	if at := s.cursor.At; at > 0 && at < len(summaries) {
		s.cursor.At = slices.Index(s.summaries, summaries[at])
	}
}

func (s *overviewScreen) update() {
	rows := s.app.session.WithWorstValues(s.app.session.WithEstimates(view.SummarySheet(s.tables, s.summaries)), s.summaries)
	if s.app.session.Baseline != nil {
		rows = view.WithBaseline(rows, view.SummarySheet(s.tables, s.base))
	}
	rows.Columns[0].Key = true
	s.grid.Show(&s.viewer, rows)
	// Room for the usual figures keeps the columns still as they arrive.
	for column, width := range map[int]int{2: 6, 3: 7, 4: 7, 5: 11} {
		s.grid.Reserve(column, width)
	}
	s.grid.Finder.Cursor, s.grid.Finder.Tester = &s.cursor, s.tester
	s.cursor.SetCount(s.firstLacking() + len(s.lacking))
}

func (s *overviewScreen) tester(matches func(string) bool) func(int) bool {
	texts := make([]string, s.firstTable())
	for i, f := range s.findings {
		texts[i] = f.Sentence
	}
	for _, t := range s.tables {
		texts = append(texts, t.Name)
	}
	for _, d := range s.deltas {
		texts = append(texts, deltaName(d))
	}
	for _, t := range s.lacking {
		texts = append(texts, t.Name)
	}
	return func(item int) bool { return item < len(texts) && matches(texts[item]) }
}

func (s *overviewScreen) commands() []keys.Command {
	if s.cursor.Count == 0 {
		return nil
	}
	other := "tables"
	if s.cursor.At >= s.firstTable() {
		other = "findings"
	}
	return slices.Concat(
		s.itemCommands(s.cursor.At),
		keys.When(len(s.findings) > 0, keys.SwitchPane.Do(other, s.switchPane)),
		[]keys.Command{keys.Quit.Do("quit", s.app.quit)},
		s.cursor.Commands(), s.grid.Finder.Commands(),
		keys.When(s.background.running(), keys.GoBack.Do("stop", s.background.cancel)),
		keys.When(s.isStopped(), keys.Resume.Do("go on", s.load)))
}

func (s *overviewScreen) itemCommands(at int) []keys.Command {
	a := s.app
	switch {
	case at < len(s.findings):
		return a.findingCommands(s.findings[at])
	case at < s.firstTable():
		return []keys.Command{keys.Drill.Do("all findings", func() { a.open(view.View{Subject: view.Findings}) })}
	case at >= s.firstLacking():
		return []keys.Command{keys.Drill.Do("how to record it", func() { s.open(s.lacking[at-s.firstLacking()], view.Stats) })}
	case at >= s.firstDelta():
		return a.readyDeltaCommands(s.deltas[at-s.firstDelta()])
	}
	t, summary := s.tables[at-s.firstTable()], s.summaries[at-s.firstTable()]
	if a.session.Whole != nil {
		return s.windowCommands(t, summary)
	}
	return slices.Concat([]keys.Command{
		keys.Drill.Do("open", func() { s.open(t, view.Stats) }),
		keys.BuildDelta.Do("new delta", func() { a.buildDelta("") }),
		keys.ShowTimeline.Do("timeline", func() { a.open(view.View{Subject: view.Timeline}) }),
		keys.ShowEvents.Do("events", func() { a.open(view.View{Subject: view.Events}) }),
		keys.ShowHealth.Do("health", func() { a.open(view.View{Subject: view.Info}) }),
		keys.ShowHistogram.Do("", func() { s.open(t, view.Histogram) }),
		keys.ShowFlame.Do("", func() { s.open(t, view.Flame) }),
	}, s.worstCommands(summary))
}

func (s *overviewScreen) worstCommands(summary *query.Summary) []keys.Command {
	if summary == nil || !summary.Max.Valid {
		return nil
	}
	a, t := s.app, summary.Table
	if in, q := summary.Instead, (query.Query{Table: t.Name}); in != nil {
		// No order of the table's rows has this one on top.
		return []keys.Command{
			keys.ShowWorst.Do("", func() { a.showOnTimeline(q, *in, true) }),
			keys.Explain.Do("", func() { a.explainInstance(q, *in) }),
			keys.ShowPath.Do("", func() { a.showPath(q, *in) }),
		}
	}
	return []keys.Command{
		keys.ShowWorst.Do("", func() { s.openWorst(t, keys.ShowWorst) }),
		keys.Explain.Do("", func() { s.openWorst(t, keys.Explain) }),
		keys.ShowPath.Do("", func() { s.openWorst(t, keys.ShowPath) }),
	}
}

func (s *overviewScreen) open(t query.Table, show view.Show) {
	s.app.open(view.View{Subject: view.Table, Query: query.Query{Table: t.Name}, Show: show})
}

// openWorst opens a table with its worst row on top, and passes a key on to that row.
func (s *overviewScreen) openWorst(t query.Table, act keys.Action) {
	s.app.open(view.View{Subject: view.Table, Query: query.Query{Table: t.Name}, Sort: []string{"-max"}})
	s.app.passOn(act)
}

func (s *overviewScreen) switchPane() {
	if s.cursor.At < s.firstTable() {
		s.cursor.MoveTo(s.firstTable())
	} else {
		s.cursor.MoveTo(0)
	}
}
