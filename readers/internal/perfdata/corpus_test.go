package perfdata

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/model"
	"tracetui/readers/internal/perfname"
	"tracetui/readers/internal/readtest"
)

func countSamples(trace *model.Trace) (n int) {
	for _, typ := range trace.Types() {
		if typ.Period() != nil {
			n += typ.Count()
		}
	}
	return n
}

// A scriptLine is what perf script prints of a sample. A tracepoint has no period, ip or object there.
type scriptLine struct {
	comm       string
	tid, cpu   int
	time       int64
	event      string
	period, ip uint64
	object     string
}

var scriptPattern = regexp.MustCompile(`^ *(.*?) +(-?\d+) +(?:\[(\d+)\] +)?(\d+)\.(\d+): +(?:(\d+) +(\S+): +([0-9a-f]+) .* \((.*)\)$|(\S+):(?: |$))`)

func parseScript(t *testing.T, text []byte) (lines []scriptLine) {
	number := func(s string, base int) uint64 {
		n, _ := strconv.ParseUint(s, base, 64)
		return n
	}
	for line := range strings.Lines(string(text)) {
		m := scriptPattern.FindStringSubmatch(strings.TrimSuffix(line, "\n"))
		if m == nil {
			t.Fatalf("not a line of perf script: %q", line)
		}
		l := scriptLine{comm: m[1], cpu: -1, event: perfname.WithoutModifiers(m[7]) + m[10], period: number(m[6], 10), ip: number(m[8], 16)}
		if l.tid, _ = strconv.Atoi(m[2]); m[3] != "" {
			l.cpu = int(number(m[3], 10))
		}
		seconds := number(m[4], 10) * 1e9
		if len(m[5]) > 9 {
			seconds = uint64(uint32(seconds)) // a 32-bit perf overflows when it takes the seconds off
		}
		if l.time = int64(seconds + number(m[5], 10)); m[9] != "" {
			l.object, _, _ = strings.Cut(filepath.Base(m[9]), ".ko")
		}
		lines = append(lines, l)
	}
	return lines
}

// script lists the lines that perf script would print: one for each counter of a sample that gained.
func script(trace *model.Trace) (lines []scriptLine) {
	for e := range trace.Events() {
		typ := e.Type()
		if typ.Period() == nil {
			continue
		}
		line := scriptLine{comm: e.Comm(), tid: e.PID(), cpu: e.CPU(), time: e.Time(), event: typ.System() + ":" + typ.Name()}
		add := func(event string, field *model.Field) {
			period, _ := field.Int(e)
			ip, _ := typ.Field("ip").Int(e)
			if line.event, line.period, line.ip = event, uint64(period), uint64(ip); period > 0 {
				lines = append(lines, line)
			}
		}
		if typ.System() == system {
			line.object = trace.Frames(e.Stack())[0].Object
			add(typ.Name(), typ.Period())
		} else {
			lines = append(lines, line)
		}
		for _, field := range typ.Fields() {
			if field.IsCounter() && field.Name() != typ.Name() {
				add(field.Name(), field)
			}
		}
	}
	return lines
}

func compareWithScript(t *testing.T, reference string) {
	trace := load(t, open(t, strings.TrimSuffix(reference, ".script.txt.gz")))
	got, want := script(trace), parseScript(t, corpus.Read(t, reference))
	// Perf prints a record that reaches it late out of order.
	slices.SortStableFunc(want, func(x, y scriptLine) int { return cmp.Compare(x.time, y.time) })
	for i := range min(len(got), len(want)) {
		g, w := got[i], want[i]
		// Perf forgets a thread at its EXIT record, which comes before its last samples.
		if w.comm == fmt.Sprint(":", w.tid) {
			w.comm, w.object = g.comm, g.object
		}
		// A tracepoint has no stack to take an object from, and perf names a module by its file.
		if g.object == "" || g.object == "["+strings.ReplaceAll(w.object, "-", "_")+"]" {
			w.object = g.object
		}
		if g != w {
			t.Fatalf("line %d is\n%+v, but perf script has\n%+v", i+1, g, w)
		}
	}
	if len(got) != len(want) {
		t.Errorf("%d lines, but perf script has %d", len(got), len(want))
	}
	for _, warning := range trace.Warnings() {
		if !regexp.MustCompile("throttled|events lost").MatchString(warning) {
			t.Errorf("a clean file warns: %s", warning)
		}
	}
}

func TestCorpusEqualsPerfScript(t *testing.T) {
	for _, reference := range corpus.Glob(t, "*/*.data.script.txt.gz") {
		t.Run(filepath.Base(filepath.Dir(reference))+"/"+filepath.Base(reference), func(t *testing.T) {
			t.Parallel()
			compareWithScript(t, reference)
		})
	}
}

func TestShippedFilesEqualPerfScript(t *testing.T) {
	for _, name := range []string{"zstd.data", "group-read.data"} {
		compareWithScript(t, corpus.Shipped(name+".script.txt.gz"))
	}
}

func TestSimpleperfBringsItsSymbols(t *testing.T) {
	trace := load(t, open(t, corpus.Path(t, "public/perf/simpleperf-two_process_perf.data")))
	// Of a program on Android, the C library calls main.
	if stack := stackOf(trace)(trace.Event(trace.Len() / 2)); !strings.HasSuffix(stack, "main < __libc_init") {
		t.Errorf("the stack is %s", stack)
	}
}

func TestPublicFilesHaveTheirCounts(t *testing.T) {
	for line := range strings.Lines(string(corpus.Read(t, corpus.Path(t, "public/INDEX.tsv")))) {
		if columns := strings.Split(line, "\t"); strings.HasPrefix(columns[0], "perf/") {
			trace := load(t, open(t, corpus.Path(t, "public/"+columns[0])))
			if got := strconv.Itoa(countSamples(trace)); got != columns[1] {
				t.Errorf("%s has %s samples, want %s", columns[0], got, columns[1])
			}
			if warnings := strings.Join(trace.Warnings(), "\n"); strings.Contains(warnings, "damaged") {
				t.Errorf("%s: %s", columns[0], warnings)
			}
			readtest.Exercise(t, trace)
		}
	}
}

func TestKilledRecording(t *testing.T) {
	trace := load(t, open(t, corpus.Path(t, "perf/killed.data")))
	if got := countSamples(trace); got != 12041 {
		t.Errorf("%d samples, want 12041", got)
	}
	wantWarning(t, trace.Warnings(), "unfinished")
}

func TestProfileEqualsPerfReport(t *testing.T) {
	in := open(t, corpus.Path(t, "perf/calls.data"))
	in.SymFS, in.Kallsyms = corpus.Path(t, "perf/symfs"), corpus.Path(t, "perf/kallsyms.zst")
	trace := load(t, in)
	self, inclusive, total := map[model.Frame]float64{}, map[model.Frame]float64{}, 0.0
	for e := range trace.Events() {
		period, _ := e.Type().Period().Int(e)
		frames, counted := trace.Frames(e.Stack()), map[model.Frame]bool{}
		total += float64(period)
		self[frames[0]] += float64(period)
		for _, frame := range frames {
			if !counted[frame] {
				counted[frame], inclusive[frame] = true, inclusive[frame]+float64(period)
			}
		}
	}
	report := corpus.Read(t, corpus.Path(t, "perf/calls.data.report.txt"))
	rows := regexp.MustCompile(`(?m)^ +([\d.]+)% +([\d.]+)% +workload +(\S+) +\[.\] ([a-z_]\w+)`).FindAllStringSubmatch(string(report), -1)
	if len(rows) != 17 {
		t.Fatalf("the report names %d functions", len(rows))
	}
	for _, row := range rows {
		frame := model.Frame{Symbol: row[4], Object: row[3]}
		for i, sums := range []map[model.Frame]float64{inclusive, self} {
			if want, _ := strconv.ParseFloat(row[1+i], 64); math.Abs(100*sums[frame]/total-want) > 0.005 {
				t.Errorf("%v has %.3f%%, but perf report has %s", frame, 100*sums[frame]/total, row[0])
			}
		}
	}
	if self[model.Frame{Symbol: "ld-linux-x86-64.so.2+0xae76", Object: "ld-linux-x86-64.so.2"}] == 0 {
		t.Error("the sample in a missing binary is not at perf's offset")
	}
	wantWarning(t, trace.SymbolWarnings(), "libc.so.6")
}

func BenchmarkLarge(b *testing.B) {
	packed := open(b, corpus.Path(b, "large/large.data.zst"))
	data := make([]byte, packed.Size)
	if _, err := packed.ReadAt(data, 0); err != nil {
		b.Fatal(err)
	}
	path := filepath.Join(b.TempDir(), "large.data")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		b.Fatal(err)
	}
	in := open(b, path)
	b.SetBytes(in.Size)
	b.ReportAllocs()
	for b.Loop() {
		if n := load(b, in).Len(); n != 1815875 {
			b.Fatalf("%d events", n)
		}
	}
}
