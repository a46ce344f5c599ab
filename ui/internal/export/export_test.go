package export

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tracetui/teval/sheet"
	"tracetui/ui/internal/view"
)

// counting has rows whose durations count up from a number.
func counting(from, rows int, name string) *view.Report {
	return &view.Report{Sheet: sheet.Sheet{
		Columns: []sheet.Column{{Name: "name", Key: true}, {Name: "total", Unit: sheet.Duration}, {Name: "pid", Unit: sheet.ID}}, Rows: rows,
		Cell: func(id, column int) sheet.Cell {
			return [...]sheet.Cell{sheet.TextCell(name), sheet.NumberCell(from + id), {}}[column]
		},
	}}
}

func TestCells(t *testing.T) {
	for options, want := range map[Options]string{
		{Format: CSV}:                    "name,total_ns,pid\n\"'\r=\"\"é\",-1500,\n",
		{Format: CSV, Terminal: true}:    "name,total_ns,pid\n\"'\\r=\"\"é\",-1500,\n",
		{Format: "json"}:                 "[\n" + `{"name":"\r=\"é","total_ns":-1500,"pid":null}` + "\n]\n",
		{Format: "json", Terminal: true}: "[\n" + `{"name":"\\r=\"é","total_ns":-1500,"pid":null}` + "\n]\n",
		{Format: Text}:                   "name      total\n\\r=\"é  -1.50 µs\n",
		{Format: Text, ASCII: true}:      "name      total\n\\r=\"?  -1.50 us\n",
	} {
		var got strings.Builder
		if err := Write(t.Context(), &got, counting(-1500, 1, "\r=\"é"), options); err != nil || got.String() != want {
			t.Errorf("%+v: %q, %v; want %q", options, &got, err, want)
		}
	}
}

func TestPartsKeepRowsInOrder(t *testing.T) {
	const rows = 10_000
	var out strings.Builder
	first, second := counting(0, rows, "a"), counting(rows, rows, "a")
	first.Next = func() *view.Report { return second }
	second.Next = func() *view.Report { return counting(0, 0, "a") }
	err := Write(t.Context(), &out, first, Options{Format: "json"})
	var objects []struct {
		Total int `json:"total_ns"`
	}
	if err := errors.Join(err, json.Unmarshal([]byte(out.String()), &objects)); err != nil || len(objects) != 2*rows {
		t.Fatalf("%d rows: %v", len(objects), err)
	}
	for i, object := range objects {
		if object.Total != i {
			t.Fatalf("row %d came as number %d", object.Total, i)
		}
	}
}

func TestWritingCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r := counting(0, 1<<30, "a")
	r.Sheet.Cell = func(int, int) sheet.Cell { cancel(); return sheet.Cell{} }
	if err := Write(ctx, io.Discard, r, Options{Format: CSV}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func writing(text string, failure error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, failure)
	}
}

func TestAFileAppearsWholeOrNotAtAll(t *testing.T) {
	dir, failure := t.TempDir(), errors.New("the disk is full")
	path := filepath.Join(dir, "a.csv")
	for _, step := range []struct {
		text, want string
		failure    error
		files      int
	}{{"half", "", failure, 0}, {"first", "first", nil, 1}, {"half", "first", failure, 1}, {"second", "second", nil, 1}} {
		err := Text.ToFile(path, nil, writing(step.text, step.failure))
		got, _ := os.ReadFile(path)
		if files, _ := os.ReadDir(dir); !errors.Is(err, step.failure) || string(got) != step.want || len(files) != step.files {
			t.Errorf("%+v: error %v, %q among %v", step, err, got, files)
		}
	}
}
