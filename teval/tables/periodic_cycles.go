package tables

import (
	"context"
	"math"

	"tracetui/internal/chunked"
	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
)

// A cycle is one instance of the periodic table.
type cycle struct {
	start int64
	// expected is before start if the thread slept through the time of its beat, and no timer tells why.
	expected int64
	// latency is from start until the thread had a CPU.
	latency           int64
	startRow, stopRow int32
	// missed counts the beats between this cycle and the next.
	missed int32
}

// A beating is a thread's beat, and its cycles.
type beating struct {
	Beat
	thread       model.Thread
	cycles       chunked.List[cycle]
	leastLatency int64
	// unfinishedRow begins a last cycle that never ended, and dropped counts those in which events were lost.
	unfinishedRow int32
	dropped       int
}

// A cycleCutter goes through a thread's stretches. The cycle in hand has a stopRow once the thread has begun to rest.
type cycleCutter struct {
	*Source
	*beating
	cutting
	// lastSleep is the one before that in hand.
	lastSleep kernel.Stretch
}

// A cutting is how far a cycleCutter has come.
type cutting struct {
	current cycle
	inCycle bool
	// earliest is the first time at which the next beat can come.
	earliest int64
	// breaks counts the cycles after which beats were missed.
	count, breaks, missed, longestBreak int64
}

// followBeat returns nil for a thread that keeps no beat, or only in bursts. It also returns what the file's next window needs to go on.
func (s *Source) followBeat(ctx context.Context, thread model.Thread) (_ *beating, next *carriedBeat) {
	b := &beating{Beat: s.beatOf(thread), thread: thread, leastLatency: math.MaxInt64, unfinishedRow: query.NoRow}
	c := cycleCutter{Source: s, beating: b, cutting: cutting{earliest: math.MinInt64}}
	from := c.resume()
	if b.Period == 0 {
		return nil, nil
	}
	history := s.Schedule.History(thread)
	for i := 0; i < history.Len() && ctx.Err() == nil; i++ {
		stop, _ := history.Start(i + 1)
		if next == nil && stop >= s.nextWindow {
			next = c.pause()
		}
		switch state, _ := history.State(i); {
		case stop < from:
		case state.Asleep():
			c.sleep(s.Schedule.Stretch(thread, i), i)
		case state == kernel.Unknown:
			if c.inCycle && !c.isResting() {
				b.dropped++
			}
			c.finish()
		}
	}
	if c.inCycle && !c.isResting() {
		b.unfinishedRow = c.current.startRow
	}
	c.finish()
	if c.count >= steadyCycles {
		// One long break may be a fault.
		c.missed -= c.longestBreak
	}
	if c.count < leastBeats || c.missed > c.count {
		return nil, next
	}
	b.IsSteady = c.count >= steadyCycles && c.breaks <= c.count/breakShare
	return b, next
}

func (c *cycleCutter) isResting() bool { return c.current.stopRow != query.NoRow }

// finish keeps the cycle in hand, if it came to an end.
func (c *cycleCutter) finish() {
	if c.inCycle && c.isResting() {
		c.count++
		c.cycles.Append(c.current)
		c.leastLatency = min(c.leastLatency, c.current.latency)
	}
	c.inCycle = false
}

func (c *cycleCutter) sleep(sleep kernel.Stretch, index int) {
	c.noteWorkThroughBeat(sleep)
	waker, woken := c.Schedule.WakerOf(sleep)
	inBeatsCall := c.IsSleepForBeat(c.Beat, sleep)
	// Without flags, the waker may be only the thread that a timer's interrupt landed on. Then the time tells more.
	isPunctual := c.inCycle && distance(sleep.Stop, c.current.start+c.Period) <= c.Period/(beatTolerance*beatTolerance)
	isBeat := woken && inBeatsCall && sleep.Stop >= c.earliest && (c.waker == "" || wakerFamily(waker) == c.waker || isPunctual)
	missesBeat := woken && sleep.Stop > c.current.start+c.Period+c.Period/beatTolerance
	switch {
	case isBeat, inBeatsCall && (c.call.name != "" || !woken):
		c.beginRest(sleep)
	case missesBeat:
		// If it seemed to be resting, it was not.
		c.current.stopRow = query.NoRow
	case inBeatsCall && !c.Schedule.IsAtWork(waker.Thread, sleep.Start):
		// Nothing tells what this sleep was for. It is a rest that other work broke, unless its waker had something in hand already.
		c.beginRest(sleep)
	}
	if isBeat {
		c.begin(sleep, waker, index)
	}
}

// noteWorkThroughBeat makes a cycle of other work that broke a rest, and kept the thread awake for a whole period after its beat was due.
func (c *cycleCutter) noteWorkThroughBeat(sleep kernel.Stretch) {
	last, due := c.lastSleep, c.current.start+c.Period
	c.lastSleep = sleep
	if c.inCycle && c.isResting() && last.Stop <= due && last.StopRow != query.NoRow && sleep.Start > due+c.Period {
		latency := c.current.latency
		c.finish()
		c.current, c.inCycle = cycle{start: due, expected: due, latency: latency, startRow: int32(last.StopRow), stopRow: query.NoRow}, true
	}
}

func (c *cycleCutter) beginRest(sleep kernel.Stretch) {
	if !c.isResting() {
		c.current.stopRow = int32(sleep.StartRow)
	}
}

func (c *cycleCutter) begin(sleep kernel.Stretch, waker kernel.Waker, index int) {
	next := cycle{start: sleep.Stop, expected: sleep.Stop, startRow: int32(sleep.StopRow), stopRow: query.NoRow}
	onGrid := sleep.Stop
	expiry, found := c.Delays.Timers.At(waker.TimerRow)
	switch {
	case waker.Timer != "" && found && expiry.Timed && expiry.Owner == c.thread:
		// A timer that fires within its slack is due when it fires.
		if expiry.Late > 0 && expiry.Due > sleep.Start && expiry.Due < sleep.Stop {
			next.start, next.expected, next.startRow, onGrid = expiry.Due, expiry.Due, expiry.Row, expiry.Due
		}
		if c.inCycle && c.call.until && expiry.Asked-c.current.start > 2*c.Period {
			// The time that it asked for may have moved with its clock.
			next.expected = max(c.current.start+c.Period, sleep.Start)
		}
	case c.inCycle:
		next.expected, onGrid = c.expectation(sleep)
	}
	next.latency = c.arrival(index) - next.start
	if c.inCycle {
		beats := (next.start - c.current.start + c.Period/2) / c.Period
		c.current.missed = int32(min(max(beats-1, 0), math.MaxInt32))
		missed := int64(c.current.missed)
		c.breaks, c.missed, c.longestBreak = c.breaks+min(missed, 1), c.missed+missed, max(c.longestBreak, missed)
	}
	c.finish()
	c.current, c.inCycle, c.earliest = next, true, onGrid+c.Period*3/4
}

// expectation says when a sleep should have ended, and gives the last time of the beat that it reached.
func (c *cycleCutter) expectation(sleep kernel.Stretch) (expected, onGrid int64) {
	tolerance := c.Period / beatTolerance
	// The first holds for a thread that sleeps until a time, and the second for one that sleeps for some time.
	expected = max(c.current.start+c.Period, sleep.Start+c.rest)
	if sleep.Stop <= expected+tolerance {
		return sleep.Stop, sleep.Stop
	}
	offGrid := (sleep.Stop - c.current.start + tolerance) % c.Period
	if c.ByInterrupt && offGrid <= 2*tolerance {
		// A timer that is held up does not come just on a later beat, so the thread left some out by choice.
		return sleep.Stop, sleep.Stop
	}
	return expected, sleep.Stop + tolerance - offGrid
}

// arrival returns when the wait for a CPU that follows a sleep ended.
func (c *cycleCutter) arrival(sleep int) int64 {
	history := c.Schedule.History(c.thread)
	i := sleep + 1
	for ; i < history.Len(); i++ {
		if state, _ := history.State(i); !state.WaitsForCPU() {
			break
		}
	}
	ts, _ := history.Start(i)
	return ts
}
