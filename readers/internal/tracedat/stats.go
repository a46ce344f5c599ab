package tracedat

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"tracetui/internal/store"
	"tracetui/internal/units"
)

// cpuStats is the kernel's own account of one CPU's buffer at the end of the recording.
type cpuStats struct {
	buffer      string
	cpu         int
	events      int64 // read, or left to read
	overwritten int64
	dropped     int64 // never written, because the buffer was full
}

// readStats reads a CPUSTAT option.
func (f *file) readStats(text string) {
	var s *cpuStats
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		n, err := strconv.ParseUint(strings.TrimSpace(value), 10, 44)
		switch {
		case key == "Buffer":
			f.statsOf = value
		case err != nil:
		case key == "CPU" && n < store.MaxCPUs && len(f.stats) < store.MaxStreams:
			f.stats = append(f.stats, cpuStats{buffer: f.statsOf, cpu: int(n)})
			s = &f.stats[len(f.stats)-1]
		case s == nil:
		case key == "entries" || key == "read events":
			s.events += int64(n)
		case key == "overrun":
			s.overwritten = int64(n)
		case key == "dropped events" || key == "commit overrun":
			s.dropped += int64(n)
		}
	}
}

// reportUnmarkedLosses compares the statistics with the losses that the pages mark.
func (f *file) reportUnmarkedLosses(cpus []*cpuData) {
	isPartial := f.b.Partial()
	if gaps, window := f.b.MarkedLosses(); window != nil {
		// Only the last window knows all the marks.
		if !window.IsLast() {
			return
		}
		isPartial = f.outline.From != math.MinInt64 || f.outline.To != math.MaxInt64
		markAll(cpus, gaps)
	}
	byStream := map[store.Stream]*cpuData{}
	for _, data := range cpus {
		byStream[store.Stream{Buffer: data.buffer.name, CPU: data.cpu}] = data
	}
	for _, s := range f.stats {
		data := byStream[store.Stream{Buffer: s.buffer, CPU: s.cpu}]
		if data == nil {
			data = &cpuData{buffer: &buffer{name: s.buffer}, cpu: s.cpu}
		}
		uncounted := s.dropped + max(s.overwritten-data.marked.lost, 0)
		unmarked, where := uncounted, "at places that the file does not mark"
		if data.marked.uncounted {
			unmarked = s.dropped
		}
		if isPartial {
			where = "that may lie outside the loaded part"
		} else {
			f.b.Info.Lost += uncounted
		}
		if unmarked > 0 {
			f.b.WarnOf("unmarked losses", fmt.Sprintf("%s: the kernel counted %s %s", data, units.Plural(unmarked, "lost event"), where))
		}
	}
}

// markAll has each CPU's marked losses be those of some gaps.
func markAll(cpus []*cpuData, gaps []store.Gap) {
	byStream := map[store.StreamID]*cpuData{}
	for _, data := range cpus {
		byStream[data.stream], data.marked = data, loss{}
	}
	for _, gap := range gaps {
		byStream[gap.Stream].marked.add(loss{happened: true, lost: gap.Lost, uncounted: gap.Lost == 0})
	}
}
