package kernel

import (
	"slices"
	"strconv"
	"strings"
)

// A Role says whose work a thread does.
type Role uint8

// The roles.
const (
	// Program is any thread that somebody may be waiting for.
	Program Role = iota
	// Background is the kernel's own work, which is made to wait.
	Background
	// Recorder is the tool that made the trace.
	Recorder
)

// A trace does not mark kernel threads, so they are known by how their names begin.
// Interrupt threads and those of the latency tracers are left out: their delays matter.
var backgroundPrefixes = []string{
	"kworker/", "ksoftirqd/", "ktimers/", "ktimersoftd/", "migration/", "cpuhp/", "idle_inject/", "irq_work/", "watchdog/", "watchdogd",
	"rcu_", "rcuc/", "rcub/", "rcuo", "kthreadd", "kswapd", "kcompactd", "khugepaged", "ksmd", "khungtaskd", "oom_reaper", "kauditd",
	"jbd2/", "ext4lazyinit", "xfsaild/", "f2fs_", "kdevtmpfs", "scsi_eh_", "hwrng", "psimon", "sugov:", "cfinteractive", "kschedfreq",
	"pool_workqueue_", "swapper", "<idle>",
}

var recorders = []string{"trace-cmd", "tracetui", "perf", "simpleperf", "atrace", "traced", "traced_probes", "traced_perf", "stack-unwinding", "perfetto", "rtla"}

// RoleOf goes by a thread's name, which any program can take. So a role may rank threads, but must not hide one.
func RoleOf(name string) Role {
	switch {
	case slices.Contains(recorders, name):
		return Recorder
	case slices.ContainsFunc(backgroundPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }):
		return Background
	}
	return Program
}

// IsInterruptThread reports whether a thread runs the handler of a device. Only its interrupt gives it work.
func IsInterruptThread(name string) bool { return strings.HasPrefix(name, "irq/") }

// IsPoolWorker reports whether a thread runs the kernel's work items, and has no purpose of its own.
func IsPoolWorker(name string) bool { return strings.HasPrefix(name, "kworker/") }

// IsTimerInterrupt reports whether an interrupt is the one that runs timers.
func IsTimerInterrupt(name string) bool {
	return strings.Contains(strings.ToLower(name), "timer") || name == "twd"
}

// IsHousekeeping reports whether an interrupt is the scheduler's or a timer's. Those have little to do by themselves.
func IsHousekeeping(name string) bool {
	return IsTimerInterrupt(name) || name == "SCHED" || strings.HasPrefix(strings.ToLower(name), "reschedul")
}

// IsCrossCall reports whether an interrupt is the one with which another CPU has a function run.
func IsCrossCall(name string) bool {
	return strings.HasPrefix(name, "call_function") || strings.HasPrefix(name, "Function call")
}

// IsUnnamedInterrupt reports whether a waker's name says only that there was an interrupt.
func IsUnnamedInterrupt(name string) bool {
	return name == "hardirq" || name == "softirq" || name == "interrupt"
}

// Family is a thread's name less its numbers, which is the same for all the threads of a pool.
func Family(name string) string {
	return strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return -1
		}
		return r
	}, name)
}

func isStopper(name string) bool { return strings.HasPrefix(name, "migration/") }

// IdleName is what the kernel calls the idle thread of a CPU.
func IdleName(cpu int) string { return "swapper/" + strconv.Itoa(cpu) }
