// Package tracefmt reads what a kernel says of its trace events: the metadata
// blocks that trace.dat and perf.data share, and the format description of each
// event. It turns them into store types that decode and word their records.
package tracefmt

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"tracetui/readers/internal/kallsyms"
)

// Magic starts a trace.dat, and perf's tracing data.
const Magic = "\x17\x08\x44tracing"

const (
	// MaxFormatText bounds all format descriptions together. Those of a distribution's kernel have some 3 MB.
	MaxFormatText = 32 << 20
	// maxEntries bounds the thread names and the printk formats. Kernels keep some thousands.
	maxEntries = 1 << 20
)

// A Kernel is the metadata of one recording.
type Kernel struct {
	Version   string // of the container: "6" or "7", and "0.5" or "0.6" from perf
	BigEndian bool
	LongSize  int // the kernel's, once the headers are read
	// UserLongSize is that of the program that made the recording.
	UserLongSize int
	PageSize     int
	// Formats lists the events in the file's order, each id once.
	Formats []*Format
	// Unreadable counts the format descriptions that were passed over.
	Unreadable int

	cmdlines    string
	byID        map[int]*Format
	formatText  int
	prehistoric bool
	constant    func(addr uint64) (string, bool) // finds a printk format
	symbol      Lookup
	variable    Lookup                 // among the static data alone
	isCode      func(addr uint64) bool // nil where code cannot be told from data
	table       func() *kallsyms.Table
	quirks      *quirks
	userObject  func(pid int32, addr uint64) (object string, offset uint64, ok bool)
}

// A Block is one part of the metadata. Its value is its section id in a version 7 trace.dat.
type Block uint16

// The blocks, in the order of a file that has them one after another.
const (
	Headers Block = 16 + iota
	FtraceFormats
	EventFormats
	Kallsyms
	PrintkFormats
	Cmdlines
)

func (b Block) String() string {
	return [...]string{"page header", "ftrace formats", "event formats", "kernel symbols", "printk formats", "thread names"}[b-Headers]
}

// ParseTracingData reads the tracing data of a perf.data. On damage it returns
// an error, and with it the Kernel as far as it was read, if that has any formats.
func ParseTracingData(data []byte) (*Kernel, error) {
	c := CursorOver(data, binary.LittleEndian)
	k, err := ReadPreamble(c)
	if err != nil {
		return nil, err
	}
	if err = k.ReadBlocks(c); err != nil && len(k.Formats) == 0 {
		return nil, err
	}
	return k, err
}

// ReadPreamble reads from the magic to the page size, and gives c the file's byte order.
func ReadPreamble(c *Cursor) (*Kernel, error) {
	if magic := c.Bytes(uint64(len(Magic))); c.Err() == nil && string(magic) != Magic {
		return nil, errors.New("the tracing data does not start with its magic number")
	}
	k := &Kernel{Version: c.Name(), BigEndian: c.U8() != 0, LongSize: int(c.U8()), byID: map[int]*Format{}, quirks: new(quirks)}
	c.Order = k.Order()
	k.PageSize = int(int32(c.U32()))
	if c.Err() != nil {
		return nil, fmt.Errorf("header: %w", c.Err())
	}
	if k.LongSize != 4 {
		k.LongSize = 8
	}
	k.UserLongSize = k.LongSize
	k.setPrintkFormats(nil)
	k.SetKallsyms(func() []byte { return nil })
	return k, nil
}

// Native reads the blocks of the kernel that this program runs on.
func Native(pageSize int, blocks map[Block][]byte) (*Kernel, error) {
	bigEndian := binary.NativeEndian.AppendUint16(nil, 1)[1]
	preamble := binary.NativeEndian.AppendUint32(append([]byte(Magic+"7\x00"), bigEndian, strconv.IntSize/8), uint32(pageSize))
	k, err := ReadPreamble(CursorOver(preamble, binary.NativeEndian))
	for block := Headers; block < Cmdlines && err == nil; block++ {
		err = k.ReadBlock(block, CursorOver(blocks[block], k.Order()))
	}
	return k, err
}

// Order is the byte order of the recorded machine.
func (k *Kernel) Order() binary.ByteOrder {
	if k.BigEndian {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

// Prehistoric reports a kernel from before 2.6.31, whose ring buffer has another layout.
func (k *Kernel) Prehistoric() bool { return k.prehistoric }

// ReadBlocks reads all blocks, where they follow one another.
func (k *Kernel) ReadBlocks(c *Cursor) error {
	last := Cmdlines
	if k.Version == "0.5" {
		last = PrintkFormats
	}
	for block := Headers; block <= last; block++ {
		if err := k.ReadBlock(block, c); err != nil {
			return err
		}
	}
	return nil
}

// ReadBlock reads one block. What precedes damage is kept.
func (k *Kernel) ReadBlock(block Block, c *Cursor) error {
	switch block {
	case Headers:
		k.readHeaders(c)
	case FtraceFormats:
		k.readFormats("ftrace", c)
	case EventFormats:
		for n := c.U32(); n > 0 && c.Err() == nil; n-- {
			k.readFormats(c.Name(), c)
		}
	case Kallsyms:
		if text := c.Blob32(); len(text) > 0 {
			k.SetKallsyms(func() []byte { return text })
		}
	case PrintkFormats:
		k.setPrintkFormats(c.Blob32())
	case Cmdlines:
		k.cmdlines = string(c.Blob64())
	}
	if c.Err() != nil {
		return fmt.Errorf("%s: %w", block, c.Err())
	}
	return nil
}

func (k *Kernel) readHeaders(c *Cursor) {
	pageTag, page, eventTag := c.Name(), c.Blob64(), c.Name()
	c.Blob64()
	if pageTag != "header_page" || eventTag != "header_event" {
		c.fail(errors.New("header_page and header_event are not where they belong"))
	}
	k.prehistoric = c.Err() == nil && len(page) == 0
	for line := range strings.Lines(string(page)) {
		if d, ok := parseDeclaration(line); ok && d.name == "commit" && (d.size == 4 || d.size == 8) {
			k.LongSize = d.size
		}
	}
}

func (k *Kernel) readFormats(system string, c *Cursor) {
	for n := c.U32(); n > 0; n-- {
		text := c.Blob64()
		if c.Err() != nil {
			return
		}
		if k.formatText = min(k.formatText+len(text), MaxFormatText); k.formatText == MaxFormatText {
			k.Unreadable++
		} else if f, ok := k.parseFormat(system, string(text)); !ok {
			k.Unreadable++
		} else if k.byID[f.ID] == nil {
			k.Formats, k.byID[f.ID] = append(k.Formats, f), f
		}
	}
}

// CachedNames yields the pids and names in saved_cmdlines, the kernel's cache of them at the end of the recording.
func (k *Kernel) CachedNames() iter.Seq2[int32, string] {
	text := k.cmdlines
	return func(yield func(int32, string) bool) {
		entries := 0
		for line := range strings.SplitSeq(text, "\n") {
			number, name, _ := strings.Cut(line, " ")
			pid, err := strconv.ParseInt(number, 10, 32)
			if err != nil || pid <= 0 || name == "" || name == "<...>" {
				continue
			}
			entries++
			if entries > maxEntries || !yield(int32(pid), name) {
				return
			}
		}
	}
}
