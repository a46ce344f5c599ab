package ftracetext

import (
	"bytes"
	"cmp"
	"math"
	"regexp"
	"strconv"
)

// maxUntimed is how many calls without times show that the whole file has none.
const maxUntimed = 1000

// Lines that are not events are few, so they can afford regular expressions.
var (
	tracerLine  = regexp.MustCompile(`^# tracer: (\w+)\s*$`)
	latencyLine = regexp.MustCompile(`^(?:# )?\w+ latency trace v[\d.]+ on (\S+)`)
	entriesLine = regexp.MustCompile(`^# entries-in-buffer/entries-written: (\d{1,18})/(\d{1,18})`)
	cpusComment = regexp.MustCompile(`#P:(\d{1,5})`)
	cpusLine    = regexp.MustCompile(`^cpus=(\d{1,5})\s*$`)
	startedLine = regexp.MustCompile(`^#+ CPU (\d{1,5}) buffer started`)
	lossLine    = regexp.MustCompile(`^(?:(.*):\s+)?CPU:(\d{1,5}) \[(?:LOST )?(?:(\d{1,18}) )?EVENTS(?: DROPPED)?\]`)
	switchLine  = regexp.MustCompile(`^(\d{1,5})\)\s+(.*)-(\d{1,9})\s+=>\s+(.*)-(\d{1,9})\s*$`)
	untimedCall = regexp.MustCompile(`^(?:\d+\) [^|]*|[-+!#*@$ ]*[\d.]+ us +)\|.*(?:\) \{|\);|  \})`)
	brokenEvent = regexp.MustCompile(`-\d+\s+(?:\([-\d ]+\) )?\[(\d{3,5})\]`)
	// What trace-cmd, atrace and function_graph print around the events.
	framingLine = regexp.MustCompile(`^(?:#.*|version = \d+|CPU \d+ is empty|capturing trace\.\.\..*|done|TRACE:|-{8,}|\*/|\^C)\s*$`)
)

// isHeader reports whether a line is one that only ftrace text starts with.
func isHeader(line []byte) bool {
	return tracerLine.Match(line) || latencyLine.Match(line) || cpusLine.Match(line)
}

// remark takes a line that has no event's head.
func (r *reader) remark(line []byte) error {
	if m := switchLine.FindSubmatch(line); m != nil {
		return r.switchThreads(int(number(m[1])), m[2], int32(number(m[3])), m[4], int32(number(m[5])))
	}
	if m := lossLine.FindSubmatch(line); m != nil {
		r.breakStream(m[1], number(m[2]), number(m[3]))
		return nil
	}
	switch {
	case isHeader(line) || framingLine.Match(line):
		r.header(line)
	case untimedCall.Match(line):
		if r.untimedCalls.Add(r.in.Number); !r.timed && r.untimedCalls.Count == maxUntimed {
			return errNoClock
		}
	case r.begun:
		r.in.Skip()
		if m := brokenEvent.FindSubmatch(line); m != nil && !r.in.Unfinished {
			r.breakStream(nil, number(m[1]), 0)
		}
	}
	return nil
}

func (r *reader) header(line []byte) {
	info := &r.b.Info
	r.begun = r.begun || isHeader(line)
	if m := tracerLine.FindSubmatch(line); m != nil {
		r.tracer = string(m[1])
	}
	if m := latencyLine.FindSubmatch(line); m != nil {
		r.variant, info.Kernel = "latency", cmp.Or(info.Kernel, string(m[1]))
	}
	if m := cpusLine.FindSubmatch(line); m != nil {
		r.variant, info.CPUs = "trace-cmd report", max(info.CPUs, int(number(m[1])))
	}
	if m := cpusComment.FindSubmatch(line); m != nil {
		info.CPUs = max(info.CPUs, int(number(m[1])))
	}
	if m := entriesLine.FindSubmatch(line); m != nil {
		overwritten := max(number(m[2])-number(m[1]), 0)
		r.complete, info.Lost = overwritten == 0, addCounts(info.Lost, overwritten)
	}
	// Some kernels say this of every CPU, whether or not its buffer wrapped.
	if m := startedLine.FindSubmatch(line); m != nil && !r.complete {
		r.breakStream(nil, number(m[1]), 0)
	}
	if bytes.HasPrefix(line, []byte("TRACE:")) {
		r.variant = "atrace"
	}
}

// breakStream notes a loss, which becomes a gap at the stream's next event.
func (r *reader) breakStream(instance []byte, cpu, lost int64) {
	s := r.stream(instance, int(cpu))
	if s == nil {
		r.in.Skip()
		return
	}
	s.broken, s.lost = true, addCounts(s.lost, lost)
	if len(r.open) > 0 {
		r.open = map[openCall]string{}
	}
}

func addCounts(a, b int64) int64 { return a + min(b, math.MaxInt64-a) }

// number reads digits that an expression has already bounded. None give 0.
func number(digits []byte) int64 {
	n, _ := strconv.ParseInt(string(digits), 10, 64)
	return n
}
