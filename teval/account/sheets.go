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

// Sheet has a row for each stretch, in order.
func (p *Path) Sheet(s *tables.Source) sheet.Sheet {
	trace := s.Trace
	return sheet.Sheet{
		Columns: []sheet.Column{
			{Name: "start_ts", Unit: sheet.Timestamp}, {Name: "stop_ts", Unit: sheet.Timestamp}, {Name: "duration", Unit: sheet.Duration},
			{Name: "comm"}, {Name: "pid", Unit: sheet.ID}, {Name: "state"}, {Name: "cause"}, {Name: "timer"}, {Name: "behind"}, {Name: "policy"},
			{Name: "wchan"},
		},
		Rows: len(p.Stretches),
		Cell: func(id, column int) sheet.Cell {
			stretch := &p.Stretches[id]
			return [...]sheet.Cell{
				sheet.NumberCell(stretch.Start), sheet.NumberCell(stretch.Stop), sheet.NumberCell(stretch.Duration()),
				sheet.TextCell(p.walker.NameAt(stretch.Thread, stretch.Stop)), tables.PIDCell(trace, stretch.Thread),
				sheet.TextCell(stretch.State.String()), sheet.TextCell(stretch.Cause), sheet.TextCell(stretch.Timer), sheet.TextCell(stretch.Behind.String()),
				sheet.TextCell(s.Schedule.PolicyAt(stretch.Thread, stretch.Start)), sheet.TextCell(p.walker.blockedIn(*stretch)),
			}[column]
		},
	}
}
