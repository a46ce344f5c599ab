package unwind

import (
	"encoding/binary"
	"slices"
	"testing"
)

func words(values ...uint64) (b []byte) {
	for _, v := range values {
		b = binary.LittleEndian.AppendUint64(b, v)
	}
	return b
}

// section makes an .eh_frame whose functions have 0x100 bytes each, from address 0x1000 on.
func section(arch *Arch, augmentation string, programs ...[]byte) Section {
	start := []byte{1, 0x78, rip, 1, 0, cfaDefine, rsp, 8, cfaOffset | rip, 1}
	if arch == ARM64 {
		start = []byte{1, 0x78, armLR, 1, 0, cfaDefine, armSP, 0}
	}
	var data []byte
	add := func(id int, body ...[]byte) {
		data = binary.LittleEndian.AppendUint32(data, uint32(4+len(slices.Concat(body...))))
		data = append(binary.LittleEndian.AppendUint32(data, uint32(id)), slices.Concat(body...)...)
	}
	add(0, []byte("\x01"+augmentation+"\x00"), start)
	for i, program := range programs {
		add(len(data)+4, words(0x1000+0x100*uint64(i), 0x100), []byte{0}, program)
	}
	return Section{Data: data}
}

// tables is an address space in which all below 0x10000 is code.
type tables []*Table

func (all tables) Rule(frame Frame) (*Rule, bool) {
	for _, t := range all {
		if rule := t.Rule(frame.PC - truth(frame.Returns)); rule != nil {
			return rule, true
		}
	}
	return nil, frame.PC < 0x10000
}

const stackAt = 0x7f_0000_0000

func walk(arch *Arch, code Code, values map[uint8]uint64, dump []byte) (pcs []uint64, end End) {
	var registers Registers
	registers.set(arch.sp, stackAt, true)
	for column, value := range values {
		registers.set(column, value, true)
	}
	frames, end := new(Walker).Walk(arch, registers, dump, code)
	for _, frame := range frames {
		pcs = append(pcs, frame.PC)
	}
	return pcs, end
}

func TestRules(t *testing.T) {
	type registers = map[uint8]uint64
	// The GNU linker's rule for a PLT: a stub has pushed a word from its byte 11 on.
	stub := []byte{cfaDefineExpression, 11, opBreg0 + rsp, 8, opBreg0 + rip, 0, opLit0 + 15, opAnd, opLit0 + 11, opGe, opLit0 + 3, opShl, opPlus}
	early := []byte{cfaDefineOffset, 16, cfaOffset | rbp, 2, cfaAdvance | 4, cfaRememberState, cfaDefineOffset, 8, cfaAdvance | 1, cfaRestoreState}
	realigned := []byte{cfaDefineExpression, 3, opBreg0 + rbp, 0x78, opDeref}
	signed := []byte{cfaNegateSigning, cfaDefineOffset, 16, cfaOffset | armLR, 1, cfaAdvance | 8, cfaRestore | armLR, cfaDefineOffset, 0, cfaNegateSigning}
	for name, c := range map[string]struct {
		arch      *Arch
		program   []byte
		registers registers
		dump      []byte
		end       End
	}{
		"stub":                  {AMD64, stub, registers{rip: 0x1016}, words(0x1110), Complete},
		"stub that has pushed":  {AMD64, stub, registers{rip: 0x101b}, words(3, 0x1110), Complete},
		"epilogue":              {AMD64, early, registers{rip: 0x1004}, words(0x1110), Complete},
		"after an early return": {AMD64, early, registers{rip: 0x1005}, words(0, 0x1110), Complete},
		"realigned stack":       {AMD64, realigned, registers{rip: 0x1000, rbp: stackAt + 8}, words(stackAt+24, 0, 0x1110), Complete},
		"short dump":            {AMD64, early, registers{rip: 0x1000}, words(0), ShortDump},
		"return to no code":     {AMD64, nil, registers{rip: 0x1000}, words(0xdead0000), NoRule},
		"unknown instruction":   {AMD64, []byte{0x3f}, registers{rip: 0x1000}, words(0x1110), NoRule},
		"signed address":        {ARM64, signed, registers{armPC: 0x1004}, words(0, 0x1234<<39|0x1110), Complete},
		"restored address":      {ARM64, signed, registers{armPC: 0x1008, armLR: 0x1110}, nil, Complete},
	} {
		outermost := []byte{cfaUndefined, c.arch.Entry.returnColumn}
		got, end := walk(c.arch, tables{NewTable(section(c.arch, "zR", c.program, outermost))}, c.registers, c.dump)
		want := []uint64{c.registers[c.arch.pc]}
		if c.end == Complete {
			want = append(want, 0x1110)
		}
		if !slices.Equal(got, want) || end != c.end {
			t.Errorf("%s: %#x, which ends with %d; want %#x and %d", name, got, end, want, c.end)
		}
	}
}

// After a signal frame the address is no return address: here it is the first byte of a function.
func TestSignalFrame(t *testing.T) {
	restorer := []byte{cfaDefineExpression, 3, opBreg0 + rsp, 0, opDeref, cfaExpression, rip, 2, opBreg0 + rsp, 8}
	code := tables{NewTable(section(AMD64, "zRS", restorer)), NewTable(section(AMD64, "zR", nil, nil, []byte{cfaUndefined, rip}))}
	got, end := walk(AMD64, code, map[uint8]uint64{rip: 0x1110}, words(0x1001, stackAt+64, 0x1200))
	if want := []uint64{0x1110, 0x1001, 0x1200}; !slices.Equal(got, want) || end != Complete {
		t.Errorf("%#x, which ends with %d; want %#x", got, end, want)
	}
}

func FuzzWalk(f *testing.F) {
	f.Add(section(AMD64, "zR", []byte{cfaDefineExpression, 2, opBreg0 + rsp, 8, cfaRememberState, cfaRestoreState}).Data, words(0x1010, 0x1020), false)
	f.Add(section(ARM64, "zRS", []byte{cfaDefineOffset, 16, cfaOffset | armLR, 1}).Data, words(0, 0x1020), true)
	f.Fuzz(func(t *testing.T, data, dump []byte, arm bool) {
		arch := map[bool]*Arch{false: AMD64, true: ARM64}[arm]
		code := tables{NewTable(Section{Data: data}), NewTable(Section{Data: data, Debug: true})}
		got, _ := walk(arch, code, map[uint8]uint64{arch.pc: 0x1010, arch.fp: stackAt, armLR: 0x1030}, dump)
		if len(got) == 0 || len(got) > maxFrames || got[0] != 0x1010 {
			t.Fatalf("the frames are %#x", got)
		}
	})
}
