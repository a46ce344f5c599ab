package store_test

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	. "tracetui/internal/store"
	"tracetui/teval/tracetest"
)

// start returns a Builder that has types a and b, and CPUs 0 to 3, numbered in that order.
func start(t tracetest.T, ctx context.Context, options Options) *Builder {
	b := NewBuilder(ctx, options)
	for cpu := range 4 {
		if _, err := b.Stream("", cpu); err != nil {
			t.Fatalf("%v", err)
		}
	}
	for _, name := range []string{"a", "b"} {
		if _, err := b.AddType(&Type{System: "s", Name: name}); err != nil {
			t.Fatalf("%v", err)
		}
	}
	return b
}

type event struct {
	time   int64
	stream StreamID
	typ    TypeID
	pid    int32
	number uint32
}

func (e event) add(w *Writer) {
	w.Add(e.time, e.stream, e.typ, e.pid, binary.LittleEndian.AppendUint32(nil, e.number))
}

func finish(t tracetest.T, b *Builder) (*Store, []event) {
	s, err := b.Finish()
	if err != nil {
		t.Fatalf("%v", err)
	}
	events := make([]event, s.Rows)
	for row := range events {
		page, i := s.Pages[row/PageRows], row%PageRows
		events[row] = event{s.Time(page, row), s.Record(page.Record[i]).Stream, s.Type(page.Record[i]), s.Record(page.Record[i]).PID, binary.LittleEndian.Uint32(s.Record(page.Record[i]).Payload())}
	}
	return s, events
}

func TestMergeIsAStableSort(t *testing.T) {
	tracetest.Check(t, func(t *rapid.T) {
		b := start(t, context.Background(), Options{MemoryLimit: 1 << 30})
		b.KeepOrder = rapid.Bool().Draw(t, "keep order")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		step := rapid.SampledFrom([]int64{1, 2, 1000, 1 << 45}).Draw(t, "step")
		sizes := rapid.SliceOfN(rapid.SampledFrom([]int{0, 1, 7, 300, PageRows, PageRows + 500}), 1, 8).Draw(t, "sections")

		type keyed struct {
			event
			key int64
		}
		var all []keyed
		sections, latest := make([][]event, len(sizes)), slices.Repeat([]int64{math.MinInt64}, 4)
		for section, size := range sizes {
			stream, now := StreamID(random.IntN(4)), -random.Int64N(50*step)
			for range size {
				if now += random.Int64N(step); random.IntN(200) == 0 {
					now -= random.Int64N(20 * step)
				}
				e := event{now, stream, TypeID(random.IntN(2)), random.Int32N(3), random.Uint32N(500)}
				if latest[stream] = max(latest[stream], now); !b.KeepOrder {
					latest[stream] = now
				}
				sections[section], all = append(sections[section], e), append(all, keyed{e, latest[stream]})
			}
		}
		writers := []*Writer{b.NewWriter(), b.NewWriter()}
		for _, section := range random.Perm(len(sizes)) {
			w := writers[random.IntN(2)]
			w.Section(int64(section))
			for _, e := range sections[section] {
				e.add(w)
			}
		}
		slices.SortStableFunc(all, func(x, y keyed) int { return cmp.Compare(x.key, y.key) })
		s, got := finish(t, b)
		if !slices.EqualFunc(got, all, func(e event, k keyed) bool { return e == k.event }) {
			t.Fatalf("the %d events are not the %d of a stable sort", len(got), len(all))
		}
		byTime := func(x, y event) int { return cmp.Compare(x.time, y.time) }
		if len(got) > 0 && (s.Start != slices.MinFunc(got, byTime).time || s.End != slices.MaxFunc(got, byTime).time) {
			t.Fatalf("the trace runs from %d to %d", s.Start, s.End)
		}
	})
}

func TestOptionsChooseAPart(t *testing.T) {
	b := start(t, context.Background(), Options{From: "+2ns", To: "+6ns", Events: []string{"s:a"}})
	if err := b.SetOrigin(100); err != nil {
		t.Fatal(err)
	}
	w := b.NewWriter()
	for i := range 10 {
		event{time: int64(100 + i), typ: TypeID(i % 2)}.add(w)
	}
	if _, got := finish(t, b); !slices.Equal(got, []event{{time: 102}, {time: 104}, {time: 106}}) {
		t.Errorf("got %v", got)
	}
	for _, options := range []Options{{From: "soon"}, {From: "2.0", To: "1.0"}, {Events: []string{"c"}}} {
		b := start(t, context.Background(), options)
		err := b.SetOrigin(0)
		if err == nil {
			_, err = b.Finish()
		}
		if !errors.Is(err, ErrOption) {
			t.Errorf("%+v: got %v", options, err)
		}
	}
}

func TestRefusesWhatWillNotFit(t *testing.T) {
	const limit = 200 << 20
	// A quarter of the limit fits if it is all of the file, and not if it is a tenth.
	for parts, fits := range map[int64]bool{1: true, 10: false} {
		b := start(t, context.Background(), Options{MemoryLimit: limit})
		b.Expect(parts)
		w, payload := b.NewWriter(), make([]byte, 50<<10)
		for pid := range int32(1 << 10) {
			w.Add(0, 0, 0, pid, payload)
		}
		err := b.Advance(1)
		if _, last := b.Finish(); fits && cmp.Or(err, last) != nil || !fits && !(errors.Is(err, ErrTooBig) && errors.Is(last, ErrTooBig)) {
			t.Errorf("1/%d of the file: got %v, then %v", parts, err, last)
		}
	}
	b := start(t, context.Background(), Options{MemoryLimit: limit})
	if first, second := b.Reserve(limit/2), b.Reserve(limit/2+1); first != nil || !errors.Is(second, ErrTooBig) {
		t.Errorf("reserving: got %v, then %v", first, second)
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if _, err := start(t, ctx, Options{}).Finish(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestLimitsAreReported(t *testing.T) {
	b := start(t, context.Background(), Options{})
	b.KeepOrder = true
	w := b.NewWriter()
	for _, ts := range []int64{math.MinInt64, MaxTime, -MaxTime, MaxTime + 1} {
		event{time: ts}.add(w)
	}
	w.Add(0, 0, 0, 1, make([]byte, MaxPayload+1))
	if _, err := b.Stream("", MaxCPUs); err == nil {
		t.Error("a CPU beyond the limit is accepted")
	}
	s, got := finish(t, b)
	want := []string{
		"1 long event cut to 65,535 bytes", "2 events skipped for a timestamp that does not fit in 62 bits",
		"time steps back within a CPU in 1 place; its events keep their recorded order",
	}
	if !slices.Equal(s.Warnings, want) || len(got) != 3 || s.End-s.Start != 2*MaxTime {
		t.Errorf("got %v and %q", got, s.Warnings)
	}
}

func TestWarningsAreFewAndCounted(t *testing.T) {
	b := start(t, context.Background(), Options{})
	for page := range 10 {
		b.WarnOf("bad pages", fmt.Sprint("page ", page))
		b.Warn("said once")
	}
	for kind := range 50 {
		b.Warn(fmt.Sprint("kind ", kind))
	}
	s, _ := finish(t, b)
	if got := s.Warnings; !slices.Equal(got[:5], []string{"page 0", "page 1", "page 2", "bad pages: 7 more", "said once"}) || got[len(got)-1] != "2 more warnings" {
		t.Errorf("got %q", got)
	}
}
