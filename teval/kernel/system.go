package kernel

// This file answers from what /proc said while `tracetui record` ran. For any other recording, nothing is known.

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"

	"tracetui/internal/linux"
	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/teval/scan"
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

// near returns the readings of a thread at a time, or the nearest if there are none on one side.
// Between two that differ, it keeps only what they agree on.
func (s *System) near(thread model.Thread, ts int64) store.SeenThread {
	known := s.threads()[thread]
	next := sort.Search(len(known), func(i int) bool { return known[i].To >= ts })
	switch {
	case len(known) == 0:
		return store.SeenThread{}
	case next == len(known):
		return known[next-1]
	case next == 0 || ts >= known[next].From:
		return known[next]
	}
	seen := known[next-1]
	if seen.CPUs != known[next].CPUs {
		seen.CPUs = ""
	}
	if seen.Cgroup != known[next].Cgroup {
		seen.Cgroup = ""
	}
	return seen
}

func (s *System) nearRow(thread model.Thread, row int) (seen store.SeenThread, ts int64) {
	if row >= 0 && len(s.facts.Threads) > 0 {
		ts = s.trace.Event(row).Time()
	}
	return s.near(thread, ts), ts
}

// KnowsThreads reports whether /proc told the CPUs and the cgroup of any thread.
func (s *System) KnowsThreads() bool { return len(s.threads()) > 0 }

// A CPUList is written as the kernel does: "0-3,8". It is empty if unknown.
type CPUList string

// Has reports whether a CPU is in the list.
func (l CPUList) Has(cpu int) bool { return slices.Contains(parseMask(string(l), cpu+1), cpu) }

// IsSingle reports whether the list has just one CPU.
func (l CPUList) IsSingle() bool { return l != "" && !strings.ContainsAny(string(l), "-,") }

// Affinity lists the CPUs that a thread was allowed at a time.
func (s *System) Affinity(thread model.Thread, ts int64) CPUList {
	return CPUList(s.near(thread, ts).CPUs)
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
func (s *System) Isolated() CPUList { return CPUList(s.facts.Isolated) }

// Disk returns the name of a device that is written "254,0", or "".
func (s *System) Disk(dev string) string { return s.facts.Disks[dev] }

// HasDisks reports whether Disk knows any.
func (s *System) HasDisks() bool { return len(s.facts.Disks) > 0 }

// HasIRQs reports whether IRQ knows any.
func (s *System) HasIRQs() bool { return len(s.facts.IRQs) > 0 }

// IRQ returns the name of a device's interrupt, or "", and the CPUs that it may go to.
func (s *System) IRQ(number int) (name string, cpus CPUList) {
	irq := s.facts.IRQs[number]
	return irq.Name, CPUList(irq.CPUs)
}

// DeviceIRQ returns the number of the first device's interrupt that a CPU handled between two times.
func (s *Schedule) DeviceIRQ(cpu int, from, to int64) (irq int, found bool) {
	for call := range s.Interrupts.HandlerCalls(cpu, from, to) {
		if call.Kind == Device && call.Entry >= 0 {
			number, known := scan.FieldOf(s.Interrupts.Handlers[Device].Entries, "irq").Int(s.trace.Event(call.Entry))
			return int(number), known
		}
	}
	return 0, false
}

// HasFiles reports whether /proc told the file behind any descriptor.
func (s *System) HasFiles() bool { return len(s.facts.Files) > 0 }

// IsRecorder reports whether a thread is one of tracetui's own, which made the recording.
func (s *System) IsRecorder(thread model.Thread) bool {
	tgid, known := s.trace.TGID(thread)
	return known && slices.Contains(s.facts.Recorder, int32(tgid))
}
