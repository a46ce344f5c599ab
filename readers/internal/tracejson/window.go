package tracejson

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"tracetui/internal/memory"
	"tracetui/internal/units"
)

const (
	// windowSize fits the processor's cache. A window grows only for a longer entry.
	windowSize = 256 << 10
	// maxValue is the most bytes in an entry.
	maxValue = 64 << 20
)

var errTooLong = fmt.Errorf("a value is longer than %s", units.Bytes(maxValue))

// A window is the part of a stream that is being read.
type window struct {
	in     io.Reader
	buffer []byte
	unread []byte
	err    error // why there is no more
	parser parser
}

// grow adds to what is unread, and reports whether it could. All that was taken from the window becomes invalid.
func (w *window) grow() bool {
	if w.err == nil && len(w.unread) >= maxValue {
		w.err = errTooLong
	}
	if w.err != nil {
		return false
	}
	if 2*len(w.unread) >= len(w.buffer) {
		w.buffer = memory.Make[byte](min(max(4*len(w.unread), windowSize), maxValue))
	}
	kept := copy(w.buffer, w.unread)
	n, err := io.ReadFull(w.in, w.buffer[kept:])
	if w.unread, w.err = w.buffer[:kept+n], err; errors.Is(err, io.ErrUnexpectedEOF) {
		w.err = io.EOF
	}
	return n > 0
}

// skip passes over the bytes of a set, and returns the next byte. It reports false at the end.
func (w *window) skip(set *[256]bool) (byte, bool) {
	for len(w.unread) > 0 || w.grow() {
		if c := w.unread[0]; !set[c] {
			return c, true
		}
		w.drop()
	}
	return 0, false
}

func (w *window) drop() { w.unread = w.unread[1:] }

// ahead returns the next bytes, enough to tell what starts there.
func (w *window) ahead() []byte {
	const enough = 256
	if len(w.unread) < enough {
		w.grow()
	}
	return w.unread[:min(len(w.unread), enough)]
}

// parse runs a part of the grammar, and again if the window ended inside it. It takes nothing if that fails.
func (w *window) parse(part func(*parser)) error {
	for p := &w.parser; ; {
		*p = parser{text: w.unread}
		if part(p); p.fault == nil {
			w.unread = w.unread[p.at:]
		}
		if p.fault != errShort || !w.grow() {
			return p.fault
		}
	}
}

// skipValue passes over a member's value, of any length, up to the comma or the brace after it.
func (w *window) skipValue() {
	depth, inString, escaped := 0, false, false
	for ; len(w.unread) > 0 || w.grow(); w.drop() {
		switch c := w.unread[0]; {
		case escaped:
			escaped = false
		case inString:
			inString, escaped = c != '"', c == '\\'
		case c == '"':
			inString = true
		case c == '{' || c == '[':
			depth++
		case depth == 0 && (c == ',' || c == '}'):
			return
		case c == '}' || c == ']':
			depth--
		}
	}
}

// A longString reads a string whose opening quote has been taken, a line at a time, so that it need not fit in memory, nor be whole.
type longString struct {
	from         *window
	quoted, line []byte
	unread       []byte
	closed       bool
}

func (s *longString) Read(dst []byte) (int, error) {
	for len(s.unread) == 0 {
		if s.closed {
			return 0, io.EOF
		}
		end, closes := lineEnd(s.from.unread)
		if end < 0 && s.from.grow() {
			continue
		}
		if end < 0 && len(s.from.unread) == 0 {
			return 0, io.EOF
		}
		if end < 0 {
			end = len(s.from.unread)
		}
		s.quoted = append(append(append(s.quoted[:0], '"'), s.from.unread[:end]...), '"')
		s.line = appendUnquoted(s.line[:0], s.quoted)
		s.unread, s.from.unread = s.line, s.from.unread[end:]
		if s.closed = closes; closes {
			s.from.drop()
		}
	}
	n := copy(dst, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

// lineEnd returns the place after the next \n in a string, or that of its closing quote, or -1.
func lineEnd(text []byte) (end int, closes bool) {
	for at := 0; at < len(text); at++ {
		switch {
		case !stopsQuote[text[at]]:
		case text[at] == '"':
			return at, true
		case text[at] == '\n':
			return at + 1, false
		case bytes.HasPrefix(text[at:], []byte(`\n`)):
			return at + 2, false
		default:
			at++
		}
	}
	return -1, false
}
