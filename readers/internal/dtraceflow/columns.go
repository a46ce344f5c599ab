package dtraceflow

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"tracetui/internal/store"
)

// maxPrefix is how many words may stand before every line, such as the numbers of cat -n.
const maxPrefix = 3

type column uint8

const (
	cpuColumn column = iota
	threadColumn
	timeColumn
	deltaColumn
	fileColumn
	fileLineColumn
	typeColumn
)

var columnNames = map[string]column{
	"C": cpuColumn, "PID": threadColumn, "PID/TID": threadColumn, "TIME(us)": timeColumn, "DELTA(us)": deltaColumn,
	"FILE": fileColumn, "FILE:LINE": fileLineColumn, "TYPE": typeColumn,
}

func (c column) isFile() bool { return c == fileColumn || c == fileLineColumn }

// A header says how to read the lines below it.
type header struct {
	prefix  int
	columns []column
	hasTime bool
	isTcl   bool
}

// parseHeader returns nil for any other line.
func parseHeader(words []string) *header {
	start, end := slices.Index(words, "C"), len(words)-2
	if start < 0 || start > maxPrefix || end < start || words[end] != "--" {
		return nil
	}
	h := &header{prefix: start, isTcl: words[end+1] == "CALL"}
	for _, word := range words[start:end] {
		c, known := columnNames[word]
		if !known || slices.Contains(h.columns, c) || c.isFile() && slices.ContainsFunc(h.columns, column.isFile) {
			return nil
		}
		h.columns = append(h.columns, c)
	}
	if h.hasTime = slices.Contains(h.columns, timeColumn); !h.hasTime && !slices.Contains(h.columns, deltaColumn) {
		return nil
	}
	return h
}

// A marker is what happened, and indexes typeNames.
type marker uint8

const (
	entry marker = iota
	exit
	instant
)

var (
	typeNames = [...]string{"entry", "return", "instant"}
	typeRoles = [...]store.Role{store.CallBegin, store.CallEnd, store.Instant}
)

func (h *header) marker(word string) (marker, bool) {
	switch {
	case word == "->", word == ">" && h.isTcl:
		return entry, true
	case word == "<-", word == "<" && h.isTcl:
		return exit, true
	}
	return instant, word == ">" || word == "|"
}

// A call is one line of a listing.
type call struct {
	marker      marker
	cpu         int
	thread      threadKey
	threadName  string // empty for the usual one
	hasTime     bool
	time, delta int64
	values      [len(fieldNames)]string
}

// The fields of an event, which index call.values.
const (
	nameField = iota
	fileField
	lineField
	typeField
	dataField
)

var fieldNames = [...]string{"name", "file", "line", "type", "data"}

// parseCall goes by the marker, since a file's name may be any number of words.
func (h *header) parseCall(words []string) (c call, ok bool) {
	// NAME_MAX bounds the words of a file's name.
	const maxFileWords = 128
	for at := len(h.columns) - 1; at < min(len(words), len(h.columns)+maxFileWords); at++ {
		if m, isMarker := h.marker(words[at]); isMarker {
			c = call{marker: m, hasTime: h.hasTime}
			if h.parseColumns(words[:at], &c) {
				c.values[nameField] = strings.Join(words[at+1:], " ")
				return c, true
			}
		}
	}
	return c, false
}

func (h *header) parseColumns(words []string, c *call) bool {
	for i, col := range h.columns {
		n := 1
		if col.isFile() {
			n = len(words) - (len(h.columns) - i - 1)
		}
		if n < 0 || n > len(words) || !c.set(col, strings.Join(words[:n], " ")) {
			return false
		}
		words = words[n:]
	}
	return len(words) == 0
}

func (c *call) set(col column, text string) (ok bool) {
	switch col {
	case cpuColumn:
		cpu, ok := number(text)
		c.cpu = int(cpu)
		return ok && cpu <= math.MaxInt32
	case threadColumn:
		return c.thread.parse(text)
	case timeColumn:
		c.time, ok = nanoseconds(text)
		return ok
	case deltaColumn:
		c.delta, ok = nanoseconds(text)
		return ok
	case fileLineColumn:
		colon := strings.LastIndexByte(text, ':')
		if _, ok := number(text[colon+1:]); ok {
			c.values[lineField] = text[colon+1:]
		}
		c.values[fileField] = text[:max(colon, 0)]
		return colon >= 0
	case fileColumn:
		c.values[fileField] = text
	case typeColumn:
		c.values[typeField] = text
	}
	return true
}

func number(text string) (int64, bool) {
	n, err := strconv.ParseUint(text, 10, 63)
	return int64(n), err == nil
}

func nanoseconds(microseconds string) (int64, bool) {
	n, ok := number(microseconds)
	return n * 1000, ok && n <= math.MaxInt64/1000
}
