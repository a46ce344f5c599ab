package expr

import (
	"errors"
	"math"
	"strings"
	"testing"

	"tracetui/internal/store"
)

// The subject of these tests is the text that the name "it" means.
func compile(source string) (func(string) bool, error) {
	number := func(bits int64, kind store.Kind) func(string) (Number, bool) {
		return func(string) (Number, bool) { return Number{bits, kind}, true }
	}
	operands := map[string]Operand[string]{
		"it":        {Text: func(s string) (string, bool) { return s, true }},
		"prio":      {Number: number(120, store.Int)},
		"debt":      {Number: number(-1, store.Int)},
		"huge":      {Number: number(-1, store.Uint)},
		"ratio":     {Number: number(int64(math.Float64bits(0.5)), store.Float)},
		"cpu-clock": {Unit: Duration, Number: number(2_500_000, store.Int)},
		"ts":        {Unit: Timestamp, Number: number(59_300_000_000, store.Int)},
		"state":     {Number: number(2, store.Int), Text: func(string) (string, bool) { return "D", true }},
		"absent":    {Number: func(string) (Number, bool) { return Number{}, false }},
	}
	return Compile(source, Scope[string]{Start: 59e9, Resolve: func(name string) (Operand[string], error) {
		operand, known := operands[name]
		if !known {
			return operand, errors.New("unknown name")
		}
		return operand, nil
	}})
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
		`ts > "noon"`:            "is not a time",
	} {
		if _, err := compile(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}

func TestNestingIsLimitedAndLengthIsNot(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("(", depth) + "prio > 0" + strings.Repeat(")", depth) }
	for source, accepted := range map[string]bool{
		nested(MaxDepth - 1): true, nested(MaxDepth + 1): false, strings.Repeat("!", 100_000): false,
		strings.Repeat("prio > 0 && ", 10_000) + "prio > 0": true,
	} {
		if _, err := compile(source); accepted != (err == nil) || !accepted && !strings.Contains(err.Error(), "nested more than") {
			t.Errorf("%.20s, %d bytes: got %v", source, len(source), err)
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
