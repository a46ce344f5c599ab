package model

import (
	"context"
	"math/bits"
	"slices"

	"tracetui/internal/chunked"
	"tracetui/internal/parallel"
	"tracetui/internal/prefetch"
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
type taskScan struct {
	trace     *Trace
	sources   [][]taskSource
	births    []birth // those still to come
	names     nameTable
	current   namesByPID
	spellings spellings

	pids store.PIDSet
	// found lists the names in row order, less most repeats.
	found chunked.List[pidNaming]

	changes uint32 // counts the renames so far, from 1 so that no empty entry of read matches
	read    [1 << readBits]readRecord
	ahead   prefetch.Batch
}

// A pidNaming is a naming from before threads are numbered.
type pidNaming struct {
	row, pid int32
	name     nameID
}

const readBits = 13

// A readRecord is a record's id, above the number of changes that there had been when it was last read.
type readRecord uint64

// siftedRows is how many events are sifted at once for those whose records must be fetched.
const siftedRows = 64

func (s *taskScan) walk(ctx context.Context, types []*Type, from, to int) {
	var matches [store.PageRows + 1]uint16
	choice := s.trace.choose(types)
	for row := from; row < to && ctx.Err() == nil; row = (row | inPage) + 1 {
		first := row &^ inPage
		for places := s.trace.match(&matches, choice, row, to); len(places) > 0; {
			some := s.untilBirth(first, places[:min(len(places), siftedRows)])
			places = places[s.readUntilChange(first, some):]
		}
	}
}

// untilBirth follows the births up to the first of some places in a page, and returns the places before the next birth.
func (s *taskScan) untilBirth(firstRow int, places []uint16) []uint16 {
	for ; len(s.births) > 0 && s.births[0].row <= firstRow+int(places[0]); s.births = s.births[1:] {
		s.rename(s.births[0].pid, unseen)
	}
	if len(s.births) == 0 || s.births[0].row > firstRow+int(places[len(places)-1]) {
		return places
	}
	before, _ := slices.BinarySearch(places, uint16(s.births[0].row-firstRow))
	return places[:before]
}

// readUntilChange returns how many of the places it is done with. After a rename, the rest must be sifted again.
func (s *taskScan) readUntilChange(firstRow int, places []uint16) (done int) {
	var room [siftedRows]uint16
	page, changes := s.trace.store.Pages[firstRow>>store.PageBits], s.changes
	unread := s.sift(room[:0], page, places)
	s.trace.store.Prefetch(&s.ahead, page, unread)
	for _, place := range unread {
		s.readFields(Event{s.trace, page, firstRow + int(place)})
		if s.changes != changes {
			return slices.Index(places, place) + 1
		}
	}
	return len(places)
}

// sift lists the places whose records were not read since the last change, and marks those as read.
func (s *taskScan) sift(room []uint16, page *store.Page, places []uint16) []uint16 {
	// A bit for each place leaves no branch to mispredict.
	var unread uint64
	for n, place := range places {
		id := page.Record[place&inPage]
		entry, now := &s.read[id>>2%(1<<readBits)], readRecord(id)<<32|readRecord(s.changes)
		var bit uint64
		if *entry != now {
			bit = 1
		}
		unread |= bit << (n & 63)
		*entry = now
	}
	for ; unread != 0; unread &= unread - 1 {
		room = append(room, places[bits.TrailingZeros64(unread)])
	}
	return room
}

func (s *taskScan) readFields(e Event) {
	payload, sources := e.payload(), s.sources[e.page.Type[e.row&inPage]]
	for i := range sources {
		source := &sources[i]
		pid := source.pidIn(e)
		if pid <= 0 || source.name == nil {
			s.pids.Add(pid)
			continue
		}
		spelled := source.spellingIn(payload)
		if !s.spellings.match(s.current.get(pid), spelled) {
			s.spellings.learn(s.readName(e, source, pid), spelled)
		}
	}
}

func (s *taskScan) readName(e Event, source *taskSource, pid int32) nameID {
	name, current := source.nameIn(e), s.current.get(pid)
	if current != unseen && name == s.names.texts[current] {
		return current
	}
	id := s.names.id(name)
	s.pids.Add(pid)
	s.rename(pid, id)
	s.found.Append(pidNaming{int32(e.row), pid, id})
	return id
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
