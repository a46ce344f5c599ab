package tables

import (
	"sync"

	"tracetui/internal/chunked"
	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

// A stay is how a time on a CPU divides. It is worked out once, so that new keys are quick.
type stay struct {
	inSyscalls                      int64
	interrupted, switched, migrated bool
}

type lazyStays struct {
	once  sync.Once
	stays []stay // by span, from the first in the window
}

func (c *cpuTime) stay(in *query.Instance) *stay {
	lazy := &c.stays[in.Thread]
	lazy.once.Do(func() { lazy.stays = c.splitStays(in.Thread) })
	return &lazy.stays[in.Item-c.firsts[in.Thread]]
}

func (c *cpuTime) splitStays(thread model.Thread) []stay {
	history, first := c.Schedule.History(thread), int(c.firsts[thread])
	stays := make([]stay, c.byThread.Len(int(thread)))
	inKernel := kernelTimes{Schedule: c.Schedule, calls: c.Schedule.Syscalls.Of(thread)}
	lastCPU := -1
	for i := range first + len(stays) {
		state, cpu := history.State(i)
		if state != kernel.Running {
			continue
		}
		moved := lastCPU >= 0 && cpu != lastCPU
		lastCPU = cpu
		if i < first {
			continue
		}
		start, _ := history.Start(i)
		stop, _ := history.Start(i + 1)
		from, to := c.window.Clip(start, stop)
		hard, soft := c.Schedule.Interrupts.Time(cpu, from, to)
		stays[i-first] = stay{
			inSyscalls:  inKernel.between(from, to, cpu, hard+soft > 0),
			interrupted: hard+soft > 0,
			switched:    stop == to && history.EndsInSwitch(i),
			migrated:    moved && start >= c.window.From,
		}
	}
	return stays
}

// kernelTimes goes through one thread's system calls in order.
type kernelTimes struct {
	*kernel.Schedule
	calls *chunked.List[kernel.Syscall]
	next  int
}

// between returns how much of a stay was in system calls, and in no interrupt.
func (k *kernelTimes) between(from, to int64, cpu int, interrupted bool) (total int64) {
	for ; k.next < k.calls.Len(); k.next++ {
		entered, left := k.Syscalls.InKernel(k.calls, k.next)
		if start, stop := max(entered, from), min(left, to); start < stop {
			total += stop - start
			if interrupted {
				hard, soft := k.Interrupts.Time(cpu, start, stop)
				total -= hard + soft
			}
		}
		if left > to {
			break
		}
	}
	return total
}
