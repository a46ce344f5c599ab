package kernel

// This file answers from what /proc said while `tracetui record` ran. For any other recording, nothing is known.

import (
	"regexp"
	"slices"
	"sync"

	"tracetui/internal/linux"
	"tracetui/internal/store"
	"tracetui/model"
)

// A System is safe for concurrent use.
type System struct {
	trace   *model.Trace
	facts   *model.System
	threads func() map[model.Thread][]store.SeenThread
}

func newSystem(trace *model.Trace) *System {
	s := &System{trace: trace, facts: trace.System()}
	s.threads = sync.OnceValue(func() map[model.Thread][]store.SeenThread {
		threads := map[model.Thread][]store.SeenThread{}
		for _, seen := range s.facts.Threads {
			if thread := trace.ThreadByTime(int(seen.PID), seen.To); thread != model.NoThread && seen.CPUs+seen.Cgroup != "" {
				threads[thread] = append(threads[thread], seen)
			}
		}
		return threads
	})
	return s
}

// at returns what the readings on both sides of a time agree on, or what the nearest says if there are none on one side.
func (s *System) at(thread model.Thread, ts int64, of func(store.SeenThread) string) string {
	known := s.threads()[thread]
	next := slices.IndexFunc(known, func(seen store.SeenThread) bool { return seen.To >= ts })
	switch {
	case len(known) == 0:
		return ""
	case next < 0:
		return of(known[len(known)-1])
	case next > 0 && ts < known[next].From && of(known[next-1]) != of(known[next]):
		return ""
	}
	return of(known[next])
}

// Affinity lists the CPUs that a thread was allowed at a time. It is nil if that is unknown.
func (s *System) Affinity(thread model.Thread, ts int64) []int {
	return parseMask(s.at(thread, ts, func(seen store.SeenThread) string { return seen.CPUs }), s.trace.Info().CPUs)
}

// Cgroup returns the path of a thread's cgroup at a time, or "". On version 1, it is that of the CPU controller.
func (s *System) Cgroup(thread model.Thread, ts int64) string {
	return s.at(thread, ts, func(seen store.SeenThread) string { return seen.Cgroup })
}

// HasCgroups reports whether Cgroup knows any thread.
func (s *System) HasCgroups() bool {
	return slices.ContainsFunc(s.facts.Threads, func(seen store.SeenThread) bool { return seen.Cgroup != "" })
}

// Docker, Podman, containerd and CRI-O name a cgroup by an id, and LXC and systemd-nspawn by a name.
var containerInPath = regexp.MustCompile(`.*(?:[/:-]([0-9a-f]{12})[0-9a-f]{52}|/lxc\.payload\.([^/]+)|/systemd-nspawn@([^/]+)\.service)`)

// Container returns the name of the container that a cgroup is in, or its id as `docker ps` shows it, or "".
func Container(cgroup string) string {
	return string(containerInPath.ExpandString(nil, "$1$2$3", cgroup, containerInPath.FindStringSubmatchIndex(cgroup)))
}

// A CPULimit is a cgroup's cpu.max: its threads may together run for Quota in each Period.
type CPULimit struct {
	Cgroup        string
	Quota, Period int64
}

// CPULimit returns the tightest limit on a cgroup, which may be that of one above it.
func (s *System) CPULimit(cgroup string) (tightest CPULimit, limited bool) {
	share := func(l CPULimit) float64 { return float64(l.Quota) / float64(l.Period) }
	for group := range linux.Lineage(cgroup) {
		microseconds := s.facts.CPUMax[group]
		limit := CPULimit{group, microseconds[0] * 1000, microseconds[1] * 1000}
		if limit.Quota > 0 && limit.Period > 0 && (!limited || share(limit) < share(tightest)) {
			tightest, limited = limit, true
		}
	}
	return tightest, limited
}

// Isolated lists the CPUs that isolcpus keeps the scheduler from moving threads to.
func (s *System) Isolated() []int { return parseMask(s.facts.Isolated, s.trace.Info().CPUs) }

// Disk returns the name of a device that is written "254,0", or "".
func (s *System) Disk(dev string) string { return s.facts.Disks[dev] }

// HasDisks reports whether Disk knows any.
func (s *System) HasDisks() bool { return len(s.facts.Disks) > 0 }

// IRQ returns the name of a device's interrupt, or "", and the CPUs that it may go to.
func (s *System) IRQ(number int) (name string, cpus []int) {
	irq := s.facts.IRQs[number]
	return irq.Name, parseMask(irq.CPUs, s.trace.Info().CPUs)
}

// IsRecorder reports whether a thread is one of tracetui's own, which made the recording.
func (s *System) IsRecorder(thread model.Thread) bool {
	tgid, known := s.trace.TGID(thread)
	return known && slices.Contains(s.facts.Recorder, int32(tgid))
}
