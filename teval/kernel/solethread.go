package kernel

import (
	"context"

	"tracetui/internal/chunked"
	"tracetui/model"
)

// A SoleThread has a CPU to itself for the whole trace, as one that polls does. No switch names it.
type SoleThread struct {
	Thread model.Thread
	// FirstRow and LastRow are the CPU's first and last events.
	FirstRow, LastRow int
}

// SoleThread returns the thread of a CPU that never switches.
func (s *Schedule) SoleThread(cpu int) (SoleThread, bool) {
	sole, found := s.Timelines.Get().sole[cpu]
	return sole, found
}

// adoptSoleThreads gives each CPU that never switches to the thread that all its events name.
func (m *machine) adoptSoleThreads(ctx context.Context) error {
	if !m.source.Whole || m.partial {
		return nil
	}
	candidates, err := m.findSoleThreads(ctx)
	m.sole = map[int]SoleThread{}
	for cpu, sole := range candidates {
		if sole == nil || sole.Thread == model.NoThread || m.threads[sole.Thread].hasRun() {
			continue
		}
		m.sole[cpu] = *sole
		m.cpus[cpu].Last().given = sole.Thread
		if m.isTask(sole.Thread) {
			stretches := &m.threads[sole.Thread].stretches
			*stretches = chunked.List[threadStretch]{}
			stretches.Append(threadStretch{stamp: rowless(traceStart), cpu: int16(cpu), begun: Running})
		}
	}
	return err
}

// findSoleThreads has an entry for each CPU that has events but no switch. Its thread is NoThread if they name several.
func (m *machine) findSoleThreads(ctx context.Context) ([]*SoleThread, error) {
	silent := m.silentCPUs()
	if silent == nil {
		return nil, nil
	}
	const rowsBetweenChecks = 1 << 16
	found := make([]*SoleThread, len(silent))
	for e := range m.trace.Events() {
		if e.Row()%rowsBetweenChecks == 0 && ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		cpu := e.CPU()
		if cpu < 0 || !silent[cpu] || e.Thread() == model.NoThread {
			continue
		}
		if found[cpu] == nil {
			found[cpu] = &SoleThread{Thread: e.Thread(), FirstRow: e.Row()}
		}
		found[cpu].LastRow = e.Row()
		if found[cpu].Thread != e.Thread() {
			found[cpu].Thread = model.NoThread
		}
	}
	return found, nil
}

// silentCPUs marks those with no switch and no loss that could hide one. It is nil if there are none.
func (m *machine) silentCPUs() []bool {
	lossy := map[int]bool{}
	for _, gap := range m.trace.Gaps() {
		lossy[gap.CPU] = true
	}
	var silent []bool
	for cpu := range m.cpus {
		if m.cpus[cpu].Len() > 1 || lossy[cpu] || lossy[-1] {
			continue
		}
		if silent == nil {
			silent = make([]bool, len(m.cpus))
		}
		silent[cpu] = true
	}
	return silent
}

func (t *threadTimeline) hasRun() bool {
	for i := range t.stretches.Len() {
		if t.stretches.At(i).begun == Running {
			return true
		}
	}
	return false
}
