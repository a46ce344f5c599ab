package chrome

import (
	"cmp"
	"fmt"

	"tracetui/model"
	"tracetui/teval/kernel"
)

// tracks names each process and track when it is first used.
//
// Slices on one track must nest, but a thread's states, spans and function calls cut across each other.
// So the first of them to be written gets the thread's own id, and the others get ids that no thread has.
type tracks struct {
	trace *model.Trace
	out   *entries

	spare     int
	taken     map[int]bool // the ids of threads that have a track
	owned     map[model.Thread]track
	ofSlices  map[sliceKind]track
	hasSlices map[track]bool
	processes map[int]bool
	leaders   map[int]model.Thread // by pid
	ofCPUs    int                  // the pid of the made-up process that holds the CPUs
}

type sliceKind struct {
	thread model.Thread
	kind   string
}

func newTracks(trace *model.Trace, out *entries) *tracks {
	// No Linux pid is above 1<<22, and a round number is plainly none.
	t := &tracks{
		trace: trace, out: out, spare: 5_000_000, taken: map[int]bool{}, processes: map[int]bool{}, leaders: map[int]model.Thread{},
		owned: map[model.Thread]track{}, ofSlices: map[sliceKind]track{}, hasSlices: map[track]bool{},
	}
	for thread := range model.Thread(trace.Threads()) {
		t.leaders[trace.PID(thread)] = thread
	}
	t.ofCPUs = t.spareID()
	return t
}

func (t *tracks) spareID() int {
	for {
		id := t.spare
		t.spare++
		if _, used := t.leaders[id]; !used {
			return id
		}
	}
}

func (t *tracks) nameOf(thread model.Thread) string {
	if cpu, idle := t.trace.IdleCPU(thread); idle {
		return kernel.IdleName(cpu)
	}
	return cmp.Or(t.trace.Name(thread, t.trace.Len()), "unknown thread")
}

func (t *tracks) process(pid int, name string) int {
	if !t.processes[pid] {
		t.processes[pid] = true
		t.out.begin('M', "process_name", track{pid, pid}).arguments().text("name", name).endArguments()
	}
	return pid
}

func (t *tracks) cpuProcess() int { return t.process(t.ofCPUs, "CPUs") }

// processOf files a thread whose process is not known as a process by itself, and the idle threads with the CPUs.
func (t *tracks) processOf(thread model.Thread) int {
	pid := t.trace.PID(thread)
	if pid <= 0 {
		return t.cpuProcess()
	}
	if tgid, known := t.trace.TGID(thread); known && tgid > 0 {
		pid = tgid
	}
	if leader, known := t.leaders[pid]; known {
		thread = leader
	}
	return t.process(pid, t.nameOf(thread))
}

func (t *tracks) named(on track, name string) track {
	t.out.begin('M', "thread_name", on).arguments().text("name", name).endArguments()
	return on
}

func (t *tracks) addCPU(cpu int) track {
	return t.named(track{t.cpuProcess(), t.spareID()}, fmt.Sprintf("CPU %d", cpu))
}

// own returns a thread's first track. That has its real id, unless an earlier thread had the same pid.
func (t *tracks) own(thread model.Thread) track {
	if on, known := t.owned[thread]; known {
		return on
	}
	on := track{t.processOf(thread), t.trace.PID(thread)}
	if on.tid <= 0 || t.taken[on.tid] {
		on.tid = t.spareID()
	}
	t.taken[on.tid], t.owned[thread] = true, on
	return t.named(on, t.nameOf(thread))
}

// forSlices returns the track on which a thread has a kind of slices.
func (t *tracks) forSlices(thread model.Thread, kind string) track {
	on, known := t.ofSlices[sliceKind{thread, kind}]
	if known {
		return on
	}
	on = t.own(thread)
	if t.hasSlices[on] {
		on = t.named(track{on.pid, t.spareID()}, fmt.Sprintf("%s %d: %ss", t.nameOf(thread), t.trace.PID(thread), kind))
	}
	t.hasSlices[on], t.ofSlices[sliceKind{thread, kind}] = true, on
	return on
}
