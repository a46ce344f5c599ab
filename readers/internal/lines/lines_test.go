package lines

import (
	"context"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"tracetui/internal/store"
)

func TestEncodingsAndLineEnds(t *testing.T) {
	const text = "żaba\r\n\nb\rc\r\r\nd"
	utf16 := func(order unicode.Endianness) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	for _, saved := range []string{text, "\ufeff" + text, utf16(unicode.LittleEndian), utf16(unicode.BigEndian)} {
		var got []string
		for s := NewScanner(Decode(strings.NewReader(saved))); s.Scan(); {
			got = append(got, string(s.Text))
			if s.Unfinished != (s.Number == 5) {
				t.Errorf("%q: line %d: Unfinished is %v", saved, s.Number, s.Unfinished)
			}
		}
		if want := []string{"żaba", "", "b", "c", "d"}; !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", saved, got, want)
		}
	}
}

func TestSkippedLinesAreCounted(t *testing.T) {
	long := strings.Repeat("x", 2*MaxLength)
	s := NewScanner(strings.NewReader("good\n" + long + "\nbad\ngood\n" + long))
	for s.Scan() {
		if string(s.Text) != "good" {
			s.Skip()
		}
	}
	b := store.NewBuilder(context.Background(), store.Options{})
	if err := s.Report(b, false); err == nil || !strings.Contains(err.Error(), "line 3") {
		t.Errorf("with no events, got %v", err)
	}
	if err := s.Report(b, true); err != nil {
		t.Fatal(err)
	}
	stored, _ := b.Finish()
	want := []string{"skipped 1 line with no readable event (line 3)", "skipped 2 lines of more than 262,144 bytes (the first is line 2)"}
	if !slices.Equal(stored.Warnings, want) {
		t.Errorf("got %q, want %q", stored.Warnings, want)
	}
}
