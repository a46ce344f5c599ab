package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tracetui/model"
)

// A Basis is what the values of a result are measured in. Those of different bases are never added or compared.
type Basis struct {
	// Ticks names the clock, if it does not count nanoseconds.
	Ticks string
	// Events lists, in order, the sampled events whose periods the values are. It is empty for any other values.
	Events []string
}

// BasisOf returns that of a trace's times.
func BasisOf(trace *model.Trace) Basis {
	if info := trace.Info(); info.Ticks {
		return Basis{Ticks: cmp.Or(info.Clock, "unnamed")}
	}
	return Basis{}
}

// Check says why the values of another basis cannot be set beside these, if they cannot.
func (b Basis) Check(other Basis) error {
	switch {
	case (b.Ticks == "") != (other.Ticks == ""):
		return errors.New("one trace's clock counts time and the other's ticks, so they cannot be added or compared")
	case b.Ticks != other.Ticks:
		return fmt.Errorf("one trace counts ticks of the %s clock and the other of the %s clock, so they cannot be added or compared", b.Ticks, other.Ticks)
	case b.Events != nil && other.Events != nil && !slices.Equal(b.Events, other.Events):
		return fmt.Errorf("one trace samples %s and the other %s, so they cannot be added or compared", b.events(), other.events())
	}
	return nil
}

func (b Basis) events() string { return strings.Join(b.Events, " and ") }

// CheckTogether says why the values cannot all be in one figure or picture, if they cannot.
func (b Basis) CheckTogether() error {
	if len(b.Events) > 1 {
		return fmt.Errorf("the periods of %s cannot be added or compared: pick one with --event, or take statistics --by event", b.events())
	}
	return nil
}

// findBasis refuses rows that could hold the periods of several events.
func (r *Result) findBasis(ctx context.Context) error {
	r.Basis = BasisOf(r.Trace)
	r.Basis.Events = slices.Compact(slices.Sorted(maps.Values(r.Set.Sampled)))
	if len(r.Basis.Events) <= 1 {
		return nil
	}
	selected := map[string]bool{}
	r.EachListed(ctx, func(_ int, in *Instance) {
		if event, isSample := r.Set.Sampled[r.Trace.Event(in.FirstRow()).TypeID()]; isSample {
			selected[event] = true
		}
	})
	r.Basis.Events = slices.Sorted(maps.Keys(selected))
	if slices.ContainsFunc(r.keys, func(k Key) bool { return k.Name == "event" }) {
		return nil
	}
	return r.Basis.CheckTogether()
}
