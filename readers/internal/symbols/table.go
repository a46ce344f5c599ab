package symbols

import (
	"cmp"
	"slices"
	"sort"
	"sync"
)

// A Symbol is a function, with its name as the linker has it.
type Symbol struct {
	Address, Size uint64
	Name          string
}

// Listed returns an object whose symbols the recording itself holds.
func Listed(name string, symbols []Symbol) *Object {
	return newObject(name, func() (lookup, problem) { return newTable(symbols).lookup, "" })
}

type table struct {
	symbols []Symbol
	shown   sync.Map // from a name to the one shown
	// mangled lists the names of C++ functions, so that those of overloads are neighbours.
	mangled func() []string
}

// newTable keeps, of the symbols that share an address, the first.
func newTable(symbols []Symbol) *table {
	slices.SortStableFunc(symbols, func(x, y Symbol) int { return cmp.Compare(x.Address, y.Address) })
	t := &table{symbols: slices.CompactFunc(symbols, func(x, y Symbol) bool { return x.Address == y.Address })}
	t.mangled = sync.OnceValue(t.sortMangled)
	return t
}

func (t *table) lookup(address uint64) (name string, offset uint64, ok bool) {
	// Assembly code has entry points inside functions, so the nearest symbol may have ended.
	const enclosing = 4
	after := sort.Search(len(t.symbols), func(i int) bool { return t.symbols[i].Address > address })
	for _, s := range slices.Backward(t.symbols[max(after-enclosing, 0):after]) {
		if address-s.Address < s.Size {
			return t.show(s.Name), address - s.Address, true
		}
	}
	return "", 0, false
}

// nameAt returns the linker's name for the function that starts at an address, or "".
func (t *table) nameAt(address uint64) string {
	i, found := slices.BinarySearchFunc(t.symbols, address, func(s Symbol, address uint64) int { return cmp.Compare(s.Address, address) })
	if !found {
		return ""
	}
	return t.symbols[i].Name
}
