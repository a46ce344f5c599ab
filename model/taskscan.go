package model

import (
	"context"

	"tracetui/internal/chunked"
	"tracetui/internal/parallel"
	"tracetui/internal/store"
)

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
// Loading takes 10 to 30% longer without that.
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

// A readRecord is a record's id, above the number of changes that there had been when it was last read.
type readRecord uint64

func (s *taskScan) walk(ctx context.Context, types []*Type, from, to int) {
	for e := range s.trace.eventsWhileWanted(ctx, types, from, to) {
		for ; len(s.births) > 0 && s.births[0].row <= e.row; s.births = s.births[1:] {
			s.rename(s.births[0].pid, unseen)
		}
		entry, now := &s.read[e.record()>>2%(1<<readBits)], readRecord(e.record())<<32|readRecord(s.changes)
		if *entry != now {
			*entry = now
			s.readFields(e)
		}
	}
}

func (s *taskScan) readFields(e Event) {
	sources := s.sources[e.TypeID()]
	for i := range sources {
		source := &sources[i]
		pid := source.pidIn(e)
		s.pids.Add(pid)
		if pid <= 0 || source.name == nil {
			continue
		}
		if name, current := source.nameIn(e), s.current.get(pid); current == unseen || name != s.names.texts[current] {
			id := s.names.id(name)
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

func namesInEvents(scans []*taskScan, names *nameTable) []naming {
	count := 0
	for _, scan := range scans {
		count += scan.found.Len()
	}
	namings := make([]naming, 0, count)
	for _, scan := range scans {
		namings = scan.appendNamings(namings, names)
	}
	return namings
}

// appendNamings gives what was found its threads, and its ids in another table of names.
func (s *taskScan) appendNamings(namings []naming, names *nameTable) []naming {
	ids := make([]nameID, len(s.names.texts))
	for own, text := range s.names.texts {
		ids[own] = names.id(text)
	}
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
