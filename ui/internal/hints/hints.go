// Package hints guesses, from a sample of a trace, which events and fields pair with each other.
package hints

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"tracetui/model"
	"tracetui/teval"
	"tracetui/teval/kernel"
	"tracetui/teval/sheet"
)

// sampleSize is the most starts that are tried. Stops are taken from the same part of the trace.
const (
	sampleSize  = 400
	stopsAStart = 10
	mostFields  = 12
)

// An Event is the events of one name.
type Event struct {
	Name  string
	Count int
}

// Events lists the events of a trace, the most frequent first.
func Events(trace *model.Trace) (events []Event) {
	for _, typ := range trace.Types() {
		if i := slices.IndexFunc(events, func(e Event) bool { return e.Name == typ.Name() }); i >= 0 {
			events[i].Count += typ.Count()
		} else {
			events = append(events, Event{typ.Name(), typ.Count()})
		}
	}
	slices.SortStableFunc(events, func(x, y Event) int { return y.Count - x.Count })
	return events
}

// A Key is a way to pair two events.
type Key struct {
	Spec   string  // as query.Pair takes it
	Rate   float64 // the share of the sampled starts that found their stop
	Values int     // the distinct ones among those
	score  float64
	// crossed counts the pairs that start in one thread and stop in another.
	crossed int
}

// A Stop is an event that may end another, with the best key for that if there is one.
type Stop struct {
	Event
	Key   Key
	score float64
}

// Stops ranks every event as the stop of a start: by its name, by how well values match, and by being as frequent.
func Stops(ctx context.Context, trace *model.Trace, start string) (stops []Stop) {
	starts := newSample(trace, start, 0, trace.Len(), sampleSize)
	events := Events(trace)
	count := 1
	if i := slices.IndexFunc(events, func(e Event) bool { return e.Name == start }); i >= 0 {
		count = events[i].Count
	}
	for _, e := range events {
		if ctx.Err() != nil {
			break
		}
		stop := Stop{Event: e}
		if keys := starts.keysTo(e.Name); len(keys) > 0 {
			stop.Key = keys[0]
		}
		stop.score = stop.Key.score + float64(min(e.Count, count))/float64(max(e.Count, count))
		if kernel.MayEnd.Joins(start, e.Name) {
			stop.score += 10
		} else if e.Name == start {
			// Anything matches itself, which says nothing.
			stop.score = 1.5
		}
		stops = append(stops, stop)
	}
	slices.SortStableFunc(stops, func(x, y Stop) int { return cmp.Compare(y.score, x.score) })
	return stops
}

// Keys ranks the ways to pair two events, leaving out those by which little matches.
func Keys(trace *model.Trace, start, stop string) []Key {
	return newSample(trace, start, 0, trace.Len(), sampleSize).keysTo(stop)
}

// A sample is the first events of one name in a range of rows, field by field.
type sample struct {
	trace  *model.Trace
	name   string
	events []model.Event
	fields []column
}

type column struct {
	name   string
	values []sheet.Cell
	known  map[sheet.Cell]bool
}

func newSample(trace *model.Trace, name string, from, to, most int) *sample {
	types := trace.Lookup(name)
	s := &sample{trace: trace, name: name}
	for e := range trace.EventsOf(types, from, to) {
		if s.events = append(s.events, e); len(s.events) == most {
			break
		}
	}
	if len(s.events) == 0 {
		return s
	}
	names := []string{"common_pid", "cpu"}
	for _, f := range s.events[0].Type().Fields() {
		if f.Kind() != model.Array && f.Name() != "cpu" && len(names) < mostFields {
			names = append(names, f.Name())
		}
	}
	for _, name := range names {
		attribute, err := trace.Attribute(name, types...)
		if err != nil {
			continue
		}
		c := column{name: name, known: map[sheet.Cell]bool{}}
		for _, e := range s.events {
			var v sheet.Cell
			if attribute.Kind() < model.Float {
				v.Number, v.Valid = attribute.Int(e)
			} else {
				v.Text, v.Valid = attribute.Text(e)
			}
			c.values, c.known[v] = append(c.values, v), v.Valid
		}
		s.fields = append(s.fields, c)
	}
	return s
}

func (s *sample) keysTo(stop string) (keys []Key) {
	if len(s.events) == 0 {
		return nil
	}
	// The last starts get as long again to find their stops.
	first, last := s.events[0].Row(), s.events[len(s.events)-1].Row()
	if len(s.events) < sampleSize {
		last = s.trace.Len()
	}
	stops := newSample(s.trace, stop, first, last+min(last-first, s.trace.Len()-last), sampleSize*stopsAStart)
	for _, from := range s.fields {
		for _, to := range stops.fields {
			related := from.name == to.name || strings.HasSuffix(to.name, "_"+from.name) || strings.HasSuffix(from.name, "_"+to.name)
			if !related && (s.name == stop || !from.overlaps(to)) {
				continue
			}
			if key := s.try(from, stops, to); key.Rate >= 0.2 && (related || key.Values > 4) {
				keys = append(keys, key.weighed(s.name, from.name, to.name, related))
			}
		}
	}
	slices.SortStableFunc(keys, func(x, y Key) int { return cmp.Compare(y.score, x.score) })
	if len(keys) > 0 && kernel.Brackets.Joins(s.name, stop) {
		return s.contextFirst(keys, stop)
	}
	return keys
}

// contextFirst leads with the thread, or for an interrupt the CPU, if that pairs about as many as the best key.
// A field such as a system call's id matches nearly as often, but ends one thread's call with another's exit.
func (s *sample) contextFirst(keys []Key, stop string) []Key {
	tolerance := 0.05
	if kernel.Returns.Joins(s.name, stop) {
		// An entry and its exit are in one thread by their nature, however many calls outlast the sample.
		tolerance = 1
	}
	context := "common_pid"
	if kernel.IsOfInterrupt(s.events[0].Type()) {
		context = "cpu"
	}
	at := slices.IndexFunc(keys, func(k Key) bool { return k.Spec == context })
	if at < 0 || keys[at].Rate < keys[0].Rate-tolerance {
		return keys
	}
	first := keys[at]
	others := slices.DeleteFunc(keys, func(k Key) bool { return k.Spec == context || k.crossed > first.crossed })
	return append([]Key{first}, others...)
}

// inOneThread allows for each CPU having an idle thread of its own, all with pid 0.
func inOneThread(x, y model.Event) bool {
	return x.PID() == y.PID() && (x.PID() != 0 || x.CPU() == y.CPU())
}

func (c column) overlaps(other column) bool {
	return slices.ContainsFunc(c.values, func(v sheet.Cell) bool { return other.known[v] })
}

// try pairs the two samples by a field of each. The score favours many distinct values, and stops that come soon.
func (s *sample) try(from column, stops *sample, to column) Key {
	pairs, matched := teval.NewPairer[sheet.Cell, model.Event](teval.Last), map[sheet.Cell]bool{}
	var delay float64
	started, crossed := 0, 0
	for i, stop := range stops.events {
		for ; started < len(s.events) && s.events[started].Row() < stop.Row(); started++ {
			if v := from.values[started]; v.Valid {
				pairs.Start(v, int64(s.events[started].Row()), s.events[started])
			}
		}
		if delta, ok := pairs.Stop(to.values[i], int64(stop.Row())); ok {
			matched[to.values[i]], delay = true, delay+math.Log2(float64(delta.Duration()))
			if !inOneThread(delta.Value, stop) {
				crossed++
			}
		}
	}
	// Where the sample of stops ran out, the starts after it had no chance.
	if len(stops.events) < sampleSize*stopsAStart {
		started = len(s.events)
	}
	count := float64(pairs.Counts().Matched)
	key := Key{Rate: count / float64(max(started, 1)), Values: len(matched), crossed: crossed}
	key.score = key.Rate*(1+0.08*math.Log2(float64(max(key.Values, 1)))) - 0.03*delay/max(count, 1)
	return key
}

// weighed names a key, and adds to its score for what the names say.
func (k Key) weighed(event, from, to string, related bool) Key {
	if k.Spec = from; from != to {
		k.Spec += "=" + to
	}
	if related {
		k.score += 0.3
	}
	// An event is named after its object: hrtimer_start has a field hrtimer.
	if from == to && from != "cpu" && strings.HasPrefix(event, from) {
		k.score += 0.3
	}
	// Two threads may share a name, but not a pid.
	if strings.HasSuffix(from, "pid") && strings.HasSuffix(to, "pid") {
		k.score += 0.05
	}
	return k
}
