package findings_test

import (
	"fmt"
	"strings"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/model"
	"tracetui/teval/findings"
	"tracetui/teval/query"
	"tracetui/teval/tables"
	. "tracetui/teval/tracetest"
)

func search(t *testing.T, a *tables.Source, options findings.Options) *findings.Report {
	t.Helper()
	options.Window = query.Always
	report, err := findings.Find(ctx, Walker(a), options)
	Must(t, err)
	return report
}

// hogged scripts 100 wakeups of a real-time thread. Some of them wait 50 ms behind a more urgent one.
func hogged(victim, hog string, hits int64) string {
	var script strings.Builder
	for i, at := int64(0), int64(0); i < 100; i++ {
		wait := 5 * us
		if i < hits {
			wait = 50 * ms
		}
		fmt.Fprintf(&script, "%d 0 0 switch R 2 next_comm=%s next_prio=19; %d 0 2 waking 1 comm=%s prio=49\n", at, hog, at+us, victim)
		fmt.Fprintf(&script, "%d 0 2 switch S 1 prev_comm=%s prev_prio=19 next_comm=%s next_prio=49\n", at+us+wait, hog, victim)
		fmt.Fprintf(&script, "%d 0 1 switch S 0 prev_comm=%s prev_prio=49\n", at+100*us+wait, victim)
		at += wait + (1+i*i%7)*10*ms
	}
	return script.String()
}

func TestAFrequentFaultIsAFault(t *testing.T) {
	for _, hits := range []int64{1, 11, 60, 100} {
		found := diagnosis(t, Scripted(t, hogged("audio", "hog", hits)), nil, nil)
		Equal(t, "the findings", verdicts(found), "delayed audio hog")
		Equal(t, "times", found[0].Times, int(hits))
	}
}

func TestANameSilencesNothing(t *testing.T) {
	Equal(t, "the culprit's", verdicts(diagnosis(t, Scripted(t, hogged("audio", "perf", 1)), nil, nil)), "delayed audio perf")
	Equal(t, "the victim's", verdicts(diagnosis(t, Scripted(t, hogged("rcu_audio", "hog", 1)), nil, nil)), "delayed rcu_audio hog")
}

// manyVictims scripts real-time threads that each wait 5 ms behind a thread of their own, with a name of its own.
func manyVictims(count int64) string {
	var script strings.Builder
	for i := range count {
		at, victim, hog := i*10*ms, 2*i+1, 2*i+2
		name := strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, fmt.Sprint(i))
		fmt.Fprintf(&script, "%d 0 0 switch R %d next_comm=%s; %d 0 %[2]d waking %[5]d prio=49\n", at, hog, name, at+us, victim)
		fmt.Fprintf(&script, "%d 0 %d switch S %d prev_comm=%s next_prio=49; %d 0 %[3]d switch S 0 prev_prio=49\n", at+5*ms, hog, victim, name, at+6*ms)
	}
	return script.String()
}

func TestNoVictimIsLeftOut(t *testing.T) {
	Equal(t, "the findings", len(diagnosis(t, Scripted(t, manyVictims(300)), nil, nil)), 300)
}

// chained scripts ten spans of thread 1. In each it waits for a chain of threads, whose last one runs for 100 ms in the last span.
func chained(length int64) string {
	var script strings.Builder
	at := int64(0)
	add := func(format string, args ...any) {
		at += us
		fmt.Fprintf(&script, "%d 0 "+format+"\n", append([]any{at}, args...)...)
	}
	add("0 switch R 1")
	for span := range 10 {
		add("1 print buf=B|1|job")
		for pid := int64(1); pid < length; pid++ {
			add("%d waking %d", pid, pid+1)
			add("%d switch S %d", pid, pid+1)
		}
		if span == 9 {
			at += max(100*ms, 100*length*us)
		}
		for pid := length; pid > 1; pid-- {
			add("%d waking %d", pid, pid-1)
			add("%d switch S %d", pid, pid-1)
		}
		add("1 print buf=E|1")
	}
	return script.String()
}

func TestTheCulpritIsTheEndOfALongChain(t *testing.T) {
	Equal(t, "the first finding", verdicts(diagnosis(t, Scripted(t, chained(200)), nil, nil)[:1]), "blocked t1 t200")
}

// nested scripts ten nests of spans. The innermost one of the last nest runs for 100 ms.
func nested(depth int) string {
	var script strings.Builder
	at := int64(0)
	for nest := range 10 {
		for level := range depth {
			at += 100
			fmt.Fprintf(&script, "%d 0 1 print buf=B|1|f%dx\n", at, level)
		}
		if nest == 9 {
			at += 100 * ms
		}
		for range depth {
			at += 100
			fmt.Fprintf(&script, "%d 0 1 print buf=E|1\n", at)
		}
	}
	return script.String()
}

func TestNestedSpansMakeOneFinding(t *testing.T) {
	Equal(t, "the findings", verdicts(diagnosis(t, Scripted(t, nested(300)), nil, nil)), "slow thread 1 f299x")
}

// BenchmarkGrowth shows that ten times the threads, the chain or the depth costs about ten times as much.
func BenchmarkGrowth(b *testing.B) {
	for _, size := range []int{300, 3000} {
		for name, script := range map[string]string{"victims": manyVictims(int64(size)), "chain": chained(int64(size)), "depth": nested(size)} {
			trace := Parse(b, script)
			b.Run(fmt.Sprintf("%s/%d", name, size), func(b *testing.B) {
				for b.Loop() {
					_, err := findings.Find(ctx, Walker(tables.New(trace)), findings.Options{Window: query.Always})
					Must(b, err)
				}
			})
		}
	}
}

// oneLongAmong scripts 50 intervals of thread 1 between two events. One lasts 2 s, and the others 100 µs.
func oneLongAmong(begin, end string) string {
	var script strings.Builder
	script.WriteString("arch x86_64\n")
	for i, at := 0, int64(0); i < 50; i++ {
		took := 100 * us
		if i == 30 {
			took = 2000 * ms
		}
		fmt.Fprintf(&script, "%d 0 1 %s; %d 0 1 %s\n", at, begin, at+took, end)
		at += took + ms
	}
	return script.String()
}

func TestAnyTableOfLossesYieldsFindings(t *testing.T) {
	lock := diagnosis(t, Scripted(t, oneLongAmong("contention_begin lock_addr=64 flags=1", "contention_end lock_addr=64 ret=0")), nil, nil)
	Equal(t, "a kernel lock", lock[0].Worst.Value, 2000*ms)
	fsync := diagnosis(t, Scripted(t, oneLongAmong("sys_enter_fsync fd=3", "sys_exit_fsync ret=0")), nil, nil)
	Equal(t, "a system call", fsync[0].Worst.Value, 2000*ms)
	poll := diagnosis(t, Scripted(t, oneLongAmong("sys_enter_epoll_wait epfd=3", "sys_exit_epoll_wait ret=1")), nil, nil)
	Equal(t, "a wait for work", verdicts(poll), "")
}

func TestManyThreadsOnOneCPUSaturateIt(t *testing.T) {
	var script strings.Builder
	for i := range int64(400) {
		fmt.Fprintf(&script, "%d 0 %d switch R %d\n", i*4*ms, 1+i%40, 1+(i+1)%40)
	}
	found := diagnosis(t, Scripted(t, script.String()), nil, nil)
	Equal(t, "the findings", len(found), 1)
	Equal(t, "the kind", found[0].Kind, findings.Saturated)
}

func TestAStatedDeadlineReplacesWhatIsInferred(t *testing.T) {
	a := planted(t, "frames.dat")
	within := search(t, a, findings.Options{Deadlines: map[string]int64{"frame": 40 * ms, "layout": 40 * ms, "ui": 40 * ms}})
	Equal(t, "within it", verdicts(within.Findings), "")
	beyond := search(t, planted(t, "quiet.dat"), findings.Options{Deadlines: map[string]int64{"pump": 50 * us}})
	Equal(t, "always beyond it", verdicts(beyond.Findings), "overrun pump pump")
	_, err := findings.Find(ctx, Walker(a), findings.Options{Window: query.Always, Deadlines: map[string]int64{"farme": ms}})
	Equal(t, "a name that nothing has is refused", err != nil, true)
}

func TestAThreadWithNoTableOfWorkCanHaveADeadline(t *testing.T) {
	a := Scripted(t, "0 0 1 switch S 0; 5000000 0 0 waking 1; 5001000 0 0 switch R 1; 8000000 0 1 switch S 0")
	found := search(t, a, findings.Options{Deadlines: map[string]int64{"t1": 2 * ms}}).Findings
	Equal(t, "the findings", verdicts(found), "overrun t1 t1")
	Equal(t, "from its wakeup to its sleep", found[0].Worst.Value, 3*ms)
}

func TestOnlyTheNamedThreadsAreVictims(t *testing.T) {
	a := open(t, corpus.Shipped("shop.dat"))
	client := diagnosis(t, a, nil, nil)[1].Victim.Thread
	Equal(t, "the first finding", verdicts(search(t, a, findings.Options{Threads: []model.Thread{client}}).Findings[:1]), "blocked client backup")
}

func TestAnEmptyResultSaysHowFarItLooked(t *testing.T) {
	report := search(t, Scripted(t, "0 0 0 switch R 2; 1000 0 2 waking 1; 3001000 0 2 switch S 1; 4000000 0 1 switch S 0"), findings.Options{})
	Equal(t, "checked", fmt.Sprint(report.Checked), "[waits for a CPU]")
	Equal(t, "system calls are missing", strings.Contains(fmt.Sprint(report.Missing), "raw_syscalls"), true)
	Equal(t, "the largest loss", report.Largest[0], "t1 waited 3.00 ms to run, at 0.000001000")
}

func TestWorkThatNeverEndsIsPastItsDeadline(t *testing.T) {
	const woken = "0 0 1 switch S 2; 5000000 0 2 waking 1 target_cpu=0; "
	for script, want := range map[string]string{
		woken + "900000000 0 2 print buf=x":                         "delayed t1 t2",
		woken + "5001000 0 2 switch S 1; 900000000 0 1 print buf=x": "overrun t1 t1",
		woken + "5001000 0 2 switch S 1; 55000000 0 1 switch X 0":   "overrun t1 t1",
	} {
		Equal(t, script, verdicts(search(t, Scripted(t, script), findings.Options{Deadlines: map[string]int64{"t1": 2 * ms}}).Findings), want)
	}
}

func TestNothingIsNewOrWorseThanItself(t *testing.T) {
	for _, path := range shippedRecordings(t) {
		Equal(t, path, verdicts(diagnosis(t, open(t, path), nil, open(t, path))), "")
	}
}

// cycling scripts a real-time thread that is woken every 2 ms, and works for what a function gives.
func cycling(work func(cycle int) int64) string {
	s := &scene{}
	s.at(0, "1 switch S 0 prev_prio=49")
	for cycle := range 200 {
		s.at(2*ms-s.now%(2*ms), "0 waking 1 prio=49")
		s.at(10*us, "0 switch R 1 next_prio=49")
		s.at(work(cycle), "1 switch S 0 prev_prio=49")
	}
	return s.String()
}

func TestAStallThatIsLongerThanAllOtherCyclesIsFound(t *testing.T) {
	stalled := cycling(func(cycle int) int64 { return map[bool]int64{false: 200 * us, true: 500 * ms}[cycle == 100] })
	Equal(t, "the findings", verdicts(diagnosis(t, Scripted(t, stalled), nil, nil)), "overrun t1 t1")
}

func TestABaselineShowsCyclesThatGotSlowerButKeepTheirBeat(t *testing.T) {
	slow, fast := Scripted(t, cycling(func(int) int64 { return 1500 * us })), Scripted(t, cycling(func(int) int64 { return 200 * us }))
	Equal(t, "alone", verdicts(diagnosis(t, slow, nil, nil)), "")
	Equal(t, "beside the baseline", verdicts(diagnosis(t, slow, nil, fast)), "overrun t1 t1")
}
