package tracejson

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"tracetui/internal/units"
)

const (
	// maxValue is the most bytes in an entry, or in one string outside the list.
	maxValue = 64 << 20
	// maxDamage is how often reading goes on after broken JSON. Each time may read maxValue again.
	maxDamage = 1000
)

var errTooLong = fmt.Errorf("a value is longer than %s", units.Bytes(maxValue))

// lenient lets pass what programs write when they make JSON with printf.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// A list yields the entries of a file.
type list struct {
	entry entry
	form  string // "object" or "array"

	in      rationed
	json    *jsontext.Decoder
	ended   bool
	damaged tally
	failure error // why reading stopped early
	// hasFtrace is set if the object also holds the kernel's text.
	hasFtrace bool
}

// A rationed reader fails once too much is read without a renewal, which bounds the decoder's buffer.
type rationed struct {
	io.Reader
	used int
}

func (r *rationed) Read(p []byte) (int, error) {
	if r.used > maxValue {
		return 0, errTooLong
	}
	n, err := r.Reader.Read(p)
	r.used += n
	return n, err
}

func newList(text io.Reader) *list {
	l := &list{in: rationed{Reader: text}}
	l.json = jsontext.NewDecoder(&l.in, lenient...)
	l.enterNextList()
	return l
}

// enterNextList goes past the opening bracket of a list of events. Files that were joined have several.
func (l *list) enterNextList() {
	for found := false; !found && !l.ended; {
		var err error
		switch kind := l.json.PeekKind(); {
		case l.json.StackDepth() > 0:
			found, err = l.seekList()
		case kind == '[':
			l.form, found = "array", true
			_, err = l.json.ReadToken()
		case kind == '{':
			l.form = "object"
			_, err = l.json.ReadToken()
		default:
			l.ended = true
		}
		if err != nil {
			l.stop(err)
		}
	}
}

func (l *list) stop(cause error) {
	l.ended, l.failure = true, cause
}

// seekList passes over the object's members up to the next list of events, or to the end.
func (l *list) seekList() (found bool, err error) {
	for {
		token, err := l.json.ReadToken()
		if err != nil || token.Kind() == '}' {
			return false, err
		}
		name := token.String()
		if name == "traceEvents" && l.json.PeekKind() == '[' {
			_, err := l.json.ReadToken()
			return true, err
		}
		from := l.json.InputOffset()
		if err := l.skipValue(); err != nil {
			return false, err
		}
		const shortestTrace = 16
		if name == "systemTraceEvents" && l.json.InputOffset()-from > shortestTrace {
			l.hasFtrace = true
		}
	}
}

func (l *list) skipValue() error {
	for depth := l.json.StackDepth(); ; {
		l.in.used = 0
		if _, err := l.json.ReadToken(); err != nil || l.json.StackDepth() == depth {
			return err
		}
	}
}

// next moves to the next entry, and reports whether there is one.
func (l *list) next() bool {
	l.entry.afterDamage = false
	for !l.ended {
		l.in.used = 0
		token, err := l.json.ReadToken()
		switch {
		case err != nil:
			l.recoverBetweenEntries(err)
		case token.Kind() == ']':
			l.leave()
		case token.Kind() != '{':
			l.entry.number++
			l.recoverInEntry(nil)
		default:
			if err := l.entry.read(l.json); err != nil {
				l.recoverInEntry(err)
				continue
			}
			return true
		}
	}
	return false
}

// leave handles a closing bracket. After damage it may be that of an array inside an entry.
func (l *list) leave() {
	if l.damaged.count > 0 {
		l.resume(']')
	} else {
		l.enterNextList()
	}
}

func isSyntax(err error) bool {
	var syntax *jsontext.SyntacticError
	return errors.As(err, &syntax) && !errors.Is(err, io.ErrUnexpectedEOF)
}

// recoverBetweenEntries forgives commas that are missing or spare, and the end that an array need not have.
func (l *list) recoverBetweenEntries(cause error) {
	switch {
	case errors.Is(cause, io.ErrUnexpectedEOF) && l.form == "array":
		l.ended = true
	case !isSyntax(cause):
		l.stop(cause)
	default:
		if junk := l.resume('}'); junk {
			l.noteDamage(l.entry.number + 1)
		}
	}
}

func (l *list) recoverInEntry(cause error) {
	if cause != nil && !isSyntax(cause) {
		l.stop(cause)
		return
	}
	l.noteDamage(l.entry.number)
	l.resume(0)
}

func (l *list) noteDamage(number int) {
	l.damaged.add(number)
	l.entry.afterDamage = true
	if l.damaged.count == maxDamage {
		l.stop(fmt.Errorf("it is broken in %s", units.Plural(maxDamage, "place")))
	}
}

// resume starts decoding afresh at the next opening brace that follows a closing one, given the
// last byte that mattered. It reports whether it passed over more than commas and the list's end.
func (l *list) resume(last byte) (junk bool) {
	text, isBuffered := l.in.Reader.(*rereader)
	if !isBuffered {
		text = &rereader{rest: bufio.NewReader(l.in.Reader)}
	}
	text.again = slices.Concat(l.json.UnreadBuffer(), text.again)
	closed := false
	for {
		c, err := text.ReadByte()
		switch {
		case err != nil:
			l.ended = true
			return junk
		case c == '{' && last == '}' && !closed:
			text.unread('[', '{')
			l.in.Reader = text
			l.json.Reset(&l.in, lenient...)
			_, _ = l.json.ReadToken() // the bracket that was just put there
			return junk
		case c == ']' && last == '}' && !junk && l.damaged.count == 0:
			closed = true
		case strings.IndexByte(", \t\r\n", c) < 0 && !closed:
			last, junk = c, true
		}
	}
}

// A rereader gives back bytes that the decoder had taken, and then the rest.
type rereader struct {
	again []byte
	rest  *bufio.Reader
}

func (r *rereader) unread(text ...byte) { r.again = slices.Concat(text, r.again) }

func (r *rereader) ReadByte() (byte, error) {
	if len(r.again) == 0 {
		return r.rest.ReadByte()
	}
	c := r.again[0]
	r.again = r.again[1:]
	return c, nil
}

func (r *rereader) Read(p []byte) (int, error) {
	if len(r.again) == 0 {
		return r.rest.Read(p)
	}
	n := copy(p, r.again)
	r.again = r.again[n:]
	return n, nil
}

func (l *list) faults() (faults []string) {
	switch {
	case errors.Is(l.failure, io.ErrUnexpectedEOF):
		faults = append(faults, fmt.Sprintf("the JSON is cut short, at number %d of its list of events", l.entry.number))
	case l.failure != nil:
		faults = append(faults, fmt.Sprintf("the JSON is not read beyond number %d of its list of events: %v", l.entry.number, l.failure))
	}
	faults = l.damaged.appendTo(faults, "skipped", "of broken JSON")
	if l.hasFtrace {
		faults = append(faults, "the kernel's events in systemTraceEvents are not read: save that text by itself, with jq -r .systemTraceEvents")
	}
	return faults
}
