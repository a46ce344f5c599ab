package teval_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"tracetui/teval"
)

// visitCount is a power of two, too long for the branch predictor to learn.
const visitCount = 1 << 20

const manyKeys = 100_000

// randomVisits returns keys below n in random order.
func randomVisits(n int32) []int32 {
	random := rand.New(rand.NewPCG(1, 2))
	visits := make([]int32, visitCount)
	for i := range visits {
		visits[i] = random.Int32N(n)
	}
	return visits
}

// benchmarkInsert times inserts for existing keys, taken in turn and at random.
// At random, a large table's rows are seldom in the processor's cache; the slice shows what that alone costs.
func benchmarkInsert(b *testing.B, newTable func(b *testing.B) (insert func(key int32, ts int64))) {
	for _, size := range []struct {
		keys  int32
		order string
	}{{1000, "turn"}, {manyKeys, "turn"}, {1000, "random"}, {manyKeys, "random"}} {
		b.Run(fmt.Sprintf("order=%s/keys=%d", size.order, size.keys), func(b *testing.B) {
			insert, visits := newTable(b), randomVisits(size.keys)
			for i := 0; i < len(visits) && size.order == "turn"; i++ {
				visits[i] = int32(i) % size.keys
			}
			for key := range size.keys {
				insert(key, 0)
			}
			b.ReportAllocs()
			for ts := int64(0); b.Loop(); ts++ {
				insert(visits[ts%visitCount], ts)
			}
		})
	}
}

// A slice indexed by key is the floor: what memory alone costs, with no table.
func BenchmarkSliceInsertSample(b *testing.B) {
	benchmarkInsert(b, func(*testing.B) func(int32, int64) {
		stats := make([]teval.Stats, manyKeys)
		return func(key int32, ts int64) { stats[key].Add(ts%1024, ts) }
	})
}

func BenchmarkTableInsert(b *testing.B) {
	benchmarkInsert(b, func(*testing.B) func(int32, int64) {
		table := teval.NewTable[int32, int64]()
		return func(key int32, ts int64) { table.Insert(key, ts) }
	})
}

func BenchmarkTableInsertSample(b *testing.B) {
	benchmarkInsert(b, func(*testing.B) func(int32, int64) {
		table := teval.NewTable[int32, teval.Stats]()
		return func(key int32, ts int64) { table.Hit(key).Value.Add(ts%1024, ts) }
	})
}

func BenchmarkDynamicTableInsert(b *testing.B) {
	benchmarkInsert(b, func(b *testing.B) func(int32, int64) {
		table, err := teval.NewDynamicTable(teval.Schema{
			Keys:   []teval.Column{{Name: "pid", Kind: teval.KindInt}},
			Values: []teval.Column{{Name: "latency", Kind: teval.KindSample}},
		})
		if err != nil {
			b.Fatal(err)
		}
		return func(key int32, ts int64) {
			err := table.Insert([]teval.Cell{teval.Int(int64(key))}, []teval.Cell{teval.Sample(ts%1024, ts)})
			if err != nil {
				b.Fatal(err)
			}
		}
	})
}

// One operation is a start and a stop, with 64 other starts open.
func BenchmarkPairerStartStop(b *testing.B) {
	const open = 64
	for _, policy := range []teval.Policy{teval.Last, teval.Nested} {
		b.Run(policy.String(), func(b *testing.B) {
			pairer, visits := teval.NewPairer[int32, int32](policy), randomVisits(32768)
			b.ReportAllocs()
			for ts := int64(open); b.Loop(); ts++ {
				pairer.Start(visits[ts%visitCount], ts, 0)
				pairer.Stop(visits[(ts-open)%visitCount], ts)
			}
		})
	}
}

func BenchmarkStatsAdd(b *testing.B) {
	var stats teval.Stats
	visits := randomVisits(1e9)
	for ts := int64(0); b.Loop(); ts++ {
		stats.Add(int64(visits[ts%visitCount]), ts)
	}
}

func BenchmarkPercentiles(b *testing.B) {
	for _, shape := range shapes {
		b.Run(shape.name, func(b *testing.B) {
			original := shape.values(1_000_000)
			values := make([]int64, len(original))
			for b.Loop() {
				copy(values, original)
				teval.Percentiles(values, 50, 90, 99, 99.9)
			}
		})
	}
}
