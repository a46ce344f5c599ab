package record

// A flight recorder looks at its last stretch as at any trace. Each look reaches back by Keep beyond
// the end of the one before, so an instance that is no longer than that lies whole in one of them.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"tracetui/internal/expr"
	"tracetui/internal/units"
	"tracetui/readers/tracefs"
	"tracetui/teval/query"
	"tracetui/teval/tables"
	"tracetui/ui/internal/view"
)

// firstLook comes soon, so that a wrong name in the filter is refused while the user is still there.
const firstLook = 200 * time.Millisecond

// A Trigger is what --until says.
type Trigger struct {
	// Table is empty for findings.
	Table, Filter string
	// answered is set once a look has worked. warned is set once one has not.
	answered, warned bool
}

// ErrTrigger is wrapped by the error for a trigger that is badly put.
var ErrTrigger = errors.New("--until")

// ParseTrigger reads "findings" or a table's name, either with a colon and a filter after it.
func ParseTrigger(text string) (*Trigger, error) {
	name, filter, _ := strings.Cut(text, ":")
	t := &Trigger{Table: strings.TrimSpace(name), Filter: strings.TrimSpace(filter)}
	err := expr.CheckSyntax(t.Filter)
	switch t.Table {
	case "findings":
		t.Table = ""
	case "":
		err = errors.New("name findings or a table, as in 'wakeup: duration > 1ms'")
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrTrigger, err)
	}
	return t, nil
}

// find returns the worst instance that passes the trigger and ends after a time, or nil.
func (t *Trigger) find(ctx context.Context, window *tracefs.Window, after int64) (caught *query.Subject, err error) {
	v := view.View{Subject: view.Findings, Query: query.Query{Table: t.Table, Filter: t.Filter}}
	if t.Table != "" {
		v.Subject = view.Table
	}
	trace, err := window.Load(ctx, v.Needs())
	if err != nil {
		return nil, err
	}
	s := view.NewSession(view.Source{}, trace)
	if t.Table == "" {
		v.Query.Window = &query.Window{From: after, To: math.MaxInt64}
		report, err := s.Render(ctx, v)
		if err != nil || len(report.Findings) == 0 {
			return nil, err
		}
		worst := report.Findings[0].Worst
		return &worst, nil
	}
	result, err := s.Run(ctx, v.Query)
	if err != nil {
		return nil, err
	}
	rows, instance := result.Instances()
	for id := range rows.Rows {
		in := instance(id)
		own := !in.OfCPU && s.Schedule.System.IsRecorder(in.Thread)
		if !own && in.Stop > after && (caught == nil || in.Value > caught.Value) {
			caught = &in
		}
	}
	return caught, nil
}

// look goes on after a failure that a later window need not have: a table's events may be rare.
func (t *Trigger) look(ctx context.Context, window *tracefs.Window, after int64, warn func(string)) (*query.Subject, error) {
	caught, err := t.find(ctx, window, after)
	switch {
	case err == nil:
		t.answered = true
	case ctx.Err() != nil:
		return nil, err
	case !t.answered && !errors.Is(err, tables.ErrUnsupported):
		return nil, fmt.Errorf("%w: %w", ErrTrigger, err)
	case !t.warned:
		t.warned = true
		why, _, _ := strings.Cut(err.Error(), "; record with:")
		warn("the trigger has nothing to test for now: " + why)
	}
	return caught, nil
}

// watch saves a file each time that the trigger fires, and looks at what is left when the recording ends.
// If it falls behind, it catches up a slice at a time: one look at it all would take ever longer, and ever more memory.
func (j *Job) watch(ctx, recording context.Context) error {
	const periodsInSlice = 3
	keep, period, saved := int64(j.Keep), max(j.Keep, firstLook), 0
	looked, savedUntil := j.recorder.Now(), int64(0)
	for rest, goesOn := firstLook, true; (goesOn || looked < j.recorder.Now()) && saved < j.Times; {
		if goesOn && !j.wait(recording, rest) {
			goesOn = false
			if err := j.stop(); err != nil {
				return err
			}
		}
		window, err := j.recorder.Slice(looked-keep, j.Keep+periodsInSlice*period)
		if err != nil {
			return err
		}
		caught, err := j.Until.look(ctx, window, savedUntil, j.Warn)
		if err != nil {
			return err
		}
		if looked = window.To; caught != nil {
			saved, savedUntil = saved+1, window.To
			var clock units.Clock
			j.Tell(fmt.Sprintf("triggered by %s at %s, which took %s", cmp.Or(caught.Name, "an instance"), clock.Time(caught.Start), clock.Duration(caught.Stop-caught.Start)))
			j.recorder.Settle()
			// What followed is saved too, but not a whole backlog.
			from := caught.Start - keep
			if window, err = j.recorder.Slice(from, time.Duration(looked-from)+period); err == nil {
				err = j.save(ctx, window, saved)
			}
			if err != nil {
				return err
			}
		}
		// The next look may catch an instance at its very start, and what led up to that is saved with it.
		j.recorder.Forget(looked - 2*keep)
		rest = period - time.Duration(j.recorder.Now()-looked)
	}
	if saved == 0 {
		j.Tell("the trigger did not fire, so nothing was saved")
	}
	return nil
}
