package perfscript

import (
	"cmp"
	"slices"
	"sort"
)

// placeInlined gives inlined frames, which are printed with no object, that of the nearest address that has one.
func (t *stacks) placeInlined() {
	const farthest = 64 << 10
	if !slices.ContainsFunc(t.sites, func(s site) bool { return s.inlined }) {
		return
	}
	placed := slices.DeleteFunc(slices.Clone(t.sites), func(s site) bool { return s.object == "" || s.object == unknown })
	slices.SortStableFunc(placed, func(x, y site) int { return cmp.Compare(x.address, y.address) })
	for i := range t.sites {
		s := &t.sites[i]
		if !s.inlined {
			continue
		}
		after := sort.Search(len(placed), func(i int) bool { return placed[i].address >= s.address })
		least := uint64(farthest)
		for _, near := range placed[max(after-1, 0):min(after+1, len(placed))] {
			if distance := max(near.address, s.address) - min(near.address, s.address); distance < least {
				s.object, least = near.object, distance
			}
		}
	}
}

// settleInlining finds the real functions. Frames with one address are a function and what was inlined into it, several times over if it is recursive.
func settleInlining(sites []site) []site {
	for rest := sites; len(rest) > 0; {
		same := 1
		for same < len(rest) && rest[same].address == rest[0].address {
			same++
		}
		for call := range slices.Chunk(rest[:same], period(rest[:same])) {
			settleCall(call)
		}
		rest = rest[same:]
	}
	return sites
}

// period is the length of the shortest part that a run is made of.
func period(run []site) int {
	for length := 1; length <= len(run)/2; length++ {
		if len(run)%length == 0 && slices.Equal(run[length:], run[:len(run)-length]) {
			return length
		}
	}
	return len(run)
}

// settleCall makes the last frame the real function. Perf marks that as inlined too if its
// two names differ, and gives its name to any inlined function whose own it cannot find.
func settleCall(call []site) {
	last := &call[len(call)-1]
	for i := range call[:len(call)-1] {
		if s := &call[i]; !s.inlined {
			last.symbol, last.object, last.offset = s.symbol, s.object, s.offset
			s.symbol, s.inlined = "[inlined]", true
		}
	}
	last.inlined = false
	for i := range call {
		call[i].object = last.object
	}
}
