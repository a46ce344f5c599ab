package kernel

// A request is found in the reads and the writes on one socket. They come in runs of one direction. A client's request
// is a run of writes and the run of reads after it, and a server's is a run of reads and the run of writes after it.
// This file goes through the calls of a process, and requests_talk.go follows one socket.

import (
	"container/heap"
	"context"
	"maps"
	"slices"
	"sync"

	"tracetui/model"
	"tracetui/teval/scan"
)

// A Side is one end of a connection.
type Side uint8

// The sides.
const (
	Client Side = iota
	Server
)

func (s Side) String() string { return [...]string{"client", "server"}[s] }

// Requests finds the requests of all clients and servers.
func (s *Syscalls) Requests(ctx context.Context) (*WorkList, error) {
	if _, err := s.Uses(ctx); err != nil {
		return nil, err
	}
	if err := scan.Run(ctx, s.trace, s.requests); err != nil {
		return nil, err
	}
	return s.requests.Get(), nil
}

func (s *Syscalls) startRequests() (*WorkList, scan.Consumer) {
	list := new(WorkList)
	list.answers = sync.OnceValue(list.findAnswers)
	return list, scan.Consumer{Finish: func(ctx context.Context) error {
		f := &requestFinder{Uses: s.UsesIndex.Get(), Syscalls: s, list: list, talks: map[int32]*talk{}, bySocket: map[int32]*talk{}}
		for i := range f.Uses.threads {
			if t := f.Uses.threads[i].table; len(t.threads) > 0 && t.threads[0] == model.Thread(i) {
				f.followProcess(ctx, t)
			}
		}
		return context.Cause(ctx)
	}}
}

type requestFinder struct {
	Uses *Uses
	*Syscalls
	list *WorkList
	// talks has the descriptors of one process, and candidates the bits of those that are worth following.
	talks      map[int32]*talk
	candidates uint64
	// hasOldFiles is set once the process uses a descriptor whose side may have to be guessed, and accepts if it takes connections.
	hasOldFiles, accepts bool
	// bySocket has the same talks by the call that made their socket, which its duplicates share.
	bySocket map[int32]*talk
}

func (f *requestFinder) followProcess(ctx context.Context, table *descriptorTable) {
	const callsBetweenChecks = 1 << 14
	if f.candidates = f.candidatesOf(table); f.candidates == 0 {
		return
	}
	f.hasOldFiles, f.accepts = false, table.all.has(accepting)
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
	all := &table.all
	if all.has(connecting) || all.has(accepting) || table.parent != nil && table.parent.all.has(accepting) {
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
	case watching:
		const watched = 2
		if f.hasOldFiles {
			if c := f.talks[f.intArgument(call.Enter, watched)]; c != nil {
				c.rewatched = true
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
		file := f.Uses.fileAt(t.thread, fd, call.Enter)
		if file.kind == plainFile {
			return nil
		}
		c = f.talkOn(file, fd)
		c.descriptors++
		f.talks[fd] = c
	}
	if c.kind == plainFile {
		return nil
	}
	c.isSocket = c.isSocket || v == receiving || v == sending || v == connecting
	return c
}

func (f *requestFinder) talkOn(file openFile, fd int32) *talk {
	if c := f.bySocket[file.opened]; c != nil {
		return c
	}
	c := &talk{requestFinder: f, fd: fd, opened: file.opened, kind: file.kind, isSocket: file.kind >= streamSocket}
	f.hasOldFiles = f.hasOldFiles || file.kind == oldFile && fd >= firstOwnDescriptor
	if file.kind == acceptedSocket {
		c.settle(Server)
	}
	if file.opened != noRow {
		f.bySocket[file.opened] = c
	}
	return c
}

// end finishes the talk on a descriptor that a thread closed at a row. At the end of the trace there is neither.
func (f *requestFinder) end(fd int32, closer *talker, row int32) {
	c := f.talks[fd]
	if c == nil {
		return
	}
	delete(f.talks, fd)
	if c.descriptors--; c.descriptors == 0 {
		c.finish(closer, row)
		delete(f.bySocket, c.opened)
	}
}

func (f *requestFinder) endAll(closer *talker, row int32) {
	for _, fd := range slices.Sorted(maps.Keys(f.talks)) {
		f.end(fd, closer, row)
	}
}
