package tables

import (
	"context"

	"tracetui/internal/chunked"
	"tracetui/internal/units"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/scan"
)

var requestsTable = definition{
	name: "requests", measures: "requests on sockets",
	instance: "a client's first write to its last read, or a server's read to its last write",
	lacks:    syscallsTable.lacks, events: syscallsTable.events, awaits: syscallsTable.awaits,
	supported: syscallsTable.supported,
	inferred:  true,
	judging: Judging{
		Nature: Work, Of: "requests", Says: "took {} to answer a request", Alike: []string{"side"}, Among: SamePool,
		Asks: `side == "client"`, AsksSays: "waited {} for an answer",
	},
	plan: planRequests,
}

var eventLoopTable = definition{
	name: "event-loop", measures: "event loop turns",
	instance: "the return of a thread's epoll_wait, poll or select, to its next such call",
	lacks:    syscallsTable.lacks, events: syscallsTable.events, awaits: syscallsTable.awaits,
	supported: syscallsTable.supported,
	inferred:  true,
	judging:   Judging{Nature: Work, Of: "turns of event loops", Says: "was away from its event loop for {}"},
	plan:      planEventLoop,
}

func planRequests(r *builder) (plan, error) {
	return r.planWork(r.Schedule.Syscalls.Requests, func(set *query.Set, list *kernel.WorkList) {
		side := query.TextKey("side", func(in *query.Instance) string { return workOf(list, in).Side.String() })
		side.IDs = query.EachID(func(in *query.Instance) int64 { return int64(workOf(list, in).Side) })
		descriptor := func(in *query.Instance) (fd, row int32, ok bool) {
			return workOf(list, in).Descriptor, int32(in.FirstRow()), true
		}
		set.Keying = query.Keying{
			By:      []string{"comm", "side"},
			Keys:    append([]query.Key{side}, r.descriptorKeys(descriptor)...),
			Details: r.descriptorDetails(),
		}
		if list.Guessed > 0 {
			set.Notes = append(set.Notes, "the side of "+units.Plural(list.Guessed, "connection")+" made before the trace is a guess")
		}
	}), nil
}

func planEventLoop(r *builder) (plan, error) {
	return r.planWork(r.Schedule.Syscalls.Turns, func(set *query.Set, _ *kernel.WorkList) {
		set.By = []string{"comm", "pid"}
		set.Starts, set.Stops = r.Schedule.Syscalls.Exits, r.Schedule.Syscalls.Enters
		set.Details = []string{"start.ret"}
	}), nil
}

// planWork plans a table of the work that system calls show. describe adds what is the table's own.
func (s *Source) planWork(find func(context.Context) (*kernel.WorkList, error), describe func(*query.Set, *kernel.WorkList)) plan {
	return plan{[]scan.Need{s.Schedule.Syscalls.Calls}, func(ctx context.Context) (*query.Set, error) {
		list, err := find(ctx)
		if err != nil {
			return nil, err
		}
		set := &query.Set{
			Whole: s.listWork(&list.Whole), Unpaired: s.listWork(&list.Unpaired), Pairing: &list.Counts, ByOwner: true,
			Notes: s.syscallNotes(),
		}
		describe(set, list)
		return set, nil
	}}
}

// listWork gives each instance its index as its Item.
func (s *Source) listWork(work *chunked.List[kernel.Work]) query.List {
	return query.BetweenRows(s.Trace, work.Len(), func(i int, in *query.Instance) {
		w := work.At(i)
		in.StartRow, in.StopRow, in.Thread, in.Item = w.StartRow, w.StopRow, w.Thread, int32(i)
	})
}

func workOf(list *kernel.WorkList, in *query.Instance) *kernel.Work {
	if in.StartRow == query.NoRow || in.StopRow == query.NoRow {
		return list.Unpaired.At(int(in.Item))
	}
	return list.Whole.At(int(in.Item))
}
