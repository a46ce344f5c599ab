package perfscript

import (
	"cmp"
	"slices"
	"strings"

	"tracetui/internal/store"
)

const (
	// firstSpareID is above the pids of real systems.
	firstSpareID = 10_000_001
	// noteBytes is about what a note and its place here take in memory.
	noteBytes = 160
)

// tasks follows the names and processes of threads.
type tasks struct {
	hold  func(bytes int)
	known map[int32]*task
	// byName numbers the threads of a text that gives only their names.
	byName   map[string]int32
	numbered bool // the text gives tids
	notes    []store.TaskNote
	exits    []store.Exit
}

type task struct {
	name string
	tgid int32
	// heard is one more than the index of the note that gave the name, if that came from sched_switch.
	heard int
}

func newTasks(hold func(bytes int)) *tasks {
	return &tasks{hold: hold, known: map[int32]*task{}, byName: map[string]int32{}}
}

// meet returns the pid of a head's thread.
func (ts *tasks) meet(h *head) int32 {
	tid := h.tid
	switch {
	case h.hasTID:
		ts.numbered = true
	case len(h.comm) == 0:
		return store.NoPID
	case string(h.comm) == "swapper":
		return 0
	default:
		if tid = ts.byName[string(h.comm)]; tid == 0 {
			tid = firstSpareID + int32(len(ts.byName))
			ts.byName[string(h.comm)] = tid
		}
	}
	name := h.comm
	// Perf calls a thread ":207" if it has no name for it, as after its exit.
	if hasPrefix(name, ":") && consistsOf(name[1:], "-0123456789") {
		name = nil
	}
	ts.rename(h.time, h.pid, tid, name)
	return tid
}

// rename notes a thread's name and process, where they are given and new.
func (ts *tasks) rename(time int64, tgid, tid int32, name []byte) {
	if tid <= 0 {
		return
	}
	t := ts.known[tid]
	if t == nil {
		t = &task{}
		ts.known[tid] = t
		ts.hold(noteBytes)
	}
	if t.heard > 0 && describesWorker(string(name), t.name) {
		t.name = string(name)
		ts.notes[t.heard-1].Name = t.name
	}
	if len(name) > 0 && t.name != string(name) || tgid > 0 && t.tgid != tgid {
		t.name, t.tgid, t.heard = cmp.Or(string(name), t.name), cmp.Or(tgid, t.tgid), 0
		ts.note(store.TaskNote{Kind: store.Named, Time: time, PID: tid, TGID: t.tgid, Name: t.name})
	}
}

// hear takes the name with which a thread is switched in. It may have another by the time of its first line.
func (ts *tasks) hear(time int64, tid int32, name []byte) {
	if t := ts.known[tid]; tid <= 0 || t != nil && (t.name == string(name) || describesWorker(t.name, string(name))) {
		return
	}
	before := len(ts.notes)
	ts.rename(time, 0, tid, name)
	if len(ts.notes) > before {
		ts.known[tid].heard = len(ts.notes)
	}
}

// describesWorker reports whether long is a kworker's name as /proc gave it to perf, with its last work added.
func describesWorker(long, name string) bool {
	return len(long) > len(name) && strings.HasPrefix(long, name) && strings.HasPrefix(name, "kworker/")
}

// fork starts a thread with its parent's name. With no time, it only tells of one that was there already.
func (ts *tasks) fork(time int64, tgid, tid, parent int32) {
	if time == 0 || tid <= 0 {
		ts.rename(time, tgid, tid, nil)
		return
	}
	child := &task{tgid: tgid}
	if p := ts.known[parent]; p != nil {
		child.name = p.name
	}
	ts.known[tid] = child
	ts.note(store.TaskNote{Kind: store.Forked, Time: time, PID: tid, TGID: tgid, Parent: parent, Name: child.name})
}

func (ts *tasks) note(note store.TaskNote) {
	ts.notes = append(ts.notes, note)
	ts.hold(noteBytes + len(note.Name))
}

func (ts *tasks) exit(exit store.Exit) {
	ts.exits = append(ts.exits, exit)
	ts.hold(noteBytes)
}

func (ts *tasks) finish(b *store.Builder) {
	for _, note := range ts.notes {
		b.NoteTask(note)
	}
	slices.SortStableFunc(ts.exits, func(x, y store.Exit) int { return cmp.Compare(x.Time, y.Time) })
	b.Info.Exits = ts.exits
}
