package kernel

// An hrtimer's times are on the clock of its base: monotonic, real time, boot time or TAI. That is seldom
// the trace's. The field now of an expiry reads the base's clock, and so ties the two together.
//
// But the kernel reads the clock only once for a pass over all the timers that are due, and adds a constant
// for each base. So now is the time at which the pass began, however long the earlier callbacks took.

import (
	"slices"

	"tracetui/model"
)

const (
	// basesApart is less than what parts any two bases that differ, and more than their drift from the trace's clock.
	basesApart = 1e9
	// betweenCallbacks is more than the kernel takes to go from one callback of a pass to the next.
	betweenCallbacks = 20_000
)

// A pass is one reading of the clock.
type pass struct {
	// offset is the trace's clock less now.
	now, offset int64
	// left is when its latest callback ended. It is set only while another may follow.
	left    int64
	hasLeft bool
}

// passes are those of one CPU. A hard interrupt makes its own, in the middle of the softirq's.
type passes struct{ hard, soft pass }

type timerClock struct {
	cpus []passes
	// isABase is set if the trace's clock is that of a base.
	isABase bool
	// sure has the latest offset of each base from a callback that began its pass. The key is the offset, roughly.
	sure map[int64]sureOffset
}

type sureOffset struct {
	offset int64
	row    int32
}

func newTimerClock(trace *model.Trace) timerClock {
	info := trace.Info()
	return timerClock{make([]passes, info.CPUs), slices.Contains([]string{"mono", "boot", "tai"}, info.Clock), map[int64]sureOffset{}}
}

func (c timerClock) pass(e model.Event, hard bool) *pass {
	if hard {
		return &c.cpus[e.CPU()].hard
	}
	return &c.cpus[e.CPU()].soft
}

// offset returns the trace's clock less that of the callback that an event enters. Unless the two are
// the same, it is too large by the moment between the kernel's reading and the pass's first event.
func (c timerClock) offset(e model.Event, now int64, hard bool) int64 {
	p := c.pass(e, hard)
	if now == p.now {
		return p.offset
	}
	offset := e.Time() - now
	base := offset / (8 * basesApart)
	mayGoOn := p.hasLeft && e.Time()-p.left <= betweenCallbacks && distance(offset, p.offset) >= basesApart
	switch {
	case c.isABase && offset >= 0 && offset < basesApart:
		offset = 0
	case mayGoOn:
		// The pass has come to the next base, unless the interrupt read the clock again for what fell due meanwhile.
		samePass := p.now + p.offset - now
		if sure, known := c.sure[base]; !known || distance(samePass, sure.offset) <= distance(offset, sure.offset) {
			offset = samePass
		}
	default:
		c.sure[base] = sureOffset{offset, int32(e.Row())}
	}
	*p = pass{now: now, offset: offset}
	return offset
}

func distance(x, y int64) int64 { return max(x-y, y-x) }

func (c timerClock) leaveCallback(e model.Event, hard bool) {
	p := c.pass(e, hard)
	p.left, p.hasLeft = e.Time(), true
}

// endPasses takes a switch, or the exit of an interrupt.
func (c timerClock) endPasses(e model.Event) {
	cpu := &c.cpus[e.CPU()]
	cpu.hard.hasLeft, cpu.soft.hasLeft = false, false
}
