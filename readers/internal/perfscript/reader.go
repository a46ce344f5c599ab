package perfscript

import (
	"regexp"

	"tracetui/internal/store"
	"tracetui/readers/internal/ftracetext"
	"tracetui/readers/internal/lines"
)

// gapBytes is about what a gap takes in memory.
const gapBytes = 160

// A reader is the state of one load.
type reader struct {
	b  *store.Builder
	w  *store.Writer
	in *lines.Scanner

	bodies   *ftracetext.Bodies
	kinds    map[string]*kind // by the name as printed
	switches [2]*store.TypeID // of one thread, and CPU-wide
	streams  map[int]*stream  // by CPU
	tasks    *tasks
	places   *places
	stacks   *stacks

	// current waits for its call chain, and leader for the other counters of its group.
	current, leader *sample
	opening
	// inChain is set while frames may follow, and isTabbed once one of them has perf's own indent.
	inChain, isTabbed bool
	slots             store.Slots
	scratch           []byte

	begun, timed, named bool // the banner is over; events have times; and names
	hasCgroups          bool
	events, stepsBack   int
	first, last         int64
	stackBytes          int64 // of which the budget has heard

	// departed is filled by a first reading, and ahead is what a second has left of it.
	departed, ahead departures

	misshapen, foreignPIDs lines.Tally
}

// A stream is one CPU.
type stream struct {
	id     store.StreamID
	cpu    int
	broken bool // lines were lost since its last event
}

// sourceLine is what -F srcline puts under a frame.
var sourceLine = regexp.MustCompile(`^\s+(\S+:\d+|.+\[[0-9a-f]+\]|\?\?:\?)( \(discriminator \d+\))?( \(inlined\))?$`)

// sourceCode is what -F srccode puts under a sample.
var sourceCode = regexp.MustCompile(`^\|\d+(\s|$)`)

func (r *reader) line() error {
	text := lines.TrimLeft(r.in.Text)
	var h head
	switch {
	case r.in.TooLong:
		r.in.Skip()
	case len(text) == 0 && lines.IsElision(r.in.Raw): // "[...]" passes for a log's prefix
		r.elide()
	case !r.begun:
		return r.bannerLine(text)
	case len(text) == 0:
		r.inChain = false
	case r.inChain && r.in.Text[0] == '\t' && isSite(text):
		r.isTabbed = true
		r.addFrame(text)
	case r.inChain && r.addTracingData(text):
	case text[0] == '|' && sourceCode.Match(text):
	case r.bare:
		return r.bareLine(text)
	case h.parse(r.in.Text) && h.timed == r.timed:
		return r.take(&h)
	case r.inChain && isSite(text) && !r.isTabbed:
		r.addFrame(text)
	case !r.timed && !r.named && h.parseUntimed(r.in.Text):
		return r.take(&h)
	case sourceLine.Match(r.in.Text):
		r.addSourceLine(text)
	case r.endsChain():
	default:
		r.remark(text)
	}
	return nil
}

// endsChain takes the columns that follow a call chain, such as registers, in place of its empty line.
func (r *reader) endsChain() bool {
	if !r.inChain || !r.isTabbed || r.in.Text[0] != ' ' || lines.IsElision(r.in.Text) {
		return false
	}
	r.inChain = false
	return true
}

// bannerLine passes over what stands above the first event, but for perf's own header.
func (r *reader) bannerLine(text []byte) error {
	var h head
	if hasPrefix(text, "#") && r.headerLine(text) {
		r.previous = nil
		return nil
	}
	found, isBefore := r.next(r.in.Text, &h)
	if !found {
		r.noteComplaint(text)
		return nil
	}
	if r.begun, r.timed = true, h.timed; !r.timed {
		r.b.Info.Clock, r.b.Info.Ticks = "record number", true
	}
	if err := r.take(&h); err != nil || !isBefore {
		return err
	}
	return r.line()
}

// bareLine takes a line that is no frame of an open chain. A head with no columns is an empty line.
func (r *reader) bareLine(text []byte) error {
	var h head
	switch hasSite := h.parseBare(r.in.Text); {
	case isPaddedFrame(r.in.Text) && isSite(text):
		h.parseBare(nil)
		err := r.take(&h)
		if r.inChain {
			r.isTabbed = true
			r.addFrame(text)
		}
		return err
	case !hasSite && sourceLine.Match(r.in.Text):
		r.addSourceLine(text)
	case r.endsChain():
	case hasSite || len(h.comm) <= longestComm && text[0] != '#' && !complaint.Match(text):
		return r.take(&h)
	default:
		r.remark(text)
	}
	return nil
}

// remark takes a line that is neither an event nor a frame.
func (r *reader) remark(text []byte) {
	switch {
	case text[0] == '#', hasPrefix(text, recordPrefix), r.noteComplaint(text):
	case lines.IsElision(text):
		r.elide()
	default:
		r.in.Skip()
	}
}

// elide takes a person's mark for lines left out. Inside a chain it stands for frames, and elsewhere for events.
func (r *reader) elide() {
	if r.inChain && len(r.current.chain) > 0 {
		r.in.Skip()
		return
	}
	for _, s := range r.streams {
		s.broken = true
	}
}

// take starts the event or the record of a line.
func (r *reader) take(h *head) error {
	r.endSample()
	if !r.timed {
		h.time = int64(r.events)
	}
	if h.time != r.leader.time {
		r.endGroup()
	}
	if h.event == nil && hasPrefix(h.body, recordPrefix) {
		return r.takeRecord(h)
	}
	at, err := r.locate(h)
	if err != nil || at.stream == nil {
		return err
	}
	if !r.startSample(h, at) {
		r.in.Skip()
		at.stream.broken = !r.in.Unfinished
	} else if r.in.Unfinished {
		r.in.WarnUnfinished(r.b)
	}
	return nil
}

// A place is where and when an event happened.
type place struct {
	time   int64
	stream *stream
	pid    int32
}

// locate takes in all that a head says. The place has no stream if the line cannot be used.
func (r *reader) locate(h *head) (place, error) {
	s := r.stream(h.cpu)
	if s == nil {
		r.in.Skip()
		return place{}, nil
	}
	if r.events == 0 {
		r.first = h.time
		if err := r.b.SetOrigin(h.time); err != nil {
			return place{}, err
		}
	}
	if h.time < r.last {
		r.stepsBack++
	}
	r.last = h.time
	if s.broken {
		s.broken = false
		r.addGap(s, h.time, 0)
	}
	if r.ahead != nil {
		r.renumber(h)
	}
	stackBytes := r.places.bytes() + r.stacks.chains.Bytes()
	r.in.Hold(int(stackBytes - r.stackBytes))
	r.stackBytes = stackBytes
	return place{h.time, s, r.tasks.meet(h)}, nil
}

func (r *reader) addGap(s *stream, time, lost int64) {
	r.b.AddGap(store.Gap{Stream: s.id, Time: time, Lost: lost})
	r.in.Hold(gapBytes)
}

// stream returns nil for a CPU beyond the store's limit.
func (r *reader) stream(cpu int) *stream {
	if s := r.streams[cpu]; s != nil {
		return s
	}
	id, err := r.b.Stream("", cpu)
	if err != nil {
		return nil
	}
	r.streams[cpu] = &stream{id: id, cpu: cpu}
	return r.streams[cpu]
}
