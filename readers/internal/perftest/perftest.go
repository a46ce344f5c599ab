// Package perftest writes small perf.data files for tests, in either byte
// order. It shares no code with the reader, so that each checks the other.
package perftest

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math/bits"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// Bits of sample_type.
const (
	IP = 1 << iota
	TID
	Time
	Addr
	Read
	Callchain
	ID
	CPU
	Period
	StreamID
	Raw
	BranchStack
	RegsUser
	StackUser
	Weight
	DataSrc
	Identifier
	Transaction
	RegsIntr
	PhysAddr
	Aux
	Cgroup
	DataPageSize
	CodePageSize
	WeightStruct

	// Basic is the fields that Sample and Side write.
	Basic = Identifier | IP | TID | Time | CPU
)

// Flags of an attr.
const (
	Inherit     = 1 << 1
	SampleIDAll = 1 << 18
)

// The modes in a record's misc, and their markers in a call chain.
const (
	Kernel       = 1
	User         = 2
	KernelMarker = 1<<64 - 128
	UserMarker   = 1<<64 - 512
)

// An Attr is an event.
type Attr struct {
	Type                                          uint32
	Config, Period, SampleType, ReadFormat, Flags uint64
	BranchType, UserRegs, IntrRegs                uint64
	IDs                                           []uint64
}

// CPUClock is an event with id 1 and a period of 1000, whose samples have the Basic fields and those given.
func CPUClock(fields uint64) Attr {
	return Attr{Type: 1, Period: 1000, SampleType: Basic | fields, Flags: SampleIDAll, IDs: []uint64{1}}
}

// A File is a recording in the making.
type File struct {
	BigEndian bool
	Magic     string // that of the byte order, unless set
	AttrSize  int    // 136, unless set
	Attrs     []Attr
	Features  map[int][]byte
	Data      []byte
}

// BothOrders runs a test on an empty file of each byte order.
func BothOrders(t *testing.T, test func(*testing.T, *File)) {
	t.Run("little-endian", func(t *testing.T) { test(t, &File{}) })
	t.Run("big-endian", func(t *testing.T) { test(t, &File{BigEndian: true}) })
}

func (f *File) order() binary.AppendByteOrder {
	if f.BigEndian {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func encode[N uint16 | uint32 | uint64](add func([]byte, N) []byte, values []N) (b []byte) {
	for _, v := range values {
		b = add(b, v)
	}
	return b
}

// U16 encodes numbers.
func (f *File) U16(values ...uint16) []byte { return encode(f.order().AppendUint16, values) }

// U32 encodes numbers.
func (f *File) U32(values ...uint32) []byte { return encode(f.order().AppendUint32, values) }

// U64 encodes numbers.
func (f *File) U64(values ...uint64) []byte { return encode(f.order().AppendUint64, values) }

// Text ends a string with a NUL and pads it to eight bytes.
func Text(s string) []byte { return append([]byte(s), make([]byte, 8-len(s)%8)...) }

// Counted is Text after its length, as features have it.
func (f *File) Counted(s string) []byte { return append(f.U32(uint32(len(Text(s)))), Text(s)...) }

// Record adds a record.
func (f *File) Record(kind uint32, misc uint16, parts ...[]byte) {
	body := slices.Concat(parts...)
	f.Data = append(f.Data, slices.Concat(f.U32(kind), f.U16(misc, uint16(8+len(body))), body)...)
}

// At is where a record is written. Each thread is a process of its own, and the id is 1 unless set.
type At struct {
	Time, ID uint64
	TID, CPU uint32
}

// Sample adds a sample: the Basic fields, then the rest.
func (f *File) Sample(at At, mode uint16, ip uint64, rest ...[]byte) {
	f.Record(9, mode, f.U64(max(at.ID, 1), ip), f.U32(at.TID, at.TID), f.U64(at.Time), f.U32(at.CPU, 0), slices.Concat(rest...))
}

// Side adds another of the kernel's records, with the trailer of the Basic fields.
func (f *File) Side(kind uint32, misc uint16, at At, parts ...[]byte) {
	f.Record(kind, misc, slices.Concat(parts...), f.U32(at.TID, at.TID), f.U64(at.Time), f.U32(at.CPU, 0), f.U64(max(at.ID, 1)))
}

// Comm names a thread.
func (f *File) Comm(at At, name string) { f.Side(3, 0, at, f.U32(at.TID, at.TID), Text(name)) }

// Fork starts a process.
func (f *File) Fork(at At, misc uint16, child uint32) {
	f.Side(7, misc, at, f.U32(child, at.TID, child, at.TID), f.U64(at.Time))
}

// Mmap maps code.
func (f *File) Mmap(at At, mode uint16, start, size, offset uint64, path string) {
	f.Side(1, mode, at, f.U32(at.TID, at.TID), f.U64(start, size, offset), Text(path))
}

// Zstd returns the records as perf compresses them: in one frame that is flushed and never closed.
func (f *File) Zstd(t testing.TB, flushEvery int) []byte {
	t.Helper()
	var stream bytes.Buffer
	encoder, err := zstd.NewWriter(&stream, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<17))
	if err != nil {
		t.Fatal(err)
	}
	for piece := range slices.Chunk(f.Data, flushEvery) {
		if _, err := encoder.Write(piece); err != nil {
			t.Fatal(err)
		}
		if err := encoder.Flush(); err != nil {
			t.Fatal(err)
		}
	}
	return stream.Bytes()
}

// Compress replaces the records by compressed ones of the given type, cutting both the records and the zstd blocks anywhere.
func (f *File) Compress(t testing.TB, kind uint32, flushEvery, recordSize int) {
	t.Helper()
	stream := f.Zstd(t, flushEvery)
	f.Data = nil
	for chunk := range slices.Chunk(stream, recordSize) {
		if kind == 81 {
			f.Record(kind, 0, chunk)
		} else {
			f.Record(kind, 0, f.U64(uint64(len(chunk))), chunk, make([]byte, -len(chunk)&7))
		}
	}
}

func (f *File) attr(a Attr) []byte {
	size := f.AttrSize
	if size == 0 {
		size = 136
	}
	if f.BigEndian {
		a.Flags = bits.Reverse64(a.Flags)
	}
	return slices.Concat(f.U32(a.Type, uint32(size)),
		f.U64(a.Config, a.Period, a.SampleType, a.ReadFormat, a.Flags, 0, 0, 0, a.BranchType, a.UserRegs, 0, a.IntrRegs), make([]byte, size))[:size]
}

func (f *File) magic() []byte {
	if f.Magic != "" {
		return []byte(f.Magic)
	}
	return f.U64(binary.LittleEndian.Uint64([]byte("PERFILE2")))
}

// Bytes returns the recording in file mode.
func (f *File) Bytes() []byte {
	const headerSize = 104
	var ids, attrs, table, features []byte
	for _, a := range f.Attrs {
		attrs = slices.Concat(attrs, f.attr(a), f.U64(uint64(headerSize+len(ids)), uint64(8*len(a.IDs))))
		ids = append(ids, f.U64(a.IDs...)...)
	}
	dataAt := headerSize + len(ids) + len(attrs)
	var bitmap [4]uint64
	for _, bit := range slices.Sorted(maps.Keys(f.Features)) {
		bitmap[bit/64] |= 1 << (bit % 64)
		table = append(table, f.U64(uint64(dataAt+len(f.Data)+16*len(f.Features)+len(features)), uint64(len(f.Features[bit])))...)
		features = append(features, f.Features[bit]...)
	}
	header := f.U64(headerSize, uint64(len(attrs)/len(f.Attrs)), uint64(headerSize+len(ids)), uint64(len(attrs)), uint64(dataAt), uint64(len(f.Data)), 0, 0)
	return slices.Concat(f.magic(), header, f.U64(bitmap[:]...), ids, attrs, f.Data, table, features)
}

// Pipe returns the recording in pipe mode.
func (f *File) Pipe() []byte {
	head := &File{BigEndian: f.BigEndian}
	for _, a := range f.Attrs {
		head.Record(64, 0, f.attr(a), f.U64(a.IDs...))
	}
	for _, bit := range slices.Sorted(maps.Keys(f.Features)) {
		if data := f.Features[bit]; bit == 1 {
			head.Record(66, 0, f.U32(uint32(len(data))))
			head.Data = append(head.Data, data...)
		} else {
			head.Record(80, 0, f.U64(uint64(bit)), data)
		}
	}
	return slices.Concat(f.magic(), f.U64(16), head.Data, f.Data)
}

// TracingData returns feature 1 for one tracepoint, test:tick with id 7. It has common_pid at 4 and a 32-bit period at 8.
func (f *File) TracingData() []byte {
	const format = "name: tick\nID: 7\nformat:\n" +
		"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n" +
		"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n" +
		"\tfield:int period;\toffset:8;\tsize:4;\tsigned:1;\n\n" +
		"print fmt: \"every %d\", REC->period\n"
	big := byte(0)
	if f.BigEndian {
		big = 1
	}
	return slices.Concat([]byte("\x17\x08\x44tracing0.6\x00"), []byte{big, 8}, f.U32(4096),
		[]byte("header_page\x00"), f.U64(0), []byte("header_event\x00"), f.U64(0), f.U32(0, 1),
		[]byte("test\x00"), f.U32(1), f.U64(uint64(len(format))), []byte(format), f.U32(0, 0), f.U64(0))
}

// Tick is the raw part of a sample of test:tick.
func (f *File) Tick(pid, period uint32) []byte {
	return slices.Concat(f.U32(12), f.U16(7, 0), f.U32(pid, period))
}
