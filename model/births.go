package model

import (
	"slices"
	"strconv"
	"strings"

	"tracetui/internal/store"
)

// A birth is a fork, as one of several events or notes tells it.
type birth struct {
	row         int
	time        int64
	pid, parent int32
	source      birthSource
	cloneFlags  int64
}

type birthSource uint8

const (
	forkEvent birthSource = 1 << iota
	newTaskEvent
	forkNote
)

const cloneThread = 0x10000

func (t *Trace) findBirths() []birth {
	var births []birth
	for e := range t.EventsOf(append(t.Lookup("sched_process_fork"), t.Lookup("task_newtask")...), 0, t.Len()) {
		b, field := birth{row: e.row, time: e.Time(), parent: int32(e.PID()), source: forkEvent}, "child_pid"
		if e.Type().Name() == "task_newtask" {
			b.source, field = newTaskEvent, "pid"
			b.cloneFlags, _ = e.Type().Field("clone_flags").Int(e)
		}
		if pid, _ := e.Type().Field(field).Int(e); int32(pid) > 0 {
			b.pid = int32(pid)
			births = append(births, b)
		}
	}
	for _, note := range t.store.Notes {
		if note.Kind == store.Forked && note.PID > 0 {
			births = append(births, birth{row: t.Search(note.Time), time: max(note.Time, t.info.Start), pid: note.PID, parent: note.Parent, source: forkNote})
		}
	}
	slices.SortStableFunc(births, func(x, y birth) int { return x.row - y.row })
	return births
}

// rowsOfForks lists, for each pid, the rows at which it gets a new life. The life before
// its first fork mostly has no events; finding out would take a pass over all of them.
func rowsOfForks(births []birth) map[int32][]int32 {
	rows := map[int32][]int32{}
	// One fork may be told by all three sources. Hearing from one of them again means another fork.
	heard := map[int32]birthSource{}
	for _, b := range births {
		sources := heard[b.pid]
		if sources == 0 || sources&b.source != 0 {
			sources = 0
			rows[b.pid] = append(rows[b.pid], int32(b.row))
		}
		heard[b.pid] = sources | b.source
	}
	return rows
}

// noted returns the thread that a note is about. One without a time is about its pid's last life.
func (t *Trace) noted(note store.TaskNote) (thread Thread, row int) {
	row = t.Len()
	if note.Kind != store.Cached {
		row = t.Search(note.Time)
	}
	return t.threads.at(note.PID, row), row
}

// learnProcesses takes each thread's process from notes, clone flags and markers.
func (t *Trace) learnProcesses(births []birth) {
	x := &t.threads
	learn := func(thread Thread, tgid int32) {
		if thread != NoThread && x.threads[thread].tgid == 0 {
			x.threads[thread].tgid = max(tgid, 0)
		}
	}
	for _, note := range t.store.Notes {
		if note.TGID != 0 {
			thread, _ := t.noted(note)
			learn(thread, note.TGID)
		}
	}
	for e := range t.EventsOf(t.Lookup("sched_process_exec"), 0, t.Len()) {
		learn(x.at(int32(e.PID()), e.row), int32(e.PID()))
	}
	for e := range t.EventsOf(t.Lookup("print"), 0, t.Len()) {
		text, _ := e.Type().Field("buf").Text(e)
		if rest, begins := strings.CutPrefix(text, "B|"); begins {
			rest, _, _ = strings.Cut(rest, "|")
			tgid, _ := strconv.ParseInt(rest, 10, 32)
			learn(x.at(int32(e.PID()), e.row), int32(tgid))
		}
	}
	for _, b := range births {
		switch child := x.at(b.pid, b.row); {
		case b.source != newTaskEvent:
		case b.cloneFlags&cloneThread == 0:
			learn(child, b.pid)
		default:
			learn(child, x.threads[x.at(b.parent, b.row)].tgid)
		}
	}
}
