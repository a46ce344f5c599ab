package analysis

import (
	"context"
	"slices"

	"tracetui/teval/calls"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

// A Call is a line of a CallList.
type Call struct {
	Instance
	// Depth is 0 for the instance itself, and Parent is the index of the call around this one, or -1.
	Depth, Parent int
	// Exclusive is the time that it spent outside its callees.
	Exclusive int64
	// Whole is false for a call that lacks an end, whose times are only what the trace saw of it.
	Whole bool
}

// A CallList is an instance and the calls inside it, in the order that they began.
type CallList []Call

// Calls lists the calls inside a function call or a span. Any other instance holds the
// function calls that its thread made meanwhile or, if there are none, its spans.
func (a *Analyzer) Calls(ctx context.Context, in Instance) (CallList, error) {
	indexes := a.source.Calls
	if err := scan.Run(ctx, a.source.Trace, indexes.Functions, indexes.Spans); err != nil {
		return nil, err
	}
	return convertAll(indexes.List(in.inner()), func(c calls.Listed) Call {
		return Call{Instance: instanceOf(c.Subject), Depth: c.Depth, Parent: c.Parent, Exclusive: c.Exclusive, Whole: c.Whole}
	}), nil
}

// HasCalls reports whether the trace has function calls or spans.
func (a *Analyzer) HasCalls() bool {
	entries, returns := a.source.Calls.FunctionEvents()
	return entries != nil || returns != nil || a.source.Calls.HasSpans()
}

// IsCall reports whether an instance ends at the return of a function.
func (a *Analyzer) IsCall(in Instance) bool {
	_, returns := a.source.Calls.FunctionEvents()
	return in.StopRow >= 0 && in.Stop > in.Start && slices.Contains(returns, a.source.Trace.Event(in.StopRow).Type())
}

// MarkerWarnings tells of the markers that look like a span's, a counter's or an instant's, and were not understood.
func (a *Analyzer) MarkerWarnings(ctx context.Context) ([]string, error) {
	spans := a.source.Calls.Spans
	if err := scan.Run(ctx, a.source.Trace, spans); err != nil {
		return nil, err
	}
	return slices.Clone(spans.Get().Warnings), nil
}

// Numbers returns a counter's values as the cells of a column hold them, with decimals if it has any.
func (c Counter) Numbers() (Unit, []int64) {
	unit, numbers := calls.Counter(c).Numbers()
	return Unit(unit), numbers
}

// Sheet has a row for each call, whose id is its index.
func (l CallList) Sheet() Sheet {
	return sheetOf(sheet.Sheet{
		Columns: []sheet.Column{
			{Name: "depth", Unit: sheet.ID}, {Name: "name", Unit: sheet.Text}, {Name: "start_ts", Unit: sheet.Timestamp},
			{Name: "duration", Unit: sheet.Duration}, {Name: "exclusive", Unit: sheet.Duration},
		},
		Rows: len(l),
		Cell: func(id, column int) sheet.Cell {
			c := &l[id]
			return [...]sheet.Cell{
				sheet.NumberCell(int64(c.Depth)), sheet.TextCell(c.Name), sheet.NumberCell(c.Start),
				sheet.Maybe(c.Stop-c.Start, c.Whole), sheet.Maybe(c.Exclusive, c.Whole),
			}[column]
		},
	})
}
