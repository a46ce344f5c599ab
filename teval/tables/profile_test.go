package tables_test

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/readers"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
	"tracetui/teval/tables"
	. "tracetui/teval/tracetest"
)

// A sampler writes a trace of perf samples, each of one event.
type sampler struct {
	t      *testing.T
	b      *store.Builder
	writer *store.Writer
	types  map[string]store.TypeID
	stream store.StreamID
}

func newSampler(t *testing.T) *sampler {
	b := store.NewBuilder(ctx, store.Options{})
	Must(t, b.SetOrigin(0))
	stream, err := b.Stream("", 0)
	Must(t, err)
	return &sampler{t, b, b.NewWriter(), map[string]store.TypeID{}, stream}
}

// describe adds an event whose samples have a period, a gain of each counter, and a stack such as "main;run".
func (s *sampler) describe(name string, counters ...string) {
	typ := &store.Type{System: "perf", Name: name, Weight: "period", WeightIsTime: name == "cpu-clock"}
	for i, field := range append([]string{"period"}, counters...) {
		typ.Fields = append(typ.Fields, store.Field{Name: field, Kind: store.Uint, Offset: 8 * i, Size: 8, Counter: i > 0})
	}
	typ.Stack = func(dst []store.Frame, payload []byte) []store.Frame {
		for _, symbol := range slices.Backward(strings.Split(string(payload[8*len(typ.Fields):]), ";")) {
			dst = append(dst, store.Frame{Symbol: symbol, Object: "app"})
		}
		return dst
	}
	id, err := s.b.AddType(typ)
	Must(s.t, err)
	s.types[name] = id
}

func (s *sampler) sample(name string, ts int64, pid int32, stack string, weights ...uint64) {
	var payload []byte
	for _, weight := range weights {
		payload = binary.LittleEndian.AppendUint64(payload, weight)
	}
	s.writer.Add(ts, s.stream, s.types[name], pid, append(payload, stack...))
}

func (s *sampler) finish() *tables.Source {
	stored, err := s.b.Finish()
	Must(s.t, err)
	trace, err := model.New(ctx, stored)
	Must(s.t, err)
	return tables.New(trace)
}

func sortedLines(t *testing.T, sheet sheet.Sheet, columns ...string) (lines []string) {
	t.Helper()
	sheet, err := sheet.Sorted(ctx)
	Must(t, err)
	for _, row := range Cells(t, sheet, columns...) {
		lines = append(lines, Line(row))
	}
	return lines
}

func TestCallersAndRecursion(t *testing.T) {
	s := newSampler(t)
	s.describe("cpu-clock")
	// So many that the instances are cut into parts, some in the middle of a sample.
	const laps = 20001
	for i := range int64(laps) {
		s.sample("cpu-clock", 2*i, 1, "main;walk;walk;walk;leaf", 3)
		s.sample("cpu-clock", 2*i+1, 1, "main;walk", 1)
	}
	a := s.finish()
	r := Run(t, a, Query{Table: "profile"})
	Equal(t, "functions", sortedLines(t, r.Stats(), "symbol", "samples", "self", "inclusive"),
		[]string{"leaf 20001 60003 60003", "walk 20001 20001 80004", "main 0 0 80004"})
	Equal(t, "unit", r.ValueColumn().Unit, sheet.Period)
	r = Run(t, a, Query{Table: "profile", Filter: `symbol == "walk"`, By: by("caller")})
	Equal(t, "callers", sortedLines(t, r.Stats(), "caller", "samples", "inclusive"), []string{"main 20001 80004", "walk 0 60003"})
}

func TestHybridCoresMakeOneProfile(t *testing.T) {
	s := newSampler(t)
	for _, name := range []string{"cpu_core/cycles/P", "cpu_atom/cycles/P", "page-faults/period=1/"} {
		s.describe(name)
	}
	for i, name := range []string{"cpu_core/cycles/P", "cpu_core/cycles/P", "cpu_atom/cycles/P", "page-faults/period=1/", "page-faults/period=1/"} {
		s.sample(name, int64(i), 1, "main", 10)
	}
	a := s.finish()
	for event, want := range map[string]string{"": "3", "cycles": "3", "cpu_atom/cycles/P": "1", "page-faults": "2"} {
		Equal(t, "samples of "+event, sortedLines(t, Run(t, a, Query{Table: "profile", Event: event}).Stats(), "samples"), []string{want})
	}
}

func TestCountersOfAGroup(t *testing.T) {
	s := newSampler(t)
	s.describe("cycles", "cycles", "instructions")
	s.sample("cycles", 1, 1, "main;fast", 100, 100, 300)
	s.sample("cycles", 2, 1, "main;fast", 100, 100, 200)
	s.sample("cycles", 3, 1, "main;slow", 400, 400, 100)
	s.sample("cycles", 4, 1, "main;slow", 100, 100, 0)
	a := s.finish()
	Equal(t, "cycles", sortedLines(t, Run(t, a, Query{Table: "profile"}).Stats(), "symbol", "self", "instructions", "ipc"),
		[]string{"slow 500 100 200000", "fast 200 500 2500000", "main 0 0 -"})
	Equal(t, "instructions", sortedLines(t, Run(t, a, Query{Table: "profile", Event: "instructions"}).Stats(), "symbol", "samples", "self"),
		[]string{"fast 2 500", "slow 1 100", "main 0 0"})
}

func TestProfileInsideInstances(t *testing.T) {
	s := newSampler(t)
	for _, name := range []string{"cpu-clock", "enter", "leave"} {
		s.describe(name)
	}
	for i := range int64(100) {
		start, length := 1000*i, int64(25)
		s.sample("enter", start, 1, "main", 1)
		s.sample("cpu-clock", start+1, 1, "main;parse", 10)
		s.sample("cpu-clock", start+2, 2, "main;elsewhere", 10)
		s.sample("cpu-clock", start+11, 1, "main;parse", 10)
		if i >= 98 {
			s.sample("cpu-clock", start+21, 1, "main;collect", 10)
			length += 10
		}
		s.sample("leave", start+length, 1, "main", 1)
		s.sample("cpu-clock", start+500, 1, "main;between", 10)
	}
	a := s.finish()
	requests := Run(t, a, Query{Pair: &query.Pair{Start: "enter", Stop: "leave", Keys: by("common_pid")}})
	profile, err := a.ProfileOf(ctx, covering(t, requests), Query{})
	Must(t, err)
	Equal(t, "all", sortedLines(t, profile.Stats(), "symbol", "samples", "inclusive"), []string{"parse 200 2000", "collect 2 20", "main 0 2020"})
	tail, err := a.ProfileOfTail(ctx, requests, nil, Query{})
	Must(t, err)
	Equal(t, "instances", []int{tail.SlowCount, tail.TypicalCount}, []int{2, 98})
	Equal(t, "tail", sortedLines(t, tail.Sheet(), "symbol", "slow_self", "typical_self", "extra_self", "extra_inclusive"),
		[]string{"collect 10 0 10 10", "main 0 0 0 10", "parse 20 20 0 0"})
}

func TestProfilesAreComparedByShare(t *testing.T) {
	profile := func(samples map[string]uint64) *tables.Source {
		s := newSampler(t)
		s.describe("cycles")
		for symbol, period := range samples {
			s.sample("cycles", 1, 1, symbol, period)
		}
		return s.finish()
	}
	before, after := profile(map[string]uint64{"rare": 1, "hot": 39, "rest": 60}), profile(map[string]uint64{"rare": 10, "hot": 120, "rest": 60, "new": 10})
	c, err := after.Compare(ctx, before, Query{Table: "profile"})
	Must(t, err)
	Equal(t, "rows", sortedLines(t, c.Sheet(), "symbol", "self_change_points"), []string{"hot 21000000", "new 5000000", "rare 4000000", "rest -30000000"})
}

// The figures are those of perf report, in v1.data.report.txt and v1.data.srcline.txt.
func TestSourceLinesAndInlining(t *testing.T) {
	trace, err := readers.Open(ctx, corpus.Path(t, "profiles/v1.data"), readers.Options{SymFS: corpus.Path(t, "profiles/symfs")})
	Must(t, err)
	for want, q := range map[string]Query{
		"app.cpp:15 259": {By: by("srcline")},
		"app.cpp:19 460": {By: by("srcline"), Inline: true},
		"hash_mix 259":   {Inline: true},
		"db::handle 282": {},
	} {
		q.Table = "profile"
		r := Run(t, tables.New(trace), q)
		if lines := sortedLines(t, r.Stats(), r.Query.By[0], "samples"); !slices.Contains(lines, want) {
			t.Errorf("no row is %q: %q", want, lines[:5])
		}
	}
}

// Of the 618 samples inside calls of db::handle, which perf script lists, 147 are in db::parse(double).
func TestRunningIsSplitBySamples(t *testing.T) {
	trace, err := readers.Open(ctx, corpus.Path(t, "profiles/uprobe.data"), readers.Options{SymFS: corpus.Path(t, "profiles/symfs")})
	Must(t, err)
	a := tables.New(trace)
	calls := Run(t, a, Query{Pair: &query.Pair{Start: "h", Stop: "h__return", Keys: by("common_pid")}})
	profile, err := a.ProfileOf(ctx, covering(t, calls), Query{})
	Must(t, err)
	Equal(t, "samples", len(profile.AllValues()), 618)
	Equal(t, "hottest", sortedLines(t, profile.Stats(), "symbol", "samples")[0], "db::parse(double) 147")

	var inFunction, running float64
	for call := range calls.All() {
		x, err := Walker(a).Explain(ctx, call)
		Must(t, err)
		total := int64(0)
		for _, part := range x.Parts {
			total += part.Duration
			if part.Longest.State == kernel.Running {
				running += float64(part.Duration)
			}
			if part.Longest.Cause == "db::parse(double)" {
				inFunction += float64(part.Duration)
			}
		}
		Equal(t, "the sum of the parts", total, call.Stop-call.Start)
	}
	if share := inFunction / running; math.Abs(share-147.0/618) > 0.03 {
		t.Errorf("the function has %.3f of the running time", share)
	}
}

func covering(t *testing.T, instances *query.Result) *query.Covering {
	t.Helper()
	all, err := instances.Covering(ctx, query.Always.From, query.Always.To, nil)
	Must(t, err)
	return all
}
