package proto

import (
	"iter"
	"strings"
)

// A ClockID names a clock.
type ClockID uint32

// Some of the kernel's clocks.
const (
	Realtime  ClockID = 1
	Monotonic ClockID = 3
	Raw       ClockID = 5
	Boot      ClockID = 6
)

// IsPrivate reports whether each sequence has a clock of its own under this id.
func (id ClockID) IsPrivate() bool { return id >= 64 && id < 128 }

// A Reading is the value of one clock in a snapshot.
type Reading struct {
	Clock ClockID
	Value int64
	Unit  int64 // in nanoseconds
	// Incremental is set if each timestamp counts from the one before it.
	Incremental bool
}

// Snapshot decodes a ClockSnapshot: the clock that the trace should be shown on, or 0, and clocks that were read together.
func (m Message) Snapshot() (primary ClockID, readings iter.Seq[Reading]) {
	return ClockID(m.Uint(2)), each(m, 1, func(c Message) Reading {
		return Reading{Clock: ClockID(c.Uint(1)), Value: c.int(2), Incremental: c.Uint(3) != 0, Unit: max(c.int(4), 1)}
	})
}

// A Task is a thread, or a process if TID is 0.
type Task struct {
	PID, TID int64
	Name     string
}

// Processes decodes half of a ProcessTree. A name is the first word of the command line.
func (m Message) Processes() iter.Seq[Task] {
	return each(m, 1, func(p Message) Task { return Task{PID: p.int(1), Name: p.string(3)} })
}

// Threads decodes the other half.
func (m Message) Threads() iter.Seq[Task] {
	return each(m, 2, func(t Message) Task { return Task{TID: t.int(1), Name: t.string(2), PID: t.int(3)} })
}

// Process decodes a ProcessDescriptor.
func (m Message) Process() Task {
	if name := m.string(6); name != "" {
		return Task{PID: m.int(1), Name: name}
	}
	return Task{PID: m.int(1), Name: m.string(2)}
}

// Thread decodes a ThreadDescriptor. The time is that which the oldest track events count from, in microseconds.
func (m Message) Thread() (thread Task, time int64) {
	return Task{PID: m.int(1), TID: m.int(2), Name: m.string(5)}, m.int(6)
}

// System is what a SystemInfo says of the machine and the recorder.
type System struct {
	Release, Arch, Recorder string
	CPUs                    int
}

// System decodes a SystemInfo.
func (m Message) System() System {
	uname := m.message(1)
	return System{Release: uname.string(3), Arch: uname.string(4), Recorder: strings.TrimSuffix(m.string(4), " (N/A)"), CPUs: int(m.int32(8))}
}

// FtraceBuffers decodes a TraceConfig, and yields the buffer that each source of kernel events writes to.
func (m Message) FtraceBuffers() iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for source := range m.messages(2) {
			if config := source.message(1); config.string(1) == "linux.ftrace" && !yield(config.Uint(2)) {
				return
			}
		}
	}
}

// BufferStats says how one of the recorder's buffers has lost data so far.
type BufferStats struct{ Wrapped, Filled bool }

// Buffers decodes a TraceStats.
func (m Message) Buffers() iter.Seq[BufferStats] {
	return each(m, 1, func(b Message) BufferStats { return BufferStats{Wrapped: b.Uint(3) > 0, Filled: b.Uint(18) > 0} })
}

// KernelLosses decodes an FtraceStats: the events that all CPUs had lost when the recording began, or else by now.
func (m Message) KernelLosses() (lost int64, atStart bool) {
	const overrun, commitOverrun, dropped = 3, 4, 8
	for cpu := range m.messages(2) {
		lost += cpu.int(overrun) + cpu.int(commitOverrun) + cpu.int(dropped)
	}
	return lost, m.Uint(1) == 1
}
