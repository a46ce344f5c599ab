package perfdata

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"tracetui/internal/store"
	"tracetui/readers/internal/perffile"
	"tracetui/readers/internal/perfname"
)

const system = "perf"

// A sampleType lays out the payloads of one event. They are little-endian
// words (the period, the ip, the stack's id, the scalars, the counters' gains),
// then either the tracepoint's record or the places and contents of the arrays.
type sampleType struct {
	id      store.TypeID
	stack   bool
	scalars []scalar
	// members is the number of counters that are read, and own the event's place among them, or -1.
	members, own int
	// commonPID is the kernel's own number for the current thread, in a tracepoint that has a format.
	commonPID *store.Field
	// noFormat is set for an event that is not a tracepoint, or whose format is missing. Only it may have branches.
	noFormat, branches bool
}

// A scalar is an optional word of a sample.
type scalar struct {
	name string
	kind store.Kind
	bit  perffile.SampleType
	get  func(*perffile.Sample) uint64
}

var scalars = []scalar{
	{"addr", store.Pointer, perffile.SampleAddr, func(s *perffile.Sample) uint64 { return s.Addr }},
	{"stream_id", store.Uint, perffile.SampleStreamID, func(s *perffile.Sample) uint64 { return s.StreamID }},
	{"weight", store.Uint, perffile.SampleWeight, func(s *perffile.Sample) uint64 { return s.Weight }},
	{"weight", store.Uint, perffile.SampleWeightStruct, func(s *perffile.Sample) uint64 { return s.WeightPart(0) }},
	{"weight2", store.Uint, perffile.SampleWeightStruct, func(s *perffile.Sample) uint64 { return s.WeightPart(1) }},
	{"weight3", store.Uint, perffile.SampleWeightStruct, func(s *perffile.Sample) uint64 { return s.WeightPart(2) }},
	{"data_src", store.Pointer, perffile.SampleDataSrc, func(s *perffile.Sample) uint64 { return s.DataSrc }},
	{"transaction", store.Pointer, perffile.SampleTransaction, func(s *perffile.Sample) uint64 { return s.Transaction }},
	{"phys_addr", store.Pointer, perffile.SamplePhysAddr, func(s *perffile.Sample) uint64 { return s.PhysAddr }},
	{"cgroup", store.Uint, perffile.SampleCgroup, func(s *perffile.Sample) uint64 { return s.Cgroup }},
	{"data_page_size", store.Uint, perffile.SampleDataPageSize, func(s *perffile.Sample) uint64 { return s.DataPageSize }},
	{"code_page_size", store.Uint, perffile.SampleCodePageSize, func(s *perffile.Sample) uint64 { return s.CodePageSize }},
}

// hasStack leaves out a tracepoint's bare ip, which is the same in all its samples.
func hasStack(a *perffile.Attr) bool {
	return a.Has(perffile.SampleCallchain) || hasDump(a) || a.Has(perffile.SampleIP) && !a.IsTracepoint()
}

func (r *reader) addTypes() (err error) {
	names := r.eventNames()
	r.types = make([]sampleType, len(r.file.Attrs))
	for i, a := range r.file.Attrs {
		if r.types[i].id, err = r.b.AddType(r.describe(a, &r.types[i], names)); err != nil {
			return err
		}
	}
	for i := range r.switches {
		if r.switches[i], err = r.b.AddType(perfname.SwitchType(i == 1)); err != nil {
			return err
		}
	}
	return nil
}

// eventNames drops the modifiers of each event, unless only they tell it from another.
func (r *reader) eventNames() []string {
	names, spelling, ambiguous := make([]string, len(r.file.Attrs)), map[string]string{}, map[string]bool{}
	for i, a := range r.file.Attrs {
		if names[i] = a.Name; !a.IsTracepoint() || strings.Count(a.Name, ":") > 1 {
			names[i] = perfname.WithoutModifiers(a.Name)
		}
		if spelling[names[i]] = cmp.Or(spelling[names[i]], a.Name); spelling[names[i]] != a.Name {
			ambiguous[names[i]] = true
		}
	}
	for i, a := range r.file.Attrs {
		if ambiguous[names[i]] {
			names[i] = a.Name
		}
	}
	return names
}

// describe fills in the layout of an event's payloads, and returns the type that reads them.
func (r *reader) describe(a *perffile.Attr, layout *sampleType, names []string) *store.Type {
	fields, stackAt, size := r.layOutWords(a, layout, names)
	t := r.tracepoint(a, size)
	if t != nil {
		if i := slices.IndexFunc(t.Fields, func(f store.Field) bool { return f.Name == "common_pid" }); i >= 0 {
			layout.commonPID = new(t.Fields[i])
		}
	} else {
		t = &store.Type{System: system, Name: names[a.Index]}
		if group, name, found := strings.Cut(t.Name, ":"); found && a.IsTracepoint() {
			t.System, t.Name = group, name
		}
		t.Bases, t.WeightIsTime = perfname.Plain(t.Name), a.CountsTime()
		t.Print = r.names.printer(fields, stackAt)
		fields = append(fields, layOutArrays(a, layout, size)...)
	}
	t.Enabled = !a.IsDummy()
	for i, field := range fields {
		if slices.ContainsFunc(t.Fields, func(f store.Field) bool { return f.Name == field.Name }) {
			field.Name = "sample_" + field.Name
		}
		if t.Fields = append(t.Fields, field); i == 0 {
			t.Weight = field.Name
		}
	}
	if layout.stack {
		r.names.readStacks(t, stackAt)
	}
	return t
}

// tracepoint returns nil for other events, and where the file lacks the format or the fields:
// inside an app, simpleperf may sample sched_switch, and may not read it.
func (r *reader) tracepoint(a *perffile.Attr, base int) *store.Type {
	if !a.IsTracepoint() || !a.Has(perffile.SampleRaw) || r.formats == nil || a.Config > math.MaxInt32 {
		return nil
	}
	t, ok := r.formats.Type(int(a.Config), base)
	if !ok {
		return nil
	}
	prepare, names := t.Prepare, r.names
	t.Prepare = func(t *store.Type) {
		prepare(t)
		if slices.ContainsFunc(t.Fields, func(f store.Field) bool { return f.Kind == store.Pointer && f.Label != nil }) {
			names.labelsKernel = true
		}
	}
	return t
}

// layOutWords returns the fields of a payload's words, where the stack's id is or -1, and their size.
func (r *reader) layOutWords(a *perffile.Attr, layout *sampleType, names []string) (fields []store.Field, stackAt, size int) {
	word := func(name string, kind store.Kind) *store.Field {
		fields = append(fields, store.Field{Name: name, Kind: kind, Offset: size, Size: 8})
		size += 8
		return &fields[len(fields)-1]
	}
	if word("period", store.Uint); a.Has(perffile.SampleIP) {
		word("ip", store.Pointer)
	}
	if stackAt, layout.stack = -1, hasStack(a); layout.stack {
		stackAt, size = size, size+8
	}
	for _, s := range scalars {
		if !a.Has(s.bit) {
			continue
		}
		layout.scalars = append(layout.scalars, s)
		if field, cgroups := word(s.name, s.kind), r.side.cgroups; s.bit == perffile.SampleCgroup {
			field.Label = func(id int64) string { return cgroups[uint64(id)] }
		}
	}
	members := r.counters.members[a]
	layout.members, layout.own = len(members), slices.Index(members, a)
	for i, member := range members {
		if member == nil {
			word(fmt.Sprint("counter", i), store.Uint).Counter = true
		} else if i != layout.own || !a.IsTracepoint() {
			word(names[member.Index], store.Uint).Counter = true
		}
	}
	return fields, stackAt, size
}

// layOutArrays returns the fields that follow the words of an event that has no format.
func layOutArrays(a *perffile.Attr, layout *sampleType, base int) (fields []store.Field) {
	layout.branches, layout.noFormat = a.Has(perffile.SampleBranchStack) && !a.BranchesAreCalls(), true
	size := 0
	if layout.branches {
		for _, name := range []string{"branch_from", "branch_to"} {
			fields = append(fields, store.Field{Name: name, Kind: store.Array, Place: store.DataLoc, Base: base, Offset: size, Size: 4, Elem: 8})
			size += 4
		}
	}
	if a.Has(perffile.SampleRaw) {
		fields = append(fields, store.Field{Name: "raw", Kind: store.Array, Place: store.DataLoc, Base: base, Offset: size, Size: 4, Elem: 1})
	}
	return fields
}
