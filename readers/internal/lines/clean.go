package lines

import (
	"bytes"
	"regexp"
	"slices"
	"unicode"
	"unicode/utf8"
)

var (
	// terminalCode is a colour or a mode, as a saved terminal session keeps them.
	terminalCode = regexp.MustCompile(`\x1b\[[0-9;?]*[mKhl]`)
	elision      = regexp.MustCompile(`(?i)^\s*(?:[\[<(]?\s*(?:(?:\.\s?){3,}|…|-*\s*snip(?:ped)?\s*-*)\s*[\]>)]?|\[\.\.\..*\])\s*$`)
)

// IsElision reports whether a line is a person's mark for lines that were left out: "...", "[...]" or "<snip>".
func IsElision(line []byte) bool { return elision.Match(line) }

// isPlain reports whether text is ASCII with no escape.
func isPlain(text []byte) bool {
	return !slices.ContainsFunc(text, func(c byte) bool { return c >= utf8.RuneSelf || c == '\x1b' })
}

// appendPlain drops a terminal's codes, and makes every Unicode space an ordinary one. Bytes that are not UTF-8 stay.
func appendPlain(dst, text []byte) []byte {
	if bytes.IndexByte(text, '\x1b') >= 0 {
		text = terminalCode.ReplaceAll(text, nil)
	}
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		switch {
		case r == '\u200b' || r == '\ufeff': // these have no width
		case size > 1 && unicode.IsSpace(r):
			dst = append(dst, ' ')
		default:
			dst = append(dst, text[:size]...)
		}
		text = text[size:]
	}
	return dst
}
