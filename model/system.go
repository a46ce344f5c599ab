package model

import (
	"context"
	"errors"
	"io"
	"maps"

	"tracetui/internal/store"
)

// System is what /proc and /sys said while `tracetui record` ran.
type System = store.System

// System returns an empty one for another program's recording. The caller must not change it.
func (t *Trace) System() *System {
	if t.store.Info.System == nil {
		return new(System)
	}
	return t.store.Info.System
}

// ThreadByTime returns the thread that had a pid at a time, or NoThread.
func (t *Trace) ThreadByTime(pid int, ts int64) Thread {
	return t.threads.at(int32(pid), t.Search(ts))
}

// CanWriteWindow reports whether the trace came from a trace.dat.
func (t *Trace) CanWriteWindow() bool { return t.store.Info.WriteExcerpt != nil }

// WriteWindow saves the events between two times as a trace.dat. It reads them from the trace's file again.
// Threads keep the names and the processes that only the rest of the trace tells of.
func (t *Trace) WriteWindow(ctx context.Context, w io.Writer, from, to int64) error {
	from, to = max(from, t.info.Start), min(to, t.info.End)
	first, last := t.Search(from), t.Search(to+1)-1
	switch {
	case !t.CanWriteWindow():
		return errors.New("only a trace.dat can be saved as one")
	case first > last:
		return errors.New("the window holds no events")
	}
	system := *t.System()
	system.Version, system.Threads = store.SystemVersion, nil
	listed := map[Thread]bool{}
	for _, seen := range t.System().Threads {
		// A pid may have had other lives, before the window and after it.
		thread := t.ThreadByTime(int(seen.PID), seen.To)
		if thread >= t.threads.at(seen.PID, first) && thread <= t.threads.at(seen.PID, last) {
			system.Threads, listed[thread] = append(system.Threads, seen), true
		}
	}
	names := maps.Clone(t.notedNames())
	for thread := idleOf(t.info.CPUs); int(thread) < t.Threads(); thread++ {
		life := t.threads.threads[thread]
		if name := t.Name(thread, last); name != unknownName && thread == t.threads.at(life.pid, last) {
			names[life.pid] = name
		}
		if life.tgid > 0 && !listed[thread] && thread == t.threads.at(life.pid, first) {
			system.Threads = append(system.Threads, store.SeenThread{Seen: store.Seen{From: from, To: from}, PID: life.pid, TGID: life.tgid})
		}
	}
	return t.store.Info.WriteExcerpt(ctx, w, store.Excerpt{From: from, To: to, Names: names, System: &system})
}
