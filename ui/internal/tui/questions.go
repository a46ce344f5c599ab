package tui

import (
	"slices"
	"strings"

	"tracetui/internal/expr"
	"tracetui/internal/units"
	"tracetui/teval/query"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
)

// questionCommands are the prompts that take expressions, besides the filter.
func (s *statsScreen) questionCommands() []keys.Command {
	return []keys.Command{
		keys.AskKeys.Do("", s.askKeys),
		keys.AskValue.Do("", s.askValue),
		keys.AskHaving.Do("", s.askHaving),
		keys.AskWithin.Do("", s.pickWithin),
		keys.OverTime.Do("over time", s.toggleTime),
	}
}

// askQuery edits one part of the query. The prompt's check sees the query as it would become.
func (s *statsScreen) askQuery(p *widget.Prompt, change func(q *query.Query, text string)) {
	p.Accept = func(text string) error {
		s.regroup(func(q *query.Query) { change(q, strings.TrimSpace(text)) })
		return nil
	}
	s.app.ask(p)
}

func (s *statsScreen) askKeys() {
	result := s.report.Result
	s.askQuery(&widget.Prompt{
		Label: "group by", Help: "such as comm, bucket(start_ts, 100ms); empty for the table's own keys",
		Words: append(result.Names(), "bucket("), Check: result.CheckKeys, Text: strings.Join(result.Query.By, ", "),
	}, func(q *query.Query, text string) { q.By = expr.Split(text) })
}

func (s *statsScreen) askValue() {
	result := s.report.Result
	s.askQuery(&widget.Prompt{
		Label: "statistics of", Help: "a key or an expression, such as start.nr_sector * 512; empty for the table's own",
		Words: result.Names(), Check: result.CheckValue, Text: result.Query.Value,
	}, func(q *query.Query, text string) { q.Value = text })
}

func (s *statsScreen) askHaving() {
	session, rows := s.app.session, s.report.Sheet
	s.askQuery(&widget.Prompt{
		Label: "rows having", Help: "such as count > 100 && p99 > 1ms; empty for all",
		Text: s.current.Query.Having, Words: rows.Names(), Check: func(text string) error {
			_, err := session.RowTest(rows, text)
			return err
		},
	}, func(q *query.Query, text string) { q.Having = text })
}

func (s *statsScreen) pickWithin() {
	const anywhere = "(anywhere)"
	choices := []widget.Choice{{Name: anywhere}}
	for _, t := range s.app.session.Supported() {
		if !t.TakesEvent {
			choices = append(choices, widget.Choice{Name: t.Name, Remark: t.Measures})
		}
	}
	s.app.pick(&widget.Picker{Title: "only those that start inside", Choices: choices, One: func(table string) {
		if table == anywhere {
			s.regroup(func(q *query.Query) { q.Within, q.WithinIf = "", "" })
			return
		}
		s.askWithin(table)
	}})
}

// askWithin builds the other table first, as its keys depend on the trace.
func (s *statsScreen) askWithin(table string) {
	session := s.app.session
	s.app.start(&s.job, func(j *job) func() {
		outer, err := session.Run(j.ctx, query.Query{Table: table, By: []string{"none"}})
		if err != nil {
			return func() { s.failed(err) }
		}
		return func() {
			s.askQuery(&widget.Prompt{
				Label: "inside " + table + " with", Help: "such as duration > 10ms; empty for any",
				Words: outer.Names(), Check: outer.CheckFilter,
			}, func(q *query.Query, text string) { q.Within, q.WithinIf = table, text })
		}
	})
}

// toggleTime groups by up to a hundred buckets of time, or goes back to the table's own keys.
func (s *statsScreen) toggleTime() {
	if s.report.Trend != nil {
		s.regroup(func(q *query.Query) { q.By = nil })
		return
	}
	from, to := s.app.session.Bounds(s.app.window)
	key := "bucket(start_ts, " + roundWidth(s.app.session.Clock, (to-from)/100) + ")"
	s.regroup(func(q *query.Query) { q.By = []string{key} })
}

// roundWidth writes the least of 1, 2, 5, 10, 20... that is above a duration.
func roundWidth(clock units.Clock, least int64) string {
	power := int64(1)
	for power*5 <= least {
		power *= 10
	}
	widths := []int64{power, 2 * power, 5 * power}
	width := widths[slices.IndexFunc(widths, func(w int64) bool { return w > least })]
	return clock.Literal(width)
}

// questionText says in the caption what narrows a table besides its filter.
func questionText(q query.Query) string {
	var parts []string
	if q.Within != "" {
		parts = append(parts, strings.TrimSpace("within "+q.Within+" "+q.WithinIf))
	}
	if q.Having != "" {
		parts = append(parts, "having "+q.Having)
	}
	return strings.Join(parts, "  ")
}
