package account

import (
	"context"

	"tracetui/model"
	"tracetui/teval/query"
)

// Follower returns what lets a profile follow the path of each instance, so that a slow request shows the server's functions.
func (w *Walker) Follower(ctx context.Context) (query.Follower, error) {
	if w.Schedule.Wakes == nil {
		return nil, nil
	}
	follow := func(in query.Subject, waitedFor func(model.Thread, int64, int64)) {
		if in.OfCPU || !w.Schedule.IsTask(in.Thread) || w.Schedule.OffCPU(in.Thread, in.Start, in.Stop) == 0 {
			return
		}
		for _, wait := range w.Walk(ctx, in).Waits {
			waitedFor(wait.For, wait.Sleep.Start, wait.Sleep.Stop)
		}
	}
	return follow, w.PrepareAccounts(ctx)
}
