package symbols

import (
	"cmp"
	"debug/elf"
	"debug/gosym"
)

// A goTable is the functions and lines that a Go program keeps for its own stack traces, even when it is stripped.
type goTable struct{ table *gosym.Table }

// readGoTable returns nil for other binaries.
func readGoTable(file *elfFile) (g *goTable) {
	file.read(func(f *elf.File) {
		data := contentsOf(cmp.Or(f.Section(".gopclntab"), f.Section(".data.rel.ro.gopclntab")))
		if data == nil {
			return
		}
		// Package gosym allocates by the count of functions, each of which has an entry and a description in the table.
		const leastInTable, inMemory = 32, 256
		if count := wordAt(f, data[min(8, len(data)):], 0); count > uint64(len(data))/leastInTable || !fits(count*inMemory) {
			return
		}
		if table, err := gosym.NewTable(nil, gosym.NewLineTable(data, goTextStart(f, data))); err == nil {
			g = &goTable{table}
		}
	})
	return g
}

// goTextStart finds the address from which the table counts. With cgo, C code comes before it in .text.
// Go 1.18 to 1.25 have it in the table's header, and later versions in the description of the module.
func goTextStart(f *elf.File, table []byte) uint64 {
	const inHeader, inModule = 2, 22
	text := f.Section(".text")
	if text == nil {
		return 0
	}
	for _, start := range []uint64{wordAt(f, contentsOf(f.Section(".go.module")), inModule), wordAt(f, table[min(8, len(table)):], inHeader)} {
		if start-text.Addr < text.Size {
			return start
		}
	}
	return text.Addr
}

func (g *goTable) functions() []Symbol {
	list := make([]Symbol, len(g.table.Funcs))
	for i, f := range g.table.Funcs {
		list[i] = Symbol{f.Entry, f.End - f.Entry, f.Name}
	}
	return list
}

func (g *goTable) lines(address uint64) []Line {
	file, number, _ := g.table.PCToLine(address)
	return []Line{{File: file, Number: max(number, 0)}}
}
