package calls

import (
	"slices"
	"sort"
	"strings"

	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/teval/scan"
)

// Family is a span's name less a number at its end, such as the id of a frame. A number that is part of a word, as in sha256, stays.
func Family(name string) string {
	const separators = " #:=-_/"
	word := strings.TrimRight(name, "0123456789")
	family := strings.TrimRight(word, separators)
	if word == name || family == word || family == "" {
		return name
	}
	return family
}

// The families of the spans that Android writes for a frame. The render thread's has had two names.
const doFrame = "Choreographer#doFrame"

func isDrawFrame(family string) bool { return family == "DrawFrame" || family == "DrawFrames" }

// A Frame is one that an Android app drew.
type Frame struct {
	Start, Stop       int64
	StartRow, StopRow int32 // StopRow is None for a frame that never ended
	// Thread is the one that finished it or, in a frame timeline, the one that had more of its time.
	Thread model.Thread
	// Due is when it should have begun. Deadline is how long it could take from then and still be shown in time, or 0.
	Due, Deadline int64
	Late          bool
}

// Frames is all the frames of a trace.
type Frames struct {
	Whole, Unfinished []Frame
	// Dropped counts those of which events were lost.
	Dropped int
	// RateIsAssumed is set if the trace does not tell the display's rate.
	RateIsAssumed bool
}

func (c *Calls) findFrame() bool {
	if starts, _ := c.TimelineEvents(); starts != nil {
		return true
	}
	starts := c.annotations(store.SliceBegin, store.Slice)
	for e := range c.trace.EventsOf(starts.types, 0, c.trace.Len()) {
		if a := starts.of(e); a.role != store.NoRole && strings.HasPrefix(a.name, doFrame) {
			return true
		}
	}
	return false
}

// FrameNeeds lists the indexes that Frames reads.
func (c *Calls) FrameNeeds() []scan.Need { return []scan.Need{c.Spans, c.Counters} }

// Frames takes those of the frame timeline, or else those in the spans of the apps.
func (c *Calls) Frames() *Frames {
	if starts, stops := c.TimelineEvents(); starts != nil {
		return c.timelineFrames(starts, stops)
	}
	return c.markedFrames()
}

// markedFrames passes over a doFrame that draws nothing, as that only ran callbacks.
func (c *Calls) markedFrames() *Frames {
	forest, vsyncs := c.Spans.Get(), c.vsyncs()
	frames := &Frames{RateIsAssumed: len(vsyncs) < 2}
	begins, draws := c.frameSpans(forest)
	for _, begin := range begins {
		end := draws.startedIn(c.processOf(begin.Thread), begin)
		if end == nil && begin.StopRow != None && len(draws) > 0 {
			continue
		}
		if end == nil {
			// It never came to draw, or the trace has no render thread to tell.
			end = begin
		}
		f := Frame{Start: begin.Start, Stop: end.Stop, StartRow: begin.StartRow, StopRow: end.StopRow, Thread: end.Thread}
		f.Due, f.Deadline = f.Start, periodAt(vsyncs, f.Start)
		f.Late = f.Stop-f.Start > f.Deadline
		switch {
		case end.Index != None:
			frames.Whole = append(frames.Whole, f)
		case end.Stop == c.trace.Info().End:
			frames.Unfinished = append(frames.Unfinished, f)
		default:
			frames.Dropped++
		}
	}
	return frames
}

// drawsByProcess has the DrawFrame spans of each process, in order.
type drawsByProcess map[int][]*Call

func (c *Calls) frameSpans(forest *Forest) (begins []*Call, draws drawsByProcess) {
	draws = drawsByProcess{}
	for id := range int32(forest.Len()) {
		switch span := forest.Call(id); {
		case span.StartRow == None || !span.Nests():
		case Family(span.Name) == doFrame:
			begins = append(begins, span)
		case isDrawFrame(Family(span.Name)):
			process := c.processOf(span.Thread)
			draws[process] = append(draws[process], span)
		}
	}
	return begins, draws
}

func (c *Calls) processOf(thread model.Thread) int {
	tgid, _ := c.trace.TGID(thread)
	return tgid
}

// startedIn returns the last draw that began during a doFrame, or nil. The UI thread waits until each of its draws has begun.
func (d drawsByProcess) startedIn(process int, begin *Call) *Call {
	draws := d[process]
	later := sort.Search(len(draws), func(i int) bool { return draws[i].Start > begin.Stop })
	if later == 0 || draws[later-1].Start < begin.Start {
		return nil
	}
	return draws[later-1]
}

// vsyncs returns the times at which the display told apps to draw. SurfaceFlinger flips a counter at each.
func (c *Calls) vsyncs() (times []int64) {
	counters := *c.Counters.Get()
	for _, name := range []string{"VSYNC-app", "VSYNC", "VSYNC-sf"} {
		if i := slices.IndexFunc(counters, func(c Counter) bool { return c.Name == name }); i >= 0 {
			for _, row := range counters[i].Rows {
				times = append(times, c.trace.Event(int(row)).Time())
			}
			break
		}
	}
	return times
}

// periodAt is the display's period around a time. Its rate may change, and the signal pauses while nothing is drawn.
func periodAt(vsyncs []int64, ts int64) int64 {
	const sixtyHertz, eachSide = 16_666_667, 4
	at, _ := slices.BinarySearch(vsyncs, ts)
	near := vsyncs[max(at-eachSide-1, 0):min(at+eachSide, len(vsyncs))]
	var periods []int64
	for i := 1; i < len(near); i++ {
		periods = append(periods, near[i]-near[i-1])
	}
	if periods == nil {
		return sixtyHertz
	}
	slices.Sort(periods)
	return periods[(len(periods)-1)/2]
}
