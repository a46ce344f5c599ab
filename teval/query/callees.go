package query

import (
	"context"
	"slices"
)

// eachWithCallees is EachListed with, where instances nest and weigh only their own part,
// all that is inside the selected ones. A callee ends, and so is listed, before its caller.
func (r *Result) eachWithCallees(ctx context.Context, visit func(index int, in *Instance)) {
	if r.Set.Parent == nil || r.Set.Weight == nil || r.Query.Unpaired {
		r.EachListed(ctx, visit)
		return
	}
	counts := make([]bool, r.list.Count)
	for index := range slices.Backward(counts) {
		parent := r.Set.Parent(index)
		counts[index] = r.isListed(index) || parent >= 0 && counts[parent]
	}
	r.list.Each(ctx, 0, r.list.Count, func(index int, in *Instance) {
		if counts[index] {
			visit(index, in)
		}
	})
}
