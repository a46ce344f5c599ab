package perfscript

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tracetui/internal/store"
	"tracetui/internal/units"
	"tracetui/readers/internal/ftracetext"
	"tracetui/readers/internal/perfname"
)

const (
	system   = "perf"
	maxKinds = 8192
	maxName  = 256
)

// Until the end, the fields that are not a tracepoint's own have a mark before their names, so that they cannot clash with its.
const (
	mark        = " "
	periodField = mark + "period"
	ipField     = mark + "ip"
	stackField  = mark + "stack"
	cgroupField = mark + "cgroup"
	counterMark = mark + "counter "
)

// columnsSlot holds the text of a sample that gets no field. Fields follow it.
const columnsSlot = 0

// A kind is one event, as perf names it.
type kind struct {
	id         store.TypeID
	stored     *store.Type
	spelling   string
	tracepoint *ftracetext.BodyType // nil for other events
	// hasNoPaths is set if the event's own text never ends in a path.
	hasNoPaths          bool
	hasPeriod, hasChain bool

	members      []*kind // of the group that it leads
	counterField string  // its field in a leader
	held         []heldEvent
	standsAlone  bool
}

func (k *kind) isSwitch() bool { return k.tracepoint != nil && k.stored.Name == "sched_switch" }

// kindOf returns nil beyond the limits.
func (r *reader) kindOf(h *head) *kind {
	if k := r.kinds[string(h.event)]; k != nil {
		return k
	}
	if len(r.kinds) == maxKinds || len(h.event) > maxName {
		r.b.Warn(fmt.Sprintf("events are skipped beyond %s, or where a name is longer than %d bytes", units.Plural(maxKinds, "kind"), maxName))
		return nil
	}
	k := &kind{spelling: string(h.event), counterField: counterMark + strconv.Itoa(len(r.kinds))}
	if group, name, ok := tracepointName(h); ok {
		if k.tracepoint = r.bodies.Type([]byte(group), []byte(name)); k.tracepoint == nil {
			return nil
		}
		k.id, k.stored = k.tracepoint.ID, k.tracepoint.Stored
		k.hasNoPaths = strings.HasPrefix(name, "sched_s") || strings.HasPrefix(name, "sched_wak")
	} else {
		k.stored, k.hasNoPaths = sampleType(k.spelling), true
		var err error
		if k.id, err = r.b.AddType(k.stored); err != nil {
			return nil
		}
	}
	r.kinds[k.spelling] = k
	return k
}

// tracepointName tells a tracepoint by its name. Where that cannot tell, as with cycles:u
// and the probe my:u, or before perf printed systems, it goes by whether the event has a text.
func tracepointName(h *head) (group, name string, ok bool) {
	spelling := string(h.event)
	if strings.Contains(spelling, "/") && !strings.Contains(spelling, ":") || strings.HasPrefix(spelling, "mem:") {
		return "", "", false
	}
	bare := perfname.WithoutModifiers(spelling)
	if group, name, found := strings.Cut(bare, ":"); found && !strings.Contains(group, "/") {
		name, _, _ = strings.Cut(name, "/")
		return group, name, true
	}
	if len(h.body) == 0 || isSite(h.body) || h.body[0] == '/' || strings.Contains(spelling, "/") || h.period != nil && h.body[0] != '(' {
		return "", "", false
	}
	if group, name, found := strings.Cut(spelling, ":"); found {
		return group, name, true
	}
	return "", spelling, true
}

func sampleType(spelling string) *store.Type {
	t := &store.Type{System: system, Name: perfname.WithoutModifiers(spelling)}
	if t.Name == "" {
		t.Name = "sample"
	}
	t.Bases = perfname.Plain(t.Name)
	if spelling != t.Name && spelling != "" {
		t.Bases = append(t.Bases, spelling)
	}
	return t
}

// sampleFields makes the payload of an event that is no tracepoint.
type sampleFields struct {
	kind *kind
	*store.Slots
}

func (s sampleFields) Set(name string, value []byte) {
	t := s.kind.stored
	i := slices.IndexFunc(t.Fields, func(f store.Field) bool { return f.Name == name })
	if i < 0 {
		i = len(t.Fields)
		t.Fields = append(t.Fields, store.Field{Name: name, Place: store.Slot, Offset: columnsSlot + 1 + i})
	}
	s.Slots.Set(t.Fields[i].Offset, value)
}

// describeKinds settles the stored types, now that all lines have been seen.
func (r *reader) describeKinds() {
	spellings := map[string]int{}
	for _, k := range r.kinds {
		spellings[k.stored.System+":"+k.stored.Name]++
	}
	// Modifiers stay where only they tell two events apart.
	for _, k := range r.kinds {
		if k.tracepoint == nil && spellings[system+":"+k.stored.Name] > 1 && k.spelling != "" {
			k.stored.Name = k.spelling
		}
	}
	counters := map[string]*kind{}
	for _, k := range r.kinds {
		counters[k.counterField] = k
	}
	for _, spelling := range slices.Sorted(maps.Keys(r.kinds)) {
		r.kinds[spelling].describe(r.stacks, counters)
	}
}

func (k *kind) describe(stacks *stacks, counters map[string]*kind) {
	t := k.stored
	marked := slices.DeleteFunc(slices.Clone(t.Fields), func(f store.Field) bool { return !strings.HasPrefix(f.Name, mark) })
	t.Fields = slices.DeleteFunc(t.Fields, func(f store.Field) bool { return strings.HasPrefix(f.Name, mark) })
	var gains []store.Field
	var stack store.Field
	for _, f := range marked {
		switch f.Name {
		case periodField:
			t.Weight = k.addField(f, "period", store.Uint)
		case ipField:
			k.addField(f, "ip", store.Pointer)
		case cgroupField:
			k.addField(f, "cgroup", store.Text)
		case stackField:
			stack = f
			stacks.attach(t, f)
		default:
			if member := counters[f.Name]; !member.standsAlone {
				f.Name, f.Counter = member.stored.Name, true
				gains = append(gains, f)
			}
		}
	}
	if k.tracepoint == nil && gains != nil {
		own := t.Fields[0]
		own.Name, own.Counter = t.Name, true
		gains = slices.Insert(gains, 0, own)
	}
	for _, f := range gains {
		k.addField(f, f.Name, store.Uint)
	}
	if k.tracepoint == nil {
		t.WeightIsOne = !k.hasPeriod
		t.WeightIsTime = k.hasPeriod && (t.Is("cpu-clock") || t.Is("task-clock"))
		t.Print = stacks.printer(t.Fields, stack)
	}
}

// addField returns the name that a field gets, which gives way to a tracepoint's own.
func (k *kind) addField(f store.Field, name string, kind store.Kind) string {
	if slices.ContainsFunc(k.stored.Fields, func(other store.Field) bool { return other.Name == name }) {
		name = "sample_" + name
	}
	f.Name, f.Kind, f.Label = name, kind, nil
	k.stored.Fields = append(k.stored.Fields, f)
	return name
}
