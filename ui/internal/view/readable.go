package view

import (
	"slices"

	"tracetui/teval/analysis"
)

// KeepsWholeStacks reports whether a result's stacks are of samples or calls, in which the scheduler's frames are
// as much the subject as any. Those of other tables are of the events at their ends, and screens trim them.
func KeepsWholeStacks(result *analysis.Result) bool {
	return result.Table.TakesEvent || slices.Contains(result.KeyNames(), "caller")
}
