package tracefs

import (
	"math"
	"testing"

	"tracetui/internal/store"
)

func TestTheKernelsBuffersAreBounded(t *testing.T) {
	for _, c := range []struct{ cpus, memoryMiB, wantMiB int64 }{{2, 4096, 16}, {64, 1 << 20, 4}, {256, 1 << 20, 1}, {4, 128, 4}} {
		if got := bufferKiB(int(c.cpus), c.memoryMiB<<20); got != c.wantMiB<<10 {
			t.Errorf("%+v: %d KiB", c, got)
		}
	}
}

func TestATapeInMemoryIsBounded(t *testing.T) {
	held := tape{limit: 250}
	for time := range int64(10) {
		held.rounds = append(held.rounds, round{time: time})
		_ = held.add(0, false, make([]byte, 100))
		if short := held.forget(math.MinInt64); short != (time >= 2) {
			t.Errorf("at %d, short is %v", time, short)
		}
	}
	if held.size != 200 || held.floor != 8 {
		t.Errorf("%d bytes from %d on", held.size, held.floor)
	}
}

func TestTheCensusForgetsTheDeadAndKeepsTheLiving(t *testing.T) {
	seen := func(pid int32, to int64) []store.SeenThread {
		return []store.SeenThread{{PID: pid, Seen: store.Seen{To: to}}}
	}
	c := census{longest: 10, limits: map[string][2]int64{"/gone": {1, 2}}, processes: map[int]*process{
		1: {listed: 100, read: 5, threads: map[int32][]store.SeenThread{1: seen(1, 6), 2: seen(2, 4)}},
		3: {listed: 20, read: 20, threads: map[int32][]store.SeenThread{3: seen(3, 20)}},
	}}
	c.forget(50)
	if got, _ := c.snapshot(); len(got.Threads) != 1 || got.Threads[0].PID != 1 || len(got.CPUMax) > 0 {
		t.Errorf("%+v", got)
	}
}
