package tracedat

import (
	"cmp"
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"sort"

	"tracetui/internal/store"
	"tracetui/internal/suggest"
	"tracetui/internal/units"
	"tracetui/readers/internal/tracefmt"
)

var (
	nanosecondClocks = []string{"local", "global", "perf", "mono", "mono_raw", "boot", "tai", "tsc2nsec"}
	bracketedClock   = regexp.MustCompile(`\[([a-z][\w-]*)\]`)
)

// NanosecondClock returns the clock that a trace_clock file has chosen, or "" if that counts something else.
func NanosecondClock(list string) string {
	if clock := chosenClock(list); slices.Contains(nanosecondClocks, clock) {
		return clock
	}
	return ""
}

// chosenClock picks the name out of a list such as "[local] global counter".
func chosenClock(list string) string {
	if match := bracketedClock.FindStringSubmatch(list); match != nil {
		return match[1]
	}
	return ""
}

func (f *file) clockName(buf *buffer) string { return cmp.Or(buf.clock, f.clock, "local") }

// AgreeInTime reports whether the times of two clocks can be compared. The first three all read the scheduler's.
func AgreeInTime(x, y string) bool {
	schedulers := nanosecondClocks[:3]
	return x == y || slices.Contains(schedulers, x) && slices.Contains(schedulers, y)
}

// keepOneClock leaves out the buffers whose times cannot be compared with those of the clock that was asked for, or else of the first with events.
func (f *file) keepOneClock() error {
	var clocks []string
	for _, buf := range f.buffers {
		if len(buf.cpus) > 0 && !slices.Contains(clocks, f.clockName(buf)) {
			clocks = append(clocks, f.clockName(buf))
		}
	}
	if clocks == nil {
		clocks = []string{f.clockName(f.buffers[0])}
	}
	clock := cmp.Or(f.b.Clock(), clocks[0])
	if !slices.Contains(clocks, clock) {
		return fmt.Errorf("%w: %v", store.ErrOption, suggest.Unknown("clock", clock, clocks))
	}
	f.b.Info.Clock = clock
	f.b.Info.Ticks = f.timing.mult == 0 && !slices.Contains(nanosecondClocks, clock)
	for _, buf := range f.buffers {
		if own := f.clockName(buf); len(buf.cpus) > 0 && !AgreeInTime(own, clock) {
			f.b.WarnOf("different clocks", fmt.Sprintf("%s is left out, as its %s clock cannot be compared with the %s clock: open it with --load-clock %[2]s", buf, own, clock))
			f.stats = slices.DeleteFunc(f.stats, func(s cpuStats) bool { return s.buffer == buf.name })
			buf.cpus = nil
		}
	}
	return nil
}

// timing is the corrections that a file asks for in its timestamps.
type timing struct {
	guest       [][]clockSample // by CPU
	interpolate bool
	mult        uint64 // with shift, from cycles to nanoseconds; 0 for none
	shift       uint
	offset      int64
}

// A clockSample relates a guest's clock to its host's at one moment.
type clockSample struct {
	time, offset    int64
	scale, fraction uint64
}

// A cpuClock corrects the timestamps of one CPU.
type cpuClock struct {
	*timing
	samples []clockSample
	scaled  bool // there is more to do than add the offset
}

func (t *timing) clockOf(data *cpuData) cpuClock {
	c := cpuClock{timing: t}
	if data.buffer.name == "" && data.cpu < len(t.guest) {
		c.samples = t.guest[data.cpu]
	}
	c.scaled = len(c.samples) > 0 || t.mult != 0
	return c
}

// readGuestClocks reads a TIME_SHIFT option.
func (t *timing) readGuestClocks(c *tracefmt.Cursor) error {
	const sampleSize = 24
	_, flags, cpus := c.U64(), c.U32(), c.U32()
	if cpus > store.MaxCPUs {
		return fmt.Errorf("more than %s", units.Plural(store.MaxCPUs, "CPU"))
	}
	var guest [][]clockSample
	for ; cpus > 0 && c.Err() == nil; cpus-- {
		n := uint64(c.U32())
		columns := c.Bytes(n * sampleSize)
		samples := make([]clockSample, len(columns)/sampleSize)
		for i := range samples {
			column := func(k int) uint64 { return c.Order.Uint64(columns[8*(k*len(samples)+i):]) }
			samples[i] = clockSample{time: int64(column(0)), offset: int64(column(1)), scale: column(2)}
		}
		guest = append(guest, samples)
	}
	hasFractions := c.Left() > 0
	for cpu, samples := range guest {
		for i := 0; hasFractions && i < len(samples); i++ {
			samples[i].fraction = c.U64()
		}
		slices.SortStableFunc(samples, func(x, y clockSample) int { return cmp.Compare(x.time, y.time) })
		guest[cpu] = slices.CompactFunc(samples, func(x, y clockSample) bool { return x.time == y.time })
	}
	if c.Err() == nil {
		t.guest, t.interpolate = guest, flags&1 != 0
	}
	return c.Err()
}

func (c *cpuClock) correct(raw uint64) int64 {
	if c.scaled {
		raw = c.scale(raw)
	}
	return int64(raw) + c.offset
}

func (c *cpuClock) scale(ts uint64) uint64 {
	switch n := len(c.samples); {
	case n == 1:
		ts += uint64(c.samples[0].offset)
	case n > 1:
		i := sort.Search(n-2, func(i int) bool { return c.samples[i+1].time > int64(ts) })
		a, b := c.samples[i], c.samples[i+1]
		offset := a.offset
		if c.interpolate {
			span := b.time - a.time
			offset += ((int64(ts)-a.time)*(b.offset-a.offset) + span/2) / span
		}
		ts = mulShift(ts, a.scale, uint(min(a.fraction, 128))) + uint64(offset)
	}
	if c.mult != 0 {
		ts = mulShift(ts, c.mult, c.shift)
	}
	return ts
}

// mulShift is x*y >> shift, with all 128 bits of the product.
func mulShift(x, y uint64, shift uint) uint64 {
	high, low := bits.Mul64(x, y)
	if shift >= 64 {
		return high >> (shift - 64)
	}
	return high<<(64-shift) | low>>shift
}
