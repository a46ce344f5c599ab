package perfscript

import (
	"bytes"
	"errors"
	"maps"
	"regexp"
	"slices"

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
	stacks   *stacks

	// current waits for its call chain, and leader for the other counters of its group.
	current, leader *sample
	// candidate is a line that is perf's first event if a frame follows it.
	candidate []byte
	inChain   bool
	slots     store.Slots
	scratch   []byte

	begun, timed, named bool // the banner is over; events have times; and names
	hasCgroups          bool
	events, stepsBack   int
	last                int64
	held                int64 // bytes that the budget has yet to hear of

	misshapen, foreignPIDs lines.Tally
}

// A stream is one CPU.
type stream struct {
	id     store.StreamID
	broken bool // lines were lost since its last event
}

// sourceLine is what -F srcline puts under a frame.
var sourceLine = regexp.MustCompile(`^\s+(\S+:\d+|.+\[[0-9a-f]+\]|\?\?:\?)( \(discriminator \d+\))?( \(inlined\))?$`)

func (r *reader) line() error {
	text := trimLeft(r.in.Text)
	var h head
	switch {
	case r.in.TooLong:
		r.in.Skip()
	case len(text) == 0 && lines.IsElision(r.in.Raw): // "[...]" passes for a log's prefix
		r.elide()
	case len(text) == 0:
		r.inChain, r.candidate = false, nil
	case !r.begun:
		return r.bannerLine(text)
	case r.inChain && r.in.Text[0] == '\t' && isSite(text):
		r.addFrame(text)
	case h.parse(text) && h.timed == r.timed:
		return r.take(&h)
	case r.inChain && isSite(text):
		r.addFrame(text)
	case !r.timed && !r.named && h.parseUntimed(text):
		return r.take(&h)
	case sourceLine.Match(r.in.Text):
		r.addSourceLine(text)
	default:
		r.remark(text)
	}
	return nil
}

// bannerLine passes over what stands above the first event, but for perf's own header.
func (r *reader) bannerLine(text []byte) error {
	var h head
	candidate := r.candidate
	r.candidate = nil
	switch {
	case h.parse(text) && h.isSure():
		return r.begin(&h)
	case candidate != nil && isSureFrame(r.in.Text):
		_ = h.parse(candidate) || h.parseUntimed(candidate)
		if err := r.begin(&h); err != nil {
			return err
		}
		return r.line()
	case text[0] == '#' && r.headerLine(text):
	case !h.parse(text) && !h.parseUntimed(text):
		r.noteComplaint(text)
	default:
		r.candidate = bytes.Clone(text)
	}
	return nil
}

func (r *reader) begin(first *head) error {
	r.begun, r.timed = true, first.timed
	if !r.timed {
		r.b.Info.Clock, r.b.Info.Ticks = "record number", true
	}
	return r.take(first)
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
	at := place{h.time, s, r.tasks.meet(h)}
	return at, r.reserve()
}

func (r *reader) addGap(s *stream, time, lost int64) {
	r.b.AddGap(store.Gap{Stream: s.id, Time: time, Lost: lost})
	r.held += gapBytes
}

func (r *reader) reserve() error {
	held := r.held + r.tasks.held + r.stacks.held
	if held == 0 {
		return nil
	}
	r.held, r.tasks.held, r.stacks.held = 0, 0, 0
	return r.b.Reserve(held)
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
	r.streams[cpu] = &stream{id: id}
	return r.streams[cpu]
}

func (r *reader) finish() error {
	r.endSample()
	r.endGroup()
	if err := r.in.Report(r.b, r.events > 0); err != nil {
		return err
	}
	if r.events == 0 {
		return errors.New("no events: this perf script text has no samples")
	}
	for _, cpu := range slices.Sorted(maps.Keys(r.streams)) {
		if s := r.streams[cpu]; s.broken {
			r.addGap(s, r.last+1, 0)
		}
	}
	r.bodies.Finish()
	r.stacks.finish()
	r.describeKinds()
	r.tasks.finish()
	r.warn()
	return r.reserve()
}

func (r *reader) warn() {
	if r.misshapen.Count > 0 {
		r.b.Warn("fields are missing from " + r.misshapen.Describe("cut short, in an unknown layout, or printed without -F trace"))
	}
	if r.foreignPIDs.Count > 0 {
		r.b.Warn("threads are mixed up: " + r.foreignPIDs.Describe("of sched_switch with another thread in the head") +
			"; print -F tid, or if perf ran in a PID namespace, open the perf.data")
	}
	// Perf prints the odd record late, but not every fifth.
	const fewEvents, shareInOrder = 20, 5
	if r.events > fewEvents && r.stepsBack > r.events/shareInOrder {
		r.b.Warn("the times keep stepping back, so durations are wrong: print the text without --deltatime")
	}
}
