package perfscript

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/readers/internal/perfdata"
	"tracetui/readers/internal/readtest"
	"tracetui/readers/internal/source"
	"tracetui/teval/query"
	"tracetui/teval/tables"
)

func loadRecording(t *testing.T, path string) *model.Trace {
	in, opened, err := source.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	if folder := filepath.Dir(path); filepath.Base(folder) == "profiles" {
		in.SymFS, in.Kallsyms = filepath.Join(folder, "symfs"), filepath.Join(folder, "kallsyms.zst")
	}
	trace, err := readtest.Load(perfdata.Read, in, store.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

// rowsOf lists a table's rows.
func rowsOf(t *testing.T, a *tables.Source, q query.Query) (rows []string) {
	result, err := a.Run(t.Context(), q)
	if err != nil {
		t.Fatalf("%s: %v", q.Table, err)
	}
	sheet := result.Stats()
	for row := range sheet.Rows {
		var cells []string
		for i, column := range sheet.Columns {
			if cell := sheet.Cell(row, i); cell.Valid {
				cells = append(cells, column.Name+"="+cmp.Or(cell.Text, fmt.Sprint(cell.Number)))
			}
		}
		rows = append(rows, strings.Join(cells, " "))
	}
	return rows
}

// missing lists the rows that the others lack.
func missing(rows, others []string) []string {
	return slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return slices.Contains(others, row) })
}

// Tables that need no more than samples. The texts of two recordings lack what the others need:
// they were printed without --show-lost-events and --show-switch-events.
var (
	sampleTables = []string{"counts", "profile"}
	samplesOnly  = []string{"lost.data", "switch-events.data"}
)

func compareTables(t *testing.T, text, recording *model.Trace, name string) {
	ofText, ofRecording := tables.New(text), tables.New(recording)
	for _, table := range ofRecording.Tables() {
		q := query.Query{Table: table.Name}
		switch {
		case table.Lacks != "", slices.Contains(samplesOnly, name) && !slices.Contains(sampleTables, table.Name):
			continue
		case table.Name == "processes" && text.Lookup("sched_process_fork") == nil:
			// The texts were printed without --show-task-events.
			continue
		case table.Name == "periodic":
			// A period is measured among the sleeps of one waker, and the text lacks the flags that tell an interrupt.
			continue
		case table.Name == "counts":
			q.By, q.Filter = []string{"event", "common_pid", "cpu"}, `event != "context_switch"`
		case table.Name == "profile":
			// compareStacks covers the symbols.
			q.By = []string{"pid"}
		case name == "cycles-at-cs.data":
			// Nothing in this text tells the name that a thread had before its exec.
			q.By = []string{"pid"}
		}
		if got, want := rowsOf(t, ofText, q), rowsOf(t, ofRecording, q); len(got) != len(want) || len(missing(got, want)) > 0 {
			t.Errorf("%s has\n%q\nbut the recording has\n%q", q.Table, missing(got, want), missing(want, got))
		}
	}
}

// compareStacks passes over the names of frames that perf could not name: it prints no offset to call them by.
// It also names a return address that lies just past a function with no symbol after the function that follows.
// And only the binary shows that a function has overloads which were never sampled.
func compareStacks(t *testing.T, text, recording *model.Trace, inlined bool) {
	for e := range text.Events() {
		got, want := text.Frames(e.Stack()), recording.Frames(recording.Event(e.Row()).Stack())
		if inlined {
			// An inlined function that perf calls by the name of the one around it looks just like recursion.
			got, want = slices.Compact(got), slices.Compact(want)
		}
		// The perf that printed the references could not always unwind out of the kernel, or a JIT's code.
		if last := len(got) - 1; last < 0 || last < len(want) && got[last].Object == kernelObject && want[last].Object == kernelObject {
			want = want[:len(got)]
		}
		for i := range min(len(got), len(want)) {
			if got[i].Symbol == bareName(want[i].Symbol) || strings.HasPrefix(got[i].Symbol, "0x") || i > 0 && strings.Contains(want[i].Symbol, "+0x") {
				got[i].Symbol = want[i].Symbol
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("the stack at %d is\n%v\nbut the recording has\n%v", e.Time(), got, want)
		}
	}
}

func compareWithRecording(t *testing.T, script string) {
	stem, ending, _ := strings.Cut(filepath.Base(script), ".data.")
	text, recording := load(t, string(corpus.Read(t, script))), loadRecording(t, filepath.Join(filepath.Dir(script), stem+".data"))
	wantWarnings(t, text)
	compareTables(t, text, recording, stem+".data")
	if !strings.HasPrefix(ending, "script") {
		compareStacks(t, text, recording, strings.HasPrefix(ending, "inline"))
	}
}

func TestShippedFilesEqualPerfData(t *testing.T) {
	for _, name := range []string{"zstd.data", "group-read.data"} {
		compareWithRecording(t, corpus.Shipped(name+".script.txt.gz"))
	}
}

func TestCorpusEqualsPerfData(t *testing.T) {
	for _, ending := range []string{"script", "stacks", "inline"} {
		for _, script := range corpus.Glob(t, "*/*.data."+ending+".txt.gz") {
			t.Run(filepath.Base(filepath.Dir(script))+"/"+filepath.Base(script), func(t *testing.T) {
				t.Parallel()
				compareWithRecording(t, script)
			})
		}
	}
}
