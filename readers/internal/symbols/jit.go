package symbols

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// IsAnonymous reports whether a mapping of this name has no file, so that code in it was generated.
func IsAnonymous(name string) bool {
	prefixes := []string{"//anon", "/dev/zero", "/anon_hugepage", "[heap]", "[stack", "/SYSV", "[anon:", "/memfd:"}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// JIT returns the code that a process generated, as its runtime listed it in /tmp/perf-PID.map.
func (m *Machine) JIT(pid int32) *Object {
	name := fmt.Sprintf("perf-%d.map", pid)
	code := newObject(name, func() (lookup, problem) {
		if m.SymFS == "" && m.Host != "" && !m.isThis() {
			return nil, noJITMap
		}
		text, err := readRegular(under(cmp.Or(m.SymFS, "/"), "/tmp/"+name))
		if err != nil && len(m.folder().named(name)) == 1 {
			text, err = readRegular(m.folder().named(name)[0])
		}
		if err != nil {
			return nil, noJITMap
		}
		return newTable(parseJITMap(string(text))).lookup, ""
	})
	code.between = notInJITMap
	return code
}

// parseJITMap lists the latest code first, since addresses are used again.
func parseJITMap(text string) (symbols []Symbol) {
	hex := func(s string) (uint64, error) { return strconv.ParseUint(strings.TrimPrefix(s, "0x"), 16, 64) }
	for line := range strings.Lines(text) {
		start, rest, _ := strings.Cut(line, " ")
		length, name, _ := strings.Cut(rest, " ")
		address, addressErr := hex(start)
		size, sizeErr := hex(length)
		if name = strings.TrimSpace(name); addressErr == nil && sizeErr == nil && name != "" {
			symbols = append(symbols, Symbol{address, size, name})
		}
	}
	slices.Reverse(symbols)
	return symbols
}
