package tracefmt

import (
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"tracetui/internal/store"
	"tracetui/readers/internal/tracefmt/printfmt"
)

// A Format is the description of one kind of event.
type Format struct {
	ID           int
	System, Name string

	fields   []store.Field
	printFmt string
	// codeFields has a bit for each field in which Inspect has seen an address in the code.
	codeFields atomic.Uint64
}

// Field returns the field of that name, with no Base, or nil.
func (f *Format) Field(name string) *store.Field { return fieldNamed(f.fields, name) }

func fieldNamed(fields []store.Field, name string) *store.Field {
	if i := slices.IndexFunc(fields, func(f store.Field) bool { return f.Name == name }); i >= 0 {
		return &fields[i]
	}
	return nil
}

func (k *Kernel) parseFormat(system, text string) (*Format, bool) {
	head, printFmt, _ := strings.Cut(text, "\nprint fmt:")
	f := &Format{ID: -1, System: system, printFmt: strings.TrimRight(printFmt, "\x00")}
	f.fields = make([]store.Field, 0, min(strings.Count(head, "\tfield"), maxFields))
	for line := range strings.Lines(head) {
		if d, ok := parseDeclaration(line); ok && len(f.fields) < maxFields {
			f.fields = append(f.fields, k.fieldOf(d))
		} else if name, ok := strings.CutPrefix(line, "name:"); ok {
			f.Name = strings.TrimSpace(name)
		} else if id, ok := strings.CutPrefix(line, "ID:"); ok {
			if n, err := strconv.ParseUint(strings.TrimSpace(id), 10, 16); err == nil {
				f.ID = int(n)
			}
		}
	}
	// A kernel stack is declared with eight frames, or none, however many it has.
	if caller := f.Field("caller"); caller != nil && f.isStack() {
		caller.Kind, caller.Place, caller.Elem, caller.Signed = store.Array, store.ToEnd, k.LongSize, false
	}
	return f, f.ID >= 0 && f.Name != ""
}

// ParseFormat reads one format file of a 64-bit kernel. The program is nil if its print fmt is unusable.
func ParseFormat(system, text string) (*Format, *printfmt.Program) {
	k := &Kernel{LongSize: 8}
	f, _ := k.parseFormat(system, text)
	return f, printfmt.Compile(f.printFmt, k.env(f))
}

func (f *Format) isStack() bool {
	return f.System == "ftrace" && (f.Name == "kernel_stack" || f.Name == "user_stack")
}
