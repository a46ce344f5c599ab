package findings

import (
	"fmt"
	"strings"

	"tracetui/internal/units"
	"tracetui/model"
)

// leastStorm is how many interrupts make a storm, as against a few long ones.
const leastStorm = 20

// judgeInterrupted names the interrupt that took the victim's time, on its CPU or while it waited for one.
func judgeInterrupted(q *inquiry) *verdict {
	own := q.own()
	var top *share
	var lost int64
	for _, s := range append(own.causes(inInterrupts), own.causes(waitingForCPU)...) {
		if s.By != model.NoThread || isUnnamed(s.Cause) {
			continue
		}
		lost += s.time
		if top == nil || s.time > top.time {
			top = s
		}
	}
	if q.suspect || q.form == slept || !q.explains(lost) || top.time < lost/2 {
		return nil
	}
	v := &verdict{kind: Interrupted, culprit: Party{Name: top.Cause}, cpus: cpusOf(top)}
	v.cause = fmt.Sprintf("%s took %s of it", units.Plural(top.pieces, top.Cause+" interrupt"), q.Clock.Duration(top.time))
	if isTick(top.Cause) {
		q.lookInsideTicks(v, top)
	}
	// A few long interrupts matter only to a thread with deadlines, or to marked work.
	if tierOf(q.victim, q.form) < deadlineTier && top.pieces < leastStorm {
		return nil
	}
	return v
}

// lookInsideTicks names the timers that the interrupts ran. A tick that is long with
// nothing to run is how it looks when the CPU itself stands still.
func (q *inquiry) lookInsideTicks(v *verdict, ticks *share) {
	const longestTick = 100 * microsecond
	busiest := q.busiestCallback(ticks.CPU, q.start, q.stop)
	long := ticks.time/int64(ticks.pieces) >= longestTick || ticks.Duration() >= ticks.time/2
	busy := busiest.time >= ticks.time/2 || busiest.calls >= leastStorm
	switch {
	case long && (!busy || strings.HasPrefix(busiest.function, "tick_")):
		v.unexplained, v.advice = true, standstillAdvice
	case busiest.time >= ticks.time/10 && !strings.HasPrefix(busiest.function, "0x"):
		v.cause += ", running " + busiest.function
	}
}
