package view

import (
	"context"
	"slices"

	"tracetui/model"
	"tracetui/teval/query"
)

// A Lister gives the words that a shell may complete, from the trace named on the line.
type Lister func(context.Context, *Session) []string

// TableNames lists the tables that a trace supports.
func TableNames(_ context.Context, s *Session) (names []string) {
	for _, t := range s.Supported() {
		names = append(names, t.Name)
	}
	return names
}

func eventNames(_ context.Context, s *Session) (names []string) {
	for _, typ := range s.Trace.Types() {
		names = append(names, typ.Name(), typ.System()+":"+typ.Name())
	}
	return names
}

func laneNames(_ context.Context, s *Session) []string { return s.NumericFields() }

func taskNames(_ context.Context, s *Session) (names []string) {
	for thread := range model.Thread(s.Trace.Threads()) {
		names = append(names, s.Trace.Names(thread)...)
	}
	return names
}

func (c *CommandLine) fieldNames(_ context.Context, s *Session) []string {
	trace := s.Trace
	return trace.AttributeNames(slices.Concat(trace.Lookup(c.Pair.Start), trace.Lookup(c.Pair.Stop), trace.Lookup(c.View.Query.Event))...)
}

// statistics renders the table that the line asks for so far, or returns nil.
func (c *CommandLine) statistics(ctx context.Context, s *Session) *Report {
	v := View{Subject: Table}
	v.Query.Table, v.Query.Event = c.View.Query.Table, c.View.Query.Event
	if c.Pair.Start != "" {
		v.Query.Pair = &c.Pair
	}
	if r, err := s.Render(ctx, v); err == nil && r.Result != nil {
		return r
	}
	return nil
}

func (c *CommandLine) keyNames(ctx context.Context, s *Session) []string {
	if r := c.statistics(ctx, s); r != nil {
		return r.Result.Names()
	}
	return c.fieldNames(ctx, s)
}

// outerKeyNames lists the keys of the table after --within.
func (c *CommandLine) outerKeyNames(ctx context.Context, s *Session) []string {
	c.View.Query = query.Query{Table: c.View.Query.Within}
	c.Pair = query.Pair{}
	return c.keyNames(ctx, s)
}

func (c *CommandLine) columnNames(ctx context.Context, s *Session) (names []string) {
	if r := c.statistics(ctx, s); r != nil {
		for _, column := range r.Sheet.Columns {
			names = append(names, column.Name, "-"+column.Name)
		}
	}
	return names
}
