// Package diagnose says why: it explains an instance, and follows its path through wakers.
package account

import (
	"context"
	"slices"

	"tracetui/teval/query"
	"tracetui/teval/scan"
	"tracetui/teval/tables"
)

// A Diagnoser reads the indexes and the tables of one trace. It is safe for concurrent use.
type Diagnoser struct{ *tables.Source }

// Needs lists the indexes that explanations read, so that a scan for something else can build them too.
func (d *Diagnoser) Needs() []scan.Need {
	return slices.Concat(d.Schedule.LaneNeeds(), d.Delays.Needs(), []scan.Need{d.Schedule.Syscalls.Calls, d.Calls.Spans, d.Calls.Functions, d.Running})
}

func (d *Diagnoser) prepare(ctx context.Context) error { return scan.Run(ctx, d.Trace, d.Needs()...) }

func (d *Diagnoser) hasSwitches() bool { return d.Schedule.Switches != nil }

func asides(in query.Subject) []string {
	if in.Aside == "" {
		return nil
	}
	return []string{in.Aside}
}
