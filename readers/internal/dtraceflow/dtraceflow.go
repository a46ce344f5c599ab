// Package dtraceflow reads the listings of the DTraceToolkit's flow, flowtime
// and flowinfo scripts: a header that names the columns, then a line for each
// entry to or return from a function.
package dtraceflow

import (
	"bytes"
	"regexp"
	"strings"

	"tracetui/internal/store"
	"tracetui/readers/internal/lines"
	"tracetui/readers/internal/source"
)

var (
	lossLine = regexp.MustCompile(`\[\.\.\..*\]|^dtrace: (\d{1,18}) drops? on CPU`)
	// brokenCall starts like a line of the listing and has its marker.
	brokenCall = regexp.MustCompile(`^\d+\s.*\s(?:->|<-|[<>|])\s`)
)

// Sniff reports whether a listing's header is near the start of a text file.
func Sniff(head []byte) bool {
	for in := lines.NewScanner(bytes.NewReader(lines.Head(head))); in.Scan() && bytes.IndexByte(in.Text, 0) < 0; {
		if parseHeader(words(string(in.Text))) != nil {
			return true
		}
	}
	return false
}

// Read loads a file of one or more listings.
func Read(b *store.Builder, in *source.Input) error {
	b.Info.Format = "dtrace flow"
	r := reader{b: b, in: lines.NewScanner(lines.Decode(in.Stream(b))), runs: newRuns(b)}
	if err := r.in.Each(b, r.line); err != nil {
		return err
	}
	if err := r.in.Report(b, r.calls > 0); err != nil {
		return err
	}
	return r.runs.finish()
}

type reader struct {
	b      *store.Builder
	in     *lines.Scanner
	header *header // nil above the first
	runs   *runs
	calls  int
}

// words splits a line, less the echo of the Ctrl-C that ended the tracing.
func words(line string) []string { return strings.Fields(strings.TrimPrefix(line, "^C")) }

func (r *reader) line() error {
	all := words(string(r.in.Text))
	if h := parseHeader(all); h != nil {
		r.header = h
		return r.runs.begin(r.in.Number)
	}
	if r.header == nil {
		return nil
	}
	own := all[min(r.header.prefix, len(all)):]
	if c, ok := r.header.parseCall(own); ok {
		if r.calls++; r.in.Unfinished {
			r.in.WarnUnfinished(r.b)
		}
		return r.runs.add(c)
	}
	// What was added by hand, or came from standard error, may lack the prefix.
	text := strings.Join(own, " ")
	loss := lossLine.FindStringSubmatch(text)
	if loss == nil {
		loss = lossLine.FindStringSubmatch(strings.Join(all, " "))
	}
	switch {
	case loss != nil:
		lost, _ := number(loss[1])
		r.runs.lose(lost)
	case r.in.TooLong || brokenCall.MatchString(text):
		r.in.Skip()
		r.runs.lose(0)
	case text != "" && text != "^C" && text[0] != '#' && text[0] != '$': // a prompt
		r.in.Skip()
	}
	return nil
}
