package export

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracetui/internal/corpus"
	"tracetui/teval/query"
	"tracetui/ui/internal/export/parquet"
	"tracetui/ui/internal/view"
)

const shopWindow = 40 << 10

func hashed(path string) view.Source {
	source := view.Source{Path: path}
	source.Options.Hash = sha256.New()
	return source
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rowsIn returns some columns of a subfolder's rows, sorted.
func rowsIn(t *testing.T, dir, subfolder string, columns ...string) (rows []string) {
	for _, path := range must(filepath.Glob(filepath.Join(dir, subfolder, "*.parquet"))) {
		err := must(parquet.Open(path)).Each(columns, func(row []parquet.Value) bool {
			rows = append(rows, fmt.Sprint(row))
			return true
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	slices.Sort(rows)
	return rows
}

func checkSameRows(t *testing.T, want, got string) {
	t.Helper()
	times := []string{"trace", "start_ts", "stop_ts"}
	for subfolder, columns := range map[string][]string{
		"events/sched_switch": {"trace", "ts", "cpu", "prev_pid", "next_comm"}, "tables/counts": times, "tables/spans": times,
		"tables/off-cpu": times, "tables/syscalls": times, "tables/cputime": times, "tables/wakeup": append(times, "pid"),
	} {
		rows := rowsIn(t, want, subfolder, columns...)
		if diff := cmp.Diff(rows, rowsIn(t, got, subfolder, columns...)); diff != "" || rows == nil {
			t.Errorf("%s, of %d rows: %.1000s", subfolder, len(rows), diff)
		}
	}
}

func TestAFolderByWindowsHasEachRowOnce(t *testing.T) {
	ctx, path, atOnce, dir := t.Context(), corpus.Shipped("shop.dat"), t.TempDir(), t.TempDir()
	session := must(view.Open(ctx, hashed(path)))
	must(ToFolder(ctx, atOnce, session, query.Always))
	// It replaces a part that is there, and a later part adds nothing to it.
	part := query.Window{From: session.Info.Start + 1e6, To: session.Info.End - 1e6}
	must(ToFolder(ctx, dir, session, part))
	must(ToFolderByWindows(ctx, dir, hashed(path), shopWindow))
	must(ToFolder(ctx, dir, session, part))
	checkSameRows(t, atOnce, dir)

	// The first version had other names for its files.
	for _, file := range must(filepath.Glob(filepath.Join(dir, "*/*/*.parquet"))) {
		must(0, os.Rename(file, filepath.Join(filepath.Dir(file), "shop.dat-0123456789abcdef.parquet")))
	}
	must(ToFolderByWindows(ctx, dir, hashed(path), shopWindow))
	checkSameRows(t, atOnce, dir)
}
