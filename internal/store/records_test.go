package store_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	. "tracetui/internal/store"
)

// Payloads of all sizes fill several slabs, and each comes twice, with types and streams that may differ.
func TestRecordsKeepTheirTypeStreamAndPayload(t *testing.T) {
	type record struct {
		stream  StreamID
		typ     TypeID
		payload []byte
	}
	random, noise := rand.New(rand.NewPCG(1, 2)), make([]byte, MaxPayload)
	for i := range noise {
		noise[i] = byte(random.Uint32())
	}
	b := start(t, t.Context(), Options{})
	w := b.NewWriter()
	var added []record
	for range 1000 {
		payload := noise[:random.IntN(1<<random.IntN(17))]
		for range 2 {
			r := record{StreamID(random.IntN(2)), TypeID(random.IntN(2)), payload}
			w.Add(int64(len(added)), r.stream, r.typ, 1, r.payload)
			added = append(added, r)
		}
	}
	s, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	ids := s.Pages[0].Record
	for row, want := range added {
		id := ids[row]
		if s.Record(id).Stream != want.stream || s.Type(id) != want.typ || !bytes.Equal(s.Record(id).Payload(), want.payload) {
			t.Fatalf("row %d has stream %d, type %d and %d bytes; want %d, %d and %d",
				row, s.Record(id).Stream, s.Type(id), len(s.Record(id).Payload()), want.stream, want.typ, len(want.payload))
		}
		if twin := added[row^1]; twin.stream == want.stream && twin.typ == want.typ && ids[row^1] != id {
			t.Fatalf("row %d and its twin are stored apart", row)
		}
	}
}
