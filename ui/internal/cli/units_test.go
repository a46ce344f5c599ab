package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// figures returns some columns of each row, with a space between the columns and a comma between the rows.
func figures(t *testing.T, columns string, args ...string) string {
	t.Helper()
	header, rows := csvOf(t, args...)
	var lines []string
	for _, row := range rows {
		var cells []string
		for name := range strings.FieldsSeq(columns) {
			cells = append(cells, row[slices.Index(header, name)])
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return strings.Join(lines, ",")
}

func wantFigures(t *testing.T, want, columns string, args ...string) {
	t.Helper()
	if got := figures(t, columns, args...); got != want {
		t.Errorf("%q: %s is %s, not %s", args, columns, got, want)
	}
}

func oneSample(t *testing.T, periodAndEvent string) string {
	return file(t, "samples.txt", []byte("app 7 [000] 1.000001: "+periodAndEvent+": 4005d0 work+0x10 (/app)\n"))
}

func TestPeriodsOfDifferentEventsAreNeverAddedOrCompared(t *testing.T) {
	cycles, both := oneSample(t, "500 cycles"), file(t, "both.txt", []byte(twoEvents))
	for _, other := range []string{"7 page-faults", "7 instructions", "cycles", "7 cpu/event=0x3c,umask=0x1/"} {
		other := oneSample(t, other)
		for _, view := range []string{"profile --by none", "profile --show instances", "profile --value period --show histogram", "counts --value period --by none"} {
			if o := run(append([]string{"table", cycles, other}, strings.Fields(view)...)...); o.status != exitFailure || !strings.Contains(o.stderr, "cannot be added") {
				t.Errorf("%s: status %d: %s", view, o.status, o.stderr)
			}
		}
		run("table", cycles, "profile", "--baseline", other).refused(t, exitUsage, "cannot be added or compared")
		run("table", cycles, "profile", "--baseline", other, "--show", "flame").refused(t, exitUsage, "cannot be added or compared")
		wantFigures(t, "profile ,counts 1", "table base_count", cycles, "--baseline", other)
	}
	for _, alike := range []string{"cycles:P", "cpu-cycles", "cycles/period=7/u", "cpu_core/cycles/P", "cpu/cpu-cycles,freq=99/"} {
		wantFigures(t, "507", "self", "table", cycles, oneSample(t, "7 "+alike), "profile", "--by", "none")
	}
	// The other trace gives the same event, though it is not that trace's default.
	faults := oneSample(t, "7 page-faults")
	wantFigures(t, "8", "self", "table", faults, both, "profile", "--by", "none")
	wantFigures(t, "7 1", "self base_self", "table", faults, "profile", "--by", "none", "--baseline", both)

	wantFigures(t, "cycles 4000,page-faults 1", "event total", "table", both, "counts", "--value", "period")
	wantFigures(t, "4000", "total", "table", both, "counts", "--value", "period", "--by", "none", "--filter", `event == "cycles"`)
	run("table", both, "counts", "--value", "period * 2", "--by", "comm").refused(t, exitUsage, "cycles and page-faults")
	run("table", both, "counts", "--value", "period", "--show", "histogram").refused(t, exitUsage, "cycles and page-faults")
}

func TestTicksOfDifferentClocksAreNeverAddedOrCompared(t *testing.T) {
	ticks := file(t, "ticks.txt", []byte(strings.ReplaceAll(string(oneRun("a", 10, "x")), " 1.", " 1")))
	run("table", tsc, "runtime", "--baseline", ticks).refused(t, exitUsage, "x86-tsc")
	run("findings", file(t, "a.txt", oneRun("a", 10, "x")), "--baseline", ticks).refused(t, exitUsage, "ticks")
	for _, show := range []string{"stats", "instances"} {
		if o := run("table", tsc, ticks, "runtime", "--show", show); o.status != exitFailure || !strings.Contains(o.stderr, "x86-tsc") {
			t.Errorf("%s: status %d: %s", show, o.status, o.stderr)
		}
	}
}

// slicesOf is JSON with a slice of 400 ns for each value of the argument v, and a counter c of the same values.
func slicesOf(t *testing.T, values ...string) string {
	var events []string
	for i, v := range values {
		events = append(events, fmt.Sprintf(`{"ph":"X","name":"f","pid":1,"tid":1,"ts":%d,"dur":0.4,"args":{"v":%s}},{"ph":"C","name":"c","pid":1,"ts":%[1]d,"args":{"value":%[2]s}}`, i, v))
	}
	return file(t, "a.json", []byte("["+strings.Join(events, ",")+"]"))
}

func TestOnlyTheResultOfAValueIsRounded(t *testing.T) {
	short := slicesOf(t, slices.Repeat([]string{"2e-8"}, 1000)...)
	for value, want := range map[string]string{
		"duration / 1s":         "0.0004 0.0000004",
		"duration / 7s":         "0.0000571429 0.0000000571429",
		"duration / 1000":       "400 0",
		"-(duration * 0.001)":   "-400 0",
		"duration / 3 * 3":      "400000 400",
		"duration / 1000 / 1us": "0.4 0.0004",
		"start.v":               "0.00002 0.00000002",
		"duration / 3 == 133":   "1000 1",
	} {
		wantFigures(t, want, "total max", "table", short, "spans", "--by", "none", "--value", value)
	}
	for _, value := range []string{"v", "c"} {
		wantFigures(t, "0.00002 0.00000002", "total max", "table", short, "counts", "--by", "none", "--value", value)
	}
	if folded := output(t, "table", short, "spans", "--value", "duration / 1s", "--format", "folded"); folded != "f 0.0004\n" {
		t.Errorf("folded is %q", folded)
	}
	// In millionths, this total would not fit.
	wantFigures(t, "20000000000001", "total", "table", slicesOf(t, "10000000000000.5", "10000000000000.5"), "spans", "--value", "start.v")
}

func TestValuesOfDifferentScalesAreBroughtToOne(t *testing.T) {
	whole, half, tiny := slicesOf(t, "2", "4"), slicesOf(t, "1.5"), slicesOf(t, "1e-9")
	for _, table := range [][]string{{"spans", "--value", "start.v"}, {"counts", "--value", "v"}, {"counts", "--value", "c"}} {
		table = append(table, "--by", "none")
		wantFigures(t, "6 1.5 300.00", "total base_total total_change_percent", append([]string{"table", whole, "--baseline", half}, table...)...)
		wantFigures(t, "7.5 0.000000001 4 1.5", "total min max p50", append([]string{"table", whole, half, tiny}, table...)...)
		wantFigures(t, "4,2,1.5,0.000000001", "value", slices.Concat([]string{"table", tiny, whole, half}, table, []string{"--show", "instances"})...)
	}
}

func TestATotalThatCannotBeToldIsEmpty(t *testing.T) {
	huge := slicesOf(t, "900000000000000000")
	wantFigures(t, " 8100000000000000000", "total max", "table", huge, huge, "spans", "--value", "start.v * 9")
	// Only one of these has the switches that tell a span's time on a CPU.
	scheduled, bare := file(t, "a.txt", oneRun("a", 10, "x")), file(t, "b.txt", markers("a", 1, "B|7|x", "E|7"))
	wantFigures(t, "2 2000", "count on_cpu_ns", "table", scheduled, scheduled, "spans")
	wantFigures(t, "2 ", "count on_cpu_ns", "table", scheduled, bare, "spans")
}

func TestBucketsOfABaselineCountFromItsStart(t *testing.T) {
	now, later := file(t, "a.txt", oneRun("a", 30, "x")), file(t, "b.txt", []byte(strings.ReplaceAll(string(oneRun("a", 10, "x")), " 1.", " 77.")))
	wantFigures(t, "30000 10000", "max_ns base_max_ns", "table", now, "runtime", "--by", "bucket(start_ts, 1ms)", "--baseline", later)
}

func TestBucketsCutTheStretchesOfAState(t *testing.T) {
	const by = "bucket(start_ts, 10us)"
	wantFigures(t, "10000 0,10000 0,5000 1", "on_cpu_ns switches", "table", file(t, "a.txt", oneRun("a", 25, "x")), "cputime", "--by", by, "--filter", "pid == 7")
	// Each whole bucket holds the time of four CPUs, and what a window of the same times holds.
	const second = "start_ts >= 59.7 && start_ts < 59.8"
	wantFigures(t, "400000000", "total_ns", "table", shop, "cpu-share", "--by", "bucket(start_ts, 100ms)", "--filter", second, "--having", "count > 0")
	const columns = "on_cpu_ns irq_ns net_ns syscall_ns runnable_ns sleep_ns switches migrations"
	wantFigures(t, figures(t, columns, "table", shop, "cputime", "--by", "none", "--from", "59.7", "--to", "59.8"),
		columns, "table", shop, "cputime", "--by", "bucket(start_ts, 100ms)", "--filter", second, "--having", "switches > 0")
	run("table", shop, "cputime", "--by", "bucket(start_ts, 1ns)").refused(t, exitUsage, "use wider ones")
}

func TestSilencesAreNeverMissedForBeingMany(t *testing.T) {
	const by = "bucket(start_ts, 1ns)"
	for _, args := range [][]string{{shop}, {shop, shop}, {shop, "--baseline", shop}} {
		args = slices.Concat([]string{"table"}, args, []string{"wakeup", "--by", by, "--having", "count == 0"})
		if o := run(args...); o.status != exitUsage || !strings.Contains(o.stderr, "--having would keep") {
			t.Errorf("%q: status %d: %s", args, o.status, o.stderr)
		}
	}
	wantFigures(t, "31529793", "max_ns", "table", shop, "wakeup", "--by", by, "--having", "max > 31ms")
}

func TestWhatATimelineNamesTwiceIsListedOnce(t *testing.T) {
	once := output(t, "timeline", shop, "--task", "audio", "--cpu", "0", "--lane", "sched_switch.next_pid")
	if output(t, "timeline", shop, "--task", "audio", "--task", "192", "--cpu", "0,0", "--lane", "sched_switch.next_pid", "--lane", "sched_switch.next_pid") != once {
		t.Error("rows are doubled")
	}
}

func TestSizesAreRefusedBeforeATraceIsLoaded(t *testing.T) {
	for _, args := range [][]string{
		{"events", "--filter", strings.Repeat("pid+", 30_000) + "1 > 0"},
		{"events", "--filter", strings.Repeat("a>0||", 30_000) + "a>0"},
		{"events", "--filter", `comm =~ "` + strings.Repeat("a{1000}", 100) + `"`},
		{"events", "--fields", strings.Repeat("a,", 5000) + "a"},
		{"table", "--by", strings.Repeat("a,", 64) + "a"},
		{"table", "--sort", strings.Repeat("a,", 64) + "a"},
		{"delta", "--key", "buf/" + strings.Repeat("a{1000}", 100) + "/"},
		{"timeline", "--cpu", strings.Repeat("0,", 5000) + "0"},
	} {
		run(append(args, "missing.dat")...).refused(t, exitUsage, args[1]+": ")
	}
}
