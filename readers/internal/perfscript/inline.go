package perfscript

import (
	"cmp"
	"slices"
)

// A placedAddress is one whose object was printed.
type placedAddress struct {
	address uint64
	object  string
}

func (t *stacks) placeAddresses() {
	objects := map[uint64]string{}
	var chain []location
	for number := range t.chains.Len() {
		chain = t.appendChain(chain[:0], number)
		for _, l := range chain {
			if l.object != "" && l.object != unknown {
				objects[l.address] = l.object
			}
		}
	}
	for address, object := range objects {
		t.placed = append(t.placed, placedAddress{address, object})
	}
	slices.SortFunc(t.placed, func(x, y placedAddress) int { return cmp.Compare(x.address, y.address) })
}

// objectNear gives an inlined frame, which is printed with no object, that of the nearest address that has one.
func (t *stacks) objectNear(address uint64) (object string) {
	const farthest = 64 << 10
	after, _ := slices.BinarySearchFunc(t.placed, address, func(p placedAddress, address uint64) int { return cmp.Compare(p.address, address) })
	least := uint64(farthest)
	for _, near := range t.placed[max(after-1, 0):min(after+1, len(t.placed))] {
		if distance := max(near.address, address) - min(near.address, address); distance < least {
			object, least = near.object, distance
		}
	}
	return object
}

// settleInlining finds the real functions. Frames with one address are a function and what was inlined into it, several times over if it is recursive.
func settleInlining(sites []location) []location {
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
func period(run []location) int {
	for length := 1; length <= len(run)/2; length++ {
		if len(run)%length == 0 && slices.Equal(run[length:], run[:len(run)-length]) {
			return length
		}
	}
	return len(run)
}

// settleCall makes the last frame the real function. Perf marks that as inlined too if its
// two names differ, and gives its name to any inlined function whose own it cannot find.
func settleCall(call []location) {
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
