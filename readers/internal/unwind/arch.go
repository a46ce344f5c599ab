package unwind

import "math/bits"

const (
	wordSize = 8
	// columns is the number of DWARF registers that are followed: arm64's x0 to x30, sp and pc.
	columns = 33
)

// An Arch is what differs between processors.
type Arch struct {
	// The rules for code that has no call frame information.
	Entry        *Rule // at a function's first instruction
	FramePointer *Rule // in code that keeps one
	VDSO         *Rule // where a thread was stopped in the vdso
	Signal       *Rule // where the kernel makes a signal handler return to

	sp, fp, pc uint8
	// fromPerf has the column of each of perf's registers, or columns for one that is not followed.
	fromPerf []uint8
}

// The DWARF numbers of registers.
const (
	rbp, rsp, rip              = 6, 7, 16
	armFP, armLR, armSP, armPC = 29, 30, 31, 32
)

var amd64FramePointer = &Rule{cfa: relativeTo(rbp, 16), returnColumn: rip, changes: []change{saved(rbp, -16), saved(rip, -8)}, guessed: true}

// AMD64 is x86-64.
var AMD64 = &Arch{
	Entry:        &Rule{cfa: relativeTo(rsp, 8), returnColumn: rip, changes: []change{saved(rip, -8)}},
	FramePointer: amd64FramePointer,
	VDSO:         amd64FramePointer,
	// The stack holds a ucontext, whose registers start at byte 40 with r8.
	Signal: signalRule(rsp, rip, 40, []uint8{8, 9, 10, 11, 12, 13, 14, 15, 5, 4, rbp, 3, 1, 0, 2, rsp, rip}),
	sp:     rsp, fp: rbp, pc: rip,
	fromPerf: []uint8{0, 3, 2, 1, 4, 5, rbp, rsp, rip, columns, columns, columns, columns, columns, columns, columns, 8, 9, 10, 11, 12, 13, 14, 15},
}

// ARM64 is 64-bit ARM.
var ARM64 = &Arch{
	Entry: &Rule{cfa: relativeTo(armSP, 0), returnColumn: armLR},
	// A frame record may lie anywhere in its frame, so it does not give the caller's stack pointer.
	FramePointer: &Rule{
		cfa: relativeTo(armFP, 16), returnColumn: armLR, guessed: true, signed: true,
		changes: []change{saved(armFP, -16), saved(armLR, -8), {armSP, source{how: undefined}}},
	},
	// Its functions for the time call nothing, and make no frame.
	VDSO: &Rule{cfa: relativeTo(armSP, 0), returnColumn: armLR, guessed: true},
	// The stack holds a siginfo of 128 bytes and a ucontext, whose registers start at byte 184.
	Signal: signalRule(armSP, armPC, 128+184, everyColumn()),
	sp:     armSP, fp: armFP, pc: armPC,
	fromPerf: everyColumn(),
}

func everyColumn() []uint8 {
	all := make([]uint8, columns)
	for i := range all {
		all[i] = uint8(i)
	}
	return all
}

// signalRule restores the registers that the kernel saved, in this order, from an offset in the stack.
func signalRule(sp, pc uint8, offset int64, order []uint8) *Rule {
	r := &Rule{cfa: relativeTo(sp, 0), returnColumn: pc, signal: true}
	for i, column := range order {
		r.changes = append(r.changes, saved(column, offset+wordSize*int64(i)))
	}
	return r
}

// Registers holds the values that are known in one frame.
type Registers struct {
	values [columns + 1]uint64
	known  uint64
}

// FromPerf reads a sample's registers: value(i) is that of the mask's i-th set bit.
func (a *Arch) FromPerf(mask uint64, value func(i int) uint64) (r Registers) {
	mask &= 1<<len(a.fromPerf) - 1
	for i := 0; mask != 0; i, mask = i+1, mask&(mask-1) {
		if column := a.fromPerf[bits.TrailingZeros64(mask)]; column < columns {
			r.set(column, value(i), true)
		}
	}
	return r
}

func (r *Registers) get(column uint8) (value uint64, known bool) {
	return r.values[column], r.known>>column&1 != 0
}

func (r *Registers) set(column uint8, value uint64, known bool) {
	r.values[column] = value
	r.known = r.known&^(1<<column) | truth(known)<<column
}
