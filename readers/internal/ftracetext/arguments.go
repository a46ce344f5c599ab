package ftracetext

import (
	"bytes"
	"strconv"
)

// findArguments reads those of a system call: "fd: 3, buf: 4a0000". Older kernels print bare hex.
// Those that write 0x, or name the flags of openat, print a bare number as C does.
func (rec *Record) findArguments(from int) {
	isBareHex := !bytes.Contains(rec.body, []byte(": 0x")) && !bytes.Contains(rec.body, []byte(": O_"))
	eachPair(rec.body, from, ':', func(name []byte, value span) {
		c := cursor{rec.body[:value.to], value.from}
		word := c.while(func(b byte) bool { return isWord(b) || b == '|' })
		if isBareHex {
			word = fromBareHex(rec, word)
		} else if hasPrefix(word, "0") {
			word = fromOctal(rec, word)
		}
		rec.set(rec.t.field(name, rec.next), word)
		// The kernel may have copied the string that the argument points to.
		if end := bytes.LastIndexByte(c.text, '"'); c.accept(` "`) && end >= c.at {
			rec.scratch = append(append(append(rec.scratch[:0], "__"...), name...), "_val"...)
			if f := rec.t.field(rec.scratch, rec.next); f != nil {
				f.rule = asText
				rec.mark(f, span{c.at, end})
			}
		}
	})
}

// fromBareHex puts 0x before hex digits.
func fromBareHex(rec *Record, value []byte) []byte {
	if _, isNumber := parseInt(value, true); !isNumber || hasPrefix(value, "0x") {
		return value
	}
	rec.scratch = append(append(rec.scratch[:0], "0x"...), value...)
	return rec.scratch
}

func fromOctal(rec *Record, value []byte) []byte {
	if hasPrefix(value, "0x") {
		return value
	}
	n, err := strconv.ParseInt(string(value), 8, 64)
	if err != nil {
		return value
	}
	return rec.decimal(n)
}
