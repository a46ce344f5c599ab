package model

// An Exit is the end of a thread, which perf records apart from its events.
type Exit struct {
	Row    int // the first event after it, or the trace's length
	Time   int64
	CPU    int // -1 when unknown
	Thread Thread
}

// Exits lists the ends of threads in time order. A thread may still run briefly after
// its exit, in the kernel. Only a recording of the whole system shows that.
func (t *Trace) Exits() []Exit {
	var exits []Exit
	for _, exit := range t.store.Info.Exits {
		row := t.Search(exit.Time + 1)
		if row == 0 {
			continue
		}
		thread := t.ThreadAt(int(exit.PID), t.Event(row-1))
		if thread != NoThread {
			exits = append(exits, Exit{row, exit.Time, int(exit.CPU), thread})
		}
	}
	return exits
}

// SomeThreadsOnly reports whether the file says that only chosen processes or control groups
// were recorded. A tracepoint then fires only while one of their threads is current.
func (t *Trace) SomeThreadsOnly() bool { return t.store.Info.SomeThreads }
