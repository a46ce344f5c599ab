package perf

import "tracetui/readers/internal/perffile"

// Mode is the privilege with which code ran.
type Mode uint8

// The modes.
const (
	UnknownMode = Mode(perffile.ModeUnknown)
	Kernel      = Mode(perffile.ModeKernel)
	User        = Mode(perffile.ModeUser)
	Hypervisor  = Mode(perffile.ModeHypervisor)
	GuestKernel = Mode(perffile.ModeGuestKernel)
	GuestUser   = Mode(perffile.ModeGuestUser)
)

// String returns a name such as "kernel" or "guest user".
func (m Mode) String() string { return perffile.Mode(m).String() }

// A Frame is one address of a call chain.
type Frame struct {
	Address uint64
	Mode    Mode
}

// CallChain returns the chain that a sample holds, innermost frame first, without the kernel's markers of mode.
// Of a CallchainDeferred record it returns the user frames. It is empty for other records.
// Stack dumps are not unwound here, and nothing is named: package readers does both.
func (r Record) CallChain() []Frame {
	if r.Type == CallchainDeferred && r.raw != nil {
		body, _ := r.file.file.Split(r.raw, new(perffile.Stamp))
		_, chain := body.DeferredChain()
		return frames(chain, User)
	}
	if s, ok := r.sample(); ok {
		return frames(s.Chain, Mode(r.raw.Mode()))
	}
	return nil
}

func frames(chain perffile.Words, mode Mode) (list []Frame) {
	for _, word := range chain.All() {
		switch {
		case word == perffile.MarkerDeferred: // a cookie follows
			return list
		case word >= perffile.FirstMarker:
			mode = Mode(perffile.MarkerMode(word))
		default:
			list = append(list, Frame{word, mode})
		}
	}
	return list
}
