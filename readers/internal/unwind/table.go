package unwind

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"sort"
)

// A Section is a binary's .eh_frame or .debug_frame. The two differ only in how entries refer to each other.
type Section struct {
	Data []byte
	// Address is where an .eh_frame is loaded.
	Address uint64
	Debug   bool
}

// A Table is the call frame information of one section, indexed by address. It is safe for concurrent use.
type Table struct {
	section   Section
	functions []function // by start
	commons   map[uint64]*common
}

// A function is the range of a frame description entry (FDE), and the offset of that entry.
type function struct {
	start       uint64
	size, entry uint32
}

// A common is a common information entry (CIE): what many functions share.
type common struct {
	codeAlign, dataAlign uint64
	returnColumn         uint64
	encoding             byte
	augmented, signal    bool
	program              cursor
}

// An entry is a CIE or an FDE, with its header read.
type entry struct {
	cursor
	isCommon bool
	commonAt uint64 // of an FDE
}

// NewTable indexes a section. It passes over damaged entries, and stops where they cannot be told apart.
func NewTable(section Section) *Table {
	section.Data = section.Data[:min(len(section.Data), math.MaxInt32)]
	t := &Table{section: section, commons: map[uint64]*common{}}
	for at := 0; at < len(section.Data); {
		e, next := t.entryAt(at)
		if e.isCommon {
			t.commons[uint64(at)] = readCommon(e.cursor)
		} else if shared := t.commons[e.commonAt]; shared != nil {
			start, size := t.readRange(&e.cursor, shared)
			// A linker leaves the entries of functions that it dropped at address 0.
			if !e.bad && start != 0 && size != 0 && size <= math.MaxUint32 {
				t.functions = append(t.functions, function{start, uint32(size), uint32(at)})
			}
		}
		at = next
	}
	slices.SortFunc(t.functions, func(x, y function) int { return cmp.Compare(x.start, y.start) })
	return t
}

func (t *Table) entryAt(at int) (e entry, next int) {
	c := cursor{data: t.section.Data, at: at}
	idSize, length := uint64(4), c.unsigned(4)
	if length == math.MaxUint32 {
		length = c.unsigned(8)
		if t.section.Debug {
			idSize = 8
		}
	}
	body := c.at
	c.take(length)
	e.cursor = cursor{data: c.data[:c.at], at: body, bad: c.bad}
	id := e.signed(idSize)
	if t.section.Debug {
		e.isCommon, e.commonAt = id == math.MaxUint64, id
	} else {
		e.isCommon, e.commonAt = id == 0, uint64(body)-id
	}
	return e, c.at
}

// readCommon returns nil for an entry that is damaged or of an unknown kind.
func readCommon(c cursor) *common {
	version := c.u8()
	augmentation, _, _ := bytes.Cut(c.data[c.at:], []byte{0})
	c.take(uint64(len(augmentation)) + 1)
	if version >= 4 {
		c.take(2) // the sizes of an address and of a segment
	}
	shared := &common{codeAlign: c.uleb(), dataAlign: c.sleb()}
	if version == 1 {
		shared.returnColumn = uint64(c.u8())
	} else {
		shared.returnColumn = c.uleb()
	}
	letters, augmented := bytes.CutPrefix(augmentation, []byte("z"))
	var arguments cursor
	if shared.augmented = augmented; augmented {
		arguments.data = c.block()
	}
	for _, letter := range letters {
		switch letter {
		case 'R':
			shared.encoding = arguments.u8()
		case 'L':
			arguments.u8()
		case 'P':
			arguments.number(arguments.u8())
		case 'S':
			shared.signal = true
		default: // arm64's B and G mean nothing here; with no z, nothing says how long an unknown part is
			c.bad = c.bad || !augmented
		}
	}
	if c.bad || arguments.bad || shared.returnColumn >= columns {
		return nil
	}
	shared.program = c
	return shared
}

func (t *Table) readRange(c *cursor, shared *common) (start, size uint64) {
	return c.pointer(shared.encoding, t.section.Address), c.number(shared.encoding)
}

// Rule returns how to find the caller of the code at an address, or nil if the table does not say.
func (t *Table) Rule(address uint64) *Rule {
	after := sort.Search(len(t.functions), func(i int) bool { return t.functions[i].start > address })
	if after == 0 {
		return nil
	}
	f := t.functions[after-1]
	if address-f.start >= uint64(f.size) {
		return nil
	}
	e, _ := t.entryAt(int(f.entry))
	shared := t.commons[e.commonAt]
	t.readRange(&e.cursor, shared)
	if shared.augmented {
		e.block()
	}
	p := program{common: shared, base: t.section.Address, location: f.start, target: address}
	if !p.run(shared.program) {
		return nil
	}
	p.initial = p.row
	if !p.run(e.cursor) {
		return nil
	}
	return p.rule()
}
