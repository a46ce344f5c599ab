// Package promised uses the Go names that the manual's pages show outside package teval and the linked examples.
package promised

import (
	"context"
	"fmt"

	"tracetui/model"
	"tracetui/readers/perf"
	"tracetui/teval/analysis"
)

var (
	_ func(model.Event) model.Stack                   = model.Event.Stack
	_ func(model.Event) model.Stack                   = model.Event.InlinedStack
	_                                                 = model.Event.Locations
	_ func(*analysis.Analyzer, context.Context) error = (*analysis.Analyzer).Prepare
)

func _(file *perf.File) {
	for record := range file.Records() {
		if fields, ok := record.Tracepoint(); ok && record.Type == perf.Sample {
			next, _ := fields.Int("next_pid")
			fmt.Println(next, record.CallChain())
		}
	}
}
