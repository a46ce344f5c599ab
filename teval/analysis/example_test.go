package analysis_test

import (
	"context"
	"fmt"
	"log"

	"tracetui/readers"
	"tracetui/teval/analysis"
)

// Find a thread's worst wakeup, and ask why it took so long.
func Example() {
	ctx := context.Background()
	trace, err := readers.Open(ctx, "../../testdata/shop.dat", readers.Options{})
	if err != nil {
		log.Fatal(err)
	}
	a := analysis.New(trace)
	wakeups, err := a.Run(ctx, analysis.Query{Table: "wakeup", Filter: `comm == "audio"`})
	if err != nil {
		log.Fatal(err)
	}
	worst, _ := wakeups.Rank(1)
	why, err := a.Explain(ctx, worst)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(wakeups.Count(), "wakeups; the worst took", worst.Value, "ns because of", why.Parts[0].Longest.Cause)
	// Output: 291 wakeups; the worst took 11960684 ns because of hog
}
