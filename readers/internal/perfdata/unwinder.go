package perfdata

import (
	"tracetui/readers/internal/perffile"
	"tracetui/readers/internal/symbols"
	"tracetui/readers/internal/unwind"
)

// An ending says whether a stack reaches the start of its thread, and if not, why.
type ending uint8

const (
	complete  ending = iota
	deepStack        // it goes on beyond a dump of the full size
	shortCopy        // the kernel copied less than it was asked to
	noRule           // the code of its last frame does not lead further
	otherArch
)

func hasDump(a *perffile.Attr) bool {
	return a.Has(perffile.SampleRegsUser) && a.Has(perffile.SampleStackUser)
}

// needsUnwinding is false for a kernel thread, and where the chain has user frames that the dump cannot better.
func needsUnwinding(s *perffile.Sample) bool {
	if !hasDump(s.Attr) || s.UserRegisters.Len() == 0 {
		return false
	}
	const leastDump = 16
	return len(s.UserStack) >= leastDump || !s.Has(perffile.SampleCallchain) || s.Chain.Len()-kernelWords(s) <= 1
}

// An unwinder unwinds the dumps that one worker meets, while they are still in the processor's cache.
type unwinder struct {
	names  *namer
	arch   *unwind.Arch // nil if it is not known
	walker unwind.Walker
	// process is that of the sample in hand, and inVDSO is set if its latest frame was in a blind vdso.
	process view
	inVDSO  bool
	// recent halves the time of a profile. It forgets on a collision, which bounds its size.
	recent [1 << recentRuleBits]knownRule
}

const recentRuleBits = 15

type knownRule struct {
	process view
	frame   unwind.Frame
	rule    *unwind.Rule
	mapped  bool
	// blindVDSO is set for code in a vdso that is not here, or has no call frame information.
	blindVDSO bool
}

func newUnwinder(r *reader) *unwinder { return &unwinder{names: r.names, arch: archOf(r.file)} }

// archOf tells an unfinished file's processor by the registers that perf asks for.
func archOf(file *perffile.File) *unwind.Arch {
	const amd64Registers, arm64Registers = 0xff0fff, 1<<33 - 1
	var registers uint64
	for _, a := range file.Attrs {
		registers |= a.UserRegisters
	}
	switch {
	case file.BigEndian():
		return nil
	case file.Arch == "x86_64", file.Arch == "" && registers == amd64Registers:
		return unwind.AMD64
	case file.Arch == "aarch64", file.Arch == "arm64", file.Arch == "" && registers&^(1<<46) == arm64Registers:
		return unwind.ARM64
	}
	return nil
}

// unwind returns a sample's user frames, which last until the next call.
func (u *unwinder) unwind(s *perffile.Sample, process view) ([]unwind.Frame, ending) {
	if u.arch == nil || s.User32 {
		return nil, otherArch
	}
	u.process, u.inVDSO = process, false
	frames, end := u.walker.Walk(u.arch, u.arch.FromPerf(s.Attr.UserRegisters, s.UserRegisters.At), s.UserStack, u)
	switch {
	case end == unwind.Complete:
		return frames, complete
	case end == unwind.NoRule:
		return frames, noRule
	case len(s.UserStack) >= int(s.Attr.UserStack):
		return frames, deepStack
	}
	return frames, shortCopy
}

// Rule makes the unwinder an unwind.Code.
func (u *unwinder) Rule(frame unwind.Frame) (rule *unwind.Rule, mapped bool) {
	const spread = 0x9e3779b97f4a7c15
	known := &u.recent[(frame.PC+u.process.word()*spread)*spread>>(64-recentRuleBits)]
	if known.frame != frame || known.process != u.process {
		*known = u.findRule(frame)
	}
	// The vdso calls nothing outside it, so code that returns into it is a signal handler.
	fromHandler := known.blindVDSO && frame.Returns && !u.inVDSO
	u.inVDSO = known.blindVDSO
	if fromHandler {
		return u.arch.Signal, true
	}
	return known.rule, known.mapped
}

func (u *unwinder) findRule(frame unwind.Frame) knownRule {
	known := knownRule{process: u.process, frame: frame}
	m := u.names.spaces.find(u.process, frame.PC)
	if m == nil {
		return known
	}
	known.mapped = true
	if symbols.IsAnonymous(m.Path) || m.IsJIT() {
		known.rule = u.arch.FramePointer
		return known
	}
	known.rule = u.names.binary(m).Rule(u.arch, frame.PC-m.Start+m.Offset, frame.Returns)
	if m.Path == symbols.VDSO && (known.rule == nil || known.rule == u.arch.FramePointer) {
		known.rule, known.blindVDSO = u.arch.FramePointer, true
		if !frame.Returns {
			known.rule = u.arch.VDSO
		}
	}
	return known
}
