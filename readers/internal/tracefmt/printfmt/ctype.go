package printfmt

import "strings"

// A Type is as much of a C type as decoding needs.
type Type struct {
	Size    int
	Signed  bool
	Pointer bool
	Char    bool // plain char, whose arrays are text
	Bool    bool
	// Target is the size of what a Pointer points to, or 0 when unknown.
	Target       int
	SignedTarget bool
}

var cInt = Type{Size: 4, Signed: true}

// long stands for the kernel's word size in the table of names.
const long = -1

var namedTypes = map[string]Type{
	"u8": {Size: 1}, "u16": {Size: 2}, "u32": {Size: 4}, "u64": {Size: 8},
	"s8": {Size: 1, Signed: true}, "s16": {Size: 2, Signed: true}, "s32": cInt, "s64": {Size: 8, Signed: true},
	"uint8_t": {Size: 1}, "uint16_t": {Size: 2}, "uint32_t": {Size: 4}, "uint64_t": {Size: 8},
	"int8_t": {Size: 1, Signed: true}, "int16_t": {Size: 2, Signed: true}, "int32_t": cInt, "int64_t": {Size: 8, Signed: true},
	"le16": {Size: 2}, "le32": {Size: 4}, "le64": {Size: 8}, "be16": {Size: 2}, "be32": {Size: 4}, "be64": {Size: 8},
	"bool": {Size: 1, Bool: true}, "_Bool": {Size: 1, Bool: true}, "void": {Size: 1},
	"size_t": {Size: long}, "ssize_t": {Size: long, Signed: true}, "uintptr_t": {Size: long}, "ulong": {Size: long},
	"cpumask_t": {Size: long}, "pid_t": cInt, "uint": {Size: 4}, "gfp_t": {Size: 4}, "dev_t": {Size: 4},
	"loff_t": {Size: 8, Signed: true}, "ktime_t": {Size: 8, Signed: true}, "sector_t": {Size: 8},
}

// ParseType reads a type such as "const unsigned long *". It reports false
// for a structure or an unfamiliar name, whose size only the kernel knew.
func ParseType(text string, longSize int) (t Type, known bool) {
	if star := strings.LastIndexByte(text, '*'); star >= 0 {
		t = Type{Size: longSize, Pointer: true}
		if strings.Contains(text[:star], "*") {
			t.Target = longSize
		} else if target, known := ParseType(text[:star], longSize); known {
			t.Target, t.SignedTarget = target.Size, target.Signed
		}
		return t, true
	}
	t = cInt
	longs, unsigned := 0, false
	for word := range strings.FieldsSeq(text) {
		switch word {
		case "const", "volatile":
			continue
		case "int", "signed":
		case "unsigned":
			unsigned = true
		case "char":
			t.Size, t.Char = 1, true
		case "short":
			t.Size = 2
		case "long":
			longs++
		default:
			if t, known = namedTypes[strings.TrimPrefix(word, "__")]; t.Size == long {
				t.Size = longSize
			}
			return t, known
		}
		known = true
	}
	if longs == 1 {
		t.Size = longSize
	} else if longs > 1 {
		t.Size = 8
	}
	t.Signed, t.Char = !unsigned, t.Char && !unsigned
	return t, known
}

// wrap converts a value to the type. Values are kept extended to 64 bits, by their sign if they have one.
func (t Type) wrap(v uint64) uint64 {
	spare := uint(64-8*t.Size) & 63
	if t.Signed {
		return uint64(int64(v<<spare) >> spare)
	}
	return v << spare >> spare
}

// promoted is the type in which C computes with t.
func (t Type) promoted() Type {
	if t.Size < cInt.Size {
		return cInt
	}
	return Type{Size: t.Size, Signed: t.Signed}
}

// common is the type in which C combines two values.
func common(x, y Type) Type {
	if x, y = x.promoted(), y.promoted(); x.Size > y.Size || x.Size == y.Size && !x.Signed {
		return x
	}
	return y
}
