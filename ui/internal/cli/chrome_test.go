package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracetui/internal/corpus"
)

type chromeEntry struct {
	Ph, Name, Cat string
	PID, TID, ID  int
	Ts, Dur       float64
	Args          struct {
		Name  string
		Value int
	}
}

func (e chromeEntry) start() int64 { return int64(math.Round(e.Ts * 1000)) }
func (e chromeEntry) stop() int64  { return e.start() + int64(math.Round(e.Dur*1000)) }

// A chromeTrace has the slices of each track by its name, and all other entries by their phase.
type chromeTrace struct {
	names  map[int]string
	slices map[string][]chromeEntry
	others map[string][]chromeEntry
}

func chromeOf(t *testing.T, args ...string) chromeTrace {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a.trace.json")
	output(t, append(args, "-o", path)...)
	var whole struct{ TraceEvents []chromeEntry }
	must(t, json.Unmarshal(corpus.Read(t, path), &whole))
	c := chromeTrace{map[int]string{}, map[string][]chromeEntry{}, map[string][]chromeEntry{}}
	for _, e := range whole.TraceEvents {
		switch {
		case e.Name == "thread_name":
			c.names[e.TID] = e.Args.Name
		case e.Ph == "X":
			c.slices[c.names[e.TID]] = append(c.slices[c.names[e.TID]], e)
		default:
			c.others[e.Ph] = append(c.others[e.Ph], e)
		}
	}
	return c
}

// callsOf lists a table's instances in a form that does not depend on the file's format.
func callsOf(t *testing.T, trace, table string) (calls []string) {
	t.Helper()
	header, rows := csvOf(t, "table", trace, table, "--show", "instances")
	for _, row := range rows {
		var call []string
		for _, column := range []string{"name", "pid", "start_ts", "stop_ts", "exclusive_ns", "caller"} {
			call = append(call, row[slices.Index(header, column)])
		}
		calls = append(calls, strings.Join(call, " "))
	}
	slices.Sort(calls)
	return calls
}

func TestChromeIsReadBackWithTheSameSpans(t *testing.T) {
	crossing := file(t, "a.txt", markers("t", 10, "B|7|outer", "S|7|fetch|1", "B|7|in\"ner", "S|7|fetch|2", "E|7", "F|7|fetch|1", "E|7", "F|7|fetch|2", "S|7|open|3"))
	var starts, ends []string
	for i := range 20 {
		starts, ends = append(starts, fmt.Sprint("S|7|job|", i)), append(ends, fmt.Sprint("F|7|job|", i))
	}
	crowded := file(t, "b.txt", markers("t", 10, append(starts, ends...)...))
	for trace, table := range map[string]string{shop: "spans", crossing: "spans", crowded: "spans", flow: "functions", corpus.Shipped("calls.htdump"): "spans"} {
		path := filepath.Join(t.TempDir(), "a.trace.json")
		output(t, "timeline", trace, "-o", path)
		want := callsOf(t, trace, table)
		// States and CPUs come back as spans too.
		names := map[string]bool{}
		for _, call := range want {
			names[strings.Fields(call)[0]] = true
		}
		got := slices.DeleteFunc(callsOf(t, path, "spans"), func(call string) bool { return trace == shop && !names[strings.Fields(call)[0]] })
		if diff := cmp.Diff(want, got); diff != "" || len(want) < 4 {
			t.Errorf("%s (-before +after):\n%.2000s", trace, diff)
		}
	}
}

func TestChromeShowsAWaitItsCauseAndItsWakeup(t *testing.T) {
	const from, to, woken, ran = 59_930_000_000, 59_950_000_000, 59_932_261_787, 59_944_222_471
	c := chromeOf(t, line("timeline SHOP --from 59.93 --to 59.95")...)
	for track, name := range map[string]string{"audio": "runnable", "hog": "running", "CPU 1": "hog [193]"} {
		if !slices.ContainsFunc(c.slices[track], func(e chromeEntry) bool { return e.Name == name && e.stop() == ran }) {
			t.Errorf("no %q ends on %s as audio starts to run", name, track)
		}
		for _, e := range c.slices[track] {
			if e.start() < from || e.stop() > to {
				t.Errorf("%+v is outside the window", e)
			}
		}
	}
	end := slices.IndexFunc(c.others["f"], func(e chromeEntry) bool { return e.TID == 192 && e.start() == ran })
	if end < 0 || c.others["s"][end].start() != woken || c.others["s"][end].ID != c.others["f"][end].ID {
		t.Errorf("no arrow leads from the wakeup to the switch: %+v", c.others["f"])
	}
}

// Perfetto drops a slice that cuts across another, and an arrow with an end outside all slices.
func TestChromeSlicesNestAndArrowsStartInThem(t *testing.T) {
	for _, trace := range []string{shop, lost, perfData} {
		c := chromeOf(t, trace)
		byTrack := map[int][]chromeEntry{}
		for _, all := range c.slices {
			for _, e := range all {
				byTrack[e.TID] = append(byTrack[e.TID], e)
			}
		}
		for _, track := range byTrack {
			slices.SortStableFunc(track, func(x, y chromeEntry) int { return int(min(max(x.start()-y.start(), -1), 1)) })
			var open []chromeEntry
			for _, e := range track {
				open = slices.DeleteFunc(open, func(outer chromeEntry) bool { return outer.stop() <= e.start() })
				if len(open) > 0 && open[len(open)-1].stop() < e.stop() {
					t.Fatalf("%s: %+v cuts across %+v", trace, e, open[len(open)-1])
				}
				open = append(open, e)
			}
		}
		arrows := slices.Concat(c.others["s"], c.others["f"])
		for _, end := range arrows {
			if !slices.ContainsFunc(byTrack[end.TID], func(e chromeEntry) bool { return e.start() <= end.start() && end.start() <= e.stop() }) {
				t.Fatalf("%s: %+v is in no slice of %s", trace, end, c.names[end.TID])
			}
		}
		if len(arrows) < 500 {
			t.Errorf("%s has %d ends of arrows", trace, len(arrows))
		}
	}
}

func TestChromeTakesWhatTheViewNames(t *testing.T) {
	for command, want := range map[string][]string{
		"timeline SHOP --task audio --cpu 2":     {"CPU 2", "audio"},
		`table SHOP wakeup --filter comm=="hog"`: {"CPU 0", "CPU 1", "CPU 2", "CPU 3", "hog"},
	} {
		if got := slices.Sorted(maps.Keys(chromeOf(t, line(command)...).slices)); !slices.Equal(got, want) {
			t.Errorf("%s has the tracks %q", command, got)
		}
	}
}

func TestChromeCountersStartWithTheWindow(t *testing.T) {
	trace := file(t, "a.txt", markers("t", 10, "C|7|depth|1", "C|7|depth|2", "C|7|depth|3", "C|7|depth|4"))
	var got [][2]int64
	for _, e := range chromeOf(t, "timeline", trace, "--from", "+15us", "--to", "+25us").others["C"] {
		got = append(got, [2]int64{e.start(), int64(e.Args.Value)})
	}
	if want := [][2]int64{{1_000_015_000, 2}, {1_000_020_000, 3}}; !slices.Equal(got, want) {
		t.Errorf("the counter is %v", got)
	}
}
