package teval_test

// Each test here is a case that libtraceeval gets wrong.

import (
	"math"
	"testing"

	"tracetui/teval"
)

func TestStartAtTimeZeroCanBeStopped(t *testing.T) {
	pairer := teval.NewPairer[int, int](teval.Last)
	pairer.Start(0, 0, 1)
	wantStop(t, pairer, 0, delta{Start: 0, Stop: 5, Value: 1})
}

func TestZeroSampleAtTimeZeroCounts(t *testing.T) {
	var stats teval.Stats
	stats.Add(0, 0)
	stats.Add(4, 1)
	want(t, "figures", figuresOf(stats), figures{2, 4, 2, 0, 0, 4, 1})
}

func TestEmptyStatsDoNotDivideByZero(t *testing.T) {
	want(t, "figures", figuresOf(statsOf()), figures{})
	want(t, "StdDev", statsOf().StdDev(), 0)
}

func TestStopBeforeStartDoesNotWrap(t *testing.T) {
	pairer := teval.NewPairer[int, int](teval.Last)
	pairer.Start(1, 300, 0)
	wantNoDelta(t, pairer, 1, 299)
	want(t, "Counts", pairer.Counts(), teval.Counts{Backwards: 1})
}

func TestTotalDoesNotWrap(t *testing.T) {
	stats := statsOf(math.MaxInt64, math.MaxInt64, math.MaxInt64)
	want(t, "Total", stats.Total(), math.MaxInt64)
	want(t, "Overflowed", stats.Overflowed(), true)
	want(t, "Mean", stats.Mean(), math.MaxInt64)
}

func TestNegativeNumbersAreNegativeEverywhere(t *testing.T) {
	stats := statsOf(-4, -2, 3)
	want(t, "figures", figuresOf(stats), figures{3, -3, -1, -4, 10, 3, 30})
	wantNear(t, "StdDev", stats.StdDev(), math.Sqrt(13), 1e-12)
	table := taskTable(t, task{pid: 0}, task{pid: 1}, task{pid: -1})
	wantSlice(t, "sorted", pidsBy(t, table, "pid"), []int64{-1, 0, 1})
}

func TestPeekTellsTimeFromValues(t *testing.T) {
	pairer := teval.NewPairer[int, [3]int64](teval.Last)
	pairer.Start(1, 100, [3]int64{7, 8, 9})
	start, value, _ := pairer.Peek(1)
	want(t, "start", start, 100)
	want(t, "value", value, [3]int64{7, 8, 9})
	pairer.Stop(1, 150)
	_, _, open := pairer.Peek(1)
	want(t, "open after its stop", open, false)
}

func TestClosedIntervalIsNotCountedTwice(t *testing.T) {
	pairer := teval.NewPairer[int, int](teval.Last)
	pairer.Start(1, 100, 7)
	wantSlice(t, "StopAll", collect(pairer.StopAll(150)), []keyedDelta{{1, delta{Start: 100, Stop: 150, Value: 7}}})
	wantNoDelta(t, pairer, 1, 200)
}

func TestEqualNarrowKeysAreOneKey(t *testing.T) {
	type padded struct {
		narrow uint8
		wide   uint64
	}
	table, pairer := teval.NewTable[padded, int](), teval.NewPairer[padded, int](teval.Last)
	for _, bits := range []uint64{0x0107, 0xff07} {
		key := padded{uint8(bits), 1}
		table.Hit(key)
		pairer.Start(key, 0, 0)
	}
	want(t, "rows", table.Len(), 1)
	want(t, "Counts", pairer.Counts(), teval.Counts{Replaced: 1, NeverStopped: 1})
}

func TestSamplesSortByTotalNotByTheLast(t *testing.T) {
	table := taskTable(t, task{pid: 1, latency: 100}, task{pid: 1, latency: 1}, task{pid: 2, latency: 50})
	wantSlice(t, "sorted", pidsBy(t, table, "latency"), []int64{2, 1})
}

func TestUniqueKeysDoNotGrowAPairer(t *testing.T) {
	const inFlight = 100
	for _, policy := range []teval.Policy{teval.Last, teval.First, teval.Nested, teval.FIFO} {
		pairer, request := teval.NewPairer[int, int](policy), 0
		// One long run after the warm-up, so that rare growth is not averaged away.
		allocations := testing.AllocsPerRun(1, func() {
			for range 20_000 {
				request++
				pairer.Start(request, 0, 0)
				pairer.Start(request, 0, 0)
				pairer.Stop(request-inFlight, 1)
				pairer.Stop(request-inFlight, 1)
			}
		})
		want(t, policy.String()+" allocations", allocations, 0)
	}
}

// The benchmarks show the time an insert takes as the table grows.
func TestInsertForAnExistingKeyDoesNotAllocate(t *testing.T) {
	static, dynamic := teval.NewTable[int64, teval.Stats](), taskTable(t)
	allocations := testing.AllocsPerRun(1, func() {
		for pid := range int64(manyKeys) {
			static.Hit(pid).Value.Add(1, 1)
			err := dynamic.Insert(cells(teval.String("kworker/u16:3-events_unbound"), teval.Int(pid)), cells(teval.Uint(0), teval.Sample(1, 1)))
			if err != nil {
				t.Fatal(err)
			}
		}
	})
	want(t, "allocations", allocations, 0)
	want(t, "rows", [2]int{static.Len(), dynamic.Len()}, [2]int{manyKeys, manyKeys})
}

func TestSeveralPairersFeedOneTableAndCountTheirMisses(t *testing.T) {
	table := teval.NewTable[int, teval.Stats]()
	for range 2 {
		pairer := teval.NewPairer[int, int](teval.Last)
		pairer.Stop(1, 0)
		pairer.Start(1, 1, 0)
		pairer.Start(1, 2, 0)
		matched, _ := pairer.Stop(1, 5)
		table.Hit(1).Value.Add(matched.Duration(), matched.Stop)
		want(t, "Counts", pairer.Counts(), teval.Counts{Matched: 1, Replaced: 1, NeverStarted: 1})
	}
	want(t, "Total", table.Row(1).Value.Total(), 6)
}
