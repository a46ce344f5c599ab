package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/maphash"

	"tracetui/internal/units"
)

// A RecordID names a type, a stream, a pid and a payload: a slab, and a place in it.
type RecordID uint32

// A record is {pid int32, stream uint16, size uint16, payload}, aligned to recordUnit.
// The records of a block are all of one type, so an id gives the type without a look at the record.
const (
	recordHeader = 8
	recordUnit   = 8
	blockBits    = 7
	blockSize    = recordUnit << blockBits
	slabBits     = 17
	slabSize     = recordUnit << slabBits
	maxSlabs     = 1 << (32 - slabBits)
)

// A slab holds blocks one after another.
type slab struct {
	bytes [slabSize]byte
	types [slabSize / blockSize]TypeID
}

func (id RecordID) offset() int { return int(id&(1<<slabBits-1)) * recordUnit }

func recordHead(pid int32, stream StreamID, size int) uint64 {
	return uint64(uint32(pid)) | uint64(stream)<<32 | uint64(size)<<48
}

func roundUp(size, unit int) int { return (size + unit - 1) &^ (unit - 1) }

// Type returns the kind of event that a record is.
func (s *Store) Type(id RecordID) TypeID { return s.blockTypes[id>>blockBits] }

// Stream returns where a record was written.
func (s *Store) Stream(id RecordID) StreamID {
	return StreamID(binary.LittleEndian.Uint16(s.slabs[id>>slabBits][id.offset()+4:]))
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
	b    *Builder
	slab *slab
	// unused is the end of slab, from which shelves are cut.
	unused  shelf
	shelves []shelf // by TypeID
	pids    PIDSet
	// recent forgets on a collision, which costs a copy but bounds its size.
	recent *[1 << recentBits]recentRecord
}

// A shelf is room for records, up to the end of a block.
type shelf struct {
	room []byte
	id   RecordID // of the start of room
}

// shelfRecords is how many records a new shelf has room for. The part of it that goes unused is at most one.
const shelfRecords = 32

func (s *shelf) cut(size int) shelf {
	part := shelf{s.room[:size], s.id}
	s.room, s.id = s.room[size:], s.id+RecordID(size/recordUnit)
	return part
}

type recentRecord struct {
	hash uint16 // never 0 in use
	typ  TypeID
	id   RecordID
}

// recentBits sizes the table to stay in the processor's cache; a larger one finds few more.
const recentBits = 14

var hashSeed = maphash.MakeSeed()

func newInterner(b *Builder) interner {
	return interner{b: b, recent: new([1 << recentBits]recentRecord)}
}

func (w *interner) intern(typ TypeID, head uint64, payload []byte) RecordID {
	const spread = 0x9e3779b97f4a7c15
	hash := (maphash.Bytes(hashSeed, payload) ^ head + uint64(typ)) * spread
	entry, check := &w.recent[hash>>(64-recentBits)], uint16(hash>>32)|1
	if entry.hash == check && entry.typ == typ {
		known := w.b.slabs[entry.id>>slabBits].bytes[entry.id.offset():]
		if binary.LittleEndian.Uint64(known) == head && bytes.Equal(known[recordHeader:][:len(payload)], payload) {
			return entry.id
		}
	}
	w.pids.Add(int32(head))
	size, own := roundUp(recordHeader+len(payload), recordUnit), &w.shelves[typ]
	if size > len(own.room) {
		*own = w.newShelf(typ, size)
	}
	record := own.cut(size)
	binary.LittleEndian.PutUint64(record.room, head)
	copy(record.room[recordHeader:], payload)
	*entry = recentRecord{check, typ, record.id}
	return entry.id
}

// newShelf sets aside whole blocks for a type's records, of which the next has the given size.
func (w *interner) newShelf(typ TypeID, size int) shelf {
	if size > len(w.unused.room) {
		w.nextSlab()
	}
	fresh := w.unused.cut(min(roundUp(shelfRecords*size, blockSize), len(w.unused.room)))
	types := w.slab.types[fresh.id.offset()/blockSize:]
	for block := range len(fresh.room) / blockSize {
		types[block] = typ
	}
	return fresh
}

func (w *interner) nextSlab() {
	b := w.b
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.slabCount == maxSlabs {
		// Advance will end the load. Until then, records go nowhere.
		b.failure = fmt.Errorf("more than %s of event data: %w", units.Bytes(int64(maxSlabs)*slabSize), ErrTooBig)
		w.slab = new(slab)
		w.unused = shelf{room: w.slab.bytes[:]}
		return
	}
	w.slab = b.slabPool.get()
	w.unused = shelf{w.slab.bytes[:], RecordID(b.slabCount) << slabBits}
	b.slabs[b.slabCount] = w.slab
	b.slabCount++
	b.budget.stored += slabSize
}
