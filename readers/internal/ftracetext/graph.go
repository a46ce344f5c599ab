package ftracetext

import (
	"bytes"
	"cmp"
	"math"

	"tracetui/internal/store"
)

// maxHeld bounds the lines that wait for a banner to name their thread.
const (
	maxHeld       = 64 << 20
	heldLineBytes = 128
)

// graphState is what function_graph leaves for later on one CPU.
type graphState struct {
	// Without funcgraph-proc only the banner of a context switch names threads,
	// so the lines before a CPU's first banner are held until it comes.
	pid     int32
	settled bool
	held    []heldLine
	leaf    leafExit
}

type heldLine struct {
	at    place
	depth int
	text  []byte
}

// A leafExit is the second event of a line such as "f();". It waits for the
// CPU's next event, which it must not pass: times are coarser than durations.
type leafExit struct {
	t        *BodyType // nil when none waits
	at       place
	returned int64
	payload  []byte
}

// An openCall is a level of a thread's stack.
type openCall struct {
	thread graphThread
	depth  int
}

// isUntimedCall reports whether a line that has no time is one of function_graph, and returns what follows its CPU.
func (r *reader) isUntimedCall(line []byte, h *head) (rest []byte, ok bool) {
	var g graphColumns
	rest, hasCPU := parseUntimedHead(line, h)
	if !g.parse(rest) {
		return nil, false
	}
	isKnown := hasCPU && (r.untimed || r.tracer == "function_graph")
	return rest, (g.barred || isKnown) && g.isWhole() || isKnown && (g.barred || g.isInterruptMark())
}

func (r *reader) graphLine(h *head, rest []byte) error {
	var g graphColumns
	g.parse(rest)
	if g.isInterruptMark() {
		return nil
	}
	h.comm, h.pid, h.flags = g.comm, g.pid, g.flags
	r.variant, r.hasCalls = cmp.Or(r.variant, "function_graph"), true
	if err := r.makeUp(h, &g); err != nil {
		return err
	}
	at, err := r.locate(h)
	s := at.stream
	switch {
	case err != nil || s == nil:
		return err
	case at.pid != store.NoPID:
	case !s.settled && r.heldBytes < maxHeld && !r.in.Unfinished && g.isWhole():
		s.held = append(s.held, heldLine{at, g.depth, bytes.Clone(rest)})
		r.heldBytes += len(rest) + heldLineBytes
		r.in.Hold(len(rest) + heldLineBytes)
		return nil
	default:
		if len(g.call) > 0 {
			r.release(s, store.NoPID)
		}
		at.pid = s.pid
	}
	if !r.graphEvent(at, &g) {
		r.lose(at)
	}
	return nil
}

// makeUp gives a line the depth or the time that it lacks.
func (r *reader) makeUp(h *head, g *graphColumns) error {
	if !g.flat && !h.untimed {
		return nil
	}
	s, err := r.stream(nil, h.cpu)
	if err != nil {
		return err
	}
	pid := h.pid
	if pid == store.NoPID {
		pid = s.pid
	}
	n := r.nestingOf(s, pid)
	_, parts, _ := splitCall(g.call)
	if g.flat {
		g.depth = n.countDepth(parts)
	}
	if h.untimed {
		h.time = n.advance(g, parts, s.last)
		r.hasDurations = r.hasDurations || g.duration != noDuration
	}
	return nil
}

// forgetCalls follows a loss, after which a return may be of any function.
func (r *reader) forgetCalls() {
	if len(r.open) > 0 {
		r.open = map[openCall]string{}
	}
}

// isWhole reports whether the line is a complete event by itself.
func (g *graphColumns) isWhole() bool {
	_, _, ok := splitCall(g.call)
	return ok || hasPrefix(g.call, "/*") && bytes.HasSuffix(g.call, []byte("*/"))
}

// switchThreads takes the banner of a context switch.
func (r *reader) switchThreads(cpu int, prevComm []byte, prev int32, nextComm []byte, next int32) error {
	s, err := r.stream(nil, cpu)
	if err != nil {
		return err
	}
	r.release(s, prev)
	r.nameNesting(s, prev)
	s.pid, s.settled = next, true
	r.noteTask(prev, 0, prevComm)
	r.noteTask(next, 0, nextComm)
	return nil
}

// release adds the lines that were held, as events of a thread.
func (r *reader) release(s *stream, pid int32) {
	// They are whole, even if the line that ends the wait is not.
	unfinished := r.in.Unfinished
	r.in.Unfinished = false
	for _, line := range s.held {
		var g graphColumns
		g.parse(line.text)
		line.at.pid, g.depth = pid, line.depth
		if !r.graphEvent(line.at, &g) {
			r.lose(line.at)
		}
		r.endStack()
		r.endShortEvent()
	}
	s.held, r.in.Unfinished = nil, unfinished
}

// graphEvent adds a call, or another event that stands among calls as a comment.
func (r *reader) graphEvent(at place, g *graphColumns) bool {
	comment, isComment := bytes.CutPrefix(g.call, []byte("/* "))
	if !isComment {
		return r.call(at, g)
	}
	comment = bytes.TrimSuffix(comment, []byte(" */"))
	// A marker is printed bare, so "word: text" is an event only if it is known or has fields.
	if name, body := r.identify(comment); name != nil && string(name) != "function" {
		if r.types[string(name)] != nil || bytes.IndexByte(body, '=') >= 0 || familyOf(string(name)).system != "" {
			return r.add(at, name, body)
		}
	}
	t := r.typeOf([]byte("print"))
	if t == nil || r.in.Unfinished {
		return false
	}
	rec := r.begin(t, comment)
	rec.mark(t.field([]byte("buf"), 0), span{0, len(comment)})
	r.emit(at, t, rec.payload(at.flags))
	return true
}

type callPart uint8

const (
	enters callPart = 1 << iota
	returns
)

// splitCall reads "f() {", "f();", "}" or "} /* f */". The name may be empty for a return.
func splitCall(call []byte) (name []byte, parts callPart, ok bool) {
	c := cursor{text: call}
	if c.accept("}") {
		if c.accept(" /* ") && bytes.Contains(c.rest(), []byte("*/")) {
			if name = c.while(isSymbol); c.peek() == '=' {
				name = nil
			}
		}
		return name, returns, true
	}
	name = c.while(isSymbol)
	call, _, _ = bytes.Cut(call, []byte("/*"))
	switch {
	case len(name) == 0:
	case bytes.Contains(call, []byte(") {")):
		return name, enters, true
	case bytes.Contains(call, []byte(");")):
		return name, enters | returns, true
	}
	return nil, 0, false
}

func (r *reader) call(at place, g *graphColumns) bool {
	name, parts, ok := splitCall(g.call)
	entry, exit := r.typeOf([]byte("funcgraph_entry")), r.typeOf([]byte("funcgraph_exit"))
	if !ok || entry == nil || exit == nil || g.duration > math.MaxInt64-at.time {
		return false
	}
	level := openCall{graphThreadOf(at.stream, at.pid), g.depth}
	if parts == returns && len(name) == 0 {
		name = []byte(r.open[level])
	}
	if parts == enters {
		r.open[level] = string(name)
	} else {
		delete(r.open, level)
	}
	if parts == returns {
		r.emit(at, exit, r.callPayload(exit, at, g, name, at.time))
		return true
	}
	duration := g.duration
	g.duration = noDuration
	r.emit(at, entry, r.callPayload(entry, at, g, name, 0))
	if g.duration = duration; parts&returns != 0 {
		leaf, returned := &at.stream.leaf, at.time+max(duration, 0)
		if r.untimed && duration == noDuration {
			returned = addCounts(returned, 1)
		}
		*leaf = leafExit{exit, at, returned, append(leaf.payload[:0], r.callPayload(exit, at, g, name, returned)...)}
		if r.untimed {
			r.endLeaf(at.stream, returned)
		}
	}
	return true
}

func (r *reader) callPayload(t *BodyType, at place, g *graphColumns, name []byte, returned int64) []byte {
	rec := r.begin(t, g.body)
	if len(name) > 0 {
		rec.Set("func", name)
	}
	rec.Set("depth", rec.decimal(int64(g.depth)))
	if g.duration != noDuration {
		rec.Set("calltime", rec.decimal(returned-g.duration))
		rec.Set("rettime", rec.decimal(returned))
	}
	return rec.payload(at.flags)
}

// endLeaf adds the exit that waits on a stream, no later than next.
func (r *reader) endLeaf(s *stream, next int64) {
	if leaf := &s.leaf; leaf.t != nil {
		r.w.Add(max(leaf.at.time, min(leaf.returned, next)), s.id, leaf.t.ID, leaf.at.pid, leaf.payload)
		leaf.t = nil
	}
}
