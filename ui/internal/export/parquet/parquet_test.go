package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Groups of many sizes, with numbers of every width and runs of nulls, reach the corners of each encoding.
func TestDuckDBReadsEveryValue(t *testing.T) {
	if _, err := exec.LookPath("duckdb"); err != nil {
		t.Skip("duckdb is not installed")
	}
	path := filepath.Join(t.TempDir(), "a.parquet")
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	columns := []Column{{Name: "s"}, {Name: "i", Kind: Int64}, {Name: "u", Kind: Uint64}, {Name: "d", Kind: Double}, {Name: "l", Kind: Int64, List: true}}
	w, err := NewWriter(file, columns, "")
	random := rand.New(rand.NewPCG(1, 2))
	var want []string
	var group Group
	for width := range 65 {
		rows, nulls := []int{1, 2, 7, 8, 9, 127, 128, 129, 130, 1500}[width%10], []float64{0, 0.5, 0, 0.99, 0.01, 1, 0}[width%7]
		cells := make([][5]string, rows)
		group.Encode(columns, rows, func(values []Values) {
			for i := range rows * len(columns) {
				row, column := i/len(columns), i%len(columns)
				n := int64(random.Uint64()) >> (64 - max(width, 1))
				if width == 64 && row < 2 {
					n = []int64{math.MinInt64, math.MaxInt64}[row]
				}
				if random.Float64() < nulls {
					values[column].Null()
					cells[row][column] = "NULL"
				} else {
					cells[row][column] = add(&values[column], columns[column], n)
				}
			}
		})
		err = errors.Join(err, w.Write(&group))
		for _, row := range cells {
			want = append(want, strings.Join(row[:], "|"))
		}
	}
	if err := errors.Join(err, w.Close(), file.Close()); err != nil {
		t.Fatal(err)
	}
	// What DuckDB reads has been read back and written again, so that the reader is tested too.
	written, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	var again bytes.Buffer
	if err := errors.Join(written.Rewrite(t.Context(), &again, written.Columns), os.WriteFile(path, again.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	printed, err := exec.Command("duckdb", "-no-init", "-list", "-noheader", "-c", "from '"+filepath.ToSlash(path)+"'").CombinedOutput()
	got := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(printed), "\r", "")), "\n")
	if err != nil || len(got) != len(want) {
		t.Fatalf("%d rows of %d: %v\n%.500s", len(got), len(want), err, printed)
	}
	for row := range want {
		if got[row] != want[row] {
			t.Fatalf("row %d is %s, not %s", row, got[row], want[row])
		}
	}
}

// add makes a value of a number, and returns it as DuckDB prints it.
func add(values *Values, column Column, n int64) string {
	switch {
	case column.List:
		list := []int64{n, 1, -n}[:uint64(n)%4]
		values.Ints(list)
		return strings.ReplaceAll(fmt.Sprint(list), " ", ", ")
	case column.Kind == String:
		values.String(fmt.Sprint("é", n))
		return fmt.Sprint("é", n)
	case column.Kind == Double:
		values.Double(float64(n%1000) + 0.25)
		return fmt.Sprint(float64(n%1000) + 0.25)
	}
	values.Int(n)
	if column.Kind == Uint64 {
		return fmt.Sprint(uint64(n))
	}
	return fmt.Sprint(n)
}

func FuzzRead(f *testing.F) {
	columns := []Column{{Name: "s"}, {Name: "l", Kind: Int64, List: true}}
	var seed bytes.Buffer
	var group Group
	group.Encode(columns, 1, func(values []Values) {
		add(&values[0], columns[0], 3)
		add(&values[1], columns[1], 3)
	})
	w, err := NewWriter(&seed, columns, "note")
	if err := errors.Join(err, w.Write(&group), w.Close()); err != nil {
		f.Fatal(err)
	}
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		path := filepath.Join(t.TempDir(), "a.parquet")
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if file, err := Open(path); err == nil {
			file.Bounds("l")
			// Any error will do, but no panic.
			_ = file.Rewrite(t.Context(), io.Discard, columns)
		}
	})
}

func TestUndoDropsTheGroupsThatWereNotKept(t *testing.T) {
	var data bytes.Buffer
	columns := []Column{{Name: "n", Kind: Int64}}
	w, err := NewWriter(&data, columns, "")
	write := func(n int64) {
		var g Group
		g.Encode(columns, 1, func(values []Values) { values[0].Int(n) })
		err = errors.Join(err, w.Write(&g))
	}
	write(1)
	w.Keep()
	write(2)
	w.Undo()
	write(3)
	path := filepath.Join(t.TempDir(), "a.parquet")
	if err = errors.Join(err, w.Close(), os.WriteFile(path, data.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	file, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	var got []int64
	err = file.Each([]string{"n"}, func(row []Value) bool {
		got = append(got, row[0].Number)
		return true
	})
	if !slices.Equal(got, []int64{1, 3}) || file.Rows != 2 || err != nil {
		t.Errorf("%d rows: %v, %v", file.Rows, got, err)
	}
}
