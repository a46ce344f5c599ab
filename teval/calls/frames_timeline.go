package calls

// Since Android 12, SurfaceFlinger tells of each frame that it has shown: when it was expected to be drawn, when it was, and whose fault a delay was.

import (
	"strconv"
	"strings"

	"tracetui/model"
	"tracetui/teval/scan"
)

// TimelineEvents returns the types that start and stop the frames of a frame timeline, or nil if the trace has none.
func (c *Calls) TimelineEvents() (starts, stops []*model.Type) {
	if starts = scan.Types(c.trace, "frame_timeline:actual_surface_frame"); starts == nil {
		return nil, nil
	}
	return starts, scan.Types(c.trace, "frame_timeline:frame_end")
}

// A frameID is a process and the token of a vsync, which the app also puts in the names of its spans.
type frameID struct {
	process int
	token   int64
}

func number(e model.Event, field string) int64 {
	value, _ := e.Type().Field(field).Int(e)
	return value
}

func idOfFrame(start model.Event) frameID { return frameID{start.PID(), number(start, "token")} }

// timelineFrames pairs ends by their cookie, which is never used again. A frame is written only once it is over, so one with no end has lost it.
func (c *Calls) timelineFrames(starts, stops []*model.Type) *Frames {
	const appDeadlineMissed = 64
	ends := map[int64]model.Event{}
	for e := range c.trace.EventsOf(stops, 0, c.trace.Len()) {
		ends[number(e, "cookie")] = e
	}
	expected := map[frameID]model.Event{}
	for e := range c.trace.EventsOf(scan.Types(c.trace, "frame_timeline:expected_surface_frame"), 0, c.trace.Len()) {
		expected[idOfFrame(e)] = e
	}
	frames, draws := &Frames{}, c.drawsByID()
	for start := range c.trace.EventsOf(starts, 0, c.trace.Len()) {
		stop, ended := ends[number(start, "cookie")]
		if !ended || stop.Row() < start.Row() {
			frames.Dropped++
			continue
		}
		f := Frame{
			Start: start.Time(), Stop: stop.Time(), StartRow: int32(start.Row()), StopRow: int32(stop.Row()), Thread: start.Thread(),
			Due: start.Time(), Late: number(start, "jank_type")&appDeadlineMissed != 0,
		}
		if due, found := expected[idOfFrame(start)]; found {
			f.Due = due.Time()
			if deadline, found := ends[number(due, "cookie")]; found {
				f.Deadline = max(deadline.Time()-f.Due, 0)
			}
		}
		// The UI thread goes on once the render thread has the frame, so it tells nothing of a draw that was slow.
		if draw := draws[idOfFrame(start)]; draw != nil && draw.Stop-draw.Start > draw.Start-f.Due {
			f.Thread = draw.Thread
		}
		frames.Whole = append(frames.Whole, f)
	}
	return frames
}

func (c *Calls) drawsByID() map[frameID]*Call {
	byID := map[frameID]*Call{}
	_, draws := c.frameSpans(c.Spans.Get())
	for process, spans := range draws {
		for _, draw := range spans {
			if token, err := strconv.ParseInt(strings.TrimPrefix(draw.Name, "DrawFrames "), 10, 64); err == nil {
				byID[frameID{process, token}] = draw
			}
		}
	}
	return byID
}
