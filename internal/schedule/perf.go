package schedule

import "tracetui/model"

// perfSwitches makes whole switches of what perf records when there is no sched_switch.
type perfSwitches struct {
	*Source
	current []model.Thread // by CPU + 1
	// successors holds, for each sample in turn, the thread of the next one on its CPU.
	successors []model.Thread
}

func (s *Source) newPerfSwitches() perfSwitches {
	p := perfSwitches{Source: s, current: make([]model.Thread, s.trace.Info().CPUs+1)}
	if s.form != switchSamples || !s.Whole {
		return p
	}
	latest := map[int]int{}
	for e := range s.trace.EventsOf(s.Switches, 0, s.trace.Len()) {
		if i, seen := latest[e.CPU()]; seen {
			p.successors[i] = e.Thread()
		}
		latest[e.CPU()] = len(p.successors)
		p.successors = append(p.successors, model.NoThread)
	}
	return p
}

// decode fills in a step, or reports false for the second record of one switch.
func (p *perfSwitches) decode(step *Step) bool {
	e := step.Event
	current, own := &p.current[e.CPU()+1], e.Thread()
	other := p.thread(p.pid.Of(e), e)
	step.State = Away
	if p.form == switchSamples {
		if step.Prev = own; len(p.successors) > 0 {
			step.Thread, p.successors = p.successors[0], p.successors[1:]
		}
		return true
	}
	if out, _ := p.out.Int(e); out == 0 {
		if own == *current && p.Whole {
			return false
		}
		step.Prev, step.Thread, *current = other, own, own
		return true
	}
	step.State = Sleeping
	if preempt, _ := p.preempt.Int(e); preempt != 0 {
		step.State = Preempted
	}
	// A thread that has been reaped no longer has a tid to record.
	if own == model.NoThread && p.Whole {
		own, step.State = *current, Dead
	}
	step.Prev, step.Thread, *current = own, other, other
	return true
}
