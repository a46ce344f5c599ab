package account

import (
	"cmp"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

// splitSleep gives a part of a sleep its cause. It has two if the sleep was for a disk that did not have the request at first.
func (w *Walker) splitSleep(whole, part kernel.Stretch, horizon int64, yield func(Stretch) bool) bool {
	switch reply, isCall := w.Schedule.BinderReply(whole); {
	case isCall && whole.Stop <= horizon:
		return w.splitBinderCall(part, reply, yield)
	case w.Schedule.Wakes == nil:
		part.State = kernel.Unknown
		return yield(Stretch{Stretch: part, Cause: lacksWakeups})
	case whole.Stop > horizon:
		part.StopRow = query.NoRow
		return yield(Stretch{Stretch: part, Kind: NotWoken, Cause: notYetWoken})
	}
	waker, woken := w.Schedule.WakerOf(whole)
	s := Stretch{Stretch: part, Kind: NotWoken, Cause: cmp.Or(waker.Name, unknownCause), By: waker.Thread, Timer: waker.Timer}
	if woken {
		s.Kind = w.kindOfSleep(whole, waker)
	}
	done, forDisk := w.completionBehind(s, waker)
	if !forDisk {
		return yield(s)
	}
	before := Stretch{Stretch: part.Within(part.Start, max(done.busySince, part.Start)), Kind: BeforeIssue, Cause: beforeIssue, Disk: done.disk}
	s.Start, s.Disk = before.Stop, done.disk
	if s.Kind != ForThread {
		s.Kind = ForDisk
	}
	return yield(before) && yield(s)
}

func (w *Walker) kindOfSleep(sleep kernel.Stretch, waker kernel.Waker) Kind {
	switch {
	case w.Schedule.IsStopped(sleep):
		return Stopped
	case w.Schedule.EndedByTCPTimer(sleep, waker):
		return ForTCPTimer
	case w.Schedule.CameFromQueue(waker):
		return ForQueuedPacket
	case waker.Thread != model.NoThread:
		return ForThread
	}
	byTimer := waker.Timer != "" || kernel.IsTimerInterrupt(waker.Name)
	switch call := w.Schedule.Syscalls.SleptIn(sleep); {
	case byTimer && sleep.State == kernel.Blocked && (call.Purpose == kernel.ForRoom && !call.IsConnect() || w.Schedule.Syscalls.IsInFault(sleep)):
		return Paused
	case call.Purpose == kernel.ForTime && w.Schedule.Syscalls.FailedBefore(call):
		return Polling
	case call.Purpose == kernel.ForTime, byTimer:
		return OwnTimer
	}
	return ForInterrupt
}
