package account

import (
	"tracetui/teval/sheet"
	"tracetui/teval/tables"
)

// Sheet has a row for each part, in order.
func (x *Explanation) Sheet(s *tables.Source) sheet.Sheet {
	columns := []sheet.Column{
		{Name: "state"}, {Name: "cause"}, {Name: "pid", Unit: sheet.ID}, {Name: "duration", Unit: sheet.Duration}, {Name: "percent", Unit: sheet.Percent},
		{Name: "syscall"}, {Name: "stack"},
	}
	if x.Typical != nil {
		columns = append(columns, sheet.Column{Name: "typical", Unit: sheet.Duration}, sheet.Column{Name: "typical_percent", Unit: sheet.Percent})
	}
	columns = append(columns, sheet.Column{Name: "behind"})
	return sheet.Sheet{Columns: columns, Rows: len(x.Parts), Cell: func(id, column int) sheet.Cell {
		p := &x.Parts[id]
		cells := []sheet.Cell{
			sheet.TextCell(p.Longest.State.String()), sheet.TextCell(p.Longest.Cause), tables.PIDCell(s.Trace, p.Longest.By),
			sheet.NumberCell(p.Duration), sheet.PercentCell(p.Duration, x.Total), sheet.TextCell(p.Syscall), sheet.TextCell(p.Stack),
		}
		if x.Typical != nil {
			cells = append(cells, sheet.NumberCell(p.Typical), sheet.PercentCell(p.Typical, x.Typical.Stop-x.Typical.Start))
		}
		return append(cells, sheet.TextCell(p.Behind.String()))[column]
	}}
}

// Sheet has a row for each piece, in order.
func (p *Path) Sheet(s *tables.Source) sheet.Sheet {
	trace := s.Trace
	return sheet.Sheet{
		Columns: []sheet.Column{
			{Name: "start_ts", Unit: sheet.Timestamp}, {Name: "stop_ts", Unit: sheet.Timestamp}, {Name: "duration", Unit: sheet.Duration},
			{Name: "comm"}, {Name: "pid", Unit: sheet.ID}, {Name: "state"}, {Name: "cause"}, {Name: "timer"}, {Name: "behind"}, {Name: "policy"},
		},
		Rows: len(p.Pieces),
		Cell: func(id, column int) sheet.Cell {
			piece := &p.Pieces[id]
			return [...]sheet.Cell{
				sheet.NumberCell(piece.Start), sheet.NumberCell(piece.Stop), sheet.NumberCell(piece.Duration()),
				sheet.TextCell(trace.Name(piece.Thread, trace.Search(piece.Stop)-1)), tables.PIDCell(trace, piece.Thread),
				sheet.TextCell(piece.State.String()), sheet.TextCell(piece.Cause), sheet.TextCell(piece.Timer), sheet.TextCell(piece.Behind.String()),
				sheet.TextCell(s.Schedule.PolicyAt(piece.Thread, piece.Start)),
			}[column]
		},
	}
}
