package kernel

import (
	"context"
	"slices"

	"tracetui/internal/memory"
	"tracetui/model"
	"tracetui/teval/internal/greatest"
	"tracetui/teval/scan"
)

// A callPairer pairs the two ends of system calls.
type callPairer struct {
	*Syscalls
	*syscallIndex
	lastGapRow int32
	execs      scan.TypeSet
	oldPID     scan.Field
	// callers leads from a process's first thread to another that took over its pid, in an exec that has yet to return.
	callers map[model.Thread]model.Thread
}

func (s *Syscalls) startPairing() (*syscallIndex, scan.Consumer) {
	index := &syscallIndex{
		threads: memory.Make[callsOfThread](s.trace.Threads()),
		longest: Longest{duration: -1, Durations: greatest.Hundredth(scan.Count(s.Exits))},
	}
	execs := scan.Types(s.trace, "sched_process_exec")
	p := &callPairer{
		Syscalls: s, syscallIndex: index,
		execs: scan.SetOf(execs), oldPID: scan.FieldOf(execs, "old_pid"), callers: map[model.Thread]model.Thread{},
	}
	consumer := scan.Consumer{Step: p.step, Gap: p.lose, Finish: p.finish}
	if s.Recorded() {
		consumer.Types = slices.Concat(s.Enters, s.Exits, execs)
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

func (p *callPairer) step(e model.Event) {
	switch {
	case p.IsEnter(e):
		p.enter(e)
	case p.execs.Has(e):
		p.exec(e)
	default:
		p.leave(e)
	}
}

func (p *callPairer) exec(e model.Event) {
	if pid, known := p.oldPID.Int(e); known && int(pid) != e.PID() {
		caller := p.trace.ThreadAt(int(pid), e)
		if p.open(&p.threads[caller]) != nil {
			p.callers[e.Thread()] = caller
		}
	}
}

func (p *callPairer) enter(e model.Event) {
	thread := e.Thread()
	t := &p.threads[thread]
	delete(p.callers, thread)
	if open := p.open(t); open != nil {
		open.Exit = Reentered
	}
	t.calls.Append(Syscall{Enter: int32(e.Row()), Exit: Unfinished})
	t.number, t.since = p.Number(e), e.Time()
}

func (p *callPairer) leave(e model.Event) {
	thread := e.Thread()
	if caller, execed := p.callers[thread]; execed {
		delete(p.callers, thread)
		thread = caller
	}
	t := &p.threads[thread]
	switch open := p.open(t); {
	case open == nil:
		t.calls.Append(Syscall{Enter: noRow, Exit: int32(e.Row())})
	case p.Number(e) != t.number && !p.endsExec(p.trace.Event(int(open.Enter)), e):
		open.Exit = Interleaved
		t.calls.Append(Syscall{Enter: noRow, Exit: int32(e.Row())})
	case e.Time() < t.since:
		open.Exit = Reversed
	default:
		open.Exit = int32(e.Row())
		duration := e.Time() - t.since
		p.longest.Durations.Offer(duration)
		t.crests.Offer(duration)
		if duration > p.longest.duration {
			p.longest.Call, p.longest.Thread, p.longest.duration = *open, thread, duration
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
