package account

import (
	"fmt"

	"tracetui/teval/kernel"
)

// splitBinderCall gives a sleep to the thread that served its call. With no wakeups, the time after the reply stays unknown.
func (w *Walker) splitBinderCall(part kernel.Stretch, reply kernel.Origin, yield func(Stretch) bool) bool {
	served := Stretch{Stretch: part, Kind: ForThread, Cause: reply.Name, By: reply.Thread}
	if w.Schedule.Wakes != nil {
		return yield(served)
	}
	served.Stretch = part.Within(part.Start, max(w.Trace.Event(reply.Row).Time(), part.Start))
	part.Start, part.State = served.Stop, kernel.Unknown
	return yield(served) && yield(Stretch{Stretch: part, Cause: lacksWakeups})
}

// blockedIn names a sleep in D by its sched_blocked_reason, or gives "".
func (w *Walker) blockedIn(s Stretch) string {
	if s.State != kernel.Blocked {
		return ""
	}
	reason, _ := w.Schedule.BlockedReasonOf(s.Stretch)
	return reason.String()
}

// waitNotes say what the waits were that take a tenth of a path or more, as its rows have only what others did meanwhile.
func (p *Path) waitNotes() (notes []string) {
	const shareWorthTelling, mostNotes = 10, 4
	w := p.walker
	for _, wait := range p.Waits {
		sleep := wait.Sleep
		if sleep.Duration() < (p.Subject.Stop-p.Subject.Start)/shareWorthTelling || len(notes) == mostNotes {
			continue
		}
		name, time := w.NameAt(sleep.Thread, sleep.Stop), w.Clock.Duration(sleep.Duration())
		if reply, found := w.Schedule.BinderReply(sleep.Stretch); found {
			notes = append(notes, fmt.Sprintf("%s waited %s until %s", name, time, reply))
		} else if function := w.blockedIn(sleep); function != "" {
			notes = append(notes, fmt.Sprintf("%s was blocked %s in %s", name, time, function))
		}
	}
	return notes
}
