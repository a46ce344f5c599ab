package perfetto

import (
	"slices"
	"testing"
)

// In these traces the recorder drains the kernel between two bundles, and then numbers pointers afresh.

func TestTimersAreNotPairedByANumberThatRestarts(t *testing.T) {
	const relative, pinnedAndHard = 1, 10
	arm := func(time, pid, timer, due, mode int64) []byte {
		return kernelEvent(time, pid, 551, num(1, timer), num(2, 9), num(3, due), num(4, due), num(5, mode))
	}
	fire := func(time, timer, woken int64) []byte {
		return slices.Concat(kernelEvent(time, 0, 553, num(1, timer), num(2, time), num(3, 9)), plainWaking(time+1, 0, woken))
	}
	exit := func(time, timer int64) []byte { return kernelEvent(time, 0, 554, num(1, timer)) }
	run := func(time, pid int64) []byte {
		return slices.Concat(plainSwitch(time, 0, 0, pid), plainSwitch(time+5, pid, 1, 0))
	}
	trace := open(t,
		packet(bundleOf(0,
			arm(10, 7, 1, 500, relative), arm(11, 7, 3, 90, pinnedAndHard), plainSwitch(12, 7, 1, 8),
			arm(20, 8, 2, 300, relative), plainSwitch(22, 8, 1, 9),
			arm(30, 9, 3, 95, pinnedAndHard), plainSwitch(32, 9, 1, 0))),
		packet(bundleOf(0, fire(200, 3, 9), exit(202, 3), run(210, 9), fire(303, 1, 8), exit(305, 1), run(310, 8), fire(504, 2, 7))),
		packet(bundleOf(0, exit(508, 1), run(520, 7))),
	)
	wantTable(t, trace, "timer-latency", "pid", "7 1 20; 8 1 10")
	wantTable(t, trace, "timers", "cpu", "0 3 8")
}

func TestWorkItemsAndLockWaitsOutlastTheirNumbers(t *testing.T) {
	const spin, mutex, lockBegin, lockEnd = 1, 32, 65536, 65537
	describe := func(typ int64, name string) []byte {
		return msg(11, num(1, typ), msg(2, str(1, name), msg(2, str(1, "lock_addr"), num(3, 1), num(5, 4)), msg(2, str(1, "flags"), num(3, 2), num(5, 13))))
	}
	lock := func(time int64, typ int, index, flags int64) []byte {
		return kernelEvent(time, 7, typ, num(1, index), num(2, flags))
	}
	trace := open(t,
		packet(bundleOf(0, kernelEvent(10, 7, 58, num(1, 1)), lock(20, lockBegin, 2, mutex),
			describe(lockBegin, "contention_begin"), describe(lockEnd, "contention_end"))),
		packet(bundleOf(0, lock(100, lockBegin, 1, mutex|spin), lock(110, lockBegin, 2, spin), lock(113, lockEnd, 2, 0), lock(120, lockEnd, 1, 0),
			kernelEvent(200, 7, 57, num(1, 3)))),
	)
	wantTable(t, trace, "workqueue", "pid", "7 1 190")
	wantTable(t, trace, "locks", "flags", "MUTEX 1 100; SPIN 1 3")
}
