package findings

import (
	"cmp"
	"slices"
	"sort"

	"tracetui/model"
)

// An incident is one fault: the symptoms that have one cause.
type incident struct {
	// symptoms has the most harmful first, and head is the one that the finding tells of.
	symptoms []*symptom
	head     *symptom
	// change says how it compares with a baseline.
	change string
}

// merge returns the incidents, the most harmful first.
func (s *search) merge(verdicts []*verdict) (incidents []*incident) {
	doubtLateTimers(verdicts)
	doubtOverruns(verdicts)
	symptoms := s.symptoms(verdicts)
	slices.SortStableFunc(symptoms, func(x, y *symptom) int { return cmp.Compare(y.score, x.score) })
	byCause := map[causeKey]*incident{}
	byPool := map[likeness]*incident{}
	// byParty has the first few symptoms in which a thread takes part, and their incidents.
	type place struct {
		symptom  *symptom
		incident *incident
	}
	byParty := map[model.Thread][]place{}
	for _, y := range symptoms {
		exact, pool := y.exactCause(), s.likenessOf(y)
		in, parties := cmp.Or(byCause[exact], byPool[pool]), y.worst.parties()
		for _, thread := range parties {
			for _, other := range byParty[thread] {
				if in == nil && y.isSideOf(other.symptom) {
					in = other.incident
				}
			}
		}
		if in == nil {
			in = &incident{}
			incidents = append(incidents, in)
		}
		in.symptoms = append(in.symptoms, y)
		byCause[exact], byPool[pool] = cmp.Or(byCause[exact], in), cmp.Or(byPool[pool], in)
		for _, thread := range parties {
			if len(byParty[thread]) < looks {
				byParty[thread] = append(byParty[thread], place{y, in})
			}
		}
	}
	for _, in := range incidents {
		in.chooseHead()
	}
	return incidents
}

// exactCause has the culprit's own name. Those that differ in numbers are one only to the threads of one pool.
func (y *symptom) exactCause() causeKey {
	exact := y.causeKey
	if y.worst.culprit.Thread != model.NoThread && y.kind != Hung && y.kind != "" {
		exact.name = y.worst.culprit.Name
	}
	return exact
}

// parties lists the victim, the threads at both ends of the chain that it waited along, and the culprit.
func (v *verdict) parties() []model.Thread {
	const nearest = 3
	threads := []model.Thread{v.thread}
	for i, wait := range v.chain {
		if i < nearest || i == len(v.chain)-1 {
			threads = append(threads, wait.For)
		}
	}
	var distinct []model.Thread
	for _, thread := range append(threads, v.culprit.Thread) {
		if thread != model.NoThread && !slices.Contains(distinct, thread) {
			distinct = append(distinct, thread)
		}
	}
	return distinct
}

// isSideOf reports whether a symptom's worst came with an occurrence of a more harmful one, and was not far longer.
func (y *symptom) isSideOf(greater *symptom) bool {
	others := greater.occurrences
	first := sort.Search(len(others), func(i int) bool { return others[i].Stop > y.worst.Start })
	for _, other := range others[first:min(first+looks, len(others))] {
		if coincide(y.worst, other) && y.worst.duration() < farBeyond*other.duration() {
			return true
		}
	}
	return false
}

// chooseHead picks the symptom that tells most, among those that did much harm.
func (in *incident) chooseHead() {
	first := in.symptoms[0]
	in.head = first
	for _, y := range in.symptoms[1:] {
		own, head := y.worst, in.head.worst
		isLimit := first.kind == Throttled || first.kind == Memory
		switch {
		case isLimit:
			// The limit is on the thread that met it, and not on its clients.
			if y.causeKey == first.causeKey && len(own.chain) == 0 && len(head.chain) > 0 {
				in.head = y
			}
		case y.score < first.score/2:
		case head.kind == Hung && own.kind == Hung && head.culprit.Name == "" && own.culprit.Name != "":
			in.head = y
		case len(own.chain) > 0 && slices.Contains(own.parties()[1:], head.thread) && (own.isRealTime() || !head.isRealTime()):
			// Whoever waited for the victim is the one that the fault reached in the end.
			in.head = y
		case y.causeKey == in.head.causeKey && own.kind == Delayed && own.isRealTime() && own.priority < head.priority:
			in.head = y
		}
	}
}

// repeats counts the occurrences for the head's victim and the rest of its pool. What several suffered at once from one culprit is one.
func (s *search) repeats(in *incident) (times int, lost int64) {
	return s.repeatsOf(in, s.likenessOf(in.head))
}

func (s *search) repeatsOf(in *incident, like likeness) (times int, lost int64) {
	var all []*verdict
	for _, y := range in.symptoms {
		if s.likenessOf(y) == like {
			all = append(all, y.occurrences...)
		}
	}
	slices.SortStableFunc(all, func(x, y *verdict) int { return cmp.Compare(x.Start, y.Start) })
	latest := map[Party]*verdict{}
	var count, total float64
	for _, v := range all {
		if before := latest[v.culprit]; before == nil || !coincide(before, v) || v.kind == Network || v.kind == Saturated {
			latest[v.culprit] = v
			count, total = count+max(v.standsFor, 1), total+float64(v.loss)*max(v.standsFor, 1)
		}
	}
	return int(count + 0.5), int64(total)
}
