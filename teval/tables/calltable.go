package tables

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"tracetui/internal/chunked"
	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/calls"
	"tracetui/teval/query"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

// A callTable is a view of a forest of calls. An instance's Item is its call's id.
type callTable struct {
	*Source
	forest *calls.Forest
}

// viewCalls plans the table of a forest.
func (s *Source) viewCalls(index *scan.Index[calls.Forest], ends query.Ends, keys ...query.Key) plan {
	return plan{
		needs:  []scan.Need{index, s.Schedule.Timelines, s.Schedule.Interrupts.Nested},
		finish: func(context.Context) (*query.Set, error) { return callTable{s, index.Get()}.set(ends, keys), nil },
	}
}

func (t callTable) set(ends query.Ends, keys []query.Key) *query.Set {
	f := t.forest
	exclusive := f.Exclusive
	set := &query.Set{
		Whole: t.list(&f.Whole), Unpaired: t.list(&f.Unpaired), Pairing: &f.Counts, Ends: ends,
		Keying: query.Keying{
			By:      []string{"name"},
			Keys:    append([]query.Key{query.TextKey("name", t.name), query.TextKey("caller", t.caller), t.asyncKey()}, keys...),
			Details: []string{"exclusive", "on_cpu", "caller"},
		},
		Figures: query.Figures{Measures: []query.Measure{
			{Name: "inclusive", Unit: sheet.Duration, Once: true, Of: func(in *query.Instance) sheet.Cell { return sheet.NumberCell(in.Value) }},
			{Name: "exclusive", Unit: sheet.Duration, Of: func(in *query.Instance) sheet.Cell {
				return sheet.Maybe(exclusive()[in.Item], !f.Call(in.Item).Partial)
			}},
		}},
		Nesting: query.Nesting{
			Parent: t.parent,
			Stack:  func(in *query.Instance) model.Stack { return f.Stack(in.Item) },
			Weight: func(in *query.Instance) int64 { return exclusive()[in.Item] },
		},
	}
	if hasSwitches(t.Source) {
		set.Measures = append(set.Measures, t.onCPUMeasures()...)
		set.Notes = t.Schedule.Warnings()
		if f.SleepIsOut(t.Schedule) {
			set.Aside = "the kernel left the time off the CPU out of this call (nosleep-time), so only its end is where it was"
			set.Notes = append(set.Notes, "this was recorded with nosleep-time: durations leave out the time off the CPU")
		}
	}
	set.Notes = slices.Concat(set.Notes, f.Warnings)
	if f.Partial > 0 {
		set.Notes = append(set.Notes, units.Plural(f.Partial, "call")+" began before the trace or across a gap: "+
			"the duration is the kernel's, and exclusive is not known")
	}
	if f.TooDeep > 0 {
		set.Notes = append(set.Notes, fmt.Sprintf("a stack grew past %s %s; its open calls count as never stopped",
			units.Plural(calls.MaxDepth, "call"), units.Plural(f.TooDeep, "time")))
	}
	return set
}

func (t callTable) onCPUMeasures() []query.Measure {
	onCPU := sync.OnceValue(func() []int64 { return t.forest.OnCPU(t.Schedule) })
	exclusive := sync.OnceValue(func() []int64 { return t.forest.TakeOutCallees(slices.Clone(onCPU()), true) })
	ifTold := func(times func() []int64) func(*query.Instance) sheet.Cell {
		return func(in *query.Instance) sheet.Cell {
			isKnown := in.Thread != model.NoThread && t.Schedule.Told(in.Thread) && !t.forest.Call(in.Item).Partial
			return sheet.Maybe(times()[in.Item], isKnown)
		}
	}
	return []query.Measure{
		{Name: "on_cpu", Unit: sheet.Duration, Once: true, Of: ifTold(onCPU)},
		{Name: "exclusive_on_cpu", Unit: sheet.Duration, Of: ifTold(exclusive)},
	}
}

func (t callTable) list(ids *chunked.List[int32]) query.List {
	return query.Generated(ids.Len(), func(i int) query.Instance {
		id := *ids.At(i)
		c := t.forest.Call(id)
		return query.Interval(c.Start, c.Stop, c.StartRow, c.StopRow, c.Thread, id)
	})
}

func (t callTable) name(in *query.Instance) string { return t.forest.Call(in.Item).Name }

func (t callTable) caller(in *query.Instance) string {
	if parent := t.forest.Call(in.Item).Parent; parent != calls.None {
		return t.forest.Call(parent).Name
	}
	return ""
}

// asyncKey is 1 for a span that may end in another thread, or overlap its neighbours.
func (t callTable) asyncKey() query.Key {
	return query.Key{Name: "async", Unit: sheet.ID, Unlisted: true, Cell: func(in *query.Instance) sheet.Cell {
		return sheet.CountIf(!t.forest.Call(in.Item).Nests())
	}}
}

func (t callTable) parent(index int) int {
	if around := t.forest.Around(*t.forest.Whole.At(index)); around != calls.None {
		return int(t.forest.Call(around).Index)
	}
	return -1
}
