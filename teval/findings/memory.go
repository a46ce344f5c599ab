package findings

import (
	"fmt"

	"tracetui/internal/units"
)

const (
	// leastFaults is how many page faults make a burst.
	leastFaults = 16
	// longestFault is the most that a fault is taken to cost: about what clearing a huge page does.
	longestFault = 250 * microsecond
)

// surveyStalls finds the threads that lost much to reclaim or compaction: at once, or bit by bit.
func (s *search) surveyStalls() []complaint {
	all := s.newComplaints()
	for thread, stalls := range *s.Delays.Memory.Stalls.Get() {
		v := s.victimOf(thread)
		if v.role != application {
			continue
		}
		var total int64
		for _, stall := range stalls {
			total += stall.Stop - stall.Start
		}
		lasting := total >= v.tolerance() && total >= (stalls[len(stalls)-1].Stop-stalls[0].Start)/10
		for _, stall := range stalls {
			if lost := stall.Stop - stall.Start; lasting || lost >= v.tolerance() {
				all.note(v, symptom{form: stalled, start: stall.Start, stop: stall.Stop, loss: lost, subject: stall.Kind})
			}
		}
	}
	return all.list()
}

// judgeMemory looks for reclaim, compaction, or page faults that follow each other closely.
func judgeMemory(q *inquiry) *verdict {
	own := q.own()
	if q.form == stalled {
		return &verdict{kind: Memory, cause: stallCause(q.subject)}
	}
	if q.suspect {
		return nil
	}
	if q.explains(own.spent[inMemory]) {
		top := own.top(inMemory)
		return &verdict{kind: Memory, cause: fmt.Sprintf("%s took %s of it", top.Cause, q.Clock.Duration(top.time))}
	}
	faults := q.Delays.Memory.FaultsIn(own.thread, q.start, q.stop)
	var burst int64
	for i := 1; i < len(faults); i++ {
		if gap := faults[i] - faults[i-1]; gap <= longestFault {
			burst += gap
		}
	}
	if len(faults) < leastFaults || !q.explains(min(burst, own.spent[working])) {
		return nil
	}
	v := &verdict{kind: Memory}
	v.cause = fmt.Sprintf("it took %s, one every %s", units.Plural(len(faults), "page fault"), q.Clock.Duration(burst/int64(len(faults)-1)))
	if q.victim.isRealTime() {
		v.advice = "Memory that is locked and touched beforehand does not fault."
	}
	return v
}

func stallCause(kind string) string {
	if kind == "compaction" {
		return "it had to move pages to get a large enough block"
	}
	return "it had to free memory before it could have any"
}
