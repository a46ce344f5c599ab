package model

import (
	"maps"
	"strings"
)

// ProcessName returns the last name of the first thread of a thread's process, or "" if the file does not tell.
func (t *Trace) ProcessName(thread Thread) string {
	tgid, known := t.TGID(thread)
	switch {
	case t.IsIdle(thread):
		return t.Name(thread, 0)
	case !known:
		return ""
	}
	// A pid may have had several lives: the process is the one that was there when the thread began.
	leader := thread
	if tgid != t.PID(thread) {
		leader = t.threads.at(int32(tgid), t.firstRow(thread))
	}
	name := ""
	if names := t.Names(leader); len(names) > 0 {
		name = names[len(names)-1]
	}
	// The kernel keeps a part of a long name, and the file may have all of it.
	if (name == "" || len(name) == commLength) && strings.Contains(t.notedNames()[int32(tgid)], name) {
		return t.notedNames()[int32(tgid)]
	}
	return name
}

// firstRow is a row in a thread's life. One that was there from the start has only its names to tell.
func (t *Trace) firstRow(thread Thread) int {
	row := int(t.threads.threads[thread].born)
	if names := t.names.of(thread); len(names) > 0 {
		return max(row, int(names[0].row))
	}
	return row
}

// findNotedNames gives the last name that the file notes for each pid, which need not have had any event.
func (t *Trace) findNotedNames() map[int32]string {
	names := map[int32]string{}
	if cache := t.store.Info.CachedNames; cache != nil {
		maps.Insert(names, cache)
	}
	for _, note := range t.store.Notes {
		if note.Name != "" {
			names[note.PID] = note.Name
		}
	}
	return names
}
