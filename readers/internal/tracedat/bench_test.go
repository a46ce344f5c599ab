package tracedat

import (
	"testing"

	"tracetui/internal/corpus"
	"tracetui/internal/store"
	"tracetui/readers/internal/readtest"
)

func BenchmarkLoad(b *testing.B) {
	data := corpus.Read(b, corpus.Path(b, "large/large.dat"))
	for name, options := range map[string]store.Options{
		"all": {}, "window": {From: "+1s", To: "+1.1s"}, "one event": {Events: []string{"sched_switch"}},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := readtest.Load(Read, readtest.Input(data), options); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkText(b *testing.B) {
	trace := readtest.MustLoad(b, Read, corpus.Read(b, corpus.Shipped("shop.dat")))
	var text []byte
	b.ReportAllocs()
	for row := 0; b.Loop(); row++ {
		text = trace.Event(row % trace.Len()).AppendText(text[:0])
	}
}
