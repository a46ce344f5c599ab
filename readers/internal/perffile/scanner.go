package perffile

import (
	"errors"
	"fmt"
	"io"

	"tracetui/internal/units"
)

const (
	// windowSize is how much is read at once: small enough to be decoded from the processor's cache.
	windowSize = 256 << 10
	// inflatedSize is the inflated bytes after which a batch is full.
	inflatedSize = 512 << 10
)

// A Batch is consecutive records and the memory that they point into.
type Batch struct {
	Records []Record
	// Faults is the damage that was passed over, in order.
	Faults []Fault
	// First is the number of records before these. Bytes is how much of File.DataSize they took.
	First, Bytes int64
	// Part is 0 for the main file, and N+1 for data.N of a folder.
	Part int

	window, inflated []byte
}

// A Fault is a place where records cannot be read.
type Fault struct {
	Err    error
	Before int  // the index of the record that follows it
	Gap    bool // it is not at the end
}

func (b *Batch) fault(gap bool, err error) {
	if b.Part > 0 {
		err = fmt.Errorf("data.%d: %w", b.Part-1, err)
	}
	b.Faults = append(b.Faults, Fault{err, len(b.Records), gap})
}

func (b *Batch) faultAt(before int) bool {
	return len(b.Faults) > 0 && b.Faults[len(b.Faults)-1].Before == before
}

// A Scanner reads records in file order. A compressed record is followed by those that it completes.
type Scanner struct {
	file            *File
	leaveCompressed bool
	count           int64
	part            int
	partScan
}

// partScan is a Scanner's place in one file.
type partScan struct {
	at, end      int64
	outer, inner framer
	zstd         *inflater
	// draining is set while zstd may have output. Once it is broken, nothing later can be inflated.
	draining, broken bool
	chunk            []byte // zstd's input
	chunkAt          int64
	carry            []byte // inflated, but not yet a whole record
	pieces           []byte // of a long simpleperf record
}

// Scan starts at the first record. The Scanner must be closed.
func (f *File) Scan() *Scanner {
	s := &Scanner{file: f}
	s.startPart()
	return s
}

func (s *Scanner) startPart() {
	p, o := s.file.parts[s.part], s.file.order
	s.partScan = partScan{at: p.from, end: p.to, outer: framer{order: o}, inner: framer{order: o, inflated: true}}
}

// Close releases the decompressor.
func (s *Scanner) Close() {
	if s.zstd != nil {
		s.zstd.stop()
		s.zstd = nil
	}
}

// Next refills a batch, and reports false at the end. Batches share no memory, so one can be decoded while the next is read.
func (s *Scanner) Next(b *Batch) bool {
	if s.part == len(s.file.parts) {
		return false
	}
	b.Records, b.Faults, b.inflated = b.Records[:0], b.Faults[:0], b.inflated[:0]
	b.First, b.Part = s.count, s.part
	from := s.at
	if s.drain(b); !s.draining {
		s.readWindow(b)
	}
	b.Bytes = s.at - from
	if s.at >= s.end && !s.draining {
		s.endPart(b)
	}
	s.count += int64(len(b.Records))
	return true
}

func (s *Scanner) readWindow(b *Batch) {
	size := int(min(windowSize, s.end-s.at))
	if cap(b.window) < size {
		b.window = make([]byte, size)
	}
	n, err := s.file.parts[s.part].file.ReadAt(b.window[:size], s.at)
	if n < size {
		if err == io.EOF {
			err = errors.New("the file has shrunk")
		}
		s.end = s.at + int64(n)
		defer func() { b.fault(false, fmt.Errorf("cannot read past byte %s: %w", units.Count(s.end), err)) }()
	}
	start, final := s.at, s.at+int64(n) == s.end
	for interrupted := true; interrupted && !s.draining && s.at-start <= int64(n); {
		var used int
		used, interrupted = s.outer.split(b, b.window[s.at-start:n], s.at, final)
		if s.at += int64(used); interrupted {
			s.follow(b, &b.Records[len(b.Records)-1])
		}
	}
}

// follow deals with what a record brings with it.
func (s *Scanner) follow(b *Batch, r *Record) {
	c := s.file.order.cursor(r.Body)
	switch r.Type {
	case TypeCompressed:
		s.inflate(b, r, r.Body)
	case TypeCompressed2:
		s.inflate(b, r, s.compressed2(b, r))
	case TypeAuxtrace:
		size := c.u64()
		if size > uint64(s.end-s.at) {
			b.fault(false, fmt.Errorf("the hardware trace at byte %s runs past the end", units.Count(s.at)))
			return
		}
		s.at += int64(size)
	case TypeTracingData:
		// Old versions of simpleperf count the data in the record's size.
		if size := c.u32(); len(r.Body) <= 8 {
			s.extend(b, r, uint64(size))
		}
	case typeSimpleperfSplit:
		s.pieces = append(s.pieces, r.Body[:min(len(r.Body), MaxSection-len(s.pieces))]...)
	case typeSimpleperfSplitEnd:
		if whole := s.pieces; len(whole) >= headerSize {
			b.Records = append(b.Records, Record{Type: Type(c.order.u32(whole)), Offset: r.Offset, Body: whole[headerSize:]})
		}
		s.pieces = nil
	default: // simpleperf keeps the high half of the size in misc
		s.extend(b, r, uint64(r.Misc)<<16)
	}
}

// extend adds to a record the bytes after it that its header does not count.
func (s *Scanner) extend(b *Batch, r *Record, size uint64) {
	if size == 0 {
		return
	}
	file := s.file.parts[s.part].file
	file.Size = s.end
	body, err := readSection(file, section{uint64(r.Offset) + headerSize, uint64(len(r.Body)) + size})
	if err != nil {
		b.fault(false, fmt.Errorf("the %s record at byte %s: %w", r.Type, units.Count(r.Offset), err))
		return
	}
	r.Body, s.at = body, s.at+int64(size)
}

func (s *Scanner) inflate(b *Batch, r *Record, chunk []byte) {
	if s.zstd == nil {
		s.outer.damaged = false
	} else if s.outer.damaged {
		s.breakOff(b, r.Offset, errors.New("each depends on those before it"))
	}
	if s.leaveCompressed || s.broken {
		return
	}
	if s.zstd == nil {
		s.zstd = newInflater()
	}
	s.chunk, s.chunkAt = append(s.chunk[:0], chunk...), r.Offset
	s.zstd.input, s.draining = s.chunk, true
	s.drain(b)
}

// drain adds inflated records until the batch is full or there are no more.
func (s *Scanner) drain(b *Batch) {
	for s.draining && len(b.inflated) < inflatedSize {
		block := s.zstd.next()
		if s.draining = block != nil; s.zstd.err != nil {
			s.breakOff(b, s.chunkAt, s.zstd.err)
		}
		if len(block) > 0 {
			from := len(b.inflated)
			b.inflated = append(append(b.inflated, s.carry...), block...)
			used, _ := s.inner.split(b, b.inflated[from:], s.chunkAt, false)
			s.carry = append(s.carry[:0], b.inflated[from+used:]...)
		}
	}
}

func (s *Scanner) breakOff(b *Batch, at int64, cause error) {
	if !s.broken {
		b.fault(false, fmt.Errorf("the compressed records from byte %s on are lost: %w", units.Count(at), cause))
	}
	s.Close()
	s.broken, s.draining, s.carry, s.inner.skipped = true, false, nil, 0
}

func (s *Scanner) endPart(b *Batch) {
	s.outer.split(b, nil, s.at, true)
	if s.zstd != nil && s.zstd.midBlock() {
		s.breakOff(b, s.chunkAt, io.ErrUnexpectedEOF)
	}
	s.inner.split(b, s.carry, s.chunkAt, true)
	s.Close()
	if s.part++; s.part < len(s.file.parts) {
		s.startPart()
	}
}
