package tracedat

import (
	"encoding/binary"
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
)

// A head is what identifies an event in a report.
type head struct {
	buffer   string
	pid, cpu int
	time     int64
	name     string
}

// A line is one event as trace-cmd report printed it.
type line struct {
	head
	text string
}

var (
	reportHead  = regexp.MustCompile(`^(?: *(\w+): )?.*?-(\d+) +\[(\d+)\](?:-0x[0-9a-f]{1,2}| [.a-zA-Z][.\w]{4})? *([\d.]+): (\w+):`)
	reportLoss  = regexp.MustCompile(`CPU:(\d+) \[(\d+) EVENTS DROPPED\]`)
	encodingTag = regexp.MustCompile(`\.(v6|v7-plain|zlib)\.dat$`)
)

func atoi(s string) int64 {
	n, _ := strconv.ParseInt(s, 10, 64)
	return n
}

// readReport reads the reference of a recording, which its other encodings share.
func readReport(t *testing.T, path, kind string) (lines []line, gaps []model.Gap) {
	report := corpus.Read(t, encodingTag.ReplaceAllString(path, ".dat")+"."+kind+".txt.gz")
	for text := range strings.Lines(string(report)) {
		if m := reportHead.FindStringSubmatch(text[:min(len(text), 130)]); m != nil {
			lines = append(lines, line{head{m[1], int(atoi(m[2])), int(atoi(m[3])), atoi(strings.Replace(m[4], ".", "", 1)), m[5]}, text[len(m[0]):]})
		} else if m := reportLoss.FindStringSubmatch(text); m != nil {
			gaps = append(gaps, model.Gap{Row: len(lines), CPU: int(atoi(m[1])), Lost: atoi(m[2])})
		} else if len(lines) > 0 {
			lines[len(lines)-1].text += text
		}
	}
	return lines, gaps
}

func headOf(e model.Event) head { return head{e.Buffer(), e.PID(), e.CPU(), e.Time(), e.Type().Name()} }

func TestCorpusEqualsTraceCmd(t *testing.T) {
	patterns := []string{"tracedat/*.dat", "newest/*.dat", "arm64/*.dat", "armhf/*.dat", "s390x/*.dat"}
	if testing.Short() {
		patterns = []string{"tracedat/instances*.dat", "tracedat/lost.dat", "s390x/mixed.dat"}
	}
	for _, pattern := range patterns {
		for _, path := range corpus.Glob(t, pattern) {
			t.Run(filepath.Dir(pattern)+"/"+filepath.Base(path), func(t *testing.T) { compareWithTraceCmd(t, path) })
		}
	}
}

func TestShippedFilesEqualTraceCmd(t *testing.T) {
	for _, name := range []string{"instances.dat", "lost.dat", "s390x-mixed.dat"} {
		t.Run(name, func(t *testing.T) { compareWithTraceCmd(t, corpus.Shipped(name)) })
	}
}

func compareWithTraceCmd(t *testing.T, path string) {
	t.Parallel()
	trace := readtest.MustLoad(t, Read, corpus.Read(t, path))
	worded, gaps := readReport(t, path, "report")
	raw, _ := readReport(t, path, "raw")
	if trace.Len() != len(worded) || trace.Len() != len(raw) {
		t.Fatalf("%d events, want %d and %d", trace.Len(), len(worded), len(raw))
	}
	if !slices.EqualFunc(trace.Gaps(), gaps, func(x, y model.Gap) bool { return x.Row == y.Row && x.CPU == y.CPU && x.Lost == y.Lost }) {
		t.Errorf("gaps %v, want %v", trace.Gaps(), gaps)
	}
	if warnings := append(trace.Warnings(), trace.SymbolWarnings()...); len(warnings) != min(len(gaps), 1) {
		t.Errorf("warnings: %q", warnings)
	}
	reported := map[string]bool{}
	differ := func(what, got, want string) {
		if !reported[what] {
			t.Errorf("%s\n got %s\nwant %s", what, got, want)
		}
		reported[what] = true
	}
	for e := range trace.Events() {
		want := worded[e.Row()]
		if headOf(e) != want.head {
			t.Fatalf("event %d is %+v, want %+v", e.Row(), headOf(e), want.head)
		}
		if got, want := comparableTexts(want.name, string(e.AppendText(nil)), want.text); got != want {
			differ(e.Type().Name(), got, want)
		}
		for field, want := range rawValues(e.Type(), raw[e.Row()].text) {
			if !rawAgrees(e, field, want, trace.Info()) {
				got, _ := field.Text(e)
				differ(e.Type().Name()+"."+field.Name(), got, want)
			}
		}
	}
}

// wrongInTraceCmd matches, by event, the part of the text that the reference has wrong.
var wrongInTraceCmd = []struct{ event, part *regexp.Regexp }{
	// These need variables of the kernel, vmemmap_base and jiffies, which it takes for 0.
	{regexp.MustCompile(`^mm_`), regexp.MustCompile(`page=\S+`)},
	{regexp.MustCompile(`^writeback_single_inode`), regexp.MustCompile(`age=\S+`)},
	// It drops the parentheses of flags & (M | D | P | I), and so always prints D|P|I.
	{regexp.MustCompile(`^timer_start$`), regexp.MustCompile(`flags=\S*`)},
	// It compares a negative int as unsigned.
	{regexp.MustCompile(`^sock_recv_length$`), regexp.MustCompile(`length = (0, error = -\d+|-\d+, error = 0)`)},
	// It leaves the addresses of probes in hex.
	{regexp.MustCompile(``), regexp.MustCompile(`^\(\S+( <- \S+)?\)`)},
	// It names address 0 after a symbol whose address was hidden.
	{regexp.MustCompile(`^ipi_send_cpu$`), regexp.MustCompile(`callback=(_stext\+)?0x0`)},
}

// comparableTexts leaves out what trace-cmd cannot know or gets wrong.
func comparableTexts(name, got, want string) (string, string) {
	if name == "kernel_stack" {
		// It prints eight words, whether the stack is shorter or longer, and the trampoline's marker.
		ours, theirs := strings.Fields(got), strings.Fields(strings.ReplaceAll(want, "=> 0x7fffffff", ""))
		n := min(len(ours), len(theirs))
		return strings.Join(ours[:n], " "), strings.Join(theirs[:max(n, 2)], " ")
	}
	got, want = strings.TrimSpace(got), strings.TrimSpace(want)
	for _, wrong := range wrongInTraceCmd {
		if got != want && wrong.event.MatchString(name) {
			got, want = wrong.part.ReplaceAllString(got, ""), wrong.part.ReplaceAllString(want, "")
		}
	}
	return got, want
}

// rawValues cuts the text of report -R at the names of the fields.
func rawValues(typ *model.Type, text string) map[*model.Field]string {
	values := map[*model.Field]string{}
	for _, field := range slices.Backward(typ.Fields()) {
		if at := strings.LastIndex(text, " "+field.Name()+"="); at >= 0 {
			values[field], text = strings.TrimSpace(text[at+len(field.Name())+2:]), text[:at]
		}
	}
	return values
}

// rawAgrees allows for -R printing a number in whichever way its print fmt does.
func rawAgrees(e model.Event, field *model.Field, want string, info model.Info) bool {
	text, _ := field.Text(e)
	if field.Kind() == model.Text {
		return strings.TrimSpace(text) == want
	}
	if values, _, isArray := field.Elements(e); isArray {
		return rawArrayAgrees(field.Name(), values, want, info)
	}
	if _, address, named := strings.Cut(want, "(0x"); named {
		want = "0x" + strings.TrimSuffix(address, ")")
	}
	n, ok := field.Int(e)
	symbol, _, _ := strings.Cut(want, "+0x")
	if text == symbol || want == "(nil)" && n == 0 {
		return ok
	}
	digits := strings.TrimLeft(strings.TrimPrefix(want, "0x"), "0")
	return ok && slices.ContainsFunc([]uint64{uint64(n), uint64(uint32(n))}, func(v uint64) bool {
		return digits == "" && v == 0 || digits == strconv.FormatUint(v, 16) || digits == strconv.FormatUint(v, 10) || digits == strconv.FormatUint(v, 8) ||
			digits == strconv.FormatInt(int64(v), 10) || digits == strconv.Itoa(int(int32(v)))
	})
}

func rawArrayAgrees(name string, values []int64, want string, info model.Info) bool {
	switch {
	case want == "":
		// Bytes that start with a NUL pass for an empty string.
		return len(values) == 0 || values[0] == 0
	case name == "cpumask" && !strings.HasPrefix(want, "ARRAY"):
		// It prints the place and length of the mask, and not the mask.
		return int64(len(values)*info.WordSize) == atoi(want)>>16
	case name == "caller" || name == "args" && want == "ARRAY[]":
		// It prints the declared size, whatever the record holds.
		got, want := strings.TrimSuffix(rawArray(values, info.WordSize, info.BigEndian), "]"), strings.TrimSuffix(want, "]")
		return strings.HasPrefix(got, want) || strings.HasPrefix(want, got)
	}
	return slices.ContainsFunc([]int{1, 2, 4, 8}, func(size int) bool { return rawArray(values, size, info.BigEndian) == want })
}

func rawArray(values []int64, size int, bigEndian bool) string {
	var all []byte
	for _, v := range values {
		b := binary.LittleEndian.AppendUint64(nil, uint64(v))[:size]
		if bigEndian {
			slices.Reverse(b)
		}
		all = append(all, b...)
	}
	return "ARRAY[" + strings.ReplaceAll(fmt.Sprintf("% x", all), " ", ", ") + "]"
}

func TestPublicFilesHaveTheirCounts(t *testing.T) {
	found := 0
	for row := range strings.Lines(string(corpus.Read(t, corpus.Path(t, "public/INDEX.tsv")))) {
		if columns := strings.Split(row, "\t"); strings.HasPrefix(row, "tracedat/") {
			found++
			trace := readtest.MustLoad(t, Read, corpus.Read(t, corpus.Path(t, "public/"+columns[0])))
			if readtest.Exercise(t, trace); int64(trace.Len()) != atoi(columns[1]) || len(trace.Warnings()) > 0 {
				t.Errorf("%s: %d events, want %s; warnings: %q", columns[0], trace.Len(), columns[1], trace.Warnings())
			}
		}
	}
	if found == 0 {
		t.Error("the index lists no trace.dat")
	}
}
