package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tracetui/internal/corpus"
)

// calls is a trace in which thread 7 makes four system calls, two of them inside a slow request, and thread 8 makes one meanwhile.
func calls(t *testing.T) string {
	var text strings.Builder
	text.WriteString("# tracer: nop\n")
	at := func(pid, ms int, event string) {
		fmt.Fprintf(&text, "app-%d [00%d] 1.%03d000: %s\n", pid, pid-7, ms, event)
	}
	call := func(pid, ms, length, number, result int) {
		at(pid, ms, fmt.Sprintf("sys_enter: NR %d (0, 0, 0, 0, 0, 0)", number))
		at(pid, ms+length, fmt.Sprintf("sys_exit: NR %d = %d", number, result))
	}
	const read, write = 0, 1
	at(7, 0, "tracing_mark_write: B|7|request")
	call(7, 1, 1, read, 100)
	at(7, 3, "tracing_mark_write: E|7")
	at(7, 10, "tracing_mark_write: B|7|request")
	call(7, 11, 2, read, 300)
	call(8, 14, 1, read, 0)
	call(7, 20, 4, write, 50)
	at(7, 40, "tracing_mark_write: E|7")
	call(7, 40, 3, write, -4)
	return file(t, "calls.txt", []byte(text.String()))
}

// columns runs a command, and gives some columns of its CSV: rows end with a semicolon.
func columns(t *testing.T, names string, args ...string) string {
	t.Helper()
	header, rows := csvOf(t, args...)
	var text strings.Builder
	for _, row := range rows {
		var cells []string
		for name := range strings.SplitSeq(names, "|") {
			column := slices.Index(header, name)
			if column < 0 {
				t.Fatalf("%q: no %s among %q", args, name, header)
			}
			cells = append(cells, row[column])
		}
		text.WriteString(strings.Join(cells, " ") + ";")
	}
	return text.String()
}

func TestQuestions(t *testing.T) {
	trace := calls(t)
	for _, c := range []struct {
		flags         []string
		columns, want string
	}{
		{[]string{"--by", "syscall", "--value", "ret", "--filter", "ret > 0"}, "syscall|count|total|max", "read 2 400 300;write 1 50 50;"},
		{[]string{"--by", "none", "--value", "ret * 2 + 1", "--filter", "duration >= 2ms"}, "count|total|min", "3 695 -7;"},
		{[]string{"--by", "none", "--value", "100 / ret", "--filter", "value > 0"}, "count|total", "3 3.333333;"},
		{[]string{"--by", "none", "--value", "stop_ts - start_ts"}, "total", "11000000;"},
		{[]string{"--value", "ret", "--show", "instances", "--limit", "1"}, "value|duration_ns", "300 2000000;"},
		{[]string{"--by", "ret < 0,pid", "--sort", "pid,ret < 0"}, "ret < 0|pid|count", "0 7 3;1 7 1;0 8 1;"},
		{[]string{"--by", "bucket(start_ts, 10ms)"}, "bucket(start_ts, 10ms)|count|total_ns|p99_ns",
			"1000000000 1 1000000 1000000;1010000000 2 3000000 2000000;1020000000 1 4000000 4000000;1030000000 0 0 ;1040000000 1 3000000 3000000;"},
		{[]string{"--by", "bucket(start_ts, 20ms),syscall"}, "syscall|count", "read 3;read 0;read 0;write 0;write 1;write 1;"},
		{[]string{"--by", "bucket(start_ts, 10ms)", "--from", "1.025", "--to", "1.035"}, "count", "0;0;"},
		{[]string{"--by", "bucket(start_ts, 10ms)", "--having", "count == 0"}, "bucket(start_ts, 10ms)", "1030000000;"},
		{[]string{"--by", "syscall", "--having", "count > 2"}, "syscall|count|p50_ns", "read 3 1000000;"},
		{[]string{"--by", "syscall", "--having", "max / min < 2", "--show", "instances"}, "duration_ns", "4000000;3000000;"},
		{[]string{"--by", "none", "--within", "spans"}, "count|total_ns", "3 7000000;"},
		{[]string{"--by", "syscall", "--within", "spans", "--within-if", "duration > 10ms"}, "syscall|total_ns", "write 4000000;read 2000000;"},
		{[]string{"--by", "trace"}, "trace|count", trace + " 5;"},
	} {
		if got := columns(t, c.columns, append([]string{"table", trace, "syscalls", "--arch", "x86_64"}, c.flags...)...); got != c.want {
			t.Errorf("%q\ngave %s\nwant %s", c.flags, got, c.want)
		}
	}
	if got := columns(t, "count|total", "table", trace, "counts", "--event", "sys_exit", "--value", "ret * 512"); got != "5 228352;" {
		t.Errorf("446 * 512 is not %s", got)
	}
}

func TestQuestionsSayWhatTheyLeaveOut(t *testing.T) {
	trace := calls(t)
	for warning, flags := range map[string][]string{
		"1 instance left out, for which 1 / ret has no value": {"--value", "1 / ret"},
		"empty buckets are left out":                          {"--by", "bucket(start_ts, 10ns)"},
	} {
		if o := run(append([]string{"table", trace, "syscalls"}, flags...)...); o.status != exitDone || !strings.Contains(o.stderr, warning) {
			t.Errorf("%q: status %d and errors %q", flags, o.status, o.stderr)
		}
	}
}

func TestBadQuestions(t *testing.T) {
	for command, why := range map[string]string{
		"--value comm":                   "comm is not a number",
		"--value duration+pid":           "the units do not fit",
		"--by bucket(strat_ts,1ms)":      "did you mean start_ts? (column 8)",
		"--having count>1ms":             "the units do not fit",
		"--having cuont>1":               "did you mean count?",
		"--within span":                  "did you mean spans?",
		"--within-if pid>1":              "goes with --within",
		"--within runtime --within-if x": "within runtime: unknown key",
	} {
		run(line("table PERF wakeup "+command)...).refused(t, exitUsage, why)
	}
	if o := run(line("table PERF wakeup --within block")...); o.status != exitFailure || !strings.Contains(o.stderr, "block needs") {
		t.Errorf("status %d and errors %q", o.status, o.stderr)
	}
}

func TestBucketsAreCharted(t *testing.T) {
	printed := output(t, "table", calls(t), "syscalls", "--by", "bucket(start_ts, 10ms)")
	for _, want := range []string{"count in each 10.0 ms", "2 │        ████████\n", "0 │████████████████████████        ████████\n", "p99 in each", "└1.00"} {
		if !strings.Contains(printed, want) {
			t.Errorf("no %q in\n%s", want, printed)
		}
	}
}

func TestHavingTestsAComparison(t *testing.T) {
	before, after := file(t, "old", oneRun("hog", 1000, "x")), file(t, "new", oneRun("hog", 1500, "x"))
	for having, want := range map[string]string{"max_change_percent > 40": "hog;", "max_change_percent > 60": ""} {
		if got := columns(t, "comm", "table", after, "runtime", "--baseline", before, "--having", having); got != want {
			t.Errorf("%s gives %q", having, got)
		}
	}
}

func TestSeveralTraces(t *testing.T) {
	a, b, c := file(t, "a", oneRun("hog", 100, "x")), file(t, "b", oneRun("hog", 700, "x")), file(t, "c", oneRun("cat", 400, "x"))
	for _, k := range []struct{ flags, columns, want string }{
		{"", "comm|count|total_ns|p50_ns|p99_ns|max_ts", "hog 2 800000 100000 700000 1000700000;cat 1 400000 400000 400000 1000400000;"},
		{"--by none", "count|avg_ns|stddev_ns|p50_ns", "3 400000 300000 400000;"},
		{"--by trace --limit 2", "trace|max_ns", b + " 700000;" + c + " 400000;"},
		{"--having count>1", "comm", "hog;"},
		{"--show instances --limit 2", "trace|duration_ns", b + " 700000;" + c + " 400000;"},
		{"--show histogram", "count", "1;0;1;1;"},
	} {
		if got := columns(t, k.columns, append([]string{"table", a, b, c, "runtime"}, strings.Fields(k.flags)...)...); got != k.want {
			t.Errorf("%s\ngave %s\nwant %s", k.flags, got, k.want)
		}
	}
	if got := columns(t, "count|total_ns", "delta", a, b, "--start", "print", "--stop", "print"); got != "2 2000;" {
		t.Errorf("delta gave %s", got)
	}
	run("table", a, b).refused(t, exitUsage, "name the table after the files")
	run("table", a, b, "runtime", "--show", "explain").refused(t, exitUsage, "not as explain")
	run("table", a, b, "runtime", "-o", b).refused(t, exitFailure, "")
}

func TestPoolingATraceWithItselfKeepsItsFigures(t *testing.T) {
	for _, c := range []struct{ path, table, names string }{
		{perfData, "wakeup", "comm|min_ns|avg_ns|p90_ns|p999_ns|min_ts|max_ts"},
		{corpus.Shipped("zstd.data"), "profile", "comm|self_percent|inclusive_percent"},
	} {
		flags := []string{c.table, "--by", "comm", "--sort", "comm"}
		once := columns(t, c.names, append([]string{"table", c.path}, flags...)...)
		twice := columns(t, c.names, append([]string{"table", c.path, c.path}, flags...)...)
		if once != twice {
			t.Errorf("%s\nonce  %s\ntwice %s", c.table, once, twice)
		}
	}
}

func TestABadFileDoesNotLoseTheRest(t *testing.T) {
	good, missing := file(t, "good", oneRun("hog", 100, "x")), filepath.Join(t.TempDir(), "missing")
	o := run("table", missing, good, flow, tsc, os.DevNull, good, "runtime", "--format", "csv")
	if o.status != exitFailure || !strings.Contains(o.stdout, "hog,2,200000") || strings.Count(o.stderr, "left out") != 4 || !strings.Contains(o.stderr, "4 of 6 files") {
		t.Errorf("status %d, output %q and errors %q", o.status, o.stdout, o.stderr)
	}
	if o := run("table", good, good, "runtime", "--by", "nothing"); o.status != exitUsage || o.stdout != "" {
		t.Errorf("status %d and errors %q", o.status, o.stderr)
	}
}
