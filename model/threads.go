package model

import (
	"context"
	"slices"
	"sort"

	"tracetui/internal/store"
)

// A Thread is one life of a pid: a fork that uses a pid again starts another.
// Each CPU has its own idle thread. Threads are numbered from 0 up to
// Trace.Threads, so they can index slices.
type Thread int32

// NoThread stands where the file gives none.
const NoThread Thread = 0

type threadIndex struct {
	threads []life
	dense   []latestLife // by pid
	sparse  map[int32]latestLife
}

type life struct {
	pid, tgid int32
	born      int32  // a row; 0 for a thread that was there from the start
	first     Thread // the pid's first life, which its others follow
}

// latestLife repeats born, so that most look-ups touch one line of the processor's cache.
type latestLife struct {
	thread Thread
	born   int32
}

// idleOf is the idle thread of a CPU, which may be NoCPU.
func idleOf(cpu int) Thread { return Thread(cpu + 2) }

func (x *threadIndex) latest(pid int32) latestLife {
	if uint(pid) < uint(len(x.dense)) {
		return x.dense[pid]
	}
	return x.sparse[pid]
}

func (x *threadIndex) at(pid int32, row int) Thread {
	latest := x.latest(pid)
	if int(latest.born) <= row {
		return latest.thread
	}
	first := x.threads[latest.thread].first
	lives := x.threads[first+1 : latest.thread]
	return first + Thread(sort.Search(len(lives), func(i int) bool { return int(lives[i].born) > row }))
}

// addLives numbers the lives of a pid: one from the start, and one from each of the given rows.
func (x *threadIndex) addLives(pid int32, births []int32) {
	first := Thread(len(x.threads))
	x.threads = append(x.threads, life{pid: pid, first: first})
	latest := latestLife{thread: first}
	for _, born := range births {
		latest = latestLife{Thread(len(x.threads)), born}
		x.threads = append(x.threads, life{pid: pid, born: born, first: first})
	}
	if pid < store.DensePIDs {
		x.dense[pid] = latest
	} else {
		x.sparse[pid] = latest
	}
}

// indexThreads numbers threads in the order of their pids, which does not depend on how loading was shared among cores.
func (t *Trace) indexThreads(ctx context.Context) error {
	births := t.findBirths()
	t.births = births
	scans, err := t.scanTaskFields(ctx, births)
	if err != nil {
		return err
	}
	var pids store.PIDSet
	pids.Join(&t.store.PIDs)
	for _, scan := range scans {
		pids.Join(&scan.pids)
	}
	t.numberThreads(pids.Sorted(), births)
	t.learnProcesses(births)
	t.followNames(scans)
	return nil
}

func (t *Trace) numberThreads(pids []int32, births []birth) {
	x := &t.threads
	x.threads, x.sparse = make([]life, idleOf(t.info.CPUs)), map[int32]latestLife{}
	x.threads[NoThread].pid = store.NoPID
	if dense, _ := slices.BinarySearch(pids, store.DensePIDs); dense > 0 {
		x.dense = make([]latestLife, pids[dense-1]+1)
	}
	x.threads = slices.Grow(x.threads, len(pids)+len(births))
	rows := rowsOfForks(births)
	for _, pid := range pids {
		x.addLives(pid, rows[pid])
	}
}

// Threads is the number of threads, NoThread and the idle ones included.
func (t *Trace) Threads() int { return len(t.threads.threads) }

// ThreadAt returns the thread that had a pid when an event happened, or
// NoThread. Pid 0 is the idle thread of the event's CPU.
func (t *Trace) ThreadAt(pid int, e Event) Thread {
	if pid == 0 {
		return idleOf(e.CPU())
	}
	return t.threads.at(int32(pid), e.row)
}

// IsIdle reports whether a thread is a CPU's idle thread.
func (t *Trace) IsIdle(thread Thread) bool { return thread > NoThread && thread < idleOf(t.info.CPUs) }

// PID returns a thread's id, which is -1 for NoThread.
func (t *Trace) PID(thread Thread) int { return int(t.threads.threads[thread].pid) }

// TGID returns the id of a thread's process, if the file tells it.
func (t *Trace) TGID(thread Thread) (int, bool) {
	tgid := t.threads.threads[thread].tgid
	return int(tgid), tgid > 0 || t.IsIdle(thread)
}

// IdleCPU returns the CPU whose idle thread this is.
func (t *Trace) IdleCPU(thread Thread) (int, bool) { return int(thread - idleOf(0)), t.IsIdle(thread) }
