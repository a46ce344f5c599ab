package model

import (
	"context"
	"path"
	"slices"

	"tracetui/internal/chunked"
	"tracetui/internal/parallel"
	"tracetui/internal/store"
)

// pidFields names the fields of scheduler and task events that hold a thread, and that thread's name.
var pidFields = map[string][]struct{ pid, name string }{
	"sched_switch":       {{"prev_pid", "prev_comm"}, {"next_pid", "next_comm"}},
	"sched_waking":       {{"pid", "comm"}},
	"sched_wakeup":       {{"pid", "comm"}},
	"sched_wakeup_new":   {{"pid", "comm"}},
	"sched_migrate_task": {{"pid", "comm"}},
	"sched_process_exit": {{"pid", "comm"}},
	"sched_process_fork": {{"parent_pid", "parent_comm"}, {"child_pid", "child_comm"}},
	"task_newtask":       {{"pid", "comm"}},
	"task_rename":        {{"pid", "oldcomm"}, {"pid", "newcomm"}},
	"sched_process_exec": {{"pid", ""}, {"old_pid", ""}},
	"context_switch":     {{"other_pid", ""}, {"prev_pid", ""}, {"next_pid", "next_comm"}},
	"wakeup":             {{"prev_pid", ""}, {"next_pid", "next_comm"}},
}

// commLength is the most that the kernel keeps of a name.
const commLength = 15

// A taskSource is the fields that give a thread and its name. Either may be nil.
type taskSource struct {
	pid, name *Field
	isPath    bool
}

// taskSources returns the types that tell of threads, and their sources by type id.
func (t *Trace) taskSources() (types []*Type, sources [][]taskSource) {
	sources = make([][]taskSource, len(t.types))
	hasRenames := slices.ContainsFunc(t.Lookup("task_rename"), func(typ *Type) bool { return typ.count > 0 })
	for _, typ := range t.Types() {
		for _, names := range pidFields[typ.Name()] {
			source := taskSource{pid: typ.Field(names.pid), name: typ.Field(names.name)}
			// task_rename gives the true new name; without it, the program's name is what exec sets.
			if typ.Name() == "sched_process_exec" && names.pid == "pid" && !hasRenames {
				source.name, source.isPath = typ.Field("filename"), true
			}
			if source.pid != nil || source.name != nil {
				sources[typ.id] = append(sources[typ.id], source)
			}
		}
		if sources[typ.id] != nil {
			types = append(types, typ)
		}
	}
	return types, sources
}

// scanTaskFields reads the pids and the names in the fields of events, in consecutive pieces.
func (t *Trace) scanTaskFields(ctx context.Context, births []birth) ([]*taskScan, error) {
	types, sources := t.taskSources()
	if len(types) == 0 {
		return nil, nil
	}
	// Each piece reports every thread that it meets, so there are as few as keep the cores busy.
	rows := max(t.Len()/parallel.Workers()+1, 1<<16)
	scans := make([]*taskScan, parallel.Pieces(t.Len(), rows))
	err := parallel.Ranges(ctx, t.Len(), rows, func(piece, from, to int) {
		scans[piece] = &taskScan{trace: t, sources: sources, births: births, names: newNameTable(), changes: 1}
		scans[piece].walk(ctx, types, from, to)
	})
	return scans, err
}

// A taskScan follows the names of pids through consecutive rows.
//
// Reading a record again tells nothing new unless a thread was renamed in
// between. That is rare, so most events are passed over by their record's id alone.
type taskScan struct {
	trace   *Trace
	sources [][]taskSource
	births  []birth // those still to come
	names   nameTable
	current namesByPID

	pids store.PIDSet
	// found lists the names in row order, less most repeats.
	found chunked.List[pidNaming]

	changes uint32 // counts the renames so far, from 1 so that no empty entry of read matches
	read    [1 << readBits]readRecord
}

// A pidNaming is a naming from before threads are numbered.
type pidNaming struct {
	row, pid int32
	name     nameID
}

const readBits = 13

// A readRecord says how many changes there had been when a record was last read.
type readRecord struct {
	id      store.RecordID
	changes uint32
}

func (s *taskScan) walk(ctx context.Context, types []*Type, from, to int) {
	for e := range s.trace.eventsWhileWanted(ctx, types, from, to) {
		for ; len(s.births) > 0 && s.births[0].row <= e.row; s.births = s.births[1:] {
			s.rename(s.births[0].pid, unseen)
		}
		entry, now := &s.read[e.record()>>2%(1<<readBits)], readRecord{e.record(), s.changes}
		if *entry != now {
			s.readFields(e)
			*entry = now
		}
	}
}

func (s *taskScan) readFields(e Event) {
	for _, source := range s.sources[e.Type().id] {
		number, _ := source.pid.Int(e)
		pid := int32(number)
		// In some kernels task_rename has no pid, and is then about the current thread.
		if source.pid == nil {
			pid = int32(e.PID())
		}
		if pid <= 0 || source.name == nil {
			s.pids.Add(pid)
			continue
		}
		name, _ := source.name.Text(e)
		if source.isPath && name != "" {
			name = path.Base(name)
			name = name[:min(len(name), commLength)]
		}
		if current := s.current.get(pid); current == unseen || name != s.names.texts[current] {
			id := s.names.id(name)
			s.pids.Add(pid)
			s.rename(pid, id)
			s.found.Append(pidNaming{int32(e.row), pid, id})
		}
	}
}

func (s *taskScan) rename(pid int32, name nameID) {
	current := s.current.get(pid)
	if current != unseen {
		s.changes++
	}
	if current != name {
		s.current.set(pid, name)
	}
}

// appendNamings gives what was found its threads, and its ids in another table of names.
func (s *taskScan) appendNamings(namings []naming, names *nameTable) []naming {
	ids := make([]nameID, len(s.names.texts))
	for own, text := range s.names.texts {
		ids[own] = names.id(text)
	}
	namings = slices.Grow(namings, s.found.Len())
	for _, block := range s.found.Blocks() {
		for _, n := range block {
			namings = append(namings, naming{n.row, s.trace.threads.at(n.pid, int(n.row)), ids[n.name]})
		}
	}
	return namings
}

// namesByPID holds a name for each pid above 0. Its zero value has them all unseen, so it stores each less that.
type namesByPID struct {
	dense  []nameID
	sparse map[int32]nameID
}

func (m *namesByPID) get(pid int32) nameID {
	if int(pid) < len(m.dense) {
		return m.dense[pid] + unseen
	}
	return m.sparse[pid] + unseen
}

func (m *namesByPID) set(pid int32, name nameID) {
	if pid < store.DensePIDs {
		m.dense = append(m.dense, make([]nameID, max(int(pid)+1-len(m.dense), 0))...)
		m.dense[pid] = name - unseen
		return
	}
	if m.sparse == nil {
		m.sparse = map[int32]nameID{}
	}
	m.sparse[pid] = name - unseen
}
