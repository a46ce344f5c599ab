package ftracetext

import (
	"bytes"
	"regexp"

	"tracetui/readers/internal/lines"
)

// Package lines knows the common prefixes. Any other is told here, by the part of a trace that follows it.
var (
	beforeHeader = regexp.MustCompile(`^(.*?\S) ?# tracer: \w+\s*$`)
	beforeCall   = regexp.MustCompile(`^(.*?\S)\s+(?:\d+\.\d{6} \|\s+)?\d+\) (?:[^|]*-\d+ *|[-+!#*@$ ]*(?:[\d.]+ us *)?)\|.*(?:\(\) \{|\(\);|  \})`)
)

// prefixBeforeRemark returns the length of what stands before a header or a line of function_graph, or 0.
func prefixBeforeRemark(line []byte) int {
	var m []int
	switch {
	case len(line) > 2*maxHead:
	case bytes.Contains(line, []byte("# tracer: ")):
		m = beforeHeader.FindSubmatchIndex(line)
	case bytes.IndexByte(line, '|') >= 0:
		m = beforeCall.FindSubmatchIndex(line)
	}
	if m == nil {
		return 0
	}
	return m[3]
}

// splitComm takes apart what stands before a pid. It goes by the width of the
// comm's column, since a comm may itself hold ": ". Before that column is the
// name of an instance, or a prefix whose length it returns.
func splitComm(text []byte, commWidth int) (instance, comm []byte, prefix int) {
	split := len(text) - commWidth
	if split <= 0 {
		return nil, lines.TrimLeft(text), 0
	}
	before := lines.TrimRight(text[:split])
	instance, isInstance := bytes.CutSuffix(lines.TrimLeft(before), []byte(":"))
	switch {
	case isInstance && text[split-1] == ' ':
		return instance, lines.TrimLeft(text[split:]), 0
	// No thread's name is that long and has two blanks in a row.
	case text[split] == ' ' && (text[split-1] == ' ' || text[split+1] == ' '):
		return nil, lines.TrimLeft(text[split:]), len(before)
	}
	return nil, lines.TrimLeft(text), 0
}
