package ftracetext

import (
	"bytes"
	"strings"
)

// A layout is one way in which an event's body is printed. It is written as
// literal text with captures:
//
//	{name}    any text, as little as lets the rest match
//	{name:d}  a decimal number
//	{name:w}  a word: up to a space, an = or the literal text that follows
//	{...}     at the end: further name=value pairs
//
// A number or a word may be padded, and so may the spaces after it. A capture named _ gives no field.
type layout struct {
	prefix []byte
	steps  []step
	names  []string
	open   bool
}

// A step is a capture and the literal text after it.
type step struct {
	class string
	then  []byte
}

func compileLayout(pattern string) *layout {
	l := &layout{}
	pattern, l.open = strings.CutSuffix(pattern, "{...}")
	prefix, rest, more := strings.Cut(pattern, "{")
	for l.prefix = []byte(prefix); more; {
		var capture, then string
		capture, rest, _ = strings.Cut(rest, "}")
		then, rest, more = strings.Cut(rest, "{")
		name, class, _ := strings.Cut(capture, ":")
		l.names, l.steps = append(l.names, name), append(l.steps, step{class, []byte(then)})
	}
	return l
}

// match appends a span for each capture, and returns where any further pairs
// start. As in matching a glob, only the latest capture of any text is ever
// stretched, so no body takes long.
func (l *layout) match(body []byte, spans []span) (_ []span, rest int, ok bool) {
	if !bytes.HasPrefix(body, l.prefix) {
		return spans, 0, false
	}
	c := cursor{body, len(l.prefix)}
	elastic := -1
	for {
		i := len(spans)
		switch {
		case i == len(l.steps):
			if len(trimLeft(c.rest())) == 0 || l.open && isBlank(c.peek()) {
				return spans, c.at, true
			}
		case l.steps[i].class == "":
			elastic, spans = i, append(spans, span{c.at, c.at - 1})
		default:
			if s, ok := l.steps[i].read(&c); ok {
				spans = append(spans, s)
				continue
			}
		}
		if elastic < 0 {
			return spans, 0, false
		}
		spans = spans[:elastic+1]
		if !l.steps[elastic].stretch(&c, &spans[elastic]) {
			return spans, 0, false
		}
	}
}

// stretch moves the end of a capture to the next place where its literal text follows.
func (s *step) stretch(c *cursor, capture *span) bool {
	from := capture.to + 1
	if from > len(c.text) {
		return false
	}
	ahead := len(c.text) - from
	if len(s.then) > 0 {
		ahead = bytes.Index(c.text[from:], s.then)
	}
	capture.to = from + ahead
	c.at = capture.to + len(s.then)
	return ahead >= 0
}

func (s *step) read(c *cursor) (capture span, ok bool) {
	c.blanks()
	capture.from = c.at
	if s.class == "d" {
		c.accept("-")
		ok = len(c.while(isDigit)) > 0
	} else {
		ok = len(c.while(func(b byte) bool { return !isBlank(b) && b != '=' && (len(s.then) == 0 || b != s.then[0]) })) > 0
	}
	capture.to = c.at
	return capture, ok && c.acceptSpaced(s.then)
}
