package expr

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"tracetui/internal/store"
)

// The subject of these tests is the text that the name "it" means.
func compile(source string) (func(string) bool, error) { return Compile(source, testScope()) }

func testScope() Scope[string] {
	number := func(bits int64, kind store.Kind) func(string) (Number, bool) {
		return func(string) (Number, bool) { return Number{bits, kind}, true }
	}
	operands := map[string]Operand[string]{
		"it":        {Text: func(s string) (string, bool) { return s, true }},
		"prio":      {Number: number(120, store.Int)},
		"debt":      {Number: number(-1, store.Int)},
		"huge":      {Number: number(-1, store.Uint)},
		"ratio":     {Kind: store.Float, Number: number(int64(math.Float64bits(0.5)), store.Float)},
		"cpu-clock": {Unit: Duration, Number: number(2_500_000, store.Int)},
		"ts":        {Unit: Timestamp, Number: number(59_300_000_000, store.Int)},
		"state":     {Number: number(2, store.Int), Text: func(string) (string, bool) { return "D", true }},
		"cpu":       {Unit: Count, Number: number(3, store.Int)},
		"in":        {Number: number(7, store.Int)},
		"ptr":       {Kind: store.Pointer, Number: number(-4000, store.Pointer)},
		"absent":    {Number: func(string) (Number, bool) { return Number{}, false }},
	}
	return Scope[string]{Start: 59e9, Resolve: func(name string) (Operand[string], error) {
		operand, known := operands[name]
		if !known {
			return operand, errors.New("unknown name")
		}
		return operand, nil
	}}
}

var verdicts = map[string]bool{
	`prio == 120`: true, `prio = 0x78`: true, `prio != 120`: false, `prio < 120`: false, `prio <= 120`: true, `prio > 119.5`: true, `prio >= "121"`: false,
	`prio & 8`: true, `prio & 7`: false,
	`debt < 0`: true, `huge > 0`: true, `huge == -1`: false, `huge == 18446744073709551615`: true, `debt == huge`: false, `debt < huge`: true,
	`ratio < 1`: true, `ratio == .5`: true,
	`cpu-clock == 2.5ms`: true, `cpu-clock > 2500us`: false, `ts == 59.3`: true, `ts == +300ms`: true, `ts == 59300000000`: true, `ts < 60`: true,
	`state == "D"`: true, `state == 2`: true, `state & 1`: false, `state ~ "[DS]"`: true,
	`absent == 0`: false, `absent != 0`: false, `absent == ""`: true, `prio != ""`: true, `!(absent == 0)`: true,
	`it == 'kworker/0:1'`: true, `it != "kworker"`: true, `it < "l"`: true,
	`it ~ "kworker*"`: true, `it ~ "*:1"`: true, `it ~ "*work*"`: true, `it ~ "k*1"`: true, `it ~ "kworker"`: false, `it ~ "*"`: true,
	`it ~ "kworker/?:[0-9]"`: true, `it ~ "kworker/[!0]*"`: false, `it ~ "kworker.0:1"`: false, `it !~ "k*"`: false,
	`it =~ "\d:\d$"`: true, `it =~ "^work"`: false,
	`prio == 120 || prio == 1 && prio == 2`: true, `(prio == 120 || prio == 1) && prio == 2`: false, `!prio == 1 && !!prio == 120`: true,
	`prio > -inf`: true, `prio < 1e+3`: true, `ratio > 1e-3`: true, `ts > +-5ms`: true, `it != 2024-01-31`: true, `it != -`: true, `it !~ 1/2`: true,
	`in == 7`: true, `in in (7)`: true,

	`prio * 2 + 1 == 241`: true, `prio-20 == 100`: true, `prio -20 == 100`: true, `100 < prio`: true, `"D" == state`: true, `2 * 60 == prio`: true,
	`prio / 0 == ""`: true, `prio / 0 != 1`: false, `absent + 1 == ""`: true, `(prio > 1) == 1`: true, `prio & 4 + 4`: true, `prio & cpu`: false,
	`ts - 59.2 == 100ms`: true, `ts - +100ms == 200ms`: true, `ts == 59.2 + 100ms`: true, `bucket(ts, 1s) == 59.0`: true, `ts % 1s >= 300ms`: true,
	`prio in (1, 120)`: true, `prio in (1, 2)`: false, `prio in(cpu * 40)`: true, `it in ("a", "kworker/0:1")`: true, `it in ("a", 1)`: false,
	`state in ("S", 2)`: true, `state in (1, "D")`: true, `absent in (0)`: false, `absent in (0, "")`: true, `ts in (+300ms)`: true, `!prio in (120)`: false,
	`prio == 1 || cpu == 120 || prio == 3`: false, `prio == 1 || cpu == 0 || prio == 120`: true, `state == "S" || state == 2`: true, `absent == 0 || absent == ""`: true,
}

func TestVerdicts(t *testing.T) {
	for source, want := range verdicts {
		if test, err := compile(source); err != nil || test("kworker/0:1") != want {
			t.Errorf("%s is not %v (%v)", source, want, err)
		}
	}
	if test, err := compile(" \n"); test != nil || err != nil {
		t.Errorf("an empty expression gives a test, or %v", err)
	}
}

func TestErrors(t *testing.T) {
	for source, want := range map[string]string{
		`prio == 1 && nope == 1`: "unknown name (column 14)",
		`prio`:                   "expected == != < <= > >= ~ !~ =~ or & after prio (column 5)",
		`prio ==`:                "expected a value after == (column 8)",
		`prio == 1 prio`:         `expected && or || before "prio" (column 11)`,
		`prio == 1 &&`:           "expected the name of a field (column 13)",
		`(prio == 1`:             "this bracket is never closed (column 1)",
		`it == "x`:               "this quote is never closed (column 7)",
		`it == hog`:              `hog is not a field; text goes in quotes: "hog" (column 7)`,
		`it ~ *`:                 "put text in quotes (column 6)",
		`it > 5`:                 "it is text, not a number",
		`it == prio`:             "a number cannot be compared with text",
		`it =~ "("`:              "missing closing )",
		`prio ~ "1*"`:            "prio is a number",
		`prio == "high"`:         `expected a number, not "high"`,
		`prio & 1.5`:             "& takes a whole number",
		`cpu-clock > 2parsecs`:   "is not a duration",
		`it ~ kworker*`:          `text goes in quotes: "kworker" (column 6)`,
		`"it" == "x"`:            "expected the name of a field (column 1)",
		`it + 1 > 2`:             "it is text, not a number (column 1)",
		`prio + > 2`:             "expected a value after + (column 8)",
		`prio + 1`:               "after prio + 1 (column 9)",
		`cpu-clok > 1`:           "unknown name (column 1)",
		`ts + ts > 1`:            "ts is a time, and ts is a time (column 4)",
		`ts * 2 > 1`:             "the units do not fit",
		`cpu + 1ms > 1`:          "cpu is a number, and 1ms is a duration",
		`cpu-clock * 1ms > 1`:    "the units do not fit",
		`cpu / cpu-clock > 1`:    "for a rate, write cpu * 1s / cpu-clock",
		`ts - 1ms > cpu-clock`:   "the units do not fit",
		`ts + 0.5 > 1`:           "0.5 needs a unit",
		`-ts > 1`:                "has no negative",
		`bucket(ts, 0.1) > 1`:    "0.1 needs a unit",
		`bucket(ts, 0) > 1`:      "a constant above zero",
		`bucket(ts, prio) > 1`:   "a constant above zero",
		`bucket(cpu, 1ms) > 1`:   "the units do not fit",
		`bucket(ts) > 1`:         "takes a value and a width",
		`floor(ts) > 1`:          `unknown function "floor"`,
		`prio in 1`:              "expected a list after in",
		`it in (hog)`:            "text goes in quotes",
		`prio == (1, 2)`:         "a list goes after in",
		`ts > "noon"`:            "is not a time",
	} {
		if _, err := compile(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}

func TestSizesAreLimited(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("(", depth) + "prio > 0" + strings.Repeat(")", depth) }
	var unknown strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&unknown, "n%d-m == 1 || ", i)
	}
	for _, c := range [][2]string{
		{nested(MaxDepth - 1), ""},
		{"prio in (" + strings.Repeat("1, ", 30_000) + "2)", ""},
		{strings.Repeat("prio > 0 && ", 10_000) + "prio > 0", ""},
		{strings.Repeat("prio+", 150) + "1 > 0", ""},
		{`it =~ "(ab){1000}"`, ""},
		{nested(MaxDepth + 1), "nested more than"},
		{strings.Repeat("!", 100_000), "nested more than"},
		{strings.Repeat("-", 1000) + "prio > 0", "nested more than"},
		{strings.Repeat("prio + ", 1000) + "1 > 0", "nested more than"},
		{strings.Repeat("prio+", 30_000) + "1 > 0", "a word is longer"},
		{strings.Repeat("1+", 60_000) + "prio > 0", "a word is longer"},
		{"prio > " + strings.Repeat("9", 100_000) + "ms", "a word is longer"},
		{strings.Repeat("prio>0||", 30_000) + "prio > 0", "more than 16,384 terms"},
		{unknown.String() + "prio > 0", "more than 512 different names"},
		{`it == "` + strings.Repeat("a", MaxLength) + `"`, "longer than 262,144 bytes"},
		{`it =~ "` + strings.Repeat("a{1000}", 9) + `"`, "a pattern is longer"},
		{`it ~ "` + strings.Repeat("*a", 5000) + `"`, "a pattern is longer"},
		{strings.Repeat(`it =~ "a{1000}" || `, 33) + "prio > 0", "bytes in all"},
	} {
		source, refusal := c[0], c[1]
		if _, err := compile(source); (refusal == "") != (err == nil) || err != nil && !strings.Contains(err.Error(), refusal) {
			t.Errorf("%.20s, %d bytes: got %.200v, want %q", source, len(source), err, refusal)
		}
	}
}

func TestAndKeepsAlternativesTogether(t *testing.T) {
	if got := And("a == 1 || b == 2", " ", "c == 3"); got != "(a == 1 || b == 2) && c == 3" {
		t.Error(got)
	}
}

func FuzzCompile(f *testing.F) {
	for source := range verdicts {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if equals, err := compile("it == " + Quote(source)); err != nil || !equals(source) || equals(source+"x") {
			t.Fatalf("the quoted text is not itself (%v)", err)
		}
		if value, err := CompileValue(source, testScope()); err == nil && value.Number != nil {
			value.Number(source)
		}
		test, err := compile(source)
		if fault, located := errors.AsType[*Error](err); err != nil && (!located || fault.Offset > len(source)) {
			t.Fatalf("%v points nowhere", err)
		}
		if err != nil || test == nil {
			return
		}
		if opposite, err := compile("!(" + source + ")"); err == nil && opposite(source) == test(source) {
			t.Fatal("it agrees with its negation")
		}
	})
}

func BenchmarkFilters(b *testing.B) {
	for name, source := range map[string]string{
		"comparisons": `state == "D" && (prio < 100 || it ~ "kworker*")`,
		"arithmetic":  `prio * 512 + 1 > 4096`,
		"list":        `prio in (` + strings.Repeat("7, ", 1000) + `120)`,
	} {
		test, err := compile(source)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				test("kworker/0:1")
			}
		})
	}
}
