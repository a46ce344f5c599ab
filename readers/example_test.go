package readers_test

import (
	"context"
	"fmt"
	"log"

	"tracetui/readers"
)

func ExampleOpen() {
	trace, err := readers.Open(context.Background(), "../testdata/shop.dat", readers.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(trace.Info().Format, "with", trace.Len(), "events on", trace.Info().CPUs, "CPUs")
	// Output: trace.dat with 23029 events on 4 CPUs
}
