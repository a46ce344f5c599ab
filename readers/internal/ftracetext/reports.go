package ftracetext

import (
	"fmt"
	"regexp"
	"strings"

	"tracetui/internal/store"
	"tracetui/internal/units"
	"tracetui/readers/internal/lines"
)

// reportSpacing parts a report from the one before it, when it has to be moved.
const reportSpacing = 1_000_000

// The lines of a latency tracer's header. The oldest kernels print them with no #.
var (
	measuredLine = regexp.MustCompile(`^#?\s*latency: (\d{1,15}) us, #\d+/\d+, CPU#(\d+)`)
	taskLine     = regexp.MustCompile(`^#?\s*\|? ?task: (.*-\d+) \(uid:`)
	sectionLine  = regexp.MustCompile(`^#?\s*=> (started|ended) at:\s+(\S+)`)
)

// reports keeps apart the traces that follow one another in a file.
type reports struct {
	announced bool  // a header has come since the last event
	shift     int64 // added to the times of the current one
	moved     lines.Tally
	latencies int
	worst     *latency
	current   *latency
}

// A latency is what a latency tracer's header says that it measured.
type latency struct {
	duration          int64
	tracer, cpu, task string
	section           []string
}

// readLatency reports whether a line was part of a latency tracer's header.
func (r *reader) readLatency(line []byte) bool {
	p := &r.reports
	if m := measuredLine.FindSubmatch(line); m != nil {
		p.current = &latency{duration: number(m[1]) * microsecond, tracer: r.tracer, cpu: string(m[2])}
		if p.worst == nil || p.current.duration > p.worst.duration {
			p.worst = p.current
		}
		p.latencies++
		p.announced = true
		return true
	}
	if p.current == nil || !p.announced {
		return false
	}
	if m := taskLine.FindSubmatch(line); m != nil {
		p.current.task = string(m[1])
		return true
	}
	if m := sectionLine.FindSubmatch(line); m != nil && len(p.current.section) < 2 {
		p.current.section = append(p.current.section, string(m[2]))
		return true
	}
	return false
}

// summary words the worst latency, or is empty.
func (p *reports) summary() string {
	l := p.worst
	if l == nil || l.duration == 0 && l.task == "-0" { // the latency-format option prints the header for any tracer
		return ""
	}
	text := strings.TrimSpace(units.Clock{}.Duration(l.duration)+" "+l.tracer) + " on CPU " + l.cpu
	if l.task != "" {
		text += ", task " + l.task
	}
	if len(l.section) == 2 {
		text += fmt.Sprintf(", from %s to %s", l.section[0], l.section[1])
	}
	if p.latencies > 1 {
		text += fmt.Sprintf(" (the worst of %d reports)", p.latencies)
	}
	return text
}

// timeInFile returns the time of an event among all the file's reports, and puts a gap before each later report.
// A latency tracer counts from 0 in each. Other times are left as they are: they may be of two buffers on one clock.
func (r *reader) timeInFile(h *head, s *stream) int64 {
	p := &r.reports
	announced := p.announced && r.hasLocated
	p.announced = false
	time := addCounts(h.time, p.shift)
	stepsBack := s.isUsed && time < s.last
	switch {
	case h.relative && (stepsBack || announced && time <= r.last):
		start := addCounts(r.last, reportSpacing)
		p.shift = start
		p.moved.Add(r.in.Number)
		r.partReports()
		return addCounts(start, h.time)
	case announced && stepsBack:
		r.b.WarnOf("overlapping traces", fmt.Sprintf("the trace at line %d overlaps the one before it in time, and is merged with it", r.in.Number))
	case announced && time > r.last && (h.relative || s.isUsed):
		r.partReports()
	}
	return time
}

// partReports ends all that is open, just after the last event so far.
func (r *reader) partReports() {
	for _, s := range r.streams {
		r.release(s, store.NoPID)
		r.endLeaf(s, r.last)
		s.broken = s.broken || s.isUsed
		s.isUsed, s.pid, s.settled = false, store.NoPID, false
		r.placeGap(s, addCounts(r.last, 1))
	}
	r.forgetCalls()
}
