package account

// These word what /proc said of a thread. Each gives "" for a recording that does not tell.

import (
	"fmt"
	"strings"

	"tracetui/teval/kernel"
)

// Confinement says what kept a waiting thread, which it calls who, from an idle CPU, or that its affinity did not.
func (w *Walker) Confinement(wait kernel.Stretch, who string, idle int) string {
	system := w.Schedule.System
	allowed := system.Affinity(wait.Thread, wait.Start)
	if wait.CPU >= 0 && !allowed.Has(wait.CPU) {
		// It has changed since it was read.
		allowed = ""
	}
	switch {
	case allowed.IsSingle():
		return fmt.Sprintf("%s is pinned to CPU %s", who, allowed)
	case system.Isolated().Has(idle):
		return fmt.Sprintf("CPU %d is isolated", idle)
	case wait.CPU >= 0 && system.Isolated().Has(wait.CPU):
		return fmt.Sprintf("CPU %d is isolated, so nothing moves %s from there", wait.CPU, who)
	case allowed == "":
		return ""
	case allowed.Has(idle):
		return fmt.Sprintf("%s is allowed on CPU %d too", who, idle)
	}
	return fmt.Sprintf("%s may run only on CPUs %s", who, allowed)
}

// OnFile names the file that a sleep's system call worked on, to follow the call's name.
func (w *Walker) OnFile(sleep kernel.Stretch) string {
	if !w.Schedule.System.HasFiles() {
		return ""
	}
	name := w.Schedule.Syscalls.UsesIndex.Get().FileOf(sleep)
	if name == "" || kernel.IsNameless(name) {
		return ""
	}
	return " on " + name
}

// Routing says where the device's interrupt that caused a stretch may go.
func (w *Walker) Routing(s Stretch) string {
	irq, found := w.Schedule.DeviceIRQ(s.CPU, s.Start, s.Stop)
	name, allowed := w.Schedule.System.IRQ(irq)
	switch {
	case !found || allowed == "" || !strings.Contains(name, s.Cause):
		return ""
	case allowed.IsSingle():
		return fmt.Sprintf("interrupt %d (%s) is routed to CPU %s", irq, name, allowed)
	}
	return fmt.Sprintf("interrupt %d (%s) may go to CPUs %s", irq, name, allowed)
}

// Quota names the cpu.max that a throttled thread ran into.
func (w *Walker) Quota(s Stretch) string {
	if s.Limit != kernel.CgroupQuota {
		return ""
	}
	limit, limited := w.Schedule.System.CPULimit(w.Schedule.CgroupAt(s.Thread, min(w.Trace.Search(s.Start), w.Trace.Len()-1)))
	if !limited {
		return ""
	}
	group := "the cgroup " + limit.Cgroup
	if container := kernel.Container(limit.Cgroup); container != "" {
		group = "the container " + container
	}
	return fmt.Sprintf("%s may run for only %s in each %s", group, w.Clock.Duration(limit.Quota), w.Clock.Duration(limit.Period))
}
