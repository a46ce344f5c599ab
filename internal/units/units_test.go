package units

import (
	"math"
	"testing"
)

var nanoseconds, ticks = Clock{}, Clock{Ticks: true}

func TestWriting(t *testing.T) {
	for _, c := range [][2]string{
		{nanoseconds.Duration(999), "999 ns"}, {nanoseconds.Duration(1000), "1.00 µs"}, {nanoseconds.Duration(9_996), "10.0 µs"},
		{nanoseconds.Duration(999_600), "1.00 ms"}, {nanoseconds.Duration(-11_960_684), "-12.0 ms"}, {nanoseconds.Duration(3600e9), "3600 s"},
		{nanoseconds.Precise(11_960_684), "11.96 ms"}, {ticks.Duration(4_200_000), "4.20 Mticks"},
		{Bytes(512), "512 B"}, {Bytes(3 << 29), "1.50 GiB"},
		{nanoseconds.Time(59_004_222_471), "59.004222471"}, {nanoseconds.Time(-5), "-0.000000005"},
		{nanoseconds.Time(math.MinInt64), "-9223372036.854775808"}, {ticks.Time(42), "42"},
		{nanoseconds.TimeAt(59_944_222_471, 250_000), "59.9442"}, {nanoseconds.TimeAt(59_944_222_471, 60e9), "59.9"}, {ticks.TimeAt(4200, 100), "4200"},
		{Count(999), "999"}, {Count(-123_456), "-123,456"}, {Count(1_000_000), "1,000,000"},
		{Plural(1, "CPU"), "1 CPU"}, {Plural(0, "CPU"), "0 CPUs"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]int64{"7": 7, "010ns": 10, "1.5 us": 1500, "2µs": 2000, "-2.5ms": -2_500_000, "1min": 60e9} {
		if got, err := nanoseconds.ParseDuration(text); got != want || err != nil {
			t.Errorf("%s: got %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "ms", "1.2.3s", "5 days", "1e3", "9223372037s"} {
		if got, err := nanoseconds.ParseDuration(text); err == nil {
			t.Errorf("%q: got %d", text, got)
		}
	}
}

func TestParseTime(t *testing.T) {
	const epoch, refused = 1_700_000_000_000_000_000, math.MinInt64
	for _, c := range []struct {
		clock       Clock
		text        string
		start, want int64
	}{
		{nanoseconds, "59.9442", 59e9, 59_944_200_000},
		{nanoseconds, "60", 59e9, 60e9},
		{nanoseconds, "59944222471", 59e9, 59_944_222_471},
		{nanoseconds, "+300ms", 59e9, 59_300_000_000},
		{nanoseconds, "+1", 59e9, 60e9},
		{nanoseconds, "1700000000.000000001", epoch, epoch + 1},
		{nanoseconds, "+9223372036s", epoch, refused},
		{nanoseconds, "+-9223372036s", -epoch, refused},
		{nanoseconds, "noon", 0, refused},
		{ticks, "60", 59e9, 60},
		{ticks, "+5", 100, 105},
		{ticks, "+5ms", 100, refused},
	} {
		if got, err := c.clock.ParseTime(c.text, c.start); (err != nil) != (c.want == refused) || err == nil && got != c.want {
			t.Errorf("%+v: got %d, %v", c, got, err)
		}
	}
}
