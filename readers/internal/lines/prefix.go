package lines

import (
	"bytes"
	"slices"
	"strings"
)

// A pattern is a prefix: literal text in which these bytes stand for runs.
// Every line is tried, which regular expressions are too slow for.
type pattern string

const (
	anyBlanks  = '\x01' + iota // {_}, perhaps none
	digits                     // {9}
	letters                    // {a}
	restOfWord                 // {w}, up to a blank or the literal that follows; perhaps none
	stamp                      // {t}, a time in digits and punctuation
)

var runNames = strings.NewReplacer(
	"{_}", string(anyBlanks), "{9}", string(digits), "{a}", string(letters), "{w}", string(restOfWord), "{t}", string(stamp))

func patterns(texts ...string) (compiled []pattern) {
	for _, text := range texts {
		compiled = append(compiled, pattern(runNames.Replace(text)))
	}
	return compiled
}

// indentedPrefixes may follow blanks.
var indentedPrefixes = patterns(
	">",             // a quoted mail
	"[{t}]",         // dmesg, and terminal programs that log
	"[{a}{t}]",      // dmesg -H
	"[{a} {a} {t}]", // dmesg -T
	"[{_}T{9}]",     // CONFIG_PRINTK_CALLER, in a task
	"[{_}C{9}]",     // and in an interrupt
)

// marginPrefixes start in the first column.
var marginPrefixes = patterns(
	"<{9}>",                     // a message's level
	"{9},{9},{9},{w};",          // /dev/kmsg and netconsole
	"kern{_}:{a}{_}:",           // dmesg -x
	"{a} {_}{9} {9}:{9}:{9}{w}", // syslog
	"{9}-{9}-{9}T{9}:{w}",       // ISO 8601
	"{9}-{9}-{9} {9}:{w}",       // the same with a space
	"{9}:{9}:{9}.{9}",           // the time of day
	"{9}-{9} {9}:{w}{_}{9}{_}{9} {a} {_}{a}{_}:", // logcat
	"kernel:", "{w} kernel:", // what follows syslog's time
	"{9}: ", "{w}.{a}:{9}:", // grep -n
	"| ", // a quotation in a commit message
)

// numberWidth is the columns that cat -n and nl give a line's number, before a tab.
const numberWidth = 6

// cutPrefixes takes off all that logs and mail have put before a line.
func cutPrefixes(line []byte, learnt pattern) []byte {
	for {
		n := learnt.match(line)
		if n > 0 {
			learnt = ""
		} else {
			n = prefixLength(line)
		}
		if n == 0 {
			return line
		}
		line = bytes.TrimPrefix(line[n:], []byte(" "))
	}
}

func prefixLength(line []byte) int {
	indent := Span(line, IsBlank)
	if indent == len(line) {
		return 0
	}
	if len(line) > numberWidth && line[numberWidth] == '\t' && indent < numberWidth && indent+Span(line[indent:], IsDigit) == numberWidth {
		return numberWidth + 1
	}
	candidates := marginPrefixes
	if first := line[indent]; first == '>' || first == '[' {
		candidates = indentedPrefixes
	} else if indent > 0 {
		return 0
	}
	for _, p := range candidates {
		// Before "-PID" it is the name of a thread, such as <1234>.
		if n := p.match(line[indent:]); n > 0 && !startsPID(line[indent+n:]) {
			return indent + n
		}
	}
	return 0
}

func startsPID(text []byte) bool { return len(text) > 1 && text[0] == '-' && IsDigit(text[1]) }

// match returns the length of the prefix, or 0.
func (p pattern) match(line []byte) int {
	at := 0
	for i := range len(p) {
		rest, n := line[at:], 0
		switch p[i] {
		case anyBlanks:
			at += Span(rest, IsBlank)
			continue
		case restOfWord:
			at += Span(rest, func(c byte) bool { return !IsBlank(c) && (i+1 == len(p) || c != p[i+1]) })
			continue
		case digits:
			n = Span(rest, IsDigit)
		case letters:
			n = Span(rest, IsLetter)
		case stamp:
			if text := rest[:Span(rest, isInStamp)]; bytes.ContainsAny(text, ".:") && slices.ContainsFunc(text, IsDigit) {
				n = len(text)
			}
		default:
			if len(rest) > 0 && rest[0] == p[i] {
				n = 1
			}
		}
		if n == 0 {
			return 0
		}
		at += n
	}
	return at
}

// patternLike generalises an example: its numbers and their padding may change from line to line.
func patternLike(example []byte) pattern {
	var p []byte
	for len(example) > 0 {
		symbol, n := example[0], 1
		switch {
		case IsDigit(symbol):
			p = append(p, anyBlanks)
			symbol, n = digits, Span(example, IsDigit)
		case IsBlank(symbol):
			symbol, n = anyBlanks, Span(example, IsBlank)
		}
		p, example = append(p, symbol), example[n:]
	}
	return pattern(p)
}

func isInStamp(c byte) bool { return IsDigit(c) || strings.IndexByte(" .:,+-/<>TZ", c) >= 0 }
