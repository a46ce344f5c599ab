package findings

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/tables"
)

// A source is a table that is judged, and what one pass over its instances kept of them.
type source struct {
	tables.Judged
	alike                   []query.Key
	only, asks, apart, late func(*query.Instance) bool
	deadline, expected      func(*query.Instance) int64

	tallies map[model.Thread]*tally
	// groups hold the instances that are longer than their threads may bear.
	groups   []*group
	byLike   map[groupKey]*group
	verdicts []*verdict
	// account is that of the candidate in hand.
	account account.Account
	// steps counts the stretches that have been walked, and unexamined the candidates for which none were left.
	steps, unexamined int

	// These are filled when first needed.
	circles  map[tables.Among]map[circle][]model.Thread
	habits   map[circle]map[string]*habit
	partners map[partnership]answers
	// longEnds has the times at which the long instances that ask were answered.
	longEnds []int64
}

// A longInstance has an index in Set.Whole or, if it is open, in Set.Unpaired.
type longInstance struct {
	duration int64
	index    int32
	isOpen   bool
}

// A tally sums up the instances of one thread.
type tally struct {
	count              int
	total, first, last int64
	// longestGap is the most time between two of them.
	longestGap int64
	// longest is that in the window.
	longest longInstance
	// sample has those whose indexes have a hash that ends in so many zero bits.
	sample []longInstance
	zeros  uint8
}

func newSource(table tables.Judged) (*source, error) {
	from := &source{Judged: table, tallies: map[model.Thread]*tally{}, byLike: map[groupKey]*group{}, partners: map[partnership]answers{}}
	if table.Set == nil {
		return from, nil
	}
	var errs []error
	test := func(filter string, otherwise bool) func(*query.Instance) bool {
		if filter == "" {
			return func(*query.Instance) bool { return otherwise }
		}
		test, _, err := table.Compile(filter)
		errs = append(errs, err)
		return test
	}
	number := func(name string, otherwise func(*query.Instance) int64) func(*query.Instance) int64 {
		if name == "" {
			return otherwise
		}
		key, err := table.Key(name)
		errs = append(errs, err)
		return func(in *query.Instance) int64 { return cmp.Or(key.Cell(in).Number, otherwise(in)) }
	}
	from.only, from.asks, from.apart = test(table.Only, true), test(table.Asks, false), test(table.Apart, false)
	from.late = test(table.Late, true)
	from.deadline = number(table.Deadline, func(*query.Instance) int64 { return 0 })
	from.expected = number(table.Expected, func(in *query.Instance) int64 { return in.Start })
	for _, name := range placeholder.FindAllString(table.Says+table.AsksSays+table.OverdueSays, -1) {
		if name = strings.Trim(name, "{}"); name != "" && name != "place" && name != "app" {
			_, err := table.Key(name)
			errs = append(errs, err)
		}
	}
	alike, err := table.Keys(table.Alike)
	from.alike = alike
	return from, errors.Join(append(errs, err)...)
}

// likeOf is equal for the instances that may be compared, if their threads may.
func (from *source) likeOf(in *query.Instance) string {
	if len(from.alike) == 1 {
		return from.alike[0].Cell(in).Text
	}
	texts := make([]string, len(from.alike))
	for i, key := range from.alike {
		texts[i] = key.Cell(in).Text
	}
	return strings.Join(texts, "\x00")
}

func (from *source) instance(l longInstance) *query.Instance {
	if l.isOpen {
		return from.Set.Unpaired.At(int(l.index))
	}
	return from.Set.Whole.At(int(l.index))
}

// gather is the one pass over a table.
func (s *search) gather(from *source) {
	if from.Set == nil {
		return
	}
	most := sampleSize
	if from.Marked || from.Set.Whole.Count < looks*mostAlike {
		// One thread may do work of hundreds of names, and a small table needs no sampling.
		most *= sampleSize
	}
	var t *tally
	var least int64
	thread, loaded := model.Thread(-1), s.Trace.Window().From
	from.Set.Whole.EachBatch(s.ctx, 0, from.Set.Whole.Count, func(first int, batch []query.Instance) {
		for i := range batch {
			in := &batch[i]
			if in.Stop < loaded || from.Only != "" && !from.only(in) {
				continue
			}
			if in.Thread != thread {
				thread = in.Thread
				t, least = from.tallyOf(in), s.leastCandidate(from, thread)
			}
			l := longInstance{duration: in.Stop - in.Start, index: int32(first + i)}
			t.add(in, l, most)
			if l.duration > t.longest.duration && in.Stop >= s.Window.From && in.Start <= s.Window.To {
				t.longest = l
			}
			if from.Expected != "" {
				l.duration = in.Stop - from.expected(in)
			}
			if l.duration >= least && s.mayBeLoss(from, in) {
				s.addToGroup(from, in, l)
			}
		}
	})
	if from.Nature == tables.Sleep || from.Nature == tables.Call || from.Marked && len(s.Deadlines) == 0 {
		// A sleep that never ends is for hangs to judge, and a program may just not have marked an end.
		return
	}
	from.Set.Unpaired.Each(s.ctx, 0, from.Set.Unpaired.Count, func(index int, in *query.Instance) {
		l := longInstance{in.Value, int32(index), true}
		if in.StopRow != query.NoRow || in.Value < s.leastCandidate(from, in.Thread) || !s.mayBeLoss(from, in) {
			return
		}
		if _, mayHang := s.Schedule.FinalSleep(in.Thread); !mayHang && !s.Trace.Window().Owns(in.Stop) {
			// The window in which it ends will judge it.
			return
		}
		if s.newCandidate(from, l).isStated || !from.Marked && in.Value >= leastHang {
			s.addToGroup(from, in, l)
		}
	})
}

// leastCandidate is a duration below which none of a thread's instances needs a second look.
func (s *search) leastCandidate(from *source, thread model.Thread) int64 {
	least := s.victims[thread].leastBears(&from.Judging)
	if from.Nature == tables.Call {
		// Any wait inside a call is a candidate by itself, so only a long run is left to find.
		return patience * max(least, noticeable)
	}
	if s.base != nil {
		least /= patience
	}
	if from.Nature == tables.Work {
		for _, stated := range s.Deadlines {
			least = min(least, stated)
		}
	}
	return least
}

// mayBeLoss passes over what is plainly a rest, or is not asked about.
func (s *search) mayBeLoss(from *source, in *query.Instance) bool {
	victim := &s.victims[s.victimOf(from, in)]
	if victim.isLeftOut || in.Stop < s.Window.From || from.expected(in) > s.Window.To {
		return false
	}
	if from.Nature != tables.Work && in.Value <= victim.stated {
		// Its waits matter only if they make its work late.
		return false
	}
	switch from.Nature {
	case tables.Work:
		return victim.stated > 0 || from.late(in)
	case tables.Sleep:
		if in.Value < victim.beat.Period {
			// It is a rest, or else a part of a cycle.
			return false
		}
		sleep := s.sleepOf(in)
		need := s.needOf(sleep)
		return (need >= heldUp || need == unsure && s.victims[in.Thread].beat.Period == 0) && !s.Schedule.IsFinal(sleep)
	case tables.Call:
		purpose := kernel.PurposeOf(s.Schedule.Syscalls.Latest(in.Thread, int(in.StartRow)+1))
		// With a scheduler, the sleeps of a call are judged by themselves, and what is left is its running.
		return purpose == kernel.AnyPurpose || s.HasSchedule() && s.Schedule.OffCPU(in.Thread, in.Start, in.Stop) < in.Value/2
	}
	return true
}

// victimOf is an instance's thread or, for one of a CPU, that of the tracer which measures it.
func (s *search) victimOf(from *source, in *query.Instance) model.Thread {
	if from.Set.OfCPU != nil && from.Set.OfCPU(in) {
		return s.Delays.Noise.Probe(from.CPUOf(in))
	}
	return in.Thread
}

func (from *source) tallyOf(in *query.Instance) *tally {
	t := from.tallies[in.Thread]
	if t == nil {
		t = &tally{first: in.Start, last: in.Start}
		from.tallies[in.Thread] = t
	}
	return t
}

func (t *tally) add(in *query.Instance, l longInstance, most int) {
	t.count++
	t.total += l.duration
	t.longestGap = max(t.longestGap, in.Start-t.last)
	t.last = in.Stop
	if !t.takes(l.index) {
		return
	}
	if t.sample = append(t.sample, l); len(t.sample) == most {
		t.zeros++
		t.sample = slices.DeleteFunc(t.sample, func(l longInstance) bool { return !t.takes(l.index) })
	}
}

// takes goes by a hash, as every n-th instance would fall in step with a thread that does things in turns.
func (t *tally) takes(index int32) bool {
	return scramble(index)&(1<<t.zeros-1) == 0
}

func scramble(index int32) uint64 {
	const goldenRatio = 0x9e3779b97f4a7c15
	return (uint64(index) * goldenRatio) >> 32
}
