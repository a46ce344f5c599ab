package findings

import (
	"slices"

	"tracetui/model"
	"tracetui/teval/kernel"
)

// A stay is a thread's time in one state. A wait that moves to another CPU is still one stay.
type stay struct {
	start, stop int64
	span        int32 // its first
	state       kernel.State
}

func (s stay) duration() int64 { return s.stop - s.start }

const (
	// batchSpans is how many spans are read at once. Most threads have fewer, and are read only once.
	batchSpans = 4096
	// The habits of a busier thread come from this many stretches of its life, of sampleSpans each.
	sampleStretches = 8
	sampleSpans     = batchSpans / sampleStretches
	// leastBeats is how many cycles show that a thread is periodic.
	leastBeats = 12
)

// A surveyor looks at one thread after another, and reuses its memory.
type surveyor struct {
	*search
	stays                                         []stay
	waitTimes, runTimes, blockTimes, beats, spare []int64
	// sleeps holds a sleep for each beat: the one that ends it.
	sleeps   []stay
	symptoms []symptom
	kinships map[string]kinship
	current  victim
	waits    habit // of the current thread, once learnt
}

func (s *search) newSurveyor() *surveyor { return &surveyor{search: s, kinships: map[string]kinship{}} }

// read fills stays from some spans, and returns the span to go on from.
func (s *surveyor) read(history kernel.History, from, count int) int {
	s.stays = s.stays[:0]
	start, _ := history.Start(from)
	i, spans := from, history.Len()
	for ; i < spans; i++ {
		state, _ := history.State(i)
		stop, _ := history.Start(i + 1)
		last := len(s.stays) - 1
		switch {
		case last >= 0 && state.WaitsForCPU() && s.stays[last].state.WaitsForCPU():
			s.stays[last].stop = stop
		case i-from >= count:
			return i
		default:
			s.stays = append(s.stays, stay{start, stop, int32(i), state})
		}
		start = stop
	}
	return i
}

// profile learns a thread's habits, but for that of its waits. If it has no more than batchSpans, stays then holds them all.
func (s *surveyor) profile(thread model.Thread) victim {
	v := victim{thread: thread, name: s.Trace.Name(thread, s.Trace.Len()), priority: defaultPriority}
	v.kinship = s.kinshipOf(v.name)
	history := s.Schedule.History(thread)
	spans := history.Len()
	if spans == 0 {
		return v
	}
	s.waitTimes, s.runTimes, s.blockTimes, s.beats, s.sleeps = s.waitTimes[:0], s.runTimes[:0], s.blockTimes[:0], s.beats[:0], s.sleeps[:0]
	if spans <= batchSpans {
		s.read(history, 0, spans)
		s.measure()
	} else {
		for stretch := range sampleStretches {
			s.read(history, spans/sampleStretches*stretch, sampleSpans)
			s.measure()
		}
	}
	v.priority = s.usualPriority(thread, history)
	if v.role == application && len(s.beats) >= leastBeats {
		s.findBeat(&v)
	}
	if v.hasDeadlines() {
		v.runs, v.blocks = habitOf(s.runTimes), habitOf(s.blockTimes)
	} else {
		// How long it runs is no harm to a thread without deadlines.
		v.runs, v.blocks = habit{count: len(s.runTimes)}, roughHabitOf(s.blockTimes)
	}
	return v
}

// usualWaits is the habit of the current thread's waits for a CPU. Most threads never wait so long that it matters.
func (s *surveyor) usualWaits() habit {
	switch {
	case s.waits.count > 0:
	case s.current.hasDeadlines():
		s.waits = habitOf(s.waitTimes)
	default:
		s.waits = roughHabitOf(s.waitTimes)
	}
	return s.waits
}

// usualPriority is that of the middle of a thread's life: it takes it soon after it starts, and may give it up before it ends.
func (s *surveyor) usualPriority(thread model.Thread, history kernel.History) int64 {
	const nearby = 3
	middle := history.Len() / 2
	for i := middle; i < min(middle+nearby, history.Len()); i++ {
		if i == 0 || !history.EndsInSwitch(i-1) {
			continue
		}
		if _, row := history.Start(i); row >= 0 {
			if priority, known := s.leavingPriority.Int(s.Trace.Event(int(row))); known {
				return priority
			}
		}
	}
	ts, _ := history.Start(middle)
	return s.priority(thread, ts)
}

// kinshipOf remembers what each name says, as many threads share a few.
func (s *surveyor) kinshipOf(name string) kinship {
	k, known := s.kinships[name]
	if !known {
		k = kinship{roleOf(name), family(name)}
		s.kinships[name] = k
	}
	return k
}

// measure adds the stays that were last read to the samples.
func (s *surveyor) measure() {
	var woke, ran int64
	awake := false
	for _, at := range s.stays {
		switch {
		case at.state == kernel.Running:
			ran += at.duration()
		case at.state.WaitsForCPU():
			s.waitTimes = append(s.waitTimes, at.duration())
		case at.state.Asleep():
			if at.state == kernel.Blocked {
				s.blockTimes = append(s.blockTimes, at.duration())
			}
			if awake {
				s.runTimes = append(s.runTimes, ran)
				s.beats = append(s.beats, at.stop-woke)
				s.sleeps = append(s.sleeps, at)
			}
			woke, ran, awake = at.stop, 0, true
		default:
			awake = false
		}
	}
}

// onBeat reports whether the time between two wakeups is about a period.
func onBeat(interval, period int64) bool {
	return interval >= period-period/8 && interval <= period+period/8
}

// findBeat gives a period to a thread that spends most of its time in cycles of one length.
// It goes by time and not by count, so that a thread which works in bursts has none.
func (s *surveyor) findBeat(v *victim) {
	s.spare = append(s.spare[:0], s.beats...)
	period := roughHabitOf(s.spare).median
	longest := slices.Max(s.beats)
	var total, regular int64
	for _, beat := range s.beats {
		total += beat
		if onBeat(beat, period) {
			regular += beat
		}
	}
	// The longest cycle may be the fault itself.
	if period == 0 || regular < (total-longest)/3*2 {
		return
	}
	s.findPacemaker(v, period)
	// Two threads that pass work back and forth keep a beat too, but they have no deadline.
	if v.timed || v.isRealTime() {
		v.period = period
	}
}

// findPacemaker asks a few regular cycles what ended them.
func (s *surveyor) findPacemaker(v *victim, period int64) {
	const asked = 5
	timed, seen := 0, 0
	for i := len(s.beats) / 3; i < len(s.beats) && seen < asked; i++ {
		if !onBeat(s.beats[i], period) {
			continue
		}
		seen++
		sleep := s.Schedule.Stretch(v.thread, int(s.sleeps[i].span))
		waker, woken := s.Schedule.WakerOf(sleep)
		if woken && waker.Thread == model.NoThread && sleep.State == kernel.Sleeping {
			timed++
			v.usualCall = s.calls.sleptIn(sleep).name
		}
	}
	v.timed = timed > asked/2
}
