package findings

import (
	"cmp"
	"math"
	"slices"

	"tracetui/model"
)

// An incident is one fault: a victim's repeated verdicts of one kind and culprit, and whoever else suffered with it.
type incident struct {
	worst *verdict
	// occurrences are in time order, and none overlaps another.
	occurrences []*verdict
	others      []*victim
	// change says how it compares with a baseline.
	change string
}

// merge returns the incidents, the most harmful first.
func (s *search) merge(verdicts []*verdict) []*incident {
	incidents := slices.DeleteFunc(groupRepeats(dropOverlaps(verdicts)), s.isTrifle)
	slices.SortFunc(incidents, byHarm)
	var kept []*incident
	for _, in := range incidents {
		i := slices.IndexFunc(kept, in.isPartOf)
		switch {
		case i < 0:
			kept = append(kept, in)
		case in.isCauseOf(kept[i]):
			// The disk, the limit or the reclaim says more than the wait that it led to.
			in.absorb(kept[i])
			kept[i] = in
		default:
			kept[i].absorb(in)
		}
	}
	return kept
}

func overlap(x, y *verdict) int64 { return min(x.stop, y.stop) - max(x.start, y.start) }

// coincide reports whether half of the shorter of two symptoms lies in the other.
func coincide(x, y *verdict) bool { return overlap(x, y) > min(x.duration(), y.duration())/2 }

// precedence orders the views of one loss: the request behind a sleep comes first, then
// the timer before a wait, then marked work, which has the name that its author knows.
func (v *verdict) precedence() int {
	switch {
	case v.form == requestLong || v.form == requestOpen:
		return 3
	case v.form == timerLate && v.loss > v.duration()/2, v.form == timerlatSample:
		return 2
	case v.async:
		return -1
	case v.form.isMarked():
		return 1
	}
	return 0
}

// dropOverlaps keeps one verdict for each time at which a thread lost something.
func dropOverlaps(verdicts []*verdict) (kept []*verdict) {
	slices.SortStableFunc(verdicts, func(x, y *verdict) int {
		return cmp.Or(cmp.Compare(x.victim.thread, y.victim.thread), cmp.Compare(x.start, y.start))
	})
	for _, v := range verdicts {
		last := len(kept) - 1
		switch {
		case last < 0 || kept[last].victim.thread != v.victim.thread || !coincide(kept[last], v):
			kept = append(kept, v)
		case v.isBetterThan(kept[last]):
			kept[last] = v
		}
	}
	return kept
}

func (v *verdict) isBetterThan(other *verdict) bool {
	// A small part of a loss does not speak for the whole.
	if v.duration() < other.duration()/2 || other.duration() < v.duration()/2 {
		return v.duration() > other.duration()
	}
	return cmp.Or(cmp.Compare(v.precedence(), other.precedence()), cmp.Compare(v.duration(), other.duration())) > 0
}

func groupRepeats(verdicts []*verdict) (incidents []*incident) {
	type sameness struct {
		kind             Kind
		victim           model.Thread
		culprit, subject string
		unexplained      bool
	}
	known := map[sameness]*incident{}
	for _, v := range verdicts {
		key := sameness{kind: v.kind, victim: v.victim.thread, culprit: family(v.culprit.Name), unexplained: v.unexplained}
		if v.unexplained {
			key.kind, key.culprit = "", ""
		}
		if v.kind == Slow && v.culprit.Name == "" {
			key.subject = v.subject
		}
		in := known[key]
		if in == nil {
			in = &incident{worst: v}
			known[key] = in
			incidents = append(incidents, in)
		}
		in.occurrences = append(in.occurrences, v)
		if v.duration() > in.worst.duration() {
			in.worst = v
		}
	}
	return incidents
}

func (in *incident) lost() (total int64) {
	for _, v := range in.occurrences {
		total += v.loss
	}
	return total
}

// isTrifle drops an incident whose symptoms are all ordinary in themselves, unless they add up to much.
func (s *search) isTrifle(in *incident) bool {
	if slices.ContainsFunc(in.occurrences, func(v *verdict) bool { return !v.suspect }) {
		return false
	}
	v := in.worst.victim
	if in.worst.kind == Throttled || in.worst.kind == Inversion && v.isRealTime() {
		return in.lost() < v.tolerance()
	}
	born, died := s.Schedule.Life(v.thread)
	return in.lost() < max(leastStarvation/2, (min(died, s.to)-max(born, s.from))/10)
}

// harm counts repeats for less than their sum, as the worst case is what breaks a deadline.
func (in *incident) harm() harm {
	const realTimeWeight = 8
	worst := in.worst
	h := harm{tier: tierOf(worst.victim, worst.form)}
	h.lost = int64(math.Sqrt(float64(worst.loss) * float64(in.lost())))
	if worst.victim.isRealTime() {
		h.lost *= realTimeWeight
	}
	switch {
	case worst.unexplained:
		h.tier--
	case worst.kind == Hung && h.tier < deadlineTier:
		h.tier++
	}
	return h
}

func byHarm(x, y *incident) int {
	return cmp.Or(x.harm().compare(y.harm()), cmp.Compare(x.worst.start, y.worst.start), cmp.Compare(x.worst.victim.thread, y.worst.victim.thread))
}

// threads lists the victim, those that it waited for, and the culprit.
func (in *incident) threads() (threads []model.Thread) {
	worst := in.worst
	for _, thread := range slices.Concat([]model.Thread{worst.victim.thread}, worst.through, []model.Thread{worst.culprit.Thread}) {
		if thread != model.NoThread && !slices.Contains(threads, thread) {
			threads = append(threads, thread)
		}
	}
	return threads
}

// isPartOf reports whether an incident is only another side of a more harmful one.
func (in *incident) isPartOf(greater *incident) bool {
	own, other := in.worst, greater.worst
	if own.unexplained && other.unexplained {
		return true
	}
	if own.kind == other.kind && own.unexplained == other.unexplained && own.kind != Hung {
		sameCulprit := own.culprit.Name == other.culprit.Name && own.culprit.Name != ""
		samePool := own.victim.family == other.victim.family && family(own.culprit.Name) == family(other.culprit.Name)
		if sameCulprit || samePool && own.victim.thread != other.victim.thread {
			return true
		}
	}
	together := slices.ContainsFunc(greater.occurrences, func(v *verdict) bool {
		return coincide(own, v) && own.duration() < 4*v.duration()
	})
	return together && in.sharesAParty(greater)
}

func (in *incident) sharesAParty(other *incident) bool {
	x, y := in.worst, other.worst
	switch {
	case y.kind == Throttled && (x.kind == Throttled || x.unexplained):
		return true
	case x.kind == Hung && y.kind == Hung && x.victim.family == y.victim.family:
		return true
	case x.culprit.Name != "" && x.culprit == y.culprit:
		return true
	}
	threads := other.threads()
	return slices.ContainsFunc(in.threads(), func(thread model.Thread) bool { return slices.Contains(threads, thread) })
}

// isCauseOf reports whether the thread that another incident waited for is this one's victim, with a fault of its own.
func (in *incident) isCauseOf(other *incident) bool {
	kind := in.worst.kind
	return other.worst.kind == Blocked && other.worst.culprit.Thread == in.worst.victim.thread && (kind == SlowIO || kind == Memory)
}

func (in *incident) absorb(part *incident) {
	for _, v := range append([]*victim{part.worst.victim}, part.others...) {
		known := slices.ContainsFunc(in.others, func(other *victim) bool { return other.thread == v.thread })
		if !known && roleOf(v.name) == application && !slices.Contains(in.threads(), v.thread) {
			in.others = append(in.others, v)
		}
	}
}

// period is the time between occurrences if nearly all keep to it, and otherwise 0. Some may be skipped.
func (in *incident) period() int64 {
	const leastOccurrences = 3
	if len(in.occurrences) < leastOccurrences {
		return 0
	}
	// A wait for a limit or a culprit on a timer begins when the victim happens to need it, but ends on the beat.
	var gaps []int64
	for i, v := range in.occurrences[1:] {
		gaps = append(gaps, v.stop-in.occurrences[i].stop)
	}
	period := habitOf(gaps).median
	if period <= 0 {
		return 0
	}
	exact, multiple := 0, 0
	for _, gap := range gaps {
		cycles := (gap + period/2) / period
		if miss := gap - cycles*period; cycles == 0 || max(miss, -miss) > period/20 {
			continue
		}
		multiple++
		if cycles == 1 {
			exact++
		}
	}
	if exact*3 < len(gaps)*2 || multiple*10 < len(gaps)*9 {
		return 0
	}
	return period
}
