package tui

import (
	"encoding/base64"
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"tracetui/internal/corpus"
	"tracetui/teval/query"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/view"
)

// The figures in these tests are those of the reference tables beside the recordings.

func shop(t *testing.T) *driver {
	return start(t, shipped("shop.dat"), view.View{}, 80, 24).keys("tab").row("wakeup")
}

func audio(t *testing.T) *driver { return shop(t).keys("enter").row("audio") }

func TestOverview(t *testing.T) {
	d := start(t, shipped("shop.dat"), view.View{}, 120, 50)
	d.sees("23,029 events", "no loss", "spans marked regions 480", "audio (RT 50) waited 12.0 ms to run", "block needs block_rq_issue")
	d.keys("tab").row("block").keys("enter").sees("trace-cmd record -e 'block:*'")
	d.keys("esc", "g", "j", "p").sees("client > frontend > database > backup")
}

func TestTableHasItsRowsHistogram(t *testing.T) {
	audio(t).sees("▸ audio 192 291 19.1 ms 6.38 µs 594 µs 12.0 ms", "── audio", "8.39 ms – 16.8 ms 1 100.0% ▏ ◂ max")
}

func TestSortingKeepsEarlierSortsForTies(t *testing.T) {
	d := shop(t).keys("enter", "<").sees("count ▾", "▸ audio 192 291")
	if got := strings.Join(d.top().view().Sort, ","); got != "-count,-total" {
		t.Errorf("sorted by %s", got)
	}
	d.keys("r").sees("count ▴").lacks("▸ audio")
}

func TestColumnsDropAndScroll(t *testing.T) {
	d := audio(t).lacks("stddev")
	d.keys("l", "l", "l", "l", "l", "l", "l").sees("stddev", "▸ audio 192", "708 µs")
	d.resize(250, 70)
	d.keys("h", "h", "h", "h", "h", "h", "h").sees("count total ▾ min avg p50 p90 p99 p999 max stddev")
	d.keys("c", "count", "space", "enter").lacks("count")
}

func TestKeysAndFilter(t *testing.T) {
	d := shop(t).keys("enter", "b", "j", "space", "waker", "space", "enter").sees("by comm, waker", "audio local_timer")
	d.keys("f", "dur", "tab").sees("filter duration")
	d.keys(" > 10ms && cmm == 1", "enter").sees(`unknown key "cmm": did you mean comm?`)
	d.keys("ctrl+u", "duration > 10ms", "enter").sees("audio local_timer 1 12.0 ms").lacks("client")
}

func TestInstancesLeadToTheMomentAndBack(t *testing.T) {
	d := audio(t).keys("enter").sees("291 instances", "▸ audio 192 59.932261787 12.0 ms local_timer")
	d.keys("enter").sees("audio (RT 50) runnable 11.96 ms · CPU 1 held by hog (RT 80)", "woken by local_timer")
	if lane := d.line("CPU 1  "); !strings.Contains(lane, "hog") {
		t.Errorf("hog is not on its CPU: %s", lane)
	}
	zoomed := d.keys("+", "+", "l").text()
	d.keys("e").sees("events").keys("esc")
	if d.text() != zoomed {
		t.Errorf("Esc changed the timeline from\n%s\nto\n%s", zoomed, d.text())
	}
	d.keys("esc", "esc").sees("▸ audio 192 291")
}

func TestTimelineStepsMarksAndZoomsToNanoseconds(t *testing.T) {
	d := audio(t).keys("m", ",").sees("59.932261787", "audio (RT 50) runnable")
	d.keys("m", ".").sees("59.944222471", "11.96 ms from the mark", "audio (RT 50) running")
	d.keys("x").sees("hog (RT 80) held it").keys("esc")
	d.keys(strings.Repeat("+", 25)).sees("1 ns/col", "59.944222471")
	d.keys("0").sees("59.944222471")
	// A column is now wider than the wait, which must still show.
	if lane := d.line("▸ audio"); !strings.ContainsAny(strings.SplitN(d.keys("g").line("▸ audio"), "192", 2)[1], "▒") {
		t.Errorf("the long wait does not show: %s", lane)
	}
}

func TestPinning(t *testing.T) {
	d := shop(t).keys("t").row("backup").keys("space")
	if v := d.top().view(); len(v.Tasks) != 1 || v.Tasks[0] != "194" {
		t.Errorf("pinned %v", v.Tasks)
	}
	d.keys("space")
	if len(d.top().(*timelineScreen).pinned) != 0 {
		t.Error("it stayed pinned")
	}
}

func TestWakersLeadUpTheChain(t *testing.T) {
	d := shop(t).table("spans").row("request").keys("m").sees("client sleeping", "woken by frontend")
	d.keys("w").sees("frontend running").keys("w").sees("database running").keys("w").sees("backup running")
	d.keys("esc", "esc", "esc").sees("client sleeping")
}

func TestWindowAppliesToEveryTable(t *testing.T) {
	d := audio(t).keys("enter", "[", "]").sees("1 instance")
	d.keys("esc").sees("audio 192 1 12.0 ms").keys(`\`).sees("audio 192 291")
	d.keys("[", "+2s", "enter").sees("nothing here")
}

func TestHistogramAndHeatMapDrill(t *testing.T) {
	d := audio(t).keys("H").sees("count 291", "p50 6.38 µs", "max 12.0 ms")
	d.keys("G", "enter").sees("1 instance", "59.932261787").keys("esc")
	d.keys("s").sees("linear buckets").keys("H").sees("heat map", "1 instance of 8.39 ms – 16.8 ms")
	d.keys("enter").sees("59.932261787")
}

func TestExplainTheTailThenEachInstance(t *testing.T) {
	// p99 of 291 is the 289th, so three instances are at or above it.
	d := audio(t).keys("x").sees("the slowest 3 instances", "against 6.38 µs for a typical one", "runnable hog")
	d.keys("n").sees("rank 1 of 291", "audio waited 12.0 ms").keys("n", "n").sees("rank 3 of 291")
	d.keys("N", "N", "enter").sees("held by hog")
}

func TestWorstFromTheOverviewAndTheHistogram(t *testing.T) {
	shop(t).row("spans").keys("m").sees("client sleeping").keys("H").sees("count 120", "max 61.3 ms")
	audio(t).keys("H", "m").sees("audio (RT 50) runnable 11.96 ms")
}

func TestNextWorstStaysInItsRow(t *testing.T) {
	audio(t).keys("m", "x", "n").sees("rank 2 of 291", "audio")
}

func TestRowsAlikeAndRegroupingInstances(t *testing.T) {
	d := shop(t).table("cpu-share").row("hog").keys(",").sees("cpu 1", "thread audio").lacks("backup")
	d.table("cputime").keys("enter", "b").sees("group by").keys("state", "space", "enter").sees("audio 192 running")
}

func TestUnpaired(t *testing.T) {
	shop(t).table("syscalls").keys("u").row("exit_group").sees("▸ exit_group", "it had not ended when the trace did")
}

func TestEvents(t *testing.T) {
	d := shop(t).keys("e").sees("1 of 23,029", "raw_syscalls:sys_exit")
	d.keys("G").sees("23,029 of 23,029").keys(":", "59.944222471", "enter").sees("prev_comm hog", "next_comm audio")
	d.keys("F", "next_comm", "enter").sees("next_comm frequency").row("audio").sees("▸ audio 292").keys("esc")
	d.keys("f", `event == "irq_handler_entry"`, "enter").sees("of 3")
	d.keys("t").sees("timeline")
}

func TestDeltaBuilderSuggests(t *testing.T) {
	d := shop(t).keys("d", "waking", "enter").sees("▸ sched_switch").keys("enter").sees("[x] pid=next_pid", "of starts matched", "12.0 ms")
	d.keys("enter").sees("delta", "by pid").row("192").sees("12.0 ms")
	shop(t).keys("d", "irq_handler_entry", "enter").sees("▸ irq_handler_exit").keys("enter").sees("100.0% of starts matched")
}

func TestDeltaBuilderTakesCaptures(t *testing.T) {
	d := shop(t).keys("d", "print", "enter", "print", "enter")
	form := d.top().(*deltaScreen)
	form.pair.Keys = nil
	form.addKey()
	d.keys(`buf/^S.*\|(\d+)$/=buf/^F.*\|(\d+)$/`, "enter").sees("100.0% of starts matched", "120 matched", "61.0 ms")
}

func TestFlameGraphAndCallTree(t *testing.T) {
	d := start(t, shipped("build.flow.txt"), view.View{}, 80, 24).table("functions").keys("F").sees("main 1.72 s (100.0%) · self 6.00 ms")
	d.keys("j").sees("build_dir 1.01 s").keys("l").sees("package 505 ms").keys("enter").lacks("configure").keys("esc").sees("configure")
	d.row("log").sees(`"log" is in 0.3%`).keys("o", "r").sees("callers of log", "package")
	d.keys("esc", "r", "tab").sees("call tree", "11.7% 11.7% 201 ms configure").keys("enter").lacks("configure")
}

func TestHealthAndHelp(t *testing.T) {
	d := start(t, shipped("lost.dat"), view.View{}, 100, 40).sees("lost: see !")
	d.keys("!").sees("nothing is paired across a gap", "all CPUs have data from").keys("esc", "t").sees("× lost")
	d.resize(250, 70)
	d.keys("?")
	for _, group := range keys.Groups() {
		for _, act := range group.Actions {
			d.sees(act.Help().Key + " " + act.Help().Desc[:min(len(act.Help().Desc), 30)])
		}
	}
}

func TestComparison(t *testing.T) {
	source := shipped("shop.dat")
	source.Baseline = source.Path
	d := start(t, source, view.View{}, 160, 40).sees("against testdata/shop.dat", "base_max")
	d.row("wakeup").keys("enter").row("audio").sees("audio 291 291", "0.0%").keys("H").sees("░ the baseline")
}

func TestExport(t *testing.T) {
	d := audio(t)
	t.Chdir(t.TempDir())
	d.keys("<", "f", "duration > 10ms", "enter", "E").sees("shop-wakeup.csv").keys("enter").sees("wrote 2 rows")
	rows, err := csv.NewReader(strings.NewReader(string(corpus.Read(t, "shop-wakeup.csv")))).ReadAll()
	if err != nil || len(rows) != 3 || strings.Join(rows[2][:4], ",") != "audio,192,1,11960684" {
		t.Fatalf("wrote %v (%v)", rows, err)
	}

	if err := os.WriteFile("shop-wakeup.csv", []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	d.keys("E", "enter").sees("already exists").keys("enter")
	if string(corpus.Read(t, "shop-wakeup.csv")) != "mine" {
		t.Error("it was overwritten without a yes")
	}
	d.keys("E", "enter", "y")
	if string(corpus.Read(t, "shop-wakeup.csv")) == "mine" {
		t.Error("it was not overwritten")
	}
	d.keys("E", "ctrl+u", "missing/x.csv", "enter").sees("export failed")
	if left, _ := filepath.Glob("*"); len(left) != 1 {
		t.Errorf("the folder holds %v", left)
	}
}

func TestExportSparesTheTrace(t *testing.T) {
	source := awkward(t)
	start(t, source, view.View{}, 200, 24).keys("E", "ctrl+u", source.Path, "enter").sees("it is a file that is being read")
}

// Every screen's view must export, and opening that view must give the same kind of screen.
func TestEveryViewExportsAndReopens(t *testing.T) {
	session := shop(t).session
	t.Chdir(t.TempDir())
	for name, keys := range map[string][]string{
		"overview": nil, "health": {"!"}, "events": {"e"}, "timeline": {"enter", "j", "m"}, "stats": {"enter"}, "instances": {"enter", "enter"},
		"histogram": {"enter", "H"}, "heat map": {"enter", "H", "H"}, "tail": {"enter", "j", "x"}, "explain": {"enter", "j", "enter", "x"},
		"path": {"tab", "p"}, "stretch": {"enter", "j", "m", "m", "l", "x"}, "flame": {":", "spans", "enter", "F"}, "unpaired": {":", "syscalls", "enter", "u"},
	} {
		d := startOn(t, session, view.View{}, 100, 30).keys(keys...)
		d.keys("E", "ctrl+u", name+".csv", "enter").sees("wrote")
		if strings.Count(string(corpus.Read(t, name+".csv")), "\n") < 2 {
			t.Errorf("%s exported no row", name)
		}
		again := startOn(t, session, d.top().view(), 100, 30)
		if got, want := session.Command(again.top().view()), session.Command(d.top().view()); again.failure != nil || !slices.Equal(got, want) {
			t.Errorf("%s reopened as\n%s, not\n%s (%v)", name, got, want, again.failure)
		}
	}
}

func TestATimelineOfSpansExports(t *testing.T) {
	d := start(t, shipped("build.flow.txt"), view.View{}, 80, 24)
	t.Chdir(t.TempDir())
	d.keys("t").sees("main").keys("E", "enter").sees("wrote 18 rows")
}

func TestCopyCommand(t *testing.T) {
	d := audio(t).keys("enter")
	d.outgoing = nil
	d.press(keyOf("y"))
	d.outgoing[0]()
	encoded := strings.TrimSuffix(strings.TrimPrefix(d.written.String(), "\x1b]52;c;"), "\a")
	line, err := base64.StdEncoding.DecodeString(encoded)
	if want := ` wakeup --by comm,pid --filter 'comm == "audio" && pid == 192' --show instances --open`; err != nil || !strings.HasSuffix(string(line), want) {
		t.Errorf("copied %q (%v)", line, err)
	}
	if !strings.Contains(squeezed(strings.ReplaceAll(d.text(), "\\\n", "")), string(line)) {
		t.Errorf("the line is not shown:\n%s", d.text())
	}
}

func TestABadViewFromTheCommandLineEndsTheProgram(t *testing.T) {
	d := start(t, shipped("shop.dat"), view.View{Subject: view.Table, Query: query.Query{Table: "wakeup", By: []string{"nonsense"}}}, 80, 24)
	if d.failure == nil {
		t.Error("there is no error")
	}
}

func TestKeysTypedAheadWaitForTheirScreen(t *testing.T) {
	d := shop(t)
	for _, key := range []string{"enter", "jm"} {
		d.Update(keyOf(key))
	}
	d.settle()
	d.sees("audio (RT 50) runnable 11.96 ms")
}

func TestEscCancelsSlowWork(t *testing.T) {
	d := audio(t)
	d.app.start(&d.top().state().job, func(j *job) func() {
		<-j.ctx.Done()
		return func() { t.Error("a cancelled job was applied") }
	})
	work := d.top().state().job
	work.started = work.started.Add(-patience)
	d.sees("esc cancel").Update(keyOf("esc"))
	d.sees("cancelled", "▸ audio")
	if work.running() {
		t.Error("the job runs on")
	}
}

func TestNothingTicksWhenIdle(t *testing.T) {
	d := audio(t)
	if _, cmd := d.Update(tick{}); cmd != nil {
		t.Error("an idle explorer asked for more work")
	}
}

func TestMouse(t *testing.T) {
	d := shop(t).keys("enter")
	d.Update(tea.MouseMsg{X: 5, Y: 4, Button: tea.MouseButtonLeft, Action: tea.MouseActionPress})
	d.sees("▸ audio")
	d.Update(tea.MouseMsg{Button: tea.MouseButtonWheelUp})
	d.sees("▸ ksoftirqd/1")
}

func TestASCIIAndNoColour(t *testing.T) {
	d := audio(t)
	d.config.ASCII, d.theme = true, canvas.ThemeFor(termenv.ANSI, false)
	for _, key := range []string{"H", "H", "esc", "esc", "m", "x", "?", "esc", "d"} {
		frame := d.keys(key).View()
		if strings.ContainsFunc(frame, func(r rune) bool { return r > unicode.MaxASCII }) || strings.Contains(frame, "??") {
			t.Fatalf("after %s the frame is not ASCII:\n%s", key, frame)
		}
		if rest := strings.NewReplacer("\x1b[0m", "", "\x1b[1m", "", "\x1b[2m", "", "\x1b[7m", "", "\x1b[1;7m", "").Replace(frame); strings.Contains(rest, "\x1b") {
			t.Fatalf("after %s the frame has colour: %q", key, rest)
		}
	}
}

const awkwardTrace = `# tracer: nop
 <idle>-0 [000] d..2. 1.000000: sched_switch: prev_comm=swapper/0 prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=音楽プレーヤー next_pid=7 next_prio=120
 x-7 [000] ..... 1.000100: tracing_mark_write: B|7|a` + "\x1b]0;owned\a\x1b[2J\xff\u202e" + `b
 x-7 [000] ..... 1.000900: tracing_mark_write: E|7
 x-7 [000] d..2. 1.001000: sched_switch: prev_comm=音楽プレーヤー prev_pid=7 prev_prio=120 prev_state=S ==> next_comm=plain next_pid=8 next_prio=120
 x-8 [000] d..2. 1.003000: sched_switch: prev_comm=plain prev_pid=8 prev_prio=120 prev_state=S ==> next_comm=swapper/0 next_pid=0 next_prio=120
`

func awkward(t testing.TB) view.Source {
	path := filepath.Join(t.TempDir(), "awkward.txt")
	if err := os.WriteFile(path, []byte(awkwardTrace), 0o666); err != nil {
		t.Fatal(err)
	}
	return view.Source{Path: path}
}

func TestTextFromATraceStaysTextAndAligns(t *testing.T) {
	d := start(t, awkward(t), view.View{}, 100, 24).table("runtime")
	columnOf := func(row, cell string) int { return ansi.StringWidth(d.line(row)[:strings.Index(d.line(row), cell)]) }
	if wide, plain := columnOf("音楽プレーヤー  ", "1.00 ms"), columnOf("▸ plain", "2.00 ms"); wide != plain {
		t.Errorf("the totals are in columns %d and %d:\n%s", wide, plain, d.text())
	}
	d.table("spans").sees(`a\x1b]0;owned`)
	for _, key := range []string{"enter", "enter", "e", "y"} {
		if frame := d.keys(key).View(); strings.ContainsAny(frame, "\a\u202e") || strings.Contains(frame, "\x1b[2J") {
			t.Fatalf("after %s the terminal got %q", key, frame)
		}
	}
}
