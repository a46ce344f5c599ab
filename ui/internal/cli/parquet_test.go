package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracetui/internal/corpus"
)

// duck returns the header and the rows of a query, in which DIR stands for a folder. It skips the test without DuckDB.
func duck(t *testing.T, dir, query string) [][]string {
	t.Helper()
	if _, err := exec.LookPath("duckdb"); err != nil {
		t.Skip("duckdb is not installed")
	}
	query = strings.ReplaceAll(query, "DIR", filepath.ToSlash(dir))
	printed, err := exec.CommandContext(t.Context(), "duckdb", "-no-init", "-csv", "-nullvalue", "", "-c", query).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", query, err, printed)
	}
	return parseCSV(t, string(printed))
}

func wantRows(t *testing.T, got [][]string, want ...string) {
	t.Helper()
	var lines []string
	for _, row := range got[1:] {
		lines = append(lines, strings.Join(row, ","))
	}
	if diff := cmp.Diff(want, lines); diff != "" {
		t.Errorf("%v (-want +got):\n%s", got[0], diff)
	}
}

func filesUnder(t *testing.T, dir string) (paths []string) {
	t.Helper()
	must(t, filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func TestParquetHoldsWhatCSVHolds(t *testing.T) {
	dir := t.TempDir()
	for _, command := range []string{
		"SHOP", "info SHOP", "table SHOP", "events SHOP --fields prev_pid", "table SHOP wakeup", "table TSC wakeup", "table SHOP syscalls --show instances",
		"table SHOP wakeup --filter pid==-5", "table SHOP wakeup --show heatmap", "table FLOW functions --show flame", "timeline SHOP --task audio", "records PERF",
	} {
		output(t, line(command+" -o "+filepath.Join(dir, "a.parquet"))...)
		want := parseCSV(t, output(t, line(command+" --format csv")...))
		for _, row := range want {
			for i := range row {
				row[i] = strings.TrimPrefix(row[i], "'") // what keeps a spreadsheet from running it
			}
		}
		if diff := cmp.Diff(want, duck(t, dir, "from 'DIR/a.parquet'")); diff != "" {
			t.Errorf("%s (-CSV +Parquet):\n%.2000s", command, diff)
		}
	}
}

func TestParquetColumnsAreTyped(t *testing.T) {
	dir := t.TempDir()
	output(t, line("table SHOP wakeup --show histogram -o "+filepath.Join(dir, "a.parquet"))...)
	wantRows(t, duck(t, dir, "select column_name, column_type from (describe from 'DIR/a.parquet')"),
		"low_ns,BIGINT", "high_ns,BIGINT", "count,BIGINT", "cumulative_percent,DOUBLE")
	wantRows(t, duck(t, dir, "select max(cumulative_percent) from 'DIR/a.parquet'"), "100.0")
}

func TestExportAgreesWithTheReferenceTools(t *testing.T) {
	dir := t.TempDir()
	output(t, "export", shop, lost, "-o", dir)
	reference := filepath.ToSlash(corpus.Shipped("shop.dat.wakeup.csv"))
	got := duck(t, dir, "select pid, count(*) n, sum(duration_ns) total, max(duration_ns) worst from 'DIR/tables/wakeup/*.parquet' where trace = '"+shop+"' group by pid order by pid")
	want := duck(t, dir, "select pid, sum(count) n, sum(total_ns) total, max(max_ns) worst from '"+reference+"' group by pid order by pid")
	if diff := cmp.Diff(want, got); diff != "" || len(got) < 10 {
		t.Errorf("(-reference +export):\n%s", diff)
	}
	// These are the first sched_switch and sys_enter of trace-cmd's report.
	wantRows(t, duck(t, dir, "select ts, cpu, common_comm, prev_state, prev_state_raw, next_comm from 'DIR/events/sched_switch/shop*.parquet' limit 1"),
		"59626466961,1,trace-cmd,D,2,swapper/1")
	wantRows(t, duck(t, dir, "select id, args[4], len(args) from 'DIR/events/sys_enter/lost*.parquet' limit 1"), "59,7,6")
	wantRows(t, duck(t, dir, "select count(*) from read_parquet('DIR/events/*/shop*.parquet', union_by_name = true)"), "23029")
}

func TestEveryTraceGivesATableTheSameSchema(t *testing.T) {
	dir := t.TempDir()
	output(t, "export", shop, lost, tsc, perfData, flow, corpus.Shipped("s390x-mixed.dat"), corpus.Shipped("calls.htdump"), corpus.Shipped("zstd.data"),
		file(t, "a.txt", oneRun("a", 10, "span")), "-o", dir)
	wantRows(t, duck(t, dir, `
		select parse_path(file_name)[-2] as folder, list(distinct columns) from (
			select file_name, string_agg(concat_ws(' ', name, type, converted_type), ', ') as columns from parquet_schema('DIR/tables/*/*.parquet') group by 1
		) group by folder having count(distinct columns) > 1 union all select 'end', null`), "end,")
	wantRows(t, duck(t, dir, "select distinct trace from 'DIR/ticks/tables/wakeup/*.parquet' where duration_ticks > 0"), tsc)
}

func TestExportsRunSideBySide(t *testing.T) {
	dir, shared := t.TempDir(), file(t, "shared.txt", oneRun("shared", 1000, "x"))
	var all sync.WaitGroup
	for i := range 6 {
		own := file(t, "own.txt", oneRun("own", 10+i, "x"))
		all.Go(func() {
			if o := run("export", own, shared, "-o", dir); o.status != exitDone {
				t.Error(o.stderr)
			}
		})
	}
	all.Wait()
	if slices.ContainsFunc(filesUnder(t, dir), func(path string) bool { return filepath.Ext(path) != ".parquet" }) {
		t.Error("a temporary file is left among", filesUnder(t, dir))
	}
	wantRows(t, duck(t, dir, "select count(*), sum(duration_ns) from 'DIR/tables/runtime/*.parquet'"), fmt.Sprint("7,", (1000+10+11+12+13+14+15)*1000))
	wantRows(t, duck(t, dir, "select count(distinct trace) from 'DIR/tables/runtime/*.parquet'"), "7")
}

func TestABadTraceDoesNotLoseTheRest(t *testing.T) {
	dir, junk := t.TempDir(), file(t, "junk", []byte{1, 2, 3})
	o := run("export", junk, "missing.dat", file(t, "a.txt", oneRun("a", 10, "x")), "-o", dir)
	for _, want := range []string{junk, "missing.dat", "2 of 3 traces"} {
		if o.status != exitFailure || !strings.Contains(o.stderr, want) {
			t.Errorf("status %d and errors %q lack %q", o.status, o.stderr, want)
		}
	}
	wantRows(t, duck(t, dir, "select comm from 'DIR/tables/runtime/*.parquet'"), "a")
}

func TestNamesFromATraceStayInTheFolder(t *testing.T) {
	dir := t.TempDir()
	trace := "# tracer: nop\na\xff-7 [000] 1.000000: _odd: cpu=5 trace=x TS=18446744073709551615\na\xff-7 [000] 1.000001: _ODD: n=-9223372036854775808\n"
	output(t, "export", file(t, "_a b=c*.txt", []byte(trace)), "-o", dir)
	for _, path := range filesUnder(t, dir) {
		for part := range strings.SplitSeq(filepath.ToSlash(path[len(dir)+1:]), "/") {
			if strings.ContainsAny(part, " =*") || strings.ContainsAny(part[:1], "._") {
				t.Errorf("Spark or a shell would stumble over %s", path)
			}
		}
	}
	wantRows(t, duck(t, dir, `select common_comm, cpu, "field.cpu", "field.trace", TS_ from 'DIR/events/x_odd/*.parquet'`), "a\uFFFD,0,5,x,18446744073709551615")
	wantRows(t, duck(t, dir, `select event, n from 'DIR/events/x_ODD-2/*.parquet'`), "_ODD,-9223372036854775808")
}

func TestExportIsRefused(t *testing.T) {
	run("export", shop).refused(t, exitUsage, "-o DIR")
	run("export", "-o", t.TempDir()).refused(t, exitUsage, "FILE...")
	run("export", shop, "-o", t.TempDir(), "--format", "csv").refused(t, exitUsage, "only Parquet")
	run("export", shop, "-o", shop).refused(t, exitFailure, shop)
}
