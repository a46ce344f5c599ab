package kernel_test

import (
	"fmt"
	"testing"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/tracetest"
)

// firstOf returns the first stretch in which thread 1 is off its CPU.
func firstOf(t *testing.T, trace *model.Trace) (*kernel.Schedule, kernel.Stretch) {
	s := kernel.New(trace)
	thread := trace.ThreadAt(1, trace.Event(0))
	for i := range s.StretchCount(thread) {
		if stretch := s.Stretch(thread, i); stretch.State.Asleep() || stretch.State.WaitsForCPU() {
			return s, stretch
		}
	}
	t.Fatal("thread 1 never leaves its CPU")
	return nil, kernel.Stretch{}
}

func TestASleepIsFrozenIfTheThawEndsIt(t *testing.T) {
	const sleep, thaw = "0 0 0 switch R 1; 10 0 1 switch D 2;", " 0 2 suspend_resume action=thaw_processes start="
	for script, want := range map[string]bool{
		sleep + "20" + thaw + "1; 30 0 2 waking 1; 40" + thaw + "0":                        true,
		sleep + "20" + thaw + "1; 30 1 3 waking 1; 40" + thaw + "0":                        false,
		sleep + "20" + thaw + "1; 30" + thaw + "0; 40 0 2 waking 1":                        false,
		sleep + "20 0 2 sched_blocked_reason pid=1 caller=__refrigerator; 30 0 2 waking 1": true,
		sleep + "20 0 2 sched_blocked_reason pid=1 caller=lock_page; 30 0 2 waking 1":      false,
	} {
		if s, sleep := firstOf(t, tracetest.Parse(t, script)); s.IsFrozen(sleep) != want || s.IsStopped(sleep) != want {
			t.Errorf("%s: frozen is not %t", script, want)
		}
	}
}

func TestNoThreadWakesItself(t *testing.T) {
	s := kernel.New(tracetest.Parse(t, "0 0 0 switch R 1; 10 0 1 waking 1; 20 0 1 waking 2"))
	for row, want := range map[int]string{1: "interrupt", 2: "t1"} {
		if waker, _ := s.WakerAt(row); waker.Name != want {
			t.Errorf("the waker at row %d is %q, want %q", row, waker.Name, want)
		}
	}
}

func TestWhichFutexWaitsAreForALock(t *testing.T) {
	const wait, wake, waitBitset, lockPI = 0x80, 0x81, 0x189, 0x86
	for _, c := range []struct {
		why, arch, call string
		op, value, next int64
		want            kernel.Purpose
	}{
		{"a mutex", "x86_64", "futex", wait, 2, wake, kernel.ForLock},
		{"on a 32-bit kernel", "arm", "futex_time32", wait, 2, wake, kernel.ForLock},
		{"with 64-bit times there", "arm", "futex", wait, 2, wake, kernel.ForLock},
		{"of no known architecture", "unknown", "futex_time32", wait, 2, wake, kernel.ForLock},
		{"with a timeout", "x86_64", "futex", waitBitset, 2, wake, kernel.ForLock},
		{"with inheritance", "x86_64", "futex", lockPI, 0, wait, kernel.ForLock},
		{"a robust one, which holds its owner", "x86_64", "futex", wait, 1<<31 | 701, wait, kernel.ForLock},
		{"a condition variable", "x86_64", "futex", waitBitset, 0, wake, kernel.ForData},
		{"on a 32-bit kernel", "unknown", "futex_time32", waitBitset, 0, wake, kernel.ForData},
		{"whose count is 2", "x86_64", "futex", waitBitset, 2, waitBitset, kernel.ForData},
		{"a parked thread of Rust's", "x86_64", "futex", waitBitset, 1<<32 - 1, wake, kernel.ForData},
	} {
		s, sleep := firstOf(t, tracetest.Parse(t, fmt.Sprintf(`arch %s; 0 0 0 switch R 1; 1 0 1 sys_enter_%s uaddr=64 op=%d val=%d; 2 0 1 switch S 0
			8 0 0 waking 1; 9 0 0 switch R 1; 10 0 1 sys_exit_%[2]s ret=0; 11 0 1 sys_enter_%[2]s uaddr=64 op=%[5]d val=1`, c.arch, c.call, c.op, c.value, c.next)))
		if got := s.Syscalls.SleptIn(sleep).Purpose; got != c.want {
			t.Errorf("%s: the purpose is %d, want %d", c.why, got, c.want)
		}
	}
}

func TestOnlyTheLimitOfAThreadsOwnClassThrottlesIt(t *testing.T) {
	const everyTimer = `9900000 1 2 hrtimer_expire_entry hrtimer=1 function=dl_task_timer
		9910000 1 2 hrtimer_expire_entry hrtimer=2 function=sched_cfs_period_timer
		9920000 0 0 hrtimer_expire_entry hrtimer=3 function=sched_rt_period_timer`
	for priority, want := range map[int]kernel.Limit{120: kernel.CgroupQuota, 49: kernel.RealTimeShare, -1: kernel.DeadlineRuntime} {
		trace := tracetest.Parse(t, fmt.Sprintf("0 0 0 switch R 1 next_prio=%d; 10 0 1 switch R 0 prev_prio=%[1]d; %s; 10000000 0 0 switch R 1 next_prio=%[1]d", priority, everyTimer))
		s, wait := firstOf(t, trace)
		if got, _ := kernel.NewDelays(trace, s).Throttled(wait); got != (kernel.Throttling{Limit: want, Confirmed: true}) {
			t.Errorf("priority %d is throttled by %+v, want %d", priority, got, want)
		}
	}
}
