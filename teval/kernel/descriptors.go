package kernel

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"
	"sync"

	"tracetui/model"
)

// A fileKind is what a descriptor leads to.
type fileKind uint8

const (
	// oldFile was open before the trace began, or may have been.
	oldFile fileKind = iota
	// newFile was made during the trace by a call that does not show its number, such as pipe or socketpair.
	newFile
	// plainFile is no socket, or one that talks to the kernel.
	plainFile
	streamSocket
	datagramSocket
	acceptedSocket
)

// An openFile is what a descriptor stood for at some time.
type openFile struct {
	kind fileKind
	// opened and closed are the entries of the calls that made and closed it, or noRow.
	opened, closed int32
}

// A descriptorTable is the descriptors that some threads share. Its history is read when first asked for.
type descriptorTable struct {
	uses    *Uses
	threads []model.Thread // those that made a system call
	all     habits

	// parent is the table that it was copied from, at a row.
	parent    *descriptorTable
	copiedAt  int32
	wasCopied bool

	once    sync.Once
	changes []change // by descriptor, and then by row
	sweeps  []sweep  // by row
	// paired is the row of the first socketpair.
	paired int32
}

// A change gives a descriptor another meaning, from a row on.
type change struct {
	fd, row int32
	// source is the entry of the call that opened it, or the descriptor that it duplicates.
	source int32
	kind   fileKind
	verb   verb
}

// A sweep closes a range of descriptors.
type sweep struct{ row, first, last int32 }

// firstOwnDescriptor comes after standard input, output and error.
const firstOwnDescriptor = 3

func (t *descriptorTable) readHistory() {
	t.paired = math.MaxInt32
	for _, thread := range t.threads {
		for v, call := range t.uses.callsOf(thread) {
			t.note(v, call)
		}
	}
	slices.SortFunc(t.changes, func(a, b change) int { return cmp.Or(cmp.Compare(a.fd, b.fd), cmp.Compare(a.row, b.row)) })
	slices.SortFunc(t.sweeps, func(a, b sweep) int { return cmp.Compare(a.row, b.row) })
}

func (t *descriptorTable) note(v verb, call Syscall) {
	s := t.uses.syscalls
	switch v {
	case closing:
		// Another thread can be given the number before close returns.
		t.changes = append(t.changes, change{fd: s.intArgument(call.Enter, 0), row: call.Enter + 1, source: call.Enter, verb: v})
	case closingRange:
		const onlyAtExec = 4
		if call.Enter >= 0 && s.intArgument(call.Enter, 2)&onlyAtExec == 0 {
			last := min(uint32(s.intArgument(call.Enter, 1)), math.MaxInt32)
			t.sweeps = append(t.sweeps, sweep{call.Enter, s.intArgument(call.Enter, 0), int32(last)})
		}
	case executing:
		// Which descriptors outlive it is not recorded.
		if s.succeeded(call) {
			t.sweeps = append(t.sweeps, sweep{call.Exit, firstOwnDescriptor, math.MaxInt32})
		}
	case makingSocketPair:
		t.paired = min(t.paired, int32(call.firstRow()))
	default:
		if c, made := s.made(v, call); made {
			t.changes = append(t.changes, c)
		}
	}
}

// made returns the change of a call that gave a descriptor.
func (s *Syscalls) made(v verb, call Syscall) (c change, ok bool) {
	const dupFD, dupFDCloseOnExec = 0, 1030
	c = change{row: call.Exit, source: call.Enter, kind: plainFile, verb: v}
	switch v {
	case opening, makingOther:
	case accepting:
		c.kind = acceptedSocket
	case makingSocket:
		c.kind = kindOfSocket(s.intArgument(call.Enter, 0), s.intArgument(call.Enter, 1))
	case commanding:
		if command := s.intArgument(call.Enter, 1); command != dupFD && command != dupFDCloseOnExec {
			return c, false
		}
		fallthrough
	case duplicating:
		c.source, c.verb = s.intArgument(call.Enter, 0), duplicating
	default:
		return c, false
	}
	result, returned := s.result(call)
	c.fd = int32(result)
	return c, returned && result >= 0
}

func kindOfSocket(family, typ int32) fileKind {
	const netlink, datagram, typeMask = 16, 2, 0xf
	switch {
	case family == netlink:
		return plainFile
	case typ&typeMask == datagram:
		return datagramSocket
	}
	return streamSocket
}

// fileAt returns what a thread's descriptor stood for at a row.
func (u *Uses) fileAt(thread model.Thread, fd, row int32) openFile {
	return u.traceBack(thread, fd, row, nil)
}

// traceBack is fileAt. It shows visit, which may be nil, each descriptor that this one is a copy of, and itself first.
func (u *Uses) traceBack(thread model.Thread, fd, row int32, visit func(t *descriptorTable, fd, row int32)) openFile {
	// A descriptor is followed through so many forks and duplicates, which keeps a long chain of them cheap.
	const mostSteps = 64
	t, closed, isNew := u.threads[thread].table, int32(noRow), false
	for step := range mostSteps {
		if visit != nil {
			visit(t, fd, row)
		}
		before, after := t.around(fd, row)
		if step == 0 && after.verb == closing {
			closed = after.source
		}
		isNew = isNew || t.paired < row
		switch {
		case t.swept(fd, before.row, row), before.verb == closing:
			return openFile{kind: newFile, opened: noRow, closed: closed}
		case before.verb == duplicating:
			fd, row = before.source, before.row-1
		case before.verb != noVerb && lostBetween(u.syscalls.trace, before.row, row):
			return openFile{opened: noRow, closed: closed}
		case before.verb != noVerb:
			return openFile{kind: before.kind, opened: before.source, closed: closed}
		case t.parent != nil:
			t, row = t.parent, t.copiedAt
		default:
			file := t.openAtStart(fd, row)
			if file.kind == oldFile && isNew && fd >= firstOwnDescriptor {
				file.kind = newFile
			}
			file.closed = closed
			return file
		}
	}
	return openFile{opened: noRow, closed: closed}
}

// openAtStart is what /proc tells of a descriptor that was open before it began. Events tell nothing.
func (t *descriptorTable) openAtStart(fd, row int32) openFile {
	if strings.HasPrefix(t.seenName(fd, row), "/") {
		return openFile{kind: plainFile, opened: noRow}
	}
	return openFile{kind: oldFile, opened: noRow}
}

// around returns a descriptor's last change up to a row, and its next. One that is not there has noVerb.
func (t *descriptorTable) around(fd, row int32) (before, after change) {
	t.once.Do(t.readHistory)
	next := sort.Search(len(t.changes), func(i int) bool {
		c := &t.changes[i]
		return c.fd > fd || c.fd == fd && c.row > row
	})
	if next > 0 && t.changes[next-1].fd == fd {
		before = t.changes[next-1]
	}
	if next < len(t.changes) && t.changes[next].fd == fd {
		after = t.changes[next]
	}
	return before, after
}

// swept reports whether a descriptor was closed, along with others, between two rows.
func (t *descriptorTable) swept(fd, from, to int32) bool {
	first := sort.Search(len(t.sweeps), func(i int) bool { return t.sweeps[i].row >= from })
	for _, s := range t.sweeps[first:] {
		if s.row > to {
			break
		}
		if s.first <= fd && fd <= s.last {
			return true
		}
	}
	return false
}
