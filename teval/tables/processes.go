package tables

import (
	"context"

	"tracetui/internal/units"
	"tracetui/teval"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
)

var processesTable = definition{
	name: "processes", measures: "lives of processes",
	instance:  "a process's fork to its exit, under its last name",
	lacks:     "sched_process_fork and _exit",
	events:    []string{"'sched:sched_process_*'", "sched:sched_switch", "sched:sched_waking", "sched:sched_wakeup_new"},
	awaits:    []string{"sched_process_fork", "sched_process_exit"},
	supported: func(s *Source) bool { return s.Schedule.TellsProcesses() },
	inferred:  true,
	plan:      planProcesses,
}

func planProcesses(r *builder) (plan, error) {
	return plan{r.Schedule.ProcessNeeds(), func(ctx context.Context) (*query.Set, error) {
		processes, unsure, err := r.Schedule.Processes(ctx)
		if err != nil {
			return nil, err
		}
		set := r.processSet(processes)
		if unsure > 0 {
			set.Notes = []string{"of " + units.Plural(unsure, "fork") + ", the trace does not tell whether it made a process or a thread: record task:task_newtask"}
		}
		return set, nil
	}}, nil
}

// processSet gives each instance its index among the processes as its Item.
func (s *Source) processSet(processes []kernel.Process) *query.Set {
	var whole, unpaired []int32
	counts := new(teval.Counts)
	for i, p := range processes {
		switch {
		case p.StartRow == query.NoRow:
			unpaired = append(unpaired, int32(i))
			counts.NeverStarted++
		case p.StopRow == query.NoRow:
			unpaired = append(unpaired, int32(i))
			counts.NeverStopped++
		default:
			whole = append(whole, int32(i))
			counts.Matched++
		}
	}
	list := func(items []int32) query.List {
		return query.Generated(len(items), func(i int) query.Instance {
			p := &processes[items[i]]
			return query.Interval(p.Start, p.Stop, p.StartRow, p.StopRow, p.Thread, items[i])
		})
	}
	keys := []query.Key{
		query.TextKey("comm", func(in *query.Instance) string { return s.Trace.Name(in.Thread, s.Trace.Len()) }),
		query.TextKey("parent", func(in *query.Instance) string {
			if in.StartRow == query.NoRow {
				return ""
			}
			return s.Trace.Name(processes[in.Item].Parent, int(in.StartRow))
		}),
		{Name: "parent_pid", Unit: sheet.ID, Cell: func(in *query.Instance) sheet.Cell { return PIDCell(s.Trace, processes[in.Item].Parent) }},
	}
	return &query.Set{
		Whole: list(whole), Unpaired: list(unpaired), Pairing: counts, ByOwner: true,
		Keying: query.Keying{By: []string{"comm"}, Keys: keys, Details: []string{"parent"}},
	}
}
