package perfdata

import (
	"cmp"
	"maps"
	"slices"

	"tracetui/internal/store"
	"tracetui/readers/internal/perffile"
	"tracetui/readers/internal/perfname"
)

// A sighting is a thread as an event showed it: its ids in the recorder's PID namespace, and the pid that the event was given.
type sighting struct{ tid, tgid, global int32 }

func (d *decoder) meet(s sighting) {
	const entryBytes = 128 // with the note that it may become
	if s == d.lastMet {
		return
	}
	if d.lastMet = s; s.tid != -1 && !d.threads[s] {
		d.threads[s] = true
		d.held += entryBytes
	}
}

// noteKernelPID learns from a tracepoint's sample the kernel's own number for a thread.
func (r *reader) noteKernelPID(s *perffile.Sample) {
	const entryBytes = 32
	commonPID := store.Field{Kind: store.Int, Offset: 4, Size: 4, BigEndian: r.file.BigEndian()}
	pid, ok := commonPID.Int(s.Raw)
	if !ok || !s.Has(perffile.SampleTID) || s.TID <= 0 || s.TID == int32(pid) || r.kernelPIDs[s.TID] != 0 {
		return
	}
	if r.kernelPIDs == nil {
		r.kernelPIDs = map[int32]int32{}
	}
	r.kernelPIDs[s.TID] = int32(pid)
	r.side.held += entryBytes
}

// kernelPID translates a tid of perf's namespace. One that no tracepoint tells of gets a number above all real ones.
func (r *reader) kernelPID(tid int32) int32 {
	const spareIDs = 10_000_000
	if r.kernelPIDs == nil || tid <= 0 {
		return tid
	}
	return cmp.Or(r.kernelPIDs[tid], spareIDs+tid%spareIDs)
}

// noteTasks tells the store of names, forks and processes.
func (r *reader) noteTasks() {
	var seen []sighting
	for _, d := range r.workers() {
		seen = slices.AppendSeq(seen, maps.Keys(d.threads))
	}
	slices.SortFunc(seen, func(x, y sighting) int {
		return cmp.Or(cmp.Compare(x.global, y.global), cmp.Compare(x.tid, y.tid), cmp.Compare(x.tgid, y.tgid))
	})
	seen = slices.Compact(seen)
	notes, names := r.followTasks()
	if slices.ContainsFunc(seen, func(s sighting) bool { return s.global != s.tid }) {
		r.b.Warn("perf ran in a PID namespace: the pids shown are the kernel's own, and not those seen inside it")
		notes = namespaceNotes(seen, names)
		r.side.exits = globalExits(r.side.exits, seen)
	} else {
		for _, s := range seen {
			if _, noted := names[s.tid]; !noted {
				notes = append(notes, store.TaskNote{Kind: store.Cached, PID: s.tid, TGID: s.tgid})
			}
		}
	}
	for _, note := range notes {
		r.b.NoteTask(note)
	}
	slices.SortStableFunc(r.side.exits, func(x, y store.Exit) int { return cmp.Compare(x.Time, y.Time) })
	r.b.Info.Exits, r.b.Info.SomeThreads = r.side.exits, r.ofSomeThreads()
}

// followTasks turns COMM and FORK records into notes, and returns the last name of each thread that they tell of.
func (r *reader) followTasks() (notes []store.TaskNote, names map[int32]string) {
	names = map[int32]string{}
	for _, c := range r.side.changes {
		note := store.TaskNote{Kind: store.Named, Time: c.time}
		switch {
		case c.comm != nil:
			note.PID, note.TGID, note.Name = c.comm.TID, c.comm.PID, c.comm.Name
			// A thread that was there already is told of as a fork and then a name. It never had its parent's.
			if last := len(notes) - 1; last >= 0 && notes[last].Kind == store.Named && notes[last].PID == note.PID && notes[last].Parent != 0 && notes[last].Time == note.Time {
				notes = notes[:last]
			}
		case c.fork != nil:
			note.PID, note.TGID, note.Parent, note.Name = c.fork.TID, c.fork.PID, c.fork.ParentTID, names[c.fork.ParentTID]
			if !c.fork.fromProc {
				note.Kind = store.Forked
			}
		default:
			continue
		}
		notes, names[note.PID] = append(notes, note), note.Name
	}
	return notes, names
}

// namespaceNotes gives each thread the last name that the namespace knew it by. A tracepoint's word comes first.
func namespaceNotes(seen []sighting, names map[int32]string) (notes []store.TaskNote) {
	global := globalPIDs(seen)
	for _, translated := range []bool{true, false} {
		for _, s := range seen {
			if s.tid > 0 && translated == (s.global != s.tid) {
				note := store.TaskNote{Kind: store.Cached, PID: s.global, TGID: s.tgid, Name: names[s.tid]}
				if translated {
					note.TGID = global[s.tgid]
				}
				notes = append(notes, note)
			}
		}
	}
	return notes
}

// globalPIDs maps the ids of the recorder's namespace to those that events were given.
func globalPIDs(seen []sighting) map[int32]int32 {
	global := map[int32]int32{}
	for _, s := range seen {
		if s.tid > 0 && (s.global != s.tid || global[s.tid] == 0) {
			global[s.tid] = s.global
		}
	}
	return global
}

// globalExits translates the exits of threads that have events, and drops the rest.
func globalExits(exits []store.Exit, seen []sighting) []store.Exit {
	global := globalPIDs(seen)
	for i := range exits {
		exits[i].PID = global[exits[i].PID]
	}
	return slices.DeleteFunc(exits, func(exit store.Exit) bool { return exit.PID == 0 })
}

// ofSomeThreads reports whether the file says that it covers only chosen processes or control groups.
func (r *reader) ofSomeThreads() bool {
	switch {
	case r.file.Simpleperf:
		return r.file.Meta("system_wide_collection") == "false"
	case r.side.hasThreadMap:
		return !r.side.allThreads || perfname.HasOption(r.file.Command, "-G", "--cgroup", "-u", "--uid")
	}
	return perfname.HasOption(r.file.Command, "-p", "--pid", "-t", "--tid", "--per-thread")
}
