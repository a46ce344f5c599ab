package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"
)

// twoThreads has a spend 30 µs in work and 10 µs in work;step, and b spend 10 µs in work.
func twoThreads(t *testing.T) string {
	a := string(markers("a", 10, "B|7|work", "B|7|step", "E|7", "text", "E|7"))
	b := strings.NewReplacer("# tracer: nop\n", "", "-7", "-8", "|7", "|8", " 1.", " 2.").Replace(string(markers("b", 10, "B|7|work", "E|7")))
	return file(t, "a.txt", []byte(a+b))
}

func TestStacksAreRootedByWhoRan(t *testing.T) {
	trace := twoThreads(t)
	for by, want := range map[string]string{
		"name":      "work 40000\nwork;step 10000\n",
		"comm":      "a;work 30000\na;work;step 10000\nb;work 10000\n",
		"cpu,comm":  "cpu 0;a;work 30000\ncpu 0;a;work;step 10000\ncpu 0;b;work 10000\n",
		"name,comm": "a;work 30000\na;work;step 10000\nb;work 10000\n",
	} {
		if o := run("table", trace, "spans", "--by", by, "--format", "folded"); o.stdout != want || o.stderr != "" {
			t.Errorf("by %s:\n%s%s", by, o.stdout, o.stderr)
		}
	}
}

func samplesOf(t *testing.T, args ...string) (samples []string) {
	t.Helper()
	p, err := profile.ParseData([]byte(output(t, append(args, "--format", "pprof")...)))
	must(t, err)
	for _, s := range p.Sample {
		samples = append(samples, fmt.Sprint(s.Location[0].Line[0].Function.Name, " ", len(s.Location), " ", s.Value, s.Label["thread"], s.NumLabel["tid"]))
	}
	slices.Sort(samples)
	return samples
}

func TestPprofSamplesCarryTheirThreads(t *testing.T) {
	want := []string{"step 2 [1 10000] [a] [7]", "work 1 [1 10000] [b] [8]", "work 1 [1 30000] [a] [7]"}
	if diff := cmp.Diff(want, samplesOf(t, "table", twoThreads(t), "spans")); diff != "" {
		t.Error(diff)
	}
}

func TestTheDifferentialFlameGraph(t *testing.T) {
	// Of main's time, parse goes from a third to two thirds, and old goes away.
	before := file(t, "a.txt", markers("t", 10, "B|7|main", "B|7|parse", "text", "E|7", "B|7|old", "E|7", "E|7"))
	after := file(t, "b.txt", markers("t", 10, "B|7|main", "B|7|parse", "text", "text", "text", "E|7", "E|7"))
	args := []string{"table", after, "spans", "--baseline", before}
	if got, want := output(t, append(args, "--format", "folded")...), "main;parse 20000 40000\nmain 30000 20000\nmain;old 10000 0\n"; got != want {
		t.Errorf("folded:\n%s", got)
	}
	shapes := shapesOf(t, args...)
	parse := shapeNamed(t, shapes, "parse")
	if parse.Rect.Class != "grew3" || !strings.HasSuffix(parse.Tip, "baseline 20.0 µs, +33.33 points") || shapeNamed(t, shapes, "main").Rect.Class != "same" || len(shapes) != 3 {
		t.Errorf("%+v", shapes)
	}
	if samples := samplesOf(t, args...); !slices.Contains(samples, "old 2 [0 10000 0] [] []") || !slices.Contains(samples, "parse 2 [1 0 40000] [t] [7]") {
		t.Error(samples)
	}
}

func TestDeepStacksAreWrittenInSeveralBlocks(t *testing.T) {
	const depth = 700
	var texts []string
	for i := range depth {
		texts = append(texts, fmt.Sprintf("B|7|a_rather_long_name_%03d", i))
	}
	trace := file(t, "a.txt", markers("t", 1, append(texts, slices.Repeat([]string{"E|7"}, depth)...)...))
	for i, line := range strings.Split(strings.TrimSpace(output(t, "table", trace, "spans", "--format", "folded")), "\n") {
		// Each has a microsecond before its callee and one after it, but for the innermost.
		if want := fmt.Sprintf("_%03d %d", i, min(depth-i, 2)*1000); strings.Count(line, ";") != i || !strings.HasSuffix(line, want) {
			t.Fatalf("line %d ends with %q", i, line[max(len(line)-40, 0):])
		}
	}
}
