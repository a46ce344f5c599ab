package kernel

import (
	"cmp"

	"tracetui/model"
)

// idleWait is the shortest wait that shows that a thread had nothing to do. A call that does not block takes far less.
const idleWait = 1_000_000

// The errors that leave a connection as it was, which are the same on every architecture that package linux knows.
const (
	errInterrupted  = -4
	errAgain        = -11
	errAlready      = -114
	errInProgress   = -115
	errRestartFirst = -512
	errRestartBlock = -516
)

func isPassingError(result int64) bool {
	return result == errAgain || result == errInterrupted || result == errInProgress || result == errAlready ||
		result <= errRestartFirst && result >= errRestartBlock
}

// A run is calls that moved data in one direction.
type run struct {
	// first is the entry of the first write or of the connect before it, or the exit of the first read.
	// last is the exit of the last call, or noRow if that never returned.
	first, last int32
	thread      model.Thread
	writes      bool
}

// A connectState is how far a connect has come, until data follows it.
type connectState uint8

const (
	notConnecting connectState = iota
	connectPending
	connectDone
)

// A talk follows one socket, from its first use until it is closed.
type talk struct {
	*requestFinder
	// fd is the first of the descriptors that lead to the socket, and opened the call that made it, if that is known.
	fd, opened  int32
	descriptors int
	kind        fileKind
	isSocket    bool

	// runs has the last few if the side is certain, and else all, since the side is then known only at the end.
	runs      []run
	side      Side
	isCertain bool
	answered  bool
	evidence  sideEvidence

	connection connectState
	latest     mark
	// Since the last data: whether a read found none, whether its poller was told to watch for something else, and
	// the exit of a call that found the connection broken.
	triedRead, rewatched bool
	broken               mark
	// repeats is set if the last run has several calls.
	repeats bool
}

// A mark is a moment in a thread. Its zero value is none.
type mark struct {
	talker *talker
	row    int32
	waited int64
	polls  int32
}

func (t *talker) mark(row int32) mark { return mark{t, row, t.waited, t.polls} }

// idleUntil is how long nobody worked on the talk between its latest call and a row.
func (c *talk) idleUntil(t *talker, row int32) int64 {
	switch {
	case c.latest.talker == nil:
		return 0
	case c.latest.talker == t:
		return t.waited - c.latest.waited
	}
	return c.time(row) - c.time(c.latest.row)
}

func (c *talk) settle(side Side) { c.side, c.isCertain = side, true }

func (c *talk) lastRun() *run {
	if len(c.runs) == 0 {
		return nil
	}
	return &c.runs[len(c.runs)-1]
}

// begin starts a run, which ends the one before it.
func (c *talk) begin(r run) {
	if c.isCertain && len(c.runs) == 2 {
		c.emitPairs()
	}
	c.runs, c.repeats = append(c.runs, r), false
}

// emitPairs takes the requests out of the runs, and leaves at most one that has no answer.
func (c *talk) emitPairs() {
	runs := c.runs
	if len(runs) > 0 && runs[0].writes != (c.side == Client) {
		// On a new connection, this is a greeting.
		if c.kind == oldFile && runs[0].last != noRow {
			c.emit(noRow, runs[0].last, runs[0].thread)
		}
		runs = runs[1:]
	}
	for ; len(runs) >= 2; runs = runs[2:] {
		c.emit(runs[0].first, runs[1].last, runs[1].thread)
		c.answered = true
	}
	c.runs = append(c.runs[:0], runs...)
}

func (c *talk) emit(start, stop int32, thread model.Thread) {
	c.list.add(c.trace, Work{StartRow: start, StopRow: stop, Thread: thread, Descriptor: c.fd, Side: c.side})
}

func (c *talk) connect(t *talker, call Syscall) {
	if len(c.runs) == 0 {
		c.settle(Client)
		c.begin(run{first: call.Enter, last: noRow, thread: t.thread, writes: true})
	} else if c.connection != connectPending {
		return
	}
	c.connection, c.latest = connectPending, t.mark(max(call.Enter, call.Exit))
	switch result, returned := c.result(call); {
	case !returned, isPassingError(result):
	case result < 0:
		c.broken = c.latest
	default:
		c.connection = connectDone
	}
}

func (c *talk) checkConnect(t *talker, call Syscall) {
	const socketLevel, socketError = 1, 4
	if c.connection == connectPending && call.Exit >= 0 && c.intArgument(call.Enter, 1) == socketLevel && c.intArgument(call.Enter, 2) == socketError {
		c.connection, c.latest = connectDone, t.mark(call.Exit)
	}
}

func (c *talk) write(t *talker, call Syscall) {
	size, returned := c.result(call)
	if returned && size <= 0 && !isPassingError(size) || !returned && call.Exit != Unfinished {
		return
	}
	idle, last := c.idleUntil(t, call.Enter), c.lastRun()
	switch {
	case last == nil || !last.writes:
		c.evidence.turnedToWrite(idle, c.rewatched && !c.accepts && c.latest.talker == t && t.polls > c.latest.polls)
		c.begin(run{first: call.Enter, writes: true})
	case c.connection == connectDone && idle >= idleWait:
		// The connection was made ahead of its use.
		last.first = call.Enter
	default:
		c.repeats = c.connection == notConnecting
	}
	c.moved(t, call, size)
}

func (c *talk) read(t *talker, call Syscall) {
	size, returned := c.result(call)
	if !returned || size <= 0 {
		c.triedRead = true
		if returned && !isPassingError(size) && c.broken.talker == nil {
			c.broken = t.mark(call.Exit)
		}
		return
	}
	idle, last := c.idleUntil(t, call.Enter)+c.duration(call), c.lastRun()
	if last == nil || last.writes {
		c.evidence.turnedToRead(idle)
		c.begin(run{first: call.Exit})
	} else if idle >= idleWait {
		// A server that waited for more had nothing to answer yet.
		last.first, c.repeats = call.Exit, true
	}
	c.moved(t, call, size)
	// The read's own time is about to count as a wait, and came before the data.
	c.latest.waited += c.duration(call)
}

func (c *talk) moved(t *talker, call Syscall, size int64) {
	last := c.lastRun()
	last.last, last.thread = max(call.Exit, noRow), t.thread
	c.evidence.count(last.writes, size)
	c.connection, c.triedRead, c.rewatched, c.broken = notConnecting, false, false, mark{}
	c.latest = t.mark(max(call.Enter, call.Exit))
}

// finish emits what is left when a thread closes the descriptor at a row. At the end of the trace there is neither.
func (c *talk) finish(closer *talker, row int32) {
	if len(c.runs) == 0 || c.kind == plainFile {
		return
	}
	if !c.isCertain {
		// Standard input and output are a terminal if they go both ways, and an eventfd moves eight bytes at a time.
		mayBeSocket := c.isSocket || c.fd >= firstOwnDescriptor && c.evidence.hasOtherSizes
		if !mayBeSocket || len(c.runs) == 1 && !(c.runs[0].writes && c.triedRead) {
			return
		}
		c.side = c.guessSide()
	}
	c.emitPairs()
	if len(c.runs) == 0 {
		return
	}
	end := cmp.Or(c.broken, mark{talker: closer, row: row})
	switch unanswered := c.runs[0]; {
	case !c.awaitsAnswer(end.talker != nil):
	case end.talker == nil:
		c.emit(unanswered.first, noRow, unanswered.thread)
	case c.side == Client && c.time(end.row)-c.time(unanswered.first) >= idleWait:
		// It failed or was given up, which the client had to wait for.
		c.emit(unanswered.first, end.row, end.talker.thread)
	default:
		c.list.Counts.Cancelled++
	}
}

// awaitsAnswer tells the last run of a talk from data that only goes one way, such as a log.
func (c *talk) awaitsAnswer(hasEnded bool) bool {
	switch {
	case c.side == Server:
		return c.answered || !c.repeats && !c.triedRead
	case c.triedRead, c.connection == connectPending, c.answered && !hasEnded:
		return true
	case c.connection == connectDone:
		return false
	}
	polled := c.latest.talker.polls > c.latest.polls
	return polled && (c.answered || !c.repeats && c.kind != datagramSocket)
}
