package chunked

import "testing"

func TestListHoldsWhatWasAppended(t *testing.T) {
	var l List[int]
	if l.Last() != nil {
		t.Fatal("an empty list has a last element")
	}
	const count = 3*blockSize + 1
	for i := range count {
		l.Append(i * i)
		if l.Len() != i+1 || *l.Last() != i*i {
			t.Fatalf("after %d appends the length is %d and the last is %d", i+1, l.Len(), *l.Last())
		}
	}
	for i := range count {
		if *l.At(i) != i*i {
			t.Fatalf("element %d is %d", i, *l.At(i))
		}
	}
}

func TestListsOfAnArenaStayApart(t *testing.T) {
	var arena Arena[int]
	lists := make([]List[int], 40)
	length := func(list int) int { return list * list }
	for i := range length(len(lists)) {
		for list := range lists {
			if i < length(list) {
				arena.Append(&lists[list], list<<16|i)
			}
		}
	}
	next := 0
	for owner, elements := range InTurn(0, int32(len(lists)), func(owner int32) *List[int] { return &lists[owner] }) {
		list, seen := int(owner), 0
		next++
		for first, block := range elements.Blocks() {
			for i, element := range block {
				if element != list<<16|(first+i) {
					t.Fatalf("element %d of list %d is %#x", first+i, list, element)
				}
				seen++
			}
		}
		if seen != length(list) {
			t.Errorf("list %d has %d elements", list, seen)
		}
	}
	if next != len(lists) {
		t.Errorf("%d lists came in turn", next)
	}
}

func TestAnArenaGoesOnIntoNewSlabs(t *testing.T) {
	const count = 3 * mostPerSlab
	var arena Arena[int32]
	var lists [3]List[int32]
	for i := range int32(count) {
		arena.Append(&lists[i%3], i)
	}
	for i := range count {
		if got := *lists[i%3].At(i / 3); int(got) != i {
			t.Fatalf("element %d is %d", i, got)
		}
	}
}
