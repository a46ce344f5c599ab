package perfdata

import (
	"encoding/binary"
	"iter"

	"tracetui/readers/internal/perffile"
)

// A stack is all that is needed to name a sample's frames, as little-endian
// words: the kernel's view, the process's view, the mode, the ip, how it ends, then the call chain.
type stack string

const (
	kernelWord = iota
	processWord
	modeWord
	ipWord
	endWord
	chainWord
)

func (s stack) word(i int) uint64 { return binary.LittleEndian.Uint64([]byte(s[8*i : 8*i+8])) }

func (v view) word() uint64 { return uint64(v.space)<<32 | uint64(v.mappings) }

func viewOf(word uint64) view { return view{uint32(word >> 32), uint32(word)} }

// A site is one address of a stack.
type site struct {
	view    view
	mode    perffile.Mode
	address uint64
	// returns is set for a return address, which may lie just past the function that made the call.
	returns bool
}

func (s stack) site(mode perffile.Mode, address uint64, returns bool) site {
	if mode == perffile.ModeKernel {
		return site{viewOf(s.word(kernelWord)), mode, address, returns}
	}
	return site{viewOf(s.word(processWord)), mode, address, returns}
}

// ip is where the sample was taken.
func (s stack) ip() site { return s.site(perffile.Mode(s.word(modeWord)), s.word(ipWord), false) }

func (s stack) end() ending { return ending(s.word(endWord)) }

// sites yields the frames, leaf first. A chain starts with the ip, which stands alone if there is none.
func (s stack) sites() iter.Seq[site] {
	return func(yield func(site) bool) {
		mode, returns, empty := s.ip().mode, false, true
		for i := chainWord; i < len(s)/8; i++ {
			switch word := s.word(i); {
			case word >= perffile.FirstMarker:
				mode, returns = perffile.MarkerMode(word), false
			case word == 0: // where a walk of frame pointers ended
			case !yield(s.site(mode, word, returns)):
				return
			default:
				returns, empty = true, false
			}
		}
		if empty {
			yield(s.ip())
		}
	}
}

type countedStack struct {
	stack
	samples int64
}

// A stackTable interns the stacks that one worker meets.
type stackTable struct {
	ids      map[stack]uint32
	stacks   []countedStack
	scratch  []byte
	held     int64     // bytes that the budget has yet to hear of
	unwinder *unwinder // made for the first dump
}

// stackBytes is about what an interned stack takes, beyond its words.
const stackBytes = 64

// intern returns the number of a sample's stack.
func (t *stackTable) intern(r *reader, s *perffile.Sample, mode perffile.Mode, time int64) uint32 {
	var process view
	if mode != perffile.ModeKernel || s.Has(perffile.SampleCallchain|perffile.SampleStackUser) {
		process = r.spaces.processes[s.PID].at(time)
	}
	t.scratch = t.scratch[:0]
	t.add(r.spaces.kernel.at(time).word(), process.word(), uint64(mode), s.IP, uint64(complete))
	if needsUnwinding(s) {
		t.addUnwound(r, s, mode, process)
	} else if s.Has(perffile.SampleCallchain) {
		t.addChain(r, s)
	}
	id, known := t.ids[stack(t.scratch)]
	if !known {
		fresh := stack(t.scratch)
		id = uint32(len(t.stacks))
		t.ids[fresh], t.stacks = id, append(t.stacks, countedStack{stack: fresh})
		t.held += int64(len(fresh)) + stackBytes
	}
	t.stacks[id].samples++
	return id
}

func (t *stackTable) add(words ...uint64) {
	for _, word := range words {
		t.scratch = binary.LittleEndian.AppendUint64(t.scratch, word)
	}
}

// addChain adds the call chain, with the user's frames from wherever they were recorded.
func (t *stackTable) addChain(r *reader, s *perffile.Sample) {
	fromBranches := s.Attr.BranchesAreCalls() && s.Branches.Len() > 0
	for i := range s.Chain.Len() {
		word := s.Chain.At(i)
		if word == perffile.MarkerUser && fromBranches {
			break
		}
		if t.add(word); word == perffile.MarkerDeferred && i+1 < s.Chain.Len() {
			t.add(r.side.deferred[deferredKey{s.TID, s.Chain.At(i + 1)}]...)
			break
		}
	}
	if fromBranches {
		// The latest call went to the function that is running, and each came from a caller.
		t.add(perffile.MarkerUser, s.Branches.At(1))
		for i := 0; i < s.Branches.Len(); i += 3 {
			t.add(s.Branches.At(i))
		}
	}
}

// addUnwound adds the kernel's part of the call chain, then the user's frames from the dump.
func (t *stackTable) addUnwound(r *reader, s *perffile.Sample, mode perffile.Mode, process view) {
	if t.unwinder == nil {
		t.unwinder = newUnwinder(r)
	}
	kernel := kernelWords(s)
	for i := range kernel {
		t.add(s.Chain.At(i))
	}
	if kernel == 0 && mode != perffile.ModeUser {
		t.add(s.IP)
	}
	frames, end := t.unwinder.unwind(s, process)
	for _, frame := range frames {
		// An address that follows a marker is not taken for a return address.
		if !frame.Returns {
			t.add(perffile.MarkerUser)
		}
		t.add(frame.PC)
	}
	binary.LittleEndian.PutUint64(t.scratch[8*endWord:], uint64(end))
}

// kernelWords is the length of a sample's call chain before its user frames.
func kernelWords(s *perffile.Sample) (n int) {
	for s.Has(perffile.SampleCallchain) && n < s.Chain.Len() && s.Chain.At(n) != perffile.MarkerUser && s.Chain.At(n) != perffile.MarkerDeferred {
		n++
	}
	return n
}
