package perfdata

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracetui/internal/corpus"
	"tracetui/model"
	pt "tracetui/readers/internal/perftest"
	"tracetui/readers/internal/readtest"
)

const chainFolder = "../../../testdata/chain"

func loadChain(t *testing.T, name, symFS string) *model.Trace {
	in := open(t, chainFolder+"/"+name+".data.zst")
	in.SymFS = symFS
	return load(t, in)
}

// The stacks follow from testdata/chain/chain.c.
func TestUnwinding(t *testing.T) {
	known := regexp.MustCompile(`^(?:(tiny|tiny@plt) < )?spin < (?:(sized) < outer < run < _start|` +
		`(handler) < (?:__restore_rt|\[vdso\]\+0x\w+) < interrupted < run < _start|(deep)(?: < deep){6,9} < \[incomplete\])$`)
	for name, want := range map[string]string{
		"amd64-static": "deep handler sized tiny", "amd64-shared": "deep handler sized tiny tiny@plt",
		"arm64-static": "deep handler sized tiny", "arm64-shared": "deep handler sized tiny tiny@plt",
	} {
		t.Run(name, func(t *testing.T) {
			trace := loadChain(t, name, chainFolder)
			seen, deep, passed := map[string]bool{}, 0, 0
			for e := range trace.Events() {
				frames := slices.DeleteFunc(trace.Frames(e.Stack()), func(f model.Frame) bool { return f.Object == "[kernel.kallsyms]" })
				stack := joinFrames(frames)
				parts := known.FindStringSubmatch(stack)
				if parts == nil && strings.Contains(stack, "spin") {
					t.Errorf("the program has no such stack: %s", stack)
				}
				if parts == nil {
					passed++
					continue
				}
				for _, part := range parts[1:] {
					seen[part] = true
				}
				if parts[4] != "" {
					deep++
				}
			}
			delete(seen, "")
			if got := strings.Join(slices.Sorted(maps.Keys(seen)), " "); got != want || passed > trace.Len()/4 {
				t.Errorf("stacks go through %s, want %s; %d of %d are elsewhere", got, want, passed, trace.Len())
			}
			wantWarning(t, trace.SymbolWarnings(), fmt.Sprintf("%d stacks (%.1f%%) marked [incomplete]: the stack is deeper than the dump of 8,192 bytes",
				deep, 100*float64(deep)/float64(trace.Len())))
		})
	}
}

func joinFrames(frames []model.Frame) string {
	var names []string
	for _, frame := range frames {
		names = append(names, frame.Symbol)
	}
	return strings.Join(names, " < ")
}

func TestStacksEndInAMissingBinary(t *testing.T) {
	trace := loadChain(t, "amd64-static", "")
	for e := range trace.Events() {
		if stack := stackOf(trace)(e); !strings.HasSuffix(stack, "[incomplete]") || strings.Count(stack, "amd64-static") > 1 {
			t.Fatalf("the stack is %s", stack)
		}
	}
	wantWarning(t, trace.SymbolWarnings(), "marked [incomplete]: in amd64-static, binary not found")
}

func TestInlinedCallsHaveTheirLines(t *testing.T) {
	const want = "tiny tiny.c:1 < churn chain.c:32 inlined < spin chain.c:34 < sized chain.c:35 < outer chain.c:36 < run chain.c:44"
	for _, name := range []string{"amd64-shared", "arm64-shared"} {
		trace, found := loadChain(t, name, chainFolder), false
		for e := range trace.Events() {
			var places []string
			for l := range e.Locations() {
				places = append(places, fmt.Sprintf("%s %s:%d%s", l.Symbol, path.Base(l.File), l.Line, map[bool]string{true: " inlined"}[l.Inlined]))
			}
			if strings.HasPrefix(strings.Join(places, " < "), want) {
				found = joinFrames(trace.Frames(e.InlinedStack())) == "tiny < churn < spin < sized < outer < run < _start"
			}
		}
		if !found {
			t.Errorf("%s has no sample at %s", name, want)
		}
	}
}

// Generated code is left by its frame pointer, and a stack that cannot be unwound at all says why.
func TestDumpsWithoutBinaries(t *testing.T) {
	const bp, sp, ip, abi32, abi64 = 1 << 6, 1 << 7, 1 << 8, 1, 2
	a := pt.CPUClock(pt.RegsUser | pt.StackUser)
	a.UserRegs = bp | sp | ip
	f := &pt.File{Attrs: []pt.Attr{a}}
	f.Features = map[int][]byte{6: f.Counted("x86_64")}
	f.Mmap(pt.At{TID: 1}, pt.User, 0x1000, 0x1000, 0, "//anon")
	dump := f.U64(32, 0x7010, 0x1020, 0, 0x1030, 32)
	f.Sample(pt.At{Time: 1, TID: 1}, pt.Kernel, 0xf0, f.U64(abi64, 0x7000, 0x7000, 0x1010), dump)
	f.Sample(pt.At{Time: 2, TID: 1}, pt.User, 0x1010, f.U64(abi64, 5, 0x7000, 0x1010), dump)
	f.Sample(pt.At{Time: 3, TID: 1}, pt.User, 0x1010, f.U64(abi32, 0x7000, 0x7000, 0x1010), dump)
	f.Sample(pt.At{Time: 4, TID: 2}, pt.Kernel, 0xf0, f.U64(0), f.U64(0))
	trace := readtest.MustLoad(t, Read, f.Bytes())
	wantEvents(t, trace, stackOf(trace), "0xf0 < 0x1010 < 0x1020 < 0x1030", "0x1010 < [incomplete]", "0x1010 < [incomplete]", "0xf0")
	wantWarning(t, trace.SymbolWarnings(), "1 stack (25.0%) marked [incomplete]: generated code keeps no frame pointer")
	wantWarning(t, trace.SymbolWarnings(), "1 stack (25.0%) marked [incomplete]: dumps are unwound only for 64-bit programs")
}

func loadProfile(t *testing.T, name string) *model.Trace {
	in := open(t, corpus.Path(t, "profiles/"+name))
	in.SymFS, in.Kallsyms = corpus.Path(t, "profiles/symfs"), corpus.Path(t, "profiles/kallsyms.zst")
	return load(t, in)
}

var scriptFrame = regexp.MustCompile(`(?m)^\t *\w+ (.*?)(?:\+0x\w+)? \(([^()]*)\)$`)

// scriptStacks reads the frames that perf script prints for each sample.
func scriptStacks(t *testing.T, name string) (stacks [][]model.Frame) {
	for sample := range strings.SplitSeq(strings.TrimSpace(string(corpus.Read(t, corpus.Path(t, "profiles/"+name)))), "\n\n") {
		var frames []model.Frame
		for _, parts := range scriptFrame.FindAllStringSubmatch(sample, -1) {
			frames = append(frames, model.Frame{Symbol: parts[1], Object: path.Base(parts[2])})
		}
		stacks = append(stacks, frames)
	}
	return stacks
}

// sameFrame allows for how perf prints a name: whole, with its parameters and what it returns.
func sameFrame(ours, perfs model.Frame) bool {
	if perfs.Symbol == "[unknown]" {
		return strings.Contains(ours.Symbol, "0x") && ours.Object == perfs.Object
	}
	return ours.Object == perfs.Object && strings.Contains(perfs.Symbol, ours.Symbol)
}

func TestUnwoundStacksEqualPerfScript(t *testing.T) {
	trace, want := loadProfile(t, "dwarf.data"), scriptStacks(t, "dwarf.data.stacks.txt.gz")
	if trace.Len() != len(want) {
		t.Fatalf("%d samples, want %d", trace.Len(), len(want))
	}
	for e := range trace.Events() {
		got, want := trace.Frames(e.Stack()), want[e.Row()]
		// Perf's unwinder gives nothing for a thread that is in generated code.
		if len(got) > len(want) && strings.HasPrefix(got[len(want)].Object, "perf-") {
			got = got[:len(want)]
		}
		if !slices.EqualFunc(got, want, sameFrame) {
			t.Errorf("sample %d (-perf +ours):\n%s", e.Row(), cmp.Diff(want, got))
		}
	}
}

func TestNamesEqualPerfReport(t *testing.T) {
	trace, got := loadProfile(t, "v1.data"), map[string]int{}
	for e := range trace.Events() {
		frame, _ := trace.Innermost(e.Stack())
		got[frame.Symbol]++
	}
	for name, want := range map[string]int{"db::parse(double)": 460, "db::parse(int)": 75, "db::handle": 282, "hidden_hot": 352, "tiny@plt": 4} {
		if got[name] != want {
			t.Errorf("%s has %d samples, want %d", name, got[name], want)
		}
	}
	wantWarning(t, trace.SymbolWarnings(), "the binary is stripped")
}

func TestSourceLinesEqualPerfReport(t *testing.T) {
	trace, got := loadProfile(t, "v1.data"), map[string]int{}
	for e := range trace.Events() {
		for l := range e.Locations() {
			got[fmt.Sprintf("%s:%d", path.Base(l.File), l.Line)]++
			break
		}
	}
	report := string(corpus.Read(t, corpus.Path(t, "profiles/v1.data.srcline.txt")))
	rows := regexp.MustCompile(`(?m)% +(\d+)  (\S+\.(?:cpp|h|tcc):\d+)`).FindAllStringSubmatch(report, -1)
	for _, row := range rows {
		// Perf also had the debug file of the C library, whose header this is.
		if fmt.Sprint(got[row[2]]) != row[1] && !strings.HasPrefix(row[2], "weight.h") {
			t.Errorf("%s has %d samples, want %s", row[2], got[row[2]], row[1])
		}
	}
	if len(rows) < 20 {
		t.Errorf("the report has %d lines", len(rows))
	}
}

func TestStrippedGoProgram(t *testing.T) {
	trace, hot := loadProfile(t, "go.data"), 0
	for e := range trace.Events() {
		for l := range e.Locations() {
			if l.Object == "go-stripped" && (strings.Contains(l.Symbol, "+0x") || !strings.HasSuffix(l.File, ".go") && !strings.HasSuffix(l.File, ".s")) {
				t.Fatalf("a frame is %+v", l)
			}
			if l.Symbol == "main.hot" {
				hot++
			}
		}
	}
	if hot < trace.Len()/2 {
		t.Errorf("main.hot is in %d of %d samples", hot, trace.Len())
	}
}
