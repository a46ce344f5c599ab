package analysis

import (
	"context"

	"tracetui/model"
	"tracetui/teval/account"
)

// A Path is an instance with each sleep replaced by what its waker did meanwhile.
type Path struct {
	Subject Instance
	// Pieces tile the instance, in time order. A sleep that remains was ended by an interrupt, which is its cause.
	Pieces []Piece
	// Threads lists those on the path, each after the one that waited for it, with their time on it.
	Threads  []PathThread
	Sentence string
	Notes    []string

	analyzer *Analyzer
}

// A PathThread is one thread's share of a Path.
type PathThread struct {
	Thread   model.Thread
	Name     string
	Duration int64
}

// Path follows an instance's sleeps through their wakers.
func (a *Analyzer) Path(ctx context.Context, in Instance) (*Path, error) {
	p, err := a.diagnoser.Path(ctx, in.inner())
	if err != nil {
		return nil, err
	}
	return &Path{
		Subject: in, Pieces: convertAll(p.Pieces, pieceOf), Threads: convertAll(p.Threads, pathThreadOf),
		Sentence: p.Sentence, Notes: p.Notes, analyzer: a,
	}, nil
}

func pathThreadOf(t account.PathThread) PathThread {
	return PathThread{Thread: t.Thread, Name: t.Name, Duration: t.Duration}
}

// Sheet has a row for each piece, in order.
func (p *Path) Sheet() Sheet {
	trace := p.analyzer.Trace()
	return Sheet{
		Columns: []Column{
			{Name: "start_ts", Unit: Timestamp}, {Name: "stop_ts", Unit: Timestamp}, {Name: "duration", Unit: Duration},
			{Name: "comm"}, {Name: "pid", Unit: ID}, {Name: "state"}, {Name: "cause"}, {Name: "timer"}, {Name: "behind"}, {Name: "policy"},
		},
		Rows: len(p.Pieces),
		Cell: func(id, column int) Cell {
			piece := &p.Pieces[id]
			return [...]Cell{
				NumberCell(piece.Start), NumberCell(piece.Stop), NumberCell(piece.Duration()),
				TextCell(trace.Name(piece.Thread, trace.Search(piece.Stop)-1)), pidCell(trace, piece.Thread),
				TextCell(piece.State.String()), TextCell(piece.Cause), TextCell(piece.Timer), TextCell(piece.Behind.String()),
				TextCell(p.analyzer.Policy(piece.Thread, piece.Start)),
			}[column]
		},
	}
}
