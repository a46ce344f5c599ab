package model_test

import (
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"tracetui/internal/store"
	"tracetui/model"
)

// kernelLike writes wakings and forks as a kernel lays them out, with a name in an array of 16 bytes.
type kernelLike struct {
	*store.Builder
	writer       *store.Writer
	stream       store.StreamID
	waking, fork store.TypeID
	now          int64
}

func newKernelLike(t *testing.T) *kernelLike {
	k := &kernelLike{Builder: store.NewBuilder(t.Context(), store.Options{})}
	addType := func(name, comm, pid string) store.TypeID {
		id, err := k.AddType(&store.Type{Name: name, Fields: []store.Field{
			{Name: comm, Kind: store.Text, Size: 16},
			{Name: pid, Kind: store.Int, Offset: 16, Size: 4},
		}})
		equal(t, "error", err, nil)
		return id
	}
	k.waking, k.fork = addType("sched_waking", "comm", "pid"), addType("sched_process_fork", "child_comm", "child_pid")
	k.writer = k.NewWriter()
	var err error
	k.stream, err = k.Stream("", 0)
	equal(t, "error", err, nil)
	return k
}

func (k *kernelLike) add(typ store.TypeID, current, pid int32, comm string) {
	payload := make([]byte, 16)
	copy(payload, comm)
	k.now++
	k.writer.Add(k.now, k.stream, typ, current, binary.LittleEndian.AppendUint32(payload, uint32(pid)))
}

func (k *kernelLike) trace(t *testing.T) *model.Trace {
	s, err := k.Finish()
	if err != nil {
		t.Fatal(err)
	}
	trace, err := model.New(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

func TestEveryEventNamesItsThreadThoughRecordsRepeat(t *testing.T) {
	const events, pids = 100_000, 20
	// An old kernel leaves the rest of a longer name behind the NUL.
	spellings := []string{"a", "a\x00rest", "ab", "sixteen-letters!"}
	random := rand.New(rand.NewPCG(1, 2))
	k := newKernelLike(t)
	type mention struct {
		pid  int
		name string
	}
	var mentions []mention
	var spelled [pids + 1]int
	for range events {
		pid, typ := 1+random.IntN(pids), k.waking
		switch random.IntN(200) {
		case 0:
			typ = k.fork
		case 1, 2:
			spelled[pid] = random.IntN(len(spellings))
		}
		k.add(typ, 0, int32(pid), spellings[spelled[pid]])
		name, _, _ := strings.Cut(spellings[spelled[pid]], "\x00")
		mentions = append(mentions, mention{pid, name})
	}
	trace := k.trace(t)
	for row, want := range mentions {
		if got := trace.Name(trace.ThreadAt(want.pid, trace.Event(row)), row); got != want.name {
			t.Fatalf("in row %d, pid %d is %q and not %q", row, want.pid, got, want.name)
		}
	}
}

func TestTheCacheNamesOnlyTheLastLivesThatNoEventDoes(t *testing.T) {
	k := newKernelLike(t)
	k.Info.CachedNames = maps.All(map[int32]string{1: "cached", 2: "cached", 3: "cached", 9: "absent"})
	k.NoteTask(store.TaskNote{Kind: store.Cached, PID: 1, Name: "noted"})
	k.NoteTask(store.TaskNote{Kind: store.Cached, PID: 4, Name: "noted"})
	k.add(k.waking, 1, 2, "woken")
	k.add(k.waking, 2, 0, "")
	k.add(k.fork, 3, 0, "")
	k.add(k.fork, 4, 3, "")
	k.add(k.waking, 3, 0, "")
	equal(t, "names", each(k.trace(t), model.Event.Comm), "cached woken <...> noted cached")
}
