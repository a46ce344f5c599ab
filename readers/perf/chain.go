package perf

import "tracetui/readers/internal/perffile"

// Mode is the privilege with which code ran. Its String is a name such as "kernel" or "guest user".
type Mode = perffile.Mode

// The modes.
const (
	UnknownMode = perffile.ModeUnknown
	Kernel      = perffile.ModeKernel
	User        = perffile.ModeUser
	Hypervisor  = perffile.ModeHypervisor
	GuestKernel = perffile.ModeGuestKernel
	GuestUser   = perffile.ModeGuestUser
)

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
		return frames(s.Chain, r.raw.Mode())
	}
	return nil
}

func frames(chain perffile.Words, mode Mode) (list []Frame) {
	for _, word := range chain.All() {
		switch {
		case word == perffile.MarkerDeferred: // a cookie follows
			return list
		case word >= perffile.FirstMarker:
			mode = perffile.MarkerMode(word)
		default:
			list = append(list, Frame{word, mode})
		}
	}
	return list
}
