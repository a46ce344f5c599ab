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
