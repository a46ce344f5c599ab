package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/maphash"

	"tracetui/internal/units"
)

// A RecordID names a pid, a type and a payload: a slab, and a place in it.
type RecordID uint32

// A record is {pid int32, type uint16, size uint16, payload}, aligned to recordUnit.
const (
	recordHeader = 8
	recordUnit   = 8
	slabBits     = 17
	slabSize     = recordUnit << slabBits
	maxSlabs     = 1 << (32 - slabBits)
)

// A slab holds records one after another.
type slab [slabSize]byte

func (id RecordID) offset() int { return int(id&(1<<slabBits-1)) * recordUnit }

func recordHead(pid int32, typ TypeID, size int) uint64 {
	return uint64(uint32(pid)) | uint64(typ)<<32 | uint64(size)<<48
}

func recordSize(payload int) int {
	return (recordHeader + payload + recordUnit - 1) &^ (recordUnit - 1)
}

// PID returns the thread that was current when a record was written.
func (s *Store) PID(id RecordID) int32 {
	return int32(binary.LittleEndian.Uint32(s.slabs[id>>slabBits][id.offset():]))
}

// Payload returns a record's bytes, which must not be changed.
func (s *Store) Payload(id RecordID) []byte {
	record := s.slabs[id>>slabBits][id.offset():]
	return record[recordHeader:][:binary.LittleEndian.Uint16(record[6:])]
}

// An interner stores one goroutine's records, and finds most repeats again.
type interner struct {
	b      *Builder
	slab   []byte
	slabID int
	pids   PIDSet
	// recent forgets on a collision, which costs a copy but bounds its size.
	recent *[1 << recentBits]recentRecord
}

type recentRecord struct {
	hash uint32 // never 0 in use
	id   RecordID
}

// recentBits sizes the table to stay in the processor's cache; a larger one finds few more.
const recentBits = 14

var hashSeed = maphash.MakeSeed()

func newInterner(b *Builder) interner {
	return interner{b: b, recent: new([1 << recentBits]recentRecord)}
}

func (w *interner) intern(head uint64, payload []byte) RecordID {
	const spread = 0x9e3779b97f4a7c15
	hash := (maphash.Bytes(hashSeed, payload) ^ head) * spread
	entry, check := &w.recent[hash>>(64-recentBits)], uint32(hash>>16)|1
	if entry.hash == check {
		known := w.b.slabs[entry.id>>slabBits][entry.id.offset():]
		if binary.LittleEndian.Uint64(known) == head && bytes.Equal(known[recordHeader:][:len(payload)], payload) {
			return entry.id
		}
	}
	w.pids.Add(int32(head))
	size := recordSize(len(payload))
	if size > cap(w.slab)-len(w.slab) {
		w.nextSlab()
	}
	at := len(w.slab)
	w.slab = w.slab[:at+size]
	binary.LittleEndian.PutUint64(w.slab[at:], head)
	copy(w.slab[at+recordHeader:], payload)
	*entry = recentRecord{check, RecordID(w.slabID)<<slabBits | RecordID(at/recordUnit)}
	return entry.id
}

func (w *interner) nextSlab() {
	b := w.b
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.slabUsed) == maxSlabs {
		// Advance will end the load. Until then, records go nowhere.
		b.failure = fmt.Errorf("more than %s of event data: %w", units.Bytes(int64(maxSlabs)*slabSize), ErrTooBig)
		w.slab = make([]byte, 0, slabSize)
		clear(w.recent[:])
		return
	}
	w.closeSlab()
	fresh := b.slabPool.get()
	w.slab, w.slabID = fresh[:0], len(b.slabUsed)
	b.slabs[w.slabID] = fresh
	b.slabUsed = append(b.slabUsed, 0)
	b.budget.stored += slabSize
}

func (w *interner) closeSlab() {
	if w.slab != nil {
		w.b.slabUsed[w.slabID] = len(w.slab)
	}
}
