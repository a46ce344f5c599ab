package perffile

import (
	"fmt"

	"tracetui/internal/units"
)

// A framer cuts a stream of bytes into records. Nothing marks a record's start,
// so after damage it goes on where several likely headers follow one another.
type framer struct {
	order order
	// inflated is set for what comes out of compressed records.
	inflated bool
	// While it searches for a record, skipped counts the bytes since byte damageAt of the file.
	skipped, damageAt int64
	damaged           bool
}

// chainLength is how many headers in a row show that damage has ended. So many records fit in a window.
const chainLength = 3

// plausible lets through types that later versions may add.
func plausible(t Type, size int) bool {
	return size >= headerSize && (t-1 < 255 || t-typeSimpleperfKallsyms < 255)
}

// interrupts reports whether the Scanner has work to do after a record of this type.
func interrupts(t Type) bool {
	return t == TypeTracingData || t == TypeAuxtrace || t == TypeCompressed || t == TypeCompressed2 || t >= typeSimpleperfKallsyms
}

// split adds the records of data to the batch and returns the bytes that it has dealt with. Data is
// at offset in the file, and final says that none will follow. It stops after a record that interrupts.
func (f *framer) split(b *Batch, data []byte, offset int64, final bool) (used int, interrupted bool) {
	first := len(b.Records)
	for f.skipped == 0 || f.search(b, data, &used, final, first) {
		rest := data[used:]
		size, t := 0, Type(0)
		if len(rest) >= headerSize {
			size, t = int(f.order.u16(rest[6:8])), Type(f.order.u32(rest))
			if t == TypeCompressed2 && (len(rest) < compressed2Head || f.order.overflows(rest)) {
				size = compressed2Head
			}
		}
		at := offset
		if !f.inflated {
			at += int64(used)
		}
		if size > len(rest) || !plausible(t, size) {
			if len(rest) == 0 || !final && (len(rest) < headerSize || plausible(t, size)) {
				break
			}
			f.skipped, f.damageAt, f.damaged = 1, at, true
			used++
			continue
		}
		// A sample waits for the header after it, which may show that it is damaged.
		if len(rest)-size < headerSize && t == TypeSample && !final && !f.inflated {
			break
		}
		b.Records = append(b.Records, Record{})
		r := &b.Records[len(b.Records)-1]
		r.Type, r.Misc, r.Inflated, r.Offset, r.Body = t, f.order.u16(rest[4:6]), f.inflated, at, rest[headerSize:size]
		if used += size; t >= TypeAttr && !f.inflated && interrupts(t) {
			return used, true
		}
	}
	return used, false
}

// search moves used on to the next record, and reports whether there is one in data. The batch's records from first on are of data.
func (f *framer) search(b *Batch, data []byte, used *int, final bool, first int) (found bool) {
	for ; *used < len(data); *used, f.skipped = *used+1, f.skipped+1 {
		chain, sure := f.startsChain(data[*used:])
		if found = chain && (sure || final); found || !sure && !final {
			break
		}
	}
	if !found && final {
		b.fault(false, fmt.Errorf("the last %s, %s, are not a whole record", units.Plural(f.skipped, "byte"), f.where()))
		f.skipped = 0
		return false
	}
	// Damage rarely starts with a header, so the sample before it cannot be trusted.
	if last := len(b.Records) - 1; last >= first && b.Records[last].Type == TypeSample && !b.faultAt(last+1) {
		f.skipped, f.damageAt = f.skipped+int64(b.Records[last].Size()), b.Records[last].Offset
		b.Records = b.Records[:last]
	}
	if found {
		b.fault(true, fmt.Errorf("skipped %s of damaged records %s", units.Plural(f.skipped, "byte"), f.where()))
		f.skipped = 0
	}
	return found
}

func (f *framer) where() string {
	if f.inflated {
		return "compressed at byte " + units.Count(f.damageAt)
	}
	return "at byte " + units.Count(f.damageAt)
}

// startsChain reports whether data starts with records. It is not sure if data ends first.
func (f *framer) startsChain(data []byte) (found, sure bool) {
	for i := range chainLength {
		if len(data) < headerSize {
			return i > 0 && len(data) == 0, false
		}
		size, t := int(f.order.u16(data[6:])), Type(f.order.u32(data))
		if !plausible(t, size) || t.name() == "" || t < TypeAttr && size%8 != 0 {
			return false, true
		}
		if size > len(data) {
			return false, false
		}
		data = data[size:]
	}
	return true, true
}
