package ftracetext

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"slices"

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
	w  *store.Writer
	in *lines.Scanner

	heads   headParser
	buffers map[string]map[int]*stream // by instance, then CPU
	streams []*stream
	tasks   map[int32]*store.TaskNote
	stack   stackTrace
	name    []byte // scratch

	// What the comments and headers said.
	variant, tracer string
	complete        bool // no event was overwritten

	begun, timed bool // the banner is over; an event has set the clock
	events       int
	last         int64

	untimedCalls, otherClock, misshapen lines.Tally

	open      map[openCall]string // the functions that function_graph has entered
	heldBytes int
}

// A stream is one CPU of one instance.
type stream struct {
	id     store.StreamID
	cpu    int
	broken bool // events were lost since its last one
	lost   int64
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
	trimmed := trimLeft(text)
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
	var h head
	if text[0] != '#' {
		if rest, ok := parseGraphHead(trimmed, &h); ok {
			return r.graphLine(&h, rest)
		}
		if rest, ok := r.heads.parse(text, &h); ok {
			at, err := r.locate(&h)
			if err == nil && at.stream != nil && !r.event(at, rest) {
				r.lose(at)
			}
			return err
		}
	}
	if r.heads.runOn {
		return errRunOn
	}
	return r.remark(trimmed)
}

// lose skips a line that had an event's head and no usable body.
func (r *reader) lose(at place) {
	r.in.Skip()
	at.stream.broken = at.stream.broken || !r.in.Unfinished
}

// locate takes in all that a head says. The place has no stream if the line cannot be used.
func (r *reader) locate(h *head) (place, error) {
	r.begun = true
	s := r.stream(h.instance, h.cpu)
	if s == nil {
		r.in.Skip()
		return place{}, nil
	}
	if !r.timed {
		r.timed, r.b.Info.Ticks = true, h.ticks
		if err := r.b.SetOrigin(h.time); err != nil {
			return place{}, err
		}
	} else if h.ticks != r.b.Info.Ticks {
		r.otherClock.Add(r.in.Number)
	}
	r.last = max(r.last, h.time)
	if err := r.placeGap(s, h.time); err != nil {
		return place{}, err
	}
	return place{h.time, s, h.pid, h.flags}, r.noteTask(h.pid, h.tgid, h.comm)
}

func (r *reader) placeGap(s *stream, time int64) error {
	if !s.broken {
		return nil
	}
	r.b.AddGap(store.Gap{Stream: s.id, Time: time, Lost: s.lost})
	s.broken, s.lost = false, 0
	return r.b.Reserve(gapBytes)
}

// stream returns nil for a CPU or instance beyond the store's limits.
func (r *reader) stream(instance []byte, cpu int) *stream {
	cpus := r.buffers[string(instance)]
	if s := cpus[cpu]; s != nil {
		return s
	}
	id, err := r.b.Stream(string(instance), cpu)
	if err != nil {
		return nil
	}
	if cpus == nil {
		cpus = map[int]*stream{}
		r.buffers[string(instance)] = cpus
	}
	s := &stream{id: id, cpu: cpu, graphState: graphState{pid: store.NoPID}}
	cpus[cpu], r.streams = s, append(r.streams, s)
	return s
}

// noteTask keeps a thread's last name, as the kernel's own cache of names does.
func (r *reader) noteTask(pid, tgid int32, comm []byte) error {
	if pid <= 0 {
		return nil
	}
	note := r.tasks[pid]
	if note == nil {
		note = &store.TaskNote{Kind: store.Cached, PID: pid}
		r.tasks[pid] = note
		if err := r.b.Reserve(taskBytes); err != nil {
			return err
		}
	}
	note.TGID = cmp.Or(tgid, note.TGID)
	if note.Name != string(comm) && !isPlaceholder(comm) {
		note.Name = string(comm)
	}
	return nil
}

// isPlaceholder reports whether comm is <...>, <idle> or <1234>.
func isPlaceholder(comm []byte) bool {
	inner, opens := bytes.CutPrefix(comm, []byte("<"))
	inner, closes := bytes.CutSuffix(inner, []byte(">"))
	return len(comm) == 0 || opens && closes && (string(inner) == "idle" || len(bytes.Trim(inner, ".0123456789")) == 0)
}

func (r *reader) finish() error {
	r.endStack()
	for _, s := range r.streams {
		r.release(s, store.NoPID)
		r.endLeaf(s, s.leaf.returned)
		if err := r.placeGap(s, min(r.last, math.MaxInt64-1)+1); err != nil {
			return err
		}
	}
	if r.events == 0 && r.untimedCalls.Count > 0 {
		return errNoClock
	}
	if err := r.in.Report(r.b, r.events > 0); err != nil {
		return err
	}
	r.warn(r.untimedCalls, "skipped ", "of function_graph without timestamps, which funcgraph-abstime adds")
	r.warn(r.otherClock, "times cannot be compared: ", "on another clock than the first event")
	r.warn(r.misshapen, "fields are missing from ", "cut short or in an unknown layout")
	r.Bodies.Finish()
	for _, pid := range slices.Sorted(maps.Keys(r.tasks)) {
		if note := r.tasks[pid]; note.Name != "" || note.TGID != 0 {
			r.b.NoteTask(*note)
		}
	}
	if !r.timed {
		return r.b.SetOrigin(0)
	}
	return nil
}

func (r *reader) warn(t lines.Tally, effect, fault string) {
	if t.Count > 0 {
		r.b.Warn(effect + t.Describe(fault))
	}
}
