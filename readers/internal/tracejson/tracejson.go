// Package tracejson reads the Trace Event format: the JSON of Chrome, node,
// clang, uftrace and many others.
//
// The file is a list of entries, alone or as the "traceEvents" of an object.
// It is read one entry at a time and never held whole. Each phase becomes an
// event type with a role, which is how the tables find slices and counters.
// The object may also hold samples with their frames, and the kernel's text.
//
// The JSON is split here and not by a library, as reading must go on after
// damage, and the kernel's text is one string that may not fit in memory.
package tracejson

import (
	"bufio"
	"bytes"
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
	listText  = regexp.MustCompile(`"traceEvents"\s*:\s*\[|"systemTraceEvents"\s*:\s*"|"stackFrames"\s*:\s*\{`)
	phaseText = regexp.MustCompile(`"ph"\s*:\s*"\w"`)
)

// Sniff reports whether a file starts like a list of trace events.
func Sniff(start []byte) bool {
	const longestBanner = 4096
	head := lines.Head(start)
	found := opening.FindSubmatchIndex(head[:min(len(head), 2*longestBanner)])
	// A page of systrace has JSON in it too.
	if found == nil || found[0] > longestBanner || bytes.Contains(head[:found[0]], []byte("<script")) {
		return false
	}
	json := head[found[2]:]
	return json[0] == '[' && phaseText.Match(json) || json[0] == '{' && listText.Match(json)
}

// Read loads a file that Sniff accepted. How its times are to be taken may show only at its end, and it is then read again.
func Read(b *store.Builder, in *source.Input) error {
	d, err := readOnce(b, in, timing{})
	if err != nil {
		return err
	}
	if learnt, matters := d.to.learntTiming(); matters {
		if err := in.Rewind("how its times are to be taken shows only at its end"); err != nil {
			return err
		}
		b.Reset()
		if d, err = readOnce(b, in, learnt); err != nil {
			return err
		}
	}
	l := d.to
	l.describe(d.form)
	faults := append(d.faults(), l.faults()...)
	if l.events+l.kernel.Events == 0 {
		faults = append(faults, "its list has no event with a time")
		return errors.New("no events: " + faults[0])
	}
	for _, fault := range faults {
		b.Warn(fault)
	}
	return nil
}

func readOnce(b *store.Builder, in *source.Input, assumed timing) (*document, error) {
	l, err := newLoader(b, assumed)
	if err != nil {
		return nil, err
	}
	d := &document{window: window{in: open(b, in)}, to: l}
	if err := d.read(); err != nil {
		return nil, err
	}
	return d, b.Advance(0)
}

// open returns the text from the JSON's first bracket on.
func open(b *store.Builder, in *source.Input) io.Reader {
	text := bufio.NewReaderSize(lines.Decode(in.Stream(b)), source.HeadSize)
	// An error comes again when the list is read.
	head, _ := text.Peek(source.HeadSize)
	if found := opening.FindSubmatchIndex(head); found != nil {
		_, _ = text.Discard(found[2])
	}
	return text
}

// appendFault adds a line such as "skipped 3 events with no time (the first is number 7 of the list)", if there were any.
func appendFault(faults []string, t lines.Tally, effect, fault string) []string {
	if t.Count == 0 {
		return faults
	}
	return append(faults, fmt.Sprintf("%s %s %s (the first is number %d of the list)", effect, units.Plural(t.Count, "event"), fault, t.First))
}
