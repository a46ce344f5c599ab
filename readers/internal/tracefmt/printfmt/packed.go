package printfmt

import "bytes"

// maxPackedLength bounds a format. The kernel cuts the message at a page.
const maxPackedLength = 4 << 10

// A Packed is the format of a trace_printk call, whose arguments the kernel stores in binary.
type Packed struct {
	env         *Env
	conversions []conversion
}

// CompilePacked returns nil for a format that cannot be used.
func CompilePacked(format string, env *Env) *Packed {
	if len(format) > maxPackedLength {
		return nil
	}
	if conversions, ok := parseConversions(format, env.LongSize); ok {
		return &Packed{env, conversions}
	}
	return nil
}

// Append writes the message, with no final newline. It fails if the arguments end too soon.
func (p *Packed) Append(dst, arguments []byte) (text []byte, ok bool) {
	start, in := len(dst), packedArguments{all: arguments, bigEndian: p.env.BigEndian}
	for _, c := range p.conversions {
		dst = append(dst, c.before...)
		if c.widthArg {
			c.setWidth(in.number(4))
		}
		if c.precisionArg {
			c.setPrecision(in.number(4))
		}
		switch {
		case c.verb == 0:
		case c.verb == 's':
			dst = c.fit(append(dst, in.text()...), len(dst))
		case c.verb == 'c':
			dst = c.appendInteger(dst, in.number(1))
		case c.verb != 'p':
			dst = c.appendInteger(dst, in.number(c.size))
		// Since 4.17 the kernel words at once what it would have to follow a pointer for.
		case c.extension != "" && !c.familyIn("sSfFxKe") && in.startsWithText():
			dst = append(dst, in.text()...)
		default:
			dst = p.env.appendPointer(dst, &c, in.number(c.size))
		}
	}
	if in.short {
		return dst[:start], false
	}
	return trimNewlines(dst, start), true
}

type packedArguments struct {
	all       []byte
	at        int
	bigEndian bool
	short     bool
}

// number reads a value that is aligned to its size, or to four bytes at most.
func (a *packedArguments) number(size int) uint64 {
	align := min(size, 4)
	from := (a.at + align - 1) &^ (align - 1)
	if from+size > len(a.all) {
		a.short = true
		return 0
	}
	a.at = from + size
	return unsigned(a.all[from:a.at], a.bigEndian)
}

func (a *packedArguments) text() []byte {
	text, rest, ended := bytes.Cut(a.all[a.at:], []byte{0})
	a.at, a.short = len(a.all)-len(rest), a.short || !ended
	return text
}

func (a *packedArguments) startsWithText() bool {
	text, _, ended := bytes.Cut(a.all[a.at:], []byte{0})
	return ended && !bytes.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}
