package dtraceflow

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"tracetui/internal/store"
)

// firstSpareID is above the pids of real systems.
const firstSpareID = 10_000_001

// A threadKey is a thread as a listing gives it. What it does not give is 0.
type threadKey struct{ pid, tid int32 }

func (k *threadKey) parse(text string) bool {
	pidText, tidText, _ := strings.Cut(text, "/")
	pid, isPID := number(pidText)
	tid, isTID := number(cmp.Or(tidText, "0"))
	*k = threadKey{int32(pid), int32(tid)}
	return isPID && isTID && max(pid, tid) <= math.MaxInt32
}

type thread struct {
	id        int32
	run       int   // the last that it had a line in
	clock     int64 // the sum of its deltas in that run
	losses    int   // how many there had been when subshells was last used
	subshells []string
}

// threads gives each thread an id of its own: Solaris numbers the threads of every process from 1.
type threads struct {
	byKey map[threadKey]*thread
	taken map[int32]bool
	spare int32
}

func (ts *threads) of(b *store.Builder, c *call) (*thread, error) {
	const threadBytes = 256
	key := c.thread
	if t := ts.byKey[key]; t != nil {
		return t, nil
	}
	t := &thread{id: cmp.Or(key.tid, key.pid, 1)}
	for ; ts.taken[t.id]; ts.spare++ {
		t.id = firstSpareID + ts.spare
	}
	ts.byKey[key], ts.taken[t.id] = t, true
	name := fmt.Sprint("pid ", key.pid)
	if key.tid != 0 {
		name = fmt.Sprintf("%d/%d", key.pid, key.tid)
	} else if file := c.values[fileField]; strings.Trim(file, ".") != "" || key.pid == 0 {
		name = cmp.Or(strings.Clone(file), "script")
	}
	b.NoteTask(store.TaskNote{Kind: store.Cached, PID: t.id, TGID: key.pid, Name: cmp.Or(c.threadName, name)})
	return t, b.Reserve(int64(threadBytes + len(name)))
}

// nameSubshell gives a subshell's return, which is printed with the exit status, the name of its entry.
func (t *thread) nameSubshell(c *call, losses int) {
	if c.values[typeField] != "subsh" {
		return
	}
	if t.losses != losses {
		t.losses, t.subshells = losses, nil
	}
	if last := len(t.subshells) - 1; c.marker == entry {
		t.subshells = append(t.subshells, c.values[nameField])
	} else if last >= 0 {
		c.values[nameField], t.subshells = t.subshells[last], t.subshells[:last]
	}
}
