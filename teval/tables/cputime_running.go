package tables

import (
	"sort"
	"sync"

	"tracetui/internal/chunked"
	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

// A split is how a stretch on a CPU divides. It is worked out once, so that new keys are quick.
type split struct {
	inSyscalls                      int64
	interrupted, switched, migrated bool
}

type lazySplits struct {
	once   sync.Once
	splits []split // by stretch, from the first in the window
}

func (c *cpuTime) split(in *query.Instance) *split {
	lazy := &c.splits[in.Thread]
	lazy.once.Do(func() { lazy.splits = c.splitAll(in.Thread) })
	whole := &lazy.splits[in.Item-c.firsts[in.Thread]]
	if c.inPieces {
		return c.pieceOf(*whole, in)
	}
	return whole
}

// pieceOf gives the migration to the first piece of a stretch, and the switch to the last.
func (c *cpuTime) pieceOf(s split, in *query.Instance) *split {
	history := c.Schedule.History(in.Thread)
	start, _ := history.Start(int(in.Item))
	stop, _ := history.Start(int(in.Item) + 1)
	s.migrated, s.switched = s.migrated && in.Start == start, s.switched && in.Stop == stop
	if s.inSyscalls > 0 {
		inKernel := kernelTimes{Schedule: c.Schedule, calls: c.Schedule.Syscalls.Of(in.Thread)}
		inKernel.next = sort.Search(inKernel.calls.Len(), func(i int) bool {
			_, left := c.Schedule.Syscalls.InKernel(inKernel.calls, i)
			return left > in.Start
		})
		s.inSyscalls = inKernel.between(in.Start, in.Stop, c.cpu(in), s.interrupted)
	}
	return &s
}

func (c *cpuTime) splitAll(thread model.Thread) []split {
	history, first := c.Schedule.History(thread), int(c.firsts[thread])
	splits := make([]split, c.byThread.Len(int(thread)))
	inKernel := kernelTimes{Schedule: c.Schedule, calls: c.Schedule.Syscalls.Of(thread)}
	lastCPU := -1
	for i := range first + len(splits) {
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
		splits[i-first] = split{
			inSyscalls:  inKernel.between(from, to, cpu, hard+soft > 0),
			interrupted: hard+soft > 0,
			switched:    stop == to && history.EndsInSwitch(i),
			migrated:    moved && start >= c.window.From,
		}
	}
	return splits
}

// kernelTimes goes through one thread's system calls in order.
type kernelTimes struct {
	*kernel.Schedule
	calls *chunked.List[kernel.Syscall]
	next  int
}

// between returns how much of a stretch was in system calls, and in no interrupt.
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
