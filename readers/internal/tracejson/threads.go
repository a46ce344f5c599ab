package tracejson

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"tracetui/internal/store"
)

// firstSpareID is above the pids of real systems.
const firstSpareID = 10_000_001

// A threadKey is a thread as a file gives it. Either part may be a word.
type threadKey struct{ pid, tid string }

type thread struct {
	threadKey
	id int32
}

// threads gives each thread an id of its own: the file's where that is a positive number which no other process uses.
type threads struct {
	all []thread
	ids map[string]map[string]int32 // by pid, then tid
	// byTID has the first thread of each tid, as an index of all.
	byTID map[string]int
	taken map[int32]bool
	spare int32
	// recent spares most entries the maps. A thread's place goes by the end of its tid.
	recent [64]thread

	names     map[threadKey]string
	processes map[string]string // names, by pid
	held      int64             // bytes that the budget has yet to hear of
}

func newThreads() threads {
	return threads{
		ids: map[string]map[string]int32{}, byTID: map[string]int{}, taken: map[int32]bool{}, spare: firstSpareID,
		names: map[threadKey]string{}, processes: map[string]string{},
	}
}

// wholeNumber undoes the 12.0 of a writer whose numbers are all floats.
func wholeNumber(text []byte) []byte { return bytes.TrimSuffix(text, []byte(".0")) }

// idsOf returns an entry's pid and tid. With no tid, it is of the process's first thread.
func idsOf(e *entry) (pid, tid []byte) {
	pid, tid = wholeNumber(e.values[pidMember]), wholeNumber(e.values[tidMember])
	if len(tid) == 0 {
		return pid, pid
	}
	return pid, tid
}

func (ts *threads) of(e *entry) int32 {
	pid, tid := idsOf(e)
	place := 0
	for _, c := range tid[max(len(tid)-3, 0):] {
		place = place*10 + int(c)
	}
	recent := &ts.recent[place%len(ts.recent)]
	if recent.id == 0 || recent.tid != string(tid) || recent.pid != string(pid) {
		key := threadKey{string(pid), string(tid)}
		*recent = thread{key, ts.idOf(key)}
	}
	return recent.id
}

func (ts *threads) idOf(key threadKey) int32 {
	if id, known := ts.ids[key.pid][key.tid]; known {
		return id
	}
	if ts.ids[key.pid] == nil {
		ts.ids[key.pid] = map[string]int32{}
	}
	t := ts.add(key)
	ts.ids[key.pid][key.tid] = t.id
	ts.held += int64(5*mapEntryBytes + len(key.pid) + len(key.tid))
	return t.id
}

// add makes a thread, unless it is one that is known with or without its pid: a sample gives only the tid.
func (ts *threads) add(key threadKey) *thread {
	first, known := ts.byTID[key.tid]
	if known && (key.pid == "" || ts.all[first].pid == "") {
		t := &ts.all[first]
		t.pid = cmp.Or(t.pid, key.pid)
		return t
	}
	if !known {
		ts.byTID[key.tid] = len(ts.all)
	}
	ts.all = append(ts.all, thread{key, ts.claim(key.tid)})
	return &ts.all[len(ts.all)-1]
}

func positive(text string) (int32, bool) {
	n, err := strconv.ParseInt(text, 10, 32)
	return int32(n), err == nil && n > 0
}

func (ts *threads) claim(wanted string) int32 {
	id, usable := positive(wanted)
	for !usable || ts.taken[id] {
		id, usable = ts.spare, true
		ts.spare++
	}
	ts.taken[id] = true
	return id
}

// name takes in an entry of metadata.
func (ts *threads) name(e *entry, name string) {
	pid, tid := idsOf(e)
	// uftrace puts the id before each name.
	name = strings.TrimPrefix(name, "["+string(tid)+"] ")
	switch string(e.values[nameMember]) {
	case "thread_name":
		ts.names[threadKey{string(pid), string(tid)}] = name
		ts.names[threadKey{"", string(tid)}] = name
	case "process_name":
		ts.processes[string(pid)] = name
	}
	ts.held += int64(mapEntryBytes + len(pid) + len(tid) + len(name))
}

// nameOf also looks where uftrace names a thread: as a process whose pid is the thread's id.
func (ts *threads) nameOf(key threadKey) string {
	if name := ts.names[key]; name != "" {
		return name
	}
	if name := ts.names[threadKey{key.tid, key.tid}]; name != "" && ts.ids[key.tid] == nil {
		return name
	}
	if _, err := strconv.ParseFloat(key.tid, 64); err != nil && key.tid != "" {
		return key.tid
	}
	return cmp.Or(ts.processes[key.pid], strings.TrimSpace("thread "+key.tid))
}

// note tells the store of each thread's name and process. A process whose first thread has no events gets a note for its name.
func (ts *threads) note(b *store.Builder) {
	tgids := map[string]int32{}
	for _, t := range ts.all {
		tgid, known := tgids[t.pid]
		if !known {
			tgid, known = ts.ids[t.pid][t.pid]
		}
		if !known {
			tgid = ts.claim(t.pid)
			name := cmp.Or(ts.processes[t.pid], ts.nameOf(threadKey{t.pid, t.pid}))
			b.NoteTask(store.TaskNote{Kind: store.Cached, PID: tgid, TGID: tgid, Name: name})
		}
		tgids[t.pid] = tgid
		b.NoteTask(store.TaskNote{Kind: store.Cached, PID: t.id, TGID: tgid, Name: ts.nameOf(t.threadKey)})
	}
}
