package symbols

import (
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// Limits on a C++ or Rust name. A longer one stays mangled, and the result is cut to 1<<demangledBits bytes.
const (
	maxMangled    = 16 << 10
	demangledBits = 12
)

func isMangled(name string) bool {
	return (strings.HasPrefix(name, "_Z") || strings.HasPrefix(name, "_R")) && len(name) <= maxMangled
}

// show returns a name as people write it, with its parameters if the table has another function of that name.
func (t *table) show(name string) string {
	if !isMangled(name) {
		return name
	}
	shown, known := t.shown.Load(name)
	if !known {
		shown, _ = t.shown.LoadOrStore(name, t.demangle(name))
	}
	return shown.(string)
}

func (t *table) demangle(name string) string {
	name, ending := cutEnding(name)
	if t.isOverloaded(name) {
		return withParameters(name) + ending
	}
	return bare(name) + ending
}

// Demangle returns a name as people write it, with no parameters, for a format that has names and no table of them.
func Demangle(name string) string {
	if !isMangled(name) {
		return name
	}
	return bare(name)
}

func bare(name string) string {
	return demangle.Filter(name, demangle.NoParams, demangle.MaxLength(demangledBits))
}

// Signature demangles a name whole. One that is not mangled stays as it is.
func Signature(name string) string {
	if !isMangled(name) {
		return name
	}
	name, ending := cutEnding(name)
	return withParameters(name) + ending
}

// cutEnding splits off a version, or the ending of a stub, which are no part of the mangling.
func cutEnding(name string) (mangled, ending string) {
	mangled, _, _ = strings.Cut(name, "@")
	return mangled, name[len(mangled):]
}

// withParameters leaves out what a template returns, so that overloads start with the name that they share.
func withParameters(name string) string {
	whole := demangle.Filter(name, demangle.NoClones, demangle.MaxLength(demangledBits))
	return whole[max(strings.Index(whole, bare(name)+"("), 0):]
}

// isOverloaded compares a function with its neighbours only, since demangling a large table takes seconds.
// Parts and copies of one function, such as name.cold, are neighbours too, and are passed over.
func (t *table) isOverloaded(name string) bool {
	if !strings.HasPrefix(name, "_Z") {
		return false
	}
	const reach = 4
	all := t.mangled()
	at, _ := slices.BinarySearchFunc(all, name, compareMangled)
	short, long := bare(name), withParameters(name)
	return slices.ContainsFunc(all[max(at-reach, 0):min(at+reach+1, len(all))], func(other string) bool {
		return bare(other) == short && withParameters(other) != long
	})
}

func (t *table) sortMangled() (names []string) {
	for _, s := range t.symbols {
		if strings.HasPrefix(s.Name, "_Z") && isMangled(s.Name) {
			name, _, _ := strings.Cut(s.Name, "@")
			name, _, _ = strings.Cut(name, ".")
			names = append(names, name)
		}
	}
	slices.SortFunc(names, compareMangled)
	return slices.Compact(names)
}

// compareMangled orders by the qualified name, which follows the marks for const, volatile, a reference and static.
func compareMangled(x, y string) int {
	const marks = "_ZNKVROL"
	if order := strings.Compare(strings.TrimLeft(x, marks), strings.TrimLeft(y, marks)); order != 0 {
		return order
	}
	return strings.Compare(x, y)
}
