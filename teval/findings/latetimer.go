package findings

import (
	"cmp"
	"maps"
	"slices"

	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/kernel"
)

// leastLateness is the least of any thread's tolerance.
const leastLateness = 100 * microsecond

// surveyTimers finds the sleepers whose timers fired late. Slack is not lateness, so it counts from the hard time.
func (s *search) surveyTimers() []complaint {
	expiries := s.Delays.Timers.All()
	lateness := habits[model.Thread]{}
	for _, x := range expiries {
		if x.WakeRow >= 0 && x.Timed {
			lateness.add(x.Owner, x.Late)
		}
	}
	usual, all := lateness.learnt(), s.newComplaints()
	for _, x := range expiries {
		if x.WakeRow < 0 || x.Late < leastLateness || s.ctx.Err() != nil {
			continue
		}
		v := s.victimOf(x.Owner)
		arrival, switchRow, seen := s.Delays.Timers.Arrival(x)
		late := min(x.Late, s.Trace.Event(int(x.Row)).Time()-x.Due)
		if seen && late >= v.limit(usual[x.Owner]) {
			all.note(v, symptom{
				form: timerLate, start: x.Due, stop: arrival, usual: usual[x.Owner].usual(), loss: late, row: x.Row, stopRow: switchRow,
			})
		}
	}
	return all.list()
}

// judgeLateTimer names whoever had the CPU while a timer's interrupt was due.
func judgeLateTimer(q *inquiry) *verdict {
	switch q.form {
	case timerLate:
		fired := q.Trace.Event(int(q.row))
		held := q.longestHolder(fired.CPU(), q.start, fired.Time())
		x, _ := q.Delays.Timers.At(fired.Row())
		return q.lateBehind(held, q.Delays.Timers.InSoftIRQ(x))
	case timerlatSample:
		fired, found := q.Delays.Noise.IRQSampleOf(q.Trace.Event(int(q.row)))
		if !found {
			return nil
		}
		if late, _ := q.Delays.Noise.Latency(fired); late < q.duration()/2 {
			return nil
		}
		held := kernel.Stretch{State: kernel.Running, Thread: fired.Thread(), CPU: fired.CPU(), Start: q.start, Stop: fired.Time()}
		if q.Trace.IsIdle(held.Thread) {
			held.State = kernel.Idle
		}
		return q.lateBehind(held, false)
	}
	return nil
}

// longestHolder returns a stretch of the thread or the interrupt that had most of a time on a CPU.
func (q *inquiry) longestHolder(cpu int, from, to int64) kernel.Stretch {
	type holder struct {
		thread    model.Thread
		interrupt string
	}
	times, stretches := map[holder]int64{}, map[holder]kernel.Stretch{}
	for stretch := range q.Schedule.OfCPU(cpu, from, to) {
		q.steps++
		key := holder{stretch.Thread, stretch.Name}
		times[key] += stretch.Within(from, to).Duration()
		stretches[key] = stretch.Within(from, to)
	}
	if len(times) == 0 {
		return kernel.Stretch{CPU: cpu}
	}
	return stretches[slices.MaxFunc(slices.Collect(maps.Keys(times)), func(x, y holder) int {
		return cmp.Or(cmp.Compare(times[x], times[y]), cmp.Compare(stretches[x].Start, stretches[y].Start))
	})]
}

func (q *inquiry) lateBehind(held kernel.Stretch, inSoftIRQ bool) *verdict {
	v := &verdict{kind: LateTimer, cpus: []int{held.CPU}}
	cpu := cpuName(held.CPU)
	switch held.State {
	case kernel.Interrupted:
		v.culprit = Party{Name: held.Name}
		v.cause = "the interrupt " + held.Name + " held " + cpu
		if isTick(held.Name) {
			q.lookInsideTicks(v, &share{Stretch: account.Stretch{Stretch: held}, time: q.loss, pieces: 1})
		}
	case kernel.Running:
		v.culprit = q.party(held.Thread, held.Stop)
		v.cause = q.title(v.culprit, held.Start) + " held " + cpu
		q.sayHowHeld(v, held, inSoftIRQ)
	case kernel.Idle:
		q.blameIdle(v, held.CPU)
	default:
		v.cause = "the trace does not say what " + cpu + " was doing"
		v.unexplained = true
	}
	return v
}

// sayHowHeld says how a thread can have kept a timer from firing. Only the kernel can turn interrupts off.
func (q *inquiry) sayHowHeld(v *verdict, held kernel.Stretch, inSoftIRQ bool) {
	if inSoftIRQ {
		v.cause += ", so the timers' softirq could not run"
		return
	}
	call, index, _ := q.calls.latest(held.Thread, int(q.row))
	if index >= 0 && call.Exit >= 0 && q.Trace.Event(int(call.Exit)).Time() < q.start {
		v.cause += ", but was in no system call"
		v.advice = standstillAdvice
		v.unexplained = true
		return
	}
	if index >= 0 && call.Enter >= 0 {
		v.cause += " in " + q.Schedule.Syscalls.Name(q.Trace.Event(int(call.Enter)))
	}
	v.cause += ", probably with interrupts off"
	v.advice = "Record preemptirq:irq_disable to be sure."
}
