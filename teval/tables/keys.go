package tables

import (
	"tracetui/model"
	"tracetui/teval/query"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

// threadKeys are those that every table has, unless it gives one of its own the name.
func (s *Source) threadKeys(set *query.Set) []query.Key {
	keys := []query.Key{
		s.commKey(),
		{Name: "pid", Unit: sheet.ID, IDs: threadIDs, Cell: func(in *query.Instance) sheet.Cell { return PIDCell(s.Trace, in.Thread) }},
		{
			Name: "tgid", Unit: sheet.ID, IDs: threadIDs,
			Cell: func(in *query.Instance) sheet.Cell {
				tgid, known := s.Trace.TGID(in.Thread)
				return sheet.Maybe(int64(tgid), known)
			},
			IfEmpty: "the trace does not tell the process of every thread: those are under an empty tgid",
		},
		s.cpuKey(set),
		{
			Name: "prio", Unit: sheet.ID, Needs: []scan.Need{s.Schedule.Timelines},
			Cell: func(in *query.Instance) sheet.Cell { return sheet.Maybe(s.Schedule.Priority(in.Thread, in.Start)) },
		},
	}
	return append(keys, s.contextKeys(set)...)
}

// threadIDs are those of a key that depends on the thread alone.
func threadIDs(batch []query.Instance, ids []int64) {
	for i := range batch {
		ids[i] = int64(batch[i].Thread)
	}
}

func (s *Source) commKey() query.Key {
	k := query.TextKey("comm", func(in *query.Instance) string { return s.Trace.Name(in.Thread, in.LastRow()) })
	k.IDs = func(batch []query.Instance, ids []int64) {
		for i := range batch {
			ids[i] = s.Trace.NameID(batch[i].Thread, batch[i].LastRow())
		}
	}
	return k
}

func (s *Source) cpuKey(set *query.Set) query.Key {
	scope := &query.Scope{Trace: s.Trace, Set: set}
	k := query.Key{Name: "cpu", Unit: sheet.ID, Cell: func(in *query.Instance) sheet.Cell {
		cpu := scope.CPUOf(in)
		return sheet.Maybe(int64(cpu), cpu >= 0)
	}}
	k.IDs = func(batch []query.Instance, ids []int64) {
		for i := range batch {
			ids[i] = int64(scope.CPUOf(&batch[i]))
		}
	}
	return k
}

// PIDCell returns a thread's id, or an empty cell for NoThread.
func PIDCell(trace *model.Trace, thread model.Thread) sheet.Cell {
	return sheet.Maybe(int64(trace.PID(thread)), thread != model.NoThread)
}

// eventKey reads a key from an instance's start event, or from its stop event if that is all it has.
func (s *Source) eventKey(name string, unit sheet.Unit, cell func(model.Event) sheet.Cell) query.Key {
	return query.Key{Name: name, Unit: unit, Cell: func(in *query.Instance) sheet.Cell { return cell(s.firstEvent(in)) }}
}

func (s *Source) firstEvent(in *query.Instance) model.Event { return s.Trace.Event(in.FirstRow()) }

// textOfEnds makes a key of a field that both ends have.
func (s *Source) textOfEnds(ends query.Ends, name, fieldName string) query.Key {
	field := scan.FieldOf(ends.Both(), fieldName)
	return s.eventKey(name, sheet.Text, func(e model.Event) sheet.Cell { return sheet.TextCell(field.Text(e)) })
}

func everyInstance(*query.Instance) bool { return true }
