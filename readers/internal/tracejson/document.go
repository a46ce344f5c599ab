package tracejson

import (
	"errors"
	"fmt"
	"io"
	"regexp"

	"tracetui/readers/internal/lines"
)

// maxTried bounds the bytes that are parsed in vain in the search for entries. Objects that lie in each other are parsed again and again.
const maxTried = 2 * maxValue

var (
	// Commas are passed over like spaces, so one that is missing or spare does no harm.
	separators   = setOf(", \t\r\n")
	notBrackets  = allBut("[{")
	startsJSON   = regexp.MustCompile(`^(\[\s*\{|\{\s*")`)
	startsMember = regexp.MustCompile(`^"(traceEvents|systemTraceEvents|stackFrames|samples)"\s*:`)
)

func allBut(members string) [256]bool {
	set := setOf(members)
	for c := range set {
		set[c] = !set[c]
	}
	return set
}

// A document walks through a file, and hands its parts to a loader.
type document struct {
	window
	to    *loader
	entry entry
	form  string // "object" or "array"

	damaged lines.Tally
	tried   int64
	failure error // why reading stopped early
}

// read takes each list and object in turn, as files that were joined have several. Its errors are the loader's.
func (d *document) read() (err error) {
	for err == nil && d.failure == nil {
		c, found := d.skip(&notBrackets)
		if !found {
			break
		}
		isJSON := startsJSON.Match(d.ahead()) || d.form == ""
		switch d.drop(); {
		case !isJSON:
		case c == '[':
			d.form = "array"
			err = d.list(d.to.take)
		default:
			d.form = "object"
			err = d.object(d.member)
		}
	}
	return err
}

// object calls member for each name, with the window at its value.
func (d *document) object(member func(name string, first byte) error) error {
	for d.failure == nil {
		if c, _ := d.skip(&separators); c == '}' {
			d.drop()
			break
		}
		var name string
		if d.failure = d.parse(func(p *parser) { name = string(p.name()) }); d.failure != nil {
			break
		}
		first, _ := d.skip(&isSpace)
		if err := member(name, first); err != nil {
			return err
		}
	}
	return nil
}

func (d *document) member(name string, first byte) error {
	switch {
	case name == "traceEvents" && first == '[':
		d.drop()
		return d.list(d.to.take)
	case name == "samples" && first == '[':
		d.drop()
		return d.list(d.to.takeSample)
	case name == "stackFrames" && first == '{':
		d.drop()
		return d.object(d.frame)
	case name == "systemTraceEvents" && first == '"':
		d.drop()
		text := &longString{from: &d.window}
		if err := d.to.takeKernelText(text); err != nil {
			return err
		}
		_, err := io.Copy(io.Discard, text)
		return err
	case name == "systemTraceEvents" && first == '{':
		d.to.kernelFault = errors.New("it is not the text of ftrace")
	}
	d.skipValue()
	return nil
}

func (d *document) frame(id string, _ byte) error {
	if d.parse(d.entry.parse) != nil {
		d.skipValue()
		return nil
	}
	return d.to.takeFrame(id, &d.entry)
}

// list hands on the entries up to the closing bracket, which a list that stands alone need not have.
func (d *document) list(take func(*entry) error) error {
	for d.failure == nil {
		c, found := d.skip(&separators)
		if c == ']' {
			d.drop()
		}
		if c == ']' || !found {
			break
		}
		d.entry.number++
		switch fault := d.parse(d.entry.parse); fault {
		case errShort:
			d.failure = fault
			return nil
		case errBroken:
			d.damaged.Add(d.entry.number)
			d.tried += int64(d.parser.faultAt)
			d.to.markLoss()
			if !d.findEntry() {
				return nil
			}
			d.entry.number++
		}
		if err := take(&d.entry); err != nil {
			return err
		}
	}
	return nil
}

// findEntry parses the next entry after damage, and reports false if the list ends first.
// The arguments of a broken entry may hold objects too, but those have no phase and no time.
func (d *document) findEntry() bool {
	var last byte
	closed := false // the list seems to have ended
	for d.drop(); d.tried < maxTried; d.drop() {
		c, found := d.skip(&separators)
		switch {
		case !found && closed:
			d.failure = io.EOF
			return false
		case !found, c == '"' && closed && startsMember.Match(d.ahead()):
			return false
		case c == '{' && last != ':':
			if d.tryEntry() {
				return true
			}
		}
		closed, last = closed || c == ']' && last == '}', c
	}
	d.failure = errors.New("too much of it is broken")
	return false
}

func (d *document) tryEntry() bool {
	fault := d.parse(func(p *parser) {
		if d.entry.parse(p); d.entry.phase() == 0 && d.entry.values[timeMember] == nil {
			p.fail(errBroken)
		}
	})
	if fault != nil {
		d.tried += int64(d.parser.faultAt)
	}
	return fault == nil
}

func (d *document) faults() (faults []string) {
	cause := d.failure
	if d.err != nil && d.err != io.EOF {
		cause = d.err
	}
	switch {
	case cause == errShort:
		faults = append(faults, fmt.Sprintf("the JSON is cut short, at number %d of its list of events", d.entry.number))
	case cause != nil && cause != io.EOF:
		faults = append(faults, fmt.Sprintf("the JSON is not read beyond number %d of its list of events: %v", d.entry.number, cause))
	}
	return appendFault(faults, d.damaged, "skipped", "of broken JSON")
}
