package perfscript

import (
	"bytes"
	"fmt"
	"path"
	"strings"

	"tracetui/internal/store"
)

const (
	unknown       = "[unknown]"
	kernelObject  = "[kernel.kallsyms]"
	inlinedObject = "inlined"
	// addressWidth is the columns to which perf pads an address.
	addressWidth = 16
)

// A site is a place in the code, as perf prints it: "55dca303aae8 db::parse(double)+0x38 (/opt/app)".
type site struct {
	address uint64
	symbol  string // empty if unknown
	object  string // empty if not printed
	offset  string // in the object, from -F dsoff
	inlined bool
	file    string // from -F srcline
	line    int
}

// hexadecimal reads an address, which has no 0x.
func hexadecimal(word []byte) (uint64, bool) {
	var n uint64
	for _, c := range word {
		switch {
		case isDigit(c):
			n = n<<4 | uint64(c-'0')
		case c-'a' < 6:
			n = n<<4 | uint64(c-'a'+10)
		default:
			return 0, false
		}
	}
	return n, len(word) > 0 && len(word) <= addressWidth
}

// isSite reports whether text, which starts with no blank, starts with an address.
func isSite(text []byte) bool {
	word, _ := firstWord(text)
	_, ok := hexadecimal(word)
	return ok
}

// findObject returns where " (PATH)" starts and ends. A symbol has brackets too, but never these.
func findObject(text []byte) (from, to int, found bool) {
	for from = 0; ; from += 2 {
		next := bytes.Index(text[from:], []byte(" ("))
		if next < 0 {
			return 0, 0, false
		}
		from += next
		if inside := text[from+2:]; hasPrefix(inside, "/") || hasPrefix(inside, "[") || hasPrefix(inside, "inlined)") || hasPrefix(inside, "unknown)") {
			break
		}
	}
	depth := 0
	for to = from + 1; to < len(text); to++ {
		switch text[to] {
		case '(':
			depth++
		case ')':
			if depth--; depth == 0 {
				return from, to + 1, true
			}
		}
	}
	return 0, 0, false
}

// parseSite reads text that isSite accepts.
func parseSite(text []byte) site {
	var s site
	word, _ := firstWord(text)
	s.address, _ = hexadecimal(word)
	symbol := text[len(word):]
	if from, to, found := findObject(symbol); found {
		s.setObject(string(symbol[from+2 : to-1]))
		symbol = symbol[:from]
	}
	s.symbol, _ = cutOffset(string(bytes.TrimSpace(symbol)))
	if s.symbol == unknown {
		s.symbol = ""
	}
	return s
}

// cutOffset splits "name+0x1f".
func cutOffset(text string) (name, offset string) {
	if at := strings.LastIndex(text, "+0x"); at > 0 && consistsOf([]byte(text[at+3:]), "0123456789abcdef") {
		return text[:at], text[at+1:]
	}
	return text, ""
}

// setObject names an object as the reader of perf.data does.
func (s *site) setObject(printed string) {
	printed, s.offset = cutOffset(printed)
	base := path.Base(strings.TrimSuffix(printed, " (deleted)"))
	module, packing, isModule := strings.Cut(base, ".ko")
	switch {
	case printed == inlinedObject:
		s.inlined = true
	case printed == "unknown":
		s.object = unknown
	case strings.HasPrefix(base, "vmlinux"):
		s.object = kernelObject
	case isModule && (packing == "" || packing[0] == '.'):
		s.object = "[" + strings.ReplaceAll(module, "-", "_") + "]"
	default:
		s.object = base
	}
}

// frame names a site. One with no symbol is known by its offset, or else by its address.
func (s *site) frame() store.Frame {
	frame := store.Frame{Symbol: s.symbol, Object: s.object}
	if frame.Object == "" {
		frame.Object = unknown
	}
	address := fmt.Sprintf("%#x", s.address)
	switch {
	case s.symbol != "":
	case s.offset == "" || s.offset == address:
		frame.Symbol = address
	default:
		frame.Symbol = frame.Object + "+" + s.offset
	}
	return frame
}

// cutSite splits a line's body before its last address that is padded as a column and has a name after it.
func cutSite(body []byte) (before, site []byte) {
	before = body
	for at := 0; at < len(body); {
		word, rest := firstWord(body[at:])
		if len(rest) == 0 {
			break
		}
		end := at + len(word)
		_, isAddress := hexadecimal(word)
		column := end - addressWidth - 1
		if isAddress && (at == 0 || column >= 0 && len(trimLeft(body[column:at])) == 0) && !isColumn(rest) {
			before, site = trimRight(body[:at]), body[at:]
		}
		at = len(body) - len(rest)
	}
	return before, site
}

// isColumn reports whether text starts with another number or a cgroup, and not with a symbol.
func isColumn(text []byte) bool {
	word, _ := firstWord(text)
	_, isNumber := hexadecimal(word)
	// Short words such as "add" and "face" are functions.
	return word[0] == '/' || isNumber && (isDigit(word[0]) || len(word) >= addressWidth/2)
}
