package ftracetext

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"

	"tracetui/internal/store"
	"tracetui/internal/units"
	"tracetui/readers/internal/lines"
)

// dumpRule stands above and below the trace that the kernel dumps to its log.
const dumpRule = "---------------------------------"

// Lines that are not events are few, so they can afford regular expressions.
var (
	tracerLine  = regexp.MustCompile(`^# tracer: (\w+)\s*$`)
	latencyLine = regexp.MustCompile(`^(?:# )?(\w+) latency trace v[\d.]+ on (\S+)`)
	entriesLine = regexp.MustCompile(`^# entries-in-buffer/entries-written: (\d{1,18})/(\d{1,18})`)
	cpusComment = regexp.MustCompile(`#P:(\d{1,9})`)
	cpusLine    = regexp.MustCompile(`^cpus=(\d{1,9})\s*$`)
	startedLine = regexp.MustCompile(`^#+ CPU (\d{1,5}) buffer started`)
	lossLine    = regexp.MustCompile(`^(?:(.*):\s+)?CPU:(\d{1,5}) \[(?:LOST )?(?:(\d{1,18}) )?EVENTS(?: DROPPED)?\]`)
	switchLine  = regexp.MustCompile(`^(\d{1,5})\)\s+(.*)-(\d{1,9})\s+=>\s+(.*)-(\d{1,9})\s*$`)
	droppedLine = regexp.MustCompile(`^\*\* \d+ printk messages dropped \*\*|^Missed \d+ kernel messages`)
	brokenEvent = regexp.MustCompile(`-\d+\s+(?:\([-\d ]+\) )?\[(\d{3,5})\]`)
	// What trace-cmd, atrace and function_graph print around the events.
	framingLine = regexp.MustCompile(`^(?:#.*|version = \d+|CPU \d+ is empty|capturing trace\.\.\..*|done|TRACE:|-{8,}|\*/|\^C|\(ftrace buffer empty\)|vim:ft=help|` +
		`(?:Average wakeup latency|M(?:ax|in)imum Latency): .*|RT task timings:)\s*$`)
)

// isHeader reports whether a line is one that only ftrace text starts with.
func isHeader(line []byte) bool {
	return tracerLine.Match(line) || latencyLine.Match(line) || cpusLine.Match(line) || hasPrefix(line, "Dumping ftrace buffer:")
}

// remark takes a line that has no event's head.
func (r *reader) remark(line []byte) error {
	if m := switchLine.FindSubmatch(line); m != nil {
		return r.switchThreads(int(number(m[1])), m[2], int32(number(m[3])), m[4], int32(number(m[5])))
	}
	if m := lossLine.FindSubmatch(line); m != nil {
		return r.breakStream(m[1], number(m[2]), number(m[3]))
	}
	switch {
	case r.readLatency(line):
	case string(lines.TrimRight(line)) == dumpRule && r.hasLocated && !r.reports.announced:
		r.begun = false
	case isHeader(line) || framingLine.Match(line):
		return r.header(line)
	case !r.begun:
	// The kernel gives a call's duration at its end, so calls that were left out of it take nothing from it.
	case droppedLine.Match(line), lines.IsElision(line) && !r.hasCalls:
		r.breakAllStreams()
	default:
		r.in.Skip()
		if m := brokenEvent.FindSubmatch(line); m != nil && !r.in.Unfinished && number(m[1]) < store.MaxCPUs {
			return r.breakStream(nil, number(m[1]), 0)
		}
	}
	return nil
}

func (r *reader) header(line []byte) error {
	info := &r.b.Info
	if isHeader(line) {
		r.begun, r.reports.announced = true, true
	}
	if m := tracerLine.FindSubmatch(line); m != nil {
		r.tracer = string(m[1])
	}
	if m := latencyLine.FindSubmatch(line); m != nil {
		r.variant, r.tracer, info.Kernel = "latency", string(m[1]), cmp.Or(info.Kernel, string(m[2]))
	}
	if m := cpusLine.FindSubmatch(line); m != nil {
		r.variant, info.CPUs = "trace-cmd report", max(info.CPUs, int(number(m[1])))
	}
	if m := cpusComment.FindSubmatch(line); m != nil {
		info.CPUs = max(info.CPUs, int(number(m[1])))
	}
	if info.CPUs > store.MaxCPUs {
		return fmt.Errorf("line %d: %s are beyond the limit of %s", r.in.Number, units.Plural(info.CPUs, "CPU"), units.Count(store.MaxCPUs))
	}
	if m := entriesLine.FindSubmatch(line); m != nil {
		overwritten := max(number(m[2])-number(m[1]), 0)
		r.complete, info.Lost = overwritten == 0, addCounts(info.Lost, overwritten)
	}
	if bytes.HasPrefix(line, []byte("TRACE:")) {
		r.variant = "atrace"
	}
	// Some kernels say this of every CPU, whether or not its buffer wrapped.
	if m := startedLine.FindSubmatch(line); m != nil && !r.complete {
		return r.breakStream(nil, number(m[1]), 0)
	}
	return nil
}

// breakStream notes a loss, which becomes a gap at the stream's next event.
func (r *reader) breakStream(instance []byte, cpu, lost int64) error {
	s, err := r.stream(instance, int(cpu))
	if err != nil {
		return err
	}
	s.broken, s.lost = true, addCounts(s.lost, lost)
	r.forgetCalls()
	return nil
}

// breakAllStreams notes a loss of lines that could have been of any CPU.
func (r *reader) breakAllStreams() {
	for _, s := range r.streams {
		s.broken = s.broken || s.isUsed
	}
	r.forgetCalls()
}

func addCounts(a, b int64) int64 { return a + min(b, math.MaxInt64-a) }

// number reads digits that an expression has already bounded. None give 0.
func number(digits []byte) int64 {
	n, _ := strconv.ParseInt(string(digits), 10, 64)
	return n
}
