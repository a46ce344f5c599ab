package account

import (
	"cmp"
	"context"
	"slices"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

// A Part is the time that went to one cause in one state.
type Part struct {
	// Longest is its longest stretch, which also gives the state and the cause.
	Longest  Stretch
	Duration int64
	// Syscall and Stack, outermost frame first and joined by semicolons, say where a thread slept.
	Syscall, Stack string
	// Typical is the part's time in the instance that a tail is compared with.
	Typical int64
	// Behind is what a thread did that led to half of the part or more, if one did.
	Behind kernel.Origin

	// interrupts is how much of a holder's time went to interrupts that count as its own.
	interrupts int64
	// instance is the one that its longest stretch is of: a tail has several.
	instance query.Subject
	crowd    bool // it stands for several threads, in a sentence
}

// An Explanation splits time into parts that add up to it exactly.
type Explanation struct {
	// Subject is the instance, or the longest of a tail.
	Subject query.Subject
	// Count and Total are of the instances explained.
	Count int
	Total int64
	// Typical is the median instance, when a tail is explained.
	Typical *query.Subject
	Parts   []Part // largest first
	// Sentence says it in plain words, and Notes add what else is worth knowing.
	Sentence string
	Notes    []string
}

type partKey struct {
	state, cause, syscall, stack string
	by                           model.Thread
	inside                       Kind
}

// Explain says where an instance's time went.
func (w *Walker) Explain(ctx context.Context, in query.Subject) (*Explanation, error) {
	return w.explain(ctx, []query.Subject{in}, nil)
}

// ExplainTail adds up the explanations of some instances, longest first as
// Result.Tail gives them, and sets them beside that of a typical one.
func (w *Walker) ExplainTail(ctx context.Context, tail []query.Subject, typical query.Subject) (*Explanation, error) {
	return w.explain(ctx, tail, &typical)
}

func (w *Walker) explain(ctx context.Context, instances []query.Subject, typical *query.Subject) (*Explanation, error) {
	if err := w.PrepareAccounts(ctx); err != nil {
		return nil, err
	}
	x := &Explanation{Count: len(instances), Typical: typical}
	index := map[partKey]int{}
	asked := map[int]originTotals{} // by part
	split := func(in query.Subject, add func(int, *Part, Stretch)) {
		for p := range w.detailedStretches(in) {
			if ctx.Err() != nil {
				return
			}
			key := partKey{state: p.State.String(), cause: p.Cause, by: p.By}
			if p.Kind.isInside() {
				key.inside = p.Kind
			}
			if w.Trace.IsIdle(p.By) {
				// Which CPU's idle thread it was tells nothing.
				key.by = model.NoThread
			}
			if (p.State.Asleep() || p.Cause == lacksWakeups) && p.StartRow != query.NoRow {
				key.syscall = w.Schedule.Syscalls.At(p.Thread, p.StartRow)
				key.stack = cmp.Or(w.Trace.Folded(w.Trace.Event(p.StartRow).Stack()), w.blockedIn(p))
			}
			i, known := index[key]
			if !known {
				i, index[key] = len(x.Parts), len(x.Parts)
				x.Parts = append(x.Parts, Part{Longest: p, instance: in, Syscall: key.syscall, Stack: key.stack})
			}
			add(i, &x.Parts[i], p)
		}
	}
	for i, in := range instances {
		x.Total += in.Stop - in.Start
		if i == 0 {
			x.Subject = in
		}
		split(in, func(number int, part *Part, p Stretch) {
			part.Duration += p.Duration()
			if cause, found := w.Behind(p); found {
				asked[number] = asked[number].with(cause, p.Duration())
			}
			if p.State.WaitsForCPU() && w.Schedule.IsTask(p.By) {
				hard, soft := w.Schedule.Interrupts.Time(p.CPU, p.Start, p.Stop)
				part.interrupts += hard + soft
			}
			if p.Duration() > part.Longest.Duration() {
				part.Longest, part.instance = p, in
			}
		})
	}
	if typical != nil {
		split(*typical, func(_ int, part *Part, p Stretch) { part.Typical += p.Duration() })
	}
	causeNotes := w.settleOrigins(x, asked)
	slices.SortStableFunc(x.Parts, func(p, q Part) int {
		return cmp.Or(cmp.Compare(q.Duration, p.Duration), cmp.Compare(q.Typical, p.Typical))
	})
	x.Sentence, x.Notes = w.sentence(x), slices.Concat(asides(x.Subject), causeNotes, w.interruptsInHold(x), w.runningNotes(x, instances), w.idleElsewhere(x))
	if typical == nil && len(instances) == 1 {
		x.Notes = append(x.Notes, w.lateTimer(x.Subject)...)
	}
	if slices.ContainsFunc(x.Parts, func(p Part) bool { return p.Longest.State.Asleep() && p.Longest.By != model.NoThread }) {
		x.Notes = append(x.Notes, w.Schedule.DoubtedWakers()...)
	}
	return x, ctx.Err()
}

func asides(in query.Subject) []string {
	if in.Aside == "" {
		return nil
	}
	return []string{in.Aside}
}
