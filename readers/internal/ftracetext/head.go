package ftracetext

import (
	"bytes"
	"math"

	"tracetui/internal/store"
	"tracetui/readers/internal/lines"
)

const (
	microsecond = 1e3
	second      = 1e9
	noFlags     = -1
	// latencyCommWidth is all that the latency layout prints of a name.
	latencyCommWidth = 8
	// maxHead is how far into a line its pid is looked for.
	maxHead = 256
	// delayMarks rate a duration, from over 10 µs to over a second.
	delayMarks = "+!#*@$"
)

// A head is the columns before an event's name.
type head struct {
	instance, comm []byte
	pid, tgid      int32
	cpu, flags     int
	time           int64
	ticks          bool
	relative       bool // the time is in the latency layout's microseconds
	untimed        bool // the line has no time
	prefix         int  // the length of something unknown before the head
}

// A headParser reads the ordinary layout and the latency one:
//
//	[INSTANCE:] COMM-PID [(TGID)] [CPU] [FLAGS] TIME:
//	[INSTANCE:] COMM-PID CPUFLAGS TIME:
type headParser struct {
	wideFlags bool // flags have had a fifth column
	runOn     bool // a line's flags could not be told from its time
}

// parse returns what follows the head. A comm may hold anything, so each dash is tried as the one before the pid.
func (p *headParser) parse(line []byte, h *head) (rest []byte, ok bool) {
	for from, end := 0, min(len(line), maxHead); ; {
		dash := bytes.IndexByte(line[from:end], '-')
		if dash < 0 {
			return nil, false
		}
		from += dash + 1
		c := cursor{line, from}
		if commWidth, ok := p.columns(&c, h); ok {
			h.instance, h.comm, h.prefix = splitComm(line[:from-1], commWidth)
			return lines.TrimLeft(c.rest()), true
		}
	}
}

func (p *headParser) columns(c *cursor, h *head) (commWidth int, ok bool) {
	pid, ok := c.number(math.MaxInt32)
	if !ok || c.blanks() == 0 {
		return 0, false
	}
	*h = head{pid: int32(pid), flags: noFlags}
	if c.accept("(") {
		c.while(func(b byte) bool { return b == ' ' || b == '-' })
		if tgid, ok := c.number(math.MaxInt32); ok {
			h.tgid = int32(tgid)
		}
		if !c.accept(")") {
			return 0, false
		}
		c.blanks()
	}
	latency := !c.accept("[")
	cpu, ok := c.number(math.MaxInt32)
	if h.cpu, commWidth = int(cpu), latencyCommWidth; !latency {
		ok, commWidth = ok && c.accept("]"), 16
		c.blanks()
	}
	if !ok || !p.flags(c, h, latency) {
		return 0, false
	}
	c.blanks()
	return commWidth, parseTime(c, h)
}

func (p *headParser) flags(c *cursor, h *head, latency bool) bool {
	if c.accept("-0x") {
		flags, ok := store.ParseInt(string(c.while(isHex)), true)
		p.runOn = p.runOn || c.peek() == ':'
		h.flags = int(flags & 0xff)
		return ok && lines.IsBlank(c.peek())
	}
	if lines.IsDigit(c.peek()) {
		return !latency
	}
	start := c.at
	letters := c.while(isFlag)
	if len(letters) < 4 || latency && letters[0] != '.' && irqsBits[letters[0]] == 0 {
		return false
	}
	p.wideFlags = p.wideFlags || !latency || len(letters) > 4 && letters[4] == '.'
	// trace-cmd leaves no room before a time of twelve digits or more.
	if c.peek() == ':' {
		if letters = letters[:4]; p.wideFlags {
			letters = c.text[start : start+5]
		}
		c.at = start + len(letters)
	}
	h.flags = flagBits(letters)
	return true
}

func isFlag(c byte) bool { return c == '.' || isWord(c) }

// The bits of common_flags that each letter stands for, by column.
var (
	irqsBits    = [256]uint8{'d': 0x01, 'X': 0x02, 'b': 0x80, 'D': 0x81}
	reschedBits = [256]uint8{'n': 0x04, 'p': 0x20, 'N': 0x24, 'l': 0x02, 'b': 0x06, 'L': 0x22, 'B': 0x26}
	contextBits = [256]uint8{'h': 0x08, 's': 0x10, 'H': 0x18, 'z': 0x40, 'Z': 0x48}
)

// flagBits takes four letters or more. Real-time kernels put the context in the fourth.
func flagBits(letters []byte) int {
	return int(irqsBits[letters[0]] | reschedBits[letters[1]] | contextBits[letters[2]] | contextBits[letters[3]])
}

// parseTime reads "12.345678:", the latency tracers' "123us+:", or a bare count of ticks.
func parseTime(c *cursor, h *head) bool {
	whole, ok := c.number(math.MaxInt64)
	switch {
	case !ok:
	case c.accept("."):
		h.time, ok = c.fraction(whole, second)
	case c.accept("us"):
		h.time, ok = whole*microsecond, whole < math.MaxInt64/int64(microsecond)
		h.relative = true
		c.while(isDelayMark)
	default:
		h.time, h.ticks = whole, true
	}
	return ok && c.accept(":")
}

func isDelayMark(c byte) bool { return c == ' ' || bytes.IndexByte([]byte(delayMarks), c) >= 0 }
