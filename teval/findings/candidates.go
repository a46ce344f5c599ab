package findings

import (
	"cmp"
	"slices"
	"sort"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/tables"
)

// A candidate is an instance that may show a fault.
type candidate struct {
	query.Subject
	from *source
	in   *query.Instance
	// thread is the victim, which an instance of a CPU does not have by itself.
	thread model.Thread
	*victim
	priority, bears int64
	// deadline is what it may take, or 0. isStated is set if the user said so.
	deadline int64
	isStated bool
	isOpen   bool
	// awaitsPromptAnswer is set for a sleep whose waker usually answers at once, with no sleep of its own.
	awaitsPromptAnswer bool
	// isNoLongPoll is set for a request that is so unlike the rest that even its server's wait for work holds it up.
	isNoLongPoll bool
	// isTooLongToWalk is set once its account turns out to have more than mostSteps.
	isTooLongToWalk bool
	habit           *habit
	// slower is set if its like got slower throughout. It is then their habit in this trace, and habit is the baseline's.
	slower *habit
}

func (c *candidate) duration() int64 { return c.Stop - c.Start }

func (c *candidate) isLate() bool {
	if c.from.Late != "" && !c.isStated {
		return c.from.late(c.in)
	}
	return c.deadline > 0 && c.duration() > c.deadline
}

func (c *candidate) isRealTime() bool {
	return c.priority < kernel.FirstNormalPriority && c.role == kernel.Program || c.from.Probes
}

// isOutlier reports whether it took far longer than its like. Of waits with no habit, one that can be borne is taken for typical.
func (c *candidate) isOutlier() bool {
	switch {
	case c.slower != nil:
		return true
	case c.habit.isKnown():
		return c.duration() >= farBeyond*c.habit.typical
	}
	return c.from.Nature != tables.Work && c.from.Nature != tables.Call && c.duration() >= farBeyond*noticeable
}

// newCandidate leaves out the habit.
func (s *search) newCandidate(from *source, l longInstance) *candidate {
	in := from.instance(l)
	c := &candidate{Subject: from.Subject(in), from: from, in: in, thread: s.victimOf(from, in), isOpen: l.isOpen}
	c.victim, c.priority = &s.victims[c.thread], s.priority(c.thread, c.Start)
	// Without a timer to go by, only a real-time program is taken to have meant to keep its own beat.
	wasDue := !from.AreCycles || c.role == kernel.Program && (c.isRealTime() || !c.beat.ByInterrupt)
	if expected := from.expected(in); expected < c.Start && wasDue {
		c.Start, c.Overdue, c.StartRow = expected, true, query.NoRow
	}
	c.bears, c.deadline = c.victim.bears(c.priority, &from.Judging), from.deadline(in)
	if stated := s.statedFor(c); stated > 0 {
		c.bears, c.deadline, c.isStated = stated, stated, true
	}
	return c
}

// candidateOf is newCandidate, with what it is compared with.
func (s *search) candidateOf(from *source, l longInstance) *candidate {
	c := s.newCandidate(from, l)
	if from.Nature == tables.Sleep && s.needOf(s.sleepOf(c.in)) == unsure {
		// Its like are mostly rests.
		c.habit = &habit{}
		return c
	}
	like := from.likeOf(c.in)
	c.habit = s.habitOf(from, s.circleOf(c.in.Thread, from.Among), like)
	if now, before := s.habitsInBothRuns(c, like); before.isKnown() && float64(now.typical) >= worse*float64(before.median) {
		c.slower, c.habit, c.bears = now, before, max(c.bears/patience, leastLoss)
	}
	if from.Nature == tables.Sleep {
		s.widenToPoll(c)
	}
	return c
}

// A group is one thread's candidates of one like, the longest first.
type group struct {
	long []longInstance
	// count includes those that were too many to keep, which are all shorter than shortest.
	count    int
	shortest int64
	promise  float64
	// fruitless counts those in a row that showed nothing, and are no more suspect than the rest.
	fruitless  int
	examined   int
	mayBeRests bool
	verdicts   []*verdict
}

type groupKey struct {
	thread model.Thread
	like   string
	need   need
}

func (s *search) addToGroup(from *source, in *query.Instance, l longInstance) {
	key := groupKey{thread: s.victimOf(from, in)}
	if from.Nature == tables.Sleep {
		key.need = s.needOf(s.sleepOf(in))
	}
	if key.need != unsure {
		key.like = from.likeOf(in)
	}
	g := from.byLike[key]
	if g == nil {
		g = &group{mayBeRests: key.need == unsure}
		from.byLike[key], from.groups = g, append(from.groups, g)
	}
	g.add(l)
	if l.duration >= noticeable && from.asks(in) {
		from.longEnds = append(from.longEnds, in.Stop)
	}
}

// add keeps no more than there could be steps for.
func (g *group) add(l longInstance) {
	const most = stepsPerTable / 2
	g.count++
	if l.duration < g.shortest {
		return
	}
	if g.long = append(g.long, l); len(g.long) == 2*most {
		slices.SortFunc(g.long, longestFirst)
		g.long, g.shortest = g.long[:most], g.long[most-1].duration
	}
}

// examine judges a table's candidates in rounds, so that a flood from one thread cannot hide another's.
// The first round has the worst of each group.
func (s *search) examine(from *source) (verdicts []*verdict) {
	slices.Sort(from.longEnds)
	for _, g := range from.groups {
		slices.SortFunc(g.long, longestFirst)
		g.promise = s.promiseOf(from, g)
	}
	slices.SortStableFunc(from.groups, func(x, y *group) int { return cmp.Compare(y.promise, x.promise) })
	ahead, judged := slices.Clone(from.groups), judgedTimes{}
	budget := stepsPerTable
	for _, g := range ahead {
		if !g.mayBeRests {
			budget += stepsPerLike
		}
	}
	for each := 1; len(ahead) > 0 && from.steps < budget && s.ctx.Err() == nil; each *= 2 {
		for _, g := range ahead {
			for i := 0; i < each && !g.isDone() && from.steps < budget && s.ctx.Err() == nil; i++ {
				s.examineNext(from, g, judged)
			}
		}
		ahead = slices.DeleteFunc(ahead, (*group).isDone)
		if each == 1 {
			budget = from.steps + stepsPerTable
		}
	}
	for _, g := range from.groups {
		if g.examined < g.count && g.fruitless < looks {
			from.unexamined += g.count - g.examined
			for _, v := range g.verdicts {
				v.hasMore = true
			}
		}
		verdicts = append(verdicts, g.verdicts...)
	}
	return verdicts
}

// promiseOf is the score that a group's longest would have if all that may be a loss were one.
func (s *search) promiseOf(from *source, g *group) float64 {
	c := s.newCandidate(from, g.long[0])
	loss := c.duration()
	switch {
	case g.mayBeRests:
		return 0
	case from.Nature == tables.Work:
		usual := s.habitOf(from, s.circleOf(c.in.Thread, from.Among), from.likeOf(c.in))
		// An outlier keeps its whole length, so that a span comes before those inside it.
		if loss < farBeyond*usual.typical {
			loss = max(loss-usual.median, 0)
		}
	}
	return score(c.weight(), loss, loss, c.bears)
}

func (g *group) isDone() bool { return g.examined == len(g.long) || g.fruitless == looks }

func (s *search) examineNext(from *source, g *group, judged judgedTimes) {
	l := g.long[g.examined]
	g.examined++
	from.steps++
	if judged.holds(from.instance(l)) {
		return
	}
	c := s.candidateOf(from, l)
	switch v := s.judge(c); {
	case v != nil:
		g.verdicts, g.fruitless = append(g.verdicts, v), 0
		judged.add(c)
	case !c.isOutlier() && !c.isLate(), g.mayBeRests:
		g.fruitless++
	}
}

// judgedTimes holds, in order, the times for which a table has given a thread a verdict.
// What lies inside one is not walked again, so deeply nested spans cost no more than flat ones.
type judgedTimes map[model.Thread][]query.Window

func startingAfter(times []query.Window, ts int64) int {
	return sort.Search(len(times), func(i int) bool { return times[i].From > ts })
}

func (j judgedTimes) holds(in *query.Instance) bool {
	times := j[in.Thread]
	i := startingAfter(times, in.Start) - 1
	return i >= 0 && times[i].To >= in.Stop
}

func (j judgedTimes) add(c *candidate) {
	// Only spans nest, and only the naps of a poll are one instance.
	if key := c.in.Thread; c.from.Marked && !c.from.apart(c.in) || c.Stop > c.in.Stop || c.Start < c.in.Start {
		j[key] = slices.Insert(j[key], startingAfter(j[key], c.Start), query.Window{From: c.Start, To: c.Stop})
	}
}
