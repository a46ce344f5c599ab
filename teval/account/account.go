// Package account says why an instance took its time. It is not promised to other programs.
//
// There is one account, made in two steps. The first tiles a thread's or a CPU's time with stretches, each of which has a
// cause of some Kind; an explanation adds those up. The second, Walk, replaces each sleep by the stretches of whoever the
// sleeper waited for; paths and findings read that.
//
// A new cause is a Kind in kinds.go, and a case where the stretches of its state get theirs: running.go, waits.go or sleeps.go.
package account

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"tracetui/teval/kernel"
	"tracetui/teval/scan"
	"tracetui/teval/tables"
)

// A Walker reads the indexes and the tables of one trace. It is safe for concurrent use.
type Walker struct {
	*tables.Source
	completions atomic.Pointer[[]completion]
	// FinalSleeps lists, in time order, the sleeps that threads never came back to work from.
	FinalSleeps func() []kernel.Stretch
}

// New returns a Walker, which does little until it is asked something.
func New(source *tables.Source) *Walker {
	w := &Walker{Source: source}
	w.FinalSleeps = sync.OnceValue(w.listFinalSleeps)
	return w
}

// Needs lists the indexes that accounts read, so that a scan for something else can build them too.
func (w *Walker) Needs() []scan.Need {
	return slices.Concat(w.Schedule.OriginNeeds(), w.Delays.Needs(), []scan.Need{w.Schedule.Syscalls.Calls, w.Calls.Spans, w.Calls.Functions, w.Running, w.Schedule.Cgroups})
}

// PrepareAccounts builds all that accounts read. The methods that take no context need it to have been called.
func (w *Walker) PrepareAccounts(ctx context.Context) error {
	if err := scan.Run(ctx, w.Trace, w.Needs()...); err != nil {
		return err
	}
	if w.Schedule.System.HasFiles() {
		if _, err := w.Schedule.Syscalls.Uses(ctx); err != nil {
			return err
		}
	}
	return w.listCompletions(ctx)
}

func (w *Walker) hasSwitches() bool { return w.Schedule.Switches != nil }
