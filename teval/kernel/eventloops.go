package kernel

import (
	"context"

	"tracetui/model"
)

// Turns finds the turns of event loops: from the return of a thread's poll to its next one.
func (s *Syscalls) Turns(ctx context.Context) (*WorkList, error) {
	u, err := s.Uses(ctx)
	if err != nil {
		return nil, err
	}
	list := new(WorkList)
	pollers := u.findPollers()
	for i := range u.threads {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if v := pollers.loopOf(model.Thread(i)); v != noVerb {
			u.followLoop(list, model.Thread(i), v, pollers)
		}
	}
	return list, nil
}

// A poller is an epoll descriptor of one process.
type poller struct {
	table *descriptorTable
	fd    int32
	// opened tells apart those that had one number in turn.
	opened int32
}

type pollers struct {
	*Uses
	// users has the one thread that waits in each poller, or NoThread if there are several.
	users map[poller]model.Thread
}

func (u *Uses) findPollers() pollers {
	p := pollers{Uses: u, users: map[poller]model.Thread{}}
	for i := range u.threads {
		thread := model.Thread(i)
		if t := &u.threads[thread]; t.polled&t.table.all.polledBySeveral == 0 {
			continue
		}
		for v, call := range u.callsOf(thread) {
			if id, mayBeShared := p.pollerOf(thread, v, call); mayBeShared {
				p.use(id, thread)
			}
		}
	}
	return p
}

func (p pollers) use(id poller, thread model.Thread) {
	if user, used := p.users[id]; used && user != thread {
		thread = model.NoThread
	}
	p.users[id] = thread
}

func (p pollers) pollerOf(thread model.Thread, v verb, call Syscall) (id poller, mayBeShared bool) {
	table := p.threads[thread].table
	if v != epolling || table.all.polledBySeveral == 0 || call.Enter < 0 {
		return id, false
	}
	fd := p.syscalls.intArgument(call.Enter, 0)
	return poller{table, fd, p.fileAt(thread, fd, call.Enter).opened}, table.all.polledBySeveral&bitOf(fd) != 0
}

// loopOf returns the verb of a thread's loop. A handler may poll for an answer of its own, and that is part of its turn.
func (p pollers) loopOf(thread model.Thread) verb {
	switch t := &p.threads[thread]; {
	case (t.has(polling) || t.has(selecting)) && !p.blocksInEpoll(thread) && p.pollsForWork(thread):
		return polling
	case t.has(epolling):
		return epolling
	}
	return noVerb
}

// blocksInEpoll reports whether a thread lets an epoll wait, and does not just ask it.
func (u *Uses) blocksInEpoll(thread model.Thread) bool {
	const timeout = 3
	for v, call := range u.callsOf(thread) {
		if v == epolling && u.syscalls.intArgument(call.Enter, timeout) != 0 {
			return true
		}
	}
	return false
}

// pollsForWork tells a loop from a thread that polls one descriptor only to put a time limit on a read, as shells and clients do.
func (u *Uses) pollsForWork(thread model.Thread) bool {
	s, isClient := u.syscalls, u.threads[thread].has(connecting)
	// A poll that began before the trace does not show what it watched, so it decides only if there is no other.
	wasFoundWaiting := false
	for v, call := range u.callsOf(thread) {
		if v != polling && v != selecting {
			continue
		}
		if wasFoundWaiting = call.Enter < 0; wasFoundWaiting || s.watchesNothing(v, call) {
			continue
		}
		mayWatchSeveral := v == selecting || s.intArgument(call.Enter, 1) > 1
		if mayWatchSeveral || !isClient && (!call.IsWhole() || s.duration(call) >= idleWait) {
			return true
		}
	}
	return wasFoundWaiting && !isClient
}

func (u *Uses) followLoop(list *WorkList, thread model.Thread, loop verb, p pollers) {
	s := u.syscalls
	turn := Work{StartRow: noRow, StopRow: noRow, Thread: thread}
	polls, isRestartable := 0, false
	for v, call := range u.callsOf(thread) {
		switch {
		case v == exiting, v == executing && s.succeeded(call):
			// What follows a loop's last poll is no turn.
			turn.StartRow = noRow
			continue
		case v == restarting && isRestartable:
		case !v.polls(), (v == epolling) != (loop == epolling), s.watchesNothing(v, call):
			continue
		}
		if id, mayBeShared := p.pollerOf(thread, v, call); mayBeShared && p.users[id] != thread {
			// Its work may go on in any of the threads.
			turn.StartRow = noRow
			continue
		}
		if turn.StartRow != noRow && call.Enter >= 0 {
			list.add(s.trace, Work{StartRow: turn.StartRow, StopRow: call.Enter, Thread: thread})
		} else if turn.StartRow != noRow {
			list.Counts.Dropped++
		}
		result, _ := s.result(call)
		polls, isRestartable = polls+1, result == errRestartBlock
		turn.StartRow = max(call.Exit, noRow)
	}
	// A single poll is no sign of a loop, unless the thread was found waiting in it.
	if turn.StartRow != noRow && (polls > 1 || loop == epolling || s.Of(thread).At(0).Exit == turn.StartRow) {
		list.add(s.trace, turn)
	}
}

// watchesNothing reports whether a poll or a select is only a sleep.
func (s *Syscalls) watchesNothing(v verb, call Syscall) bool {
	return v == polling && s.intArgument(call.Enter, 1) == 0 || v == selecting && s.intArgument(call.Enter, 0) == 0
}
