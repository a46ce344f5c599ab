package findings_test

import (
	"fmt"
	"strings"
	"testing"

	. "tracetui/teval/tracetest"
)

// heldUp has thread 2, at RT 80, keep thread 1, at RT 50, waiting for CPU 1 for 20 ms. CPU 0 is idle, and CPU 2 busy.
const heldUp = `0 0 9 switch S 0; 0 2 0 switch R 8; 0 1 0 switch R 1 next_prio=49; 1000 1 1 switch S 2 prev_prio=49 next_prio=19
	2000 1 2 waking 1 prio=49 target_cpu=1; 20002000 1 2 switch S 1 prev_prio=19 next_prio=49; 20003000 1 1 switch S 0 prev_prio=49`

func onlySentence(t *testing.T, script string) string {
	t.Helper()
	found := diagnosis(t, Scripted(t, script), nil, nil)
	if len(found) != 1 {
		t.Fatalf("the findings are %q", verdicts(found))
	}
	return found[0].Sentence
}

func TestProcSaysWhyAThreadDidNotMove(t *testing.T) {
	for _, c := range []struct{ allowed, isolated, want string }{
		{"1", "", "It is pinned to CPU 1."},
		{"1-2", "", "It may run only on CPUs 1-2."},
		{"0-2", "0", "CPU 0 is isolated."},
		{"0-2", "1", "CPU 1 is isolated, so nothing moves it from there."},
		{"0-2", "", "It is allowed on CPU 0 too."},
		// It waited for CPU 1, so this reading is out of date.
		{"2", "", "Its affinity or its cpuset may keep it from moving."},
	} {
		system := fmt.Sprintf(`;system {"isolated":%q,"threads":[{"pid":1,"tgid":1,"cpus":%q}]}`, c.isolated, c.allowed)
		if got := onlySentence(t, heldUp+system); !strings.HasSuffix(got, c.want) {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

func TestTheRecorderIsNeitherVictimNorCulprit(t *testing.T) {
	for pid, want := range map[int]string{1: "", 2: "", 8: "delayed t1 t2"} {
		system := fmt.Sprintf(`;system {"recorder":[77],"threads":[{"pid":%d,"tgid":77}]}`, pid)
		Equal(t, "the findings", verdicts(diagnosis(t, Scripted(t, heldUp+system), nil, nil)), want)
	}
}

func TestThrottlingNamesTheTightestLimit(t *testing.T) {
	const script = `0 0 0 switch R 1; 15000000 0 1 switch R 0; 299990000 0 0 hrtimer_expire_entry hrtimer=1 function=sched_cfs_period_timer now=1
		300000000 0 0 switch R 1; system {"threads":[{"pid":1,"tgid":1,"cgroup":"/pod/lxc.payload.web"}],"cpu_max":{"/pod":[%d,300000],"/pod/lxc.payload.web":[30000,300000]}}`
	for quota, want := range map[int]string{
		15000: "the cgroup /pod may run for only 15.0 ms in each 300 ms", 90000: "the container web may run for only 30.0 ms in each 300 ms",
	} {
		if got := onlySentence(t, fmt.Sprintf(script, quota)); !strings.Contains(got, want) {
			t.Error(got)
		}
	}
}

func TestASentenceNamesTheFileAndTheInterruptsRoute(t *testing.T) {
	const system = `system {"threads":[{"pid":1,"tgid":1}],"files":[{"from":5000,"to":6000,"tgid":1,"fd":3,"name":"/var/db"}],"irqs":{"24":{"name":"nic","cpus":"0"}}}`
	for want, fault := range map[string]func(*scene){
		"in write on /var/db": func(s *scene) {
			s.at(us, "1 sys_enter_write fd=3")
			s.nap("D", 0, 50*ms)
			s.at(us, "1 sys_exit_write ret=1")
		},
		"Interrupt 24 (nic) is routed to CPU 0.": func(s *scene) {
			for range 500 {
				s.at(us, "1 irq_handler_entry irq=24 name=nic")
				s.at(100*us, "1 irq_handler_exit irq=24")
			}
		},
	} {
		if got := onlySentence(t, jobs(fault)+system); !strings.Contains(got, want) {
			t.Error(got)
		}
	}
}
