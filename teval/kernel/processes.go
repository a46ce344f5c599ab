package kernel

import (
	"context"
	"strings"

	"tracetui/model"
	"tracetui/teval/scan"
)

// A Process is the life of a main thread. An end that the trace lacks has the row -1, and the time of that end of the trace.
type Process struct {
	Start, Stop       int64
	StartRow, StopRow int32
	Thread, Parent    model.Thread
}

// TellsProcesses reports whether the trace has both the forks and the exits of threads.
func (s *Schedule) TellsProcesses() bool {
	tellsExits := s.HasStates || scan.Types(s.trace, "sched_process_exit") != nil || s.trace.Exits() != nil
	return tellsExits && s.trace.Forks() != nil
}

// ProcessNeeds lists the indexes that Processes reads.
func (s *Schedule) ProcessNeeds() []scan.Need { return []scan.Need{s.Timelines, s.Syscalls.Calls} }

// Processes lists those that began or ended in the trace, and counts the forks that may have made a process or a thread.
func (s *Schedule) Processes(ctx context.Context) (processes []Process, unsure int, err error) {
	uses, err := s.Syscalls.Uses(ctx)
	if err != nil {
		return nil, 0, err
	}
	forks, ends := make([]*model.Fork, s.trace.Threads()), s.threadEnds()
	for _, fork := range s.trace.Forks() {
		forks[fork.Child] = &fork
	}
	for i, fork := range forks {
		thread, end := model.Thread(i), ends[i]
		if fork == nil && !end.isTold {
			continue
		}
		p := Process{Start: s.trace.Info().Start, Stop: s.end, StartRow: noRow, StopRow: noRow, Thread: thread}
		if fork != nil {
			p.Start, p.StartRow, p.Parent = fork.Time, int32(fork.Row), fork.Parent
		}
		if end.isTold {
			p.Stop, p.StopRow = max(end.ts, p.Start), max(end.row, p.StartRow)
		}
		switch isProcess, known := s.isProcess(uses, thread, fork); {
		case isProcess:
			processes = append(processes, p)
		case !known && fork != nil:
			unsure++
		}
	}
	return processes, unsure, nil
}

func (s *Schedule) isProcess(uses *Uses, thread model.Thread, fork *model.Fork) (isProcess, known bool) {
	if tgid, known := s.trace.TGID(thread); known {
		return tgid == s.trace.PID(thread), true
	}
	// Only a process waits as a zombie for its parent. One whose parent does not care leaves as a thread does.
	_, row, died := s.lastSwitch(thread)
	if died && strings.Contains(s.Letters(s.trace.Event(int(row))), "Z") {
		return true, true
	}
	if fork != nil {
		if isThread, known := uses.madeThread(*fork); known {
			return !isThread, true
		}
	}
	return false, died
}

// lastSwitch finds the switch at which a thread left dead.
func (s *Schedule) lastSwitch(thread model.Thread) (ts int64, row int32, died bool) {
	h := s.History(thread)
	if h.Len() == 0 {
		return 0, noRow, false
	}
	state, _ := h.State(h.Len() - 1)
	ts, row = h.Start(h.Len() - 1)
	return ts, row, state == Dead && row != noRow
}

type threadEnd struct {
	ts     int64
	row    int32
	isTold bool
}

// threadEnds takes each thread's exit from the tracepoint, or else from perf's record, or else from its last switch.
func (s *Schedule) threadEnds() []threadEnd {
	ends := make([]threadEnd, s.trace.Threads())
	for thread := range ends {
		end := &ends[thread]
		end.ts, end.row, end.isTold = s.lastSwitch(model.Thread(thread))
	}
	for _, exit := range s.trace.Exits() {
		ends[exit.Thread] = threadEnd{min(exit.Time, s.end), int32(exit.Row - 1), true}
	}
	for e := range s.trace.EventsOf(scan.Types(s.trace, "sched_process_exit"), 0, s.trace.Len()) {
		ends[e.Thread()] = threadEnd{e.Time(), int32(e.Row()), true}
	}
	return ends
}
