// Package lines reads text formats line by line, whatever system saved them
// and whatever log or mail they stand in, and keeps count of the lines that a
// reader could not use.
package lines

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tracetui/internal/store"
	"tracetui/internal/units"
)

// MaxLength is the longest line, in bytes.
const MaxLength = 256 << 10

// Decode gives UTF-8 for text that starts with a byte order mark, and leaves all else as it is.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// A Scanner yields lines without their ends.
type Scanner struct {
	// Text is the line less any prefix of a log or a mail and a terminal's codes, with plain
	// spaces for Unicode's. Raw is the line as it was saved. Both are valid until the next Scan,
	// and empty if TooLong.
	Text, Raw []byte
	Number    int // from 1
	// TooLong is set for a line beyond MaxLength, and Unfinished for a last line that has no end.
	TooLong, Unfinished bool

	in            *bufio.Reader
	err           error
	plain         []byte
	learnt        pattern
	held          int64 // bytes that the budget has yet to hear of
	long, skipped Tally
}

// NewScanner returns a Scanner of decoded text.
func NewScanner(r io.Reader) *Scanner {
	return &Scanner{in: bufio.NewReaderSize(&lineEnds{Reader: r}, MaxLength)}
}

// Scan moves to the next line, and reports whether there is one.
func (s *Scanner) Scan() bool {
	if s.err != nil {
		return false
	}
	text, err := s.in.ReadSlice('\n')
	s.TooLong = false
	for err != nil && errors.Is(err, bufio.ErrBufferFull) {
		s.TooLong, text = true, nil
		_, err = s.in.ReadSlice('\n')
	}
	if s.err = err; len(text) == 0 && !s.TooLong {
		return false
	}
	text, isEnded := bytes.CutSuffix(text, []byte("\n"))
	s.Number++
	s.Unfinished = err != nil && !isEnded
	// A serial line gives NULs at a reset.
	s.Raw, s.Text = text, text[Span(text, func(c byte) bool { return c == 0 }):]
	if !isPlain(s.Text) {
		s.plain = appendPlain(s.plain[:0], s.Text)
		s.Text = s.plain
	}
	s.Text = cutPrefixes(s.Text, s.learnt)
	return true
}

// LearnPrefix cuts the first n bytes from Text, and what looks like them from later lines.
// It is for a prefix that only the reader can tell, by what follows it.
func (s *Scanner) LearnPrefix(n int) {
	s.learnt = patternLike(bytes.TrimRight(s.Text[:n], " \t"))
	s.Text = s.Text[n:]
}

// Skip counts the current line as one that could not be used.
func (s *Scanner) Skip() {
	if s.TooLong {
		s.long.Add(s.Number)
	} else {
		s.skipped.Add(s.Number)
	}
}

// Hold counts memory that the reader keeps for the current line. Each stops if it is not there.
func (s *Scanner) Hold(bytes int) { s.held += int64(bytes) }

// Each calls visit for every line, and stops if loading is cancelled or will not fit.
func (s *Scanner) Each(b *store.Builder, visit func() error) error {
	// The text may come out of a compressed wrapper, so progress in the file is no measure of it.
	const checkEvery = 1 << 20
	for unchecked := 0; s.Scan(); {
		if err := visit(); err != nil {
			return err
		}
		if held := s.held; held > 0 {
			s.held = 0
			if err := b.Reserve(held); err != nil {
				return err
			}
		}
		if unchecked += len(s.Raw) + 1; unchecked >= checkEvery {
			if unchecked = 0; b.Advance(0) != nil {
				break
			}
		}
	}
	return b.Advance(0)
}

// Report warns of the lines that were skipped and of text that ended early.
// Where no event was read, the first of these is an error instead.
func (s *Scanner) Report(b *store.Builder, anyEvents bool) error {
	var faults []error
	if s.err != nil && !errors.Is(s.err, io.EOF) {
		faults = append(faults, fmt.Errorf("the text is cut short or damaged after %s: %w", units.Plural(s.Number, "line"), s.err))
	}
	if s.skipped.Count > 0 {
		faults = append(faults, fmt.Errorf("skipped %s", s.skipped.Describe("with no readable event")))
	}
	if s.long.Count > 0 {
		faults = append(faults, fmt.Errorf("skipped %s", s.long.Describe("of more than "+units.Count(MaxLength)+" bytes")))
	}
	for _, fault := range faults {
		if !anyEvents {
			return fmt.Errorf("no events: %w", fault)
		}
		b.Warn(fault.Error())
	}
	return nil
}

// WarnUnfinished says that the event of the current line was kept, though the line has no end.
func (s *Scanner) WarnUnfinished(b *store.Builder) {
	b.Warn(fmt.Sprintf("line %d, the last, has no line end: its last value may be cut short", s.Number))
}

// A Tally counts lines that share a fault.
type Tally struct{ Count, First int }

// Add counts a line.
func (t *Tally) Add(number int) {
	if t.Count++; t.Count == 1 {
		t.First = number
	}
}

// Describe gives "3 lines FAULT (the first is line 7)".
func (t Tally) Describe(fault string) string {
	where := "the first is line"
	if t.Count == 1 {
		where = "line"
	}
	return fmt.Sprintf("%s %s (%s %d)", units.Plural(t.Count, "line"), fault, where, t.First)
}

// Head returns the decoded text of a file's first bytes.
func Head(head []byte) []byte {
	// A head may end inside a character, and what came before it is still good.
	text, _ := io.ReadAll(Decode(bytes.NewReader(head)))
	return text
}

// IsText reports whether a file's first bytes are mostly text. A serial console's log may hold a few NULs.
func IsText(head []byte) bool {
	const bytesPerControl = 50
	text, controls := Head(head), 0
	for _, c := range text {
		if c < '\a' || c > '\r' && c < ' ' && c != '\x1b' {
			controls++
		}
	}
	return controls <= len(text)/bytesPerControl
}
