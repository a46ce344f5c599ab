package kernel

// An exit's number is read from the registers as they are by then, and two kinds of call replace those.

import (
	"slices"
	"strings"

	"tracetui/model"
)

// forgottenCall is the number with which sigreturn leaves on x86 and arm64, and so does an exec on arm64 before Linux 6.0.
const forgottenCall = -1

// x86Execs are execve and execveat for programs of 64 bits, of 32 bits, and of x32. Whichever
// of them succeeds leaves as the execve of the new program, so a trace need not name its architecture.
var x86Execs = []int64{59, 322, 11, 358, 1<<30 | 520, 1<<30 | 545}

// endsExec reports whether an exit is that of an exec which succeeded, whatever their numbers.
func (s *Syscalls) endsExec(enter, exit model.Event) bool {
	if result, known := s.Result.Int(exit); !known || result != 0 {
		return false
	}
	if slices.Contains(x86Execs, s.Number(enter)) && slices.Contains(x86Execs, s.Number(exit)) {
		return true
	}
	return s.isExec(enter) && (s.isExec(exit) || s.Number(exit) == forgottenCall)
}

func (s *Syscalls) isExec(e model.Event) bool { return strings.HasPrefix(s.Name(e), "execve") }

// IsSignalReturn reports whether a call is only the way out of a sigreturn. That goes back
// to the code which the signal interrupted and not to its caller, so its result is none of its own.
func (s *Syscalls) IsSignalReturn(call Syscall) bool {
	return call.Enter == noRow && s.Number(s.trace.Event(int(call.Exit))) == forgottenCall
}

// leavesUnseen reports whether a call is a sigreturn in the events of single calls, which have none for its exit.
func (s *Syscalls) leavesUnseen(call Syscall) bool {
	return s.byType != nil && strings.HasSuffix(s.Name(s.trace.Event(int(call.Enter))), "sigreturn")
}
