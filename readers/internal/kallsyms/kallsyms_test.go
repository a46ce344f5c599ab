package kallsyms

import (
	"fmt"
	"testing"
)

const sample = `0000000000001000 D percpu_thing
ffffffffc0001000 t probe	[e1000]
ffffffffc0002000 d adapter_lock	[e1000]
ffffffff81000000 T startup_64
ffffffff81000000 T _stext
ffffffff81000010 t $x
ffffffff81000020 A absolute
not a symbol
ffffffff81000100 T schedule
ffffffff81000200 T _etext
ffffffff82000000 D tasklist_lock
ffffffff82000100 B _end
`

func describe(name string, offset uint64, ok bool) string {
	if !ok {
		return ""
	}
	return fmt.Sprintf("%s+%x", name, offset)
}

func TestLookup(t *testing.T) {
	table := Parse([]byte(sample))
	for addr, want := range map[uint64][2]string{
		0x1008:             {},
		0xffffffff80ffffff: {},
		0xffffffff81000030: {"startup_64+30"},
		0xffffffff81000100: {"schedule+0"},
		0xffffffff81000208: {},
		0xffffffff82000018: {"tasklist_lock+18", "tasklist_lock+18"},
		0xffffffff82000108: {},
		0xffffffffc0001004: {"probe+4"},
		0xffffffffc0002000: {"adapter_lock+0"},
		0xffffffffd0000000: {},
	} {
		if got := [2]string{describe(table.Lookup(addr)), describe(table.LookupVariable(addr))}; got != want {
			t.Errorf("%x is %q, want %q", addr, got, want)
		}
	}
	if addr, ok := table.Address("_stext"); addr != 0xffffffff81000000 || !ok {
		t.Errorf("_stext is at %x", addr)
	}
}

func TestHiddenAddressesResolveNothing(t *testing.T) {
	for _, table := range []*Table{Parse(nil), Parse([]byte("00000000 T _stext\n00000000 T schedule\n"))} {
		_, _, named := table.Lookup(0)
		if _, placed := table.Address("_stext"); named || placed {
			t.Errorf("%v resolves something", table)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample), uint64(0xffffffff81000030))
	f.Fuzz(func(t *testing.T, text []byte, addr uint64) {
		if name, offset, ok := Parse(text).Lookup(addr); ok && (name == "" || offset > addr || offset >= maxOffset) {
			t.Errorf("%x is %q+%x", addr, name, offset)
		}
	})
}
