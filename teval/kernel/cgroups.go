package kernel

import (
	"slices"
	"sort"

	"tracetui/model"
	"tracetui/teval/scan"
)

// cgroups holds, for each thread, the control groups that it was in.
type cgroups struct {
	of     map[model.Thread][]membership
	system *System
}

// A membership holds from a row on. A sampled one is also taken to hold before, if it is the first.
type membership struct {
	row     int
	path    string
	sampled bool
}

// CgroupAt returns the path of the control group that a thread was in at a row, or "" if the trace does not tell.
func (s *Schedule) CgroupAt(thread model.Thread, row int) string {
	return s.Cgroups.Get().at(thread, row)
}

// HasCgroups reports whether the trace tells the control group of any thread.
func (s *Source) HasCgroups() bool {
	return s.SamplesCgroups() || s.cgroupMoves() != nil || s.System.KnowsThreads()
}

// SamplesCgroups reports whether perf's samples have a field cgroup, which is that of the current thread.
func (s *Source) SamplesCgroups() bool { return len(s.cgroupSamples()) > 0 }

// at prefers /proc where that was read on both sides of the row, as a thread can be born into a group with no event.
func (c *cgroups) at(thread model.Thread, row int) string {
	known := c.of[thread]
	later := sort.Search(len(known), func(i int) bool { return known[i].row > row })
	seen, ts := c.system.nearRow(thread, row)
	switch {
	case seen.Cgroup != "" && seen.From <= ts && ts <= seen.To:
		return seen.Cgroup
	case later > 0:
		return known[later-1].path
	case len(known) == 0:
		return seen.Cgroup
	case known[0].sampled:
		return known[0].path
	case seen.From < c.system.trace.Event(known[0].row).Time():
		return seen.Cgroup
	}
	return ""
}

// A cgroupReader learns from perf's samples, which name the current thread's group, and from the kernel's events of moves and forks.
type cgroupReader struct {
	*cgroups
	trace           *model.Trace
	moves           scan.TypeSet
	processes       map[int][]model.Thread
	path, pid, root scan.Field
	// hierarchy is the one that is followed: the unified one, which is 0, or else the first that is seen.
	hierarchy int64
	chosen    bool
}

// cgroupSamples lists the types whose events name a control group, as those of perf record --all-cgroups do.
func (s *Source) cgroupSamples() []*model.Type {
	return slices.DeleteFunc(slices.Clone(s.trace.Types()), func(t *model.Type) bool { return t.Period() == nil || t.Field("cgroup") == nil })
}

func (s *Source) cgroupMoves() []*model.Type {
	return scan.Types(s.trace, "cgroup_attach_task", "cgroup_transfer_tasks")
}

func (s *Source) startCgroups() (*cgroups, scan.Consumer) {
	r := &cgroupReader{cgroups: &cgroups{map[model.Thread][]membership{}, s.System}, trace: s.trace}
	if samples := s.cgroupSamples(); len(samples) > 0 {
		r.path = scan.FieldOf(samples, "cgroup")
		return r.cgroups, scan.Consumer{Types: samples, Step: r.sample}
	}
	moves := s.cgroupMoves()
	if moves == nil && !s.System.KnowsThreads() {
		return r.cgroups, scan.Consumer{}
	}
	forks := scan.Types(s.trace, "sched_process_fork", "task_newtask")
	types := slices.Concat(moves, forks)
	r.moves, r.path, r.root = scan.SetOf(moves), scan.FieldOf(moves, "dst_path"), scan.FieldOf(moves, "dst_root")
	r.pid = scan.FieldOf(types, "child_pid", "pid")
	return r.cgroups, scan.Consumer{Types: types, Step: r.moveOrFork}
}

func (r *cgroupReader) join(thread model.Thread, m membership) {
	if known := r.of[thread]; m.path != "" && (len(known) == 0 || known[len(known)-1].path != m.path) {
		r.of[thread] = append(known, m)
	}
}

func (r *cgroupReader) sample(e model.Event) {
	r.join(e.Thread(), membership{e.Row(), r.path.Text(e), true})
}

func (r *cgroupReader) moveOrFork(e model.Event) {
	pid, known := r.pid.Int(e)
	if !known || pid <= 0 {
		return
	}
	thread := r.trace.ThreadAt(int(pid), e)
	if !r.moves.Has(e) {
		r.join(thread, membership{row: e.Row(), path: r.at(e.Thread(), e.Row())})
		return
	}
	root, _ := r.root.Int(e)
	if !r.chosen || root == 0 {
		r.hierarchy, r.chosen = root, true
	}
	if root != r.hierarchy {
		return
	}
	moved := membership{row: e.Row(), path: r.path.Text(e)}
	if thread != model.NoThread {
		r.join(thread, moved)
	}
	// The event does not say if the whole process moved, which is what naming its first thread nearly always means.
	for _, other := range r.threadsOf(int(pid)) {
		r.join(other, moved)
	}
}

func (r *cgroupReader) threadsOf(process int) []model.Thread {
	if r.processes == nil {
		r.processes = map[int][]model.Thread{}
		for thread := range model.Thread(r.trace.Threads()) {
			if tgid, known := r.trace.TGID(thread); known {
				r.processes[tgid] = append(r.processes[tgid], thread)
			}
		}
	}
	return r.processes[process]
}
