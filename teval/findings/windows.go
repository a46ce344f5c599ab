package findings

// A file that does not fit in memory is searched window by window. An occurrence
// belongs to the window in which it ends, and incidents of one cause are joined.

import (
	"cmp"
	"slices"
	"strings"

	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/sheet"
)

// An Origin is the window that a finding is from, and what must be known of the finding once that is gone.
type Origin struct {
	Window *model.Window
	// These are for whoever shows the finding to fill in.
	VictimPID, CulpritPID sheet.Cell
	Command               string

	// before and after are its sentence, without the repeats between them.
	before, after string
	// cause has the culprit's exact name, and like that of its family.
	cause causeKey
	like  likeness
	// repeats has those of all its symptoms.
	repeats map[likeness]repetition
	harm    harm
	// hang is set if its victim was still asleep when the window ended.
	hang *hang
}

type repetition struct {
	times int
	lost  int64
	// regular counts those of the times that kept to a period.
	regular int
	// hasMore is set if a limit on work left others of their like unexamined.
	hasMore bool
}

// harm is what a score is made of.
type harm struct {
	weight             float64
	worst, lost, bears int64
}

func (h harm) score() float64 { return score(h.weight, h.worst, h.lost, h.bears) }

type hang struct {
	pid          int
	since, until int64
}

// mergeOwn is merge for the verdicts that end in the trace's own time. Whether
// a sleep that outlasts a window is a hang is known only later, so those stay apart.
func (s *search) mergeOwn(verdicts []*verdict) []*incident {
	window := s.Trace.Window()
	var own, asleep []*verdict
	for _, v := range verdicts {
		if window.Owns(v.Stop) {
			own = append(own, v)
		} else if v.Stop > window.OwnTo && v.isOpen && (v.kind == Hung || v.kind == Stopped) {
			asleep = append(asleep, v)
		}
	}
	return append(s.merge(own), s.merge(asleep)...)
}

// usually marks a habit that is only that of one window.
func (s *search) usually() string {
	if s.Trace.Window().IsPart() {
		return "usually about "
	}
	return "usually "
}

// originOf copies its texts, as they may be part of the trace's memory.
func (s *search) originOf(in *incident) *Origin {
	if !s.Trace.Window().IsPart() {
		return nil
	}
	likenessOf := func(y *symptom) likeness {
		like := s.likenessOf(y)
		like.name, like.victim = strings.Clone(like.name), strings.Clone(like.victim)
		return like
	}
	window, first, v := *s.Trace.Window(), in.symptoms[0], in.head.worst
	o := &Origin{Window: &window, like: likenessOf(in.head), cause: in.head.exactCause(), repeats: map[likeness]repetition{}}
	o.cause.name = strings.Clone(o.cause.name)
	o.harm = harm{first.weight, first.worst.loss, first.lost(), first.bears}
	o.before, o.after = s.aroundRepeats(in)
	if v.Start < window.From {
		o.after = joined(o.after, "Its cause is an estimate, as its window has only the last "+s.Clock.Duration(v.Stop-window.From)+" of it.")
	}
	for _, y := range in.symptoms {
		like := likenessOf(y)
		if _, counted := o.repeats[like]; counted {
			continue
		}
		r := repetition{hasMore: slices.ContainsFunc(y.occurrences, func(v *verdict) bool { return v.hasMore })}
		if r.times, r.lost = s.repeatsOf(in, like); y.period() > 0 {
			r.regular = r.times
		}
		o.repeats[like] = r
	}
	if sleep, sleeps := s.Schedule.FinalSleep(v.thread); sleeps && v.Stop > window.OwnTo {
		o.hang = &hang{s.Trace.PID(v.thread), sleep.Start, sleep.Stop}
	}
	return o
}

// A Merger joins the findings of a file's windows. The zero value is ready to use.
type Merger struct {
	clock    units.Clock
	merged   []*Finding
	byCause  map[causeKey]*Finding
	byLike   map[likeness]*Finding
	repeats  map[likeness]repetition
	hangs    []Finding
	coverage Coverage
	windows  int
}

// Add takes in the report of the next window.
func (m *Merger) Add(w *account.Walker, report *Report) {
	if m.windows == 0 {
		m.byCause, m.byLike, m.repeats = map[causeKey]*Finding{}, map[likeness]*Finding{}, map[likeness]repetition{}
		m.clock, m.coverage.Unchecked, m.coverage.Missing = w.Clock, report.Unchecked, report.Missing
	}
	m.windows++
	m.cover(report.Coverage)
	m.hangs = slices.DeleteFunc(m.hangs, func(f Finding) bool { return !f.Origin.hang.goesOn(w) })
	for _, f := range report.Findings {
		f.Victim.Name, f.Culprit.Name, f.Worst.Name = strings.Clone(f.Victim.Name), strings.Clone(f.Culprit.Name), strings.Clone(f.Worst.Name)
		isKnown := func(known Finding) bool {
			return known.Origin.like == f.Origin.like && known.Worst.Start <= f.Worst.Start
		}
		switch {
		case slices.ContainsFunc(m.hangs, isKnown):
			// The first window to see a hang has what led up to it.
		case f.Origin.hang != nil:
			m.hangs = append(m.hangs, f)
		case f.Origin.Window.Owns(f.Worst.Stop):
			m.join(f)
		}
	}
}

// goesOn follows a sleep into the next window, and reports whether it is still its thread's last.
func (h *hang) goesOn(w *account.Walker) bool {
	if h.until < w.Trace.Window().OwnFrom {
		// Its thread was killed in it.
		return true
	}
	lastCarried := w.Trace.Event(max(w.Trace.CarriedRows()-1, 0))
	sleep, sleeps := w.Schedule.FinalSleep(w.Trace.ThreadAt(h.pid, lastCarried))
	h.until = sleep.Stop
	return sleeps && sleep.Start == h.since
}

func (m *Merger) cover(c Coverage) {
	for _, name := range c.Checked {
		if !slices.Contains(m.coverage.Checked, name) {
			m.coverage.Checked = append(m.coverage.Checked, name)
		}
	}
	m.coverage.Unchecked = slices.DeleteFunc(m.coverage.Unchecked, func(name string) bool { return !slices.Contains(c.Unchecked, name) })
	m.coverage.Missing = slices.DeleteFunc(m.coverage.Missing, func(event string) bool { return !slices.Contains(c.Missing, event) })
	m.coverage.Unexamined += c.Unexamined
}

func (m *Merger) join(f Finding) {
	o := f.Origin
	for like, r := range o.repeats {
		sum := m.repeats[like]
		m.repeats[like] = repetition{sum.times + r.times, sum.lost + r.lost, sum.regular + r.regular, sum.hasMore || r.hasMore}
	}
	known := cmp.Or(m.byCause[o.cause], m.byLike[o.like])
	if known == nil {
		known = &f
		m.merged = append(m.merged, known)
	} else {
		before, period := known.Origin.harm, cmp.Or(known.Period, f.Period)
		if isLike := o.like == known.Origin.like; isLike && f.Worst.Value > known.Worst.Value || !isLike && o.harm.isWorseThan(before) {
			*known = f
		}
		known.Period = cmp.Or(known.Period, period)
		known.Origin.harm = harm{max(before.weight, o.harm.weight), max(before.worst, o.harm.worst), before.lost + o.harm.lost, min(before.bears, o.harm.bears)}
	}
	m.byCause[o.cause], m.byLike[o.like] = known, known
}

// isWorseThan compares single occurrences, as one side may have the repeats of many windows.
func (h harm) isWorseThan(other harm) bool {
	h.lost, other.lost = h.worst, other.worst
	return h.score() > other.score()
}

// Report returns the findings of the whole file, after its last window.
func (m *Merger) Report() *Report {
	report := &Report{Coverage: m.coverage}
	if len(report.Unchecked) == 0 {
		report.Unchecked = nil
	}
	for _, f := range m.merged {
		report.Findings = append(report.Findings, m.withRepeats(*f))
	}
	for _, f := range m.hangs {
		o := f.Origin
		f.Worst.Stop, f.Worst.Value = o.hang.until, o.hang.until-f.Worst.Start
		o.harm.worst, o.harm.lost = f.Worst.Value, f.Worst.Value
		f.Sentence = joined(o.before, "That is until its window ended: it lasted "+m.clock.Duration(f.Worst.Value)+" in all.", o.after)
		report.Findings = append(report.Findings, f)
	}
	slices.SortStableFunc(report.Findings, func(x, y Finding) int { return cmp.Compare(y.Origin.harm.score(), x.Origin.harm.score()) })
	return report
}

// withRepeats says "about", as each window judges by its own habits.
func (m *Merger) withRepeats(f Finding) Finding {
	r, repeats := m.repeats[f.Origin.like], ""
	if f.Times = r.times; !isMost(r.regular, r.times) {
		f.Period = 0
	}
	times := "about " + units.Count(r.times) + " times"
	if r.hasMore {
		times += " or more"
	}
	if r.times > 1 && f.Kind != Hung {
		repeats = happened(m.clock, times, f.Period, r.lost)
	}
	f.Sentence = joined(f.Origin.before, repeats, f.Origin.after)
	return f
}
