package chrome

import (
	"bufio"
	"context"
	"io"
	"math"
	"strconv"
)

// A Quote appends a text as a JSON string.
type Quote func(dst []byte, text string) []byte

// A track is a row of the viewer, which the format knows as a thread of a process.
type track struct{ pid, tid int }

// entries writes the list of events. After a failure, or once ctx is done, it writes no more and err says why.
type entries struct {
	ctx   context.Context
	w     *bufio.Writer
	quote Quote
	line  []byte
	count int
	err   error
}

func newEntries(ctx context.Context, w io.Writer, quote Quote) *entries {
	e := &entries{ctx: ctx, quote: quote, w: bufio.NewWriterSize(w, 1<<16)}
	_, e.err = e.w.WriteString(`{"displayTimeUnit":"ns","traceEvents":[`)
	return e
}

// begin starts an entry, to which members are added until end.
func (e *entries) begin(phase byte, name string, on track) *entries {
	e.line = e.line[:0]
	if e.count > 0 {
		e.line = append(e.line, ',')
	}
	e.line = append(append(e.line, "\n"+`{"ph":"`...), phase, '"')
	return e.text("name", name).number("pid", int64(on.pid)).number("tid", int64(on.tid))
}

func (e *entries) member(name string) {
	if e.line[len(e.line)-1] != '{' {
		e.line = append(e.line, ',')
	}
	e.line = append(append(append(e.line, '"'), name...), '"', ':')
}

func (e *entries) text(name, value string) *entries {
	e.member(name)
	e.line = e.quote(e.line, value)
	return e
}

func (e *entries) number(name string, value int64) *entries {
	e.member(name)
	e.line = strconv.AppendInt(e.line, value, 10)
	return e
}

// decimal writes what JSON has no number for as null.
func (e *entries) decimal(name string, value float64) *entries {
	e.member(name)
	if math.IsNaN(value) || math.IsInf(value, 0) {
		e.line = append(e.line, "null"...)
	} else {
		e.line = strconv.AppendFloat(e.line, value, 'g', -1, 64)
	}
	return e
}

// time writes nanoseconds as microseconds, with no rounding.
func (e *entries) time(name string, ns int64) *entries {
	e.member(name)
	size := uint64(ns)
	if ns < 0 {
		e.line, size = append(e.line, '-'), -size
	}
	e.line = strconv.AppendUint(e.line, size/1000, 10)
	e.line = append(e.line, '.', '0'+byte(size/100%10), '0'+byte(size/10%10), '0'+byte(size%10))
	return e
}

// arguments makes the members that follow, up to endArguments, the entry's arguments.
func (e *entries) arguments() *entries {
	e.member("args")
	e.line = append(e.line, '{')
	return e
}

func (e *entries) endArguments() {
	e.line = append(e.line, '}')
	e.end()
}

func (e *entries) end() {
	const checkEvery = 1 << 12
	if e.err == nil && e.count%checkEvery == 0 {
		e.err = e.ctx.Err()
	}
	e.count++
	if e.err == nil {
		_, e.err = e.w.Write(append(e.line, '}'))
	}
}

func (e *entries) close() error {
	if e.err != nil {
		return e.err
	}
	// A bufio.Writer keeps its error for Flush.
	_, _ = e.w.WriteString("\n]}\n")
	return e.w.Flush()
}
