package ftracetext

import (
	"bytes"
	"math"

	"tracetui/internal/store"
	"tracetui/readers/internal/lines"
)

const noDuration = -1

// parseGraphHead reads the time and CPU of a line of the kernel's function_graph:
//
//	TIME | [CPU)] [COMM-PID |] [FLAGS |] [DURATION |] CALL
//
// The time is in seconds, or under a latency tracer in microseconds from its start.
func parseGraphHead(line []byte, h *head) (rest []byte, ok bool) {
	c, relative := cursor{text: line}, false
	whole, ok := c.number(math.MaxInt64 / int64(second))
	switch {
	case !ok:
		return nil, false
	case c.accept("."):
		whole, ok = c.fraction(whole, second)
		ok = ok && c.accept(" |")
	default:
		whole, relative = whole*microsecond, true
		ok = c.accept(" us |")
	}
	if !ok {
		return nil, false
	}
	*h = head{time: whole, relative: relative, pid: store.NoPID, cpu: store.NoCPU, flags: noFlags}
	for rest = c.rest(); ; rest = c.rest() {
		c.blanks()
		n, isNumber := c.number(math.MaxInt32)
		if isNumber && c.accept(")") {
			h.cpu = int(n)
			return c.rest(), true
		}
		// With both clocks, the relative one comes second.
		if !isNumber || !c.accept(" us |") || !bytes.Contains(c.rest(), []byte(") ")) {
			return rest, true
		}
	}
}

// parseUntimedHead reads the CPU, if there is one, of a line in the default layout, which has no time.
func parseUntimedHead(line []byte, h *head) (rest []byte, hasCPU bool) {
	*h = head{untimed: true, pid: store.NoPID, cpu: store.NoCPU, flags: noFlags}
	c := cursor{text: line}
	if cpu, ok := c.number(math.MaxInt32); ok && c.accept(")") {
		h.cpu = int(cpu)
		return c.rest(), true
	}
	return line, false
}

// graphColumns is the rest of a line of a call graph, as the kernel or trace-cmd's plugin prints it.
type graphColumns struct {
	comm     []byte
	pid      int32
	flags    int
	duration int64
	depth    int
	barred   bool   // there was at least one column
	flat     bool   // runs of blanks were made one, so depth is not known
	body     []byte // from the duration on
	call     []byte
}

// parse reports whether anything follows the columns.
func (g *graphColumns) parse(text []byte) bool {
	*g = graphColumns{pid: store.NoPID, flags: noFlags, duration: noDuration, body: lines.TrimLeft(text)}
	afterDuration := false
	for {
		column, rest, found := bytes.Cut(text, []byte("|"))
		if column = lines.TrimRight(lines.TrimLeft(column)); !found || hasPrefix(column, "/*") {
			break
		}
		if g.parseDuration(column) || len(column) == 0 {
			g.body, afterDuration = lines.TrimLeft(text), true
		} else if g.parseContext(column) {
			g.body, afterDuration = lines.TrimLeft(rest), g.duration != noDuration
		} else {
			break
		}
		text, g.barred = rest, true
	}
	g.call = lines.TrimLeft(text)
	// One or two spaces follow a column, then two for each level.
	g.depth = max(len(text)-len(g.call)-1, 0) / 2
	g.flat = afterDuration && len(text)-len(g.call) < 2
	return len(g.call) > 0
}

func (g *graphColumns) parseDuration(column []byte) bool {
	c := cursor{text: column}
	c.while(isDelayMark)
	whole, ok := c.number(math.MaxInt64 / int64(second))
	duration := whole * microsecond
	if ok && c.accept(".") {
		duration, _ = c.fraction(whole, microsecond)
	}
	if c.blanks(); !ok || string(c.rest()) != "us" {
		return false
	}
	g.duration = duration
	return true
}

// parseContext reads a column of the thread or of flags.
func (g *graphColumns) parseContext(column []byte) bool {
	if dash := bytes.LastIndexByte(column, '-'); dash >= 0 {
		c := cursor{column, dash + 1}
		pid, ok := c.number(math.MaxInt32)
		if ok = ok && c.done(); ok {
			g.comm, g.pid = column[:dash], int32(pid)
		}
		return ok
	}
	c := cursor{text: column}
	// Linux 2.6 has no bar between the flags and the duration.
	ok := len(c.while(isFlag)) >= 4 && (c.done() || g.parseDuration(c.rest()))
	if ok {
		g.flags = flagBits(column)
	}
	return ok
}

// isInterruptMark reports whether the line only shows that an interrupt begins or ends.
func (g *graphColumns) isInterruptMark() bool {
	return hasPrefix(g.call, "==========>") || hasPrefix(g.call, "<==========")
}
