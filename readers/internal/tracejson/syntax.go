package tracejson

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
)

// maxDepth bounds the nesting of a value.
const maxDepth = 10_000

var (
	errShort  = errors.New("the text ends inside a value")
	errBroken = errors.New("broken JSON")
)

// A parser finds the parts of JSON that is in memory, and copies none. It lets pass what programs write when they
// make JSON with printf: any word is a value, such as NaN, and a string may hold any byte but a line end.
// After its first fault it finds nothing more.
type parser struct {
	text  []byte
	at    int
	fault error
	// faultAt is how far it had come by then.
	faultAt int
	spaces  int // that it has passed over
}

func setOf(members string) (set [256]bool) {
	for i := range len(members) {
		set[members[i]] = true
	}
	return set
}

var (
	isSpace    = setOf(" \t\r\n")
	endsWord   = setOf(" \t\r\n,:[]{}\"")
	stopsQuote = setOf("\"\\\n")
)

func (p *parser) fail(fault error) {
	if p.fault == nil {
		p.fault, p.faultAt = fault, p.at
	}
	p.at = len(p.text)
}

// peek passes over spaces, and returns the next byte or 0.
func (p *parser) peek() byte {
	if p.at < len(p.text) && p.text[p.at] > ' ' {
		return p.text[p.at]
	}
	return p.peekAfterSpaces()
}

func (p *parser) peekAfterSpaces() byte {
	for ; p.at < len(p.text); p.at++ {
		if c := p.text[p.at]; !isSpace[c] {
			return c
		}
		p.spaces++
	}
	p.fail(errShort)
	return 0
}

// takes passes over a byte if it comes right next, as it does in most JSON.
func (p *parser) takes(c byte) bool {
	if p.at < len(p.text) && p.text[p.at] == c {
		p.at++
		return true
	}
	return false
}

func (p *parser) expect(c byte) {
	if p.peek() != c {
		p.fail(errBroken)
		return
	}
	p.at++
}

// more reports whether an object or an array has another member, and passes over the comma or the closing bracket.
func (p *parser) more(closer byte, isFirst bool) bool {
	c := p.peek()
	if c == ',' && !isFirst {
		p.at++
		c = p.peek()
	} else if c != closer && !isFirst {
		p.fail(errBroken)
	}
	if c == closer {
		p.at++
	}
	return c != closer && p.fault == nil
}

// quoted returns the characters of a string.
func (p *parser) quoted() []byte {
	if !p.takes('"') {
		p.expect('"')
	}
	rest := p.text[p.at:]
	for i, c := range rest {
		if !stopsQuote[c] {
			continue
		}
		if c != '"' {
			break
		}
		p.at += i + 1
		return rest[:i]
	}
	return p.unusualString()
}

// unusualString reads the rest of one that has escapes, or no end.
func (p *parser) unusualString() []byte {
	text := p.text
	for at := p.at; at < len(text); at++ {
		switch c := text[at]; {
		case !stopsQuote[c]:
		case c == '\\':
			at++
		case c == '\n':
			p.at = at
			p.fail(errBroken)
			return nil
		default:
			from := p.at
			p.at = at + 1
			return appendUnquoted(nil, text[from-1:p.at])
		}
	}
	p.at = len(text)
	p.fail(errShort)
	return nil
}

// appendUnquoted takes a string whose escapes are none of JSON's, such as a path of Windows, as it was written.
func appendUnquoted(dst, quoted []byte) []byte {
	text, err := jsontext.AppendUnquote(dst, bytes.ToValidUTF8(quoted, []byte("\ufffd")))
	if err != nil {
		return append(dst, quoted[1:len(quoted)-1]...)
	}
	return text
}

// name reads the name of a member, and its colon.
func (p *parser) name() []byte {
	name := p.quoted()
	if !p.takes(':') {
		p.expect(':')
	}
	return name
}

// A value is a string's characters, or any other value as it was written.
type value struct {
	text  []byte
	first byte // of it in the JSON
	// isSpaced is set for an object or an array with spaces between its parts.
	isSpaced bool
}

func (v value) isNull() bool { return v.first == 'n' && string(v.text) == "null" }

func (p *parser) value(depth int) value {
	first := p.peek()
	from, spaces := p.at, p.spaces
	switch {
	case first == '"':
		return value{text: p.quoted(), first: first}
	case depth == maxDepth:
		p.fail(errBroken)
	case first == '{':
		p.at++
		for isFirst := true; p.more('}', isFirst); isFirst = false {
			p.name()
			p.value(depth + 1)
		}
	case first == '[':
		p.at++
		for isFirst := true; p.more(']', isFirst); isFirst = false {
			p.value(depth + 1)
		}
	default:
		p.word()
	}
	return value{p.text[from:p.at], first, p.spaces > spaces}
}

func (p *parser) word() {
	text, at := p.text, p.at
	for at < len(text) && !endsWord[text[at]] {
		at++
	}
	if at == p.at {
		p.fail(errBroken)
		return
	}
	p.at = at
}

// A pair is a member of an object.
type pair struct {
	name []byte
	value
}

// appendPairs reads an object. Any other value has no members.
func (p *parser) appendPairs(pairs []pair) []pair {
	if p.peek() != '{' {
		p.value(0)
		return pairs
	}
	p.at++
	for isFirst := true; p.more('}', isFirst); isFirst = false {
		if member := (pair{p.name(), p.value(0)}); !member.isNull() && len(pairs) < maxPairs {
			pairs = append(pairs, member)
		}
	}
	return pairs
}
