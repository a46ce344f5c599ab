package analysis

import (
	"context"

	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/tables"
)

// A Piece is a stretch of a thread's or a CPU's time, with what caused it.
type Piece struct {
	Stretch
	// Cause is, by state: the thread itself, the interrupt, whoever held the
	// CPU, or the waker. For an unknown state it says what would have told.
	Cause string
	// By is the thread that Cause names, if it names one.
	By model.Thread
	// Timer is the function of the timer that ended a sleep, if one did.
	Timer string
	// Behind is set in a Path: the request of a thread that led to Cause, if there was one.
	Behind Cause
}

func pieceOf(p account.Piece) Piece {
	return Piece{Stretch: p.Stretch, Cause: p.Cause, By: p.By, Timer: p.Timer, Behind: causeOf(p.Behind)}
}

// A Part is the time that went to one cause in one state.
type Part struct {
	// Longest is its longest piece, which also gives the state and the cause.
	Longest  Piece
	Duration int64
	// Syscall and Stack, outermost frame first and joined by semicolons, say where a thread slept.
	Syscall, Stack string
	// Typical is the part's time in the instance that a tail is compared with.
	Typical int64
	// Behind is the request of a thread that led to half of the part or more, if one did.
	Behind Cause
}

func partOf(p account.Part) Part {
	return Part{Longest: pieceOf(p.Longest), Duration: p.Duration, Syscall: p.Syscall, Stack: p.Stack, Typical: p.Typical, Behind: causeOf(p.Behind)}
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

// Explain says where an instance's time went.
func (a *Analyzer) Explain(ctx context.Context, in Instance) (*Explanation, error) {
	return a.explanationOf(a.diagnoser.Explain(ctx, in.inner()))
}

// ExplainTail adds up the explanations of some instances, longest first as
// Result.Tail gives them, and sets them beside that of a typical one.
func (a *Analyzer) ExplainTail(ctx context.Context, tail []Instance, typical Instance) (*Explanation, error) {
	return a.explanationOf(a.diagnoser.ExplainTail(ctx, convertAll(tail, Instance.inner), typical.inner()))
}

func (a *Analyzer) explanationOf(x *account.Explanation, err error) (*Explanation, error) {
	if err != nil {
		return nil, err
	}
	return &Explanation{
		Subject: Instance(x.Subject), Count: x.Count, Total: x.Total, Typical: (*Instance)(x.Typical),
		Parts: convertAll(x.Parts, partOf), Sentence: x.Sentence, Notes: x.Notes, trace: a.Trace(),
	}, nil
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
	columns = append(columns, Column{Name: "behind"})
	return Sheet{Columns: columns, Rows: len(x.Parts), Cell: func(id, column int) Cell {
		p := &x.Parts[id]
		cells := []Cell{
			TextCell(p.Longest.State.String()), TextCell(p.Longest.Cause), pidCell(x.trace, p.Longest.By),
			NumberCell(p.Duration), PercentCell(p.Duration, x.Total), TextCell(p.Syscall), TextCell(p.Stack),
		}
		if x.Typical != nil {
			cells = append(cells, NumberCell(p.Typical), PercentCell(p.Typical, x.Typical.Stop-x.Typical.Start))
		}
		return append(cells, TextCell(p.Behind.String()))[column]
	}}
}

func pidCell(trace *model.Trace, thread model.Thread) Cell {
	return Cell(tables.PIDCell(trace, thread))
}
