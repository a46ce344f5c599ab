package findings

import (
	"cmp"
	"maps"
	"slices"

	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/tables"
)

// A circle is the threads whose instances are compared with each other.
type circle struct {
	among  tables.Among
	number int
	name   string
}

// A habit is how long the instances of one like take. The zero habit is of too few to say.
type habit struct {
	typical, median, high int64
	// longest is that of the sample.
	longest int64

	// The typical instance is of this search, which may be a baseline's. Its spending is summed up when first needed.
	search   *search
	from     *source
	index    int32
	spending map[activityKey]int64
}

func (h *habit) isKnown() bool { return h.from != nil }

func (s *search) circleOf(thread model.Thread, among tables.Among) circle {
	tgid, known := s.Trace.TGID(thread)
	switch {
	case among == tables.AllThreads:
		return circle{among: among}
	case among == tables.SamePool:
		return circle{among: among, name: kernel.Family(s.lastName(thread))}
	case among == tables.SameProcess && known:
		return circle{among: among, number: tgid}
	}
	return circle{among: tables.SameThread, number: int(thread)}
}

// habitOf returns that of a like, in a circle.
func (s *search) habitOf(from *source, among circle, like string) *habit {
	if from.habits == nil {
		from.habits = map[circle]map[string]*habit{}
	}
	if from.habits[among] == nil {
		from.habits[among] = s.learnHabits(from, s.threadsOf(from, among))
	}
	return cmp.Or(from.habits[among][like], &habit{})
}

func (s *search) threadsOf(from *source, among circle) []model.Thread {
	if among.among == tables.SameThread {
		return []model.Thread{model.Thread(among.number)}
	}
	if from.circles == nil {
		from.circles = map[tables.Among]map[circle][]model.Thread{}
	}
	if from.circles[among.among] == nil {
		circles := map[circle][]model.Thread{}
		for _, thread := range slices.Sorted(maps.Keys(from.tallies)) {
			its := s.circleOf(thread, among.among)
			circles[its] = append(circles[its], thread)
		}
		from.circles[among.among] = circles
	}
	return from.circles[among.among][among]
}

func (s *search) learnHabits(from *source, threads []model.Thread) map[string]*habit {
	samples := map[string][]longInstance{}
	buffer := make([]query.Instance, 1)
	for _, thread := range threads {
		sample := cmp.Or(from.tallies[thread], &tally{}).sample
		if !from.Marked {
			// A large pool needs no larger a sample.
			sample = spread(sample, max(mostAlike/len(threads), 1))
		}
		for _, l := range sample {
			like := ""
			if from.alike != nil {
				from.Set.Whole.Read(int(l.index), buffer)
				like = from.likeOf(&buffer[0])
			}
			samples[like] = append(samples[like], l)
		}
	}
	habits := map[string]*habit{}
	for like, sample := range samples {
		if len(sample) < leastAlike {
			continue
		}
		slices.SortFunc(sample, longestFirst)
		slices.Reverse(sample)
		typical := sample[len(sample)*typicalPercentile/100]
		habits[like] = &habit{
			typical: typical.duration, median: sample[(len(sample)-1)/2].duration, longest: sample[len(sample)-1].duration,
			high:   sample[len(sample)*highPercentile/100].duration,
			search: s, from: from, index: typical.index,
		}
	}
	return habits
}

// spread picks one from each of so many equal parts of a sample. A fixed step would meet only one of two kinds that alternate.
func spread(sample []longInstance, most int) []longInstance {
	if len(sample) <= most {
		return sample
	}
	picked := make([]longInstance, most)
	for i := range picked {
		part := sample[i*len(sample)/most : (i+1)*len(sample)/most]
		picked[i] = part[scramble(int32(i))%uint64(len(part))]
	}
	return picked
}

func longestFirst(x, y longInstance) int {
	if x.duration != y.duration {
		return cmp.Compare(y.duration, x.duration)
	}
	return cmp.Compare(x.index, y.index)
}

// spent is what the typical instance spent on an activity. Only work has an account worth comparing: any other instance is one activity.
func (h *habit) spent(key activityKey) int64 {
	if !h.isKnown() || h.from.Nature != tables.Work {
		return h.typical
	}
	if h.spending == nil {
		h.spending = map[activityKey]int64{}
		typical := h.search.newCandidate(h.from, longInstance{index: h.index})
		typical.habit = &habit{}
		for _, a := range h.search.spendingOf(typical, &account.Account{}).activities {
			h.spending[a.activityKey] = a.time
			if a.isRest {
				h.spending[rests] += a.time
			}
		}
	}
	return h.spending[key]
}
