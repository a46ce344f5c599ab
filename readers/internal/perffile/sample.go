package perffile

import (
	"errors"
	"math/bits"
)

// The ways in which a record that was framed cannot be decoded.
var (
	ErrMalformed = errors.New("its size does not fit its fields")
	ErrUnknownID = errors.New("it names an event that the file does not describe")
)

// A Stamp says when and where a record was written. PID, TID and CPU are -1 where it does not.
type Stamp struct {
	Attr          *Attr // nil for a record that has no trailer
	Time          uint64
	ID, StreamID  uint64
	PID, TID, CPU int32
}

var noStamp = Stamp{PID: -1, TID: -1, CPU: -1}

// Has reports whether the record gives any of these fields.
func (s *Stamp) Has(fields SampleType) bool { return s.Attr != nil && s.Attr.Has(fields) }

func (s *Stamp) readTrailer(a *Attr, c cursor) {
	if s.Attr = a; a.Has(SampleTID) {
		s.PID, s.TID = c.i32(), c.i32()
	}
	s.Time, s.ID, s.StreamID = c.wordIf(a, SampleTime), c.wordIf(a, SampleID), c.wordIf(a, SampleStreamID)
	if a.Has(SampleCPU) {
		s.CPU, _ = c.i32(), c.u32()
	}
	if a.Has(SampleIdentifier) {
		s.ID = c.u64()
	}
}

func (c *cursor) wordIf(a *Attr, field SampleType) uint64 {
	if a.Has(field) {
		return c.u64()
	}
	return 0
}

// A Sample is a decoded SAMPLE record, which points into the record's bytes.
// Past Period, a field that its Attr lacks keeps the value it had.
type Sample struct {
	Stamp
	IP, Addr uint64
	// Period is the Attr's own where the sample has none.
	Period uint64
	Counts Counts
	Chain  Words
	Raw    []byte
	// Branches has three words for each: from, to and flags.
	Branches Words
	// UserRegisters and UserStack are the dump that --call-graph dwarf takes. A kernel thread has neither.
	UserRegisters Words
	UserStack     []byte
	// User32 is set when the registers are those of a 32-bit program.
	User32 bool

	Weight, DataSrc, Transaction, PhysAddr, Cgroup, DataPageSize, CodePageSize uint64

	intrRegs, branchCounts Words
	aux                    []byte
}

// WeightPart returns one of the three numbers that Weight holds under SampleWeightStruct.
func (s *Sample) WeightPart(i int) uint64 {
	return [...]uint64{s.Weight & (1<<32 - 1), s.Weight >> 32 & (1<<16 - 1), s.Weight >> 48}[i]
}

// attrAt finds the event whose id is at an offset in a record's body.
func (f *File) attrAt(body []byte, at int) (*Attr, error) {
	if f.ids.single {
		return f.Attrs[0], nil
	}
	if at < 0 || at+8 > len(body) {
		return nil, ErrMalformed
	}
	if a := f.attrByID(f.order.u64(body[at:])); a != nil {
		return a, nil
	}
	return nil, ErrUnknownID
}

// Sample decodes the body of a SAMPLE record. It runs for nearly every record
// of a file, so the fields of fixed size share one check and do without a cursor, which gains 6% of a table.
func (f *File) Sample(body []byte, s *Sample) error {
	a, err := f.attrAt(body, f.ids.inSample)
	if err != nil {
		return err
	}
	if len(body) < a.fixedSize {
		return ErrMalformed
	}
	o, has, at := f.order, a.SampleType, 0
	word := func(field SampleType) (v uint64) {
		if has&field != 0 {
			v = o.u64(body[at : at+8])
			at += 8
		}
		return v
	}
	s.Attr, s.PID, s.TID, s.CPU = a, -1, -1, -1
	s.ID, s.IP = word(SampleIdentifier), word(SampleIP)
	if has&SampleTID != 0 {
		s.PID, s.TID = int32(o.u32(body[at:at+4])), int32(o.u32(body[at+4:at+8]))
		at += 8
	}
	s.Time, s.Addr = word(SampleTime), word(SampleAddr)
	s.ID |= word(SampleID)
	s.StreamID = word(SampleStreamID)
	if has&SampleCPU != 0 {
		s.CPU = int32(o.u32(body[at : at+4]))
		at += 8
	}
	if s.Period = word(SamplePeriod); has&SamplePeriod == 0 {
		s.Period = a.fixedPeriod()
	}
	c := o.cursor(body[at:])
	if has&SampleRead != 0 {
		s.Counts = c.counts(a.readFormat)
	}
	if has&SampleCallchain != 0 {
		s.Chain = c.words(c.u64(), 1)
	}
	if has&SampleRaw != 0 {
		s.Raw = c.take(uint64(o.u32(c.padded(4))))
	}
	if has&^SampleIdentifier >= SampleBranchStack {
		s.readRest(&c)
	}
	// Only padding may be left, unless a later kernel has added fields.
	if c.short || len(c.data) >= 8 && has < sampleUnknown {
		return ErrMalformed
	}
	return nil
}

// fixedPeriod weighs samples that do not say. Taken at a rate, they count as one each.
func (a *Attr) fixedPeriod() uint64 {
	if a.flags&flagFreq != 0 {
		return 1
	}
	return a.period
}

func (s *Sample) readRest(c *cursor) {
	a := s.Attr
	if a.Has(SampleBranchStack) {
		n := c.u64()
		if a.branchType&branchHWIndex != 0 {
			c.u64()
		}
		s.Branches, s.branchCounts = c.words(n, 3), Words{}
		if a.countsBranches {
			s.branchCounts = c.words(n, 1)
		}
	}
	if a.Has(SampleRegsUser) {
		s.UserRegisters, s.User32 = c.registers(a.UserRegisters)
	}
	if a.Has(SampleStackUser) {
		if s.UserStack = c.take(c.u64()); len(s.UserStack) > 0 {
			s.UserStack = s.UserStack[:min(c.u64(), uint64(len(s.UserStack)))]
		}
	}
	s.Weight, s.DataSrc, s.Transaction = c.wordIf(a, SampleWeight|SampleWeightStruct), c.wordIf(a, SampleDataSrc), c.wordIf(a, SampleTransaction)
	if a.Has(SampleRegsIntr) {
		s.intrRegs, _ = c.registers(a.intrRegs)
	}
	s.PhysAddr, s.Cgroup = c.wordIf(a, SamplePhysAddr), c.wordIf(a, SampleCgroup)
	s.DataPageSize, s.CodePageSize = c.wordIf(a, SampleDataPageSize), c.wordIf(a, SampleCodePageSize)
	if a.Has(SampleAux) {
		s.aux = c.take(c.u64())
	}
}

func (c *cursor) registers(mask uint64) (values Words, are32 bool) {
	const none, abi32 = 0, 1
	abi := c.u64()
	if abi == none {
		return Words{}, false
	}
	return c.words(uint64(bits.OnesCount64(mask)), 1), abi == abi32
}

// Counts is the running totals of an event, or of each event in its group.
type Counts struct {
	format           uint64
	enabled, running uint64
	entries          Words
	// Each entry has stride words: the value, and its id at idAt if that is not 0.
	stride, idAt int
}

func (c *cursor) counts(format uint64) Counts {
	times := bits.OnesCount64(format & (readEnabled | readRunning))
	counts := Counts{format: format, stride: 1 + bits.OnesCount64(format&(readID|readLost))}
	clocks := *c
	clocks.u64()
	if format&readEnabled != 0 {
		counts.enabled = clocks.u64()
	}
	if format&readRunning != 0 {
		counts.running = clocks.u64()
	}
	n, idAt := uint64(1), 1
	if format&readGroup != 0 {
		n, *c = c.u64(), clocks
	} else {
		counts.stride, idAt = counts.stride+times, idAt+times
	}
	if format&readID != 0 {
		counts.idAt = idAt
	}
	counts.entries = c.words(n, uint64(counts.stride))
	return counts
}

// Len is the number of events that were read.
func (c *Counts) Len() int { return c.entries.Len() / c.stride }

// Value is the running total of event i.
func (c *Counts) Value(i int) uint64 { return c.entries.At(i * c.stride) }

// ID is the id of event i, or 0 if ids were not recorded.
func (c *Counts) ID(i int) uint64 {
	if c.idAt == 0 {
		return 0
	}
	return c.entries.At(i*c.stride + c.idAt)
}

// Member returns the event that entry i of a leader's Counts is about, or nil.
func (f *File) Member(leader *Attr, counts *Counts, i int) *Attr {
	switch id := counts.ID(i); {
	case id != 0 && len(f.Attrs) > 1:
		return f.attrByID(id)
	case leader.Index+i < len(f.Attrs):
		return f.Attrs[leader.Index+i]
	}
	return nil
}

// A word of a call chain from FirstMarker up is not an address: it gives the mode of those that follow.
const (
	FirstMarker = 1<<64 - 4095
	// MarkerDeferred is followed by the cookie of a CALLCHAIN_DEFERRED record.
	MarkerDeferred    = 1<<64 - 640
	MarkerUser        = 1<<64 - 512
	markerHypervisor  = 1<<64 - 32
	markerKernel      = 1<<64 - 128
	markerGuestKernel = 1<<64 - 2176
	markerGuestUser   = 1<<64 - 2560
)

// MarkerMode returns the mode that a marker sets.
func MarkerMode(marker uint64) Mode {
	switch marker {
	case markerKernel:
		return ModeKernel
	case MarkerUser, MarkerDeferred:
		return ModeUser
	case markerHypervisor:
		return ModeHypervisor
	case markerGuestKernel:
		return ModeGuestKernel
	case markerGuestUser:
		return ModeGuestUser
	}
	return ModeUnknown
}
