package symbols

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"math"
	"path/filepath"
)

// A Line is a place in the source.
type Line struct {
	// Inlined names the function that the line is in, if its code lies inside that of the next Line.
	Inlined string
	File    string // empty if unknown
	Number  int
}

// A sourceReader gives the lines of an address, innermost first.
type sourceReader interface{ lines(address uint64) []Line }

// Lines returns the source line of a place in the object, then the line of each call that was inlined around it.
// It returns nothing if there is no debug information.
func (o *Object) Lines(offset uint64) []Line {
	if o.binary == nil {
		return nil
	}
	address, ok := o.binary.address(offset)
	if !ok || o.binary.source() == nil {
		return nil
	}
	return o.binary.source().lines(address)
}

func (b *executable) readSource() sourceReader {
	holder := b.holder(".debug_info")
	if data := readDWARF(holder); data != nil {
		return newDebugInfo(data, b.readSupplement(holder), b.symbols().table)
	}
	if golang := b.symbols().golang; golang != nil {
		return golang
	}
	return nil
}

// A dwarfFile is the debug information of a file.
type dwarfFile struct {
	*dwarf.Data
	lineTables []byte
	order      binary.ByteOrder
}

// readDWARF reads the sections that tell of lines and functions. It returns nil if there are none, or if they do not fit.
func readDWARF(file *elfFile) (read *dwarfFile) {
	file.read(func(f *elf.File) {
		complete := true
		part := func(name string) []byte {
			s := sectionNamed(f, ".debug_"+name)
			data := contentsWithin(s, math.MaxInt)
			complete = complete && (s == nil || data != nil)
			return data
		}
		lineTables := part("line")
		data, err := dwarf.New(part("abbrev"), nil, nil, part("info"), lineTables, nil, part("ranges"), part("str"))
		if err != nil {
			return
		}
		for _, name := range []string{"addr", "line_str", "str_offsets", "rnglists"} {
			complete = data.AddSection(".debug_"+name, part(name)) == nil && complete
		}
		if complete {
			read = &dwarfFile{data, lineTables, f.ByteOrder}
		}
	})
	return read
}

// lineReader returns nil for a unit with no sound line table.
func (d *dwarfFile) lineReader(unit *dwarf.Entry) *dwarf.LineReader {
	offset, _ := unit.Val(dwarf.AttrStmtList).(int64)
	if uint64(offset) > uint64(len(d.lineTables)) || !isSoundLineTable(d.lineTables[offset:], d.order) {
		return nil
	}
	table, _ := d.LineReader(unit)
	return table
}

// A supplement is the entries and strings that dwz moved out of several debug files into one that they share.
type supplement struct {
	entries *dwarfFile // may be nil
	strings []byte
}

func (b *executable) readSupplement(holder *elfFile) supplement {
	link, _ := holder.section(".gnu_debugaltlink")
	name, id, _ := bytes.Cut(link, []byte{0})
	if !hasID(id) {
		return supplement{}
	}
	paths := append(b.machine.byID(id), b.machine.everywhere(string(name))...)
	paths = append(paths, filepath.Join(filepath.Dir(holder.path), string(name)))
	file, _ := b.machine.findBuild(paths, filepath.Base(string(name)), id, func(f *elfFile) bool { return f.has(".debug_str") })
	text, _ := file.section(".debug_str")
	return supplement{readDWARF(file), text}
}

func (s *supplement) text(offset int64) string {
	if offset < 0 || offset >= int64(len(s.strings)) {
		return ""
	}
	text, _, _ := bytes.Cut(s.strings[offset:], []byte{0})
	return string(text)
}
