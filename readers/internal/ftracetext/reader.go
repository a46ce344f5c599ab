package ftracetext

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"tracetui/internal/store"
	"tracetui/readers/internal/lines"
)

// About what a thread and a gap take in memory.
const (
	taskBytes = 160
	gapBytes  = 160
)

// A reader is the state of one load.
type reader struct {
	*Bodies
	w         *store.Writer
	in        *lines.Scanner
	setOrigin func(time int64) error

	heads   headParser
	buffers map[string]map[int]*stream // by instance, then CPU
	streams []*stream
	tasks   map[int32]*store.TaskNote
	stack   stackTrace
	short   shortEvent
	name    []byte // scratch

	// What the comments and headers said.
	variant, tracer string
	complete        bool // no event was overwritten

	reports reports

	begun                  bool // the text around the trace is over
	hasLocated             bool // an event has set the clock
	untimed                bool // and it had no time
	hasCalls, hasDurations bool
	events                 int
	last, clockAhead       int64

	mixedCalls, blockCopies, otherClock, misshapen lines.Tally

	open      map[openCall]string // the functions that function_graph has entered
	nestings  map[graphThread]*nesting
	heldBytes int
}

// A stream is one CPU of one instance.
type stream struct {
	id         store.StreamID
	isUsed     bool  // it has had an event in this report
	last       int64 // its latest time
	broken     bool  // events were lost since its last one
	lost       int64
	blockLines map[*BodyType]*blockLine
	graphState
}

// A place is where and when an event happened.
type place struct {
	time   int64
	stream *stream
	pid    int32
	flags  int
}

func (r *reader) line(text []byte) error {
	trimmed := lines.TrimLeft(text)
	switch {
	case r.in.TooLong:
		r.in.Skip()
		return nil
	case len(trimmed) == 0:
		return nil
	case r.stack.open && isFrame(trimmed):
		r.stack.add(text)
		return nil
	}
	r.endStack()
	if found, err := r.eventLine(text); found {
		return err
	}
	if r.heads.runOn {
		return errRunOn
	}
	if r.continueEvent(trimmed) {
		return nil
	}
	r.endShortEvent()
	if n := prefixBeforeRemark(r.in.Text); n > 0 && len(text) == len(r.in.Text) {
		r.in.LearnPrefix(n)
		return r.line(r.in.Text)
	}
	return r.remark(trimmed)
}

// eventLine takes a line that has a head of any layout.
func (r *reader) eventLine(text []byte) (found bool, err error) {
	var h head
	var blk blkLine
	trimmed := lines.TrimLeft(text)
	if rest, ok := parseGraphHead(trimmed, &h); ok {
		return true, r.graphLine(&h, rest)
	}
	if rest, ok := r.heads.parse(text, &h); ok && (text[0] != '#' || h.prefix > 0) {
		if h.prefix > 0 && len(text) == len(r.in.Text) {
			r.in.LearnPrefix(h.prefix)
		}
		at, err := r.locate(&h)
		if err == nil && at.stream != nil && !r.event(at, rest) {
			r.lose(at)
		}
		return true, err
	}
	if rest, ok := r.isUntimedCall(trimmed, &h); ok {
		return true, r.graphLine(&h, rest)
	}
	if blk.parseClassic(trimmed, &h) {
		r.variant = cmp.Or(r.variant, "blktrace")
		at, err := r.locate(&h)
		if err == nil && at.stream != nil && !r.blkEvent(at, &blk) {
			r.lose(at)
		}
		return true, err
	}
	return false, nil
}

// lose skips a line that had an event's head and no usable body.
func (r *reader) lose(at place) {
	r.in.Skip()
	at.stream.broken = at.stream.broken || !r.in.Unfinished
}

// locate takes in all that a head says. The place has no stream if the line cannot be used.
func (r *reader) locate(h *head) (place, error) {
	r.endShortEvent()
	r.begun = true
	s, err := r.stream(h.instance, h.cpu)
	switch {
	case err != nil:
		return place{}, err
	case !r.hasLocated:
		r.untimed, r.b.Info.Ticks = h.untimed, h.ticks
		if err := r.setOrigin(h.time); err != nil {
			return place{}, err
		}
	case h.untimed != r.untimed:
		r.mixedCalls.Add(r.in.Number)
		return place{}, nil
	case h.ticks != r.b.Info.Ticks:
		r.otherClock.Add(r.in.Number)
	}
	time := h.time
	if !h.untimed {
		time = r.timeInFile(h, s)
	}
	r.hasLocated, s.isUsed = true, true
	r.last, s.last = max(r.last, time), max(s.last, time)
	r.placeGap(s, time)
	r.noteTask(h.pid, h.tgid, h.comm)
	return place{time, s, h.pid, h.flags}, nil
}

func (r *reader) placeGap(s *stream, time int64) {
	if s.broken {
		r.b.AddGap(store.Gap{Stream: s.id, Time: time, Lost: s.lost})
		r.in.Hold(gapBytes)
		s.broken, s.lost = false, 0
	}
}

// stream fails for a CPU or instance beyond the store's limits.
func (r *reader) stream(instance []byte, cpu int) (*stream, error) {
	cpus := r.buffers[string(instance)]
	if s := cpus[cpu]; s != nil {
		return s, nil
	}
	id, err := r.b.Stream(string(instance), cpu)
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", r.in.Number, err)
	}
	if cpus == nil {
		cpus = map[int]*stream{}
		r.buffers[string(instance)] = cpus
	}
	s := &stream{id: id, graphState: graphState{pid: store.NoPID}}
	cpus[cpu], r.streams = s, append(r.streams, s)
	return s, nil
}

// noteTask keeps a thread's last name, as the kernel's own cache of names does.
func (r *reader) noteTask(pid, tgid int32, comm []byte) {
	if pid <= 0 {
		return
	}
	note := r.tasks[pid]
	if note == nil {
		note = &store.TaskNote{Kind: store.Cached, PID: pid}
		r.tasks[pid] = note
		r.in.Hold(taskBytes)
	}
	note.TGID = cmp.Or(tgid, note.TGID)
	if note.Name == string(comm) || isPlaceholder(comm) {
		return
	}
	if isCut := len(comm) == latencyCommWidth && strings.HasPrefix(note.Name, string(comm)); !isCut {
		note.Name = string(comm)
	}
}

// isPlaceholder reports whether comm is <...>, <idle> or <1234>.
func isPlaceholder(comm []byte) bool {
	inner, opens := bytes.CutPrefix(comm, []byte("<"))
	inner, closes := bytes.CutSuffix(inner, []byte(">"))
	return len(comm) == 0 || opens && closes && (string(inner) == "idle" || len(bytes.Trim(inner, ".0123456789")) == 0)
}
