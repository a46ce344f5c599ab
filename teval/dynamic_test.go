package teval_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tracetui/teval"
)

func cells(list ...teval.Cell) []teval.Cell { return list }

func columns(list ...teval.Column) []teval.Column { return list }

var (
	commColumn    = teval.Column{Name: "comm", Kind: teval.KindString}
	pidColumn     = teval.Column{Name: "pid", Kind: teval.KindInt}
	addressColumn = teval.Column{Name: "address", Kind: teval.KindUint}
	latencyColumn = teval.Column{Name: "latency", Kind: teval.KindSample}

	taskSchema = teval.Schema{Keys: columns(commColumn, pidColumn), Values: columns(addressColumn, latencyColumn)}
)

type task struct {
	comm    string
	pid     int64
	address uint64
	latency int64
}

// taskTable inserts the tasks at times 0, 1, 2...
func taskTable(t failer, tasks ...task) *teval.DynamicTable {
	table, err := teval.NewDynamicTable(taskSchema)
	want(t, "NewDynamicTable", err, nil)
	for ts, task := range tasks {
		want(t, "Insert", table.Insert(
			cells(teval.String(task.comm), teval.Int(task.pid)),
			cells(teval.Uint(task.address), teval.Sample(task.latency, int64(ts)))), nil)
	}
	return table
}

func pidsBy(t failer, table *teval.DynamicTable, names ...string) (pids []int64) {
	var levels []teval.Order[teval.Key, teval.Record]
	for _, name := range names {
		level, err := table.By(name)
		want(t, "By", err, nil)
		levels = append(levels, level)
	}
	for row := range table.Sorted(levels...) {
		pids = append(pids, row.Key().Cell(1).Int())
	}
	return pids
}

func wantSchemaError(t failer, err error, detail string) {
	t.Helper()
	if !errors.Is(err, teval.ErrSchema) || !strings.HasSuffix(err.Error(), detail) {
		t.Fatalf("error = %v, want ErrSchema with %q", err, detail)
	}
}

func TestDynamicRows(t *testing.T) {
	table := taskTable(t, task{"sh", 1, 10, 7}, task{"sh", 2, 20, 1}, task{"sh", 1, 30, 3})
	key := cells(teval.String("sh"), teval.Int(1))
	row, found, err := table.Query(key...)
	want(t, "found", found && err == nil, true)
	want(t, "hits", row.Hits(), 2)
	want(t, "address", row.Value.Cell(0), teval.Uint(30))
	want(t, "address statistics", row.Value.Stats(0), teval.Stats{})
	want(t, "time of the last sample", row.Value.Cell(1).Time(), 2)
	want(t, "latency statistics", figuresOf(row.Value.Stats(1)), figures{2, 10, 5, 3, 2, 7, 0})

	for _, present := range []bool{true, false} {
		removed, err := table.Remove(key...)
		want(t, "error", err, nil)
		want(t, "removed", removed, present)
	}
	for row := range table.All() {
		wantSlice(t, "remaining key", row.Key().Cells(), cells(teval.String("sh"), teval.Int(2)))
	}
	want(t, "Len", table.Len(), 1)
}

func TestDynamicSorting(t *testing.T) {
	table := taskTable(t, task{"b", 3, math.MaxUint64, 0}, task{"b", 1, 5, 0}, task{"aa", 2, 1, 0})
	wantSlice(t, "by comm and pid", pidsBy(t, table, "comm", "pid"), []int64{2, 1, 3})
	wantSlice(t, "by address", pidsBy(t, table, "address"), []int64{2, 1, 3})
	_, err := table.By("cpu")
	wantSchemaError(t, err, `no column is named "cpu"`)
}

func TestCellsThatDoNotFit(t *testing.T) {
	table := taskTable(t)
	key, values := cells(teval.String("sh"), teval.Int(1)), cells(teval.Uint(0), teval.Sample(1, 1))
	wantSchemaError(t, table.Insert(key[:1], values), "got 1 keys, want 2")
	wantSchemaError(t, table.Insert(key, nil), "got 0 values, want 2")
	wantSchemaError(t, table.Insert(values, values), `key "comm": got uint, want string`)
	wantSchemaError(t, table.Insert(key, cells(teval.Uint(0), teval.Int(1))), `value "latency": got int, want sample`)
	_, _, err := table.Query()
	wantSchemaError(t, err, "got 0 keys, want 2")
	_, err = table.Remove()
	wantSchemaError(t, err, "got 0 keys, want 2")
	_, err = taskSchema.Key()
	wantSchemaError(t, err, "got 0 keys, want 2")
	_, err = teval.Schema{Keys: columns(latencyColumn)}.Key(teval.Sample(1, 1))
	wantSchemaError(t, err, "cannot be a sample")
	want(t, "Len", table.Len(), 0)
}

func TestUnusableSchemas(t *testing.T) {
	for detail, schema := range map[string]teval.Schema{
		"no key columns":                   {Values: columns(pidColumn)},
		"a column has no name":             {Keys: columns(teval.Column{})},
		`two columns are named "pid"`:      {Keys: columns(pidColumn), Values: columns(pidColumn)},
		`key "latency" cannot be a sample`: {Keys: columns(latencyColumn)},
		`column "x" has unknown Kind(9)`:   {Keys: columns(teval.Column{Name: "x", Kind: 9})},
	} {
		_, err := teval.NewDynamicTable(schema)
		wantSchemaError(t, err, detail)
	}
}

func TestTableKeepsItsOwnSchema(t *testing.T) {
	schema := teval.Schema{Keys: columns(pidColumn)}
	table, err := teval.NewDynamicTable(schema)
	want(t, "NewDynamicTable", err, nil)
	schema.Keys[0] = commColumn
	want(t, "Insert", table.Insert(cells(teval.Int(1)), nil), nil)
}

func TestCellText(t *testing.T) {
	want(t, "int", teval.Int(-1).String(), "-1")
	want(t, "uint", teval.Uint(math.MaxUint64).String(), "18446744073709551615")
	want(t, "sample", teval.Sample(4, 9).String(), "4")
}

func TestKeysRoundTrip(t *testing.T) {
	anyKeyCell := rapid.OneOf(rapid.Map(anyInt64, teval.Int), rapid.Map(rapid.Uint64(), teval.Uint), rapid.Map(rapid.String(), teval.String))
	check(t, func(t *rapid.T) {
		tuple := rapid.SliceOfN(anyKeyCell, 1, 20).Draw(t, "cells")
		var schema teval.Schema
		for _, cell := range tuple {
			schema.Keys = append(schema.Keys, teval.Column{Kind: cell.Kind()})
		}
		key, err := schema.Key(tuple...)
		want(t, "error", err, nil)
		wantSlice(t, "Cells", key.Cells(), tuple)
		for i, cell := range tuple {
			want(t, "Cell", key.Cell(i), cell)
		}
	})
}
