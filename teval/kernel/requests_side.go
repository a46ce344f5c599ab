package kernel

import "cmp"

// guessSide is for a connection whose connect or accept is not in the trace.
func (c *talk) guessSide() Side {
	vote := 0
	if c.kind == oldFile && len(c.runs) > 2 {
		c.list.Guessed++
		vote = c.evidence.vote()
	}
	// Otherwise the trace has its beginning, and it is the client that speaks first.
	if vote > 0 || vote == 0 && !c.runs[0].writes {
		return Server
	}
	return Client
}

// sideEvidence is what hints at the side of a connection that may have been busy when the trace began.
type sideEvidence struct {
	// idleBeforeRead is of the latest turn. idlerBeforeRead is how many more exchanges were idler there than before the write.
	idleBeforeRead  int64
	idlerBeforeRead int
	exchanges       int
	askedForRoom    int
	// surplus is how many more bytes were written than read.
	surplus       int64
	hasOtherSizes bool
}

func (e *sideEvidence) turnedToRead(idle int64) { e.idleBeforeRead = idle }

func (e *sideEvidence) turnedToWrite(idle int64, askedForRoom bool) {
	if askedForRoom {
		e.askedForRoom++
	}
	e.exchanges++
	if max(idle, e.idleBeforeRead) >= idleWait {
		e.idlerBeforeRead += cmp.Compare(e.idleBeforeRead, idle)
	}
}

func (e *sideEvidence) count(writes bool, size int64) {
	const eventSize = 8
	e.hasOtherSizes = e.hasOtherSizes || size > 0 && size != eventSize
	if writes {
		e.surplus += max(size, 0)
	} else {
		e.surplus -= size
	}
}

// vote is positive for a server, which is idle before it reads, as a client is before it writes. But so is a load
// generator before it reads, and that is known by asking its poller for room before each write. Failing all that, answers are the longer.
func (e *sideEvidence) vote() int {
	switch {
	case 2*e.askedForRoom > e.exchanges:
		return -1
	case 2*max(e.idlerBeforeRead, -e.idlerBeforeRead) >= e.exchanges:
		return e.idlerBeforeRead
	}
	return cmp.Compare(e.surplus, 0)
}
