package model

// A Fork is the start of a thread or a process.
type Fork struct {
	// Row is the event that tells of it, or the first after it where perf noted it apart from its events.
	Row           int
	Time          int64
	Parent, Child Thread
}

// Forks lists the starts of threads in time order.
func (t *Trace) Forks() []Fork {
	var forks []Fork
	for _, b := range t.births {
		child := t.threads.at(b.pid, b.row)
		// Several events may tell of one fork, and a life begins at the first.
		isFirst := int(t.threads.threads[child].born) == b.row && (forks == nil || forks[len(forks)-1].Child != child)
		if isFirst && b.row < t.Len() {
			forks = append(forks, Fork{Row: b.row, Time: b.time, Parent: t.threads.at(b.parent, b.row), Child: child})
		}
	}
	return forks
}
