package dtraceflow

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracetui/internal/corpus"
	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/readers/internal/readtest"
)

func describe(trace *model.Trace) (got []string) {
	gaps := trace.Gaps()
	for e := range trace.Events() {
		for ; len(gaps) > 0 && gaps[0].Row == e.Row(); gaps = gaps[1:] {
			got = append(got, fmt.Sprint("lost ", gaps[0].Lost))
		}
		got = append(got, fmt.Sprintf("%d %d(%s) %s %s", e.Time(), e.PID(), e.Comm(), e.Type().Name(), e.AppendText(nil)))
	}
	return got
}

var listings = []struct {
	name, text, warning string
	want                []string
}{
	{"shell, shuffled", `# sh_flow.d
  C TIME(us)  FILE -- NAME
  1 30 my job.sh   | /bin/ls
  0 10 my job.sh -> f
  0 20 my job.sh   > [
^C  0 40 <- f
`, "", []string{
		"10000 1(my job.sh) entry name=f file=my job.sh", "20000 1(my job.sh) instant name=[ file=my job.sh",
		"30000 1(my job.sh) instant name=/bin/ls file=my job.sh", "40000 1(my job.sh) return name=f",
	}},
	{"prefixes", "1N/A 1 C TIME(us) FILE DELTA(us) -- SUB\r\n1N/A 2 0 5 a.pl 2 -> f\r\n1N/A 3\r\n1N/A 4 ^C\r\n", "",
		[]string{"5000 1(a.pl) entry name=f file=a.pl"}},
	{"Tcl", "C PID TIME(us) DELTA(us) TYPE -- CALL\n0 7 1 0 cmd > if\n0 7 2 1 cmd < if\n", "",
		[]string{"1000 7(pid 7) entry name=if type=cmd", "2000 7(pid 7) return name=if type=cmd"}},
	{"Java threads", "C PID/TID TIME(us) DELTA(us) -- CLASS.METHOD\n0 70/2 1 0 -> A.<init>\n0 80/2 2 0 -> B.run\n", "",
		[]string{"1000 2(70/2) entry name=A.<init>", "2000 10000001(80/2) entry name=B.run"}},
	{"flowinfo", `C PID DELTA(us) FILE:LINE TYPE -- NAME
0 7 2 a.sh:-  subsh -> pid 8
0 8 3 b.sh:12 cmd   -> ls
0 7 5 a.sh:-  subsh <- = 0
`, "share no clock", []string{
		"2000 7(a.sh) entry name=pid 8 file=a.sh type=subsh", "3000 8(b.sh) entry name=ls file=b.sh line=12 type=cmd",
		"7000 7(a.sh) return name=pid 8 file=a.sh type=subsh",
	}},
	{"flowindent", "dtrace: script 'a.d' matched 4 probes\nCPU FUNCTION\n  1  => mkdir\n  1    -> f(int, int)\n  1     | f:probe  7\n  0    <- f(int, int)  2\n", "no clock", []string{
		"3 1(flow) entry name=mkdir", "4 1(flow) entry name=f(int, int)", "5 1(flow) instant name=f:probe data=7", "6 1(flow) return name=f(int, int) data=2",
	}},
	{"flowindent with times, shuffled and quoted", "> CPU FUNCTION\n> 0  <- f  900\n> 1  -> f  100\n> 1    -> g  200\n> 1    <- g  500\n", "nanoseconds", []string{
		"100 1(flow) entry name=f data=100", "200 1(flow) entry name=g data=200", "500 1(flow) return name=g data=500", "900 1(flow) return name=f data=900",
	}},
	{"flowindent timed from each outermost call", "0 -> f 0\n0 <- f 70\n0 -> f 0\n0 <- f 30\n", "nanoseconds", []string{
		"0 1(flow) entry name=f data=0", "70 1(flow) return name=f data=70", "1000070 1(flow) entry name=f data=0", "1000100 1(flow) return name=f data=30",
	}},
	{"flowindent of a thread on each CPU", "CPU FUNCTION\n0 -> f\n1 -> g\n0 <- f\n1 <- g\n", "no clock", []string{
		"2 1(CPU 0) entry name=f", "3 2(CPU 1) entry name=g", "4 1(CPU 0) return name=f", "5 2(CPU 1) return name=g",
	}},
	{"losses", "C PID TIME(us) -- PROCEDURE\n0 7 1 -> f\n[... 9 lines truncated ...]\n0 7 2 -> f\ndtrace: 12 drops on CPU 0\n0 7 3 -> f\n0 7 4e -> f\n0 7 5 <- f\n", "(line 7)", []string{
		"1000 7(pid 7) entry name=f", "lost 0", "2000 7(pid 7) entry name=f", "lost 12", "3000 7(pid 7) entry name=f", "lost 0", "5000 7(pid 7) return name=f",
	}},
	{"a clock that starts again", "C PID TIME(us) -- CALL\n0 7 10 -> f\n0 7 30 <- f\nC PID TIME(us) -- CALL\n1 7 40 <- g\n0 7 20 -> g\n", "starts again at line 4", []string{
		"10000 7(pid 7) entry name=f", "30000 7(pid 7) return name=f", "lost 0", "1030000 7(pid 7) entry name=g", "1050000 7(pid 7) return name=g",
	}},
	{"cut", "C PID TIME(us) -- CALL\n0 7 10 -> fu", "cut short", []string{"10000 7(pid 7) entry name=fu"}},
}

func TestListings(t *testing.T) {
	for _, c := range listings {
		t.Run(c.name, func(t *testing.T) {
			trace := readtest.MustLoad(t, Read, []byte(c.text))
			if diff := cmp.Diff(c.want, describe(trace)); diff != "" || !Sniff([]byte(c.text)) {
				t.Errorf("not recognised, or -want +got:\n%s", diff)
			}
			if got := strings.Join(trace.Warnings(), "\n"); !strings.Contains(got, c.warning) || c.warning == "" && got != "" {
				t.Errorf("warnings are %q, want %q", got, c.warning)
			}
		})
	}
}

func TestShippedListing(t *testing.T) {
	trace := readtest.MustLoad(t, Read, corpus.Read(t, corpus.Shipped("build.flow.txt")))
	if info := trace.Info(); trace.Len() != 27 || info.Start != 5000e9 || info.End-info.Start != 1722e6 || len(trace.Warnings()) > 0 {
		t.Errorf("%d events in %+v; %q", trace.Len(), info, trace.Warnings())
	}
}

func TestToolkitListings(t *testing.T) {
	callLine := regexp.MustCompile(`(?m)^ *\d+ [\d /]+ .*(->|<-| >| <|\|) `)
	for _, path := range corpus.Glob(t, "public/dtrace/*") {
		data := corpus.Read(t, path)
		trace, want := readtest.MustLoad(t, Read, data), len(callLine.FindAll(data, -1))
		// One has a truncation mark, and the other a typing slip.
		name := filepath.Base(path)
		isDamaged := name == "j_flowtime.txt" || name == "py_flow.txt"
		if !Sniff(data) || trace.Len() != want || (len(trace.Gaps()) == 1) != isDamaged || (len(trace.Warnings()) > 0) != isDamaged {
			t.Errorf("%s: %d events, want %d; %q", name, trace.Len(), want, trace.Warnings())
		}
		if info := trace.Info(); name == "func_abc.flow.txt" && (trace.Len() != 12 || info.End-info.Start != 3032442e3) {
			t.Errorf("%s: %d events in %+v", name, trace.Len(), info)
		}
	}
}

func TestRefusals(t *testing.T) {
	const header = "C PID DELTA(us) -- CALL\n"
	for text, want := range map[string]string{
		header:           "only its header",
		header + "0 7\n": "line 2",
		header + strings.Repeat("0 7 9000000000000000 -> f\n", 2): "292 years",
	} {
		if _, err := readtest.Load(Read, readtest.Input([]byte(text)), store.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestSniffLeavesOtherFiles(t *testing.T) {
	for _, text := range []string{"", "C -- NAME\n", "The columns are named C TIME(us) FILE -- NAME\n", "\x00\nC TIME(us) FILE -- NAME\n", "# tracer: nop\n"} {
		if Sniff([]byte(text)) {
			t.Errorf("claimed %q", text)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range listings {
		f.Add([]byte(c.text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		Sniff(data)
		readtest.Fuzz(t, Read, data)
	})
}

func BenchmarkRead(b *testing.B) {
	header, calls, _ := bytes.Cut(corpus.Read(b, corpus.Shipped("build.flow.txt")), []byte("\n"))
	data := fmt.Appendf(nil, "%s\n%s", header, bytes.Repeat(calls, 5000))
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		readtest.MustLoad(b, Read, data)
	}
}
