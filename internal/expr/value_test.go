package expr

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"tracetui/internal/store"
)

func TestValues(t *testing.T) {
	for source, want := range map[string]struct {
		value float64
		unit  Unit
		kind  store.Kind
	}{
		`prio*512`: {value: 61440}, `1+2*3-4`: {value: 3}, `(1+2)*-3`: {value: -9}, `10-3-2`: {value: 5}, `-prio%7`: {value: -1}, `in-prio*2`: {value: -233},
		`prio/16`: {7.5, Plain, store.Float}, `ratio*3`: {1.5, Plain, store.Float}, `huge-(huge-1)`: {value: 1}, `state+1`: {value: 3},
		`cpu-clock`: {2.5e6, Duration, store.Int}, `cpu-cpu`: {0, Count, store.Int}, `cpu-clock-1ms`: {1.5e6, Duration, store.Int},
		`cpu-clock/3`: {833333, Duration, store.Int}, `cpu-clock*ratio`: {1.25e6, Duration, store.Int}, `cpu-clock/1ms`: {2.5, Count, store.Float},
		`cpu*1s/cpu-clock`: {1200, Count, store.Float}, `prio*1us`: {120e3, Duration, store.Int},
		`ts+1ms`: {59.301e9, Timestamp, store.Int}, `ts-5`: {59.3e9 - 5, Timestamp, store.Int}, `60.0-ts`: {0.7e9, Duration, store.Int}, `ts-prio`: {value: 59.3e9 - 120},
		`bucket(ts, 250ms)`: {59.25e9, Timestamp, store.Int}, `bucket(debt, 10)`: {value: -10}, `bucket(prio, 50)`: {value: 100},
		`bucket(ratio-0.2, 0.1)`: {0.3, Plain, store.Float}, `bucket(ptr, 4096)`: {1<<64 - 4096, Plain, store.Pointer},
		`prio > 100`: {1, Count, store.Int},
	} {
		operand, err := CompileValue(source, testScope())
		if err != nil {
			t.Errorf("%s: %v", source, err)
			continue
		}
		if got, ok := operand.Number(""); !ok || got.Float() != want.value || operand.Unit != want.unit || operand.Kind != want.kind {
			t.Errorf("%s is %v (%v), %v of kind %v; want %v", source, got.Float(), ok, operand.Unit, operand.Kind, want)
		}
	}
}

func TestWhatCannotBeComputedIsEmpty(t *testing.T) {
	for _, source := range []string{`prio/0`, `0/0`, `prio%0`, `ratio%0`, `cpu-clock/0`, `huge+1`, `huge*2`, `-huge`, `huge*1ns`, `absent*0`, `bucket(absent, 1)`} {
		operand, err := CompileValue(source, testScope())
		if err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		if got, ok := operand.Number(""); ok {
			t.Errorf("%s is %v", source, got.Float())
		}
	}
}

func TestWholeArithmeticAgreesWithBigNumbers(t *testing.T) {
	exact := func(n Number) *big.Int {
		if n.Kind == store.Int {
			return big.NewInt(n.Bits)
		}
		return new(big.Int).SetUint64(uint64(n.Bits))
	}
	var numbers []Number
	for _, bits := range []int64{0, 1, 2, 7, 1000, 1<<32 - 1, 1 << 32, 3037000500, 1 << 62, math.MaxInt64, math.MinInt64} {
		numbers = append(numbers, Number{bits, store.Int}, Number{-bits, store.Int}, Number{bits, store.Uint}, Number{-bits, store.Uint})
	}
	floor := func(z, x, y *big.Int) *big.Int { return z.Sub(x, new(big.Int).Mod(x, y)) }
	for i := range len(numbers) * len(numbers) {
		x, y := numbers[i/len(numbers)], numbers[i%len(numbers)]
		check := func(name string, ours operation, theirs func(z, x, y *big.Int) *big.Int) {
			want := theirs(new(big.Int), exact(x), exact(y))
			if got, ok := ours(x, y); ok != (want.IsInt64() || want.IsUint64()) || ok && exact(got).Cmp(want) != 0 {
				t.Fatalf("%v %s %v gives %v (%v), want %v", exact(x), name, exact(y), exact(got), ok, want)
			}
		}
		check("+", add, (*big.Int).Add)
		check("-", subtract, (*big.Int).Sub)
		check("*", multiply, (*big.Int).Mul)
		if y.Bits != 0 {
			check("/", divideWhole, (*big.Int).Quo)
			check("%", remainder, (*big.Int).Rem)
		}
		if exact(y).Sign() > 0 {
			check("bucket", roundDown, floor)
		}
	}
}

func TestUnitsMustFitInAPlainComparison(t *testing.T) {
	scope := testScope()
	for source, accepted := range map[string]bool{`cpu > 1ms`: false, `cpu in (1ms)`: false, `ts > cpu-clock`: false, `cpu-clock > 5`: true, `prio > 1ms`: true} {
		if _, err := Compile(source, scope); accepted != (err == nil) {
			t.Errorf("%s: %v", source, err)
		}
	}
}

func TestSplit(t *testing.T) {
	got := Split(`comm, bucket(ts, 1ms),, it == ",\",(" ,pid`)
	if want := []string{"comm", "bucket(ts, 1ms)", `it == ",\",("`, "pid"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestNames(t *testing.T) {
	got, err := Names(`bucket(ts, 1ms) > 2-a && b-c/4 in (a, "d")`)
	if want := []string{"ts", "a", "b-c/4", "b", "c"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
