package kernel

// A request is found in the reads and the writes on one socket. They come in runs of one direction. A client's request
// is a run of writes and the run of reads after it, and a server's is a run of reads and the run of writes after it.
// This file goes through the calls of a process, and requests_talk.go follows one socket.

import (
	"container/heap"
	"context"
	"maps"
	"slices"

	"tracetui/internal/chunked"
	"tracetui/model"
	"tracetui/teval"
)

// A Side is one end of a connection.
type Side uint8

// The sides.
const (
	Client Side = iota
	Server
)

func (s Side) String() string { return [...]string{"client", "server"}[s] }

// Work is a request or a turn of an event loop. An end that the trace lacks is -1.
type Work struct {
	StartRow, StopRow int32
	// Thread is the one that finished it, or else the last that worked on it.
	Thread model.Thread
	// Descriptor and Side are a request's.
	Descriptor int32
	Side       Side
}

// WorkList is all the work of one kind in a trace, one process or thread after another.
type WorkList struct {
	Whole, Unpaired chunked.List[Work]
	Counts          teval.Counts
	// Guessed is the number of connections whose side the trace does not show for certain.
	Guessed int
}

func (l *WorkList) add(trace *model.Trace, w Work) {
	last := w.StopRow
	if last == noRow {
		last = int32(trace.Len())
	}
	switch {
	case w.StartRow == noRow:
		l.Counts.NeverStarted++
		l.Unpaired.Append(w)
	case lostBetween(trace, w.StartRow, last):
		l.Counts.Dropped++
	case w.StopRow == noRow:
		l.Counts.NeverStopped++
		l.Unpaired.Append(w)
	case trace.Event(int(w.StopRow)).Time() < trace.Event(int(w.StartRow)).Time():
		l.Counts.Backwards++
	default:
		l.Counts.Matched++
		l.Whole.Append(w)
	}
}

// Requests finds the requests of all clients and servers.
func (u *Uses) Requests(ctx context.Context) (*WorkList, error) {
	f := &requestFinder{Uses: u, Syscalls: u.syscalls, list: new(WorkList), talks: map[int32]*talk{}}
	for i := range u.threads {
		if t := u.threads[i].table; len(t.threads) > 0 && t.threads[0] == model.Thread(i) {
			f.followProcess(ctx, t)
		}
	}
	return f.list, context.Cause(ctx)
}

type requestFinder struct {
	Uses *Uses
	*Syscalls
	list *WorkList
	// talks has the descriptors of one process, and candidates the bits of those that are worth following.
	talks      map[int32]*talk
	candidates uint64
}

// A talker is a thread, and its place among its calls.
type talker struct {
	thread model.Thread
	calls  *chunked.List[Syscall]
	verbs  []verb
	next   int
	// row orders the next call among those of other threads.
	row int
	// waited adds up the time in calls that only wait, and polls counts the polls among them.
	waited int64
	polls  int32
}

// advance moves to the first call with a verb from next on.
func (t *talker) advance() bool {
	for ; t.next < len(t.verbs); t.next++ {
		switch call := *t.calls.At(t.next); t.verbs[t.next] {
		case noVerb:
			continue
		case writingData, sending, connecting, closing:
			// The answer can reach another thread before the call returns.
			t.row = call.firstRow()
		default:
			t.row = int(max(call.Enter, call.Exit))
		}
		return true
	}
	return false
}

// talkers is a heap by row.
type talkers []*talker

func (h talkers) Len() int           { return len(h) }
func (h talkers) Less(i, j int) bool { return h[i].row < h[j].row }
func (h talkers) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *talkers) Push(t any)        { *h = append(*h, t.(*talker)) }
func (h *talkers) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

func (f *requestFinder) followProcess(ctx context.Context, table *descriptorTable) {
	const callsBetweenChecks = 1 << 14
	if f.candidates = f.candidatesOf(table); f.candidates == 0 {
		return
	}
	var threads talkers
	for _, thread := range table.threads {
		if t := (&talker{thread: thread, calls: f.Of(thread), verbs: f.Uses.threads[thread].verbs}); t.advance() {
			heap.Push(&threads, t)
		}
	}
	for steps := 0; len(threads) > 0 && (steps%callsBetweenChecks != 0 || ctx.Err() == nil); steps++ {
		t := threads[0]
		f.step(t, t.verbs[t.next], *t.calls.At(t.next))
		t.next++
		if !t.advance() {
			heap.Pop(&threads)
		} else if len(threads) > 1 {
			heap.Fix(&threads, 0)
		}
	}
	f.endAll(nil, noRow)
}

// candidatesOf leaves out the descriptors that go one way, unless the process has sockets that may await their first answer.
func (f *requestFinder) candidatesOf(table *descriptorTable) uint64 {
	var all usesOfThread
	for _, thread := range table.threads {
		t := &f.Uses.threads[thread]
		all.read, all.written, all.seen = all.read|t.read, all.written|t.written, all.seen|t.seen
	}
	if all.has(connecting) || all.has(accepting) {
		return ^uint64(0)
	}
	return all.read & all.written
}

func (f *requestFinder) step(t *talker, v verb, call Syscall) {
	switch v {
	case readingData, receiving:
		if c := f.talkOf(t, call, 0, v); c != nil {
			c.read(t, call)
		}
		t.waited += f.duration(call)
	case writingData, sending:
		if c := f.talkOf(t, call, 0, v); c != nil {
			c.write(t, call)
		}
	case splicing:
		if c := f.talkOf(t, call, 0, v); c != nil {
			c.read(t, call)
		}
		if c := f.talkOf(t, call, spliceTarget, v); c != nil {
			c.write(t, call)
		}
	case connecting:
		if c := f.talkOf(t, call, 0, v); c != nil {
			c.connect(t, call)
		}
	case checkingSocket:
		if c := f.talkOf(t, call, 0, v); c != nil {
			c.checkConnect(t, call)
		}
	case usingFile, controlling:
		if f.showsNoSocket(v, call) {
			if c := f.talkOf(t, call, 0, v); c != nil {
				c.kind = plainFile
			}
		}
	case closing:
		f.end(f.intArgument(call.Enter, 0), t, call.Enter)
	case executing, exiting:
		if f.endsProgram(v, call) {
			f.endAll(t, int32(call.firstRow()))
		}
	default:
		if c, made := f.made(v, call); made {
			f.end(c.fd, t, call.Exit)
		}
		if v.waits() {
			t.waited += f.duration(call)
		}
		if v.polls() {
			t.polls++
		}
	}
}

// showsNoSocket reports whether a call succeeded that only a file or a terminal allows.
func (f *requestFinder) showsNoSocket(v verb, call Syscall) bool {
	const getTerminalAttributes, getWindowSize = 0x5401, 0x5413
	if v == controlling {
		if request := f.intArgument(call.Enter, 1); request != getTerminalAttributes && request != getWindowSize {
			return false
		}
	}
	return f.succeeded(call)
}

func (f *requestFinder) endsProgram(v verb, call Syscall) bool {
	if v == exiting {
		return f.Name(f.trace.Event(call.firstRow())) == "exit_group"
	}
	return f.succeeded(call)
}

func (s *Syscalls) time(row int32) int64 { return s.trace.Event(int(row)).Time() }

// duration is 0 for a call that lacks an end.
func (s *Syscalls) duration(call Syscall) int64 {
	if !call.IsWhole() {
		return 0
	}
	return s.time(call.Exit) - s.time(call.Enter)
}

// talkOf returns the talk on the descriptor in one of a call's arguments, or nil if that carries no requests.
func (f *requestFinder) talkOf(t *talker, call Syscall, argument int, v verb) *talk {
	fd := f.intArgument(call.Enter, argument)
	if fd < 0 || f.candidates&bitOf(fd) == 0 {
		return nil
	}
	c := f.talks[fd]
	if c == nil {
		kind := f.Uses.fileAt(t.thread, fd, call.Enter).kind
		if kind == plainFile {
			return nil
		}
		c = &talk{requestFinder: f, fd: fd, kind: kind, isSocket: kind >= streamSocket}
		if kind == acceptedSocket {
			c.settle(Server)
		}
		f.talks[fd] = c
	}
	if c.kind == plainFile {
		return nil
	}
	c.isSocket = c.isSocket || v == receiving || v == sending || v == connecting
	return c
}

// end finishes the talk on a descriptor that a thread closed at a row. At the end of the trace there is neither.
func (f *requestFinder) end(fd int32, closer *talker, row int32) {
	if c := f.talks[fd]; c != nil {
		c.finish(closer, row)
		delete(f.talks, fd)
	}
}

func (f *requestFinder) endAll(closer *talker, row int32) {
	for _, fd := range slices.Sorted(maps.Keys(f.talks)) {
		f.end(fd, closer, row)
	}
}
