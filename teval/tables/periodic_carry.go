package tables

// A window of a file may have too few of a thread's cycles to show its beat, above all if the
// thread is stalled in it. So each goes on from where the last was when this one's events began.
// For a beat that is too slow for any one window, the sleeps of several add up.

import (
	"math"
	"slices"
	"strings"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

type carriedBeat struct {
	Beat
	cutting
	// startEvent is the time of the current cycle's startRow.
	startEvent int64
}

// pause copies its texts, as they may be part of the trace's memory.
func (c *cycleCutter) pause() *carriedBeat {
	next := &carriedBeat{c.Beat, c.cutting, c.Trace.Event(int(c.current.startRow)).Time()}
	next.waker, next.call.name = strings.Clone(c.waker), strings.Clone(c.call.name)
	return next
}

// resume takes up the thread's earlier beat, unless it has another now. It returns the time before which its stretches are cut already.
func (c *cycleCutter) resume() int64 {
	earlier := c.earlier.beats[c.Trace.PID(c.thread)]
	if earlier == nil || !c.livedEarlier(c.thread) || c.Period > 0 && distance(c.Period, earlier.Period) > earlier.Period/beatTolerance {
		return math.MinInt64
	}
	c.Beat, c.cutting = earlier.Beat, earlier.cutting
	c.current.startRow = int32(max(min(c.Trace.Search(earlier.startEvent), c.Trace.CarriedRows()-1), 0))
	if c.current.stopRow != query.NoRow {
		// It ended before this window's events, so any row before those will do.
		c.current.stopRow = c.current.startRow
	}
	return c.Trace.Window().From
}

// livedEarlier tells a thread from one that only has the same pid.
func (s *Source) livedEarlier(thread model.Thread) bool {
	born, _ := s.Schedule.Life(thread)
	return born < s.Trace.Window().From
}

func (s *Source) earlierSleeps(thread model.Thread) []*wokenSleep {
	if sleeps := s.earlier.sleeps[s.Trace.PID(thread)]; sleeps != nil && s.livedEarlier(thread) {
		return sleeps
	}
	return nil
}

// withEarlierSleeps is sampleSleeps. The earlier ones lead up to its first batch.
func (s *Source) withEarlierSleeps(thread model.Thread) []*wokenSleep {
	isEarlier := func(sleep *wokenSleep) bool { return sleep.Stop < s.Trace.Window().From }
	return slices.Concat(s.earlierSleeps(thread), slices.DeleteFunc(s.sampleSleeps(thread), isEarlier))
}

func (s *Source) callOf(sleep *wokenSleep) restCall {
	if sleep.Thread == model.NoThread {
		return sleep.call
	}
	return s.restCallOf(sleep.Stretch)
}

// sleepsToCarry copies the latest sleeps of a living thread that has few.
func (s *Source) sleepsToCarry(thread model.Thread) (sleeps []*wokenSleep) {
	const most = 64
	if _, died := s.Schedule.Life(thread); died < s.nextWindow || s.Schedule.StretchCount(thread) > stretchesInBatch {
		return nil
	}
	for _, sleep := range s.withEarlierSleeps(thread) {
		if call := s.callOf(sleep); sleep.Stop < s.nextWindow {
			call.name = strings.Clone(call.name)
			sleeps = append(sleeps, &wokenSleep{kernel.Stretch{Start: sleep.Start, Stop: sleep.Stop}, strings.Clone(sleep.waker), sleep.byInterrupt, 0, call})
		}
	}
	return sleeps[max(len(sleeps)-most, 0):]
}
