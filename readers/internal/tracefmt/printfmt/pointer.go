package printfmt

import (
	"encoding/binary"
	"net/netip"
	"strconv"
	"strings"
)

// family is the first letter after %p, or 0.
func (c *conversion) family() byte {
	if c.extension == "" {
		return 0
	}
	return c.extension[0]
}

func (c *conversion) familyIn(set string) bool { return strings.IndexByte(set, c.family()) >= 0 }

func (c *conversion) namesSymbol() bool { return c.familyIn("sSfFB") }

// readsBytes reports a %p that shows what the pointer points to.
func (c *conversion) readsBytes() bool { return c.familyIn("IiMmUh") }

func (c *conversion) hasOption(letter string) bool { return strings.Contains(c.extension[1:], letter) }

// appendPointer writes an address, as a symbol if that is asked for and known.
func (e *Env) appendPointer(dst []byte, c *conversion, addr uint64) []byte {
	start := len(dst)
	addr = Type{Size: e.LongSize}.wrap(addr)
	if !c.namesSymbol() {
		if addr == 0 {
			return c.pad(append(dst, "(nil)"...), start)
		}
	} else if name, offset, known := e.Symbol(addr); known {
		if dst = append(dst, name...); c.familyIn("SFB") {
			dst = appendHex(append(dst, '+'), offset)
		}
		return c.pad(dst, start)
	}
	return c.pad(appendHex(dst, addr), start)
}

// appendPointed writes the bytes of a conversion that readsBytes.
func (e *Env) appendPointed(dst []byte, c *conversion, b []byte) (text []byte, ok bool) {
	start := len(dst)
	switch {
	case c.family() == 'h':
		return c.appendBuffer(dst, b), true
	case c.familyIn("Mm") && len(b) >= 6:
		dst = c.appendMAC(dst, [6]byte(b))
	case c.family() == 'U' && len(b) >= 16:
		dst = c.appendUUID(dst, [16]byte(b))
	case c.familyIn("Ii") && c.hasOption("4") && len(b) >= 4:
		dst = e.appendIPv4(dst, c, [4]byte(b))
	case c.familyIn("Ii") && c.hasOption("6") && len(b) >= 16:
		dst = c.appendIPv6(dst, [16]byte(b))
	case c.familyIn("Ii") && c.hasOption("S"):
		if dst, ok = e.appendSocketAddress(dst, c, b); !ok {
			return dst, false
		}
	default:
		return dst, false
	}
	return c.pad(dst, start), true
}

// appendBuffer takes the width for the count of bytes.
func (c *conversion) appendBuffer(dst, b []byte) []byte {
	count, separator := c.width, byte(' ')
	if count == 0 && !c.widthArg {
		count = 1
	}
	switch {
	case c.hasOption("C"):
		separator = ':'
	case c.hasOption("D"):
		separator = '-'
	case c.hasOption("N"):
		separator = 0
	}
	return appendHexBytes(dst, b[:min(count, len(b))], separator)
}

func (c *conversion) appendMAC(dst []byte, b [6]byte) []byte {
	if c.hasOption("R") {
		b = [6]byte{b[5], b[4], b[3], b[2], b[1], b[0]}
	}
	switch {
	case c.family() == 'm':
		return appendHexBytes(dst, b[:], 0)
	case c.hasOption("F"):
		return appendHexBytes(dst, b[:], '-')
	}
	return appendHexBytes(dst, b[:], ':')
}

func (c *conversion) appendUUID(dst []byte, b [16]byte) []byte {
	if c.hasOption("l") || c.hasOption("L") {
		b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7] = b[3], b[2], b[1], b[0], b[5], b[4], b[7], b[6]
	}
	start, from := len(dst), 0
	for _, to := range [...]int{4, 6, 8, 10, 16} {
		dst, from = append(appendHexBytes(dst, b[from:to], 0), '-'), to
	}
	if c.hasOption("B") || c.hasOption("L") {
		toUpper(dst[start:])
	}
	return dst[:len(dst)-1]
}

func (e *Env) appendIPv4(dst []byte, c *conversion, b [4]byte) []byte {
	if c.hasOption("l") || c.hasOption("h") && !e.BigEndian {
		b = [4]byte{b[3], b[2], b[1], b[0]}
	}
	part := conversion{verb: 'u', size: 1, precision: -1}
	if c.family() == 'i' {
		part.precision = 3
	}
	for _, v := range b {
		dst = append(part.appendInteger(dst, uint64(v)), '.')
	}
	return dst[:len(dst)-1]
}

func (c *conversion) appendIPv6(dst []byte, b [16]byte) []byte {
	switch {
	case c.family() == 'i':
		return appendHexBytes(dst, b[:], 0)
	case c.hasOption("c"):
		return netip.AddrFrom16(b).AppendTo(dst)
	}
	for at := 0; at < len(b); at += 2 {
		dst = append(appendHexBytes(dst, b[at:at+2], 0), ':')
	}
	return dst[:len(dst)-1]
}

func (e *Env) appendSocketAddress(dst []byte, c *conversion, b []byte) (text []byte, ok bool) {
	const inet, inet6 = 2, 10
	if len(b) < 8 {
		return dst, false
	}
	withPort := c.hasOption("p")
	switch family := unsigned(b[:2], e.BigEndian); {
	case family == inet:
		dst = e.appendIPv4(dst, c, [4]byte(b[4:]))
	case family != inet6 || len(b) < 24:
		return append(dst, "(einval)"...), true
	case withPort:
		dst = append(c.appendIPv6(append(dst, '['), [16]byte(b[8:])), ']')
	default:
		dst = c.appendIPv6(dst, [16]byte(b[8:]))
	}
	if withPort {
		dst = strconv.AppendUint(append(dst, ':'), uint64(binary.BigEndian.Uint16(b[2:])), 10)
	}
	return dst, true
}
