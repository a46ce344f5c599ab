package store_test

import (
	"math"
	"slices"
	"testing"

	. "tracetui/internal/store"
)

func TestNumbers(t *testing.T) {
	for _, c := range []struct {
		field   Field
		payload string
		want    int64
	}{
		{Field{Kind: Int, Offset: 1, Size: 4}, "x\xfe\xff\xff\xff", -2},
		{Field{Kind: Int, Base: 1, Size: 2, BigEndian: true}, "x\xff\xfe", -2},
		{Field{Kind: Uint, Size: 2}, "\xfe\xff", 0xfffe},
		{Field{Kind: Pointer, Size: 8, BigEndian: true}, "\x80\x00\x00\x00\x00\x00\x00\x01", math.MinInt64 + 1},
		{Field{Kind: Float, Size: 4}, "\x00\x00\x20\x40", 2},
	} {
		if got, ok := c.field.Int([]byte(c.payload)); !ok || got != c.want {
			t.Errorf("%+v: got %d, %v", c.field, got, ok)
		}
		for size := range len(c.payload) {
			if _, ok := c.field.Int([]byte(c.payload[:size])); ok {
				t.Errorf("%+v has a value in %d bytes", c.field, size)
			}
		}
	}
	array := Field{Kind: Array, Size: 5, Elem: 2, Signed: true}
	if got, _ := array.Elements(nil, []byte("\xff\xff\x02\x00\x03")); !slices.Equal(got, []int64{-1, 2}) {
		t.Errorf("elements: got %v", got)
	}
}

func TestTexts(t *testing.T) {
	var slots Slots
	slots.Reset([]byte("a=hi"))
	slots.Mark(0, 2, 4)
	slots.Set(2, []byte("extra"))
	const missing = "(missing)"
	for _, c := range []struct {
		field         Field
		payload, want string
	}{
		{Field{Size: 4}, "hi\x00x", "hi"},
		{Field{Place: ToEnd, Offset: 1}, "xhi\n", "hi"},
		{Field{Place: DataLoc, Size: 4}, "\x05\x00\x02\x00xhiy", "hi"},
		{Field{Place: DataLoc, Size: 4}, "\x05\x00\x09\x00xhiy", missing},
		{Field{Place: DataLoc, Size: 2}, "\x03\x00xhi", "hi"},
		{Field{Place: RelLoc, Offset: 1, Size: 4}, "x\x01\x00\x02\x00xhiy", "hi"},
		{Field{Place: Slot, Offset: 0}, string(slots.Payload()), "hi"},
		{Field{Place: Slot, Offset: 1}, string(slots.Payload()), missing},
		{Field{Place: Slot, Offset: 2}, string(slots.Payload()), "extra"},
		{Field{Place: Slot, Offset: 3}, string(slots.Payload()), missing},
	} {
		if got, ok := c.field.Text([]byte(c.payload)); ok != (c.want != missing) || ok && got != c.want {
			t.Errorf("%+v in %q: got %q, %v", c.field, c.payload, got, ok)
		}
	}
}

func TestParseInt(t *testing.T) {
	for text, want := range map[string]int64{"010": 10, "-0x1F": -31, "18446744073709551615": -1, "-9223372036854775808": math.MinInt64} {
		if got, ok := ParseInt(text, false); !ok || got != want {
			t.Errorf("%s: got %d, %v", text, got, ok)
		}
	}
	for _, text := range []string{"", "-", "0x", "1f", "1.5", "18446744073709551616", "-9223372036854775809"} {
		if got, ok := ParseInt(text, false); ok {
			t.Errorf("%q: got %d", text, got)
		}
	}
}
