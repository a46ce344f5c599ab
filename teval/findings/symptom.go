package findings

import (
	"cmp"
	"slices"
)

// A form is the way in which a loss shows.
type form uint8

const (
	awaitedCPU form = iota // after a wakeup
	preempted
	slept
	ranLong
	stuck // asleep for good
	timerLate
	stalled // in reclaim or compaction
	spanLong
	spanOpen
	requestLong
	requestOpen
	timerlatSample
	noiseSample
)

// table names the table that has such a loss as an instance.
func (f form) table() string {
	return [...]string{
		awaitedCPU: "wakeup", preempted: "preempt", slept: "off-cpu", ranLong: "runtime", stuck: "off-cpu",
		timerLate: "timer-latency", stalled: "memory", spanLong: "spans", spanOpen: "spans",
		requestLong: "block", requestOpen: "block", timerlatSample: "timerlat", noiseSample: "osnoise",
	}[f]
}

func (f form) isStay() bool { return f <= stuck }

func (f form) isWait() bool { return f == awaitedCPU || f == preempted }

func (f form) isMarked() bool { return f == spanLong || f == spanOpen }

// A symptom is a time in which a thread lost something.
type symptom struct {
	start, stop int64
	// usual is the median of its like, or 0, and loss is the part of it that wants explaining.
	usual, loss int64
	// subject names the span or the device, and op the request.
	subject, op string
	// row and stopRow are the events at its ends, where it is not one of the thread's stays.
	row, stopRow int32
	async        bool
	form         form
	// suspect marks a symptom that is ordinary in itself, and counts only if its cause is not.
	suspect bool
}

func (s symptom) duration() int64 { return s.stop - s.start }

// covers reports whether a symptom is in the window.
func (s *search) covers(at symptom) bool { return at.stop >= s.from && at.start <= s.to }

func byLoss(x, y symptom) int {
	if x.suspect != y.suspect {
		if y.suspect {
			return -1
		}
		return 1
	}
	return cmp.Or(cmp.Compare(y.loss, x.loss), cmp.Compare(x.start, y.start))
}

// worstOf keeps the worst of some symptoms, in no order, and reports whether there were more.
func worstOf(symptoms []symptom, most int) (kept []symptom, dropped bool) {
	if len(symptoms) <= most {
		return symptoms, false
	}
	slices.SortFunc(symptoms, byLoss)
	return symptoms[:most], true
}

func (v *victim) maxSymptoms() int {
	if v.hasDeadlines() {
		return 1024
	}
	return 256
}

// A tier orders victims before any loss does.
type tier int

const (
	backgroundTier tier = iota
	ordinaryTier
	deadlineTier // real-time or periodic threads, and marked work
)

func tierOf(v *victim, f form) tier {
	switch {
	case v.role != application:
		return backgroundTier
	case v.hasDeadlines() || f.isMarked():
		return deadlineTier
	}
	return ordinaryTier
}

// harm ranks complaints and incidents.
type harm struct {
	tier tier
	lost int64
}

// compare puts the greater harm first.
func (h harm) compare(other harm) int {
	return cmp.Or(cmp.Compare(other.tier, h.tier), cmp.Compare(other.lost, h.lost))
}

func harmOf(v *victim, symptoms []symptom) (h harm) {
	const suspectDiscount = 4
	for _, at := range symptoms {
		if at.suspect {
			h.lost += at.loss / suspectDiscount
			continue
		}
		h.tier = max(h.tier, tierOf(v, at.form))
		if at.form == stuck {
			h.tier = deadlineTier
		}
		h.lost += at.loss
	}
	return h
}

// A complaint is one thread's symptoms from one source.
type complaint struct {
	victim   *victim
	symptoms []symptom
	harm     harm
	// dropped is set if there were more symptoms than are kept.
	dropped bool
}

// complaints gathers symptoms by thread, for the surveys that run on one core.
type complaints struct {
	*search
	byVictim map[*victim]*complaint
}

func (s *search) newComplaints() complaints { return complaints{s, map[*victim]*complaint{}} }

func (all complaints) note(v *victim, at symptom) {
	if v.role == recorder || !all.covers(at) {
		return
	}
	c := all.byVictim[v]
	if c == nil {
		c = &complaint{victim: v}
		all.byVictim[v] = c
	}
	c.symptoms = append(c.symptoms, at)
	if len(c.symptoms) >= 2*v.maxSymptoms() {
		c.symptoms, c.dropped = worstOf(c.symptoms, v.maxSymptoms())
	}
}

func (all complaints) list() (list []complaint) {
	for v, c := range all.byVictim {
		c.harm = harmOf(v, c.symptoms)
		list = append(list, *c)
	}
	return list
}

const (
	shortlistSize = 48
	// maxOfFamily keeps one pool of threads from filling a shortlist.
	maxOfFamily = 4
)

// A shortlist keeps the most harmful complaints, whatever order they come in.
type shortlist struct {
	complaints []complaint
	// bar is the harm below which a complaint could no longer get in, and familyBars the same for the families that are full.
	bar        harm
	familyBars map[string]harm
}

func (l *shortlist) admits(v *victim, h harm) bool {
	return h.compare(l.bar) <= 0 && h.compare(l.familyBars[v.family]) <= 0
}

func (l *shortlist) add(c complaint) {
	l.complaints = append(l.complaints, c)
	if len(l.complaints) == 2*shortlistSize {
		l.best()
	}
}

// best returns the complaints, the most harmful first.
func (l *shortlist) best() []complaint {
	slices.SortFunc(l.complaints, func(x, y complaint) int {
		return cmp.Or(x.harm.compare(y.harm), cmp.Compare(x.victim.thread, y.victim.thread))
	})
	members := map[string]int{}
	l.familyBars = map[string]harm{}
	l.complaints = slices.DeleteFunc(l.complaints, func(c complaint) bool {
		members[c.victim.family]++
		if members[c.victim.family] == maxOfFamily {
			l.familyBars[c.victim.family] = c.harm
		}
		return members[c.victim.family] > maxOfFamily
	})
	if len(l.complaints) >= shortlistSize {
		l.complaints = l.complaints[:shortlistSize]
		l.bar = l.complaints[shortlistSize-1].harm
	}
	return l.complaints
}
