package ftracetext

import "tracetui/internal/store"

const (
	// maxLevels bounds what is kept of a thread whose returns never come.
	maxLevels    = 4096
	nestingBytes = 256
)

// A graphThread is a thread of function_graph. Idle and unknown threads are told apart by their stream.
type graphThread struct {
	stream *stream
	pid    int32
}

func graphThreadOf(s *stream, pid int32) graphThread {
	if pid > 0 {
		s = nil
	}
	return graphThread{s, pid}
}

// A nesting follows one thread's calls, to make up for what their lines may lack: indentation, and times.
//
// Times are made up so that every call lasts its printed duration and holds its callees:
// a call starts where the line before it ended, and its own time comes after its callees'.
type nesting struct {
	open   int   // calls entered and not yet left
	clock  int64 // the time of the thread's last line
	levels []level
}

// A level is the last line at a depth, with none at a lesser depth since.
type level struct {
	depth int
	time  int64
}

func (r *reader) nestingOf(s *stream, pid int32) *nesting {
	thread := graphThreadOf(s, pid)
	if n := r.nestings[thread]; n != nil {
		return n
	}
	n := &nesting{clock: s.last, levels: []level{{-1, s.last}}}
	r.nestings[thread] = n
	r.in.Hold(nestingBytes)
	return n
}

// nameNesting gives the lines that a CPU had before its first banner to the thread that the banner names.
func (r *reader) nameNesting(s *stream, pid int32) {
	unknown := graphThreadOf(s, store.NoPID)
	if n := r.nestings[unknown]; n != nil {
		delete(r.nestings, unknown)
		r.nestings[graphThreadOf(s, pid)] = n
	}
}

// countDepth gives the depth of a line by the braces before it.
func (n *nesting) countDepth(parts callPart) int {
	if parts == returns {
		n.open = max(n.open-1, 0)
	}
	depth := n.open
	if parts == enters {
		n.open++
	}
	return depth
}

// advance returns the time of a line. That of "f();" is the time of its entry.
func (n *nesting) advance(g *graphColumns, parts callPart, cpuClock int64) int64 {
	if parts == 0 {
		return n.clock
	}
	for len(n.levels) > maxLevels || n.levels[len(n.levels)-1].depth > g.depth {
		n.levels = n.levels[:len(n.levels)-1]
	}
	// This is the call's entry or, if that was not recorded, the end of the call before it.
	before := n.levels[len(n.levels)-1]
	if before.depth == g.depth {
		n.levels = n.levels[:len(n.levels)-1]
	}
	if parts&enters != 0 && g.depth == 0 {
		n.clock = max(n.clock, cpuClock)
	}
	time := n.clock
	switch {
	case parts == enters:
	case g.duration == noDuration:
		n.clock = addCounts(n.clock, 1)
	case parts == returns:
		n.clock = max(n.clock, addCounts(before.time, g.duration))
	default:
		n.clock = addCounts(n.clock, g.duration)
	}
	if parts == returns {
		time = n.clock
	}
	n.levels = append(n.levels, level{g.depth, n.clock})
	return time
}
