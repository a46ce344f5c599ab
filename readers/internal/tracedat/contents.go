package tracedat

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"

	"tracetui/internal/store"
	"tracetui/readers/internal/source"
	"tracetui/readers/internal/tracefmt"
)

// Contents is what a trace.dat holds. It comes from a file or from the kernel, and can be written or loaded.
type Contents struct {
	Kernel *tracefmt.Kernel
	// Blocks has all but the names.
	Blocks  Blocks
	Options []Option
	Names   map[int32]string
	System  *store.System // may be nil
	CPUs    int
	Buffers []Buffer
}

// Blocks holds metadata as it is stored.
type Blocks map[tracefmt.Block][]byte

// A Buffer is one ftrace instance. The top one has no name.
type Buffer struct {
	Name, Clock string
	PageSize    int
	CPUs        []CPU
}

// A CPU gives its records in their order.
type CPU struct {
	Number  int
	Records func(add func(Record)) error
}

// An Option is an entry in a file's list of them.
type Option struct {
	id   option
	data []byte
}

// MachineOptions names the machine, as "Linux host release architecture", and its clock.
func MachineOptions(uname, clock string) []Option {
	return []Option{{optionUname, []byte(uname + "\x00")}, {optionTraceClock, []byte("[" + clock + "]\n\x00")}}
}

// StatsOption holds the text of a CPU's stats file.
func StatsOption(buffer string, cpu int, stats string) Option {
	text := fmt.Sprintf("CPU: %d\n%s\x00", cpu, stats)
	if buffer != "" {
		text = "\nBuffer: " + buffer + "\n\n" + text
	}
	return Option{optionCPUStat, []byte(text)}
}

// pack hands on a CPU's records as pages.
func (c *Contents) pack(buf Buffer, cpu CPU, emit func(page []byte)) error {
	packer := NewPacker(c.Kernel, buf.PageSize, emit)
	defer packer.Flush()
	return cpu.Records(packer.Add)
}

// Load gives b what it would get from the written file. It spares the compression and the
// parsing of metadata, as a flight recorder does this all the time. It overwrites pages.
func (c *Contents) Load(b *store.Builder, pages *bytes.Buffer) error {
	f := &file{b: b, kernel: c.Kernel, start: tracefmt.CursorOver(nil, c.Kernel.Order())}
	for _, o := range c.Options {
		f.applyOption(o.id, o.data)
	}
	pages.Reset()
	for _, part := range c.Buffers {
		buf := &buffer{name: part.Name, clock: part.Clock, pageSize: part.PageSize, kernel: c.Kernel}
		f.buffers = append(f.buffers, buf)
		for _, cpu := range part.CPUs {
			start := pages.Len()
			if err := c.pack(part, cpu, func(page []byte) { pages.Write(page) }); err != nil {
				return err
			}
			if err := f.addCPU(buf, cpu.Number, uint64(start), uint64(pages.Len()-start)); err != nil {
				return err
			}
		}
	}
	f.source = source.File{ReaderAt: bytes.NewReader(pages.Bytes()), Size: int64(pages.Len())}
	if err := f.describe(); err != nil {
		return err
	}
	b.SetSystem(c.System)
	b.Info.CPUs, b.Info.CachedNames = c.CPUs, maps.All(c.Names)
	return f.readEvents()
}

// An Encoder appends values in the byte order of a file. Each method is the inverse of a Cursor's.
type Encoder struct {
	Order binary.AppendByteOrder
	Bytes []byte
}

// U16 appends two bytes.
func (e Encoder) U16(n uint16) Encoder { return Encoder{e.Order, e.Order.AppendUint16(e.Bytes, n)} }

// U32 appends four bytes.
func (e Encoder) U32(n int) Encoder {
	return Encoder{e.Order, e.Order.AppendUint32(e.Bytes, uint32(n))}
}

// U64 appends eight bytes.
func (e Encoder) U64(n int64) Encoder {
	return Encoder{e.Order, e.Order.AppendUint64(e.Bytes, uint64(n))}
}

// Raw appends bytes as they are.
func (e Encoder) Raw(b []byte) Encoder { return Encoder{e.Order, append(e.Bytes, b...)} }

// Name appends a string and a NUL.
func (e Encoder) Name(s string) Encoder { return e.Raw([]byte(s + "\x00")) }

// Blob32 appends a 32-bit size and the bytes.
func (e Encoder) Blob32(b []byte) Encoder { return e.U32(len(b)).Raw(b) }

// Blob64 appends a 64-bit size and the bytes.
func (e Encoder) Blob64(b []byte) Encoder { return e.U64(int64(len(b))).Raw(b) }
