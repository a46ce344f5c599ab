package perffile

// Perf 6.16 gets a COMPRESSED2 record's sizes wrong when one flush gives about 64 KiB or more. It cuts
// the output into pieces, each with a header, and then writes the size of them all into the first:
// in full as the size of its data, and cut to 16 bits as that of the record. The later pieces have
// a right record size, no data size and no padding.
const (
	compressed2Head = headerSize + 8
	fullPiece       = 1<<16 - 1 - compressed2Head
)

func padded(size uint64) uint64 { return (size + 7) &^ 7 }

// overflows reports whether a COMPRESSED2 record's size is a larger one cut to 16 bits.
func (o order) overflows(record []byte) bool {
	data := o.u64(record[headerSize:])
	whole := padded(compressed2Head + data)
	return data <= MaxSection && whole >= 1<<16 && uint16(whole) == o.u16(record[6:])
}

// compressed2 returns the zstd bytes of a record. Of one that overflows, the framer took only the head.
func (s *Scanner) compressed2(b *Batch, r *Record) []byte {
	c := s.file.order.cursor(r.Body)
	size := c.u64()
	if c.more() || padded(compressed2Head+size) < 1<<16 || size > MaxSection {
		chunk := c.take(size)
		if c.short {
			s.breakOff(b, r.Offset, ErrMalformed)
		}
		return chunk
	}
	// Perf mostly dies while it writes the padding, so the file may end without it.
	s.extend(b, r, min(padded(size), uint64(s.end-s.at)))
	pieces := r.Body[8:]
	return s.file.order.joinPieces(pieces[:min(size, uint64(len(pieces)))])
}

// joinPieces drops the headers of all pieces but the first, whose own has gone already.
func (o order) joinPieces(pieces []byte) (chunk []byte) {
	for size := fullPiece; ; {
		size = min(size, len(pieces))
		chunk, pieces = append(chunk, pieces[:size]...), pieces[size:]
		if len(pieces) < compressed2Head || Type(o.u32(pieces)) != TypeCompressed2 {
			return chunk
		}
		size = max(int(o.u16(pieces[6:]))-compressed2Head, 0)
		pieces = pieces[compressed2Head:]
	}
}
