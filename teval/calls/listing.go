package calls

import (
	"context"
	"slices"

	"tracetui/model"
	"tracetui/teval/query"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

// A Listed is a line of a Listing.
type Listed struct {
	query.Subject
	// Depth is 0 for the instance itself, and Parent is the index of the call around this one, or -1.
	Depth, Parent int
	// Exclusive is the time that it spent outside its callees.
	Exclusive int64
	// Partial is set for a call whose start the trace lacks, with any callees of that time.
	Partial bool
	// Whole is false for a call that lacks an end, whose times are only what the trace saw of it.
	Whole bool
}

// A Listing is an instance and the calls inside it, in the order that they began.
type Listing []Listed

// List returns an instance and then the calls inside it, in order. An instance that is no call
// holds the function calls that its thread made meanwhile or, if there are none, its spans.
func (c *Calls) List(ctx context.Context, in query.Subject) (Listing, error) {
	if err := scan.Run(ctx, c.trace, c.Functions, c.Spans); err != nil {
		return nil, err
	}
	forests := []*Forest{c.Functions.Get(), c.Spans.Get()}
	for _, f := range forests {
		if id, found := f.find(in); found {
			listed := f.list(nil, -1, func(other int32) bool { return other == id }, f.Call(id).owner)
			listed[0].Aside = in.Aside
			return listed, nil
		}
	}
	root := Listed{Subject: in, Parent: -1, Exclusive: in.Stop - in.Start, Whole: true}
	listed := []Listed{root}
	for _, f := range forests {
		if len(listed) == 1 && in.Thread != model.NoThread {
			listed = f.list(listed, 0, func(id int32) bool { return f.liesIn(id, in) }, in.Thread)
		}
	}
	for _, call := range listed {
		if call.Parent == 0 {
			listed[0].Exclusive -= call.Stop - call.Start
		}
	}
	return listed, nil
}

func (f *Forest) find(in query.Subject) (int32, bool) {
	for id := range int32(f.Len()) {
		c := f.Call(id)
		if int(c.StartRow) == in.StartRow && int(c.StopRow) == in.StopRow && c.Thread == in.Thread && c.kind != instant {
			return id, true
		}
	}
	return None, false
}

func (f *Forest) liesIn(id int32, in query.Subject) bool {
	c := f.Call(id)
	return c.Index != None && c.kind == nested && c.Start >= in.Start && c.Stop <= in.Stop
}

// list appends the outermost calls of a thread that pass a test, under a place in the list, and all that is inside them.
func (f *Forest) list(listed []Listed, under int, isTop func(id int32) bool, owner model.Thread) []Listed {
	var ids []int32 // of what is appended, rising
	first, exclusive := len(listed), f.Exclusive()
	for id := range int32(f.Len()) {
		c := f.Call(id)
		if c.owner != owner && c.track == 0 {
			continue
		}
		parent, isInside := slices.BinarySearch(ids, c.Parent)
		switch {
		case isInside:
			parent += first
		case isTop(id):
			parent = under
		default:
			continue
		}
		call := Listed{Subject: f.subject(c), Parent: parent, Exclusive: exclusive[id], Partial: c.Partial, Whole: c.Index != None}
		if parent >= 0 {
			call.Depth = listed[parent].Depth + 1
		}
		listed, ids = append(listed, call), append(ids, id)
	}
	return listed
}

func (f *Forest) subject(c *Call) query.Subject {
	return query.Subject{
		Start: c.Start, Stop: c.Stop, Value: c.Duration(), Thread: c.Thread, Name: c.Name,
		CPU: f.trace.Event(int(max(c.StartRow, c.StopRow))).CPU(), StartRow: int(c.StartRow), StopRow: int(c.StopRow),
	}
}

// Sheet has a row for each call, whose id is its index.
func (l Listing) Sheet() sheet.Sheet {
	return sheet.Sheet{
		Columns: []sheet.Column{
			{Name: "depth", Unit: sheet.ID}, {Name: "name", Unit: sheet.Text}, {Name: "start_ts", Unit: sheet.Timestamp},
			{Name: "duration", Unit: sheet.Duration}, {Name: "exclusive", Unit: sheet.Duration},
		},
		Rows: len(l),
		Cell: func(id, column int) sheet.Cell {
			c := &l[id]
			return [...]sheet.Cell{
				sheet.NumberCell(int64(c.Depth)), sheet.TextCell(c.Name), sheet.NumberCell(c.Start),
				sheet.Maybe(c.Stop-c.Start, c.Whole), sheet.Maybe(c.Exclusive, c.Whole && !c.Partial),
			}[column]
		},
	}
}
