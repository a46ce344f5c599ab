package symbols

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/ianlancetaylor/demangle"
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
	symbols   []Symbol
	demangled sync.Map // from a name to the one shown
}

// newTable keeps, of the symbols that share an address, the first.
func newTable(symbols []Symbol) *table {
	slices.SortStableFunc(symbols, func(x, y Symbol) int { return cmp.Compare(x.Address, y.Address) })
	return &table{symbols: slices.CompactFunc(symbols, func(x, y Symbol) bool { return x.Address == y.Address })}
}

func (t *table) lookup(address uint64) (name string, offset uint64, ok bool) {
	// Assembly code has entry points inside functions, so the nearest symbol may have ended.
	const enclosing = 4
	after := sort.Search(len(t.symbols), func(i int) bool { return t.symbols[i].Address > address })
	for _, s := range slices.Backward(t.symbols[max(after-enclosing, 0):after]) {
		if address-s.Address < s.Size {
			return t.demangle(s.Name), address - s.Address, true
		}
	}
	return "", 0, false
}

// Limits on a C++ or Rust name. A longer one stays mangled, and the result is cut to 1<<demangledBits bytes.
const (
	maxMangled    = 16 << 10
	demangledBits = 12
)

func (t *table) demangle(name string) string {
	if !strings.HasPrefix(name, "_Z") && !strings.HasPrefix(name, "_R") || len(name) > maxMangled {
		return name
	}
	shown, known := t.demangled.Load(name)
	if !known {
		shown, _ = t.demangled.LoadOrStore(name, demangle.Filter(name, demangle.NoParams, demangle.MaxLength(demangledBits)))
	}
	return shown.(string)
}
