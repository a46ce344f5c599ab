package ftracetext

import (
	"bytes"
	"regexp"
)

// schedTracerLine is a switch or a wakeup as the wakeup tracers print it.
var schedTracerLine = regexp.MustCompile(`^\d+: *-?\d+:\S +(==>|\+) \[\d+\] `)

func isSymbol(c byte) bool { return isWord(c) || c == '.' || c == '$' }

// event adds what follows a line's head, and reports whether it could.
func (r *reader) event(at place, text []byte) bool {
	if hasPrefix(text, "(+") { // trace-cmd's --ts-diff
		_, text, _ = bytes.Cut(text, []byte(")"))
		text = trimLeft(text)
	}
	name, body := r.identify(text)
	if name == nil {
		name, body = r.identifyByTracer(text), text
	}
	return name != nil && r.add(at, name, body)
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
	case len(word) == 0:
		return nil, nil
	case isDigit(word[0]) && bytes.Contains(text, []byte("] ")) && schedTracerLine.Match(text):
		if bytes.Contains(text, []byte(" ==> [")) {
			return []byte("context_switch"), text
		}
		return []byte("wakeup"), text
	// A marker has the symbol or address of the kernel's writing function where an event has its name.
	case hasPrefix(word, "tracing_mark_write") && bytes.IndexByte(text, ':') > 0, isDigit(word[0]) && c.peek() == ':':
		return []byte("print"), text
	case c.accept(":"):
		return word, trimLeft(c.rest())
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

func (r *reader) syscallName(prefix string, function []byte) []byte {
	r.name = append(append(r.name[:0], prefix...), function[len("sys_"):]...)
	return r.name
}

// identifyByTracer names the lines that a tracer prints in a form of its own:
// a function without its parent, or a sample of hwlat, osnoise or timerlat.
func (r *reader) identifyByTracer(text []byte) []byte {
	switch {
	case r.tracer == "nop" || len(text) == 0 || r.in.Unfinished:
		return nil
	case r.tracer == "hwlat" || r.tracer == "osnoise" || r.tracer == "timerlat":
		return []byte(r.tracer)
	case isSymbol(text[0]) && bytes.IndexByte(trimRight(text), ' ') < 0:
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
		r.misshapen.Add(r.in.Number)
	}
	t.lastCount = rec.count
	r.emit(at, t, rec.payload(at.flags))
	return true
}

func (r *reader) emit(at place, t *BodyType, payload []byte) {
	r.endLeaf(at.stream, at.time)
	r.w.Add(at.time, at.stream.id, t.ID, at.pid, payload)
	r.events++
}
