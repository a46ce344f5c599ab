package tables

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/query"
	"tracetui/teval/scan"
)

func pairDefinition(p *query.Pair) *definition {
	return &definition{
		name: "delta", measures: p.Start + " to " + p.Stop,
		instance:  p.Start + " to the " + p.Stop + " that agrees in its keys",
		supported: always,
		plan:      planPair,
	}
}

// A pairEnd is the events at one end of a Pair.
type pairEnd struct {
	types     []*model.Type
	is        scan.TypeSet
	condition func(model.Event) bool
	thread    *model.Attribute // nil if this end does not name the thread
}

// tuple is a pair's keys: texts are numbered, and keys beyond the second are folded into the first.
type tuple [2]int64

// pairing follows a user's Pair through the trace.
type pairing struct {
	*builder
	ends    [2]pairEnd // by query.End
	keys    []pairKey
	texts   map[string]int64
	tuples  map[tuple]int64
	keyless int
	pairs   *tracker[tuple]
}

func planPair(r *builder) (plan, error) {
	p := r.query.Pair
	if p.Start == "" || p.Stop == "" {
		return plan{}, errors.New("a delta needs a start event and a stop event")
	}
	g := &pairing{builder: r, texts: map[string]int64{}, tuples: map[tuple]int64{}}
	if err := g.resolve(p); err != nil {
		return plan{}, err
	}
	reach := anyCPU
	if slices.ContainsFunc(g.keys, pairKey.isCPU) {
		reach = oneCPU
	}
	g.pairs = newTracker[tuple](r.Source, p.Policy, reach)
	types := slices.Concat(g.ends[query.AtStart].types, g.ends[query.AtStop].types)
	return plan{[]scan.Need{scan.Consumer{Types: types, Step: g.step, Gap: g.pairs.lose}}, g.finish}, nil
}

func (g *pairing) step(e model.Event) {
	if key, ok := g.keyOf(query.AtStop, e); ok {
		g.pairs.stop(key, e, g.threadOf(query.AtStop, e))
	}
	if key, ok := g.keyOf(query.AtStart, e); ok {
		g.pairs.start(key, e, g.threadOf(query.AtStart, e), 0)
	}
}

func (g *pairing) finish(context.Context) (*query.Set, error) {
	set := &query.Set{Ends: query.Ends{Starts: g.ends[query.AtStart].types, Stops: g.ends[query.AtStop].types}}
	for _, k := range g.keys {
		for slices.Contains(set.By, k.name) {
			k.name += "_"
		}
		set.By = append(set.By, k.name)
		set.Keys = append(set.Keys, k.key(g.Trace))
	}
	if sched := g.Schedule; g.pairs.reach == oneCPU && len(g.keys) == 1 && g.query.Pair.Thread == "" {
		set.OfCPU = func(in *query.Instance) bool { return !sched.IsTask(in.Thread) }
	}
	if g.keyless > 0 {
		set.Notes = []string{units.Plural(g.keyless, "event") + " passed over for lack of a key's field"}
	}
	return g.pairs.fill(set), nil
}

func (g *pairing) resolve(p *query.Pair) (err error) {
	for i, name := range []string{p.Start, p.Stop} {
		end := &g.ends[i]
		if end.types, err = g.lookup(name); err != nil {
			return err
		}
		end.is = scan.SetOf(end.types)
		if end.condition, err = g.Trace.Filter([]string{p.StartIf, p.StopIf}[i], end.types...); err != nil {
			return fmt.Errorf("the condition on %s: %w", name, err)
		}
	}
	for _, spec := range p.Keys {
		k, err := g.parsePairKey(spec, g.ends[query.AtStart].types, g.ends[query.AtStop].types)
		if err != nil {
			return err
		}
		g.keys = append(g.keys, k)
	}
	if p.Thread != "" {
		return g.resolveThread(p.Thread)
	}
	if i := slices.IndexFunc(g.keys, pairKey.namesThread); i >= 0 {
		g.ends[query.AtStart].thread, g.ends[query.AtStop].thread = g.keys[i].ends[query.AtStart].attribute, g.keys[i].ends[query.AtStop].attribute
	}
	return nil
}

// resolveThread takes a bare name from the stop event, unless only the start has it.
func (g *pairing) resolveThread(name string) (err error) {
	field, atStart := strings.CutPrefix(name, "start.")
	field, atStop := strings.CutPrefix(field, "stop.")
	end := &g.ends[query.AtStop]
	if atStart || !atStop && !query.HasField(end.types, field) && query.HasField(g.ends[query.AtStart].types, field) {
		end = &g.ends[query.AtStart]
	}
	if end.thread, err = g.Trace.Attribute(field, end.types...); err == nil && end.thread.Kind() >= model.Float {
		err = fmt.Errorf("%s cannot name a thread: it is not a whole number", name)
	}
	return err
}

func (g *pairing) threadOf(end query.End, e model.Event) model.Thread {
	if field := g.ends[end].thread; field != nil {
		if pid, ok := field.Int(e); ok {
			return g.Trace.ThreadAt(int(pid), e)
		}
	}
	if end == query.AtStart {
		return model.NoThread
	}
	return e.Thread()
}

// keyOf reports whether an event is one of an end's, and gives its keys.
func (g *pairing) keyOf(end query.End, e model.Event) (key tuple, ok bool) {
	if own := &g.ends[end]; !own.is.Has(e) || own.condition != nil && !own.condition(e) {
		return key, false
	}
	for i, k := range g.keys {
		var value int64
		if k.numeric {
			value, ok = k.ends[end].attribute.Int(e)
		} else if text, found := k.ends[end].text(e); found {
			value, ok = numbered(g.texts, text), true
		} else {
			ok = false
		}
		if !ok {
			if k.ends[end].capture == nil {
				g.keyless++
			}
			return key, false
		}
		if i >= len(key) {
			key[0] = numbered(g.tuples, key)
		}
		key[min(i, len(key)-1)] = value
	}
	return key, true
}

// numbered gives each distinct value a number.
func numbered[K comparable](numbers map[K]int64, value K) int64 {
	n, known := numbers[value]
	if !known {
		n = int64(len(numbers))
		numbers[value] = n
	}
	return n
}

// covered matches the start events of pairs that built-in tables are made of.
var covered = []string{
	"sys_enter", "sys_enter_*", "irq_handler_entry", "softirq_entry", "ipi_entry", "csd_function_entry", "*timer_expire_entry",
	"workqueue_execute_start", "contention_begin", "block_io_start", "funcgraph_entry", "async_begin", "begin", "entry",
	"mm_vmscan_direct_reclaim_begin", "mm_vmscan_memcg_reclaim_begin", "mm_compaction_begin",
}

// Covers reports whether a built-in table pairs the events that start with these.
func Covers(start *model.Type) bool {
	isVector := start.System() == "irq_vectors" || start.Field("vector") != nil && len(start.Fields()) == 1
	return isVector || slices.ContainsFunc(covered, func(glob string) bool {
		matches, _ := path.Match(glob, start.Name())
		return matches
	})
}
