package findings_test

import (
	"testing"

	. "tracetui/teval/tracetest"
)

// think is a pause that keeps no beat.
func think(turn int64) int64 { return (3 + turn*turn%17) * ms }

// exchanges scripts thread 1, which naps, asks thread 2 and sleeps until that answers, 128 times. A function adds to the 70th answer.
func exchanges(fault func(*scene)) string {
	s := &scene{}
	s.at(0, "0 switch R 1")
	for turn := range int64(128) {
		s.nap("S", 0, think(turn))
		s.at(us, "1 waking 2 common_flags=0")
		s.at(us, "1 switch S 2")
		if turn == 69 {
			fault(s)
		}
		s.at(300*us, "2 waking 1 common_flags=0")
		s.at(us, "2 switch S 1")
	}
	s.nap("S", 0, ms)
	return s.String()
}

// Thread 1's naps and its waits alternate, so a sample at a fixed step would hold only one of the two.
func TestAnAnswerThatUsuallyComesAtOnceIsWaitedFor(t *testing.T) {
	for name, fault := range map[string]func(*scene){
		"runs": func(s *scene) { s.now += 150 * ms },
		"sleeps": func(s *scene) {
			s.at(us, "2 switch S 0")
			s.at(150*ms, "0 hrtimer_expire_entry hrtimer=8 function=hrtimer_wakeup now=1 common_flags=8")
			s.at(us, "0 waking 2 common_flags=8")
			s.at(us, "0 hrtimer_expire_exit hrtimer=8")
			s.at(us, "0 switch R 2")
		},
	} {
		Equal(t, "the findings when the partner "+name, verdicts(diagnosis(t, Scripted(t, exchanges(fault)), nil, nil)), "blocked t1 t2")
	}
	Equal(t, "the findings with no fault", verdicts(diagnosis(t, Scripted(t, exchanges(func(*scene) {})), nil, nil)), "")
}

// Thread 1 hands thread 2 a job after each nap. One job takes 200 ms.
func TestALongRunIsAFaultOnlyIfWorkKeepsComing(t *testing.T) {
	script := func(keepsComing bool) string {
		s := &scene{}
		s.at(0, "0 switch R 1")
		for turn := range int64(100) {
			s.nap("S", 0, think(turn))
			s.at(us, "1 waking 2 common_flags=0")
			s.at(us, "1 switch S 2")
			for i := int64(0); turn == 69 && i < 20; i++ {
				s.now += 10 * ms
				if keepsComing {
					s.at(us, "2 waking 1 common_flags=8")
					s.at(us, "2 switch R 1")
					s.at(us, "1 switch S 2")
				}
			}
			s.at(300*us, "2 switch S 0")
			s.at(think(turn), "0 waking 1 common_flags=8")
			s.at(us, "0 switch R 1")
		}
		return s.String()
	}
	Equal(t, "the findings", verdicts(diagnosis(t, Scripted(t, script(true)), nil, nil)), "overrun t2 t2")
	Equal(t, "the findings with no more work", verdicts(diagnosis(t, Scripted(t, script(false)), nil, nil)), "")
}

// requests scripts thread 1, which asks thread 2 over a socket 100 times. Before every so many answers, thread 2 waits 200 ms in epoll_wait for thread 3.
func requests(every int64) string {
	s := &scene{}
	s.WriteString("arch x86_64\n")
	s.at(0, "0 switch R 3")
	s.at(us, "3 switch S 1")
	for turn := range int64(100) {
		s.at(us, "1 sys_enter_sendto fd=3")
		s.at(us, "1 waking 2 common_flags=0")
		s.at(us, "1 sys_exit_sendto ret=1")
		s.at(us, "1 sys_enter_recvfrom fd=3")
		s.at(us, "1 switch S 2")
		if turn%every == every-1 {
			s.at(us, "2 sys_enter_epoll_wait epfd=4")
			s.at(us, "2 switch S 0")
			s.at(200*ms, "0 hrtimer_expire_entry hrtimer=8 function=hrtimer_wakeup now=1 common_flags=8")
			s.at(us, "0 waking 3 common_flags=8")
			s.at(us, "0 hrtimer_expire_exit hrtimer=8")
			s.at(us, "0 switch R 3")
			s.at(us, "3 waking 2 common_flags=0")
			s.at(us, "3 switch S 2")
			s.at(us, "2 sys_exit_epoll_wait ret=1")
		}
		s.at(300*us, "2 waking 1 common_flags=0")
		s.at(us, "2 switch S 1")
		s.at(us, "1 sys_exit_recvfrom ret=1")
		s.at(us, "1 sys_enter_nanosleep rqtp=1")
		s.nap("S", 0, think(turn))
		s.at(us, "1 sys_exit_nanosleep ret=0")
	}
	return s.String()
}

func TestARequestThatIsSeldomLongIsNoLongPoll(t *testing.T) {
	Equal(t, "the findings of one long request", verdicts(diagnosis(t, Scripted(t, requests(70)), nil, nil)), "blocked t1 t3")
	Equal(t, "the findings of eight", verdicts(diagnosis(t, Scripted(t, requests(12)), nil, nil)), "")
}
