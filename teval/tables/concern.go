package tables

import (
	"cmp"
	"context"
	"slices"

	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/scan"
)

// concernOf ranks the instances of a table that is about threads, for its summary. isRest may be nil.
func (s *Source) concernOf(isRest func(*Source, *query.Instance) bool) func(*query.Instance) query.Concern {
	return func(in *query.Instance) query.Concern {
		switch {
		case s.Trace.IsIdle(in.Thread), kernel.RoleOf(s.Trace.Name(in.Thread, in.LastRow())) != kernel.Program:
			return query.OfSystem
		case isRest != nil && isRest(s, in):
			return query.AtRest
		}
		return query.OfProgram
	}
}

// summarize is query.Summarize, after building what a concern reads.
func (s *Source) summarize(ctx context.Context, scope query.Scope, window *query.Window) (query.Summary, error) {
	if d, _ := definitionOf(query.Query{Table: scope.Table.Name}); d != nil && d.isRest != nil {
		_, err := s.Schedule.Syscalls.Requests(ctx)
		if err = cmp.Or(err, scan.Run(ctx, s.Trace, s.Schedule.Timelines)); err != nil {
			return query.Summary{}, err
		}
	}
	return query.Summarize(ctx, scope, window)
}

func (d *definition) ranksByThread(set *query.Set) bool {
	return d.isRest != nil || slices.Contains(set.By, "comm")
}

// neverRests is for a table whose rows are no threads, though its instances are theirs.
func neverRests(*Source, *query.Instance) bool { return false }

// sleepsForWork reports whether a thread spent an instance waiting for something to do.
func sleepsForWork(s *Source, in *query.Instance) bool {
	var middle kernel.Stretch
	if s.HasSchedule() && s.Schedule.StretchCount(in.Thread) > 0 {
		middle = s.Schedule.Stretch(in.Thread, s.Schedule.StretchIndex(in.Thread, in.Start+in.Value/2))
	}
	return middle.State != kernel.Blocked && s.Schedule.Syscalls.RestsAt(in.Thread, int(in.StartRow))
}
