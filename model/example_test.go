package model_test

import (
	"context"
	"fmt"
	"log"

	"tracetui/readers"
)

func ExampleTrace_Filter() {
	trace, err := readers.Open(context.Background(), "../testdata/shop.dat", readers.Options{})
	if err != nil {
		log.Fatal(err)
	}
	switches := trace.Lookup("sched_switch")
	leaves, err := trace.Filter(`prev_comm == "backup"`, switches...)
	if err != nil {
		log.Fatal(err)
	}
	for e := range trace.EventsOf(switches, trace.Search(59_800_000_000), trace.Len()) {
		if leaves(e) {
			fmt.Println(e.Comm(), "left CPU", e.CPU(), "at", e.Time())
		}
	}
	// Output: backup left CPU 3 at 59889829938
}
