package kernel

import (
	"tracetui/model"
	"tracetui/teval/scan"
)

// Delays holds the indexes of one trace, and is safe for concurrent use.
type Delays struct {
	Timers *Timers
	Memory *Memory
	Noise  *Noise
}

// NewDelays does little: a scan builds each index when it is first needed.
func NewDelays(trace *model.Trace, s *Schedule) *Delays {
	return &Delays{Timers: s.timers, Memory: newMemory(trace), Noise: newNoise(trace)}
}

// Needs lists all the indexes.
func (d *Delays) Needs() []scan.Need {
	s := d.Timers.schedule
	return []scan.Need{d.Timers.Expiries, d.Memory.Stalls, d.Memory.Faults, s.BlockedReasons, s.Thaws}
}
