package kernel

import (
	"context"
	"iter"
	"sort"

	"tracetui/internal/parallel"
	"tracetui/model"
	"tracetui/teval/scan"
)

// Uses is what the threads did with their system calls: the verb of each call, and who shares descriptors with whom.
// Descriptors, requests and event loops are all read from it, and pass over most calls without fetching their events.
type Uses struct {
	syscalls *Syscalls
	threads  []usesOfThread
	names    func() map[int32]string
	// sightings has what /proc said of descriptors, in the order of time.
	sightings map[processFD][]sighting
}

type usesOfThread struct {
	// verbs has one for each of the thread's calls.
	verbs []verb
	habits
	table *descriptorTable
}

// habits sums up the calls of a thread or a process.
type habits struct {
	// seen has a bit for each verb.
	seen uint64
	// read and written have the bit fd%64 of each descriptor. Most descriptors are in only one, and so carry no request.
	read, written uint64
	// polled has that bit of each epoll descriptor, and polledBySeveral of those that more than one thread may wait in.
	polled, polledBySeveral uint64
}

func (h *habits) has(v verb) bool { return h.seen>>v&1 != 0 }

func (h *habits) add(other habits) {
	h.seen, h.read, h.written = h.seen|other.seen, h.read|other.read, h.written|other.written
	h.polledBySeveral |= h.polled & other.polled
	h.polled |= other.polled
}

func bitOf(fd int32) uint64 { return 1 << (uint32(fd) % 64) }

// Uses builds the index of that name, after the calls that it is made from.
func (s *Syscalls) Uses(ctx context.Context) (*Uses, error) {
	for _, need := range []scan.Need{s.Calls, s.UsesIndex} {
		if err := scan.Run(ctx, s.trace, need); err != nil {
			return nil, err
		}
	}
	return s.UsesIndex.Get(), nil
}

func (s *Syscalls) startUses() (*Uses, scan.Consumer) {
	u := &Uses{syscalls: s, threads: make([]usesOfThread, s.trace.Threads())}
	return u, scan.Consumer{Finish: func(ctx context.Context) error {
		err := parallel.For(ctx, len(u.threads), func(_, thread int) error {
			u.readVerbs(model.Thread(thread))
			return nil
		})
		if err == nil {
			u.shareTables()
			u.prepareNames()
			u.listSightings()
		}
		return err
	}}
}

func (u *Uses) readVerbs(thread model.Thread) {
	s, t := u.syscalls, &u.threads[thread]
	calls := s.Of(thread)
	t.verbs = make([]verb, calls.Len())
	// A thread makes the same few calls again and again, and equal events share a record.
	var known [64]struct {
		record uint32
		verb   verb
	}
	var records [256]uint32
	for first, block := range calls.Blocks() {
		for from := 0; from < len(block); from += len(records) {
			batch := block[from:min(from+len(records), len(block))]
			// This loop is so short that the processor fetches many rows at once.
			for i, call := range batch {
				records[i] = s.trace.Event(call.firstRow()).Fingerprint() + 1
			}
			for i, call := range batch {
				slot := &known[records[i]%uint32(len(known))]
				if slot.record != records[i] {
					slot.record, slot.verb = records[i], u.noteVerb(t, call)
				}
				t.verbs[first+from+i] = slot.verb
			}
		}
	}
}

// spliceTarget is the argument that splice writes to.
const spliceTarget = 2

func (u *Uses) noteVerb(t *usesOfThread, call Syscall) verb {
	s := u.syscalls
	v := s.verbOf(s.trace.Event(call.firstRow()))
	t.seen |= 1 << v
	switch v {
	case readingData, receiving:
		t.read |= bitOf(s.intArgument(call.Enter, 0))
	case writingData, sending:
		t.written |= bitOf(s.intArgument(call.Enter, 0))
	case epolling:
		if call.Enter >= 0 {
			t.polled |= bitOf(s.intArgument(call.Enter, 0))
		}
	case splicing:
		t.read |= bitOf(s.intArgument(call.Enter, 0))
		t.written |= bitOf(s.intArgument(call.Enter, spliceTarget))
	}
	return v
}

// callsOf yields a thread's calls with their verbs.
func (u *Uses) callsOf(thread model.Thread) iter.Seq2[verb, Syscall] {
	return func(yield func(verb, Syscall) bool) {
		verbs := u.threads[thread].verbs
		for first, block := range u.syscalls.Of(thread).Blocks() {
			for i, call := range block {
				if v := verbs[first+i]; v != noVerb && !yield(v, call) {
					return
				}
			}
		}
	}
}

// callAt returns the call that a thread was in at a row. It has noVerb if there is none.
func (u *Uses) callAt(thread model.Thread, row int) (verb, Syscall) {
	calls := u.syscalls.Of(thread)
	begun := sort.Search(calls.Len(), func(i int) bool { return calls.At(i).firstRow() > row })
	if begun == 0 {
		return noVerb, Syscall{}
	}
	call := *calls.At(begun - 1)
	if call.Enter < 0 || call.Exit != Unfinished && int(call.Exit) < row {
		return noVerb, Syscall{}
	}
	return u.threads[thread].verbs[begun-1], call
}

// lostBetween reports whether events were lost after one row, and no later than another.
func lostBetween(trace *model.Trace, from, to int32) bool {
	gaps := trace.Gaps()
	next := sort.Search(len(gaps), func(i int) bool { return gaps[i].Row > int(from) })
	return next < len(gaps) && gaps[next].Row <= int(to)
}
