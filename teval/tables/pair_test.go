package tables_test

import (
	"testing"

	"tracetui/teval"
	"tracetui/teval/query"
	. "tracetui/teval/tracetest"
)

func pair(keys ...string) *query.Pair { return &query.Pair{Start: "a", Stop: "b", Keys: keys} }

func TestPolicies(t *testing.T) {
	a := Scripted(t, "0 0 1 a; 10 0 1 a; 13 0 1 b; 100 0 1 b")
	for policy, want := range map[teval.Policy]struct {
		instances string
		counts    teval.Counts
	}{
		teval.Last:   {"10 13", teval.Counts{Matched: 1, Replaced: 1, NeverStarted: 1}},
		teval.First:  {"0 13", teval.Counts{Matched: 1, Ignored: 1, NeverStarted: 1}},
		teval.Nested: {"0 100; 10 13", teval.Counts{Matched: 2}},
		teval.FIFO:   {"0 13; 10 100", teval.Counts{Matched: 2}},
	} {
		r := Run(t, a, Query{Pair: &query.Pair{Start: "a", Stop: "b", Policy: policy}})
		sheet, _ := r.Instances()
		Equal(t, policy.String(), Sorted(t, sheet, "start_ts stop_ts"), want.instances)
		Equal(t, policy.String(), *r.Set.Pairing, want.counts)
	}
}

func TestPairs(t *testing.T) {
	const ids = "0 0 1 a id=1 size=5; 1 0 1 a id=2 size=9; 4 1 2 b ref=2 err=0; 10 1 2 b ref=1 err=5"
	const lossy = "0 0 1 a; 0 1 2 a; 5 0 lost; 10 0 1 b; 10 1 2 b"
	const owned = "0 0 1 a pid=7; 5 0 2 b pid=7 who=1; 6 0 7 tick"
	runCorners(t, []corner{
		{"keys of different names", ids, Query{Pair: pair("id=ref")}, "id total", "1 10; 2 3"},
		{"grouped by fields of both ends", ids, Query{Pair: pair("id=ref"), By: by("start.size", "err", "cpu")}, "start.size err cpu total", "5 5 1 10; 9 0 1 3"},
		{"conditions", ids, Query{Pair: &query.Pair{Start: "a", Stop: "b", StartIf: "size < 9", StopIf: "err != 0"}}, "count total", "1 10"},
		{"a filter never breaks a pair", ids, Query{Pair: pair("id=ref"), Filter: "duration > 5ns && size == 5"}, "id total", "1 10"},
		{"a window keeps what starts in it", ids, Query{Pair: pair("id=ref"), Window: &query.Window{From: 1, To: 1}}, "id total", "2 3"},
		{"three keys", "0 0 1 a x=1 y=2 z=p; 1 0 1 a x=2 y=1 z=p; 2 0 1 a x=1 y=2 z=q; 5 0 1 b x=1 y=2 z=p; 7 0 1 b x=2 y=1 z=p",
			Query{Pair: pair("x", "y", "z")}, "x y z total", "1 2 p 5; 2 1 p 6"},
		{"regexp keys", "0 0 1 print buf=go#1; 1 0 1 print buf=go#2; 2 0 1 print buf=noise; 4 0 1 print buf=end#2; 9 0 1 print buf=end#1",
			Query{Pair: &query.Pair{Start: "print", Stop: "print", Keys: by(`buf/go#(?P<job>\d+)/=buf/end#(\d+)/`)}}, "job total", "1 9; 2 3"},
		{"a period", "0 0 1 a; 10 0 1 a; 30 0 1 a", Query{Pair: &query.Pair{Start: "a", Stop: "a"}}, "count min max", "2 10 20"},
		{"a loss spares other CPUs' pairs", lossy, Query{Pair: pair("cpu")}, "cpu count", "1 1"},
		{"but no pair that can migrate", lossy, Query{Pair: pair("common_pid")}, "count", ""},
		{"a pid key names the thread", owned, Query{Pair: pair("pid"), By: by("stop.common_pid", "tgid", "pid")}, "pid", "7"},
		{"else it is the stop's", owned, Query{Pair: pair(), By: by("pid")}, "pid", "2"},
		{"unless a field is named", owned, Query{Pair: &query.Pair{Start: "a", Stop: "b", Thread: "who"}, By: by("pid")}, "pid", "1"},
		{"the unpaired have their keys", "0 0 1 a id=1; 5 0 1 b ref=2; 9 0 1 tick", Query{Pair: pair("id=ref"), Unpaired: true}, "id total", "1 9; 2 5"},
		{"times at the limits", "-4611686018427387903 0 1 a; 4611686018427387903 0 1 b; 9223372036854775807 0 1 b", Query{Pair: pair()}, "total", "9223372036854775806"},
	})
}

func TestNegativeDeltasAreCountedNotClamped(t *testing.T) {
	r := Run(t, Scripted(t, "10 0 1 a; 9 0 1 b; 20 0 1 a; 25 0 1 b"), Query{Pair: pair()})
	Equal(t, "counts", *r.Set.Pairing, teval.Counts{Matched: 1, Backwards: 1})
	Equal(t, "statistics", Listed(t, r.Stats(), "count min"), "1 5")
}
