package analysis

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tracetui/internal/schedule"
	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval"
)

// A Pair defines a table by two events. The same event at both ends measures its period.
type Pair struct {
	Start, Stop string
	// Keys are what the two must agree in: "pid", "pid=next_pid", or a regexp's
	// first group in a text field, "buf/begin (\d+)/=buf/end (\d+)/". An event
	// that a regexp does not match is passed over.
	Keys []string
	// StartIf and StopIf are filters on the events.
	StartIf, StopIf string
	Policy          teval.Policy
	// Thread names the field that holds the thread an instance belongs to. By
	// default that is a key that holds a pid, or else the stop's current thread.
	Thread string
}

func (p *Pair) definition() *definition {
	return &definition{
		name: "delta", measures: p.Start + " to " + p.Stop, instance: p.Start + " to the " + p.Stop + " that agrees in its keys",
		supported: func(*Analyzer) bool { return true }, build: p.build,
	}
}

// A pairEnd is the events at one end of a Pair.
type pairEnd struct {
	types     []*model.Type
	is        schedule.TypeSet
	condition func(model.Event) bool
	thread    *model.Attribute // nil if this end does not name the thread
}

// tuple is a pair's keys: texts are numbered, and keys beyond the second are folded into the first.
type tuple [2]int64

type pairing struct {
	*build
	ends    [2]pairEnd
	keys    []pairKey
	texts   map[string]int64
	tuples  map[tuple]int64
	keyless int
}

func (p *Pair) build(b *build) (*set, error) {
	if p.Start == "" || p.Stop == "" {
		return nil, errors.New("a delta needs a start event and a stop event")
	}
	g := &pairing{build: b, texts: map[string]int64{}, tuples: map[tuple]int64{}}
	if err := g.resolve(p); err != nil {
		return nil, err
	}
	s := &set{starts: g.ends[0].types, stops: g.ends[1].types}
	tied := slices.ContainsFunc(g.keys, func(k pairKey) bool { return k.ends[0].field == "cpu" && k.ends[1].field == "cpu" })
	t := newTracker[tuple](b, p.Policy, tied)
	schedule.Scan(b.ctx, b.trace, s.ends(), func(e model.Event) {
		if key, ok := g.keyOf(1, e); ok {
			t.stop(key, e, g.threadOf(1, e))
		}
		if key, ok := g.keyOf(0, e); ok {
			t.start(key, e, g.threadOf(0, e), 0)
		}
	}, t.lose)
	for _, k := range g.keys {
		for slices.Contains(s.by, k.name) {
			k.name += "_"
		}
		s.by, s.keys = append(s.by, k.name), append(s.keys, k.key(b.Analyzer))
	}
	if tied && len(g.keys) == 1 && p.Thread == "" {
		s.ofCPU = func(in *instance) bool { return !b.isTask(in.thread) }
	}
	if g.keyless > 0 {
		s.notes = []string{units.Plural(g.keyless, "event") + " passed over for lack of a key's field"}
	}
	return t.finish(s), nil
}

func (g *pairing) resolve(p *Pair) (err error) {
	for i, name := range []string{p.Start, p.Stop} {
		end := &g.ends[i]
		if end.types, err = g.lookup(name); err != nil {
			return err
		}
		end.is = schedule.SetOf(end.types)
		if end.condition, err = g.trace.Filter([]string{p.StartIf, p.StopIf}[i], end.types...); err != nil {
			return fmt.Errorf("the condition on %s: %w", name, err)
		}
	}
	for _, spec := range p.Keys {
		k, err := g.parsePairKey(spec, g.ends[0].types, g.ends[1].types)
		if err != nil {
			return err
		}
		g.keys = append(g.keys, k)
	}
	if p.Thread != "" {
		return g.resolveThread(p.Thread)
	}
	if i := slices.IndexFunc(g.keys, pairKey.namesThread); i >= 0 {
		g.ends[0].thread, g.ends[1].thread = g.keys[i].ends[0].attribute, g.keys[i].ends[1].attribute
	}
	return nil
}

// resolveThread takes a bare name from the stop event, unless only the start has it.
func (g *pairing) resolveThread(name string) (err error) {
	field, atStart := strings.CutPrefix(name, "start.")
	field, atStop := strings.CutPrefix(field, "stop.")
	end := &g.ends[1]
	if atStart || !atStop && !hasField(end.types, field) && hasField(g.ends[0].types, field) {
		end = &g.ends[0]
	}
	if end.thread, err = g.trace.Attribute(field, end.types...); err == nil && end.thread.Kind() >= model.Float {
		err = fmt.Errorf("%s cannot name a thread: it is not a whole number", name)
	}
	return err
}

func (g *pairing) threadOf(end int, e model.Event) model.Thread {
	if field := g.ends[end].thread; field != nil {
		if pid, ok := field.Int(e); ok {
			return g.trace.ThreadAt(int(pid), e)
		}
	}
	if end == 0 {
		return model.NoThread
	}
	return e.Thread()
}

// keyOf reports whether an event is one of an end's, and gives its keys.
func (g *pairing) keyOf(end int, e model.Event) (key tuple, ok bool) {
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
