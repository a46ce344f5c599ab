package view

import (
	"cmp"
	"context"
	"strings"

	"tracetui/teval/query"
	"tracetui/teval/sheet"
	"tracetui/teval/tables"
)

const errNoCalls = tables.Unsupported("this trace has no function calls or spans; record with:\n  trace-cmd record -p function_graph -g FUNCTION -e sched:sched_switch COMMAND")

// listCalls fills a report with the calls inside an instance.
func (s *Session) listCalls(ctx context.Context, r *Report, in query.Subject) (err error) {
	if !s.Calls.Any() {
		return errNoCalls
	}
	in.Name = cmp.Or(in.Name, "the interval")
	if r.Calls, err = s.Calls.List(ctx, in); err != nil {
		return err
	}
	calls := r.Calls
	r.Sheet = calls.Sheet()
	r.Heading = []string{s.intervalText(calls[0].Name, in)}
	r.Reword = func(id, column int, cell sheet.Cell) sheet.Cell {
		if r.Sheet.Columns[column].Name == "name" {
			cell.Text = indent(calls[id].Depth) + cell.Text
		}
		return cell
	}
	return nil
}

// indent stops at a depth beyond which no name would be left on the screen.
func indent(depth int) string {
	const deepest = 40
	return strings.Repeat("  ", min(max(depth, 0), deepest))
}

// ForPeople returns the sheet as screens and text show it.
func (r *Report) ForPeople() sheet.Sheet {
	rows, exact, reword := r.Sheet, r.Sheet.Cell, r.Reword
	if reword != nil {
		rows.Cell = func(id, column int) sheet.Cell { return reword(id, column, exact(id, column)) }
	}
	return rows
}
