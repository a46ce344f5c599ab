package store

import (
	"context"
	"io"
)

// SystemVersion is that of the stored form of a System, which docs/recording.md describes. A new field needs no new version.
const SystemVersion = 1

// A System is what /proc and /sys said while `tracetui record` ran. Its JSON is stored in the file.
// Lists of CPUs are as the kernel writes them: "0-3,8".
type System struct {
	Version int `json:"version"`
	// Recorder lists the processes that made the recording.
	Recorder []int32      `json:"recorder,omitempty"`
	Threads  []SeenThread `json:"threads,omitempty"`
	Files    []SeenFile   `json:"files,omitempty"`
	// CPUMax has the quota and the period, in microseconds, of each cgroup that has a limit.
	CPUMax   map[string][2]int64 `json:"cpu_max,omitempty"`
	Isolated string              `json:"isolated,omitempty"`
	// Disks has their names by "major,minor".
	Disks map[string]string `json:"disks,omitempty"`
	IRQs  map[int]IRQ       `json:"irqs,omitempty"`
}

// SetSystem also gives the threads their processes. The system may be nil.
func (b *Builder) SetSystem(system *System) {
	if b.Info.System = system; system == nil {
		return
	}
	for _, thread := range system.Threads {
		b.NoteTask(TaskNote{Kind: Named, Time: thread.To, PID: thread.PID, TGID: thread.TGID})
	}
}

// Seen is the first and the last time, on the trace's clock, of some readings in a row that agreed.
type Seen struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
}

// Last is To, for code that takes anything that was seen.
func (s Seen) Last() int64 { return s.To }

// A SeenThread is a thread's surroundings. Those of one pid are in the order of time.
type SeenThread struct {
	Seen
	PID    int32  `json:"pid"`
	TGID   int32  `json:"tgid"`
	CPUs   string `json:"cpus,omitempty"`
	Cgroup string `json:"cgroup,omitempty"`
}

// A SeenFile is what a process had behind a descriptor: a path, or a socket's addresses.
type SeenFile struct {
	Seen
	TGID int32  `json:"tgid"`
	FD   int32  `json:"fd"`
	Name string `json:"name"`
}

// An IRQ is a device's interrupt.
type IRQ struct {
	Name string `json:"name"`
	CPUs string `json:"cpus,omitempty"`
}

// An Excerpt is a window of a trace, with what the rest of the trace tells of its threads.
type Excerpt struct {
	From, To int64
	Names    map[int32]string
	System   *System
}

// An ExcerptWriter saves an excerpt in the format that its trace came in.
type ExcerptWriter func(context.Context, io.Writer, Excerpt) error
