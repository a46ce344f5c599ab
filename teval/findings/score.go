package findings

import (
	"math"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/tables"
)

// score is the one measure of harm. Repeats count for less than their sum, as the worst case is what breaks a deadline.
// The logarithm keeps a long loss that nobody waited for from outranking a short one that somebody did.
func score(weight float64, worst, total, bears int64) float64 {
	return weight * math.Log2(1+math.Sqrt(float64(worst)*float64(total))/float64(bears))
}

func (c *candidate) weight() float64 {
	weight := 1.0
	switch {
	case c.from.Seen, c.isStated:
		weight = seenWeight
	case c.isRealTime(), c.from.Asks != "":
		weight = urgentWeight
	case c.from.Nature == tables.Work, c.beat.Period > 0:
		weight = workWeight
	}
	if c.role != kernel.Program {
		weight /= doubt
	}
	return weight
}

// weightOf lowers a candidate's weight by what is known of its cause.
func (s *search) weightOf(v *verdict) float64 {
	byRecorder := v.culprit.Thread != model.NoThread && s.victims[v.culprit.Thread].role == kernel.Recorder
	switch {
	case v.isUnexplained, byRecorder:
		return v.weight() / doubt
	case v.isVague(), v.mayBeStandstill:
		return v.weight() * 2 / doubt
	}
	return v.weight()
}

// isVague reports whether the trace names a cause but not what is behind it: a sleep for some interrupt, or a call from some other CPU.
func (v *verdict) isVague() bool {
	if v.activity == nil || v.activity.lockedTime > 0 {
		return false
	}
	return v.activity.isRest && kernel.IsUnnamedInterrupt(v.cause.longest.Cause) || v.culprit.Thread == model.NoThread && kernel.IsCrossCall(v.culprit.Name)
}
