package model

import (
	"context"
	"path"
	"slices"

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

// namesInEvents lists, in row order, the names that events give to the threads that have none yet, less most repeats.
func (t *Trace) namesInEvents(ctx context.Context, named []bool) ([]naming, error) {
	types, sources := t.nameSources()
	if len(types) == 0 {
		return nil, nil
	}
	// Each piece reports every thread that it meets, so there are as few as keep the cores busy.
	rows := max(t.Len()/parallel.Workers()+1, 1<<16)
	found := make([][]naming, parallel.Pieces(t.Len(), rows))
	err := parallel.Ranges(ctx, t.Len(), rows, func(piece, from, to int) {
		scan := nameScan{trace: t, sources: sources, named: named, current: make([]string, len(named))}
		for ; from < to && ctx.Err() == nil; from += rowsBetweenChecks {
			scan.walk(types, from, from+min(rowsBetweenChecks, to-from))
		}
		found[piece] = scan.found
	})
	return slices.Concat(found...), err
}

// A nameScan follows names through consecutive rows.
//
// Reading a record again tells nothing new unless a thread was renamed in
// between. That is rare, so most events are passed over by their record's id alone.
type nameScan struct {
	trace   *Trace
	sources [][]nameSource
	named   []bool   // by Thread: those that events do not name
	current []string // by Thread
	found   []naming

	changes uint32 // counts the renames so far
	fetched byte   // only keeps the compiler from dropping the reads that warm the cache
	read    [1 << readBits]readRecord
}

const readBits = 13

// A readRecord says how many changes there had been when a record was last read.
type readRecord struct {
	id      store.RecordID
	changes uint32
}

func (s *nameScan) walk(types []*Type, from, to int) {
	s.changes++ // This also keeps an empty entry from matching.
	var rows [128]int32
	batch := rows[:0]
	for e := range s.trace.EventsOf(types, from, to) {
		if *s.lastRead(e) == (readRecord{e.record(), s.changes}) && len(batch) == 0 {
			continue
		}
		batch = append(batch, int32(e.row))
		if len(batch) == len(rows) {
			s.readBatch(batch)
			batch = rows[:0]
		}
	}
	s.readBatch(batch)
}

func (s *nameScan) lastRead(e Event) *readRecord {
	return &s.read[uint32(e.record())*0x9e3779b1>>(32-readBits)]
}

// readBatch first touches both ends of every record, so that the processor fetches many at once.
func (s *nameScan) readBatch(rows []int32) {
	for _, row := range rows {
		if payload := s.trace.Event(int(row)).payload(); len(payload) > 0 {
			s.fetched += payload[len(payload)-1]
		}
	}
	for _, row := range rows {
		e := s.trace.Event(int(row))
		entry, now := s.lastRead(e), readRecord{e.record(), s.changes}
		if *entry != now && s.readNames(e) {
			*entry = now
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
		if thread == NoThread || s.named[thread] {
			continue
		}
		name, _ := source.name.Text(e)
		if source.isPath && name != "" {
			name = path.Base(name)
			name = name[:min(len(name), commLength)]
		}
		if name != s.current[thread] {
			s.rename(naming{int32(e.row), thread, name})
		}
	}
	return lasting
}

func (s *nameScan) rename(n naming) {
	if n.name == "" {
		return
	}
	if s.current[n.thread] != "" {
		s.changes++
	}
	s.current[n.thread] = n.name
	s.found = append(s.found, n)
}
