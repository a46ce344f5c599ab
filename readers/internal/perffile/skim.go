package perffile

// Copying stack dumps out of the file is most of the cost of a pass over it. A pass
// that has no use for them reads each record's first bytes, and steps over the rest.
const (
	// skimmedSize holds a sample's fields of fixed size, and the whole of most other records.
	skimmedSize = 256
	// leastSkimmed is the size from which a sample is not worth reading.
	leastSkimmed = 2 << 10
)

// Skim is Scan for a pass that needs no more of samples than their Stamp. It gives large ones as Skimmed.
func (f *File) Skim() *Scanner {
	s := f.Scan()
	s.skims = true
	return s
}

// skim fills a batch until it meets a record that is better left to readWindow, and reports whether it took any.
func (s *Scanner) skim(b *Batch) bool {
	if cap(b.window) < windowSize {
		b.window = make([]byte, windowSize)
	}
	o, file := s.file.order, s.file.parts[s.part].file
	for room := b.window[:windowSize]; len(room) >= skimmedSize && s.end-s.at >= skimmedSize; room = room[skimmedSize:] {
		if n, _ := file.ReadAt(room[:skimmedSize], s.at); n < skimmedSize {
			break
		}
		t, size := Type(o.u32(room)), int(o.u16(room[6:]))
		large := t == TypeSample && size >= leastSkimmed && int64(size) <= s.end-s.at
		small := t != TypeSample && size <= skimmedSize && !interrupts(t)
		if !plausible(t, size) || !large && !small {
			break
		}
		b.Records = append(b.Records, Record{Type: t, Misc: o.u16(room[4:]), Offset: s.at, Skimmed: large, Body: room[headerSize:min(size, skimmedSize)]})
		s.at += int64(size)
	}
	return len(b.Records) > 0
}
