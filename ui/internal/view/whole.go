package view

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"tracetui/model"
	"tracetui/teval/findings"
	"tracetui/teval/query"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
	"tracetui/teval/tables"
)

// A Whole is the overview and the findings of a file that was gone through window by window.
type Whole struct {
	*Passage
	// portions has one for each table of the catalog, which is nil if no window had its events.
	portions []*query.Portion
	tables   []query.Table
	found    *findings.Report
	metTasks map[string]bool
}

// OpenWhole goes through a file in windows of some size. The session can show the overview, and the findings that a command line asks for. It guards its own work.
func OpenWhole(ctx context.Context, line CommandLine, size int64) (*Session, error) {
	p, err := OpenPassage(ctx, line.Source, size)
	if err != nil {
		return nil, err
	}
	w := &Whole{Passage: p, portions: make([]*query.Portion, len(tables.Catalog())), metTasks: map[string]bool{}}
	var merger findings.Merger
	needs := func(s *Session) []scan.Need { return s.Needs() }
	err = p.run(ctx, nil, needs, func(ctx context.Context, s *Session, portions []*query.Portion) (func(context.Context) error, error) {
		window := s.Trace.Window()
		found, err := w.find(ctx, s, &line)
		return func(context.Context) error {
			w.add(s, portions)
			if !window.IsPart() {
				w.found = s.placed(found)
			} else {
				merger.Add(s.Walker, s.placed(found))
			}
			return nil
		}, err
	})
	if err != nil {
		return nil, err
	}
	for _, task := range line.View.Tasks {
		if !w.metTasks[task] {
			return nil, fmt.Errorf("unknown task %q", task)
		}
	}
	if w.found == nil {
		w.found = merger.Report()
	}
	s, err := p.Bare(ctx)
	if err != nil {
		return nil, err
	}
	s.Info, s.Whole = w.info, w
	return s, s.Prepare(ctx)
}

// find searches a window's own time. A task need not be in every window.
func (w *Whole) find(ctx context.Context, s *Session, line *CommandLine) (*findings.Report, error) {
	v, err := s.ViewOf(line)
	if err != nil {
		return nil, err
	}
	asked, window := v.Query.Bounds(), s.Trace.Window()
	options := findings.Options{Window: query.Window{From: max(asked.From, window.OwnFrom), To: min(asked.To, window.OwnTo)}}
	if v.Tasks != nil {
		options.Threads = []model.Thread{}
	}
	for _, task := range v.Tasks {
		if threads, err := s.threadsOfTasks(ctx, []string{task}); err == nil {
			options.Threads, w.metTasks[task] = append(options.Threads, threads...), true
		}
	}
	return findings.Find(ctx, s.Walker, options)
}

func (w *Whole) add(s *Session, portions []*query.Portion) {
	w.tables = s.Tables()
	for i, portion := range portions {
		if w.portions[i] == nil {
			w.portions[i] = portion
		} else if portion != nil {
			w.portions[i].Join(portion)
		}
	}
}

// placed gives a window's findings what cannot be told of them once it is gone.
func (s *Session) placed(found *findings.Report) *findings.Report {
	for i := range found.Findings {
		f := &found.Findings[i]
		if f.Origin == nil {
			f.Origin = &findings.Origin{Window: new(*s.Trace.Window())}
		}
		f.Origin.VictimPID, f.Origin.CulpritPID = s.pidsOf(*f)
		f.Origin.Command = s.evidenceCommand(*f)
	}
	return found
}

// OpenWindow loads again a window that a finding or a table names.
func (w *Whole) OpenWindow(ctx context.Context, window *model.Window) (*Session, error) {
	debug.FreeOSMemory()
	s, err := w.open(ctx, *window)
	if err != nil {
		return nil, err
	}
	return s, s.Prepare(ctx)
}

// WindowOf returns the window with a table's worst instance.
func (w *Whole) WindowOf(table string) *model.Window { return w.portion(table).Window }

func (w *Whole) portion(table string) *query.Portion {
	return w.portions[slices.IndexFunc(w.tables, func(t query.Table) bool { return t.Name == table })]
}

func (w *Whole) summaries(ready func(query.Summary)) (all []query.Summary) {
	for _, portion := range w.portions {
		if portion == nil {
			continue
		}
		if all = append(all, portion.Summary()); ready != nil {
			ready(all[len(all)-1])
		}
	}
	return all
}

// Tables lists the built-in tables, those that the trace cannot support included.
func (s *Session) Tables() []query.Table {
	if s.Whole == nil || s.Whole.tables == nil {
		return s.Walker.Tables()
	}
	all := slices.Clone(s.Whole.tables)
	for i, portion := range s.Whole.portions {
		if portion != nil {
			all[i] = portion.Table
		}
	}
	return all
}

// WithEstimates adds to the SummarySheet of a Whole a column that says which figures of each row are estimates.
func (s *Session) WithEstimates(rows sheet.Sheet) sheet.Sheet {
	if s.Whole == nil {
		return rows
	}
	own, width := rows.Cell, len(rows.Columns)
	rows.Columns = append(slices.Clone(rows.Columns), sheet.Column{Name: "estimated"})
	rows.Cell = func(id, column int) sheet.Cell {
		const p99Column = 3
		switch {
		case column < width:
			return own(id, column)
		case s.Whole.portion(own(id, 0).Text).IsEstimate:
			return sheet.TextCell("all")
		case s.Whole.portion(own(id, 0).Text).IsWorstEstimate:
			return sheet.TextCell("p99, worst")
		case own(id, p99Column).Valid:
			return sheet.TextCell("p99")
		}
		return sheet.TextCell("")
	}
	return rows
}

// EstimatesRemark is WithEstimates in a few words, for a screen that may have no room for the column.
func (s *Session) EstimatesRemark() string {
	if s.Whole == nil {
		return ""
	}
	return "estimates: " + strings.Join(append([]string{"each p99"}, estimatesAmong(s.Whole.portions)...), ", ")
}

// SurveyNotes are the warnings about the figures of the overview and the findings.
func (s *Session) SurveyNotes() []string {
	if s.Whole == nil {
		return s.Schedule.Warnings()
	}
	how := "the file does not fit in memory, and was read in " + s.Whole.countText() +
		". Each was judged by itself, so what a finding calls usual, and how often it happened, are estimates"
	return append([]string{how}, s.Whole.notes...)
}

func (s *Session) eventCount() int {
	if s.Whole != nil {
		return s.Whole.events
	}
	return s.Trace.Len()
}

// AmountBefore measures the events before a time, in a unit of its own.
func (s *Session) AmountBefore(ts int64) int {
	if s.Whole == nil {
		return s.Trace.Search(ts)
	}
	part, _ := s.Whole.windows.Before(ts)
	return part
}
