package view

import (
	"slices"

	"tracetui/internal/memory"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

// KeepsWholeStacks reports whether a result's stacks are of samples or calls, in which the scheduler's frames are
// as much the subject as any. Those of other tables are of the events at their ends, and screens trim them.
func KeepsWholeStacks(result *query.Result) bool {
	return result.Table.TakesEvent || slices.Contains(result.KeyNames(), "caller")
}

// ReadableStacks is a report's stacks as screens show them: each ends in the last function before the scheduler and the tracer.
func (r *Report) ReadableStacks() *Stacks {
	if KeepsWholeStacks(r.Result) {
		return r.Stacks
	}
	trimmed := &Stacks{Nodes: memory.Concat(r.Stacks.Nodes), Compared: r.Stacks.Compared}
	for i := len(trimmed.Nodes) - 1; i >= 0; i-- {
		node := &trimmed.Nodes[i]
		if node.Caller < 0 || trimmed.Nodes[node.Caller].IsHeading || !kernel.IsMachinery(node.Name) {
			continue
		}
		caller := &trimmed.Nodes[node.Caller]
		caller.Weight += node.Weight
		caller.Count += node.Count
		caller.BaseWeight += node.BaseWeight
		caller.BaseCount += node.BaseCount
		node.Weight, node.Count, node.BaseWeight, node.BaseCount = 0, 0, 0, 0
	}
	trimmed.listRows()
	return trimmed
}
