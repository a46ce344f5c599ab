package ftracetext

import (
	"bytes"
	"strings"

	"tracetui/readers/internal/lines"
)

// A layout is one way in which an event's body is printed. It is written as
// literal text with captures:
//
//	{name}    any text, as little as lets the rest match
//	{name:d}  a decimal number
//	{name:w}  a word: up to a space, an = or the literal text that follows
//	{name:x}  a hex number, with or without 0x; o is octal, and dev a device's two numbers
//	{name:=a} a word that stands for 1 if it is a, and otherwise for 0
//	{name:symbol}  any text, which starts with a symbol
//	{...}     at the end: further name=value pairs
//
// A number or a word may be padded, and so may the spaces after it. Blanks may be missing at the end of a line.
// A capture named _ gives no field.
type layout struct {
	prefix  []byte
	steps   []step
	names   []string
	open    bool
	hasSign bool // an = in its literal text
	// isDerived is set for one from the catalog, which the kernel of a text need not agree with.
	isDerived bool
}

// A step is a capture and the literal text after it.
type step struct {
	kind stepKind
	// convert, if set, turns the captured text into what the binary formats hold.
	convert func(rec *Record, value []byte) []byte
	then    []byte
}

type stepKind uint8

const (
	anyText stepKind = iota
	decimalNumber
	hexNumber
	oneWord
)

var classes = map[string]step{
	"d": {kind: decimalNumber}, "w": {kind: oneWord},
	"x": {kind: hexNumber, convert: fromBareHex}, "o": {kind: decimalNumber, convert: fromOctal},
	"dev": {convert: deviceNumber}, "symbol": {convert: asSymbol.convert},
}

func compileStep(class, then string) step {
	s := classes[class]
	if word, isFlag := strings.CutPrefix(class, "="); isFlag {
		s.convert = func(rec *Record, value []byte) []byte {
			if string(value) == word {
				return rec.decimal(1)
			}
			return rec.decimal(0)
		}
	}
	s.then = []byte(then)
	return s
}

func compileLayout(pattern string) *layout {
	l := &layout{hasSign: strings.Contains(strings.ReplaceAll(pattern, ":=", ""), "=")}
	pattern, l.open = strings.CutSuffix(pattern, "{...}")
	prefix, rest, more := strings.Cut(pattern, "{")
	for l.prefix = []byte(prefix); more; {
		var capture, then string
		capture, rest, _ = strings.Cut(rest, "}")
		then, rest, more = strings.Cut(rest, "{")
		name, class, _ := strings.Cut(capture, ":")
		l.names, l.steps = append(l.names, name), append(l.steps, compileStep(class, then))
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
			if len(lines.TrimLeft(c.rest())) == 0 || l.open && lines.IsBlank(c.peek()) {
				return spans, c.at, true
			}
		case l.steps[i].kind == anyText:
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
	if trimmed := lines.TrimRight(s.then); ahead < 0 && len(trimmed) > 0 && bytes.HasSuffix(c.text[from:], trimmed) {
		capture.to, c.at = len(c.text)-len(trimmed), len(c.text)
		return true
	}
	capture.to = from + ahead
	c.at = capture.to + len(s.then)
	return ahead >= 0
}

func (s *step) read(c *cursor) (capture span, ok bool) {
	c.blanks()
	capture.from = c.at
	switch {
	case s.kind == decimalNumber:
		c.accept("-")
		ok = len(c.while(lines.IsDigit)) > 0
	case s.kind == hexNumber && c.peek() != '(': // as in (null)
		c.accept("0x")
		ok = len(c.while(func(b byte) bool { return isHex(b) || b-'A' < 6 })) > 0
	default:
		ok = len(c.while(func(b byte) bool { return !lines.IsBlank(b) && b != '=' && (len(s.then) == 0 || b != s.then[0]) })) > 0
	}
	capture.to = c.at
	if !ok || c.acceptSpaced(s.then) {
		return capture, ok
	}
	return capture, c.acceptSpaced(lines.TrimRight(s.then)) && c.done()
}

// printedName returns the name in "name=" before a capture, if there is one.
func (l *layout) printedName(capture int) string {
	before := l.prefix
	if capture > 0 {
		before = l.steps[capture-1].then
	}
	name, isPair := bytes.CutSuffix(before, []byte("="))
	start := len(name)
	for isPair && start > 0 && isWord(name[start-1]) {
		start--
	}
	return string(name[start:])
}
