package kernel

import (
	"iter"

	"tracetui/internal/chunked"
)

// A HandlerCall lasts from a handler's entry to its exit. Net is its time less what nested in it.
type HandlerCall struct {
	Start, Stop, Net int64
	Entry, CPU       int
	Kind             HandlerKind
}

// A CallList is the handlers that ran on some CPUs, clipped to a time.
// It keeps only where their stretches are: whole calls would add 5% to the memory of a busy server's overview.
type CallList struct {
	stretches stretchesByCPU
	from, to  int64
	places    chunked.List[callPlace]
}

// A callPlace is a call's first and last stretch, between which lie those that nested in it.
type callPlace struct{ cpu, first, last int32 }

// AllHandlerCalls lists the calls of one CPU after another.
func (in *Interrupts) AllHandlerCalls(from, to int64) *CallList {
	l := &CallList{stretches: *in.Nested.Get(), from: from, to: to}
	for cpu := range in.source.cpus {
		l.addCPU(cpu)
	}
	return l
}

// HandlerCalls yields the handlers that ran on a CPU, clipped to a time.
func (in *Interrupts) HandlerCalls(cpu int, from, to int64) iter.Seq[HandlerCall] {
	return func(yield func(HandlerCall) bool) {
		l := CallList{stretches: *in.Nested.Get(), from: from, to: to}
		l.addCPU(cpu)
		for i := range l.Len() {
			if !yield(l.At(i)) {
				return
			}
		}
	}
}

func (l *CallList) addCPU(cpu int) {
	// resumable has, by their entries, the calls since the CPU was last in no handler.
	resumable := map[int32]int{}
	all, i := after(l.stretches, cpu, l.from)
	for ; i < all.Len() && all.At(i).start < l.to; i++ {
		s := all.At(i)
		if i > 0 && all.At(i-1).stop < s.start {
			clear(resumable)
		}
		if call, resumed := resumable[s.entry]; resumed {
			l.places.At(call).last = int32(i)
			continue
		}
		resumable[s.entry] = l.Len()
		l.places.Append(callPlace{int32(cpu), int32(i), int32(i)})
	}
}

// Len is the number of calls.
func (l *CallList) Len() int { return l.places.Len() }

// At returns one of them.
func (l *CallList) At(i int) HandlerCall {
	place := l.places.At(i)
	all := &l.stretches[place.cpu]
	first := all.At(int(place.first))
	call := HandlerCall{Start: max(first.start, l.from), Entry: int(first.entry), CPU: int(place.cpu), Kind: first.kind}
	for i := place.first; i <= place.last; i++ {
		if s := all.At(int(i)); s.entry == first.entry {
			call.Stop = min(s.stop, l.to)
			call.Net += call.Stop - max(s.start, l.from)
		}
	}
	return call
}
