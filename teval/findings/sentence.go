package findings

import (
	"fmt"
	"slices"
	"strings"

	"tracetui/internal/units"
	"tracetui/teval/kernel"
)

// sentence gives the victim, the loss, the habit and the cause; then repeats, other victims, and what would settle it.
func (s *search) sentence(in *incident) string {
	v := in.worst
	parts := []string{s.lossText(v) + ": " + v.cause + ".", s.repeatsText(in), othersText(in), in.change, v.advice}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

func (s *search) lossText(v *verdict) string {
	who := s.title(Party{v.victim.name, v.victim.thread}, v.start)
	took := s.Clock.Duration(v.duration())
	usually := ""
	// Where the loss is the habit, saying so would only confuse.
	if v.usual > 0 && v.usual < v.duration()/2 && v.kind != Throttled {
		usually = " (usually " + s.Clock.Duration(v.usual) + ")"
	}
	switch v.form {
	case awaitedCPU:
		return fmt.Sprintf("%s waited %s to run%s", who, took, usually)
	case preempted, noiseSample:
		return fmt.Sprintf("%s was kept off its CPU for %s%s", who, took, usually)
	case slept:
		return fmt.Sprintf("%s was blocked%s for %s%s%s", who, s.placeOf(v), took, usually, s.cyclesText(v))
	case stuck:
		return fmt.Sprintf("%s hung%s for %s%s", who, s.placeOf(v), took, s.cyclesText(v))
	case ranLong:
		return fmt.Sprintf("%s needed %s for one run%s", who, took, usually)
	case timerLate, timerlatSample:
		return fmt.Sprintf("%s woke %s late%s", who, took, usually)
	case stalled:
		return fmt.Sprintf("%s stalled in %s for %s", who, v.subject, took)
	case spanLong:
		return fmt.Sprintf("%s spent %s in %s%s", who, took, quoted(v.subject), usually)
	case spanOpen:
		return fmt.Sprintf("%s hung in %s for %s%s", who, quoted(v.subject), took, usually)
	case requestLong:
		return fmt.Sprintf("%s's %s on disk %s took %s%s", v.victim.name, requestName(v.op), v.subject, took, usually)
	}
	return fmt.Sprintf("%s's %s on disk %s hung for %s%s", v.victim.name, requestName(v.op), v.subject, took, usually)
}

func quoted(name string) string { return `"` + name + `"` }

func requestName(op string) string {
	if op == "other" {
		return "request"
	}
	return op
}

func (s *search) placeOf(v *verdict) string {
	sleep := s.longestSleep(v.victim.thread, v.symptom)
	return place(sleep, s.calls.sleptIn(sleep))
}

// place says where a thread slept, with a space before it.
func place(sleep kernel.Stretch, call sleepCall) string {
	switch {
	case call.isLock:
		return " on a lock"
	case call.name != "" && sleep.State == kernel.Blocked:
		return " in " + call.name + " (state D)"
	case call.name != "":
		return " in " + call.name
	case sleep.State == kernel.Blocked:
		return " in state D"
	}
	return ""
}

func (s *search) cyclesText(v *verdict) string {
	if v.victim.period == 0 || v.usual > 0 {
		return ""
	}
	return " (it usually runs every " + s.Clock.Duration(v.victim.period) + ")"
}

func (s *search) repeatsText(in *incident) string {
	if len(in.occurrences) == 1 {
		return ""
	}
	times := units.Count(len(in.occurrences)) + " times"
	if len(in.occurrences) == 2 {
		times = "twice"
	}
	if in.worst.partial {
		times = "at least " + times
	}
	if period := in.period(); period > 0 {
		return fmt.Sprintf("This happened %s, every %s.", times, s.Clock.Duration(period))
	}
	return fmt.Sprintf("This happened %s, and cost %s in all.", times, s.Clock.Duration(in.lost()))
}

func othersText(in *incident) string {
	const mostNamed = 3
	var names []string
	for _, v := range in.others {
		name := v.name
		if name == in.worst.victim.name {
			name = "other " + name + " threads"
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	if len(names) > mostNamed {
		names = append(names[:mostNamed-1], "others")
	}
	return "It also affected " + list(names) + "."
}

// list writes "a", "a and b" or "a, b and c".
func list(names []string) string {
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

func cpuName(cpu int) string {
	if cpu < 0 {
		return "its CPU"
	}
	return fmt.Sprintf("CPU %d", cpu)
}

// percent is rounded down, so that 100% means all.
func percent(part, whole int64) string {
	if part >= whole {
		return "100%"
	}
	return fmt.Sprintf("%d%%", min(99, int(100*float64(part)/float64(whole))))
}
