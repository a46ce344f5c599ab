package perfetto

import (
	"fmt"
	"testing"

	"tracetui/teval/tables"
	"tracetui/teval/tracetest"
)

func TestCompactEventsLearnTheirThreadFromEarlierBundles(t *testing.T) {
	trace := open(t,
		packet(bundleOf(0, compactSched([]compactEvent{{100, 7, 0}}, []compactEvent{{90, 7, 0}}))),
		packet(bundleOf(1, compactSched([]compactEvent{{110, 9, 0}}, nil))),
		packet(bundleOf(0,
			kernelEvent(120, 7, 236, num(1, 7), str(2, "t7"), str(3, "renamed")),
			compactSched([]compactEvent{{150, 8, 2}}, []compactEvent{{130, 8, 0}}))),
	)
	wantEvents(t, trace,
		"90 -1 sched_waking comm=t7 pid=7 prio=120 target_cpu=0",
		"100 -1 sched_switch prev_pid=-1 prev_prio=0 prev_state=R next_comm=t7 next_pid=7 next_prio=120",
		"110 -1 sched_switch prev_pid=-1 prev_prio=0 prev_state=R next_comm=t9 next_pid=9 next_prio=120",
		"120 7 task_rename pid=7 oldcomm=t7 newcomm=renamed",
		"130 7 sched_waking comm=t8 pid=8 prio=120 target_cpu=0",
		"150 7 sched_switch prev_comm=renamed prev_pid=7 prev_prio=120 prev_state=D next_comm=t8 next_pid=8 next_prio=120",
	)
	wantTable(t, trace, "wakeup", "pid", "7 1 10; 8 1 20")
}

// systing writes one compact bundle for each CPU and then one of its other events, and no sequence.
func TestBundlesOfOneCPUMayOverlap(t *testing.T) {
	trace := open(t,
		msg(1, bundleOf(0, compactSched([]compactEvent{{100, 7, 0}, {200, 8, 1}, {250, 0, 1}}, nil))),
		msg(1, bundleOf(0, kernelEvent(120, 7, 24, num(1, 1)), kernelEvent(130, 7, 25, num(1, 1)))),
	)
	wantTable(t, trace, "runtime", "pid", "7 1 100; 8 1 50")
	wantTable(t, trace, "softirq", "cpu", "0 1 10")
	wantWarning(t, trace, "")
}

func TestStatesAreReadAsTheirWriterMeantThem(t *testing.T) {
	for _, c := range []struct {
		release string
		states  []int64
		want    string
	}{
		{"6.1.0", []int64{1, 2, 0x80, 0x100, 0x20}, "[S D I R+ Z]"},
		{"4.9.112", []int64{1, 0x82, 0x1000, 0x40}, "[S D|K R+ x]"},
		// The task's own word, as BPF programs read it.
		{"", []int64{0, 0x2001, 0x102, 0x402, 0x80, 0x104}, "[R S D I X T]"},
		{"5.15.0", []int64{1, 0x102, 0x402}, "[S D I]"},
	} {
		var switches []byte
		for i, state := range c.states {
			switches = append(switches, plainSwitch(int64(10+i), int64(7+i), state, int64(8+i))...)
		}
		var got []string
		for e := range open(t, packet(bundleOf(0, switches)), packet(msg(45, msg(1, str(3, c.release))))).Events() {
			letters, _ := e.Type().Field("prev_state").Text(e)
			got = append(got, letters)
		}
		tracetest.Equal(t, c.release, fmt.Sprint(got), c.want)
	}
}

func TestGenericEventsInBothEncodings(t *testing.T) {
	field := func(name string, number, typ int64) []byte { return msg(2, str(1, name), num(3, number), num(5, typ)) }
	const signed, text = 3, 9
	trace := open(t, packet(bundleOf(0,
		kernelEvent(10, 7, 327, str(1, "older"), msg(2, str(1, "ret"), num(4, -5)), msg(2, str(1, "path"), str(3, "/a"))),
		kernelEvent(20, 7, 65536, num(1, -6), str(2, "/b")),
		kernelEvent(30, 7, 65537, num(1, 1)),
		msg(11, num(1, 65536), str(3, "fs"), msg(2, str(1, "newer"), field("ret", 1, signed), field("path", 2, text))),
	)))
	wantEvents(t, trace, "10 7 older ret=-5 path=/a", "20 7 newer ret=-6 path=/b")
	wantWarning(t, trace, "skipped 1 kernel event of types that are newer")
}

func TestValuesBecomeTheKernels(t *testing.T) {
	const userDevice = 254<<8 | 0x100<<12 | 0x20 // makedev(254, 0x120)
	blocked := func(time int64) []byte { return bundleOf(0, kernelEvent(time, 7, 18, num(1, 8), num(2, 1), num(3, 1))) }
	trace := open(t,
		packet(bundleOf(0, kernelEvent(10, 7, 45, num(1, userDevice), num(2, 64)))),
		packet(clearsState, msg(12, interned(26, 1, "folio_wait_bit")), blocked(20)),
		packet(clearsState, msg(12, interned(26, 1, "rwsem_down")), blocked(30)),
	)
	wantEvents(t, trace,
		fmt.Sprintf("10 7 block_rq_issue dev=%d sector=64", 254<<20|0x120),
		"20 7 sched_blocked_reason pid=8 caller=folio_wait_bit io_wait=1",
		"30 7 sched_blocked_reason pid=8 caller=rwsem_down io_wait=1",
	)
}

func TestBundlesOnAnotherClockAreMoved(t *testing.T) {
	const globalClock = 2
	trace := open(t, packet(bundleOf(0, marker(1010, 7, "hello"), num(5, globalClock), num(6, 1000), num(7, 5000))))
	wantEvents(t, trace, "5010 7 print hello")
}

func TestMarkersOfProgramsAndDriversAreSpans(t *testing.T) {
	const maliMarker = 350
	driver := func(time int64, phase byte) []byte {
		return kernelEvent(time, 7, maliMarker, str(1, "submit"), num(2, 7), num(3, int64(phase)), num(4, 0))
	}
	trace := open(t, packet(bundleOf(0, marker(10, 7, "B|7|draw"), driver(12, 'B'), driver(15, 'E'), marker(30, 7, "E|7"))))
	wantTable(t, trace, "spans", "name", "draw 1 20; submit 1 3")
}

func TestACPUIsNotBusyBeforeOrAfterItWasRecorded(t *testing.T) {
	trace := open(t, packet(begin(1, 0, "early")), packet(bundleOf(0, plainSwitch(100, 7, 1, 8), plainSwitch(110, 8, 1, 7))), packet(end(900, 0)))
	result := tracetest.Run(t, tables.New(trace), tracetest.Query{Table: "cputime", By: []string{"pid"}})
	tracetest.Equal(t, "cputime", tracetest.Sorted(t, result.Stats(), "pid on_cpu"), "7 0; 8 10")
}

func TestProcessTreeMayFollowItsEvents(t *testing.T) {
	trace := open(t,
		packet(bundleOf(0, marker(10, 8, "B|7|draw"), marker(30, 8, "E|7"))),
		packet(msg(2, msg(1, num(1, 7), str(3, "/usr/bin/game"), str(3, "--fast")), msg(2, num(1, 8), str(2, "render"), num(3, 7)))),
	)
	wantTable(t, trace, "spans", "comm tgid process", "render 7 game 1 20")
}
