package perfscript

import (
	"bytes"
	"path"
	"strings"

	"tracetui/readers/internal/lines"
)

const (
	unknown       = "[unknown]"
	kernelObject  = "[kernel.kallsyms]"
	inlinedObject = "inlined"
	hexDigits     = "0123456789abcdef"
	// addressWidth is the columns to which perf pads an address.
	addressWidth = 16
)

// hexadecimal reads an address, which has no 0x.
func hexadecimal(word []byte) (uint64, bool) {
	var n uint64
	for _, c := range word {
		switch {
		case lines.IsDigit(c):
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
		if startsObject(text[from+2:]) {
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

// columnMarks start the columns that may follow a sample's own address: its instruction, registers and branches.
var columnMarks = []string{" ilen: ", " insn: ", " ABI:", " 0x"}

// withoutColumns takes off what follows the site of a sample with no call chain.
func withoutColumns(text []byte) []byte {
	if bytes.HasSuffix(text, []byte(")")) {
		return text
	}
	if _, to, found := findObject(text); found {
		return text[:to]
	}
	for _, mark := range columnMarks {
		text, _, _ = bytes.Cut(text, []byte(mark))
	}
	return lines.TrimRight(text)
}

// cutObject splits "name (object)".
func cutObject[T string | []byte](text T) (symbol, object T, found bool) {
	at := lastGroup(text)
	if at < 0 || at > 0 && !lines.IsBlank(text[at-1]) {
		return text, object, false
	}
	return text[:max(at-1, 0)], text[at+1 : len(text)-1], true
}

// isObject reports whether what follows a symbol in brackets can only be its object, and no part of its name.
func isObject(symbol, printed []byte) bool {
	if _, offset := cutOffset(symbol); len(offset) > 0 || len(symbol) == 0 || string(symbol) == unknown {
		return true
	}
	if _, offset := cutOffset(printed); len(offset) > 0 || bytes.Equal(symbol, printed) {
		return true
	}
	// A JIT's name may end in its source, as in "run (/app.js:3)".
	return startsObject(printed) && !bytes.Contains(printed, []byte(":"))
}

func startsObject(text []byte) bool {
	word, _, _ := bytes.Cut(text[:min(len(text), len("inlined)"))], []byte(")"))
	return hasPrefix(text, "/") || hasPrefix(text, "[") || string(word) == inlinedObject || string(word) == "unknown"
}

// cutOffset splits "name+0x1f".
func cutOffset[T string | []byte](text T) (name, offset T) {
	const mark = "+0x"
	at := len(text)
	for at > 0 && (lines.IsDigit(text[at-1]) || text[at-1]-'a' < 6) {
		at--
	}
	if plus := at - len(mark); plus > 0 && at < len(text) && string(text[plus:at]) == mark {
		return text[:plus], text[plus+1:]
	}
	return text, offset
}

// objectName names an object as the reader of perf.data does.
func objectName(printed string) string {
	base := path.Base(strings.TrimSuffix(printed, " (deleted)"))
	module, packing, isModule := strings.Cut(base, ".ko")
	switch {
	case printed == inlinedObject, printed == "":
		return ""
	case printed == "unknown":
		return unknown
	case strings.HasPrefix(base, "vmlinux"):
		return kernelObject
	case isModule && (packing == "" || packing[0] == '.'):
		return "[" + strings.ReplaceAll(module, "-", "_") + "]"
	}
	return base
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
		if isAddress && (at == 0 || column >= 0 && len(lines.TrimLeft(body[column:at])) == 0) && !isColumn(rest) {
			before, site = lines.TrimRight(body[:at]), body[at:]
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
	return word[0] == '/' || isNumber && (lines.IsDigit(word[0]) || len(word) >= addressWidth/2)
}
