package perf_test

import (
	"fmt"
	"log"

	"tracetui/readers/perf"
)

func Example() {
	file, err := perf.Open("../../testdata/sched.data")
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	counts := map[string]int{}
	for record, err := range file.Records() {
		if err != nil {
			log.Fatal(err)
		}
		counts[record.Type.String()]++
	}
	fmt.Println(counts["SAMPLE"], "samples,", counts["FORK"], "forks")
	// Output: 3890 samples, 92 forks
}
