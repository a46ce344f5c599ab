package store

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"unsafe"

	"tracetui/internal/units"
)

// A RecordID names a type, a stream, a pid and a payload: a slab, and a place in it.
type RecordID uint32

// A Record is followed in its slab by its payload, which is padded to whole units.
// The records of a block are all of one type, so an id gives the type without a look at the record.
type Record struct {
	PID    int32 // of the thread that was current
	Stream StreamID
	size   uint16
}

const (
	recordUnit = 8 // the size of a Record
	blockBits  = 7
	blockUnits = 1 << blockBits
	slabBits   = 17
	slabUnits  = 1 << slabBits
	slabSize   = slabUnits * recordUnit
	maxSlabs   = 1 << (32 - slabBits)
)

// A slab holds blocks one after another.
type slab struct {
	units [slabUnits]Record
	types [slabUnits / blockUnits]TypeID
}

// slabTable has room for every id, so that finding a record checks no bounds.
type slabTable [maxSlabs]*slab

func (id RecordID) unit() RecordID { return id % slabUnits }

func (t *slabTable) record(id RecordID) *Record { return &t[id>>slabBits].units[id.unit()] }

// Payload returns a record's bytes, which must not be changed.
func (r *Record) Payload() []byte {
	return unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(r), recordUnit)), r.size)
}

func roundUp(size, unit int) int { return (size + unit - 1) &^ (unit - 1) }

// Type returns the kind of event that a record is.
func (s *Store) Type(id RecordID) TypeID { return s.blockTypes[id>>blockBits] }

// Match has a bit for each of at most 64 records, the first lowest, which is set if wanted has a 1 for its type.
// A branch for each would be mispredicted too often.
func (s *Store) Match(records []RecordID, wanted []uint8) (found uint64) {
	types := s.blockTypes
	for i := len(records) - 1; i >= 0; i-- {
		found = 2*found + uint64(wanted[types[records[i]>>blockBits]])
	}
	return found
}

// Record returns the record with an id.
func (s *Store) Record(id RecordID) *Record { return s.slabs.record(id) }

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
	room []Record
	id   RecordID // of the start of room
}

// shelfRecords is how many records a new shelf has room for. The part of it that goes unused is at most one.
const shelfRecords = 32

func (s *shelf) cut(size int) shelf {
	part := shelf{s.room[:size], s.id}
	s.room, s.id = s.room[size:], s.id+RecordID(size)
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

func (w *interner) intern(typ TypeID, stream StreamID, pid int32, payload []byte) RecordID {
	const spread = 0x9e3779b97f4a7c15
	head := uint64(uint32(pid)) | uint64(stream)<<32 | uint64(typ)<<48
	hash := (maphash.Bytes(hashSeed, payload) ^ head) * spread
	entry, check := &w.recent[hash>>(64-recentBits)], uint16(hash>>32)|1
	if entry.hash == check && entry.typ == typ {
		if known := w.b.slabs.record(entry.id); known.PID == pid && known.Stream == stream && bytes.Equal(known.Payload(), payload) {
			return entry.id
		}
	}
	w.pids.Add(pid)
	size, own := 1+roundUp(len(payload), recordUnit)/recordUnit, &w.shelves[typ]
	if size > len(own.room) {
		*own = w.newShelf(typ, size)
	}
	fresh := own.cut(size)
	fresh.room[0] = Record{pid, stream, uint16(len(payload))}
	copy(fresh.room[0].Payload(), payload)
	*entry = recentRecord{check, typ, fresh.id}
	return entry.id
}

// newShelf sets aside whole blocks for a type's records, of which the next takes so many units.
func (w *interner) newShelf(typ TypeID, size int) shelf {
	if size > len(w.unused.room) {
		w.nextSlab()
	}
	fresh := w.unused.cut(min(roundUp(shelfRecords*size, blockUnits), len(w.unused.room)))
	types := w.slab.types[fresh.id.unit()/blockUnits:]
	for block := range len(fresh.room) / blockUnits {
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
		w.unused = shelf{room: w.slab.units[:]}
		return
	}
	w.slab = b.slabPool.get()
	w.unused = shelf{w.slab.units[:], RecordID(b.slabCount) << slabBits}
	b.slabs[b.slabCount] = w.slab
	b.slabCount++
	b.budget.stored += slabSize
}
