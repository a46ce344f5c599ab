package ftracetext

import (
	"bytes"
	"regexp"

	"tracetui/readers/internal/lines"
)

var (
	// schedTracerLine is a switch or a wakeup as the wakeup tracers print it, and the sched_switch tracer did.
	schedTracerLine = regexp.MustCompile(`^(\d{1,9}): *-?\d+:\S +(==>|\+) +(?:\[\d+\] +)?(\d{1,9}): *-?\d+:\S ?(.*)`)
	osnoiseLine     = regexp.MustCompile(`^\d+ +\d+ +\d+\.\d+(?: +\d+){6}\s*$`)
	// oldFunctionLine has the caller in parentheses, as the first latency tracers printed it.
	oldFunctionLine = regexp.MustCompile(`^[\w.]+(?:\+\w+/\w+)? \([\w.+/]+\)\s*$`)
)

func isSymbol(c byte) bool { return isWord(c) || c == '.' || c == '$' }

// event adds what follows a line's head, and reports whether it could.
func (r *reader) event(at place, text []byte) bool {
	if hasPrefix(text, "(+") { // trace-cmd's --ts-diff
		_, text, _ = bytes.Cut(text, []byte(")"))
		text = lines.TrimLeft(text)
	}
	var line blkLine
	if line.parse(text) {
		return r.blkEvent(at, &line)
	}
	name, body := r.identify(text)
	if string(name) == "print" {
		r.syncClocks(at.time, body)
	}
	if name == nil {
		name, body = r.identifyByTracer(text), text
	}
	return name != nil && r.add(at, name, body)
}

// syncClocks takes the marker in which Android and Chrome write the time of their programs' clock. A time of 0 says that it is the kernel's.
func (r *reader) syncClocks(now int64, marker []byte) {
	if _, seconds, found := bytes.Cut(marker, []byte("trace_event_clock_sync: parent_ts=")); found {
		c := cursor{text: seconds}
		if theirs, ok := c.seconds(); ok && theirs > 0 {
			r.clockAhead = now - theirs
		}
	}
}

// identify returns the name that the binary formats give an event, or nil, and its body.
func (r *reader) identify(text []byte) (name, body []byte) {
	c := cursor{text: text}
	word := c.while(isSymbol)
	switch {
	case hasPrefix(text, "<stack trace"):
		return []byte("kernel_stack"), text
	case hasPrefix(text, "<user stack trace"):
		return []byte("user_stack"), text
	case hasPrefix(text, "#") && bytes.Contains(text, []byte(" timer_latency ")):
		return []byte("timerlat"), text
	case hasPrefix(text, "#") && bytes.Contains(text, []byte(" inner/outer")):
		return []byte("hwlat"), text
	case len(word) == 0:
		return nil, nil
	case lines.IsDigit(word[0]) && lines.IsBlank(c.peek()) && osnoiseLine.Match(text):
		return []byte("osnoise"), text
	case lines.IsDigit(word[0]) && bytes.Count(text, []byte(":")) >= 4 && schedTracerLine.Match(text):
		return r.schedTracerEvent(text), text
	// A marker has the symbol or address of the kernel's writing function where an event has its name.
	case hasPrefix(word, "tracing_mark_write") && bytes.IndexByte(text, ':') > 0, lines.IsDigit(word[0]) && c.peek() == ':':
		return []byte("print"), text
	case c.accept(":"):
		return word, lines.TrimLeft(c.rest())
	case bytes.Contains(text, []byte(" <-")):
		if bytes.Contains(text, []byte("(repeats:")) {
			return []byte("func_repeats"), text
		}
		return []byte("function"), text
	case hasPrefix(word, "sys_") && c.accept("("):
		return r.syscallName("sys_enter_", word), text
	case hasPrefix(word, "sys_") && c.accept(" -> "):
		return r.syscallName("sys_exit_", word), text
	}
	return nil, nil
}

// schedTracerEvent names such a line, and learns from it the whole name of a thread, which its head cuts short.
func (r *reader) schedTracerEvent(text []byte) []byte {
	m := schedTracerLine.FindSubmatch(text)
	r.noteTask(int32(number(m[3])), 0, lines.TrimRight(m[4]))
	if string(m[2]) == "==>" {
		return []byte("context_switch")
	}
	return []byte("wakeup")
}

func (r *reader) syscallName(prefix string, function []byte) []byte {
	r.name = append(append(r.name[:0], prefix...), function[len("sys_"):]...)
	return r.name
}

// identifyByTracer names the lines that could be anything, were it not for the tracer: a function with no arrow to its parent.
func (r *reader) identifyByTracer(text []byte) []byte {
	switch {
	case r.tracer == "nop" || len(text) == 0 || r.in.Unfinished:
		return nil
	case isSymbol(text[0]) && bytes.IndexByte(lines.TrimRight(text), ' ') < 0, oldFunctionLine.Match(text):
		return []byte("function")
	}
	return nil
}

func (r *reader) add(at place, name, body []byte) bool {
	t := r.typeOf(name)
	switch {
	case t == nil:
		return false
	case t.family.form == stackForm:
		r.stack.begin(t, at, body)
		return true
	case t.family.form == graphForm:
		var call graphColumns
		if call.parse(body) && call.barred {
			r.hasCalls = true
			if call.flat {
				_, parts, _ := splitCall(call.call)
				call.depth = r.nestingOf(at.stream, at.pid).countDepth(parts)
			}
			return r.call(at, &call)
		}
	}
	rec := r.Parse(t, body)
	if r.in.Unfinished {
		if rec.count < t.lastCount || rec.LacksKey() {
			return false
		}
		r.in.WarnUnfinished(r.b)
	} else if rec.LacksKey() {
		r.short.begin(t, at, r.in.Number, body)
		return true
	}
	t.lastCount = rec.count
	if payload := rec.payload(at.flags); t.Stored.System != "block" || !r.isBlockCopy(at.stream, t, payload, false) {
		r.emit(at, t, payload)
	}
	return true
}

func (r *reader) emit(at place, t *BodyType, payload []byte) {
	r.endLeaf(at.stream, at.time)
	r.w.Add(at.time, at.stream.id, t.ID, at.pid, payload)
	r.events++
}
