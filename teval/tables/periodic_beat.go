package tables

// A thread's beat is found in a sample of its sleeps. Not all of them are for the beat: it may also
// wait for an answer, or be given other work. So the sleeps that each waker ends are tried in turn.

import (
	"cmp"
	"slices"

	"tracetui/model"
	"tracetui/teval/kernel"
)

const (
	// shortestPeriod, in nanoseconds, leaves out threads that merely hand work back and forth.
	shortestPeriod = 100_000
	// leastBeats is how many intervals of one length make a beat.
	leastBeats = 6
	// A steady beat has steadyCycles, and no more than one in breakShare is followed by a break.
	steadyCycles, breakShare = 32, 8
	// An interval is on the beat if it is within a period divided by this.
	beatTolerance = 8
	// stretchesInBatch is how many in a row a sample takes.
	stretchesInBatch = 192
)

// A Beat is how a thread is woken at regular times.
type Beat struct {
	Period int64
	// ByInterrupt is set if a timer or a device gives the beat, and not the work of another thread.
	ByInterrupt bool
	// IsSteady is set if it has many cycles, and few breaks. Other threads tick only while they have something to do.
	IsSteady bool

	// waker is the family of whoever ends the sleeps for the beat, or "" for anybody.
	waker string
	call  restCall
	// rest is the longest of those sleeps that kept to the beat.
	rest int64
}

// A restCall tells the system calls that a thread sleeps in apart. It is zero if they were not recorded.
type restCall struct {
	name    string
	purpose kernel.Purpose
	until   bool
}

func (s *Source) restCallOf(sleep kernel.Stretch) restCall {
	call := s.Schedule.Syscalls.SleptIn(sleep)
	return restCall{call.Name, call.Purpose, call.Until}
}

// IsSleepForBeat reports whether a sleep is in the call in which its thread awaits its beat. Without system calls, any in state S may be.
func (s *Source) IsSleepForBeat(beat Beat, sleep kernel.Stretch) bool {
	return beat.Period > 0 && sleep.State == kernel.Sleeping && s.restCallOf(sleep) == beat.call
}

// A wokenSleep is one of a sample. Those of one batch follow each other.
type wokenSleep struct {
	kernel.Stretch
	waker       string
	byInterrupt bool
	batch       int
	// call is set, and the thread is not, if it is from an earlier window.
	call restCall
}

func wakerFamily(waker kernel.Waker) string {
	if waker.Timer != "" {
		// It is the same timer, whichever interrupt or thread happens to run it.
		return "timer"
	}
	return kernel.Family(waker.Name)
}

func (s *Source) sampleSleeps(thread model.Thread) (sample []*wokenSleep) {
	const batches = 4
	history := s.Schedule.History(thread)
	count := history.Len()
	for batch, i := 0, 0; batch < batches; batch++ {
		i = max(i, count/batches*batch)
		for end := min(i+stretchesInBatch, count); i < end; i++ {
			if state, _ := history.State(i); state != kernel.Sleeping {
				continue
			}
			sleep := s.Schedule.Stretch(thread, i)
			if waker, woken := s.Schedule.WakerOf(sleep); woken {
				sample = append(sample, &wokenSleep{sleep, wakerFamily(waker), waker.Thread == model.NoThread || waker.Timer != "", batch, restCall{}})
			}
		}
	}
	return sample
}

// beatOf returns the zero Beat for a thread that keeps none.
func (s *Source) beatOf(thread model.Thread) (best Beat) {
	const stretchesPerCycle = 3
	if !s.Schedule.IsTask(thread) || s.Schedule.StretchCount(thread) < leastBeats*stretchesPerCycle && s.earlierSleeps(thread) == nil {
		return best
	}
	sample := s.withEarlierSleeps(thread)
	bestRest := &wokenSleep{}
	for _, waker := range commonWakers(sample) {
		if waker == "" && best.Period > 0 {
			break
		}
		own := slices.DeleteFunc(slices.Clone(sample), func(sleep *wokenSleep) bool { return waker != "" && sleep.waker != waker })
		period, rests := regularAmong(own)
		if period == 0 {
			period, rests = regularAmong(longOnes(own))
		}
		if period == 0 {
			continue
		}
		slices.SortFunc(rests, func(x, y *wokenSleep) int { return cmp.Compare(x.Duration(), y.Duration()) })
		// An answer comes as regularly as the question, but the thread rests for longer than it waits for that.
		if usual := rests[len(rests)/2]; usual.Duration() > bestRest.Duration() {
			best = Beat{Period: period, ByInterrupt: usual.byInterrupt, waker: waker, rest: rests[len(rests)-1].Duration()}
			bestRest = usual
		}
	}
	if best.Period > 0 {
		best.call = s.callOf(bestRest)
	}
	if best.call.purpose == kernel.ForLock || best.call.purpose == kernel.ForRoom {
		// Whoever holds it up may be regular, but that is no beat of its own.
		return Beat{}
	}
	return best
}

// commonWakers lists those that end enough sleeps to give a beat, and then "" for all of them together.
func commonWakers(sample []*wokenSleep) (wakers []string) {
	counts := map[string]int{}
	for _, sleep := range sample {
		if counts[sleep.waker]++; counts[sleep.waker] == leastBeats+1 {
			wakers = append(wakers, sleep.waker)
		}
	}
	if len(counts) > 1 {
		wakers = append(wakers, "")
	}
	return wakers
}

// longOnes leaves out the naps that a thread takes inside its cycles.
func longOnes(sleeps []*wokenSleep) []*wokenSleep {
	if len(sleeps) == 0 {
		return nil
	}
	durations := make([]int64, len(sleeps))
	for i, sleep := range sleeps {
		durations[i] = sleep.Duration()
	}
	slices.Sort(durations)
	long := durations[len(durations)*9/10]
	return slices.DeleteFunc(sleeps, func(sleep *wokenSleep) bool { return sleep.Duration() < long/2 })
}

// regularAmong returns the time between the ends of some sleeps, and those that keep to it, if two thirds do.
func regularAmong(sleeps []*wokenSleep) (period int64, onBeat []*wokenSleep) {
	var intervals []int64
	var later []*wokenSleep
	for i := 1; i < len(sleeps); i++ {
		if sleeps[i].batch == sleeps[i-1].batch {
			intervals, later = append(intervals, sleeps[i].Stop-sleeps[i-1].Stop), append(later, sleeps[i])
		}
	}
	if len(intervals) < leastBeats {
		return 0, nil
	}
	median := slices.Sorted(slices.Values(intervals))[len(intervals)/2]
	var total int64
	for i, interval := range intervals {
		if distance(interval, median) <= median/beatTolerance {
			total, onBeat = total+interval, append(onBeat, later[i])
		}
	}
	if median < shortestPeriod || len(onBeat) < leastBeats || len(onBeat)*3 < len(intervals)*2 {
		return 0, nil
	}
	return total / int64(len(onBeat)), onBeat
}

func distance(x, y int64) int64 { return max(x-y, y-x) }
