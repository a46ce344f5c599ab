package ftracetext

import (
	"bytes"

	"tracetui/readers/internal/lines"
)

// eachPair visits the name=value pairs of body[from:]. A value may hold spaces
// and the sign itself: it runs to the next name that starts a word outside quotes.
func eachPair(body []byte, from int, sign byte, visit func(name []byte, value span)) {
	var name []byte
	var opener byte // the bracket before name, if any
	start := from   // of name's value
	for at := from; ; {
		i := bytes.IndexByte(body[at:], sign)
		if i < 0 {
			break
		}
		end := at + i
		if quote := bytes.IndexByte(body[at:end], '"'); quote >= 0 {
			at += quote + 1
			at += bytes.IndexByte(body[at:], '"') + 1
			continue
		}
		begin := end
		for begin > at && isWord(body[begin-1]) {
			begin--
		}
		at = end + 1
		before, bracket := begin, byte(0)
		if before > start && (body[before-1] == '[' || body[before-1] == '(') {
			before, bracket = before-1, body[before-1]
		}
		startsWord := before > start && (lines.IsBlank(body[before-1]) || body[before-1] == ',') || name == nil && (before == from || bracket != 0)
		if begin == end || lines.IsDigit(body[begin]) || !startsWord {
			continue
		}
		if name != nil {
			visit(name, trimValue(body, span{start, before}, opener))
		}
		name, opener, start = body[begin:end], bracket, at
	}
	if name != nil {
		visit(name, trimValue(body, span{start, len(body)}, opener))
	}
}

// hasPairs reports whether any of some parts of a body holds a name=value pair.
func hasPairs(body []byte, parts []span) (found bool) {
	for _, s := range parts {
		eachPair(body[:s.to], s.from, '=', func([]byte, span) { found = true })
	}
	return found
}

// eachSpacedPair visits the pairs of a text such as "port 3, len: 64 state UP", and reports whether that is all of body[from:].
func eachSpacedPair(body []byte, from int, visit func(name []byte, value span)) bool {
	c := cursor{body, from}
	for c.blanks(); !c.done(); {
		name := c.while(isWord)
		hasColon := c.accept(":")
		if len(name) == 0 || lines.IsDigit(name[0]) || c.blanks() == 0 && !hasColon || c.done() {
			return false
		}
		start := c.at
		visit(name, span{start, start + len(bytes.TrimSuffix(c.word(), []byte(",")))})
	}
	return true
}

// isSpacedPairs tells such a text from a sentence, in that at least half of its values are numbers.
func isSpacedPairs(text []byte) bool {
	numbers, others := 0, 0
	isAll := eachSpacedPair(text, 0, func(_ []byte, value span) {
		if shapeOf(text[value.from:value.to])&(words|hexLetters) == 0 {
			numbers++
		} else {
			others++
		}
	})
	return isAll && numbers >= others
}

// trimValue drops separators, quotes, a bracket that closes the pair, and a
// remark after a number or symbol: "12 [ns]", "vfs_read (0xffff8e7a)".
func trimValue(body []byte, s span, opener byte) span {
	for s.from < s.to && lines.IsBlank(body[s.from]) {
		s.from++
	}
	for s.from < s.to && (lines.IsBlank(body[s.to-1]) || body[s.to-1] == ',') {
		s.to--
	}
	if s.from == s.to {
		return s
	}
	value := body[s.from:s.to]
	switch last := value[len(value)-1]; {
	case last == '"' && value[0] == '"' && len(value) > 1:
		return span{s.from + 1, s.to - 1}
	case last == ']' && opener == '[', last == ')' && opener == '(':
		s.to--
	case last == ']' || last == ')':
		word, remark, _ := bytes.Cut(value, []byte(" "))
		_, isNumber := parseInt(word, false)
		if hasPrefix(remark, "(0x") || isNumber && (hasPrefix(remark, "[") || hasPrefix(remark, "(")) {
			s.to = s.from + len(word)
		}
	}
	return s
}
