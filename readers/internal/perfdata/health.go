package perfdata

import (
	"fmt"
	"strings"

	"tracetui/internal/store"
	"tracetui/internal/units"
	"tracetui/readers/internal/perffile"
)

// A tally counts the records that could not be decoded, and describes the first.
type tally struct {
	count  int
	offset int64
	kind   perffile.Type
	cause  error
}

func (t *tally) add(record *perffile.Record, cause error) {
	t.merge(tally{1, record.Offset, record.Type, cause})
}

func (t *tally) merge(other tally) {
	count := t.count + other.count
	if t.count == 0 || other.count > 0 && other.offset < t.offset {
		*t = other
	}
	t.count = count
}

// reportHealth tells of whatever the events do not show in full.
func (r *reader) reportHealth() error {
	if r.formats != nil {
		for _, warning := range r.formats.Warnings() {
			r.b.Warn(warning)
		}
	}
	skipped, placedAtEnd := r.side.skipped, 0
	for _, d := range r.workers() {
		skipped.merge(d.skipped)
		placedAtEnd += d.placedAtEnd
	}
	warnIf := func(condition bool, format string, args ...any) {
		if condition {
			r.b.Warn(fmt.Sprintf(format, args...))
		}
	}
	warnIf(skipped.count > 0, "skipped %s; the first is a %s at byte %s: %v",
		units.Plural(skipped.count, "damaged record"), skipped.kind, units.Count(skipped.offset), skipped.cause)
	warnIf(r.side.throttles > 0, "the kernel throttled sampling %s, so samples are missing: record at a lower rate",
		units.Plural(r.side.throttles, "time"))
	warnIf(r.side.mapsTimedOut > 0, "perf gave up reading a process's mappings %s, so some code has no names: record with --proc-map-timeout 5000",
		units.Plural(r.side.mapsTimedOut, "time"))
	warnIf(placedAtEnd > 0, "placed %s with no real time at the end", units.Plural(placedAtEnd, "event"))
	warnIf(r.side.hardwareTraced, "the hardware trace is not decoded: perf inject --itrace turns it into samples")
	warnIf(r.file.HasCountsOnly(), "perf stat wrote this file: it has counts, and no samples")
	missing := r.missingFormats()
	warnIf(len(missing) > 0, "the file has no format for %s, whose fields stay raw bytes", firstFew(missing))
	return r.reportLosses()
}

func (r *reader) missingFormats() (names []string) {
	for _, a := range r.file.Attrs {
		if a.IsTracepoint() && a.Has(perffile.SampleRaw) && r.types[a.Index].noFormat {
			names = append(names, a.Name)
		}
	}
	return names
}

func firstFew(names []string) string {
	const listed = 4
	if len(names) > listed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:listed], ", "), len(names)-listed)
	}
	return strings.Join(names, ", ")
}

func (r *reader) reportLosses() error {
	for _, l := range r.side.losses {
		stream, err := r.b.Stream("", int(validCPU(l.cpu)))
		if err != nil {
			return err
		}
		r.b.AddGap(store.Gap{Stream: stream, Time: l.time, Lost: l.count})
	}
	// Where there are LOST records, perf's closing LOST_SAMPLES count the same drops again.
	if len(r.side.losses) == 0 {
		r.b.Info.Lost = r.side.lostSamples
	}
	return nil
}
