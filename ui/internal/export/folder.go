package export

import (
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"tracetui/internal/memory"
	"tracetui/model"
	"tracetui/teval/query"
	"tracetui/ui/internal/export/fleet"
	"tracetui/ui/internal/export/parquet"
	"tracetui/ui/internal/view"
)

// A folderExport writes the files of one part of a trace.
type folderExport struct {
	session *view.Session
	trace   fleet.Trace
	part    fleet.Part
	create  fleet.Create
	taken   map[string]bool // by subfolder, in lower case, as some file systems do not tell cases apart
}

// ToFolder adds the instances of each table, and the events of each type, to a folder of Parquet files.
// The session must have been loaded with a Hash. The notes say how the folder differs from what was asked for.
func ToFolder(ctx context.Context, folder string, session *view.Session, window query.Window) (notes []string, err error) {
	source := session.Source
	trace := fleet.Trace{
		Trace: session.Trace, Path: source.Path, Title: source.Name(), Hash: source.Options.Hash.Sum(nil),
		LacksStart: source.Options.From != "", LacksEnd: source.Options.To != "", LacksEvents: source.Options.Events != nil,
	}
	added, err := fleet.Add(ctx, folder, trace, window.From, window.To, func(part fleet.Part, create fleet.Create) error {
		e := &folderExport{session: session, trace: trace, part: part, create: create, taken: map[string]bool{}}
		return e.writeAll(ctx)
	})
	if err != nil {
		return nil, err
	}
	if added.IsEmpty() {
		return []string{"nothing is added: this part has no event that the folder lacks"}, nil
	}
	if session.Clock.Ticks {
		notes = append(notes, "its times are not nanoseconds, so its files go to the subfolder "+fleet.Ticks)
	}
	if added.Trace != source.Path {
		notes = append(notes, "its name in the folder is "+added.Trace)
	}
	return notes, nil
}

func (e *folderExport) writeAll(ctx context.Context) error {
	for _, typ := range e.trace.Types() {
		if err := e.writeEvents(ctx, typ); err != nil {
			return err
		}
	}
	for _, table := range e.session.Tables() {
		if table.Lacks != "" {
			continue
		}
		if err := e.writeTable(ctx, table); err != nil {
			return err
		}
		e.session.Forget()
	}
	return nil
}

func constantColumn(name, text string) typedColumn {
	return textColumn(name, func(int) string { return text })
}

// writeTable writes a table of samples once for each event, as their periods are in different units.
func (e *folderExport) writeTable(ctx context.Context, table query.Table) error {
	q, events := query.Query{Table: table.Name}, []string{""}
	if !e.part.HasAllTimes() {
		q.Window = &query.Window{From: e.part.From, To: e.part.To}
	}
	if table.TakesEvent && !table.OfEvents {
		events = e.session.SampledEvents()
	}
	return e.write(ctx, path.Join(fleet.Tables, table.Name), func(add func([]typedColumn, int) error) error {
		for _, q.Event = range events {
			result, err := e.session.Run(ctx, q)
			if err != nil {
				return err
			}
			report := &view.Report{Clock: e.session.Clock, Sheet: result.UniformInstances()}
			columns := sheetColumns(report)
			if q.Event != "" {
				columns = append(columns, constantColumn("event", q.Event))
			}
			if e.session.Clock.Ticks {
				columns = append(columns, constantColumn("clock", e.session.Info.Clock))
			}
			if err := add(columns, report.Sheet.Rows); err != nil {
				return err
			}
		}
		return nil
	})
}

func (e *folderExport) writeEvents(ctx context.Context, typ *model.Type) error {
	from, to := e.trace.Rows(e.part.From, e.part.To)
	rows := memory.Make[int32](min(typ.Count(), to-from))[:0]
	for event := range e.trace.EventsOf([]*model.Type{typ}, from, to) {
		rows = append(rows, int32(event.Row()))
	}
	if len(rows) == 0 {
		return nil
	}
	// Two systems may each have an event of one name.
	name := fleet.PlainName(typ.Name())
	for n := 2; e.taken[strings.ToLower(name)]; n++ {
		name = fmt.Sprint(fleet.PlainName(typ.Name()), "-", n)
	}
	e.taken[strings.ToLower(name)] = true
	event := func(row int) model.Event { return e.trace.Event(int(rows[row])) }
	return e.write(ctx, path.Join(fleet.Events, name), func(add func([]typedColumn, int) error) error {
		return add(eventColumns(e.trace.Trace, typ, event), len(rows))
	})
}

// write makes a file of the rows that fill adds.
func (e *folderExport) write(ctx context.Context, subfolder string, fill func(add func(columns []typedColumn, rows int) error) error) error {
	return e.create(subfolder, func(w io.Writer, note string) error {
		stream := &parquetStream{w: w, note: note}
		err := fill(func(columns []typedColumn, rows int) error {
			return stream.addRows(ctx, slices.Insert(columns, 0, constantColumn(fleet.TraceColumn, e.part.Trace)), rows, parquet.GroupRows)
		})
		if err != nil {
			return err
		}
		return stream.Close()
	})
}
