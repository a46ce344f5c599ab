package kernel

import "tracetui/model"

// perfSwitches makes whole switches of perf's own records and samples.
type perfSwitches struct {
	*Source
	gaps    []model.Gap    // those still to come
	current []model.Thread // by CPU + 1
	// successors holds, for each sample in turn, the thread of the next one on its CPU.
	successors []model.Thread
	// preludes holds the event that announced a thread's coming switch-out.
	preludes map[model.Thread]model.Event
}

func (s *Source) newPerfSwitches() perfSwitches {
	p := perfSwitches{Source: s, gaps: s.trace.Gaps(), current: make([]model.Thread, s.cpus+1), preludes: map[model.Thread]model.Event{}}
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

// passGaps forgets what it knows if events were lost before a row.
func (p *perfSwitches) passGaps(row int) {
	for ; len(p.gaps) > 0 && p.gaps[0].Row <= row; p.gaps = p.gaps[1:] {
		clear(p.current)
		clear(p.preludes)
	}
}

// decode makes a switch step, or reports false for an event that is only a part of one.
func (p *perfSwitches) decode(e model.Event, s *step) bool {
	p.passGaps(e.Row())
	kind := s.kind
	s.kind, s.prev, s.thread, s.state = switchStep, model.NoThread, model.NoThread, Away
	switch kind {
	case preludeStep:
		p.notePrelude(e)
		return false
	case sampleStep:
		s.prev = e.Thread()
		if len(p.successors) > 0 {
			s.thread, p.successors = p.successors[0], p.successors[1:]
		}
		return true
	}
	if out, _ := p.out.Int(e); out == 0 {
		return p.decodeIn(e, s)
	}
	p.decodeOut(e, s)
	return true
}

// notePrelude prefers a sched_switch to a sample, as it has the state.
func (p *perfSwitches) notePrelude(e model.Event) {
	earlier, announced := p.preludes[e.Thread()]
	if !announced || p.state.Of(e) != nil || p.state.Of(earlier) == nil {
		p.preludes[e.Thread()] = e
	}
}

func (p *perfSwitches) decodeIn(e model.Event, s *step) bool {
	current, own := &p.current[e.CPU()+1], e.Thread()
	if own == *current && p.Whole {
		return false
	}
	delete(p.preludes, own)
	s.prev, s.thread = p.thread(p.pid.Of(e), e), own
	*current = own
	return true
}

func (p *perfSwitches) decodeOut(e model.Event, s *step) {
	current := &p.current[e.CPU()+1]
	s.prev, s.thread, s.state = e.Thread(), p.thread(p.pid.Of(e), e), Sleeping
	if preempt, _ := p.preempt.Int(e); preempt != 0 {
		s.state = Preempted
	}
	if prelude, announced := p.preludes[s.prev]; announced {
		delete(p.preludes, s.prev)
		s.row, s.announced = int32(prelude.Row()), true
		if letters := p.Letters(prelude); letters != "" {
			s.state = stateOf(letters)
		}
	}
	// A thread that has been reaped no longer has a tid to record.
	if s.prev == model.NoThread && p.Whole {
		s.prev, s.state = *current, Dead
	}
	*current = s.thread
}
