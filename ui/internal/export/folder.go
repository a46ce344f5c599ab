package export

import (
	"cmp"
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
	part   fleet.Part
	create fleet.Create
	files  map[string]*folderFile // by subfolder
	names  map[int]string         // by the ID of a type
	taken  map[string]bool        // those names in lower case, as some file systems do not tell cases apart
}

type folderFile struct {
	parquetStream
	draft  io.Closer
	schema []parquet.Column
}

// ToFolder adds the instances of each table, and the events of each type, to a folder of Parquet files.
// The session must have been loaded with a Hash. The notes say how the folder differs from what was asked for.
func ToFolder(ctx context.Context, folder string, session *view.Session, window query.Window) (notes []string, err error) {
	return toFolder(ctx, folder, session, nil, window, func(e *folderExport) error { return e.writeAll(ctx, session) })
}

// ToFolderByWindows is ToFolder for all of a trace.dat that does not fit in memory. Its notes include the file's warnings. It guards its own work.
func ToFolderByWindows(ctx context.Context, folder string, source view.Source, size int64) (notes []string, err error) {
	passage, err := view.OpenPassage(ctx, source, size)
	if err != nil {
		return nil, err
	}
	bare, err := passage.Bare(ctx)
	if err != nil {
		return nil, err
	}
	around := func(ts int64) (*model.Trace, error) { return passage.Around(ctx, ts) }
	var warnings []string
	notes, err = toFolder(ctx, folder, bare, around, query.Always, func(e *folderExport) (err error) {
		warnings, err = passage.Each(ctx, e.writeAll, e.keep)
		return cmp.Or(err, e.closeFiles())
	})
	return slices.Concat(warnings, notes), err
}

func toFolder(ctx context.Context, folder string, session *view.Session, around func(int64) (*model.Trace, error), window query.Window, write func(*folderExport) error) (notes []string, err error) {
	source := session.Source
	trace := fleet.Trace{
		Trace: session.Trace, Path: source.Path, Title: source.Name(), Hash: source.Options.Hash.Sum(nil), Around: around,
		LacksStart: source.Options.From != "", LacksEnd: source.Options.To != "", LacksEvents: source.Options.Events != nil,
	}
	added, err := fleet.Add(ctx, folder, trace, window.From, window.To, func(part fleet.Part, create fleet.Create) error {
		return write(&folderExport{part: part, create: create, files: map[string]*folderFile{}, names: map[int]string{}, taken: map[string]bool{}})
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

// writeAll first drops the rows of any window that was not kept.
func (e *folderExport) writeAll(ctx context.Context, session *view.Session) error {
	for _, file := range e.files {
		file.file.Undo()
	}
	for _, typ := range session.Trace.Types() {
		if err := cmp.Or(e.writeEvents(ctx, session.Trace, typ), e.closeIfDone(session)); err != nil {
			return err
		}
	}
	for _, table := range session.Supported() {
		if err := cmp.Or(e.writeTable(ctx, session, table), e.closeIfDone(session)); err != nil {
			return err
		}
		session.Forget()
	}
	return nil
}

func (e *folderExport) keep(context.Context) error {
	for _, file := range e.files {
		file.file.Keep()
	}
	return nil
}

// closeIfDone leaves files open only for further windows, as a trace may have more types than a process may have files.
func (e *folderExport) closeIfDone(session *view.Session) error {
	if session.Trace.Window().IsPart() {
		return nil
	}
	return e.closeFiles()
}

func (e *folderExport) closeFiles() (err error) {
	for subfolder, file := range e.files {
		err = cmp.Or(err, file.Close(), file.draft.Close())
		delete(e.files, subfolder)
	}
	return err
}

func constantColumn(name, text string) typedColumn {
	return textColumn(name, func(int) string { return text })
}

// writeTable writes a table of samples once for each event, as their periods are in different units.
func (e *folderExport) writeTable(ctx context.Context, session *view.Session, table query.Table) error {
	q, events := query.Query{Table: table.Name}, []string{""}
	if !e.part.HasAllTimes() {
		q.Window = &query.Window{From: e.part.From, To: e.part.To}
	}
	if table.TakesEvent && !table.OfEvents {
		events = session.SampledEvents()
	}
	for _, q.Event = range events {
		result, err := session.Run(ctx, q)
		if err != nil {
			return err
		}
		report := &view.Report{Clock: session.Clock, Sheet: result.UniformInstances()}
		columns := sheetColumns(report)
		if q.Event != "" {
			columns = append(columns, constantColumn("event", q.Event))
		}
		if session.Clock.Ticks {
			columns = append(columns, constantColumn("clock", session.Info.Clock))
		}
		if err := e.add(ctx, path.Join(fleet.Tables, table.Name), columns, report.Sheet.Rows); err != nil {
			return err
		}
	}
	return nil
}

func (e *folderExport) writeEvents(ctx context.Context, trace *model.Trace, typ *model.Type) error {
	window := trace.Window()
	from, to := fleet.Trace{Trace: trace}.Rows(max(e.part.From, window.OwnFrom), min(e.part.To, window.OwnTo))
	rows := memory.Make[int32](min(typ.Count(), to-from))[:0]
	for event := range trace.EventsOf([]*model.Type{typ}, from, to) {
		rows = append(rows, int32(event.Row()))
	}
	if len(rows) == 0 {
		return nil
	}
	event := func(row int) model.Event { return trace.Event(int(rows[row])) }
	return e.add(ctx, path.Join(fleet.Events, e.nameOf(typ)), eventColumns(trace, typ, event), len(rows))
}

// nameOf numbers a name that is taken, as two systems may each have an event of one name.
func (e *folderExport) nameOf(typ *model.Type) string {
	if e.names[typ.ID()] == "" {
		name := fleet.PlainName(typ.Name())
		for n := 2; e.taken[strings.ToLower(name)]; n++ {
			name = fmt.Sprint(fleet.PlainName(typ.Name()), "-", n)
		}
		e.names[typ.ID()], e.taken[strings.ToLower(name)] = name, true
	}
	return e.names[typ.ID()]
}

// add appends rows to a subfolder's file.
func (e *folderExport) add(ctx context.Context, subfolder string, columns []typedColumn, rows int) error {
	columns = slices.Insert(columns, 0, constantColumn(fleet.TraceColumn, e.part.Trace))
	file, schema := e.files[subfolder], schemaOf(columns)
	if file == nil {
		draft, note, err := e.create(subfolder)
		if err != nil {
			return err
		}
		file = &folderFile{draft: draft, schema: schema}
		if file.file, err = parquet.NewWriter(draft, schema, note); err != nil {
			return err
		}
		e.files[subfolder] = file
	}
	if !slices.Equal(schema, file.schema) {
		return fmt.Errorf("the columns of %s change in the course of the file: export it in parts, with --load-from and --load-to", subfolder)
	}
	return file.addRows(ctx, columns, rows, parquet.GroupRows)
}
