package analysis

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tracetui/model"
)

// A Part is the time that went to one cause in one state.
type Part struct {
	// Longest is its longest piece, which also gives the state and the cause.
	Longest  Piece
	Duration int64
	// Syscall and Stack, outermost frame first and joined by semicolons, say where a thread slept.
	Syscall, Stack string
	// Typical is the part's time in the instance that a tail is compared with.
	Typical int64

	crowd bool // it stands for several threads, in a sentence
}

// An Explanation splits time into parts that add up to it exactly.
type Explanation struct {
	// Subject is the instance, or the longest of a tail.
	Subject Instance
	// Count and Total are of the instances explained.
	Count int
	Total int64
	// Typical is the median instance, when a tail is explained.
	Typical *Instance
	Parts   []Part // largest first
	// Sentence says it in plain words, and Notes add what else is worth knowing.
	Sentence string
	Notes    []string

	trace *model.Trace
}

type partKey struct {
	state, cause, syscall, stack string
	by                           model.Thread
}

// Explain says where an instance's time went.
func (a *Analyzer) Explain(ctx context.Context, in Instance) (*Explanation, error) {
	return a.explain(ctx, []Instance{in}, nil)
}

// ExplainTail adds up the explanations of some instances, longest first as
// Result.Tail gives them, and sets them beside that of a typical one.
func (a *Analyzer) ExplainTail(ctx context.Context, tail []Instance, typical Instance) (*Explanation, error) {
	return a.explain(ctx, tail, &typical)
}

func (a *Analyzer) explain(ctx context.Context, instances []Instance, typical *Instance) (*Explanation, error) {
	x := &Explanation{Count: len(instances), Typical: typical, trace: a.trace}
	index := map[partKey]int{}
	split := func(in Instance, add func(*Part, Piece)) {
		for p := range a.pieces(in) {
			if ctx.Err() != nil {
				return
			}
			key := partKey{state: p.State.String(), cause: p.Cause, by: p.By}
			if a.trace.IsIdle(p.By) {
				// Which CPU's idle thread it was tells nothing.
				key.by = model.NoThread
			}
			if (p.State.Asleep() || p.Cause == lacksWakeups) && p.StartRow != noRow {
				key.syscall = a.schedule.Syscalls.At(p.Thread, p.StartRow)
				key.stack = strings.Join(a.symbols(a.trace.Event(p.StartRow).Stack()), ";")
			}
			i, known := index[key]
			if !known {
				i, index[key] = len(x.Parts), len(x.Parts)
				x.Parts = append(x.Parts, Part{Longest: p, Syscall: key.syscall, Stack: key.stack})
			}
			add(&x.Parts[i], p)
		}
	}
	for i, in := range instances {
		if x.Total += in.Stop - in.Start; i == 0 {
			x.Subject = in
		}
		split(in, func(part *Part, p Piece) {
			if part.Duration += p.Duration(); p.Duration() > part.Longest.Duration() {
				part.Longest = p
			}
		})
	}
	if typical != nil {
		split(*typical, func(part *Part, p Piece) { part.Typical += p.Duration() })
	}
	slices.SortStableFunc(x.Parts, func(p, q Part) int {
		return cmp.Or(cmp.Compare(q.Duration, p.Duration), cmp.Compare(q.Typical, p.Typical))
	})
	x.Sentence, x.Notes = a.sentence(x), slices.Concat(x.Subject.asides(), a.interruptsInHold(x), a.idleElsewhere(x))
	if typical == nil && len(instances) == 1 {
		x.Notes = append(x.Notes, a.lateTimer(x.Subject)...)
	}
	if slices.ContainsFunc(x.Parts, func(p Part) bool { return p.Longest.State.Asleep() && p.Longest.By != model.NoThread }) {
		x.Notes = append(x.Notes, a.doubtedWakers()...)
	}
	return x, ctx.Err()
}

// Sheet has a row for each part, in order.
func (x *Explanation) Sheet() Sheet {
	columns := []Column{
		{Name: "state"}, {Name: "cause"}, {Name: "pid", Unit: ID}, {Name: "duration", Unit: Duration}, {Name: "percent", Unit: Percent},
		{Name: "syscall"}, {Name: "stack"},
	}
	if x.Typical != nil {
		columns = append(columns, Column{Name: "typical", Unit: Duration}, Column{Name: "typical_percent", Unit: Percent})
	}
	return Sheet{Columns: columns, Rows: len(x.Parts), Cell: func(id, column int) Cell {
		p := &x.Parts[id]
		cells := []Cell{
			TextCell(p.Longest.State.String()), TextCell(p.Longest.Cause), pidCell(x.trace, p.Longest.By),
			NumberCell(p.Duration), PercentCell(p.Duration, x.Total), TextCell(p.Syscall), TextCell(p.Stack),
		}
		if x.Typical != nil {
			cells = append(cells, NumberCell(p.Typical), PercentCell(p.Typical, x.Typical.Stop-x.Typical.Start))
		}
		return cells[column]
	}}
}

func pidCell(trace *model.Trace, thread model.Thread) Cell {
	return maybe(int64(trace.PID(thread)), thread != model.NoThread)
}
