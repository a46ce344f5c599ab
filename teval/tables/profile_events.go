package tables

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tracetui/internal/suggest"
	"tracetui/model"
	"tracetui/teval/sheet"
)

// A sampledEvent is one thing that can be profiled: the periods of different ones cannot be added.
// It is an event that perf sampled, on every kind of core, or a counter that it read with such an event.
type sampledEvent struct {
	name  string
	types []*model.Type
	// weights has the field that weighs a sample, by its type's ID.
	weights   map[int]*model.Field
	samples   int
	isCounter bool
	// group lists the counters that are read with its samples.
	group []*sampledEvent
}

// weigh reports false for a counter that gained nothing, which perf does not take for a sample either.
func (e *sampledEvent) weigh(sample model.Event) (weight int64, counts bool) {
	weight, _ = e.weights[sample.TypeID()].Int(sample)
	return weight, weight != 0 || !e.isCounter
}

func (e *sampledEvent) unit() sheet.Unit {
	isClock := strings.HasPrefix(e.name, "cpu-clock") || strings.HasPrefix(e.name, "task-clock")
	if isClock && e.isCounter || !e.isCounter && e.types[0].PeriodIsTime() {
		return sheet.Period
	}
	return sheet.Count
}

// rank puts the events that perf sampled before tracepoints, and those before counters.
func (e *sampledEvent) rank() int {
	switch {
	case e.isCounter:
		return 2
	case e.types[0].System() != "perf":
		return 1
	}
	return 0
}

// onOneCore matches the name that an event has on one kind of core of a hybrid processor: cpu_atom/cycles/P.
var onOneCore = regexp.MustCompile(`^(?:cpu_\w+|armv\w+|apple_\w+)/([^/]+)/(\w*)$`)

// onAnyCore turns such a name into cycles:P.
func onAnyCore(name string) string {
	return strings.TrimSuffix(onOneCore.ReplaceAllString(name, "$1:$2"), ":")
}

// plainName drops an event's terms and modifiers.
func plainName(name string) string {
	name = onAnyCore(name)
	return name[:strings.IndexAny(name+"/", "/:,")]
}

// otherNames are those that perf takes for one event.
var otherNames = map[string]string{
	"cpu-cycles": "cycles", "branches": "branch-instructions", "faults": "page-faults", "cs": "context-switches", "migrations": "cpu-migrations",
	"idle-cycles-frontend": "stalled-cycles-frontend", "idle-cycles-backend": "stalled-cycles-backend",
}

// modifiers are the letters that may follow the name of an event.
const modifiers = "ukhIGHpPSDWebRX"

// samplingTerm matches the terms that say how an event was sampled, and not which it is.
var samplingTerm = regexp.MustCompile(`^(?:period|freq|time|call-graph|stack-size|max-stack|(?:no-)?(?:inherit|overwrite))(?:=|$)`)

// counted says what the event's periods count, in words that are the same however it was spelt or sampled.
func (e *sampledEvent) counted() string {
	// A name is event:modifiers, event/terms/modifiers or pmu/terms/modifiers.
	name := e.name
	if end := strings.LastIndexAny(name, "/:"); end >= 0 && strings.Trim(name[end+1:], modifiers) == "" {
		name = name[:end]
	}
	parts := strings.FieldsFunc(strings.TrimPrefix(name, "cpu/"), func(r rune) bool { return r == '/' || r == ',' })
	name = strings.Join(slices.DeleteFunc(parts, samplingTerm.MatchString), "/")
	name = cmp.Or(otherNames[name], name)
	if !e.isCounter && e.types[0].LacksPeriods() {
		return name + " without its periods"
	}
	return name
}

// sampled is query.Figures.Sampled for some events.
func sampled(events ...*sampledEvent) map[int]string {
	byType := map[int]string{}
	for _, e := range events {
		for _, typ := range e.types {
			byType[typ.ID()] = e.counted()
		}
	}
	return byType
}

type sampledEvents []*sampledEvent

func (all *sampledEvents) add(name string, typ *model.Type, weight *model.Field) *sampledEvent {
	i := slices.IndexFunc(*all, func(e *sampledEvent) bool { return e.name == name })
	if i < 0 {
		i = len(*all)
		*all = append(*all, &sampledEvent{name: name, weights: map[int]*model.Field{}, isCounter: weight.IsCounter()})
	}
	e := (*all)[i]
	e.types, e.weights[typ.ID()] = append(e.types, typ), weight
	e.samples += typ.Count()
	return e
}

// sampledEvents lists what can be profiled, the best default first.
func (s *Source) sampledEvents() sampledEvents { return eventsOf(s.Trace.Types()) }

func eventsOf(types []*model.Type) (events sampledEvents) {
	for _, typ := range types {
		if typ.Period() != nil && typ.HasStack() {
			events.add(onAnyCore(typ.Name()), typ, typ.Period())
		}
	}
	for _, leader := range events {
		var group sampledEvents
		for _, typ := range leader.types {
			for _, field := range typ.Fields() {
				if field.IsCounter() {
					group.add(onAnyCore(field.Name()), typ, field)
				}
			}
		}
		leader.group = group
		for _, counter := range group {
			counter.group = group
			if !slices.Contains(events.names(), counter.name) {
				events = append(events, counter)
			}
		}
	}
	slices.SortStableFunc(events, func(x, y *sampledEvent) int { return cmp.Or(x.rank()-y.rank(), y.samples-x.samples) })
	return events
}

func (all sampledEvents) names() (names []string) {
	for _, e := range all {
		names = append(names, e.name)
	}
	return names
}

// SampledEvents lists the names that a profile's Event may have.
func (s *Source) SampledEvents() []string { return s.sampledEvents().names() }

// profiledEvent picks the query's event, with a note if there was a choice to make.
func (r *builder) profiledEvent() (event *sampledEvent, note []string, err error) {
	all, name := r.sampledEvents(), r.query.Event
	if name == "" {
		if len(all) > 1 {
			note = []string{fmt.Sprintf("this is the profile of %s; --event picks another of %v", all[0].name, all.names())}
		}
		return all[0], note, nil
	}
	if i := slices.Index(all.names(), name); i >= 0 {
		return all[i], nil, nil
	}
	// The name may have a system, be of one kind of core, or lack the event's terms.
	found := slices.DeleteFunc(eventsOf(r.types(name)), func(e *sampledEvent) bool { return e.isCounter })
	if len(found) == 0 {
		found = slices.DeleteFunc(slices.Clone(all), func(e *sampledEvent) bool { return plainName(e.name) != name })
	}
	switch len(found) {
	case 0:
		return nil, nil, suggest.Unknown("sampled event", name, all.names())
	case 1:
		return found[0], nil, nil
	}
	return nil, nil, fmt.Errorf("%s was sampled in several ways, whose periods cannot be added: name one of %v", name, found.names())
}
