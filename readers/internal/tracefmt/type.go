package tracefmt

import (
	"slices"
	"strings"

	"tracetui/internal/store"
	"tracetui/readers/internal/tracefmt/printfmt"
)

// labelMemoBits makes room for the combinations of flags that one field takes, or the trace_printk calls of a kernel.
const labelMemoBits = 11

// Type returns a fresh type for the event of that id, whose records start base
// bytes into each payload. The caller may add fields of its own.
func (k *Kernel) Type(id, base int) (*store.Type, bool) {
	f := k.byID[id]
	if f == nil {
		return nil, false
	}
	t := &store.Type{System: f.System, Name: f.Name, Fields: slices.Clone(f.fields)}
	for i := range t.Fields {
		t.Fields[i].Base = base
	}
	t.Prepare = func(t *store.Type) { k.prepare(t, f, base) }
	return t, true
}

// A printer appends the text of a record.
type printer func(dst, record []byte) ([]byte, bool)

func (k *Kernel) prepare(t *store.Type, f *Format, base int) {
	env := k.repairedEnv(f)
	program := printfmt.Compile(f.printFmt, env)
	for i, declared := range f.fields {
		at := slices.IndexFunc(t.Fields, func(own store.Field) bool {
			return own.Name == declared.Name && own.Base == base && own.Offset == declared.Offset
		})
		if at >= 0 {
			t.Fields[at].Offset = env.Fields[i].Offset
			k.label(&t.Fields[at], f, program)
		}
	}
	var print printer
	switch {
	case f.isStack() && f.Field("caller") != nil:
		stack := k.newStackFormat(f)
		t.Trails, print = true, stack.print
		t.Stack = func(dst []store.Frame, payload []byte) []store.Frame {
			return stack.frames(dst, payload[min(base, len(payload)):])
		}
	case f.System == "ftrace" && f.Name == "bprint":
		print = k.printkPrinter(f, env)
	case program != nil:
		print = program.Append
	}
	if t.Print = print; print != nil && base > 0 {
		t.Print = func(dst, payload []byte) ([]byte, bool) { return print(dst, payload[min(base, len(payload)):]) }
	}
}

func (k *Kernel) env(f *Format) *printfmt.Env {
	return &printfmt.Env{
		LongSize: k.LongSize, BigEndian: k.BigEndian, Fields: slices.Clone(f.fields),
		Symbol: func(addr uint64) (string, uint64, bool) { return k.symbol(addr) },
		String: func(addr uint64) (string, bool) {
			text, known := k.strings()[addr]
			return text, known
		},
	}
}

// label makes a numeric field read as the print fmt shows it.
func (k *Kernel) label(field *store.Field, f *Format, program *printfmt.Program) {
	if field.Kind == store.Text || field.Kind == store.Array || program == nil {
		return
	}
	role, name := program.Meaning(field.Name)
	switch {
	case f.System == "lock" && field.Name == "lock_addr":
		field.Label = k.variableLabel()
	case role == printfmt.Named:
		remembered := memoize(labelMemoBits, func(v uint64) string { return name(int64(v)) })
		field.Label = func(v int64) string { return remembered(uint64(v)) }
	case role == printfmt.String:
		field.Label = func(addr int64) string { return strings.TrimSuffix(k.strings()[uint64(addr)], "\n") }
	case role == printfmt.Symbol:
		field.Label = func(addr int64) string {
			name, _, _ := k.symbol(uint64(addr))
			return name
		}
	}
	if role != printfmt.Plain && role != printfmt.Named {
		field.Kind = store.Pointer
	}
}

// variableLabel names static data as "symbol" or "symbol+0x18". Most locks
// lie on the heap and have no name, so only those that do are remembered.
func (k *Kernel) variableLabel() func(int64) string {
	withOffset := memoize(labelMemoBits, func(addr uint64) string {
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

// printkPrinter words a bprint record, whose own print fmt leaves out the arguments.
func (k *Kernel) printkPrinter(f *Format, env *printfmt.Env) printer {
	ip, key, arguments := f.Field("ip"), f.Field("fmt"), f.Field("buf")
	if ip == nil || key == nil || arguments == nil {
		return nil
	}
	compiled := memoize(labelMemoBits, func(addr uint64) *printfmt.Packed {
		if format, known := env.String(addr); known {
			return printfmt.CompilePacked(format, env)
		}
		return nil
	})
	return func(dst, record []byte) ([]byte, bool) {
		caller, hasCaller := ip.Int(record)
		addr, _ := key.Int(record)
		packed, hasArguments := arguments.Bytes(record)
		format := compiled(uint64(addr))
		if !hasCaller || !hasArguments || format == nil {
			return dst, false
		}
		return format.Append(append(k.appendSymbol(dst, uint64(caller)), ": "...), packed)
	}
}
