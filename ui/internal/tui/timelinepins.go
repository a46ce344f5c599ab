package tui

import (
	"slices"

	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/ui/internal/tui/lanes"
)

// mostPinned bounds the threads that a path or a name pins.
const mostPinned = 12

func (s *timelineScreen) pin(t *lanes.Track) {
	if t != nil && !slices.Contains(s.pinned, t) && len(s.pinned) < mostPinned {
		s.pinned = append(s.pinned, t)
	}
}

func (s *timelineScreen) pinOwner(in query.Subject) { s.pin(s.ownerTrack(in)) }

// mostStretches bounds how far into a long instance the threads involved are looked for, which is done between two keys.
const mostStretches = 2000

// pinInvolved pins the first few CPUs that an instance's thread ran on or waited for,
// the thread that held the CPU in its longest wait, and the one that ended its longest sleep or began that wait.
func (s *timelineScreen) pinInvolved(in query.Subject) {
	const mostCPUs = 2
	if s.report.Path != nil || in.OfCPU {
		return
	}
	session, before, seen := s.app.session, len(s.pinned), 0
	var wait, sleep kernel.Stretch
	for stretch := range session.Schedule.ThreadLane(in.Thread)(in.Start, max(in.Stop, in.Start+1)) {
		seen++
		if seen > mostStretches {
			break
		}
		if !stretch.State.Asleep() && len(s.pinned) < before+mostCPUs {
			s.pin(s.tracks.ByCPU[stretch.CPU])
		}
		if stretch.State.WaitsForCPU() && stretch.Duration() > wait.Duration() {
			wait = stretch
		}
		if stretch.State.Asleep() && stretch.Duration() > sleep.Duration() {
			sleep = stretch
		}
	}
	if wait.Duration() > 0 {
		s.pinThread(s.holderDuring(wait))
	}
	if sleep.Duration() == 0 {
		sleep = wait
	}
	if waker, woken := session.Schedule.WakerOf(sleep); woken && sleep.Duration() > 0 {
		s.pinThread(waker.Thread)
	}
}

func (s *timelineScreen) pinThread(thread model.Thread) {
	if thread != model.NoThread && !s.app.session.Trace.IsIdle(thread) {
		s.pin(s.tracks.ByThread[thread])
	}
}

// holderDuring returns the thread that had most of the CPU that another waited for.
func (s *timelineScreen) holderDuring(wait kernel.Stretch) (holder model.Thread) {
	cpu := s.tracks.ByCPU[wait.CPU]
	if cpu == nil {
		return model.NoThread
	}
	held, seen := map[model.Thread]int64{}, 0
	for turn := range cpu.Lanes[0].Stretches(wait.Start, wait.Stop) {
		seen++
		if seen > mostStretches {
			break
		}
		if turn.State == kernel.Running && turn.Thread != wait.Thread {
			held[turn.Thread] += turn.Within(wait.Start, wait.Stop).Duration()
		}
		if held[turn.Thread] > held[holder] {
			holder = turn.Thread
		}
	}
	return holder
}
