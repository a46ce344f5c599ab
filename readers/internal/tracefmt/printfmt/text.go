package printfmt

import (
	"bytes"
	"math"
	"strconv"
)

// A text is a compiled expression that appends a string. It is nil if it could not be compiled.
type text func(dst, record []byte) ([]byte, bool)

func fixedText(s string) text {
	return func(dst, _ []byte) ([]byte, bool) { return append(dst, s...), true }
}

// text compiles the argument of a %s.
func (e *Env) text(n *node) text {
	if a := e.array(n); a.bytes != nil {
		return func(dst, record []byte) ([]byte, bool) {
			b, ok := a.bytes(record)
			if end := bytes.IndexByte(b, 0); end >= 0 {
				b = b[:end]
			}
			return append(dst, b...), ok
		}
	}
	switch n = n.uncast(); n.kind {
	case stringNode:
		return fixedText(n.text)
	case choiceNode:
		return chooseText(e.number(n.args[0]), e.text(n.args[1]), e.text(n.args[2]))
	case callNode:
		return e.textCall(n)
	}
	address := e.number(n)
	if v, ok := address.value(); ok && v == 0 {
		return fixedText("")
	}
	return address.written(func(dst []byte, addr uint64) []byte {
		if s, known := e.String(addr); known {
			return append(dst, s...)
		}
		return strconv.AppendUint(dst, addr, 16)
	})
}

// written compiles the writing of a number.
func (n number) written(write func(dst []byte, v uint64) []byte) text {
	if n.eval == nil {
		return nil
	}
	return func(dst, record []byte) ([]byte, bool) {
		v, ok := n.eval(record)
		return write(dst, v), ok
	}
}

func chooseText(condition number, x, y text) text {
	if condition.eval == nil || x == nil || y == nil {
		return nil
	}
	return func(dst, record []byte) ([]byte, bool) {
		switch v, ok := condition.eval(record); {
		case !ok:
			return dst, false
		case v != 0:
			return x(dst, record)
		}
		return y(dst, record)
	}
}

func (e *Env) textCall(n *node) text {
	all, args := constant(math.MaxUint64, Type{Size: 8}), n.args
	if len(args) == 0 {
		return nil
	}
	var named array
	if f := e.field(args[0].text); f != nil {
		named.bytes = f.Bytes
	}
	switch {
	case isSymbolic(n.text):
		return printSymbolic(e.number(args[0]), e.table(args[1:]))
	case isFlags(n.text) && len(args) > 1 && args[1].kind == stringNode:
		return printFlags(e.number(args[0]), args[1].text, e.table(args[2:]))
	case n.text == "__print_hex" && len(args) == 2:
		return e.array(args[0]).printed(e.number(args[1]), 1, func(dst, b []byte) []byte { return appendHexBytes(dst, b, ' ') })
	case n.text == "__print_hex_str" && len(args) == 2:
		return e.array(args[0]).printed(e.number(args[1]), 1, func(dst, b []byte) []byte { return appendHexBytes(dst, b, 0) })
	case n.text == "__print_array" && len(args) == 3:
		return e.printArray(e.array(args[0]), e.number(args[1]), e.number(args[2]))
	case n.text == "__print_dynamic_array" && len(args) == 2:
		return e.printArray(named, all, e.number(args[1]))
	case n.text == "__get_bitmask" || n.text == "__get_rel_bitmask":
		return named.printed(all, 1, e.appendBitmask)
	case n.text == "__get_cpumask" || n.text == "__get_rel_cpumask":
		return named.printed(all, 1, e.appendCPUList)
	}
	return nil
}

func isSymbolic(name string) bool {
	return name == "__print_symbolic" || name == "__print_symbolic_u64"
}
func isFlags(name string) bool { return name == "__print_flags" || name == "__print_flags_u64" }

type tableEntry struct {
	value uint64
	name  string
}

// table reads {value, "name"} pairs, less the terminator and those whose value only the kernel knew.
func (e *Env) table(pairs []*node) (entries []tableEntry) {
	for _, pair := range pairs {
		if pair.kind == bracesNode && len(pair.args) == 2 && pair.args[1].kind == stringNode {
			if v, ok := e.number(pair.args[0]).value(); ok {
				entries = append(entries, tableEntry{v, pair.args[1].text})
			}
		}
	}
	return entries
}

func printSymbolic(n number, entries []tableEntry) text {
	width := Type{Size: n.typ.promoted().Size}
	return n.written(func(dst []byte, v uint64) []byte {
		for i := range entries {
			if width.wrap(entries[i].value^v) == 0 {
				return append(dst, entries[i].name...)
			}
		}
		return appendHex(dst, width.wrap(v))
	})
}

func printFlags(n number, separator string, entries []tableEntry) text {
	width := Type{Size: n.typ.Size}
	return n.written(func(dst []byte, v uint64) []byte {
		before := ""
		v = width.wrap(v)
		for i := 0; i < len(entries) && v != 0; i++ {
			// An int with its top bit set is the mask of that bit, and not of 33.
			mask := entries[i].value
			if mask == cInt.wrap(mask) {
				mask = uint64(uint32(mask))
			}
			if mask != 0 && v&mask == mask {
				dst, before, v = append(append(dst, before...), entries[i].name...), separator, v&^mask
			}
		}
		if v != 0 {
			dst = appendHex(append(dst, before...), v)
		}
		return dst
	})
}
