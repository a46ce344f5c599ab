package findings

import (
	"slices"

	"tracetui/model"
)

// An inquiry is a symptom with its ledger, which is all that a rule judges.
type inquiry struct {
	*search
	symptom
	*ledger
	victim *victim
}

// A verdict is a symptom with its cause.
type verdict struct {
	symptom
	victim  *victim
	kind    Kind
	culprit Party
	// cause is a clause that follows the loss, and advice a sentence that says what would settle it.
	cause, advice string
	// through lists the threads between the victim and the culprit.
	through []model.Thread
	cpus    []int
	// besideIdle is set if another CPU was idle meanwhile. Which was the idlest is asked only for a report.
	besideIdle bool
	// unexplained is set where the trace shows the loss, but nothing that the kernel or a program did to cause it.
	unexplained bool
	// partial is set if some of the victim's symptoms were not examined.
	partial bool
}

// rules are tried in order, the most particular first. Each returns nil if the symptom is not of its kind.
var rules = []func(*inquiry) *verdict{
	judgeHung, judgeSlowIO, judgeLateTimer, judgeThrottled, judgeInversion,
	judgeBlocked, judgeMemory, judgeInterrupted, judgeDelayed, judgeSlow,
}

const (
	// alwaysExamined is how many of a complaint's worst symptoms are examined whatever that costs.
	alwaysExamined = 4
	// maxSteps bounds the work on the others, which mostly only adds to a count of repeats.
	maxSteps = 30_000
	// maxMisses ends the work on a complaint whose symptoms keep coming to nothing.
	maxMisses = 16
)

func (s *search) examine(list []complaint) (verdicts []*verdict) {
	slices.SortStableFunc(list, func(x, y complaint) int { return x.harm.compare(y.harm) })
	for _, c := range list {
		verdicts = append(verdicts, s.examineComplaint(c)...)
	}
	return verdicts
}

func (s *search) examineComplaint(c complaint) (verdicts []*verdict) {
	slices.SortFunc(c.symptoms, byLoss)
	partial, misses := c.dropped, 0
	for i, at := range c.symptoms {
		if misses == maxMisses || s.ctx.Err() != nil {
			break
		}
		if i >= alwaysExamined && s.steps > maxSteps {
			partial = true
			break
		}
		misses++
		if v := s.judge(c.victim, at); v != nil {
			verdicts = append(verdicts, v)
			misses = 0
		}
	}
	for _, v := range verdicts {
		v.partial = partial
	}
	return verdicts
}

func (s *search) judge(victim *victim, at symptom) *verdict {
	if !s.wasItself(victim, at) {
		return nil
	}
	q := &inquiry{search: s, symptom: at, ledger: s.accountFor(victim, at), victim: victim}
	for _, rule := range rules {
		v := rule(q)
		if v == nil {
			continue
		}
		if v.culprit.Thread != model.NoThread && roleOf(v.culprit.Name) == recorder || v.unexplained && !q.matters() {
			return nil
		}
		v.symptom, v.victim = at, s.asNamedAt(victim, at.stop)
		return v
	}
	return nil
}

// asNamedAt returns a victim under the name that it had at a time.
func (s *search) asNamedAt(v *victim, ts int64) *victim {
	name := s.party(v.thread, ts).Name
	if name == v.name {
		return v
	}
	renamed := *v
	renamed.name, renamed.family = name, family(name)
	return &renamed
}

// wasItself reports whether a real-time thread was one at the time of a symptom that would not count otherwise.
func (s *search) wasItself(v *victim, at symptom) bool {
	if !v.isRealTime() || at.loss >= ordinaryTolerance || at.form.isMarked() {
		return true
	}
	return s.priority(v.thread, at.start) < firstNormalPriority
}

// explains reports whether some time is most of the loss.
func (q *inquiry) explains(time int64) bool {
	return time > 0 && time >= min(q.loss, q.total())/2
}

// percent writes a time as a part of the whole account.
func (q *inquiry) percent(time int64) string { return percent(time, q.total()) }

// holder names the thread in a share, as it was called then.
func (s *share) holder() Party { return Party{s.Cause, s.By} }

func cpusOf(s *share) []int {
	if s.CPU < 0 {
		return nil
	}
	return []int{s.CPU}
}
