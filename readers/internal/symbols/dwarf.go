package symbols

import (
	"cmp"
	"debug/dwarf"
	"slices"
	"sort"
	"sync"
)

// debugInfo reads source lines and inlined calls from DWARF, one compilation unit at a time as its code is asked for.
// Damage ends a unit, or the list of them, where it is.
type debugInfo struct {
	mu      sync.Mutex
	data    *dwarfFile
	shared  supplement
	symbols *table
	units   spans[*unit]
	names   map[reference]string
}

type unit struct {
	entry     *dwarf.Entry
	read      bool
	rows      spans[row]
	functions spans[*scope]
}

type row struct {
	file *dwarf.LineFile
	line int
}

// A scope is a function, or a call that was inlined into one.
type scope struct {
	origin reference
	call   row
	inner  spans[*scope]
}

// A reference is the place of an entry.
type reference struct {
	offset dwarf.Offset
	shared bool // it is in the supplement
}

// spans is values by ranges of addresses, which do not overlap.
type spans[V any] []span[V]

type span[V any] struct {
	from, to uint64
	value    V
}

// add drops a range at address 0, where a linker leaves the code that it discarded.
func (s *spans[V]) add(from, to uint64, value V) {
	if from != 0 && from < to {
		*s = append(*s, span[V]{from, to, value})
	}
}

func (s spans[V]) sort() {
	slices.SortStableFunc(s, func(x, y span[V]) int { return cmp.Compare(x.from, y.from) })
}

func (s spans[V]) find(address uint64) (value V, ok bool) {
	after := sort.Search(len(s), func(i int) bool { return s[i].from > address })
	if after == 0 || address >= s[after-1].to {
		return value, false
	}
	return s[after-1].value, true
}

func newDebugInfo(data *dwarfFile, shared supplement, symbols *table) *debugInfo {
	d := &debugInfo{data: data, shared: shared, symbols: symbols, names: map[reference]string{}}
	unlessDamaged(d.listUnits)
	d.units.sort()
	return d
}

// unlessDamaged runs a reader. Package dwarf is documented to panic on some malformed files.
func unlessDamaged(read func()) {
	defer func() { _ = recover() }()
	read()
}

func (d *debugInfo) listUnits() {
	for entries := d.data.Reader(); ; entries.SkipChildren() {
		entry, _ := entries.Next()
		if entry == nil {
			return
		}
		u := &unit{entry: entry}
		for _, r := range d.ranges(entry) {
			d.units.add(r[0], r[1], u)
		}
	}
}

func (d *debugInfo) ranges(entry *dwarf.Entry) [][2]uint64 {
	ranges, _ := d.data.Ranges(entry)
	return ranges
}

func (d *debugInfo) lines(address uint64) (lines []Line) {
	d.mu.Lock()
	defer d.mu.Unlock()
	u, ok := d.units.find(address)
	if !ok {
		return nil
	}
	if !u.read {
		u.read = true
		unlessDamaged(func() { d.readUnit(u) })
	}
	// Going inwards, each call gives the line in the function around it, and the line table gives the last.
	inlined := ""
	for s, ok := u.functions.find(address); ok; {
		if s, ok = s.inner.find(address); ok {
			lines = append(lines, s.call.in(inlined))
			inlined = d.name(s.origin)
		}
	}
	here, _ := u.rows.find(address)
	lines = append(lines, here.in(inlined))
	slices.Reverse(lines)
	return lines
}

func (r row) in(inlined string) Line {
	if r.file == nil {
		return Line{Inlined: inlined}
	}
	return Line{inlined, r.file.Name, r.line}
}

func (d *debugInfo) readUnit(u *unit) {
	files := d.readRows(u)
	entries := d.data.Reader()
	entries.Seek(u.entry.Offset)
	if entry, _ := entries.Next(); entry != nil && entry.Children {
		d.readScopes(u, entries, files)
	}
}

// readRows reads the line table, and returns its files.
func (d *debugInfo) readRows(u *unit) []*dwarf.LineFile {
	table := d.data.lineReader(u.entry)
	if table == nil {
		return nil
	}
	var entry dwarf.LineEntry
	previous, discarded := dwarf.LineEntry{EndSequence: true}, false
	for table.Next(&entry) == nil {
		if previous.EndSequence {
			discarded = entry.Address == 0
		} else if !discarded {
			u.rows.add(previous.Address, entry.Address, row{previous.File, previous.Line})
		}
		previous = entry
	}
	u.rows.sort()
	return table.Files()
}

// readScopes reads the functions of a unit, and the calls inside them.
func (d *debugInfo) readScopes(u *unit, entries *dwarf.Reader, files []*dwarf.LineFile) {
	var all []*scope
	// open has the innermost scope at each depth of entries, or nil outside functions.
	for open := []*scope{nil}; len(open) > 0; {
		entry, _ := entries.Next()
		if entry == nil {
			break
		}
		current := open[len(open)-1]
		switch {
		case entry.Tag == 0:
			open = open[:len(open)-1]
		case entry.Tag == dwarf.TagSubprogram:
			current = d.addScope(&u.functions, entry, files)
			all = append(all, current)
		case entry.Tag == dwarf.TagInlinedSubroutine && current != nil:
			current = d.addScope(&current.inner, entry, files)
			all = append(all, current)
		}
		if entry.Children {
			open = append(open, current)
		}
	}
	u.functions.sort()
	for _, s := range all {
		s.inner.sort()
	}
}

func (d *debugInfo) addScope(to *spans[*scope], entry *dwarf.Entry, files []*dwarf.LineFile) *scope {
	s := &scope{origin: reference{offset: entry.Offset}}
	file, _ := entry.Val(dwarf.AttrCallFile).(int64)
	line, hasLine := entry.Val(dwarf.AttrCallLine).(int64)
	if hasLine && file >= 0 && file < int64(len(files)) {
		s.call = row{files[file], int(line)}
	}
	for _, r := range d.ranges(entry) {
		to.add(r[0], r[1], s)
	}
	return s
}

// name returns that of an inlined function, as the symbol of a copy that was not inlined would have it.
func (d *debugInfo) name(at reference) string {
	name, known := d.names[at]
	if !known {
		unlessDamaged(func() { name = d.symbols.show(d.findName(at)) })
		name = cmp.Or(name, "[inlined]")
		d.names[at] = name
	}
	return name
}

// findName follows an entry to its declaration, and prefers the linker's name, which is qualified.
func (d *debugInfo) findName(at reference) (plain string) {
	const mostLinks, olderLinkageName = 8, 0x2007
	for range mostLinks {
		entry := d.entryAt(at)
		if entry == nil {
			break
		}
		if linkage := cmp.Or(d.text(entry, dwarf.AttrLinkageName), d.text(entry, olderLinkageName)); linkage != "" {
			return linkage
		}
		plain = cmp.Or(plain, d.text(entry, dwarf.AttrName))
		link := cmp.Or(entry.AttrField(dwarf.AttrAbstractOrigin), entry.AttrField(dwarf.AttrSpecification))
		if link == nil {
			break
		}
		switch offset := link.Val.(type) {
		case dwarf.Offset:
			at.offset = offset
		case int64:
			at = reference{dwarf.Offset(offset), true}
		}
	}
	return plain
}

func (d *debugInfo) entryAt(at reference) *dwarf.Entry {
	data := d.data
	if at.shared {
		data = d.shared.entries
	}
	if data == nil {
		return nil
	}
	entries := data.Reader()
	entries.Seek(at.offset)
	entry, _ := entries.Next()
	return entry
}

func (d *debugInfo) text(entry *dwarf.Entry, attr dwarf.Attr) string {
	switch value := entry.Val(attr).(type) {
	case string:
		return value
	case int64:
		return d.shared.text(value)
	}
	return ""
}
