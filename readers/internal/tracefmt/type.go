package tracefmt

import (
	"slices"

	"tracetui/internal/store"
	"tracetui/readers/internal/tracefmt/printfmt"
)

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
	program := printfmt.Compile(f.wording(), env)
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
		String: func(addr uint64) (string, bool) { return k.constant(addr) },
	}
}

// printkPrinter words a bprint record, whose own print fmt leaves out the arguments.
func (k *Kernel) printkPrinter(f *Format, env *printfmt.Env) printer {
	ip, key, arguments := f.Field("ip"), f.Field("fmt"), f.Field("buf")
	if ip == nil || key == nil || arguments == nil {
		return nil
	}
	compiled := memoize(func(addr uint64) *printfmt.Packed {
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
