package tables_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tracetui/internal/corpus"
	"tracetui/teval/query"
	"tracetui/teval/tables"
	. "tracetui/teval/tracetest"
)

func TestCounts(t *testing.T) {
	const classes = "0 0 1 File n=1; 1 0 1 Open<File n=2; 2 0 1 Open<File n=6; 3 0 1 Other n=100"
	runCorners(t, []corner{
		{"a class has a row of its own", classes, Query{Table: "counts"}, "event count", "File 1; Open 2; Other 1"},
		{"a base class selects its subclasses", classes, Query{Table: "counts", Event: "File", Value: "n", By: by("none")}, "count total max", "3 9 6"},
		{"a condition", classes, Query{Table: "counts", If: "n > 1 && n < 100"}, "event count", "Open 2"},
		{"a marker counter", "0 0 1 print buf=C|1|depth|4; 1 0 1 print buf=C|1|other|9; 2 0 1 print buf=C|1|depth|-1; 3 0 1 print buf=C|1|depth|x",
			Query{Table: "counts", Value: "depth"}, "count min max", "2 -1 4"},
		{"text that needs quoting", `0 0 1 e s=a"b; 1 0 1 e s=c\||d; 2 0 1 e`, Query{Table: "counts", By: by("s")}, "s count", `a"b 1; c\||d 1; - 1`},
	})
}

func TestRowFiltersOfRecordings(t *testing.T) {
	test := func(t *testing.T, path string) {
		a := open(t, path)
		for _, table := range a.Tables() {
			if table.Lacks != "" {
				continue
			}
			r := Run(t, a, Query{Table: table.Name})
			checkRowFilters(t, a, r)
			for _, key := range r.KeyNames() {
				if r.Count() < 2000 && !testing.Short() {
					checkRowFilters(t, a, Run(t, a, Query{Table: table.Name, By: by(key)}))
					checkRowFilters(t, a, Run(t, a, Query{Table: table.Name, By: by(key), Unpaired: true}))
				}
			}
		}
		decoded := &query.Pair{Start: "sched_switch", Stop: "sched_switch", Keys: by("prev_state")}
		if a.Trace.Lookup(decoded.Start) != nil {
			checkRowFilters(t, a, Run(t, a, Query{Pair: decoded, Unpaired: true}))
		}
	}
	for _, name := range []string{"shop.dat", "group-read.data", "files.htdump", "build.flow.txt"} {
		t.Run(name, func(t *testing.T) { test(t, corpus.Shipped(name)) })
	}
	for _, name := range []string{"tracedat/io.dat", "tracedat/locks.dat", "hawktracer/types.htdump"} {
		t.Run(name, func(t *testing.T) { test(t, corpus.Path(t, name)) })
	}
}

func TestQueryErrors(t *testing.T) {
	a := Scripted(t, "0 0 0 switch R 1; 1 0 1 a id=1 s=x; 2 0 1 b id=1")
	for want, q := range map[string]Query{
		"did you mean runtime?":          {Table: "runtim"},
		"trace-cmd record -e 'block:*'":  {Table: "block"},
		"did you mean comm?":             {Table: "runtime", Filter: `com == "x"`},
		"write start.id or stop.id":      {Pair: pair(), By: by("id")},
		"no stacks":                      {Table: "runtime", By: by("stack")},
		"takes no event":                 {Table: "runtime", Event: "a"},
		"s is not a number":              {Table: "counts", Value: "s"},
		`unknown event "nothing"`:        {Pair: &query.Pair{Start: "a", Stop: "nothing"}},
		`b: unknown field "s"`:           {Pair: pair("s")},
		"is not FIELD":                   {Pair: pair("id=")},
		"missing closing )":              {Pair: pair("id/(/")},
		"cannot name a thread":           {Pair: &query.Pair{Start: "a", Stop: "b", Thread: "s"}},
		"needs a start event and a stop": {Pair: &query.Pair{Start: "a"}},
	} {
		if _, err := a.Run(ctx, q); err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, tables.ErrUnsupported) != (q.Table == "block") {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if _, err := Scripted(t, "ticks; 0 0 0 switch R 1").Run(ctx, Query{Table: "runtime", Filter: "duration > 2ms"}); err == nil {
		t.Error("ticks were compared with milliseconds")
	}
}

func TestCancelledWorkIsNotKept(t *testing.T) {
	a := Scripted(t, "0 0 0 switch R 1; 5 0 1 switch S 0")
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	_, err := a.Run(cancelled, Query{Table: "runtime"})
	Equal(t, "cancelled", errors.Is(err, context.Canceled), true)
	Equal(t, "total afterwards", figure(t, a, Query{Table: "runtime"}, "total"), 5)
}

func TestRankAndTail(t *testing.T) {
	Check(t, func(t *rapid.T) {
		values := rapid.SliceOfN(rapid.Int64Range(0, 30), 1, 250).Draw(t, "durations")
		var script strings.Builder
		var want []query.Subject
		for i, d := range values {
			start := int64(100 * i)
			fmt.Fprintf(&script, "%d 0 1 a id=%d; %d 0 1 b id=%[2]d\n", start, i%3, start+d)
			want = append(want, query.Subject{Start: start, Value: d})
		}
		slices.SortStableFunc(want, func(x, y query.Subject) int { return cmp.Compare(y.Value, x.Value) })
		a := Scripted(t, script.String())
		r := Run(t, a, Query{Pair: pair("id")})
		for i := range want {
			got, _ := r.Rank(i + 1)
			Equal(t, "start of a rank", got.Start, want[i].Start)
		}
		_, found := r.Rank(len(want) + 1)
		Equal(t, "a rank beyond the last", found, false)

		percentile := func(p int) int64 { return want[len(want)-(p*len(want)+99)/100].Value }
		tail, typical := r.Tail()
		Equal(t, "median", typical.Value, percentile(50))
		var total int64
		for i, in := range want {
			Equal(t, "in the tail", i < len(tail) && tail[i].Start == in.Start, in.Value >= percentile(99))
			if i < len(tail) {
				total += in.Value
			}
		}
		x, err := Walker(a).ExplainTail(ctx, tail, typical)
		Must(t, err)
		var explained [2]int64
		for _, part := range x.Parts {
			explained[0], explained[1] = explained[0]+part.Duration, explained[1]+part.Typical
		}
		Equal(t, "the tail's and the typical parts", explained, [2]int64{total, typical.Value})
	})
}
