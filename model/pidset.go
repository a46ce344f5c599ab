package model

import (
	"maps"
	"math/bits"
	"slices"
)

// A pidSet holds pids above 0. Its zero value is empty.
type pidSet struct {
	dense  []uint64 // a bit for each
	sparse map[int32]bool
}

func (s *pidSet) add(pid int32) {
	if word := uint32(pid) / 64; word < uint32(len(s.dense)) && s.dense[word]>>(uint32(pid)%64)&1 != 0 {
		return
	}
	s.addNew(pid)
}

func (s *pidSet) addNew(pid int32) {
	switch {
	case pid <= 0:
	case pid >= densePIDs:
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

func (s *pidSet) appendTo(pids []int32) []int32 {
	for i, word := range s.dense {
		for ; word != 0; word &= word - 1 {
			pids = append(pids, int32(i*64+bits.TrailingZeros64(word)))
		}
	}
	return slices.AppendSeq(pids, maps.Keys(s.sparse))
}
