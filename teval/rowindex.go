package teval

import (
	"hash/maphash"
	"iter"
	"math/bits"
)

// rowIndex finds the positions of a table's rows by the hashes of their keys.
//
// It is an open-addressed table of four bytes a slot, a quarter or less of what
// a built-in map takes, so that it stays in the processor's cache for a hundred
// thousand keys. A slot's low bits are a position plus one; the bits that
// positions leave spare hold part of the hash, so few wrong rows are touched.
type rowIndex struct {
	seed  maphash.Seed
	slots []uint32 // the length is a power of two; 0 is free
}

// newRowIndex has room for at least half as many rows again.
func newRowIndex(rows int) rowIndex {
	const fewestSlots = 8
	return rowIndex{maphash.MakeSeed(), make([]uint32, max(1<<bits.Len(uint(2*rows)), fewestSlots))}
}

func (x *rowIndex) isFull(rows int) bool { return rows >= len(x.slots)/4*3 }

func (x *rowIndex) add(hash uint64, position int) {
	mask := uint32(len(x.slots) - 1)
	at := uint32(hash) & mask
	for x.slots[at] != 0 {
		at = (at + 1) & mask
	}
	x.slots[at] = uint32(hash>>32)&^mask | uint32(position+1)
}

// candidates yields the positions of the rows that may have a hash.
func (x *rowIndex) candidates(hash uint64) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		mask := uint32(len(x.slots) - 1)
		for at := uint32(hash) & mask; x.slots[at] != 0; at = (at + 1) & mask {
			if slot := x.slots[at]; (slot^uint32(hash>>32))&^mask == 0 && !yield(slot&mask-1) {
				return
			}
		}
	}
}
