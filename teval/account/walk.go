package account

import (
	"context"
	"iter"
	"math"
	"slices"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

// NoWait stands for the instance itself, where a wait is called for.
const NoWait = -1

// A Wait is a sleep that a walk replaced by what another thread did meanwhile.
type Wait struct {
	// Sleep is the sleeper's own stretch. Its Wait is the one that this is a part of.
	Sleep Stretch
	// For is the other thread, and Row the event with which it let the sleeper go on.
	For model.Thread
	Row int
}

// An Account is an instance with each sleep replaced by what the thread that it waited for did meanwhile, and so on.
type Account struct {
	Subject query.Subject
	// Stretches tile the instance, in time order. A sleep that remains was ended by no thread.
	Stretches []Stretch
	// Waits come after those that they are parts of.
	Waits []Wait

	// ahead holds what is still to be followed, the earliest last.
	ahead []Stretch
}

// Walk makes an instance's account. It takes time in proportion to the stretches and waits that it finds, however long the chains.
func (w *Walker) Walk(ctx context.Context, in query.Subject) *Account {
	a := &Account{}
	w.WalkInto(ctx, a, in, math.MaxInt)
	return a
}

// WalkInto is Walk for many instances: it uses an account's memory again. It gives up, and reports false, past some number of stretches.
func (w *Walker) WalkInto(ctx context.Context, a *Account, in query.Subject, most int) (isWhole bool) {
	*a = Account{Subject: in, Stretches: a.Stretches[:0], Waits: a.Waits[:0], ahead: a.ahead[:0]}
	ahead := pushed(a.ahead, w.stretches(in), NoWait, most)
	for len(ahead) > 0 && len(a.Stretches)+len(ahead) < most && ctx.Err() == nil {
		s := ahead[len(ahead)-1]
		ahead = ahead[:len(ahead)-1]
		wait, waits := w.waitIn(s, a.rowOf(s.Wait), horizon(in))
		if !waits || in.OfCPU {
			a.add(s)
			continue
		}
		if s.Start = wait.Sleep.Stop; s.Start < s.Stop {
			ahead = append(ahead, s)
		}
		a.Waits = append(a.Waits, wait)
		ahead = pushed(ahead, w.threadStretches(wait.For, wait.Sleep.Start, wait.Sleep.Stop, horizon(in)), len(a.Waits)-1, most)
	}
	a.ahead = ahead
	return len(ahead) == 0
}

func pushed(ahead []Stretch, stretches iter.Seq[Stretch], wait, most int) []Stretch {
	first := len(ahead)
	for s := range stretches {
		s.Wait = wait
		if ahead = append(ahead, s); len(ahead) >= most {
			break
		}
	}
	slices.Reverse(ahead[first:])
	return ahead
}

func (a *Account) rowOf(wait int) int {
	if wait == NoWait {
		return math.MaxInt
	}
	return a.Waits[wait].Row
}

func (a *Account) add(s Stretch) {
	switch {
	case s.Wait == NoWait:
	case (s.Kind == ForInterrupt || s.Kind == OwnTimer) && s.State == kernel.Sleeping && a.Waits[s.Wait].Sleep.Disk != "":
		// The thread that completes a request was itself waiting for the disk.
		s.Kind, s.Disk = ForDisk, a.Waits[s.Wait].Sleep.Disk
	case s.Kind.isForPacket():
		// A server that woke for its own timers meanwhile was waiting for that packet all along.
		for i := len(a.Stretches) - 1; i >= 0 && a.Stretches[i].Wait == s.Wait && !a.Stretches[i].Kind.isForPacket(); i-- {
			if a.Stretches[i].Kind == OwnTimer {
				a.Stretches[i].Kind = s.Kind
			}
		}
	}
	a.Stretches = append(a.Stretches, s)
}

// waitIn says whom a stretch waited for, from its start on. It takes only events from
// before the one that led here, so a walk cannot go round in a circle.
func (w *Walker) waitIn(s Stretch, beforeRow int, horizon int64) (Wait, bool) {
	// Before a thread first appears it is asleep or not yet forked, and waits for its first waker either way.
	if !s.State.Asleep() && s.Cause != notYetSeen || s.Kind == Stopped || s.Kind == BeforeIssue || s.Kind == ForDisk {
		return Wait{}, false
	}
	if reply, isCall := w.Schedule.BinderReply(s.Stretch); isCall && s.Kind == ForThread {
		return Wait{s, reply.Thread, reply.Row}, reply.Row < beforeRow
	}
	waker, woken := w.Schedule.WakerAt(s.StopRow)
	if !woken {
		return Wait{}, false
	}
	// Without system calls, naps are taken for retries only in a thread that another waits for.
	if s.Kind == OwnTimer && w.Schedule.Syscalls.Recorded() || s.Kind != ForThread && s.Wait != NoWait && !w.Schedule.Syscalls.Recorded() {
		if last, retries := w.Schedule.EndOfRetries(w.Whole(s)); retries && last.Row < beforeRow && w.Trace.Event(last.Row).Time() <= horizon {
			return Wait{s, last.Thread, last.Row}, true
		}
	}
	// If the waker only did what another thread asked for meanwhile, the sleeper waited for that thread until it asked.
	if origin, found := w.Behind(s); found && origin.Row < beforeRow {
		asked := w.Trace.Event(origin.Row).Time()
		if asked > s.Start && (asked < s.Stop || waker.Thread == model.NoThread) && !w.sleptAt(waker.Thread, asked) {
			s.Stop = min(asked, s.Stop)
			return Wait{s, origin.Thread, origin.Row}, true
		}
	}
	isOther := w.Schedule.IsTask(waker.Thread) && waker.Thread != s.Thread
	return Wait{s, waker.Thread, waker.Row}, isOther && waker.Row < beforeRow
}

// sleptAt reports whether a worker was asleep. What it is asked for then wakes it, and is followed as any wakeup is.
func (w *Walker) sleptAt(worker model.Thread, ts int64) bool {
	if worker == model.NoThread {
		return false
	}
	for stretch := range w.Schedule.OfThread(worker, ts-1, ts) {
		return stretch.State.Asleep()
	}
	return true
}

// Chain lists the waits that lead from the instance to a stretch of its account, the outermost first.
func (a *Account) Chain(s Stretch) (chain []Wait) {
	for i := s.Wait; i != NoWait; i = a.Waits[i].Sleep.Wait {
		chain = append(chain, a.Waits[i])
	}
	slices.Reverse(chain)
	return chain
}

// NameAt returns the name that a thread had until a time.
func (w *Walker) NameAt(thread model.Thread, ts int64) string {
	return w.Trace.Name(thread, w.Trace.Search(ts)-1)
}

// Whole returns all of the time in one state that a thread's stretch is a part of.
func (w *Walker) Whole(s Stretch) kernel.Stretch {
	if w.Schedule.StretchCount(s.Thread) == 0 {
		return s.Stretch
	}
	return w.Schedule.Stretch(s.Thread, w.Schedule.StretchIndex(s.Thread, s.Start))
}
