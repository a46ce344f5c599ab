package model

import (
	"context"
	"path"
	"slices"

	"tracetui/internal/chunked"
	"tracetui/internal/parallel"
	"tracetui/internal/store"
)

// commLength is the most that the kernel keeps of a name.
const commLength = 15

// A nameSource is a pair of fields that give a thread and its name.
type nameSource struct {
	pid, name *Field
	isPath    bool
}

// nameSources returns the types that name threads, and their sources by type id.
func (t *Trace) nameSources() (types []*Type, sources [][]nameSource) {
	sources = make([][]nameSource, len(t.types))
	hasRenames := slices.ContainsFunc(t.Lookup("task_rename"), func(typ *Type) bool { return typ.count > 0 })
	for _, typ := range t.Types() {
		for _, names := range pidFields[typ.Name()] {
			if name := typ.Field(names.name); name != nil {
				sources[typ.id] = append(sources[typ.id], nameSource{pid: typ.Field(names.pid), name: name})
			}
		}
		// task_rename gives the true new name; without it, the program's name is what exec sets.
		if typ.Name() == "sched_process_exec" && !hasRenames {
			sources[typ.id] = []nameSource{{typ.Field("pid"), typ.Field("filename"), true}}
		}
		if sources[typ.id] != nil {
			types = append(types, typ)
		}
	}
	return types, sources
}

// namesInEvents lists, in row order, the names that events give to threads, less most repeats.
func (t *Trace) namesInEvents(ctx context.Context, names *nameTable) ([]naming, error) {
	types, sources := t.nameSources()
	if len(types) == 0 {
		return nil, nil
	}
	// Each piece reports every thread that it meets, so there are as few as keep the cores busy.
	rows := max(t.Len()/parallel.Workers()+1, 1<<16)
	scans := make([]*nameScan, parallel.Pieces(t.Len(), rows))
	err := parallel.Ranges(ctx, t.Len(), rows, func(piece, from, to int) {
		scans[piece] = newNameScan(t, sources)
		scans[piece].walk(ctx, types, from, to)
	})
	if err != nil {
		return nil, err
	}
	var found []naming
	for _, scan := range scans {
		found = scan.appendFound(found, names)
	}
	return found, nil
}

// A nameScan follows names through consecutive rows.
//
// Reading a record again tells nothing new unless a thread was renamed in
// between. That is rare, so most events are passed over by their record's id alone.
type nameScan struct {
	trace   *Trace
	sources [][]nameSource
	names   nameTable
	current []nameID // by Thread
	found   chunked.List[naming]

	changes uint32 // counts the renames so far, from 1 so that no empty entry of read matches
	read    [1 << readBits]readRecord
}

func newNameScan(t *Trace, sources [][]nameSource) *nameScan {
	current := slices.Repeat([]nameID{unseen}, t.Threads())
	return &nameScan{trace: t, sources: sources, names: newNameTable(), current: current, changes: 1}
}

// appendFound gives the names their ids in another table.
func (s *nameScan) appendFound(found []naming, names *nameTable) []naming {
	ids := make([]nameID, len(s.names.texts))
	for own, text := range s.names.texts {
		ids[own] = names.id(text)
	}
	found = slices.Grow(found, s.found.Len())
	for _, block := range s.found.Blocks() {
		for _, n := range block {
			found = append(found, naming{n.row, n.thread, ids[n.name]})
		}
	}
	return found
}

const readBits = 13

// A readRecord says how many changes there had been when a record was last read.
type readRecord struct {
	id      store.RecordID
	changes uint32
}

func (s *nameScan) walk(ctx context.Context, types []*Type, from, to int) {
	for ; from < to && ctx.Err() == nil; from += rowsBetweenChecks {
		for e := range s.trace.EventsOf(types, from, from+min(rowsBetweenChecks, to-from)) {
			entry, now := &s.read[e.record()>>2%(1<<readBits)], readRecord{e.record(), s.changes}
			if *entry != now && s.readNames(e) {
				*entry = now
			}
		}
	}
}

// readNames notes the names in an event, and reports whether its pids stand for the same threads from here on.
func (s *nameScan) readNames(e Event) (lasting bool) {
	lasting = true
	for _, source := range s.sources[e.Type().id] {
		pid, _ := source.pid.Int(e)
		// In some kernels task_rename has no pid, and is then about the current thread.
		if source.pid == nil {
			pid = int64(e.PID())
		}
		latest := s.trace.threads.latest(int32(pid))
		thread := latest.thread
		if int(latest.born) > e.row {
			thread, lasting = s.trace.threads.at(int32(pid), e.row), false
		}
		if thread == NoThread {
			continue
		}
		name, _ := source.name.Text(e)
		if source.isPath && name != "" {
			name = path.Base(name)
			name = name[:min(len(name), commLength)]
		}
		if current := s.current[thread]; current == unseen || name != s.names.texts[current] {
			s.rename(naming{int32(e.row), thread, s.names.id(name)})
		}
	}
	return lasting
}

func (s *nameScan) rename(n naming) {
	if s.current[n.thread] != unseen {
		s.changes++
	}
	s.current[n.thread] = n.name
	s.found.Append(n)
}
