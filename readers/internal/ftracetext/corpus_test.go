package ftracetext

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/model"
	"tracetui/readers/internal/readtest"
	"tracetui/readers/internal/source"
)

func loadFile(t testing.TB, path string) *model.Trace {
	t.Helper()
	data := corpus.Read(t, path)
	if !Sniff(data[:min(len(data), source.HeadSize)]) {
		t.Errorf("%s is not recognised", path)
	}
	return readtest.MustLoad(t, Read, data)
}

var (
	referenceLine = regexp.MustCompile(`(?m)-(\d+) +\[(\d+)\]\S* +(?:\S+ +)?(\d+)\.(\d{9}): (\w+): +(.*)$`)
	referencePair = regexp.MustCompile(`(\w+)=([^ \]]+)`)
)

func TestOneRecordingInFiveTexts(t *testing.T) {
	want := referenceLine.FindAllStringSubmatch(string(corpus.Read(t, corpus.Path(t, "tracedat/same.dat.report.txt.gz"))), -1)
	raw := loadFile(t, corpus.Path(t, "tracedat/same.dat.raw.txt.gz"))
	for _, path := range corpus.Glob(t, "text/same*.txt") {
		trace := loadFile(t, path)
		if trace.Len() != 6629 || len(want) != 6629 || len(trace.Warnings()) > 0 {
			t.Fatalf("%s: %d events of %d; %q", path, trace.Len(), len(want), trace.Warnings())
		}
		for e := range trace.Events() {
			w := want[e.Row()]
			late := e.Time() - number([]byte(w[3]+w[4]))
			if late < -500 || late > 500 || fmt.Sprintf("%d %03d %s", e.PID(), e.CPU(), e.Type().Name()) != w[1]+" "+w[2]+" "+w[5] {
				t.Fatalf("%s: got %s, want %s", path, describe(e), w[0])
			}
			for _, pair := range referencePair.FindAllStringSubmatch(w[6], -1) {
				field := e.Type().Field(strings.Replace(pair[1], "action", "vec", 1))
				got, _ := field.Text(e)
				// The plugin prints no + for a preempted thread.
				isSame := got == pair[2] || got+"+" == pair[2] && strings.Contains(path, "report")
				if n, ok := field.Int(e); !isSame && (!ok || n != number([]byte(pair[2]))) {
					t.Fatalf("%s: got %s, want %s", path, describe(e), w[0])
				}
			}
			r := raw.Event(e.Row())
			wantFlags, _ := r.Type().Field("common_flags").Int(r)
			if flags, ok := e.Type().Field("common_flags").Int(e); ok && flags != wantFlags {
				t.Fatalf("%s: %s has flags %#x, want %#x", path, describe(e), flags, wantFlags)
			}
		}
	}
}

// The raw report has the binary format's own names and numbers, so the printed one must agree with it.
func TestPrintedFieldsEqualRawOnes(t *testing.T) {
	compared := strings.Fields(`prev_comm prev_pid prev_prio prev_state next_comm next_pid next_prio comm pid prio target_cpu
		parent_comm parent_pid child_comm child_pid irq name vec id ret dev rwbs sector nr_sector bytes error work function
		hrtimer timer now expires softexpires lock_addr flags ip parent_ip func depth calltime rettime buf fd count`)
	systems := strings.Fields("sched task irq ipi raw_syscalls syscalls block workqueue timer lock ftrace")
	for _, name := range strings.Fields(`tracedat/io tracedat/locks tracedat/shop tracedat/funcgraph tracedat/function-stack
		tracedat/instances tracedat/lost tracedat/probes tracedat/tsc-clock newest/funcgraph armhf/mixed armhf/funcgraph s390x/mixed`) {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && name != "tracedat/io" {
				t.Skip()
			}
			printed, raw := loadFile(t, corpus.Path(t, name+".dat.report.txt.gz")), loadFile(t, corpus.Path(t, name+".dat.raw.txt.gz"))
			if printed.Len() != raw.Len() || len(printed.Warnings()) != min(len(printed.Gaps()), 1) {
				t.Fatalf("%d events against %d; %q", printed.Len(), raw.Len(), printed.Warnings())
			}
			for r := range raw.Events() {
				e := printed.Event(r.Row())
				if !slices.Contains(systems, e.Type().System()) {
					continue
				}
				for _, name := range compared {
					if field := r.Type().Field(name); field != nil && !agree(e, r, name) {
						t.Fatalf("%s differs:\n%s\n%s", name, describe(e), describe(r))
					}
				}
			}
		})
	}
}

func agree(printed, raw model.Event, name string) bool {
	ours, theirs := printed.Type().Field(name), raw.Type().Field(name)
	got, _ := ours.Text(printed)
	want, _ := theirs.Text(raw)
	switch printed.Type().Name() + "." + name {
	case "irq_handler_exit.ret", "timer_start.flags", "timer_start.now", "hrtimer_expire_entry.function", "sys_enter_openat.flags":
		return true // one of the two reports words it, or leaves it out
	}
	return got == want
}

func TestPublicFilesGiveTheirCounts(t *testing.T) {
	index := corpus.Path(t, "public/INDEX.tsv")
	checked := 0
	for line := range strings.Lines(string(corpus.Read(t, index))) {
		columns := strings.Split(line, "\t")
		if !strings.HasPrefix(line, "text/") {
			continue
		}
		trace := loadFile(t, filepath.Join(filepath.Dir(index), columns[0]))
		if checked++; strconv.Itoa(trace.Len()) != columns[1] {
			t.Errorf("%s: %d events, want %s; %q", columns[0], trace.Len(), columns[1], trace.Warnings())
		}
		readtest.Exercise(t, trace)
	}
	if checked == 0 {
		t.Error("the index lists no text")
	}
}

func BenchmarkRead(b *testing.B) {
	for _, name := range []string{"text/same.tgid.txt", "text/same.report-3.4.txt", "tracedat/all-events.dat.report.txt.gz"} {
		b.Run(filepath.Base(name), func(b *testing.B) {
			data := corpus.Read(b, corpus.Path(b, name))
			data = bytes.Repeat(data, 32<<20/len(data))
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				readtest.MustLoad(b, Read, data)
			}
		})
	}
}
