// Package unwind finds the callers in a copy of a thread's registers and stack,
// by the DWARF call frame information of its binaries, on x86-64 and arm64.
//
// Delve's package for that information was turned down. It refuses the
// instruction for signed return addresses, which most functions of today's
// arm64 libraries have, and takes a restored register for a lost one, which
// ends a stack that is sampled in an epilogue.
package unwind

import (
	"encoding/binary"
	"math/bits"
)

// A Frame is one level of a stack.
type Frame struct {
	PC uint64
	// Returns is set for a return address, which may lie just past the function that made the call.
	Returns bool
}

// Code is the address space of a process.
type Code interface {
	// Rule returns nil where there is none. Mapped says whether the address holds code at all.
	Rule(Frame) (rule *Rule, mapped bool)
}

// An End is why a walk stopped.
type End uint8

const (
	// Complete is the code that started the thread.
	Complete End = iota
	// ShortDump is a frame beyond the copy of the stack.
	ShortDump
	// NoRule is a last frame in code that does not say, or says wrongly, where its caller is.
	NoRule
)

// maxFrames is more than the largest dump can hold, unless its rules are wrong.
const maxFrames = 1 << 13

// A Walker unwinds one stack after another. The zero value is ready.
type Walker struct {
	arch      *Arch
	registers Registers
	// dump is the stack from the address base up, and floor is the highest stack pointer so far.
	dump        []byte
	base, floor uint64
	overran     bool // a word beyond the dump was asked for
	frames      []Frame
}

// Walk returns the frames, innermost first. They last until the next call. The dump starts at the stack pointer.
func (w *Walker) Walk(arch *Arch, registers Registers, dump []byte, code Code) ([]Frame, End) {
	pc, hasPC := registers.get(arch.pc)
	sp, hasSP := registers.get(arch.sp)
	w.arch, w.registers, w.dump, w.base, w.floor, w.frames = arch, registers, dump, sp, sp, w.frames[:0]
	if !hasPC || !hasSP {
		return nil, NoRule
	}
	for frame := (Frame{PC: pc}); len(w.frames) < maxFrames; {
		rule, mapped := code.Rule(frame)
		if !mapped && len(w.frames) > 0 {
			break
		}
		// A handler returns to the first instruction of the code that ends a signal.
		frame.Returns = frame.Returns && (rule == nil || !rule.signal)
		w.frames = append(w.frames, frame)
		if rule == nil {
			break
		}
		if rule.outermost || rule.guessed && frame.Returns && w.endsChain() {
			return w.frames, Complete
		}
		caller, ok := w.step(rule, frame)
		switch {
		case !ok && w.overran:
			return w.frames, ShortDump
		case !ok || caller == 0 && rule.guessed:
			return w.frames, NoRule
		case caller == 0:
			return w.frames, Complete
		}
		frame = Frame{caller, !rule.signal}
	}
	return w.frames, NoRule
}

// endsChain reports whether the frame pointer is null, as it is in a thread's first frame.
func (w *Walker) endsChain() bool {
	fp, known := w.registers.get(w.arch.fp)
	return known && fp == 0
}

// step replaces the registers by the caller's, and returns where that is.
func (w *Walker) step(rule *Rule, frame Frame) (pc uint64, ok bool) {
	w.overran = false
	cfa, ok := w.frameAddress(rule)
	// Only a function that was stopped, and has called nothing, can have a frame of no size.
	if !ok || !rule.signal && (cfa < w.floor || cfa == w.floor && frame.Returns) {
		return 0, false
	}
	const farthestGuess = 1 << 20
	if rule.guessed && (cfa%wordSize != 0 || cfa-w.floor > farthestGuess) {
		return 0, false
	}
	caller := w.registers
	caller.set(w.arch.sp, cfa, true)
	for i := range rule.changes {
		c := &rule.changes[i]
		// An epilogue's rule may still name the slot of a register that has been popped.
		if c.how == savedAt && cfa+c.offset < w.base {
			continue
		}
		value, known := w.value(&c.source, cfa)
		caller.set(c.column, value, known)
	}
	pc, ok = caller.get(rule.returnColumn)
	if rule.signed {
		pc = w.unsign(pc)
	}
	caller.set(w.arch.pc, pc, ok)
	w.registers, w.floor = caller, cfa
	if rule.signal {
		w.floor, _ = caller.get(w.arch.sp)
	}
	return pc, ok
}

func (w *Walker) frameAddress(rule *Rule) (uint64, bool) {
	if cfa, ok := w.value(&rule.cfa, 0); ok {
		return cfa, true
	}
	// Where the stack pointer was lost, the frame pointer points at the slot in which its old value is saved.
	if _, hasSP := w.registers.get(w.arch.sp); !hasSP {
		for _, c := range rule.changes {
			if c.column == w.arch.fp && c.how == savedAt {
				fp, known := w.registers.get(w.arch.fp)
				return fp - c.offset, known
			}
		}
	}
	return 0, false
}

func (w *Walker) value(s *source, cfa uint64) (uint64, bool) {
	switch s.how {
	case savedAt:
		return w.word(cfa + s.offset)
	case besideCFA:
		return cfa + s.offset, true
	case inRegister:
		value, known := w.registers.get(s.register)
		return value + s.offset, known
	case computed:
		return w.evaluate(s.expression, cfa)
	case savedAtResult:
		if address, ok := w.evaluate(s.expression, cfa); ok {
			return w.word(address)
		}
	}
	return 0, false
}

func (w *Walker) word(address uint64) (uint64, bool) {
	at := address - w.base
	if at >= uint64(len(w.dump)) || uint64(len(w.dump))-at < wordSize {
		w.overran = w.overran || address >= w.base
		return 0, false
	}
	return binary.LittleEndian.Uint64(w.dump[at:]), true
}

// unsign clears an authentication code. That fills the bits above a user address,
// whose width is 39, 42, 47 or 48: a stack lies near the top, and so shows which.
func (w *Walker) unsign(pc uint64) uint64 {
	const usual, goStacks = 48, 0x41 << 32
	width := bits.Len64(w.base)
	if width < 39 || w.base < goStacks {
		width = usual
	}
	return pc & (1<<min(width, usual) - 1)
}
