package findings

import (
	"slices"
	"strconv"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/tables"
)

// A victim is what is known of a thread's needs.
type victim struct {
	role kernel.Role
	beat tables.Beat
	// stated is the deadline that the user gave it, or 0.
	stated int64
	// mayBeRealTime spares looking up the priority for every short wait of every other thread.
	mayBeRealTime bool
	isLeftOut     bool
}

func (s *search) meetVictims() error {
	beats, err := s.Beats(s.ctx)
	if err != nil {
		return err
	}
	s.victims = make([]victim, s.Trace.Threads())
	for thread := range model.Thread(len(s.victims)) {
		name := s.lastName(thread)
		s.victims[thread] = victim{
			role: kernel.RoleOf(name), beat: beats.Of(thread), stated: s.Deadlines[name],
			mayBeRealTime: s.wasSeenRealTime(thread),
			isLeftOut:     s.Threads != nil || !s.Schedule.IsTask(thread) || s.Schedule.System.IsRecorder(thread),
		}
	}
	for thread := range slices.Values(s.Threads) {
		s.victims[thread].isLeftOut = false
	}
	return nil
}

// wasSeenRealTime looks at a thread's end, and at more moments the longer its history is.
func (s *search) wasSeenRealTime(thread model.Thread) bool {
	count := s.Schedule.StretchCount(thread)
	for i := count - 1; i >= 0; i -= max(count/looks, looks) {
		if s.Schedule.PriorityOr(thread, s.Schedule.Stretch(thread, i).Start, kernel.DefaultPriority) < kernel.FirstNormalPriority {
			return true
		}
	}
	return false
}

func (s *search) lastName(thread model.Thread) string { return s.Trace.Name(thread, s.Trace.Len()) }

// priority is a thread's own, and not one that it inherited for a moment.
func (s *search) priority(thread model.Thread, ts int64) int64 {
	if boost, boosted := s.Schedule.BoostAt(thread, ts); boosted {
		ts = boost.Start - 1
	}
	return s.Schedule.PriorityOr(thread, ts, kernel.DefaultPriority)
}

// bears is the least loss that harms a thread at some priority, in the instances of a table.
func (v *victim) bears(priority int64, judging *tables.Judging) int64 {
	period, bears := v.beat.Period, noticeable
	switch {
	case judging.Probes && judging.Patient:
		return realTimeBears
	case judging.Probes:
		return leastLoss
	case priority < kernel.FirstNormalPriority && period > 0:
		bears = min(max(period/periodShare, leastLoss), markedBears)
	case priority < kernel.FirstNormalPriority:
		bears = realTimeBears
	case judging.Marked:
		bears = markedBears
	case period > 0:
		// The fair scheduler may keep any thread waiting for a slice or two.
		bears = min(max(period, 2*markedBears), noticeable)
	}
	if v.role != kernel.Program || priority > kernel.DefaultPriority {
		// These are meant to wait.
		bears *= 2 * patience
	}
	return bears
}

// leastBears is the least that bears can be for a thread at any time.
func (v *victim) leastBears(judging *tables.Judging) int64 {
	if v.mayBeRealTime {
		return v.bears(0, judging)
	}
	return v.bears(kernel.DefaultPriority, judging)
}

// party names a thread as it was called until a time, and makes up for a name that the kernel did not keep.
func (s *search) party(thread model.Thread, ts int64) Party {
	name := s.NameAt(thread, ts)
	if name == "" || name == "<...>" {
		name = "thread " + strconv.Itoa(s.Trace.PID(thread))
	}
	return Party{name, thread}
}

func (s *search) title(p Party, ts int64) string { return s.Title(p.Thread, p.Name, ts) }
