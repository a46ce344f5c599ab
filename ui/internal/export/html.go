package export

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"tracetui/internal/progress"
	"tracetui/internal/units"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
	"tracetui/ui/internal/export/page"
	"tracetui/ui/internal/view"
)

// A page is for reading, so it holds only the first rows of a table: of each in an overview, and of one that is the view, unless that has a limit.
const (
	overviewRows = 15
	viewRows     = 1000
)

// writeHTML writes a view as a page. That of the overview has the findings and every table.
func writeHTML(ctx context.Context, w io.Writer, r *view.Report, _ Options) error {
	p := newPage(r.Session)
	sectionsOf := viewSections
	if r.View.Subject == view.Overview {
		sectionsOf = overviewSections
	}
	var err error
	p.Sections, err = sectionsOf(ctx, r)
	if err != nil {
		return err
	}
	// Cancelling may have cut a picture short.
	return cmp.Or(p.Write(w), context.Cause(ctx))
}

func newPage(s *view.Session) *page.Page {
	if s == nil {
		return &page.Page{Title: "Several traces"}
	}
	verdict, _ := s.Verdict()
	p := &page.Page{Title: s.Source.Name(), Lines: []string{s.Headline() + " · " + verdict}, Warnings: s.Warnings()}
	if s.Baseline != nil {
		p.Lines = append(p.Lines, "compared with "+s.Source.Baseline)
	}
	return p
}

func overviewSections(ctx context.Context, r *view.Report) ([]page.Section, error) {
	s := r.Session
	findings, err := findingBlocks(ctx, r)
	if err != nil {
		return nil, err
	}
	summary := page.Block{Table: pageTable(ctx, r, r.Sheet.Rows), Command: commandOf(s, r.View)}
	sections := []page.Section{{ID: "findings", Title: "Findings", Blocks: findings}, {ID: "tables", Title: "Tables", Blocks: []page.Block{summary}}}
	tables := s.Supported()
	for i, table := range tables {
		progress.Report(ctx, i, len(tables))
		report, err := renderBeside(ctx, s, view.View{Subject: view.Table, Query: query.Query{Table: table.Name, Window: r.View.Query.Window}})
		if err != nil {
			return nil, err
		}
		blocks, err := blocksOf(ctx, report, overviewRows)
		if err != nil {
			return nil, err
		}
		// Rows that are made later would keep every table's instances in memory until then.
		blocks[0].Table.Rows = slices.Values(slices.Collect(blocks[0].Table.Rows))
		sections = append(sections, page.Section{ID: table.Name, Title: table.Name, Blocks: blocks})
	}
	return sections, nil
}

// renderBeside computes a table beside the baseline's, or alone if the two cannot be compared.
func renderBeside(ctx context.Context, s *view.Session, v view.View) (*view.Report, error) {
	r, err := s.Render(ctx, v)
	if err == nil || s.Baseline == nil {
		return r, err
	}
	return s.WithoutBaseline().Render(ctx, v)
}

func viewSections(ctx context.Context, r *view.Report) ([]page.Section, error) {
	if r.View.Subject == view.Findings {
		blocks, err := findingBlocks(ctx, r)
		return []page.Section{{Title: "Findings", Blocks: blocks}}, err
	}
	blocks, err := blocksOf(ctx, r, cmp.Or(r.View.Limit, viewRows))
	return []page.Section{{Title: cmp.Or(r.View.Query.Table, view.KindOf(r.View).Name), Blocks: blocks}}, err
}

// blocksOf shows a report. A table's statistics are followed by its histogram and its flame graph.
func blocksOf(ctx context.Context, r *view.Report, mostRows int) ([]page.Block, error) {
	block, err := blockOf(ctx, r, mostRows)
	blocks := []page.Block{block}
	if err != nil || r.Result == nil || cmp.Or(r.View.Show, view.Stats) != view.Stats || r.Result.Count() == 0 {
		return blocks, err
	}
	for _, picture := range []struct {
		show  view.Show
		title string
		suits bool
	}{{view.Histogram, "Histogram", r.Result.HasStatistics()}, {view.Flame, "Flame graph", r.Result.HasStacks()}} {
		if !picture.suits {
			continue
		}
		drawn, err := renderBeside(ctx, r.Session, view.View{Subject: view.Table, Query: r.View.Query, Show: picture.show})
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, page.Block{Title: picture.title, Picture: tablePicture(ctx, drawn), Command: commandOf(drawn.Session, drawn.View)})
	}
	return blocks, nil
}

func blockOf(ctx context.Context, r *view.Report, mostRows int) (block page.Block, err error) {
	s := r.Session
	block = page.Block{Lines: r.Heading, Warnings: r.Notes, Closing: r.Closing, Command: commandOf(s, r.View)}
	switch instance, isOne := subjectOf(r); {
	case r.Health != nil:
		return block, nil
	case isOne:
		block.Picture, err = timelinePicture(s, timelineAround(r, instance), &query.Window{From: instance.Start, To: instance.Stop})
	case r.Trend != nil:
		block.Chart, block.Closing = r.Closing, nil
	case r.View.Subject == view.Timeline:
		block.Picture, err = timelinePicture(s, r.View, nil)
	default:
		block.Picture = tablePicture(ctx, r)
	}
	// The rows of a flame graph are whole stacks, which say no more than the picture.
	if r.View.Show == view.Flame {
		return block, err
	}
	block.Table = pageTable(ctx, r, min(r.Sheet.Rows, mostRows))
	if r.Sheet.Rows > mostRows {
		cut := fmt.Sprintf("These are the first %s of %s.", units.Count(mostRows), units.Plural(r.Sheet.Rows, "row"))
		block.Closing = slices.Concat([]string{cut}, block.Closing)
	}
	return block, err
}

// pageTable has the columns that plain text has.
func pageTable(ctx context.Context, r *view.Report, rows int) *page.Table {
	columns, _ := chooseColumns(r)
	t, worded := &page.Table{}, r.ForPeople()
	for _, column := range columns {
		c := r.Sheet.Columns[column]
		t.Head = append(t.Head, page.Cell{Text: view.Title(c), IsNumber: c.Unit != sheet.Text})
	}
	t.Rows = func(yield func([]page.Cell) bool) {
		for row := 0; row < rows && ctx.Err() == nil; row++ {
			cells := slices.Clone(t.Head)
			for i, column := range columns {
				cells[i].Text = view.CellText(r.Clock, worded.Columns[column], worded.At(row, column))
			}
			if r.View.Subject == view.Overview {
				cells[0].Link = cells[0].Text
			}
			if r.Bar != nil && r.Buckets == nil {
				cells = append(cells, barCell(r.Bar(r.Sheet.ID(row))))
			}
			if !yield(cells) {
				return
			}
		}
	}
	return t
}

// barCell is empty for a share of nothing, which is not a number.
func barCell(share float64) page.Cell {
	if share > 0 {
		return page.Cell{Bar: share}
	}
	return page.Cell{}
}
