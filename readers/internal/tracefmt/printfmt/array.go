package printfmt

import (
	"slices"
	"strconv"

	"tracetui/internal/store"
)

// An array is a compiled expression that points into the record. Its bytes is nil if it could not be compiled.
type array struct {
	bytes func(record []byte) ([]byte, bool)
	elem  Type
}

var fieldGetters = []string{
	"__get_str", "__get_dynamic_array", "__get_sockaddr", "__get_rel_str", "__get_rel_dynamic_array", "__get_rel_sockaddr",
}

func (e *Env) array(n *node) array {
	switch {
	case n.kind == fieldNode:
		if f := e.field(n.text); f != nil && (f.Kind == store.Text || f.Kind == store.Array) {
			return array{f.Bytes, Type{Size: max(f.Elem, 1), Signed: f.Signed}}
		}
	case n.kind == unaryNode && n.text == "&" && n.args[0].kind == fieldNode,
		n.kind == callNode && len(n.args) == 1 && slices.Contains(fieldGetters, n.text):
		if f := e.field(n.args[0].text); f != nil {
			return array{f.Bytes, Type{Size: 1}}
		}
	case n.kind == unaryNode && n.text == "&" && n.args[0].kind == indexNode:
		return e.array(n.args[0].args[0]).from(e.number(n.args[0].args[1]))
	case n.kind == binaryNode && n.text == "+":
		if a := e.array(n.args[0]); a.bytes != nil {
			return a.from(e.number(n.args[1]))
		}
	case n.kind == castNode:
		a := e.array(n.args[0])
		if typ, _ := ParseType(n.text, e.LongSize); typ.Target > 0 {
			a.elem = Type{Size: typ.Target, Signed: typ.SignedTarget}
		}
		return a
	}
	return array{}
}

// from leaves out the elements before an index.
func (a array) from(index number) array {
	if a.bytes == nil || index.eval == nil {
		return array{}
	}
	return array{func(record []byte) ([]byte, bool) {
		b, found := a.bytes(record)
		i, ok := index.eval(record)
		if !found || !ok || i > uint64(len(b)/a.elem.Size) {
			return nil, false
		}
		return b[int(i)*a.elem.Size:], true
	}, a.elem}
}

// printed compiles a built-in that writes count elements of an array, or as many as there are.
func (a array) printed(count number, size int, write func(dst, elements []byte) []byte) text {
	if a.bytes == nil || count.eval == nil {
		return nil
	}
	return func(dst, record []byte) ([]byte, bool) {
		b, found := a.bytes(record)
		n, ok := count.eval(record)
		return write(dst, b[:int(min(n, uint64(len(b)/size)))*size]), found && ok
	}
}

const hexDigits = "0123456789abcdef"

// appendHexBytes writes two digits for each byte, with a separator unless that is 0.
func appendHexBytes(dst, b []byte, separator byte) []byte {
	for i, c := range b {
		if i > 0 && separator != 0 {
			dst = append(dst, separator)
		}
		dst = append(dst, hexDigits[c>>4], hexDigits[c&15])
	}
	return dst
}

func appendHex(dst []byte, v uint64) []byte { return strconv.AppendUint(append(dst, "0x"...), v, 16) }

func (e *Env) printArray(a array, count, elemSize number) text {
	size, _ := elemSize.value()
	if size != 1 && size != 2 && size != 4 && size != 8 {
		return nil
	}
	return a.printed(count, int(size), func(dst, b []byte) []byte {
		dst = append(dst, '{')
		for at := 0; at < len(b); at += int(size) {
			if at > 0 {
				dst = append(dst, ',')
			}
			dst = appendHex(dst, unsigned(b[at:][:size], e.BigEndian))
		}
		return append(dst, '}')
	})
}

// maskByte returns bits 8i to 8i+7 of a mask that is an array of longs.
func (e *Env) maskByte(mask []byte, i int) byte {
	if swapped := i ^ (e.LongSize - 1); e.BigEndian && swapped < len(mask) {
		return mask[swapped]
	}
	return mask[i]
}

// appendBitmask writes groups of 32 bits, the highest first.
func (e *Env) appendBitmask(dst, mask []byte) []byte {
	for i := len(mask) - 1; i >= 0; i-- {
		c := e.maskByte(mask, i)
		if dst = append(dst, hexDigits[c>>4], hexDigits[c&15]); i > 0 && i%4 == 0 {
			dst = append(dst, ',')
		}
	}
	return dst
}

// appendCPUList writes a mask as "0-3,5".
func (e *Env) appendCPUList(dst, mask []byte) []byte {
	start := len(dst)
	isSet := func(cpu int) bool { return cpu < 8*len(mask) && e.maskByte(mask, cpu/8)>>(cpu%8)&1 != 0 }
	for cpu := 0; cpu < 8*len(mask); cpu++ {
		if !isSet(cpu) {
			continue
		}
		if len(dst) > start {
			dst = append(dst, ',')
		}
		if dst = strconv.AppendInt(dst, int64(cpu), 10); isSet(cpu + 1) {
			for isSet(cpu + 1) {
				cpu++
			}
			dst = strconv.AppendInt(append(dst, '-'), int64(cpu), 10)
		}
	}
	return dst
}
