package findings

// Firmware or a hypervisor can stop a CPU, and the kernel does not see it. The time then seems to be of whatever had that CPU.

import (
	"slices"

	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/kernel"
)

func (s *search) isDeeplyIdle(cause account.Stretch) bool {
	state, _ := s.Schedule.IdleState(cause.CPU, cause.Start)
	return state >= kernel.FirstDeepIdleState
}

// isStandstill reports whether some interrupts are ticks or their like, and were long with nothing to run.
func (s *search) isStandstill(interrupts *share, name string) bool {
	areLong := interrupts.time/int64(interrupts.pieces) >= leastLoss || interrupts.longest.Duration() >= interrupts.time/2
	if !kernel.IsHousekeeping(name) || !areLong {
		return false
	}
	busiest := s.Delays.Timers.Busiest(interrupts.longest.CPU, interrupts.first, interrupts.last)
	return busiest.IsTick() || busiest.Time < interrupts.time/2 && busiest.Calls < looks
}

// doubtLateTimers blames the machine if timers were late behind many different threads. So many do not turn interrupts off.
func doubtLateTimers(verdicts []*verdict) {
	var late []*verdict
	culprits := map[string]bool{}
	for _, v := range verdicts {
		if v.kind == LateTimer && v.cause.longest.Kind == account.LateInterrupt && !v.isUnexplained {
			late, culprits[kernel.Family(v.culprit.Name)] = append(late, v), true
		}
	}
	for _, v := range late {
		v.isUnexplained = len(culprits) > leastAlike
	}
}

// doubtOverruns blames the machine for a thread's long runs, if that thread is seen to have stood still for longer.
func doubtOverruns(verdicts []*verdict) {
	longest := map[model.Thread]int64{}
	for _, v := range verdicts {
		if v.isUnexplained && v.activity != nil && len(v.chain) == 0 {
			longest[v.thread] = max(longest[v.thread], v.loss)
		}
	}
	for _, v := range verdicts {
		if v.kind == Overrun && v.activity.kind == account.OwnWork && !v.isStated && v.loss < longest[v.thread] {
			v.isUnexplained = true
		}
	}
}

// hasStandstill reports whether a CPU seems to have stopped in an account, in a tick or in idle. It may then have done so while the thread ran too.
func (s *search) hasStandstill(spent spending) bool {
	return slices.ContainsFunc(spent.activities, func(a *activity) bool {
		top := a.topCause()
		switch {
		case top.longest.Duration() < realTimeBears:
			return false
		case a.kind == account.IdleCPU:
			return !s.isDeeplyIdle(top.longest)
		}
		return a.kind == account.ByInterrupt && s.isStandstill(top, top.longest.Cause)
	})
}
