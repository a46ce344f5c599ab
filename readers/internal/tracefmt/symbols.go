package tracefmt

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"sync"

	"tracetui/readers/internal/kallsyms"
)

// A Lookup finds the name that covers an address, and how far into it the address lies.
type Lookup = func(addr uint64) (name string, offset uint64, ok bool)

// SetKallsyms gives the text of the kernel's symbol list. It is asked for when a name is first needed.
func (k *Kernel) SetKallsyms(text func() []byte) {
	table := sync.OnceValue(func() *kallsyms.Table { return kallsyms.Parse(text()) })
	k.SetSymbols(func(addr uint64) (string, uint64, bool) { return table().Lookup(addr) })
	k.variable = func(addr uint64) (string, uint64, bool) { return table().LookupVariable(addr) }
	k.isCode = func(addr uint64) bool { return table().IsCode(addr) }
	k.table = table
}

// EarlierBoot returns the same kernel as it lay in memory before a reboot. It is called after SetKallsyms.
func (k *Kernel) EarlierBoot(boot *kallsyms.Boot) *Kernel {
	text := sync.OnceValue(func() uint64 {
		addr, _ := k.table().Address("_text")
		return addr
	})
	// Nothing has a name at address 0.
	move := func(addr uint64) uint64 {
		if moved, ok := boot.Move(addr, text()); ok {
			return moved & (math.MaxUint64 >> (64 - 8*k.LongSize))
		}
		return 0
	}
	earlier := *k
	earlier.symbol = func(addr uint64) (string, uint64, bool) { return k.symbol(move(addr)) }
	earlier.variable = func(addr uint64) (string, uint64, bool) { return k.variable(move(addr)) }
	earlier.isCode = func(addr uint64) bool { return k.isCode(move(addr)) }
	earlier.constant = func(addr uint64) (string, bool) { return k.constant(move(addr)) }
	return &earlier
}

// SetSymbols gives another source of names than kallsyms. It is set before
// loading ends, and lookup is called from many goroutines at once.
func (k *Kernel) SetSymbols(lookup Lookup) {
	k.symbol, k.variable, k.isCode = lookup, lookup, nil
}

// SetUserObjects tells which file a process had mapped at an address, for the frames of user stacks.
func (k *Kernel) SetUserObjects(lookup func(pid int32, addr uint64) (object string, offset uint64, ok bool)) {
	k.userObject = lookup
}

var printkEscapes = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\"`, `"`)

func (k *Kernel) setPrintkFormats(text []byte) {
	constants := sync.OnceValue(func() map[uint64]string {
		table := map[uint64]string{}
		for line := range bytes.Lines(text) {
			key, quoted, found := strings.Cut(string(line), " : ")
			if addr, err := strconv.ParseUint(key, 0, 64); found && err == nil && len(table) < maxEntries {
				quoted = strings.TrimPrefix(strings.TrimSuffix(strings.TrimSuffix(quoted, "\n"), `"`), `"`)
				table[addr] = printkEscapes.Replace(quoted)
			}
		}
		return table
	})
	k.constant = func(addr uint64) (string, bool) {
		text, known := constants()[addr]
		return text, known
	}
}

func appendHex(dst []byte, v uint64) []byte { return strconv.AppendUint(append(dst, "0x"...), v, 16) }

// appendSymbol writes an address as %ps does.
func (k *Kernel) appendSymbol(dst []byte, addr uint64) []byte {
	if name, _, ok := k.symbol(addr); ok {
		return append(dst, name...)
	}
	return appendHex(dst, addr)
}
