package calls

import (
	"tracetui/internal/memory"
	"tracetui/teval/kernel"
)

// OnCPU returns, by id, each call's duration less the time that its thread was switched out.
// It is 0 for a call that lacks an end or is Partial.
func (f *Forest) OnCPU(s *kernel.Schedule) []int64 {
	times, isOut := memory.Make[int64](f.Len()), f.SleepIsOut(s)
	offCPU := s.NewOffCPUClock()
	for id := range times {
		switch c := f.calls.At(id); {
		case c.Index == None || c.Partial:
		case isOut:
			times[id] = c.Duration()
		default:
			times[id] = c.Duration() - offCPU.Between(c.Thread, c.Start, c.Stop)
		}
	}
	return times
}

// SleepIsOut reports whether the kernel took the time off the CPU out of its durations, as it does with the
// option nosleep-time. No file says so, but the calls that slept are then shorter than their events are apart.
func (f *Forest) SleepIsOut(s *kernel.Schedule) bool {
	const enough = 64
	offCPU := s.NewOffCPUClock()
	lead := 0 // of the calls that say so over those that do not
	for i := 0; i < f.Whole.Len() && max(lead, -lead) < enough; i++ {
		c := f.Call(*f.Whole.At(i))
		if c.StartRow == c.StopRow {
			continue
		}
		entered := f.trace.Event(int(c.StartRow)).Time()
		switch off := offCPU.Between(c.Thread, entered, c.Stop); {
		case off == 0:
		case c.Start-entered > off/2:
			lead++
		default:
			lead--
		}
	}
	return lead > 0
}
