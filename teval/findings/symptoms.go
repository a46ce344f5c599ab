package findings

import (
	"cmp"
	"math"
	"slices"

	"tracetui/model"
	"tracetui/teval/kernel"
)

// A symptom is all that one thread suffered from one cause.
type symptom struct {
	causeKey
	worst *verdict
	// occurrences are in time order, and none is another view of the same loss.
	occurrences []*verdict
	// weight and bears are those of the most harmful view.
	weight float64
	bears  int64
	score  float64
}

// A causeKey is equal for the verdicts that one fault gives. It goes by names, as the threads of a pool take turns.
type causeKey struct {
	kind  Kind
	name  string
	limit kernel.Limit
}

func (s *search) causeKeyOf(v *verdict) causeKey {
	key := causeKey{kind: v.kind, name: kernel.Family(v.culprit.Name)}
	switch {
	case v.isUnexplained && v.kind != Slow:
		// These are the machine's.
		return causeKey{}
	case v.kind == Throttled:
		key.limit = v.cause.longest.Limit
	case v.kind == Saturated, v.kind == Network:
	case v.kind == Hung:
		key.name = kernel.Family(s.lastName(v.thread))
	case v.kind == Slow && v.from.Seen:
		// An app that is slow to draw is so in many places.
		key.name = s.Trace.ProcessName(v.thread)
	case v.kind == Slow && v.culprit.Name == "":
		key.name = v.from.likeOf(v.in)
	case v.culprit.Name == "":
		key.name = kernel.Family(s.lastName(v.spender()))
	case v.culprit.Thread == model.NoThread:
		key.name = v.culprit.Name
	}
	return key
}

// spender is the thread that met the cause: the victim, or the last that it waited for.
func (v *verdict) spender() model.Thread {
	if len(v.chain) == 0 {
		return v.thread
	}
	return v.chain[len(v.chain)-1].For
}

func overlap(x, y *verdict) int64 { return min(x.Stop, y.Stop) - max(x.Start, y.Start) }

// coincide reports whether half of the shorter of two verdicts lies in the other.
func coincide(x, y *verdict) bool { return overlap(x, y) > min(x.duration(), y.duration())/2 }

// symptoms keeps one verdict for each time at which a thread lost something, and groups those by cause.
func (s *search) symptoms(verdicts []*verdict) (symptoms []*symptom) {
	type sameness struct {
		thread model.Thread
		causeKey
	}
	slices.SortStableFunc(verdicts, func(x, y *verdict) int { return cmp.Or(cmp.Compare(x.thread, y.thread), cmp.Compare(x.Start, y.Start)) })
	known := map[sameness]*symptom{}
	for len(verdicts) > 0 {
		v, harmful, views := s.bestView(verdicts)
		verdicts = verdicts[views:]
		key := sameness{v.thread, s.causeKeyOf(v)}
		if known[key] == nil {
			known[key] = &symptom{causeKey: key.causeKey, worst: v, bears: math.MaxInt64}
			symptoms = append(symptoms, known[key])
		}
		y := known[key]
		y.occurrences = append(y.occurrences, v)
		y.weight, y.bears = max(y.weight, s.weightOf(harmful)), min(y.bears, harmful.bears)
		if v.loss > y.worst.loss {
			y.worst = v
		}
	}
	for _, y := range symptoms {
		y.score = score(y.weight, y.worst.loss, y.lost(), y.bears)
	}
	// A few pieces of a steady loss may have a cause of their own.
	return slices.DeleteFunc(symptoms, func(y *symptom) bool { return y.worst.standsFor > 0 && y.lost() < patience*y.worst.bears })
}

// bestView takes the first verdicts that show one loss. It returns the one that describes it best, the one of most weight, and their number.
func (s *search) bestView(verdicts []*verdict) (best, harmful *verdict, views int) {
	best, harmful = verdicts[0], verdicts[0]
	for views = 1; views < len(verdicts) && verdicts[views].thread == best.thread && coincide(best, verdicts[views]); views++ {
		v := verdicts[views]
		if v.describesBetter(best) {
			best = v
		}
		if s.weightOf(v) > s.weightOf(harmful) {
			harmful = v
		}
	}
	if harmful.loss < best.loss/2 {
		harmful = best
	}
	return best, harmful, views
}

func (v *verdict) describesBetter(other *verdict) bool {
	// A part of a loss does not speak for the whole.
	if !isMost(min(v.loss, other.loss), max(v.loss, other.loss)) {
		return v.loss > other.loss
	}
	if v.isStated != other.isStated || v.from.Seen != other.from.Seen {
		return v.isStated && !other.isStated || v.isStated == other.isStated && v.from.Seen
	}
	return cmp.Or(
		cmp.Compare(v.from.Nature, other.from.Nature),
		cmp.Compare(v.nameRank(), other.nameRank()),
		cmp.Compare(other.duration(), v.duration()),
	) > 0
}

// nameRank puts first the work that has the name which its author knows it by.
func (v *verdict) nameRank() int {
	switch {
	case v.from.Marked:
		return 2
	case v.from.Asks != "":
		return 1
	}
	return 0
}

func (y *symptom) lost() int64 {
	var total float64
	for _, v := range y.occurrences {
		total += float64(v.loss) * max(v.standsFor, 1)
	}
	return int64(total)
}

// period is the time between occurrences if nearly all keep to it, and otherwise 0. Some may be skipped.
func (y *symptom) period() int64 {
	if len(y.occurrences) <= 2 {
		return 0
	}
	// A wait for a limit or a culprit on a timer begins when the victim happens to need it, but ends on the beat.
	var gaps []int64
	for i, v := range y.occurrences[1:] {
		gaps = append(gaps, v.Stop-y.occurrences[i].Stop)
	}
	period := slices.Sorted(slices.Values(gaps))[(len(gaps)-1)/2]
	if period <= 0 {
		return 0
	}
	exact, multiple := 0, 0
	for _, gap := range gaps {
		cycles := (gap + period/2) / period
		if miss := gap - cycles*period; cycles == 0 || !isNearlyAll(period-2*max(miss, -miss), period) {
			continue
		}
		multiple++
		if cycles == 1 {
			exact++
		}
	}
	if !isMost(exact, len(gaps)) || !isNearlyAll(multiple, len(gaps)) {
		return 0
	}
	return period
}
