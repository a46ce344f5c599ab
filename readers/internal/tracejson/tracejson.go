// Package tracejson reads the Trace Event format: the JSON of Chrome, node,
// clang, uftrace and many others.
//
// The file is a list of entries, alone or as the "traceEvents" of an object.
// It is read one entry at a time and never held whole. Each phase becomes an
// event type with a role, which is how the tables find slices and counters.
package tracejson

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"

	"tracetui/internal/store"
	"tracetui/internal/units"
	"tracetui/readers/internal/lines"
	"tracetui/readers/internal/source"
)

// opening finds a line that starts the JSON, so that a banner may stand above it.
var opening = regexp.MustCompile(`(?m)^\s*(\[\s*\{|\{\s*")`)

var (
	listText  = regexp.MustCompile(`"traceEvents"\s*:\s*\[`)
	phaseText = regexp.MustCompile(`"ph"\s*:\s*"\w"`)
)

// Sniff reports whether a file starts like a list of trace events.
func Sniff(head []byte) bool { return findStart(lines.Head(head)) >= 0 }

// findStart returns where the JSON begins in the first of a file's text, or -1.
func findStart(head []byte) int {
	const longestBanner = 4096
	found := opening.FindSubmatchIndex(head)
	if found == nil || found[0] > longestBanner {
		return -1
	}
	start := found[2]
	if head[start] == '[' && phaseText.Match(head[start:]) || head[start] == '{' && listText.Match(head[start:]) {
		return start
	}
	return -1
}

// Read loads a file that Sniff accepted.
func Read(b *store.Builder, in *source.Input) error {
	b.Info.Format = "trace event JSON"
	l, err := newLoader(b)
	if err != nil {
		return err
	}
	list := newList(open(b, in))
	for list.next() {
		if err := l.take(&list.entry); err != nil {
			return err
		}
	}
	if err := b.Advance(0); err != nil {
		return err
	}
	b.Info.Variant = list.form
	l.finish(list.entry.afterDamage)
	faults := append(list.faults(), l.faults()...)
	if l.events == 0 {
		faults = append(faults, "its list has no event with a time")
		return errors.New("no events: " + faults[0])
	}
	for _, fault := range faults {
		b.Warn(fault)
	}
	return nil
}

// open returns the text from the JSON's first bracket on.
func open(b *store.Builder, in *source.Input) io.Reader {
	text := bufio.NewReaderSize(lines.Decode(in.Stream(b)), source.HeadSize)
	// An error comes again when the list is read.
	head, _ := text.Peek(source.HeadSize)
	_, _ = text.Discard(max(findStart(head), 0))
	return text
}

// A tally counts entries that share a fault.
type tally struct{ count, first int }

func (t *tally) add(number int) {
	if t.count == 0 {
		t.first = number
	}
	t.count++
}

// appendTo adds a line such as "skipped 3 events with no time (the first is number 7 of the list)", if there were any.
func (t tally) appendTo(faults []string, effect, fault string) []string {
	if t.count == 0 {
		return faults
	}
	return append(faults, fmt.Sprintf("%s %s %s (the first is number %d of the list)", effect, units.Plural(t.count, "event"), fault, t.first))
}
