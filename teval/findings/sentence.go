package findings

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"tracetui/internal/units"
	"tracetui/teval/kernel"
	"tracetui/teval/tables"
)

// sentence gives the victim, the loss, the habit and the cause; then repeats, other victims, and what would mend or settle it.
func (s *search) sentence(in *incident) string {
	before, after := s.aroundRepeats(in)
	return joined(before, s.repeatsText(in), after)
}

func (s *search) aroundRepeats(in *incident) (before, after string) {
	v := in.head.worst
	cause, advice := s.causeText(v)
	return s.lossText(v) + ": " + cause + ".", joined(s.othersText(in), in.change, advice)
}

func joined(sentences ...string) string {
	return strings.Join(slices.DeleteFunc(sentences, func(part string) bool { return part == "" }), " ")
}

var placeholder = regexp.MustCompile(`\{\w*\}`)

// whatHappened words an instance as its table does. A sleep is given its place.
func (s *search) whatHappened(c *candidate, sleep kernel.Stretch) string {
	says := c.from.Says
	switch {
	case c.from.asks(c.in):
		says = c.from.AsksSays
	case c.Overdue:
		says = c.from.OverdueSays
	}
	if c.from.Nature == tables.Sleep && sleep.Duration() == 0 {
		sleep = s.sleepOf(c.in)
	}
	who := s.party(c.thread, c.Stop)
	return s.title(who, c.Start) + " " + placeholder.ReplaceAllStringFunc(says, func(name string) string {
		switch name = strings.Trim(name, "{}"); name {
		case "":
			return s.Clock.Duration(c.duration())
		case "place":
			return s.place(sleep)
		case "app":
			if app := s.Trace.ProcessName(c.thread); app != "" && !strings.HasSuffix(app, who.Name) {
				return " of " + app
			}
			return ""
		}
		key, _ := c.from.Key(name)
		return key.Cell(c.in).Text
	})
}

func (s *search) lossText(v *verdict) string {
	who, took := s.title(s.party(v.thread, v.Stop), v.Start), s.Clock.Duration(v.duration())
	text := s.whatHappened(v.candidate, v.sleep)
	switch {
	case v.from.Nature != tables.Sleep:
	case v.kind == Hung:
		text = fmt.Sprintf("%s hung%s for %s", who, s.place(v.sleep), took)
	case v.kind == Stopped:
		text = fmt.Sprintf("%s was stopped for %s", who, took)
	case v.duration() > v.in.Value:
		text = fmt.Sprintf("%s was blocked for %s", who, took)
	}
	var asides []string
	if v.isOpen && v.kind != Hung && v.kind != Stopped {
		asides = append(asides, "it never finished")
	}
	// Where the loss is the habit, saying so would only confuse.
	if usual := v.habit.median; usual > 0 && usual < v.duration()/2 && v.kind != Throttled && !v.Overdue {
		asides = append(asides, s.usually()+s.Clock.Duration(usual))
	}
	switch {
	case v.from.Seen && v.duration() <= v.deadline:
		asides = append(asides, "it was shown late")
	case v.isStated || v.from.Seen:
		asides = append(asides, "its deadline is "+s.Clock.Duration(v.deadline))
	case v.beat.Period > 0 && (v.from.AreCycles || v.from.Nature == tables.Sleep || len(asides) == 0 && v.from.Nature == tables.Delay):
		asides = append(asides, "it runs every "+s.Clock.Duration(v.beat.Period))
	}
	if len(asides) > 0 {
		text += " (" + strings.Join(asides, "; ") + ")"
	}
	return text
}

// place says where a thread slept, with a space before it.
func (s *search) place(sleep kernel.Stretch) string {
	if sleep.Duration() == 0 {
		return ""
	}
	call := s.Schedule.Syscalls.SleptIn(sleep)
	reason, hasReason := s.Schedule.BlockedReasonOf(sleep)
	switch {
	case call.Purpose == kernel.ForLock && call.IsFutex():
		return " on a lock"
	case call.Purpose == kernel.ForLock:
		return " on a file lock (" + call.Name + s.OnFile(sleep) + ")"
	case hasReason && reason.Function != "":
		return " in " + reason.Function + " (state D)"
	case call.Name != "" && sleep.State == kernel.Blocked:
		return " in " + call.Name + s.OnFile(sleep) + " (state D)"
	case call.Name != "":
		return " in " + call.Name + s.OnFile(sleep)
	case sleep.State == kernel.Blocked:
		return " in state D"
	}
	return ""
}

func (s *search) repeatsText(in *incident) string {
	count, lost := s.repeats(in)
	if count == 1 || in.head.kind == Hung {
		return ""
	}
	times := units.Count(count) + " times"
	if count == 2 {
		times = "twice"
	}
	switch has := func(test func(*verdict) bool) bool { return slices.ContainsFunc(in.head.occurrences, test) }; {
	case has(func(v *verdict) bool { return v.standsFor > 1 }):
		times = "about " + times
	case has(func(v *verdict) bool { return v.hasMore }):
		times = "at least " + times
	}
	return happened(s.Clock, times, in.head.period(), lost)
}

func happened(clock units.Clock, times string, period, lost int64) string {
	if period > 0 {
		return fmt.Sprintf("This happened %s, every %s.", times, clock.Duration(period))
	}
	return fmt.Sprintf("This happened %s, and cost %s in all.", times, clock.Duration(lost))
}

// othersText names the other victims, by their pools.
func (s *search) othersText(in *incident) string {
	const mostNamed = 3
	type pool struct {
		name    string
		threads int
	}
	var pools []*pool
	head := in.head.worst
	byFamily, seen := map[string]*pool{}, map[int]bool{}
	for _, thread := range head.parties() {
		seen[int(thread)] = head.kind != Hung || thread == head.thread || thread == head.culprit.Thread
	}
	for _, y := range in.symptoms {
		thread := y.worst.thread
		if seen[int(thread)] || y.worst.role != kernel.Program {
			continue
		}
		seen[int(thread)] = true
		name := s.party(thread, math.MaxInt64).Name
		if byFamily[kernel.Family(name)] == nil {
			byFamily[kernel.Family(name)] = &pool{name: name}
			pools = append(pools, byFamily[kernel.Family(name)])
		}
		byFamily[kernel.Family(name)].threads++
	}
	var names []string
	for _, p := range pools {
		switch {
		case kernel.Family(p.name) == kernel.Family(s.lastName(head.thread)):
			names = append(names, units.Plural(p.threads, "other thread")+" like it")
		case p.threads > 1:
			names = append(names, fmt.Sprintf("%s threads like %s", units.Count(p.threads), p.name))
		default:
			names = append(names, p.name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	if len(names) > mostNamed {
		names = append(names[:mostNamed-1], fmt.Sprintf("%d more", len(names)-mostNamed+1))
	}
	if s.Trace.Window().IsPart() {
		return "Around then it also affected " + units.List(names) + "."
	}
	return "It also affected " + units.List(names) + "."
}

// waiterName calls the thread that met the cause "it", if that is the victim.
func (s *search) waiterName(v *verdict) string {
	if cause := v.cause.longest; cause.Thread != v.thread {
		return "the thread " + s.party(cause.Thread, cause.Stop).Name
	}
	return "it"
}

// asSentence takes a clause that starts with a word of ours.
func asSentence(clause string) string { return strings.ToUpper(clause[:1]) + clause[1:] + "." }
