package perfdata

import (
	"math"
	"slices"

	"tracetui/readers/internal/perffile"
)

// needsSurvey reports whether any event depends on records that may follow it in the file.
func (r *reader) needsSurvey() bool {
	// Only a tracepoint has the kernel's own pid, which the other events need if perf ran in a namespace.
	isMixed := slices.ContainsFunc(r.file.Attrs, (*perffile.Attr).IsTracepoint) && slices.ContainsFunc(r.file.Attrs, (*perffile.Attr).RecordsSwitches)
	return r.b.Partial() || isMixed || slices.ContainsFunc(r.file.Attrs, func(a *perffile.Attr) bool {
		return !a.IsDummy() && (hasStack(a) || a.Has(perffile.SampleRead) || !a.Has(perffile.SampleTime)) || !a.StampsAll()
	})
}

// survey goes through the file for everything but the events themselves. Damage is left for decode to report.
func (r *reader) survey() error {
	scanner := r.file.Scan()
	defer scanner.Close()
	r.surveyed, r.start, r.end = true, math.MaxInt64, 0
	for batch := new(perffile.Batch); scanner.Next(batch); {
		if err := r.gather(batch); err != nil {
			return err
		}
		if err := r.b.Advance(0); err != nil {
			return err
		}
	}
	r.start = min(r.start, r.end)
	r.counters.sort()
	r.replay()
	return nil
}

// surveyEvent takes the time of a sample or a context switch, and any counters that were read with it.
func (r *reader) surveyEvent(record *perffile.Record, number int64, s *perffile.Sample) {
	if r.file.Decode(record, s) != nil {
		return
	}
	if time, ok := r.timeOf(&s.Stamp, number); ok {
		r.start, r.end, r.side.now = min(r.start, time), max(r.end, time), max(time, time+1)
	}
	if record.Type == perffile.TypeSample && s.Attr.IsTracepoint() {
		r.noteKernelPID(s)
	}
	if record.Type == perffile.TypeSample && s.Has(perffile.SampleRead) {
		r.side.held += r.counters.note(r.file, s, number)
	}
}

// timeOf reports false for a record that has no time, or a made-up one, as the sums of perf record --off-cpu do.
func (r *reader) timeOf(s *perffile.Stamp, number int64) (int64, bool) {
	if r.untimed {
		return number, true
	}
	return int64(s.Time), s.Has(perffile.SampleTime) && s.Time <= math.MaxInt64
}
