package cli

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracetui/internal/corpus"
)

const statsColumns = "count,total_ns,min_ns,max_ns,avg_ns,stddev_ns,p50_ns,p90_ns,p99_ns,p999_ns,min_ts,max_ts"

func TestEveryViewInEveryFormat(t *testing.T) {
	const delta = "delta PERF --start sched_waking --stop sched_switch --key pid=next_pid"
	for command, columns := range map[string]string{
		"PERF":                               "table,measures,count,p99_ns,max_ns,worst",
		"events PERF --limit 50":             "ts,cpu,common_pid,common_comm,event,info",
		"records PERF --to +5ms":             "offset,type,size,ts",
		"records PERF --stats":               "type,count",
		"table PERF":                         "table,measures",
		"table PERF wakeup":                  "comm,pid," + statsColumns,
		"table PERF wakeup --by none":        statsColumns,
		"table PERF wakeup --show instances": "comm,pid,start_ts,stop_ts,duration_ns",
		"table PERF wakeup --show histogram": "low_ns,high_ns,count",
		"table PERF wakeup --show heatmap":   "start_ts,stop_ts,low_ns,high_ns,count",
		"table PERF wakeup --show explain":   "state,cause,pid,duration_ns,percent",
		"table PERF wakeup --show path":      "start_ts,stop_ts,duration_ns,comm,pid,state",
		"table PERF cputime":                 "comm,pid,on_cpu_ns,irq_ns,softirq_ns,net_ns,syscall_ns,runnable_ns,sleep_ns,blocked_ns,switches,migrations",
		"table PERF wakeup --baseline PERF":  "comm,count,base_count,count_change_percent,total_ns,base_total_ns,total_change_percent",
		delta:                                "pid," + statsColumns,
		"timeline PERF --task audio":         "start_ts,stop_ts,duration_ns,state,cpu",
		"timeline PERF --cpu 1":              "start_ts,stop_ts,duration_ns,state,cpu",
		"table TSC runtime":                  "comm,pid," + strings.ReplaceAll(statsColumns, "_ns", "_ticks"),
		"table TSC runtime --show histogram": "low_ticks,high_ticks,count",
		"timeline TSC --cpu 0":               "start_ts,stop_ts,duration_ticks,state,cpu",
	} {
		t.Run(command, func(t *testing.T) {
			header, rows := csvOf(t, line(command)...)
			if !strings.HasPrefix(strings.Join(header, ",")+",", columns+",") || len(rows) == 0 {
				t.Fatalf("%d rows of %q, want %s", len(rows), header, columns)
			}
			objects := jsonOf[[]map[string]json.RawMessage](t, line(command)...)
			if len(objects) != len(rows) {
				t.Fatalf("%d objects for %d rows", len(objects), len(rows))
			}
			for i, object := range objects {
				for column, name := range header {
					var text string
					if json.Unmarshal(object[name], &text) != nil {
						text = string(object[name])
					}
					if object[name] == nil || text != strings.TrimPrefix(rows[i][column], "'") {
						t.Fatalf("row %d: %s is %s in JSON and %q in CSV", i, name, object[name], rows[i][column])
					}
				}
			}
			if text := output(t, line(command)...); strings.Count(text, "\n") <= len(rows) || strings.Contains(columns, "_ticks") != strings.Contains(text, "ticks") {
				t.Errorf("for %d rows, the text is %.400q", len(rows), text)
			}
		})
	}
}

func TestTablesEqualTheReference(t *testing.T) {
	for reference, command := range map[string]string{
		"shop.dat.wakeup.csv":    "table SHOP wakeup --sort comm,pid",
		"shop.dat.syscalls.csv":  "table SHOP syscalls --by nr --sort nr",
		"sched.data.runtime.csv": "table PERF runtime --sort comm,pid",
	} {
		want := parseCSV(t, string(corpus.Read(t, corpus.Shipped(reference))))
		got := parseCSV(t, output(t, line(command+" --format csv")...))
		// The references round the deviation in floating point.
		deviation, width := slices.Index(want[0], "stddev_ns"), len(want[0])
		for _, rows := range [][][]string{want, got} {
			for i := range rows {
				rows[i] = slices.Delete(rows[i][:width], deviation, deviation+1)
			}
			slices.SortFunc(rows, slices.Compare)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", reference, diff)
		}
	}
}

func TestTheWorstWakeupOfAudio(t *testing.T) {
	const worst, audio = 11_960_684, `table SHOP wakeup --filter comm=="audio" `
	if text := output(t, line(audio)...); !strings.Contains(text, "12.0 ms") {
		t.Errorf("units are not scaled: %s", text)
	}
	if _, rows := csvOf(t, line(audio+"--show explain")...); sum(t, rows, 3) != worst || rows[0][1] != "hog" {
		t.Errorf("explained as %q", rows)
	}
	if _, rows := csvOf(t, line(audio+"--show path")...); sum(t, rows, 2) != worst {
		t.Errorf("the path is %q", rows)
	}
	// It starts at 59.932261787. A window is a view, so the stop may lie outside; a partial load has no stop.
	if _, rows := csvOf(t, line(audio+"--show instances --from 59.9322 --to 59.9323")...); len(rows) != 1 || sum(t, rows, 4) != worst {
		t.Errorf("in the window: %q", rows)
	}
	if _, rows := csvOf(t, line(audio+"--show instances --load-from 59.9322 --load-to 59.94")...); len(rows) != 0 {
		t.Errorf("in the part loaded: %q", rows)
	}
	_, rows := csvOf(t, line("delta SHOP --start sched_waking --stop sched:sched_switch --key pid=next_pid --sort -max --limit 2")...)
	if len(rows) != 2 || rows[1][0] != "192" || number(t, rows[1][4]) != worst {
		t.Errorf("as a user's pair: %q", rows)
	}
}

func TestEventsEqualTraceCmd(t *testing.T) {
	report := string(corpus.Read(t, lost+".report.txt.gz"))
	want := regexp.MustCompile(`(?m)-(\d+) +\[0*(\d+)\] \S+ +(\d+)\.(\d{9}): (\w+): +(.*)$`).FindAllStringSubmatch(report, -1)
	o := run("events", lost, "--format", "csv")
	rows := parseCSV(t, o.stdout)[1:]
	if len(rows) != len(want) || o.status != exitDone || !strings.HasPrefix(o.stderr, "tracetui: warning: ") {
		t.Fatalf("%d events of %d, status %d and errors %q", len(rows), len(want), o.status, o.stderr)
	}
	for i, w := range want {
		if got := slices.Delete(rows[i], 3, 4); !slices.Equal(got, []string{w[3] + w[4], w[2], w[1], w[5], w[6]}) {
			t.Fatalf("%q for %q", got, w[0])
		}
	}
	sleeps := jsonOf[[]struct {
		State  string `json:"prev_state"`
		Fields map[string]json.RawMessage
	}](t, "events", lost, "--filter", `prev_state == "S"`, "--fields", "prev_state")
	if len(sleeps) != strings.Count(report, "prev_state=S ") || sleeps[0].State != "S" || string(sleeps[0].Fields["prev_state"]) != "1" {
		t.Errorf("%d sleeps, the first %+v", len(sleeps), sleeps[:min(len(sleeps), 1)])
	}
	if _, rows := csvOf(t, "events", lost, "--load-events", "sched_waking,sched_switch"); len(rows) != strings.Count(report, " sched_waking: ")+strings.Count(report, " sched_switch: ") {
		t.Errorf("%d events were loaded", len(rows))
	}
	_, early := csvOf(t, "events", lost, "--to", "+10ms")
	if last := len(early) - 1; number(t, early[last][0])-number(t, early[0][0]) > 1e7 || number(t, want[last+1][3]+want[last+1][4])-number(t, early[0][0]) <= 1e7 {
		t.Errorf("%d events in the first 10 ms", len(early))
	}
}

func TestInfo(t *testing.T) {
	got := jsonOf[map[string]json.RawMessage](t, "info", file(t, "a", oneRun("cat", 500, "x")))
	for name, want := range map[string]string{"events": "4", "cpus": "1", "start_ts": "1000000000", "end_ts": "1000500000", "lost_events": "0", "warnings": "[]"} {
		if string(got[name]) != want {
			t.Errorf("%s is %s, want %s", name, got[name], want)
		}
	}
	if header, rows := csvOf(t, "info", shop); strings.Join(header, ",") != "format,events,cpus,start_ts,end_ts,lost_events,warnings" || strings.Join(rows[0][:3], ",") != "trace.dat,23029,4" {
		t.Errorf("as CSV: %q %q", header, rows)
	}
	if o := run("info", lost); !strings.Contains(o.stdout, "10,001 on 4 CPUs") || !strings.Contains(o.stderr, "lost") {
		t.Errorf("%+v", o)
	}
}

func TestRecordsEqualPerfsCounts(t *testing.T) {
	for _, name := range []string{"sched.data", "zstd.data", "group-read.data"} {
		path := corpus.Shipped(name)
		want, counted, listed := map[string]int64{}, map[string]int64{}, map[string]int64{}
		aggregated := strings.Split(string(corpus.Read(t, path+".stats.txt")), "stats:")[1]
		for _, match := range regexp.MustCompile(`(\w+) events: +(\d+) +\(`).FindAllStringSubmatch(aggregated, -1) {
			want[match[1]] = number(t, match[2])
		}
		_, rows := csvOf(t, "records", path, "--stats")
		for _, row := range rows {
			counted[row[0]] = number(t, row[1])
		}
		_, rows = csvOf(t, "records", path)
		for _, row := range rows {
			listed[row[1]]++
		}
		if diff := cmp.Diff(want, counted) + cmp.Diff(want, listed); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	if text := output(t, "records", perfData); !regexp.MustCompile(`(?s)^Header\n.*PERFILE2.*\nAttributes\n  sched:sched_switch\n.* MMAP2 `).MatchString(text) {
		t.Errorf("as text: %.300q", text)
	}
}

func TestFailAbove(t *testing.T) {
	before, after := file(t, "old", oneRun("hog", 1000, "x")), file(t, "new", oneRun("hog", 1500, "x"))
	for limit, status := range map[string]int{"max=49%": exitLimit, "max=50%": exitDone, "count=0%,p99=10%": exitLimit} {
		o := run("table", after, "runtime", "--baseline", before, "--fail-above", limit)
		if o.status != status || !strings.Contains(o.stdout, "+50.0%") || strings.Contains(o.stderr, "hog") != (status == exitLimit) {
			t.Errorf("%+v, want status %d", o, status)
		}
	}
	if text := output(t, after, "--baseline", before); !strings.Contains(text, "base_max") {
		t.Errorf("the overview does not compare: %s", text)
	}
}

func TestWrongUsage(t *testing.T) {
	for command, why := range map[string]string{
		"tabel PERF":                                   "did you mean table?",
		"info":                                         "usage: tracetui info FILE",
		"info PERF PERF":                               "usage:",
		"info PERF --nope":                             "tracetui info --help",
		"info PERF --format xml":                       "unknown format",
		"info PERF --format folded":                    "only the stacks",
		"info PERF --open":                             "needs a terminal",
		"info PERF --arch vax":                         "unknown architecture",
		"events PERF --filter prev_stat==1":            "did you mean prev_state?",
		"events PERF --filter pid>1ms":                 "the units do not fit",
		"findings PERF --filter pid>1ms":               "the units do not fit",
		"table PERF wakeup --filter pid>1ms":           "the units do not fit",
		"table PERF wakeup --filter start_ts>duration": "the units do not fit",
		"events PERF --fields nope":                    "unknown field",
		"events PERF --from soon":                      "is not a time",
		"events PERF --from 34 --to 33":                "before",
		"events PERF --load-from soon":                 "is not a time",
		"events PERF --load-events nope":               "unknown event",
		"events PERF --limit -1":                       "count from 1",
		"events TSC --from +3ms":                       "ticks",
		"records PERF --load-to 33":                    "use --from and --to",
		"table PERF wakup":                             "did you mean wakeup?",
		"table PERF --by comm":                         "NAME",
		"table PERF wakeup --by com":                   "did you mean comm?",
		"table PERF wakeup --sort mx":                  "did you mean max?",
		"table PERF wakeup --show explan":              "did you mean explain?",
		"table PERF wakeup --tail --rank 2":            "--tail",
		"table PERF wakeup --fail-above p=1%":          "--baseline",
		"delta PERF --start sched_waking":              "--stop",
		"delta PERF --policy lifo":                     "fifo",
		"timeline PERF":                                "--task",
		"timeline PERF --task audi":                    "did you mean audio?",
		"completion csh":                               "unknown shell",

		"table PERF wakeup --show stats --rank 2":            "--rank",
		"table PERF wakeup --baseline PERF --fail-above max": "p99=20%",
		"table - wakeup --baseline -":                        "standard input",
	} {
		run(line(command)...).refused(t, exitUsage, why)
	}
}

func TestATableThatTheFileLacksSaysHowToRecordIt(t *testing.T) {
	if o := run("table", perfData, "block"); o.status != exitFailure || !regexp.MustCompile(`block_rq_issue.*\n  trace-cmd record .*\n  perf record `).MatchString(o.stderr) {
		t.Errorf("%+v", o)
	}
}
