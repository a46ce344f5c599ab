package export

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tracetui/model"
	"tracetui/teval/query"
	"tracetui/ui/internal/view"
)

const (
	traceColumn  = "trace"
	tablesFolder = "tables"
	eventsFolder = "events"
	// TicksFolder holds the traces whose clocks do not count nanoseconds, so that no query adds their times to the others'.
	TicksFolder = "ticks"
)

// A folderExport writes one trace into a folder that many traces and processes share.
// Each trace has a file name of its own, which is the same in all subfolders, so no two processes need to agree on anything.
type folderExport struct {
	session  *view.Session
	window   *query.Window
	root     string
	fileName string
	written  map[string]bool // by path, in lower case, as some file systems do not tell cases apart
}

// ToFolder writes the instances of each table, and the events of each type, as Parquet files under a folder.
// They replace those that the same trace left there before.
func ToFolder(ctx context.Context, folder string, session *view.Session, window *query.Window) error {
	fileName, err := fileNameOf(session)
	if err != nil {
		return err
	}
	e := &folderExport{session: session, window: window, root: folder, fileName: fileName, written: map[string]bool{}}
	if session.Clock.Ticks {
		e.root = filepath.Join(folder, TicksFolder)
	}
	for _, typ := range session.Trace.Types() {
		if err := e.writeEvents(ctx, typ); err != nil {
			return err
		}
	}
	for _, table := range session.Tables() {
		if table.Lacks != "" {
			continue
		}
		if err := e.writeTable(ctx, table.Name); err != nil {
			return err
		}
	}
	return errors.Join(e.removeStale(folder), e.removeStale(filepath.Join(folder, TicksFolder)))
}

// fileNameOf tells traces apart by their whole paths. One that came through a pipe has none, and is known by what it holds.
func fileNameOf(s *view.Session) (string, error) {
	identity, err := filepath.Abs(s.Source.Path)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(s.Source.Path)
	if s.Source.Path == "-" || err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		identity = fmt.Sprint(s.Info.Host, " ", s.Info.Start, s.Info.End, s.Trace.Len())
	}
	hash := sha256.Sum256([]byte(identity))
	return fmt.Sprintf("%s-%x.parquet", plainName(s.Source.Name()), hash[:8]), nil
}

var awkwardInName = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)

// plainName is safe in a path on any system. Spark would pass over a name that starts with a dot or an underscore.
func plainName(name string) string {
	const longest = 100
	name = strings.Trim(awkwardInName.ReplaceAllString(name, "-"), "-.")
	if name == "" || name[0] == '_' {
		name = "x" + name
	}
	return name[:min(len(name), longest)]
}

func (e *folderExport) writeTable(ctx context.Context, name string) error {
	result, err := e.session.Run(ctx, query.Query{Table: name, Window: e.window})
	if err != nil {
		return err
	}
	report := &view.Report{Clock: e.session.Clock, Sheet: result.UniformInstances()}
	return e.write(ctx, e.path(tablesFolder, name), sheetColumns(report), report.Sheet.Rows)
}

func (e *folderExport) writeEvents(ctx context.Context, typ *model.Type) error {
	trace := e.session.Trace
	from, to := 0, trace.Len()
	if w := e.window; w != nil {
		from = trace.Search(w.From)
		to = max(from, trace.Search(min(w.To, e.session.Info.End)+1))
	}
	rows := make([]int32, 0, min(typ.Count(), to-from))
	for event := range trace.EventsOf([]*model.Type{typ}, from, to) {
		rows = append(rows, int32(event.Row()))
	}
	if len(rows) == 0 {
		return nil
	}
	// Two systems may each have an event of one name.
	path := e.path(eventsFolder, plainName(typ.Name()))
	for n := 2; e.written[strings.ToLower(path)]; n++ {
		path = e.path(eventsFolder, fmt.Sprint(plainName(typ.Name()), "-", n))
	}
	event := func(row int) model.Event { return trace.Event(int(rows[row])) }
	return e.write(ctx, path, eventColumns(trace, typ, event), len(rows))
}

func (e *folderExport) path(kind, name string) string {
	return filepath.Join(e.root, kind, name, e.fileName)
}

func (e *folderExport) write(ctx context.Context, path string, columns []typedColumn, rows int) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	e.written[strings.ToLower(path)] = true
	columns = slices.Insert(columns, 0, textColumn(traceColumn, func(int) string { return e.session.Source.Path }))
	return Format("parquet").ToFile(path, nil, func(w io.Writer) error {
		stream := &parquetStream{w: w}
		if err := stream.addRows(ctx, columns, rows, groupRows); err != nil {
			return err
		}
		return stream.Close()
	})
}

// removeStale removes this trace's files for the tables and events that it no longer has.
// An empty subfolder stays, because another process may be about to write there.
func (e *folderExport) removeStale(root string) error {
	for _, kind := range []string{tablesFolder, eventsFolder} {
		entries, err := os.ReadDir(filepath.Join(root, kind))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, entry := range entries {
			path := filepath.Join(root, kind, entry.Name(), e.fileName)
			if !entry.IsDir() || e.written[strings.ToLower(path)] {
				continue
			}
			if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}
