package view

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracetui/internal/corpus"
	"tracetui/readers"
	"tracetui/teval/findings"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
)

// bothWays opens a file at once, and in about so many windows.
func bothWays(t *testing.T, path string, windows int) (atOnce, whole *Session) {
	t.Helper()
	atOnce, err := Open(t.Context(), Source{Path: path})
	if err != nil {
		t.Fatal(err)
	}
	if whole, err = OpenWhole(t.Context(), CommandLine{Source: Source{Path: path}}, sizeFor(atOnce, windows)); err != nil {
		t.Fatal(err)
	}
	return atOnce, whole
}

func sizeFor(s *Session, windows int) int64 {
	const bytesOfEvent = 40
	return int64(s.Trace.Len() * bytesOfEvent / windows)
}

func checkOverviewsAgree(t *testing.T, atOnce, whole *Session) {
	t.Helper()
	if atOnce.Info != whole.Info || atOnce.eventCount() != whole.eventCount() {
		t.Errorf("%d events of %+v, want %d of %+v", whole.eventCount(), whole.Info, atOnce.eventCount(), atOnce.Info)
	}
	wanted, err := atOnce.Survey(t.Context(), nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	summaries := whole.Whole.summaries(nil)
	if len(summaries) != len(wanted) {
		t.Fatalf("%d tables, want %d", len(summaries), len(wanted))
	}
	for i, got := range summaries {
		want, portion := wanted[i], whole.Whole.portion(got.Table.Name)
		off := got.P99.Number - want.P99.Number
		agrees := got.Count == want.Count && got.Max == want.Max && max(off, -off) <= want.P99.Number/1000
		if !agrees && !portion.IsEstimate {
			t.Errorf("%s: count %d, p99 %d, max %d; want %d, %d, %d", got.Table.Name, got.Count, got.P99.Number, got.Max.Number, want.Count, want.P99.Number, want.Max.Number)
		} else if got.Worst != want.Worst && !portion.IsEstimate && !portion.IsWorstEstimate {
			t.Errorf("%s: the worst is %q, want %q", got.Table.Name, got.Worst, want.Worst)
		}
	}
}

func TestWindowsGiveTheOverviewOfTheWholeFile(t *testing.T) {
	for _, name := range []string{"shop.dat", "s390x-mixed.dat", "lost.dat", "instances.dat", "redis.dat", "faults/stuck.dat", "faults/storm.dat"} {
		t.Run(name, func(t *testing.T) {
			atOnce, whole := bothWays(t, corpus.Shipped(name), 7)
			if whole.Whole.count < 3 {
				t.Fatalf("only %d windows", whole.Whole.count)
			}
			checkOverviewsAgree(t, atOnce, whole)
			if diff := cmp.Diff(atOnce.Warnings(), whole.Warnings()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestWindowsGiveTheOverviewsOfTheCorpus(t *testing.T) {
	for _, path := range corpus.Glob(t, "*/*.dat") {
		if file, err := os.Stat(path); err != nil || file.Size() > 2<<20 || !readers.HasWindows(path) {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			if s, err := Open(t.Context(), Source{Path: path}); err != nil || s.Trace.Len() < 5000 || s.Info.Latency != "" {
				t.Skip("it is damaged or tiny")
			}
			atOnce, whole := bothWays(t, path, 5)
			checkOverviewsAgree(t, atOnce, whole)
		})
	}
}

func TestWindowsGiveTheFirstFinding(t *testing.T) {
	for _, name := range []string{"stuck", "storm", "inversion", "periodic", "hung", "quota", "convoy", "pagefault", "sleeper"} {
		t.Run(name, func(t *testing.T) {
			atOnce, whole := bothWays(t, corpus.Shipped("faults/"+name+".dat"), 3)
			found, err := atOnce.FindingsIn(t.Context(), nil)
			if err != nil {
				t.Fatal(err)
			}
			brief := func(all []findings.Finding) (lines []string) {
				for _, f := range all[:min(len(all), 1)] {
					lines = append(lines, fmt.Sprint(f.Kind, " ", f.Victim.Name, " ", f.Culprit.Name, " ", f.Worst.Start, " ", f.Worst.Stop, " ", f.Times))
				}
				return lines
			}
			if got, want := brief(whole.Whole.found.Findings), brief(found.Findings); !slices.Equal(got, want) {
				t.Errorf("in %d windows: %q, want %q", whole.Whole.count, got, want)
			}
		})
	}
}

func TestWindowsKeepWhatOnlyAnEarlierOneShows(t *testing.T) {
	// The first two have a stall that is longer than a window, and the last a softirq that is preempted across two.
	for name, table := range map[string]string{"major.dat": "periodic", "iomax.dat": "periodic", "ktimers.dat": "cpu-share"} {
		atOnce, whole := bothWays(t, corpus.Path(t, "trouble/"+name), 5)
		want, err := atOnce.Summarize(t.Context(), table, nil)
		if got := whole.Whole.portion(table).Summary(); got.Max != want.Max || table == "cpu-share" && got.Count != want.Count || err != nil {
			t.Errorf("%s: %+v, want %+v: %v", name, got, want, err)
		}
	}
	// This beat is too slow for any one window.
	v := View{Subject: Table, Query: query.Query{Table: "periodic", Filter: `comm == "ui-poll"`}}
	if r, err := RenderByWindows(t.Context(), CommandLine{Source: Source{Path: corpus.Path(t, "trouble/quiet.dat")}, View: v}, 20<<10); err != nil || r.Sheet.Rows != 1 {
		t.Errorf("the slow beat is not found: %v", err)
	}
	// Only the start of its threads tells the C library, and so that the futex is a lock.
	if _, whole := bothWays(t, corpus.Path(t, "trouble/deadlock.dat"), 4); len(whole.Whole.found.Findings) == 0 {
		t.Error("the deadlock is not found")
	}
}

func TestWindowsMarkTheTimesAroundAMissingSwitch(t *testing.T) {
	if _, whole := bothWays(t, corpus.Path(t, "trouble/hotplug.dat"), 4); !whole.Whole.portion("cputime").IsEstimate {
		t.Error("cputime passes for exact, though a CPU went offline with no switch")
	}
}

func TestWindowsNarrowTheFindings(t *testing.T) {
	atOnce, whole := bothWays(t, corpus.Shipped("faults/inversion.dat"), 3)
	first := whole.Whole.found.Findings[0]
	victims := func(line CommandLine, tasks ...string) (names []string, err error) {
		line.Source, line.View = atOnce.Source, View{Subject: Findings, Tasks: tasks}
		r, err := RenderByWindows(t.Context(), line, sizeFor(atOnce, 3))
		for i := 0; err == nil && i < len(r.Findings); i++ {
			names = append(names, r.Findings[i].Victim.Name)
		}
		return names, err
	}
	if names, err := victims(CommandLine{}, first.Victim.Name); !slices.Contains(names, first.Victim.Name) {
		t.Errorf("the victim's findings are of %q: %v", names, err)
	}
	if names, err := victims(CommandLine{}, first.Culprit.Name); slices.Contains(names, first.Victim.Name) || err != nil {
		t.Errorf("the culprit's findings are of %q: %v", names, err)
	}
	if names, err := victims(CommandLine{To: "+1us"}); names != nil || err != nil {
		t.Errorf("the first microsecond's findings are of %q: %v", names, err)
	}
	if _, err := victims(CommandLine{}, "nobody"); err == nil {
		t.Error("an unknown task is taken")
	}
}

func TestWindowsGiveTheRowsOfTheWholeFile(t *testing.T) {
	source := Source{Path: corpus.Shipped("shop.dat")}
	atOnce, err := Open(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	ofTable := func(q query.Query) View { return View{Subject: Table, Query: q} }
	for name, v := range map[string]View{
		"wakeup":    ofTable(query.Query{Table: "wakeup"}),
		"off-cpu":   ofTable(query.Query{Table: "off-cpu", Having: "count > 2"}),
		"cpu-busy":  ofTable(query.Query{Table: "cpu-busy"}),
		"syscalls":  ofTable(query.Query{Table: "syscalls", Filter: "duration > 10us"}),
		"cputime":   ofTable(query.Query{Table: "cputime"}),
		"counts":    ofTable(query.Query{Table: "counts"}),
		"buckets":   ofTable(query.Query{Table: "runtime", By: []string{"bucket(start_ts, 100ms)"}}),
		"delta":     ofTable(query.Query{Pair: &query.Pair{Start: "sched_waking", Stop: "sched_switch", Keys: []string{"pid=next_pid"}}}),
		"histogram": {Subject: Table, Query: query.Query{Table: "off-cpu"}, Show: Histogram},
		"instances": {Subject: Table, Query: query.Query{Table: "runtime"}, Show: Instances, Limit: 20},
	} {
		t.Run(name, func(t *testing.T) {
			want, err := atOnce.Render(t.Context(), v)
			if err != nil {
				t.Fatal(err)
			}
			got, err := RenderByWindows(t.Context(), CommandLine{Source: source, View: v}, sizeFor(atOnce, 4))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(linesOf(want.Sheet), linesOf(got.Sheet)); diff != "" || want.Sheet.Rows == 0 {
				t.Errorf("%d rows, with the notes %q:\n%.1500s", want.Sheet.Rows, got.Notes, diff)
			}
		})
	}
}

func linesOf(rows sheet.Sheet) []string {
	lines := []string{fmt.Sprint(rows.Names())}
	for row := range rows.Rows {
		line := ""
		for column := range rows.Columns {
			line += fmt.Sprint(rows.At(row, column))
		}
		lines = append(lines, line)
	}
	return lines
}

// BenchmarkOpenWindow is the wait after Enter, in the middle of the file that TRACETUI_BENCH names.
func BenchmarkOpenWindow(b *testing.B) {
	path := os.Getenv("TRACETUI_BENCH")
	if path == "" {
		path = corpus.Path(b, "large/large.dat")
	}
	p, err := OpenPassage(b.Context(), Source{Path: path}, WindowSize())
	if err != nil {
		b.Fatal(err)
	}
	window := p.windows.Sized(p.windows.First(), p.size)
	for done, all := p.windows.Before(window.OwnTo); done < all/2; done, _ = p.windows.Before(window.OwnTo) {
		window = p.windows.Sized(p.windows.After(window), p.size)
	}
	for b.Loop() {
		if _, err := (&Whole{Passage: p}).OpenWindow(b.Context(), &window); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkOverviewByWindows(b *testing.B) {
	source := Source{Path: corpus.Path(b, "large/large.dat")}
	for b.Loop() {
		if _, err := OpenWhole(b.Context(), CommandLine{Source: source}, WindowSize()); err != nil {
			b.Fatal(err)
		}
	}
}
