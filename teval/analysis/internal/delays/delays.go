// Package delays reads the delays that the scheduler's events do not show: late
// timers, memory stalls, and what the timerlat and osnoise tracers measured.
// Tables, explanations and findings all take them from here, and so agree.
package delays

import (
	"tracetui/internal/scan"
	"tracetui/internal/schedule"
	"tracetui/model"
)

// noRow stands for an event that is not there.
const noRow = -1

// Delays holds the indexes of one trace, and is safe for concurrent use.
type Delays struct {
	Timers *Timers
	Memory *Memory
	Noise  *Noise
}

// New does little: a scan builds each index when it is first needed.
func New(trace *model.Trace, s *schedule.Schedule) *Delays {
	return &Delays{Timers: newTimers(trace, s), Memory: newMemory(trace), Noise: newNoise(trace)}
}

// Needs lists all the indexes.
func (d *Delays) Needs() []scan.Need {
	return []scan.Need{d.Timers.Expiries, d.Memory.Stalls, d.Memory.Faults}
}
