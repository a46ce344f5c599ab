package tracetest

import (
	"context"
	"iter"
	"math"

	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/findings"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
	"tracetui/teval/tables"
)

// shownRows bounds the rows of a sheet whose cells are made, so that large traces stay cheap.
const shownRows = 50

// Analyse builds every table that a trace supports, a user pair, the findings
// and all lanes, and checks what must hold however odd the trace is.
func Analyse(t T, trace *model.Trace) {
	t.Helper()
	c := checker{t, tables.New(trace), context.Background()}
	for _, table := range c.a.Tables() {
		if table.Lacks != "" {
			continue
		}
		c.query(query.Query{Table: table.Name})
		c.query(query.Query{Table: table.Name, Unpaired: true})
		_, err := c.a.Summarize(c.ctx, table.Name, nil)
		c.must(table.Name, err)
	}
	_, err := findings.Find(c.ctx, Walker(c.a), findings.Options{Window: query.Always})
	c.must("findings", err)
	if n := trace.Len(); n > 0 {
		pair := query.Pair{Start: trace.Event(0).Type().Name(), Stop: trace.Event(n - 1).Type().Name(), Keys: []string{"common_pid"}}
		// Nothing can be paired in a trace with no clock.
		if pair.Start != "" && pair.Stop != "" && trace.Info().Clock != store.NoClock {
			c.query(query.Query{Pair: &pair})
		}
	}
	c.lanes()
}

type checker struct {
	T
	a   *tables.Source
	ctx context.Context
}

func (c checker) must(what string, err error) {
	if err != nil {
		c.Fatalf("%s: %v", what, err)
	}
}

func (c checker) query(q query.Query) {
	r, err := c.a.Run(c.ctx, q)
	c.must(q.Table, err)
	instances, _ := r.Instances()
	c.show(r.Stats())
	c.show(instances)
	_, err = r.StackTree(c.ctx, nil)
	c.must("stacks", err)
	for in := range r.All() {
		if in.Stop < in.Start || in.Stop-in.Start < 0 {
			c.Fatalf("%s has the instance %+v", r.Table.Name, in)
		}
	}
	if worst, found := r.Rank(1); found {
		Explain(c, c.a, worst)
	}
}

func (c checker) show(rows sheet.Sheet) {
	rows.Rows = min(rows.Rows, shownRows)
	rows, err := rows.Sorted(c.ctx)
	c.must("sorting", err)
	for row := range rows.Rows {
		for column := range rows.Columns {
			rows.At(row, column)
		}
	}
}

// Walker explains the instances of a source.
func Walker(a *tables.Source) *account.Walker { return account.New(a) }

// Explain checks that an instance's parts add up to it, and that its path tiles it.
func Explain(t T, a *tables.Source, in query.Subject) (*account.Explanation, *account.Path) {
	t.Helper()
	c := checker{t, a, context.Background()}
	x, err := Walker(a).Explain(c.ctx, in)
	c.must("explain", err)
	left := in.Stop - in.Start
	for _, part := range x.Parts {
		if left -= part.Duration; part.Duration <= 0 {
			t.Fatalf("%+v has the part %+v", in, part)
		}
	}
	if left != 0 {
		t.Fatalf("the parts of %+v leave out %d: %+v", in, left, x.Parts)
	}
	path, err := Walker(a).Path(c.ctx, in)
	c.must("path", err)
	at := in.Start
	for _, piece := range path.Stretches {
		if piece.Start != at || piece.Stop <= at {
			t.Fatalf("the path of %+v goes from %d to %+v", in, at, piece)
		}
		at = piece.Stop
	}
	if at != in.Stop {
		t.Fatalf("the path of %+v ends at %d", in, at)
	}
	c.show(x.Sheet(a))
	c.show(path.Sheet(a))
	return x, path
}

func (c checker) lanes() {
	trace := c.a.Trace
	start, end := c.a.Schedule.Recorded()
	for cpu := range trace.Info().CPUs {
		if covered := c.tiled(c.a.Schedule.CPULane(cpu)(math.MinInt64, math.MaxInt64)); covered != end-start {
			c.Fatalf("the lane of CPU %d covers %d of %d", cpu, covered, end-start)
		}
	}
	for thread := range model.Thread(trace.Threads()) {
		c.tiled(c.a.Schedule.ThreadLane(thread)(math.MinInt64, math.MaxInt64))
		for _, lane := range c.a.Calls.Lanes(thread) {
			for call := range lane(math.MinInt64, math.MaxInt64) {
				if call.Duration() < 0 {
					c.Fatalf("a lane has the call %+v", call)
				}
			}
		}
	}
}

// tiled checks that each stretch starts where the last one stopped, and returns their length.
func (c checker) tiled(stretches iter.Seq[kernel.Stretch]) (total int64) {
	var last kernel.Stretch
	for s := range stretches {
		if s.Duration() <= 0 || total > 0 && s.Start != last.Stop {
			c.Fatalf("in a lane, %+v follows %+v", s, last)
		}
		c.a.Schedule.WakerOf(s)
		last, total = s, total+s.Duration()
	}
	return total
}
