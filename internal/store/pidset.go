package store

import (
	"maps"
	"math/bits"
	"slices"
)

// DensePIDs covers Linux's PID_MAX_LIMIT. Other formats may go beyond it.
const DensePIDs = 1 << 22

// A PIDSet holds pids above 0. Its zero value is empty.
type PIDSet struct {
	dense  []uint64 // a bit for each
	sparse map[int32]bool
}

// Add passes over a pid that is not above 0.
func (s *PIDSet) Add(pid int32) {
	if word := uint32(pid) / 64; word < uint32(len(s.dense)) && s.dense[word]>>(uint32(pid)%64)&1 != 0 {
		return
	}
	s.addNew(pid)
}

func (s *PIDSet) addNew(pid int32) {
	switch {
	case pid <= 0:
	case pid >= DensePIDs:
		if s.sparse == nil {
			s.sparse = map[int32]bool{}
		}
		s.sparse[pid] = true
	default:
		word := int(pid / 64)
		s.dense = append(s.dense, make([]uint64, max(word+1-len(s.dense), 0))...)
		s.dense[word] |= 1 << (pid % 64)
	}
}

// Join adds all that another set holds.
func (s *PIDSet) Join(other *PIDSet) {
	s.dense = append(s.dense, make([]uint64, max(len(other.dense)-len(s.dense), 0))...)
	for i, word := range other.dense {
		s.dense[i] |= word
	}
	for pid := range other.sparse {
		s.addNew(pid)
	}
}

// Sorted lists the pids.
func (s *PIDSet) Sorted() []int32 {
	count := len(s.sparse)
	for _, word := range s.dense {
		count += bits.OnesCount64(word)
	}
	pids := make([]int32, 0, count)
	for i, word := range s.dense {
		for ; word != 0; word &= word - 1 {
			pids = append(pids, int32(i*64+bits.TrailingZeros64(word)))
		}
	}
	return append(pids, slices.Sorted(maps.Keys(s.sparse))...)
}
