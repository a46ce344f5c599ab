package tables

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"tracetui/internal/parallel"
	"tracetui/internal/suggest"
	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/calls"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/scan"
)

// A Source is a trace and its indexes, from which tables are built. It is safe for concurrent use.
type Source struct {
	Trace    *model.Trace
	Clock    units.Clock
	Schedule *kernel.Schedule
	Calls    *calls.Calls
	Delays   *kernel.Delays

	// Running tells in which functions a thread ran.
	Running *scan.Index[RunningSamples]

	// These are set for a window of a file. nextWindow is where the events of the next begin.
	earlier    Inferences
	nextWindow int64

	built cache
	beats atomic.Pointer[Beats]
}

// New returns the Source of a trace. It does little until it is asked something.
func New(trace *model.Trace) *Source {
	s := &Source{Trace: trace, Clock: units.Clock{Ticks: trace.Info().Ticks}, Schedule: kernel.New(trace), Calls: calls.New(trace)}
	s.Delays = kernel.NewDelays(trace, s.Schedule)
	s.Running = scan.NewIndex(trace, s.startRunningSamples)
	return s
}

// Prepare builds all that lanes, wakers, causes and counters read. They build it themselves otherwise, but that cannot be cancelled.
func (s *Source) Prepare(ctx context.Context) error {
	return scan.Run(ctx, s.Trace, slices.Concat(s.Schedule.OriginNeeds(), s.Calls.LaneNeeds())...)
}

// HasSchedule reports whether the trace tells when threads ran. Without that, thread and CPU lanes say little.
func (s *Source) HasSchedule() bool { return s.Schedule.Switches != nil }

func (s *Source) types(names ...string) []*model.Type { return scan.Types(s.Trace, names...) }

// lookup returns the types that a user's name selects.
func (s *Source) lookup(name string) ([]*model.Type, error) {
	if types := s.Trace.Lookup(name); types != nil {
		return types, nil
	}
	var names []string
	for _, typ := range s.Trace.Types() {
		names = append(names, typ.Name())
	}
	return nil, suggest.Unknown("event", name, names)
}

// Run answers a query. An error is the query's fault, unless it wraps ErrUnsupported or ctx's error.
func (s *Source) Run(ctx context.Context, q query.Query) (*query.Result, error) {
	scope, err := s.Scope(ctx, q)
	if err != nil {
		return nil, err
	}
	if q.Within != "" {
		outer, err := s.Scope(ctx, query.Query{Table: q.Within, TraceName: q.TraceName})
		if err != nil {
			return nil, err
		}
		scope.Inside, err = outer.Containing(ctx, q.WithinIf)
		if err != nil {
			return nil, fmt.Errorf("within %s: %w", q.Within, err)
		}
	}
	return query.Run(ctx, scope, q)
}

// Scope returns the instances of a query's table, before they are filtered or grouped.
func (s *Source) Scope(ctx context.Context, q query.Query) (scope query.Scope, err error) {
	var needs []scan.Need
	if q.Unpaired {
		needs = append(needs, s.Schedule.Timelines)
	}
	err = s.build(ctx, []builder{{Source: s, query: q}}, needs, func(_ int, built query.Scope) error {
		scope = built
		return nil
	})
	return scope, err
}

// build makes some tables, and any other needs, in one scan. It finishes
// the tables side by side, and calls ready for each from the goroutine that did.
func (s *Source) build(ctx context.Context, builders []builder, needs []scan.Need, ready func(i int, scope query.Scope) error) error {
	needs = slices.Clone(needs)
	plans := make([]plan, len(builders))
	scopes := make([]query.Scope, len(builders))
	for i := range builders {
		d, err := s.definition(builders[i].query)
		if err != nil {
			return err
		}
		if plans[i], err = s.plan(d, &builders[i]); err != nil {
			return err
		}
		scopes[i] = query.Scope{Trace: s.Trace, Table: d.describe(), TraceName: builders[i].query.TraceName}
		needs = append(needs, plans[i].needs...)
	}
	if err := scan.Run(ctx, s.Trace, needs...); err != nil {
		return err
	}
	return parallel.For(ctx, len(plans), func(_, i int) (err error) {
		if scopes[i].Set, err = plans[i].finish(ctx); err != nil {
			return err
		}
		return ready(i, scopes[i])
	})
}

// plan is a table's own plan, unless it was built lately, with what all tables share added at the end.
func (s *Source) plan(d *definition, r *builder) (plan, error) {
	if !d.ofEvents {
		// Only a table of events is built for its value: any other has it computed afterwards.
		r.query.Value = ""
	}
	key := cacheKeyOf(d, r.query)
	if set := s.built.recall(key); set != nil {
		return plan{finish: func(context.Context) (*query.Set, error) { return set, nil }}, nil
	}
	own, err := d.plan(r)
	return plan{own.needs, func(ctx context.Context) (*query.Set, error) {
		set, err := own.finish(ctx)
		if err == nil {
			err = context.Cause(ctx)
		}
		if err != nil {
			return nil, err
		}
		set.Keys = append(set.Keys, s.threadKeys(set)...)
		set.Unpaired = s.withinLives(set)
		if d.ranksByThread(set) {
			set.Concern = s.concernOf(d.isRest)
		}
		s.built.keep(key, set)
		return set, nil
	}}, err
}

// withinLives lists a set's unpaired instances, cut where their thread was
// forked or exited: a call to exit did not hang until the end of the trace.
func (s *Source) withinLives(set *query.Set) query.List {
	if set.OfCPU != nil {
		return set.Unpaired
	}
	uncut := set.Unpaired
	return query.Generated(uncut.Count, func(i int) query.Instance {
		in := *uncut.At(i)
		born, died := s.Schedule.Life(in.Thread)
		if in.StartRow == query.NoRow {
			in.Start = min(born, in.Stop)
		} else {
			in.Stop = max(min(died, in.Stop), in.Start)
		}
		in.Value = in.Stop - in.Start
		return in
	})
}
