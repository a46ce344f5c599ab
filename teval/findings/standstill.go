package findings

// Some losses have no cause inside the kernel: the CPU was idle and did not answer,
// or stood still in a tick. They are the machine's, and all make one incident.

import (
	"fmt"

	"tracetui/teval/scan"
)

// leastStandstill is the least such loss that is reported. Every virtual machine has shorter ones.
const leastStandstill = 500 * microsecond

const standstillAdvice = "Firmware or a hypervisor may have stopped the CPU."

// blameIdle completes a verdict on a CPU that was slow to leave idle.
func (q *inquiry) blameIdle(v *verdict, cpu int) {
	// The first two states are polling and a plain halt, which take a few microseconds to leave.
	const firstDeepState = 2
	v.cause = cpuName(cpu) + " was slow to leave idle"
	switch state, known := q.idleState(cpu, q.start); {
	case !known:
		v.advice = "A deep idle state, firmware or a hypervisor can cause that; record power:cpu_idle to tell."
		v.unexplained = true
	case state >= firstDeepState:
		v.cause += fmt.Sprintf(" state %d", state)
	default:
		v.advice = standstillAdvice
		v.unexplained = true
	}
}

// idleState returns the state that an idle CPU had last entered at a time.
func (q *inquiry) idleState(cpu int, ts int64) (state int64, known bool) {
	const farthestRows = 1 << 16
	changes := scan.Types(q.Trace, "cpu_idle")
	states := scan.FieldOf(changes, "state")
	to := q.Trace.Search(ts + 1)
	from := max(q.Trace.Search(q.holderAt(cpu, ts).Start), to-farthestRows)
	for e := range q.Trace.EventsOf(changes, from, to) {
		q.steps++
		if entered, _ := states.Int(e); e.CPU() == cpu && int32(entered) >= 0 {
			state, known = entered, true
		}
	}
	return state, known
}

// matters reports whether a loss with no cause is worth a finding.
func (q *inquiry) matters() bool {
	return q.victim.isProbe || tierOf(q.victim, q.form) == deadlineTier && q.loss >= leastStandstill
}

// A callbackTime is the time of one timer function's callbacks.
type callbackTime struct {
	function string
	time     int64
	calls    int
}

// busiestCallback returns the hrtimer function that took most of a time on a CPU.
func (q *inquiry) busiestCallback(cpu int, from, to int64) (busiest callbackTime) {
	entries := scan.Types(q.Trace, "hrtimer_expire_entry")
	isEntry, both := scan.SetOf(entries), append(scan.Types(q.Trace, "hrtimer_expire_exit"), entries...)
	times := map[string]callbackTime{}
	var function string
	var entered int64
	for e := range q.Trace.EventsOf(both, q.Trace.Search(from), q.Trace.Search(to+1)) {
		q.steps++
		switch {
		case e.CPU() != cpu:
		case isEntry.Has(e):
			function, entered = q.Delays.Timers.Function(e), e.Time()
		case function != "":
			times[function] = callbackTime{function, times[function].time + e.Time() - entered, times[function].calls + 1}
			if times[function].time > busiest.time {
				busiest = times[function]
			}
			function = ""
		}
	}
	return busiest
}
