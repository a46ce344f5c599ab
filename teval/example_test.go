package teval_test

import (
	"fmt"
	"log"

	"tracetui/teval"
)

// Pair requests by id, and add up their durations by name.
func ExampleTable() {
	requests := teval.NewPairer[int, string](teval.Last)
	durations := teval.NewTable[string, teval.Stats]()
	stop := func(id int, ts int64) {
		if delta, ok := requests.Stop(id, ts); ok {
			durations.Hit(delta.Value).Value.Add(delta.Duration(), delta.Stop)
		}
	}

	requests.Start(1, 100, "read")
	requests.Start(2, 110, "write")
	stop(1, 130)
	requests.Start(3, 140, "read")
	stop(3, 150)
	stop(2, 200)

	byTotal := teval.By(func(row *teval.Row[string, teval.Stats]) int64 { return row.Value.Total() })
	for row := range durations.Sorted(byTotal.Reversed()) {
		fmt.Println(row.Key(), row.Hits(), "total", row.Value.Total(), "max", row.Value.Max(), "at", row.Value.MaxTime())
	}
	// Output:
	// write 1 total 90 max 90 at 200
	// read 2 total 40 max 30 at 130
}

func ExamplePairer_Unfinished() {
	const thread = 42
	calls := teval.NewPairer[int, string](teval.Nested)
	calls.Start(thread, 10, "main")
	calls.Start(thread, 20, "parse")
	calls.Stop(thread, 30)
	calls.Start(thread, 40, "wait")

	for _, call := range calls.Unfinished(100) {
		fmt.Println(call.Value, "open for", call.Duration())
	}
	// Output:
	// main open for 90
	// wait open for 60
}

func ExampleDynamicTable() {
	schema := teval.Schema{
		Keys:   []teval.Column{{Name: "comm", Kind: teval.KindString}},
		Values: []teval.Column{{Name: "latency", Kind: teval.KindSample}},
	}
	table, err := teval.NewDynamicTable(schema)
	if err != nil {
		log.Fatal(err)
	}
	for ts, latency := range []int64{2, 9, 4} {
		err := table.Insert([]teval.Cell{teval.String("sh")}, []teval.Cell{teval.Sample(latency, int64(ts))})
		if err != nil {
			log.Fatal(err)
		}
	}
	for row := range table.All() {
		fmt.Println(row.Key().Cells(), "mean", row.Value.Stats(schema.ValueIndex("latency")).Mean())
	}
	fmt.Println(table.Insert([]teval.Cell{teval.Int(1)}, nil))
	// Output:
	// [sh] mean 5
	// schema violation: key "comm": got int, want string
}

func ExamplePercentiles() {
	fmt.Println(teval.Percentiles([]int64{40, 10, 30, 20}, 50, 99.9))
	// Output: [20 40]
}

func ExampleLogHistogram() {
	for _, bucket := range teval.LogHistogram([]int64{5, 6, 20}, 1) {
		fmt.Printf("[%d, %d) %d\n", bucket.Low, bucket.High, bucket.Count)
	}
	// Output:
	// [4, 8) 2
	// [8, 16) 0
	// [16, 32) 1
}
