// Package dtraceflow reads the listings of the DTraceToolkit's flow, flowtime
// and flowinfo scripts: a header that names the columns, then a line for each
// entry to or return from a function. It also reads what DTrace itself prints
// with the flowindent option.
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

// Sniff reports whether a text holds a listing's header or, of flowindent, a call and its return.
func Sniff(head []byte) bool {
	var entered string
	for in := lines.NewScanner(bytes.NewReader(lines.Head(head))); in.Scan(); {
		if !bytes.ContainsAny(in.Text, "<>") && !bytes.Contains(in.Text, []byte("--")) && !bytes.Contains(in.Text, []byte("FUNCTION")) {
			continue
		}
		all := words(string(in.Text))
		line, isCall := parseIndentLine(all)
		switch {
		case parseHeader(all) != nil || isIndentHeader(all), isCall && line.marker == exit && line.name == entered:
			return lines.IsText(head)
		case isCall && line.marker == entry:
			entered = line.name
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
	if r.indented != nil {
		if err := r.indented.store(r.runs); err != nil {
			return err
		}
	}
	return r.runs.finish()
}

type reader struct {
	b        *store.Builder
	in       *lines.Scanner
	header   *header        // nil above the first
	indented *indentListing // nil unless the file is flowindent's
	runs     *runs
	calls    int
}

// words splits a line, less the echo of the Ctrl-C that ended the tracing.
func words(line string) []string { return strings.Fields(strings.TrimPrefix(line, "^C")) }

func (r *reader) line() error {
	all := words(string(r.in.Text))
	if r.header == nil {
		if done, err := r.indentedLine(all); done {
			return err
		}
	}
	if h := parseHeader(all); h != nil {
		r.header = h
		return r.runs.begin(r.in.Number)
	}
	if r.header == nil {
		return nil
	}
	own := all[min(r.header.prefix, len(all)):]
	if c, ok := r.header.parseCall(own); ok {
		r.countCall()
		return r.runs.add(c)
	}
	r.remark(own, all, r.runs.lose)
	return nil
}

// indentedLine reports whether the line is part of flowindent's output.
func (r *reader) indentedLine(all []string) (bool, error) {
	line, isCall := parseIndentLine(all)
	isHeader := isIndentHeader(all)
	switch {
	case r.indented == nil && !isHeader && !isCall:
		return false, nil
	case r.indented == nil:
		r.indented = new(indentListing)
	case isHeader:
		r.indented.loss.add(0)
	case !isCall:
		r.remark(all, all, r.indented.loss.add)
	}
	if !isCall {
		return true, nil
	}
	r.countCall()
	line.number = r.in.Number
	return true, r.indented.add(r.b, line)
}

func (r *reader) countCall() {
	r.calls++
	if r.in.Unfinished {
		r.in.WarnUnfinished(r.b)
	}
}

// remark takes a line that is no call. What was added by hand, or came from standard error, may lack the prefix.
func (r *reader) remark(own, all []string, lose func(count int64)) {
	text := strings.Join(own, " ")
	loss := lossLine.FindStringSubmatch(text)
	if loss == nil {
		loss = lossLine.FindStringSubmatch(strings.Join(all, " "))
	}
	switch {
	case loss != nil:
		lost, _ := number(loss[1])
		lose(lost)
	case lines.IsElision(r.in.Text):
		lose(0)
	case r.in.TooLong || brokenCall.MatchString(text):
		r.in.Skip()
		lose(0)
	case text != "" && text != "^C" && text[0] != '#' && text[0] != '$': // a prompt
		r.in.Skip()
	}
}
