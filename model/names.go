package model

import (
	"cmp"
	"context"
	"sort"

	"tracetui/internal/store"
)

// unknownName is what ftrace calls a thread whose name it does not have.
const unknownName = "<...>"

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
	return cmp.Or(t.names.at(thread, row), unknownName)
}

// Names lists the names that a thread had, in order.
func (t *Trace) Names(thread Thread) (names []string) {
	for _, n := range t.names.of[thread] {
		names = append(names, n.name)
	}
	return names
}

func (t *Trace) followNames(ctx context.Context) error {
	h := &t.names
	h.of = make([][]naming, t.Threads())
	// A forked thread takes its parent's name, even if the parent has no events and so is no Thread.
	latest := map[int32]string{}
	for _, note := range t.store.Notes {
		if note.Kind == store.Forked {
			note.Name = cmp.Or(note.Name, latest[note.Parent])
		}
		if note.Kind != store.Cached && (note.Name != "" || note.Kind == store.Forked) {
			latest[note.PID] = note.Name
			thread, row := t.noted(note)
			h.add(naming{int32(row), thread, note.Name})
		}
	}
	noted := make([]bool, len(h.of))
	for thread, known := range h.of {
		noted[thread] = len(known) > 0
	}
	inEvents, err := t.namesInEvents(ctx, noted)
	for _, n := range inEvents {
		h.add(n)
	}
	for _, note := range t.store.Notes {
		if thread, _ := t.noted(note); note.Kind == store.Cached && len(h.of[thread]) == 0 {
			h.add(naming{0, thread, note.Name})
		}
	}
	return err
}
