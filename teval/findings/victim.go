package findings

import (
	"slices"
	"strconv"
	"strings"

	"tracetui/model"
	"tracetui/teval/kernel"
)

// A role says whose work a thread does.
type role uint8

const (
	application role = iota
	// housekeeping is the kernel's background work, which is made to wait.
	housekeeping
	recorder
)

// A trace does not mark kernel threads, so they are known by their names.
// Interrupt threads and those of the latency tracers are left out: their delays matter.
var housekeepers = []string{
	"kworker/", "ksoftirqd/", "ktimers/", "ktimersoftd/", "migration/", "cpuhp/", "idle_inject/", "irq_work/", "watchdog/", "watchdogd",
	"rcu_", "rcuc/", "rcub/", "rcuo", "kthreadd", "kswapd", "kcompactd", "khugepaged", "ksmd", "khungtaskd", "oom_reaper", "kauditd",
	"jbd2/", "ext4lazyinit", "xfsaild/", "f2fs_", "kdevtmpfs", "scsi_eh_", "hwrng", "psimon", "sugov:", "cfinteractive", "kschedfreq", "swapper",
}

var recorders = []string{"trace-cmd", "perf", "simpleperf", "atrace", "traced", "traced_probes", "perfetto", "rtla"}

func roleOf(name string) role {
	switch {
	case slices.Contains(recorders, name):
		return recorder
	case slices.ContainsFunc(housekeepers, func(prefix string) bool { return strings.HasPrefix(name, prefix) }):
		return housekeeping
	}
	return application
}

// Kernel priorities, of which the lower is the more urgent.
const (
	firstNormalPriority = 100
	defaultPriority     = 120
)

// A kinship is what a thread's name says of it.
type kinship struct {
	role   role
	family string
}

// A victim is a thread with what is known of its needs and its habits.
type victim struct {
	thread model.Thread
	name   string
	kinship
	priority int64
	// period is the time between its wakeups, or 0 if it keeps no beat.
	period int64
	// timed is set if interrupts give it that beat, and usualCall is the system call in which it awaits them.
	timed     bool
	usualCall string
	// isProbe marks the thread of a latency tracer.
	isProbe bool
	// runs are its time on a CPU between two sleeps, and blocks its stays in D.
	runs, blocks habit
}

func (v *victim) isRealTime() bool { return v.role == application && v.priority < firstNormalPriority }

// hasDeadlines reports whether the thread shows that being late harms it.
func (v *victim) hasDeadlines() bool { return v.isRealTime() || v.period > 0 || v.isProbe }

// ordinaryTolerance is about the least delay that a person notices.
const ordinaryTolerance = 20 * millisecond

// tolerance is the least loss that can harm the thread.
func (v *victim) tolerance() int64 {
	switch {
	case v.role != application:
		return 250 * millisecond
	case v.isRealTime() && v.period > 0:
		return min(max(v.period/10, 100*microsecond), millisecond)
	case v.isRealTime():
		return millisecond
	case v.period > 0:
		// The fair scheduler may keep any thread waiting for a time slice or two.
		return min(max(v.period, 5*millisecond), ordinaryTolerance)
	}
	return ordinaryTolerance
}

// limit is the least delay that is both harmful and far beyond a habit.
// A periodic thread cannot get used to losing much of its cycle.
func (v *victim) limit(h habit) int64 {
	unusual := h.limit()
	if v.period > 0 {
		unusual = min(unusual, max(v.period/2, 4*h.median), v.period)
	}
	return max(unusual, v.tolerance())
}

// victimOf returns a thread's profile, for the surveys that run on one core.
func (s *search) victimOf(thread model.Thread) *victim {
	if s.victims[thread] == nil {
		profile := s.newSurveyor().profile(thread)
		s.victims[thread] = &profile
	}
	return s.victims[thread]
}

// priority returns a thread's priority at a time, or else the default.
func (s *search) priority(thread model.Thread, ts int64) int64 {
	if priority, known := s.Schedule.Priority(thread, ts); known {
		return priority
	}
	return defaultPriority
}

// party names a thread as it was called at a time.
func (s *search) party(thread model.Thread, ts int64) Party {
	return Party{s.nameAt(thread, s.Trace.Search(ts)), thread}
}

// nameAt makes up for a name that the kernel did not keep.
func (s *search) nameAt(thread model.Thread, row int) string {
	if name := s.Trace.Name(thread, row); name != "" && name != "<...>" {
		return name
	}
	return "thread " + strconv.Itoa(s.Trace.PID(thread))
}

// title is a thread's name with its policy, unless that is the default.
func (s *search) title(p Party, ts int64) string {
	if priority := s.priority(p.Thread, ts); priority != defaultPriority {
		return p.Name + " (" + kernel.Policy(priority) + ")"
	}
	return p.Name
}

// family is a name less its numbers, which is the same for all the threads of a pool.
func family(name string) string {
	return strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return -1
		}
		return r
	}, name)
}
