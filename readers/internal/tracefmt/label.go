package tracefmt

import (
	"slices"
	"strings"

	"tracetui/internal/store"
	"tracetui/readers/internal/tracefmt/printfmt"
)

// label makes a numeric field read as the print fmt shows it, and an address in the kernel's code as its function.
func (k *Kernel) label(field *store.Field, f *Format, program *printfmt.Program) {
	if field.Kind == store.Text || field.Kind == store.Array {
		return
	}
	role, name := printfmt.Plain, func(int64) string { return "" }
	if program != nil {
		role, name = program.Meaning(field.Name)
	}
	// Only the better wording makes these pointers. Their kind stays the one that the file declares.
	isProbeAddress := strings.HasPrefix(field.Name, "__probe_")
	if role != printfmt.Plain && role != printfmt.Named && !isProbeAddress {
		field.Kind = store.Pointer
	}
	switch {
	case f.System == "lock" && field.Name == "lock_addr":
		field.Label = k.variableLabel()
	case role == printfmt.Named:
		remembered := memoize(func(v uint64) string { return name(int64(v)) })
		field.Label = func(v int64) string { return remembered(uint64(v)) }
	case role == printfmt.String:
		field.Label = k.constantLabel
	case isProbeAddress:
		field.Label = func(addr int64) string { return string(k.appendSymbol(nil, uint64(addr))) }
	case role == printfmt.Symbol:
		field.Label = k.symbolLabel
	case f.heldCode(field.Name), field.Size == k.LongSize && field.Kind != store.Int && f.callsItCode(field.Name):
		field.Label = k.codeLabel
	}
}

// codeNames are what events call an address in the code. Some print it in hex, and some not at all.
var codeNames = []string{"ip", "pc", "call_site", "callsite", "caller", "retaddr", "return_address", "function", "func", "fn", "callback", "__probe_func"}

func (f *Format) callsItCode(name string) bool {
	// KVM tells of its guests' addresses, which the host's symbols would name wrongly.
	if strings.HasPrefix(f.System, "kvm") {
		return false
	}
	return slices.Contains(codeNames, name) || strings.HasSuffix(name, "_ip") || strings.HasSuffix(name, "_pc")
}

// findCode notes which arguments of a probe hold an address in the kernel's code. Nothing in their format tells.
func (k *Kernel) findCode(f *Format, record []byte) {
	const leastAddress = 1 << 16
	for i := range min(len(f.fields), 64) {
		field := &f.fields[i]
		if field.Size != k.LongSize || field.Kind != store.Uint || f.codeFields.Load()>>i&1 != 0 || f.callsItCode(field.Name) {
			continue
		}
		if addr, _ := field.Int(record); uint64(addr) >= leastAddress && k.isCode(uint64(addr)) {
			f.codeFields.Or(1 << i)
		}
	}
}

func (f *Format) heldCode(name string) bool {
	i := slices.IndexFunc(f.fields, func(field store.Field) bool { return field.Name == name })
	return i >= 0 && f.codeFields.Load()>>i&1 != 0
}

func (k *Kernel) constantLabel(addr int64) string {
	text, _ := k.constant(uint64(addr))
	return strings.TrimSuffix(text, "\n")
}

func (k *Kernel) symbolLabel(addr int64) string {
	name, _, _ := k.symbol(uint64(addr))
	return name
}

// codeLabel leaves the other values of a field as numbers.
func (k *Kernel) codeLabel(addr int64) string {
	if k.isCode != nil && !k.isCode(uint64(addr)) {
		return ""
	}
	return k.symbolLabel(addr)
}

// variableLabel names static data as "symbol" or "symbol+0x18". Most locks
// lie on the heap and have no name, so only those that do are remembered.
func (k *Kernel) variableLabel() func(int64) string {
	withOffset := memoize(func(addr uint64) string {
		name, offset, _ := k.variable(addr)
		return string(appendHex([]byte(name+"+"), offset))
	})
	return func(addr int64) string {
		name, offset, ok := k.variable(uint64(addr))
		if ok && offset != 0 {
			return withOffset(uint64(addr))
		}
		return name
	}
}
