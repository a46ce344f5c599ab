package model

import (
	"cmp"
	"context"
	"path"
	"slices"
	"sort"

	"tracetui/internal/parallel"
	"tracetui/internal/store"
)

// unknownName is what ftrace calls a thread whose name it does not have.
const unknownName = "<...>"

// commLength is the most that the kernel keeps of a name.
const commLength = 15

// A naming is a name that a thread has from a row on.
type naming struct {
	row    int32
	thread Thread
	name   string
}

// nameHistory holds each thread's namings in order. The first also holds before its row.
type nameHistory struct{ of [][]naming }

func (h *nameHistory) add(n naming) {
	known := h.of[n.thread]
	if n.thread != NoThread && n.name != "" && (len(known) == 0 || known[len(known)-1].name != n.name) {
		h.of[n.thread] = append(known, n)
	}
}

func (h *nameHistory) at(thread Thread, row int) string {
	known := h.of[thread]
	switch len(known) {
	case 0:
		return ""
	case 1:
		return known[0].name
	}
	return known[sort.Search(len(known)-1, func(i int) bool { return int(known[i+1].row) > row })].name
}

// Name returns what a thread was called at a row. Pass Len for its last name.
func (t *Trace) Name(thread Thread, row int) string {
	if t.IsIdle(thread) {
		return t.store.Info.IdleName
	}
	if thread == NoThread {
		return ""
	}
	return cmp.Or(t.names.Get().at(thread, row), unknownName)
}

// Names lists the names that a thread had, in order.
func (t *Trace) Names(thread Thread) (names []string) {
	for _, n := range t.names.Get().of[thread] {
		names = append(names, n.name)
	}
	return names
}

func (t *Trace) followNames() *nameHistory {
	x := t.threads.Get()
	h := &nameHistory{make([][]naming, len(x.threads))}
	// A forked thread takes its parent's name, even if the parent has no events and so is no Thread.
	latest := map[int32]string{}
	for _, note := range t.store.Notes {
		if note.Kind == store.Forked {
			note.Name = cmp.Or(note.Name, latest[note.Parent])
		}
		if note.Kind != store.Cached && (note.Name != "" || note.Kind == store.Forked) {
			latest[note.PID] = note.Name
			thread, row := t.noted(x, note)
			h.add(naming{int32(row), thread, note.Name})
		}
	}
	noted := make([]bool, len(h.of))
	for thread, known := range h.of {
		noted[thread] = len(known) > 0
	}
	for _, n := range t.namesInEvents(x) {
		if !noted[n.thread] {
			h.add(n)
		}
	}
	for _, note := range t.store.Notes {
		if thread, _ := t.noted(x, note); note.Kind == store.Cached && len(h.of[thread]) == 0 {
			h.add(naming{0, thread, note.Name})
		}
	}
	return h
}

// namesInEvents lists, in row order, the names that events give, less most repeats.
func (t *Trace) namesInEvents(x *threadIndex) []naming {
	type source struct {
		pid, name *Field
		isPath    bool
	}
	var types []*Type
	sources := make([][]source, len(t.types))
	for _, typ := range t.Types() {
		for _, names := range pidFields[typ.Name()] {
			if name := typ.Field(names.name); name != nil {
				sources[typ.id] = append(sources[typ.id], source{pid: typ.Field(names.pid), name: name})
			}
		}
		// task_rename gives the true new name; without it, the program's name is what exec sets.
		if typ.Name() == "sched_process_exec" && !slices.ContainsFunc(t.Lookup("task_rename"), func(r *Type) bool { return r.count > 0 }) {
			sources[typ.id] = []source{{typ.Field("pid"), typ.Field("filename"), true}}
		}
		if sources[typ.id] != nil {
			types = append(types, typ)
		}
	}
	rows := max(t.Len()/parallel.Workers()+1, 1<<16)
	found := make([][]naming, parallel.Pieces(t.Len(), rows))
	// Nothing can fail or cancel this.
	_ = parallel.Ranges(context.Background(), t.Len(), rows, func(piece, from, to int) {
		current := make([]string, len(x.threads))
		for e := range t.EventsOf(types, from, to) {
			for _, s := range sources[e.Type().id] {
				// In some kernels task_rename has no pid, and is then about the current thread.
				pid, ok := s.pid.Int(e)
				if !ok && s.pid == nil {
					pid = int64(e.PID())
				}
				name, _ := s.name.Text(e)
				if s.isPath && name != "" {
					name = path.Base(name)
					name = name[:min(len(name), commLength)]
				}
				if thread := x.at(int32(pid), e.row); name != current[thread] {
					current[thread] = name
					found[piece] = append(found[piece], naming{int32(e.row), thread, name})
				}
			}
		}
	})
	return slices.Concat(found...)
}
