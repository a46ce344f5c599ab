package perfetto

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"tracetui/internal/store"
	"tracetui/readers/internal/perfetto/proto"
)

// firstSpareID is above the pids of real systems.
const firstSpareID = 10_000_001

// tasks gathers what packets say of threads and processes. Scheduler events, where there are any, name them better.
type tasks struct {
	*loader
	all map[int32]*task
	// ids has those of the threads that tracks name. Processes in sandboxes may use one tid.
	ids   map[[2]int64]int32
	spare int32
}

type task struct {
	tgid               int32
	name, process, app string
	// claimed is set once a track has this id.
	claimed bool
}

func newTasks(l *loader) tasks {
	return tasks{loader: l, all: map[int32]*task{}, ids: map[[2]int64]int32{}, spare: firstSpareID}
}

func (ts *tasks) get(pid int32) *task {
	t := ts.all[pid]
	if t == nil {
		if t = new(task); ts.hold(3 * mapEntryBytes) {
			ts.all[pid] = t
		}
	}
	return t
}

func (ts *tasks) rename(name *string, to string) {
	if to != "" && ts.hold(max(len(to)-len(*name), 0)) {
		*name = to
	}
}

func (ts *tasks) noteProcess(tid, pid int32) { ts.get(tid).tgid = pid }

func (ts *tasks) noteApp(pid int32, app string) {
	ts.noteProcess(pid, pid)
	// Frames are listed by process, so those that nothing names must still be told apart.
	if t := ts.get(pid); app == "" && t.app == "" && t.name == "" {
		app = fmt.Sprint("process ", pid)
	}
	ts.rename(&ts.get(pid).app, app)
}

func (ts *tasks) readTree(tree proto.Message, at moment) {
	// A pid may be used again, and a time says which of its lives is meant.
	join := func(tid, pid int32) {
		if ts.get(tid).tgid != pid && at.known && ts.hold(mapEntryBytes) {
			ts.b.NoteTask(store.TaskNote{Kind: store.Named, Time: at.time, PID: tid, TGID: pid})
		}
		ts.noteProcess(tid, pid)
	}
	for p := range tree.Processes() {
		join(int32(p.PID), int32(p.PID))
		ts.rename(&ts.get(int32(p.PID)).process, programOf(p.Name))
	}
	for t := range tree.Threads() {
		join(int32(t.TID), int32(t.PID))
		ts.rename(&ts.get(int32(t.TID)).name, t.Name)
	}
}

// programOf drops the folder of a command. The name of a kernel's thread may have a slash too, but not at its start.
func programOf(command string) string {
	if strings.HasPrefix(command, "/") || strings.HasPrefix(command, ".") {
		program, _, _ := strings.Cut(command, " ")
		return path.Base(program)
	}
	return command
}

// idOf gives the thread or process of a track an id of its own: the file's, where no other has that.
func (ts *tasks) idOf(t proto.Task) int32 {
	key := [2]int64{t.PID, cmp.Or(t.TID, t.PID)}
	id, known := ts.ids[key]
	if known || !ts.hold(mapEntryBytes) {
		return id
	}
	if id = int32(key[1]); key[1] <= 0 || key[1] > math.MaxInt32 || ts.get(id).claimed {
		id = ts.spare
		ts.spare++
	}
	ts.ids[key], ts.get(id).claimed = id, true
	if key[1] == t.PID {
		ts.noteProcess(id, id)
	} else if t.PID != 0 {
		ts.noteProcess(id, ts.idOf(proto.Task{PID: t.PID}))
	}
	return id
}

func (ts *tasks) describe(t proto.Task) {
	if described := ts.get(ts.idOf(t)); t.TID == 0 {
		ts.rename(&described.process, programOf(t.Name))
	} else {
		ts.rename(&described.name, t.Name)
	}
}

// finish notes a first thread's own name before that of its process: the first names the thread, and the last the process.
func (ts *tasks) finish() {
	for _, pid := range slices.Sorted(maps.Keys(ts.all)) {
		t := ts.all[pid]
		for _, name := range []string{t.name, cmp.Or(t.process, t.app)} {
			if pid > 0 {
				ts.b.NoteTask(store.TaskNote{Kind: store.Cached, PID: pid, TGID: t.tgid, Name: name})
			}
		}
	}
}
