package kernel

import (
	"context"
	"slices"

	"tracetui/internal/chunked"
	"tracetui/internal/memory"
	"tracetui/model"
	"tracetui/teval/internal/greatest"
	"tracetui/teval/scan"
)

// A callPairer pairs the two ends of system calls.
type callPairer struct {
	*Syscalls
	*syscallIndex
	room       chunked.Arena[Syscall]
	lastGapRow int32
}

func (s *Syscalls) startPairing() (*syscallIndex, scan.Consumer) {
	index := &syscallIndex{
		threads: memory.MakeHuge[callsOfThread](s.trace.Threads()),
		longest: Longest{duration: -1, Durations: greatest.Hundredth(scan.Count(s.Exits))},
	}
	p := &callPairer{Syscalls: s, syscallIndex: index}
	stages := scan.Stages[crossing]{Decode: s.decodeAll, Apply: p.steps}
	consumer := stages.For(scan.Consumer{Gap: p.lose, Finish: p.finish})
	if s.Recorded() {
		consumer.Types = slices.Concat(s.Enters, s.Exits)
	}
	return index, consumer
}

// open returns the call that a thread is in, or nil.
func (p *callPairer) open(t *callsOfThread) *Syscall {
	last := t.calls.Last()
	if last == nil || last.Exit != Unfinished {
		return nil
	}
	if last.Enter < p.lastGapRow {
		last.Exit = Forgotten
		return nil
	}
	return last
}

// A crossing is one end of a call.
type crossing struct {
	number, ts int64
	thread     model.Thread
	row        int32
	enters     bool
}

// decodeAll appends the crossings of some rows.
func (s *Syscalls) decodeAll(batch []crossing, rows []int32) []crossing {
	first := len(batch)
	batch = slices.Grow(batch, len(rows))[:first+len(rows)]
	for i, row := range rows {
		e, c := s.trace.Event(int(row)), &batch[first+i]
		c.number, c.ts, c.thread = s.Number(e), e.Time(), e.Thread()
		c.row, c.enters = row, s.IsEnter(e)
	}
	return batch
}

func (p *callPairer) steps(batch []crossing) {
	for i := range batch {
		c := &batch[i]
		t := &p.threads[c.thread]
		switch {
		case p.stepIfOrdinary(t, c):
		case c.enters:
			p.enter(t, c)
		default:
			p.leave(t, c)
		}
	}
}

// stepIfOrdinary takes an entry after an exit, or the exit of a short call. With many CPUs
// the processor cannot guess which comes next, so masks choose between the two and no branch does.
func (p *callPairer) stepIfOrdinary(t *callsOfThread, c *crossing) bool {
	last := t.calls.Last()
	if last == nil || last.Enter < p.lastGapRow {
		return false
	}
	leaves := maskOf(!c.enters)
	outOfTurn := leaves != maskOf(last.Exit == Unfinished)
	otherCall := (c.number^t.number)&int64(leaves) != 0
	duration := (c.ts - t.since) & int64(leaves)
	if outOfTurn || otherCall || duration < 0 || p.longest.Durations.Wants(duration) {
		return false
	}
	call := Syscall{Enter: last.Enter&leaves | c.row&^leaves, Exit: c.row&leaves | Unfinished&^leaves}
	if !t.calls.PutInBlock(int(1&^leaves), call) {
		return false
	}
	t.number, t.since = c.number, c.ts
	return true
}

// maskOf has all its bits set, or none.
func maskOf(condition bool) (mask int32) {
	if condition {
		mask = -1
	}
	return mask
}

func (p *callPairer) enter(t *callsOfThread, c *crossing) {
	if open := p.open(t); open != nil {
		open.Exit = Reentered
	}
	p.room.Append(&t.calls, Syscall{Enter: c.row, Exit: Unfinished})
	t.number, t.since = c.number, c.ts
}

func (p *callPairer) leave(t *callsOfThread, c *crossing) {
	switch open := p.open(t); {
	case open == nil:
		p.room.Append(&t.calls, Syscall{Enter: noRow, Exit: c.row})
	case c.number != t.number:
		open.Exit = Interleaved
		p.room.Append(&t.calls, Syscall{Enter: noRow, Exit: c.row})
	case c.ts < t.since:
		open.Exit = Reversed
	default:
		open.Exit = c.row
		duration := c.ts - t.since
		p.longest.Durations.Offer(duration)
		if duration > p.longest.duration {
			p.longest.Call, p.longest.Thread, p.longest.duration = *open, c.thread, duration
		}
	}
}

func (p *callPairer) lose(gap model.Gap) { p.lastGapRow = int32(gap.Row) }

func (p *callPairer) finish(context.Context) error {
	if p.lastGapRow > 0 {
		for thread := range p.threads {
			p.open(&p.threads[thread])
		}
	}
	return nil
}
