package model

import (
	"cmp"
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

// pidFields names the fields of scheduler and task events that hold a thread, and that thread's name.
var pidFields = map[string][]struct{ pid, name string }{
	"sched_switch":       {{"prev_pid", "prev_comm"}, {"next_pid", "next_comm"}},
	"sched_waking":       {{"pid", "comm"}},
	"sched_wakeup":       {{"pid", "comm"}},
	"sched_wakeup_new":   {{"pid", "comm"}},
	"sched_migrate_task": {{"pid", "comm"}},
	"sched_process_exit": {{"pid", "comm"}},
	"sched_process_fork": {{"parent_pid", "parent_comm"}, {"child_pid", "child_comm"}},
	"task_newtask":       {{"pid", "comm"}},
	"task_rename":        {{"pid", "oldcomm"}, {"pid", "newcomm"}},
	"sched_process_exec": {{"pid", ""}, {"old_pid", ""}},
	"context_switch":     {{"other_pid", ""}},
}

// densePIDs covers Linux's PID_MAX_LIMIT. Other formats may go beyond it.
const densePIDs = 1 << 22

type threadIndex struct {
	threads []life
	dense   []Thread // a pid's latest life
	sparse  map[int32]Thread
}

type life struct {
	pid, tgid int32
	born      int32  // a row; 0 for a thread that was there from the start
	first     Thread // the pid's first life; once they are numbered, its others follow
}

// idleOf is the idle thread of a CPU, which may be NoCPU.
func idleOf(cpu int) Thread { return Thread(cpu + 2) }

func (x *threadIndex) latest(pid int32) Thread {
	if uint(pid) < uint(len(x.dense)) {
		return x.dense[pid]
	}
	return x.sparse[pid]
}

func (x *threadIndex) at(pid int32, row int) Thread {
	thread := x.latest(pid)
	if latest := &x.threads[thread]; int(latest.born) > row {
		lives := x.threads[latest.first+1 : thread]
		return latest.first + Thread(sort.Search(len(lives), func(i int) bool { return int(lives[i].born) > row }))
	}
	return thread
}

func (x *threadIndex) meet(pid int32) {
	if pid > 0 && x.latest(pid) == NoThread {
		x.addLife(pid, 0)
	}
}

func (x *threadIndex) addLife(pid int32, born int) {
	thread := Thread(len(x.threads))
	x.threads = append(x.threads, life{pid: pid, born: int32(born), first: cmp.Or(x.threads[x.latest(pid)].first, thread)})
	if pid >= densePIDs {
		x.sparse[pid] = thread
		return
	}
	if int(pid) >= len(x.dense) {
		x.dense = append(x.dense, make([]Thread, int(pid)+1-len(x.dense))...)
	}
	x.dense[pid] = thread
}

func (t *Trace) indexThreads() *threadIndex {
	x := &threadIndex{threads: make([]life, idleOf(t.info.CPUs)), sparse: map[int32]Thread{}}
	x.threads[NoThread].pid = store.NoPID
	fields := make([][]*Field, len(t.types))
	for _, typ := range t.Types() {
		for _, names := range pidFields[typ.Name()] {
			if f := typ.Field(names.pid); f != nil {
				fields[typ.id] = append(fields[typ.id], f)
			}
		}
	}
	t.store.EachRecord(func(typ store.TypeID, pid int32, payload []byte) {
		x.meet(pid)
		for _, f := range fields[typ] {
			pid, _ := f.described.Int(payload)
			x.meet(int32(pid))
		}
	})
	births := t.findBirths()
	x.splitAtBirths(births)
	x.numberByPID(idleOf(t.info.CPUs))
	t.learnProcesses(x, births)
	return x
}

// numberByPID puts each pid's lives side by side, in an order that does not depend on how loading was shared among cores.
func (x *threadIndex) numberByPID(from Thread) {
	lives := slices.Clone(x.threads[from:])
	slices.SortStableFunc(lives, func(a, b life) int { return cmp.Compare(a.pid, b.pid) })
	x.threads = x.threads[:from]
	clear(x.dense)
	clear(x.sparse)
	for _, l := range lives {
		x.addLife(l.pid, int(l.born))
	}
}

// Threads is the number of threads, NoThread and the idle ones included.
func (t *Trace) Threads() int { return len(t.threads.Get().threads) }

// ThreadAt returns the thread that had a pid when an event happened, or
// NoThread. Pid 0 is the idle thread of the event's CPU.
func (t *Trace) ThreadAt(pid int, e Event) Thread {
	if pid == 0 {
		return idleOf(e.CPU())
	}
	return t.threads.Get().at(int32(pid), e.row)
}

// IsIdle reports whether a thread is a CPU's idle thread.
func (t *Trace) IsIdle(thread Thread) bool { return thread > NoThread && thread < idleOf(t.info.CPUs) }

// PID returns a thread's id, which is -1 for NoThread.
func (t *Trace) PID(thread Thread) int { return int(t.threads.Get().threads[thread].pid) }

// TGID returns the id of a thread's process, if the file tells it.
func (t *Trace) TGID(thread Thread) (int, bool) {
	tgid := t.threads.Get().threads[thread].tgid
	return int(tgid), tgid > 0 || t.IsIdle(thread)
}

// IdleCPU returns the CPU whose idle thread this is.
func (t *Trace) IdleCPU(thread Thread) (int, bool) { return int(thread - idleOf(0)), t.IsIdle(thread) }
