package teval_test

import (
	"cmp"
	"iter"
	"math"
	"runtime"
	"slices"
	"testing"
	"weak"

	"pgregory.net/rapid"

	"tracetui/teval"
)

type delta = teval.Delta[int]

type keyedDelta struct {
	key int
	delta
}

func collect(deltas iter.Seq2[int, delta]) (list []keyedDelta) {
	for key, d := range deltas {
		list = append(list, keyedDelta{key, d})
	}
	return list
}

func wantStop(t failer, pairer *teval.Pairer[int, int], key int, expected delta) {
	t.Helper()
	got, ok := pairer.Stop(key, expected.Stop)
	want(t, "matched", ok, true)
	want(t, "delta", got, expected)
}

func wantNoDelta(t failer, pairer *teval.Pairer[int, int], key int, ts int64) {
	t.Helper()
	got, ok := pairer.Stop(key, ts)
	want(t, "matched", ok, false)
	want(t, "delta", got, delta{})
}

func TestPairingMatchesLibtraceeval(t *testing.T) {
	pairer := teval.NewPairer[int, int](teval.Last)
	pairer.Start(1, 100, 1)
	pairer.Start(1, 130, 2)
	wantStop(t, pairer, 1, delta{Start: 130, Stop: 150, Value: 2})
	wantNoDelta(t, pairer, 1, 160)
	pairer.Continue(1, 200, 3)
	pairer.Continue(1, 230, 4)
	wantStop(t, pairer, 1, delta{Start: 200, Stop: 250, Value: 3})
	want(t, "Counts", pairer.Counts(), teval.Counts{Matched: 2, Replaced: 1, Ignored: 1, NeverStarted: 1})
}

func TestOrderOfStops(t *testing.T) {
	for policy, starts := range map[teval.Policy][]int64{
		teval.Last: {3}, teval.First: {1}, teval.Nested: {3, 2, 1}, teval.FIFO: {1, 2, 3},
	} {
		pairer := teval.NewPairer[int, int](policy)
		for ts := range int64(3) {
			pairer.Start(7, ts+1, 0)
		}
		for _, start := range starts {
			wantStop(t, pairer, 7, delta{Start: start, Stop: 9})
		}
		wantNoDelta(t, pairer, 7, 9)
	}
}

func TestDurationIsSignedAndSaturates(t *testing.T) {
	want(t, "forwards", delta{Start: -5, Stop: 5}.Duration(), 10)
	want(t, "backwards", delta{Start: 5, Stop: 4}.Duration(), -1)
	want(t, "too long", delta{Start: math.MinInt64, Stop: 0}.Duration(), math.MaxInt64)
	want(t, "too far back", delta{Start: 1, Stop: math.MinInt64}.Duration(), math.MinInt64)
}

func TestUnfinishedSurvivesChanges(t *testing.T) {
	pairer := teval.NewPairer[int, int](teval.Last)
	for key := range 5 {
		pairer.Start(key, int64(key), 0)
	}
	var seen []int
	for key := range pairer.Unfinished(9) {
		seen = append(seen, key)
		if key == 3 {
			break
		}
		pairer.Cancel(0)
		pairer.Cancel(1)
		pairer.Cancel(2)
		pairer.Start(10, 0, 0) // takes the place of key 2
	}
	wantSlice(t, "keys", seen, []int{0, 3})
}

func TestStopAllClosesAtOnce(t *testing.T) {
	pairer := teval.NewPairer[int, int](teval.Last)
	pairer.Start(1, 10, 0)
	pairer.Start(2, 5, 0)
	pairer.Start(3, 30, 0)
	closed := pairer.StopAll(20)
	want(t, "Counts", pairer.Counts(), teval.Counts{Matched: 2, Backwards: 1})
	for key := range closed {
		want(t, "first key", key, 2)
		break
	}
}

func TestStopLetsGoOfTheValue(t *testing.T) {
	pairer := teval.NewPairer[int, *[64]byte](teval.Last)
	value := new([64]byte)
	watch := weak.Make(value)
	pairer.Start(1, 0, value)
	pairer.Stop(1, 1)
	runtime.GC()
	want(t, "value", watch.Value(), nil)
	runtime.KeepAlive(pairer)
}

// naivePairer is the specification: a list of open starts in the order of the calls.
type naivePairer struct {
	policy teval.Policy
	open   []keyedDelta
	counts teval.Counts
}

func (n *naivePairer) find(key int) int {
	found := -1
	for i, open := range n.open {
		if open.key == key && (found < 0 || n.policy == teval.Nested) {
			found = i
		}
	}
	return found
}

func (n *naivePairer) take(key int) (delta, bool) {
	i := n.find(key)
	if i < 0 {
		return delta{}, false
	}
	taken := n.open[i].delta
	n.open = slices.Delete(n.open, i, i+1)
	return taken, true
}

func (n *naivePairer) start(policy teval.Policy, key int, ts int64, value int) {
	if n.find(key) >= 0 {
		switch policy {
		case teval.First:
			n.counts.Ignored++
			return
		case teval.Last:
			n.take(key)
			n.counts.Replaced++
		}
	}
	n.open = append(n.open, keyedDelta{key, delta{Start: ts, Value: value}})
}

func (n *naivePairer) stop(key int, ts int64) (delta, bool) {
	taken, ok := n.take(key)
	switch {
	case !ok:
		n.counts.NeverStarted++
	case ts < taken.Start:
		n.counts.Backwards++
	default:
		n.counts.Matched++
		taken.Stop = ts
		return taken, true
	}
	return delta{}, false
}

func (n *naivePairer) unfinished(until int64) []keyedDelta {
	list := slices.Clone(n.open)
	for i := range list {
		list[i].Stop = until
	}
	slices.SortStableFunc(list, func(a, b keyedDelta) int { return cmp.Compare(a.Start, b.Start) })
	return list
}

func TestPairerAgreesWithAList(t *testing.T) {
	check(t, func(t *rapid.T) {
		policy := rapid.SampledFrom([]teval.Policy{teval.Last, teval.First, teval.Nested, teval.FIFO}).Draw(t, "policy")
		pairer, naive := teval.NewPairer[int, int](policy), &naivePairer{policy: policy}
		keys := rapid.IntRange(0, rapid.SampledFrom([]int{2, 40}).Draw(t, "keys"))
		for step := range 150 {
			key, ts := keys.Draw(t, "key"), rapid.Int64Range(-2, 5).Draw(t, "ts")
			action := rapid.SampledFrom(pairerActions).Draw(t, "action")
			applyToBoth(t, pairer, naive, action, key, ts, step)

			wantSlice(t, "Unfinished", collect(pairer.Unfinished(ts)), naive.unfinished(ts))
			naive.counts.NeverStopped = len(naive.open)
			want(t, "Counts", pairer.Counts(), naive.counts)
		}
		forwards := slices.DeleteFunc(naive.unfinished(3), func(d keyedDelta) bool { return d.Start > 3 })
		wantSlice(t, "StopAll", collect(pairer.StopAll(3)), forwards)
	})
}

// Starts are repeated so that open pairs build up.
var pairerActions = []string{"start", "start", "stop", "start", "continue", "peek", "cancel", "drop", "start"}

func applyToBoth(t *rapid.T, pairer *teval.Pairer[int, int], naive *naivePairer, action string, key int, ts int64, value int) {
	switch action {
	case "start":
		pairer.Start(key, ts, value)
		naive.start(naive.policy, key, ts, value)
	case "continue":
		pairer.Continue(key, ts, value)
		naive.start(teval.First, key, ts, value)
	case "stop":
		if expected, ok := naive.stop(key, ts); ok {
			wantStop(t, pairer, key, expected)
		} else {
			wantNoDelta(t, pairer, key, ts)
		}
	case "peek":
		start, carried, ok := pairer.Peek(key)
		want(t, "Peek found", ok, naive.find(key) >= 0)
		if ok {
			want(t, "Peek", delta{Start: start, Value: carried}, naive.open[naive.find(key)].delta)
		}
	case "cancel":
		_, ok := naive.take(key)
		if ok {
			naive.counts.Cancelled++
		}
		want(t, "Cancel", pairer.Cancel(key), ok)
	case "drop":
		lost := func(k, v int) bool { return (k+v+value)%4 == 0 }
		pairer.Drop(lost)
		before := len(naive.open)
		naive.open = slices.DeleteFunc(naive.open, func(d keyedDelta) bool { return lost(d.key, d.Value) })
		naive.counts.Dropped += before - len(naive.open)
	}
}

func TestDropEverything(t *testing.T) {
	pairer := teval.NewPairer[int, int](teval.Nested)
	for i := range 1000 {
		pairer.Start(i%300, 0, 0)
	}
	pairer.Drop(nil)
	wantNoDelta(t, pairer, 5, 1)
	want(t, "Counts", pairer.Counts(), teval.Counts{Dropped: 1000, NeverStarted: 1})
}

func TestZeroPairerReplacesStarts(t *testing.T) {
	var p teval.Pairer[string, int]
	_, _, peeked := p.Peek("a")
	_, stopped := p.Stop("a", 1)
	if peeked || stopped || p.Cancel("a") {
		t.Error("something is open")
	}
	p.Start("a", 2, 0)
	p.Start("a", 3, 7)
	if delta, ok := p.Stop("a", 5); !ok || delta.Duration() != 2 || delta.Value != 7 {
		t.Errorf("got %v, %v", delta, ok)
	}
}
