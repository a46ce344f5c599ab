package model

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"tracetui/internal/store"
)

// unknownName is what ftrace calls a thread whose name it does not have.
const unknownName = "<...>"

// A nameID indexes a nameTable.
type nameID int32

// noName is the id of the empty name, and unseen stands for the name of a thread that has not been met.
const (
	noName nameID = 0
	unseen nameID = -1
)

// A nameTable keeps each name once, as 100,000 threads may share a few.
type nameTable struct {
	texts []string
	ids   map[string]nameID
}

func newNameTable() nameTable {
	return nameTable{texts: []string{""}, ids: map[string]nameID{"": noName}}
}

func (t *nameTable) id(text string) nameID {
	id, known := t.ids[text]
	if !known {
		// A copy lies beside the other names, and not in some record far away.
		id, text = nameID(len(t.texts)), strings.Clone(text)
		t.texts, t.ids[text] = append(t.texts, text), id
	}
	return id
}

// A naming is a name that a thread has from a row on.
type naming struct {
	row    int32
	thread Thread
	name   nameID
}

// nameHistory holds each thread's namings in order. The first also holds before its row.
type nameHistory struct {
	texts   []string // by nameID
	namings []naming
	starts  []int32 // by thread, and one more
}

// newNameHistory takes namings that are in order for each thread, and drops those that change nothing. It overwrites the list.
func newNameHistory(names nameTable, threads int, all []naming) nameHistory {
	h := nameHistory{texts: names.texts, starts: make([]int32, threads+1)}
	current := slices.Repeat([]nameID{unseen}, threads)
	changes := all[:0]
	for _, n := range all {
		if n.thread != NoThread && n.name != current[n.thread] {
			current[n.thread] = n.name
			h.starts[n.thread]++
			changes = append(changes, n)
		}
	}
	for thread := range threads {
		h.starts[thread+1] += h.starts[thread]
	}
	// Each entry now marks a thread's end, and moves back to its start.
	h.namings = make([]naming, len(changes))
	for _, n := range slices.Backward(changes) {
		h.starts[n.thread]--
		h.namings[h.starts[n.thread]] = n
	}
	return h
}

func (h *nameHistory) of(thread Thread) []naming {
	return h.namings[h.starts[thread]:h.starts[thread+1]]
}

func (h *nameHistory) at(thread Thread, row int) nameID { return h.naming(thread, row).name }

func (h *nameHistory) naming(thread Thread, row int) naming {
	known := h.of(thread)
	switch len(known) {
	case 0:
		return naming{row: -1}
	case 1:
		return known[0]
	}
	return known[sort.Search(len(known)-1, func(i int) bool { return int(known[i+1].row) > row })]
}

// Name returns what a thread was called at a row. Pass Len for its last name.
func (t *Trace) Name(thread Thread, row int) string {
	if t.IsIdle(thread) {
		return t.store.Info.IdleName
	}
	if thread == NoThread {
		return ""
	}
	return cmp.Or(t.names.texts[t.names.at(thread, row)], unknownName)
}

// NameID is a number that costs less to compare than a name. Within a trace, the same number means the
// same Name, and also the same name for the thread in the fields of a scheduler's event in that row.
func (t *Trace) NameID(thread Thread, row int) int64 {
	if thread < idleOf(t.info.CPUs) {
		return -1 - int64(thread)
	}
	id := int64(t.names.at(thread, row))
	if t.namesInFields != nil {
		id |= int64(t.namesInFields.at(thread, row)) << 32
	}
	return id
}

// Names lists the names that a thread had, in order.
func (t *Trace) Names(thread Thread) (names []string) {
	for _, n := range t.names.of(thread) {
		names = append(names, t.names.texts[n.name])
	}
	return names
}

// followNames takes a thread's names from the notes that have a time, or else from events, or else from the kernel's cache.
func (t *Trace) followNames(scans []*taskScan) {
	names := newNameTable()
	inNotes := t.namesInNotes(&names)
	inEvents := namesInEvents(scans, &names)
	if len(inNotes) > 0 || slices.ContainsFunc(inEvents, func(n naming) bool { return n.name == noName }) {
		t.namesInFields = new(newNameHistory(names, t.Threads(), slices.Clone(inEvents)))
	}
	named := make(namedThreads, t.Threads())
	inNotes = named.keepNew(inNotes)
	inEvents = named.keepNew(inEvents)
	all := append(inEvents, inNotes...)
	all = append(all, t.namesInCache(&names, named)...)
	t.names = newNameHistory(names, t.Threads(), all)
}

// namedThreads marks those for which a source of names has been chosen.
type namedThreads []bool

// keepNew keeps the namings of the threads that had no source, and makes these theirs.
func (named namedThreads) keepNew(namings []naming) []naming {
	namings = slices.DeleteFunc(namings, func(n naming) bool { return n.name == noName || named[n.thread] })
	for _, n := range namings {
		named[n.thread] = true
	}
	return namings
}

// namesInCache names the last life of each pid that has no name yet.
func (t *Trace) namesInCache(names *nameTable, named namedThreads) (found []naming) {
	unnamed := 0
	for thread := idleOf(t.info.CPUs); int(thread) < t.Threads(); thread++ {
		if !named[thread] && t.threads.latest(t.threads.threads[thread].pid).thread == thread {
			unnamed++
		}
	}
	for pid, name := range t.cachedNames {
		if len(found) == unnamed {
			break
		}
		if thread := t.threads.latest(pid).thread; thread != NoThread && name != "" && !named[thread] {
			named[thread] = true
			found = append(found, naming{0, thread, names.id(name)})
		}
	}
	return found
}

// cachedNames yields the names that have no time.
func (t *Trace) cachedNames(yield func(pid int32, name string) bool) {
	if cache := t.store.Info.CachedNames; cache != nil {
		for pid, name := range cache {
			if !yield(pid, name) {
				return
			}
		}
	}
	for _, note := range t.store.Notes {
		if note.Kind == store.Cached && !yield(note.PID, note.Name) {
			return
		}
	}
}

func (t *Trace) namesInNotes(names *nameTable) (found []naming) {
	// A forked thread takes its parent's name, even if the parent has no events and so is no Thread.
	latest := map[int32]string{}
	for _, note := range t.store.Notes {
		if note.Kind == store.Forked {
			note.Name = cmp.Or(note.Name, latest[note.Parent])
		}
		if note.Kind != store.Cached && (note.Name != "" || note.Kind == store.Forked) {
			latest[note.PID] = note.Name
			thread, row := t.noted(note)
			found = append(found, naming{int32(row), thread, names.id(note.Name)})
		}
	}
	return found
}
