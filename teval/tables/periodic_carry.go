package tables

// A window of a file may have too few of a thread's cycles to show its beat, above all if the
// thread is stalled in it. So each goes on from where the last was when this one's events began.

import (
	"math"
	"strings"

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
	earlier, from := c.earlier.beats[c.Trace.PID(c.thread)], c.Trace.Window().From
	if earlier == nil || c.Period > 0 && distance(c.Period, earlier.Period) > earlier.Period/beatTolerance {
		return math.MinInt64
	}
	if born, _ := c.Schedule.Life(c.thread); born >= from {
		// It only has the same pid.
		return math.MinInt64
	}
	c.Beat, c.cutting = earlier.Beat, earlier.cutting
	c.current.startRow = int32(max(min(c.Trace.Search(earlier.startEvent), c.Trace.CarriedRows()-1), 0))
	if c.current.stopRow != query.NoRow {
		// It ended before this window's events, so any row before those will do.
		c.current.stopRow = c.current.startRow
	}
	return from
}
