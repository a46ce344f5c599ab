package findings_test

import (
	"fmt"
	"strings"
	"testing"

	. "tracetui/teval/tracetest"
)

// A scene writes a script in which time moves on by itself.
type scene struct {
	strings.Builder
	now int64
}

// at adds a statement on CPU 0, some time after the last.
func (s *scene) at(after int64, format string, args ...any) {
	s.now += after
	fmt.Fprintf(s, "%d 0 "+format+"\n", append([]any{s.now}, args...)...)
}

// jobs scripts 20 spans of thread 1, each of 100 µs, with a sleep between them. A function adds to the 15th.
func jobs(fault func(*scene)) string {
	s := &scene{}
	s.WriteString("arch x86_64\n")
	s.at(0, "0 switch R 1")
	for i := range int64(20) {
		s.at(us, "1 print buf=B|1|job")
		s.at(us, "1 sys_enter_getpid")
		s.at(us, "1 sys_exit_getpid ret=1")
		if i == 14 {
			fault(s)
		}
		s.at(100*us, "1 print buf=E|1")
		s.at(us, "1 sys_enter_nanosleep rqtp=1")
		s.at(us, "1 switch S 0")
		s.at((1+i*i%7)*ms, "0 waking 1")
		s.at(us, "0 switch R 1")
		s.at(us, "1 sys_exit_nanosleep ret=0")
	}
	return s.String()
}

// nap puts thread 1 to sleep in a state, until a timer wakes it.
func (s *scene) nap(state string, next int, length int64) {
	s.at(us, "1 switch %s %d", state, next)
	s.at(length, "%d hrtimer_expire_entry hrtimer=9 function=hrtimer_wakeup now=1 common_flags=8", next)
	s.at(us, "%d waking 1 common_flags=8", next)
	s.at(us, "%d hrtimer_expire_exit hrtimer=9", next)
	s.at(us, "%d switch R 1", next)
}

func TestTheKindIsLookedUpFromTheCause(t *testing.T) {
	for want, fault := range map[string]func(*scene){
		"slow t1": func(s *scene) { s.nap("S", 0, 50*ms) },
		// It is paused in no system call.
		"memory t1": func(s *scene) { s.nap("D", 0, 50*ms) },
		"slow-io t1": func(s *scene) {
			s.at(us, "1 sys_enter_write fd=3")
			s.nap("D", 0, 50*ms)
			s.at(us, "1 sys_exit_write ret=1")
		},
		// The freezer cuts a call short, and holds the thread outside it.
		"stopped t1 t2": func(s *scene) {
			s.at(us, "1 sys_enter_read fd=3")
			s.at(us, "1 sys_exit_read ret=-512")
			s.at(us, "1 switch S 2")
			s.at(50*ms, "2 waking 1")
			s.at(us, "2 switch S 1")
		},
		// Timed waits on a futex expire until the thread that ran meanwhile ends one.
		"blocked t1 t2": func(s *scene) {
			for range 10 {
				s.at(us, "1 sys_enter_futex uaddr=64 op=137 val=0")
				s.nap("S", 2, 5*ms)
				s.at(us, "1 sys_exit_futex ret=-110")
			}
			s.at(us, "1 sys_enter_futex uaddr=64 op=137 val=0")
			s.at(us, "1 switch S 2")
			s.at(ms, "2 waking 1 common_flags=0")
			s.at(us, "2 switch S 1")
			s.at(us, "1 sys_exit_futex ret=0")
		},
	} {
		Equal(t, "the findings", verdicts(diagnosis(t, Scripted(t, jobs(fault)), nil, nil)), want)
	}
}

// Thread 1 tries a lock in its own memory, with a nap after each try. Thread 2 runs meanwhile.
func TestARowOfNapsIsAPollForWhoeverRan(t *testing.T) {
	script := jobs(func(s *scene) {
		for range 100 {
			s.at(us, "1 sys_enter_nanosleep rqtp=1")
			s.nap("S", 2, 400*us)
			s.at(us, "1 sys_exit_nanosleep ret=0")
		}
	})
	Equal(t, "the findings", verdicts(diagnosis(t, Scripted(t, script), nil, nil)), "blocked t1 t2")
}

// Thread 2 fills a queue that limits its rate, so its timer is armed. Thread 1's answer leaves that queue 50 ms later.
func TestAPacketInAQueueIsBlamedOnWhoFilledIt(t *testing.T) {
	const filled = "0 1 0 switch R 2; 1 1 2 hrtimer_start hrtimer=7 function=qdisc_watchdog expires=1 softexpires=1; 2 1 2 switch S 0\n"
	script := jobs(func(s *scene) {
		s.at(us, "1 sys_enter_read fd=3")
		s.at(us, "1 switch S 0")
		s.at(50*ms, "0 hrtimer_expire_entry hrtimer=7 function=qdisc_watchdog now=1 common_flags=8")
		s.at(us, "0 softirq_raise vec=NET_TX common_flags=8")
		s.at(us, "0 hrtimer_expire_exit hrtimer=7")
		s.at(us, "0 softirq_entry vec=NET_TX common_flags=16")
		s.at(us, "0 softirq_raise vec=NET_RX common_flags=16")
		s.at(us, "0 softirq_exit vec=NET_TX common_flags=16")
		s.at(us, "0 softirq_entry vec=NET_RX common_flags=16")
		s.at(us, "0 waking 1 common_flags=16")
		s.at(us, "0 softirq_exit vec=NET_RX common_flags=16")
		s.at(us, "0 switch R 1")
		s.at(us, "1 sys_exit_read ret=1")
	})
	Equal(t, "the findings", verdicts(diagnosis(t, Scripted(t, filled+script), nil, nil)), "network t1 t2")
}

func TestWhoeverTookARealTimePriorityIsNamed(t *testing.T) {
	s := &scene{}
	s.WriteString("arch x86_64\n")
	s.at(0, "1 switch S 0 prev_prio=49")
	for cycle := range 100 {
		priority := 49
		if cycle >= 80 {
			priority = 120
		}
		s.at(2*ms, "0 waking 1 prio=%d", priority)
		s.at(us, "0 switch R 2")
		if cycle == 79 {
			s.at(us, "2 sys_enter_sched_setscheduler pid=1 policy=0")
			s.at(us, "2 sys_exit_sched_setscheduler ret=0")
		} else if cycle == 90 {
			s.now += 100 * ms
		}
		s.at(us, "2 switch S 1 next_prio=%d", priority)
		s.at(100*us, "1 switch S 0 prev_prio=%d", priority)
	}
	found := diagnosis(t, Scripted(t, s.String()), nil, nil)
	Equal(t, "the findings", verdicts(found), "delayed t1 t2")
	Equal(t, "whether it names the setter", strings.Contains(found[0].Sentence, "t2 had taken its real-time priority away"), true)
}

// Thread 2 signals the futex while thread 1, whose wait has timed out, waits for its CPU. The wait then succeeds.
func TestASignalAfterATimeoutEndsTheRetries(t *testing.T) {
	script := jobs(func(s *scene) {
		for range 10 {
			s.at(us, "1 sys_enter_futex uaddr=64 op=137 val=0")
			s.nap("S", 2, 5*ms)
			s.at(us, "1 sys_exit_futex ret=-110")
		}
		s.at(us, "1 sys_enter_futex uaddr=64 op=137 val=0")
		s.at(us, "1 switch S 2")
		s.at(5*ms, "2 hrtimer_expire_entry hrtimer=9 function=hrtimer_wakeup now=1 common_flags=8")
		s.at(us, "2 waking 1 common_flags=8")
		s.at(us, "2 hrtimer_expire_exit hrtimer=9")
		s.at(us, "2 sys_enter_futex uaddr=64 op=129 val=1")
		s.at(us, "2 sys_exit_futex ret=1")
		s.at(us, "2 switch S 1")
		s.at(us, "1 sys_exit_futex ret=0")
	})
	Equal(t, "the findings", verdicts(diagnosis(t, Scripted(t, script), nil, nil)), "blocked t1 t2")
}

func TestACycleThatNeverEndsIsAnOverrun(t *testing.T) {
	s := &scene{}
	s.at(0, "1 switch S 0")
	for range 40 {
		s.at(1900*us, "0 waking 1")
		s.at(10*us, "0 switch R 1")
		s.at(90*us, "1 switch S 0")
	}
	s.at(1900*us, "0 waking 1")
	s.at(10*us, "0 switch R 1")
	s.at(500*ms, "1 print buf=spinning")
	Equal(t, "the findings", verdicts(diagnosis(t, Scripted(t, s.String()), nil, nil)), "overrun t1 t1")
}

// Thread 2 takes the CPU for 15 ms in every 20. No one wait is long.
func TestShortWaitsThatTakeMostOfTheTimeAreAFault(t *testing.T) {
	s := &scene{}
	s.at(0, "0 switch R 1")
	for range 50 {
		s.at(5*ms, "1 switch R 2 next_prio=49")
		s.at(15*ms, "2 switch S 1 prev_prio=49")
	}
	found := diagnosis(t, Scripted(t, s.String()), nil, nil)
	Equal(t, "the findings", verdicts(found), "delayed t1 t2")
	Equal(t, "times", found[0].Times, 50)
}

// Thread 1's read is issued only after twenty of thread 2's, which take 2 ms each.
func TestAWaitForADiskIsBlamedOnWhoKeptItBusy(t *testing.T) {
	request := func(s *scene, sector int) {
		s.at(us, "0 block_rq_issue dev=8388608 sector=%d nr_sector=8 rwbs=R bytes=4096", sector)
		s.at(2*ms, "0 block_rq_complete dev=8388608 sector=%d nr_sector=8 rwbs=R", sector)
	}
	script := jobs(func(s *scene) {
		s.at(us, "1 sys_enter_pread64 fd=3")
		s.at(us, "1 switch D 2")
		for sector := range 20 {
			s.at(us, "2 block_rq_insert dev=8388608 sector=%d nr_sector=8 rwbs=R bytes=4096", 8*sector)
		}
		s.at(us, "2 switch S 0")
		for sector := range 21 {
			request(s, 8*sector)
		}
		s.at(us, "0 waking 1")
		s.at(us, "0 switch R 1")
		s.at(us, "1 sys_exit_pread64 ret=1")
	})
	Equal(t, "the findings", verdicts(diagnosis(t, Scripted(t, script), nil, nil)), "slow-io t1 t2")
}

func TestALoneFailureBeforeASleepIsNoPoll(t *testing.T) {
	s := &scene{}
	s.WriteString("arch x86_64\n")
	s.at(0, "1 sys_enter_getrandom flags=1")
	s.at(us, "1 sys_exit_getrandom ret=-11")
	s.at(us, "1 sys_enter_nanosleep rqtp=1")
	s.nap("S", 0, 400*ms)
	s.at(us, "1 sys_exit_nanosleep ret=0")
	Equal(t, "the findings", verdicts(diagnosis(t, Scripted(t, s.String()), nil, nil)), "")
}

// A signal breaks the thread's rest, and its handler runs for 30 ms.
func TestWorkThatBreaksARestAndCostsBeatsIsAnOverrun(t *testing.T) {
	s := &scene{}
	s.at(0, "1 switch S 0 prev_prio=49")
	for cycle := range 100 {
		s.at(2*ms-s.now%(2*ms), "0 waking 1 prio=49")
		s.at(10*us, "0 switch R 1 next_prio=49")
		s.at(100*us, "1 switch S 0 prev_prio=49")
		if cycle == 50 {
			s.at(100*us, "0 waking 2")
			s.at(us, "0 switch R 2")
			s.at(us, "2 waking 1 prio=49")
			s.at(us, "2 switch S 1 next_prio=49")
			s.at(30*ms, "1 switch S 0 prev_prio=49")
		}
	}
	Equal(t, "the findings", verdicts(diagnosis(t, Scripted(t, s.String()), nil, nil)), "overrun t1 t1")
}
