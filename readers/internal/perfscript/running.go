package perfscript

import (
	"tracetui/internal/store"
)

// In a PID namespace, or with -F pid but no tid, a head does not have the number by which tracepoints
// know its thread. But whatever happens on a CPU is done by the thread that its next sched_switch takes
// off. So a first reading lists those, and if the heads disagree, a second reading goes by the list.

// A departure is the thread that a sched_switch takes off a CPU, as the head and the body number it.
type departure struct{ printed, pid int32 }

// departures lists them by CPU.
type departures map[int][]departure

// takeSwitch learns the name of the thread that comes in, and who leaves.
func (r *reader) takeSwitch(s *sample, payload []byte) {
	if !r.tasks.numbered {
		return
	}
	t := s.kind.tracepoint
	if next, ok := taskID(t.Value("next_pid", payload)); ok {
		r.tasks.hear(s.time, next, t.Value("next_comm", payload))
	}
	if r.ahead != nil {
		return
	}
	const departureBytes = 16
	prev, ok := taskID(t.Value("prev_pid", payload))
	if !ok {
		prev = store.NoPID
	} else if s.pid >= 0 && prev != s.pid {
		r.foreignPIDs.Add(s.line)
	}
	r.departed[s.stream.cpu] = append(r.departed[s.stream.cpu], departure{s.pid, prev})
	r.in.Hold(departureBytes)
}

// renumber gives a head the kernel's number for its thread, or none if no switch tells it.
func (r *reader) renumber(h *head) {
	ahead, printed := r.ahead[h.cpu], h.tid
	h.pid, h.tid = 0, store.NoPID
	if len(ahead) > 0 && ahead[0].printed == printed {
		h.tid = ahead[0].pid
	}
	// Perf takes all threads outside its namespace for the idle one.
	if printed == 0 && h.tid != 0 {
		h.comm = nil
	}
}

// passSwitch moves on to the next departure from a CPU.
func (r *reader) passSwitch(cpu int) {
	if ahead := r.ahead[cpu]; len(ahead) > 0 {
		r.ahead[cpu] = ahead[1:]
	}
}
