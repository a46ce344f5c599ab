// Package kallsyms names kernel addresses from the text of /proc/kallsyms.
package kallsyms

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unsafe"
)

// maxOffset is how far past its start a symbol is believed to reach. The table gives no sizes.
const maxOffset = 1 << 20

// maxSymbols bounds a table. A kernel with all its modules has some 400,000.
const maxSymbols = 1 << 22

// A Table is a parsed symbol list. It is safe for concurrent use.
type Table struct {
	symbols []symbol // by address; aliases in the order of the file
}

type symbol struct {
	addr     uint64
	name     string
	code     bool
	variable bool // data of the kernel image, and not code or part of a module
}

// Parse reads lines of the form "address type name [module]", and passes over any others.
// The table shares the text, which must not change afterwards: a copy would take megabytes in one step, perhaps near the limit of memory.
func Parse(text []byte) *Table {
	// No line with a symbol is shorter than "1 t a".
	symbols := make([]symbol, 0, min(bytes.Count(text, []byte("\n"))+1, len(text)/5, maxSymbols))
	for line := range strings.Lines(unsafe.String(unsafe.SliceData(text), len(text))) {
		if s, ok := parseLine(line); ok && len(symbols) < maxSymbols {
			symbols = append(symbols, s)
		}
	}
	byAddress := func(x, y symbol) int { return cmp.Compare(x.addr, y.addr) }
	if !slices.IsSortedFunc(symbols, byAddress) {
		slices.SortStableFunc(symbols, byAddress)
	}
	// Beside a kernel in the upper half, low numbers are offsets of per-CPU variables and not addresses.
	if upper := sort.Search(len(symbols), func(i int) bool { return symbols[i].addr >= 1<<63 }); upper < len(symbols) {
		symbols = symbols[upper:]
	}
	return &Table{symbols}
}

func parseLine(line string) (symbol, bool) {
	hex, rest, _ := strings.Cut(strings.TrimRight(line, "\r\n\x00"), " ")
	addr, err := strconv.ParseUint(hex, 16, 64)
	if err != nil || addr == 0 || len(rest) < 3 || rest[1] != ' ' {
		return symbol{}, false
	}
	kind, name, inModule := rest[0]|0x20, rest[2:], false
	if end := strings.IndexAny(name, "\t "); end >= 0 {
		name, inModule = name[:end], true
	}
	// Absolute symbols are no addresses, and ARM's $a, $d and $x only mark what kind of bytes follow.
	if kind == 'a' || name == "" || name[0] == '$' {
		return symbol{}, false
	}
	code := kind == 't' || kind == 'w'
	return symbol{addr: addr, name: name, code: code, variable: !inModule && !code}, true
}

// Lookup returns the symbol that holds an address, and how far into it the address lies.
func (t *Table) Lookup(addr uint64) (name string, offset uint64, ok bool) {
	s, ok := t.holder(addr)
	if !ok {
		return "", 0, false
	}
	return s.name, addr - s.addr, true
}

// LookupVariable is Lookup among the static data of the kernel image.
func (t *Table) LookupVariable(addr uint64) (name string, offset uint64, ok bool) {
	s, ok := t.holder(addr)
	if !ok || !s.variable {
		return "", 0, false
	}
	return s.name, addr - s.addr, true
}

// IsCode reports whether an address lies in a function.
func (t *Table) IsCode(addr uint64) bool {
	s, ok := t.holder(addr)
	return ok && s.code
}

// Address returns where the symbol of that name starts. It searches the whole table.
func (t *Table) Address(name string) (uint64, bool) {
	for _, s := range t.symbols {
		if s.name == name {
			return s.addr, true
		}
	}
	return 0, false
}

// holder picks the first of several names for one address, as the kernel does.
func (t *Table) holder(addr uint64) (found symbol, ok bool) {
	after := sort.Search(len(t.symbols), func(i int) bool { return t.symbols[i].addr > addr })
	for i := after - 1; i >= 0 && t.symbols[i].addr == t.symbols[after-1].addr; i-- {
		switch s := t.symbols[i]; s.name {
		case "_end":
			return symbol{}, false
		case "_etext", "_einittext", "_edata", "__bss_stop", "__init_end": // these close a section
		default:
			found, ok = s, true
		}
	}
	return found, ok && addr-found.addr < maxOffset
}
