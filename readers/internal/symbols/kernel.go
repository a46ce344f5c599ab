package symbols

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"tracetui/readers/internal/kallsyms"
	"tracetui/readers/internal/source"
)

// KernelName is perf's name for the kernel's image.
const KernelName = "[kernel.kallsyms]"

// A Boot is what a recording says of the kernel that ran. Whatever it does not say is zero.
type Boot struct {
	BuildID []byte
	// Anchor is a symbol, and Start the address that it had: the kernel lies elsewhere at each boot.
	Anchor string
	Start  uint64
	// End is where _etext or _edata was.
	End uint64
	// Kallsyms is the recording's own copy.
	Kallsyms []byte
}

// kernelTable is the symbols of a kernel's image, and perhaps of its modules, as they lay at some boot.
type kernelTable struct {
	lookup  lookup
	address func(name string) (uint64, bool)
	modules bool
}

// Kernel returns the kernel's image, and its modules as one object.
func (m *Machine) Kernel(boot Boot) (image, modules *Object) {
	load := sync.OnceValues(func() (*kernelTable, problem) { return m.findKernel(boot) })
	image = newObject(KernelName, func() (lookup, problem) {
		table, why := load()
		if table == nil {
			return nil, why
		}
		shift := table.shift(boot)
		if shift == 0 {
			return table.lookup, ""
		}
		// Only the image has moved as one piece.
		end, _ := table.address("_end")
		textEnd, _ := table.address("_etext")
		size := cmp.Or(end, textEnd) - (boot.Start + shift)
		return func(address uint64) (string, uint64, bool) {
			if address-boot.Start >= size {
				return "", 0, false
			}
			return table.lookup(address + shift)
		}, ""
	})
	modules = newObject("kernel modules", func() (lookup, problem) {
		switch table, why := load(); {
		case table == nil:
			return nil, why
		case !table.modules || table.shift(boot) != 0:
			return nil, movedModules
		default:
			return table.lookup, ""
		}
	})
	return image, modules
}

// shift turns a recorded address into the table's.
func (t *kernelTable) shift(boot Boot) uint64 {
	if anchor, ok := t.address(boot.Anchor); ok && boot.Start != 0 {
		return anchor - boot.Start
	}
	return 0
}

func (m *Machine) findKernel(boot Boot) (*kernelTable, problem) {
	if m.Kallsyms != "" {
		text, err := source.ReadFile(m.Kallsyms, MaxTable)
		if err != nil {
			return nil, problem(fmt.Sprintf("%s: %v", m.Kallsyms, err))
		}
		return parseUnverified(text, boot)
	}
	if boot.Kallsyms != nil {
		return parseKallsyms(boot.Kallsyms)
	}
	if m.Folder != "" {
		if text, err := readRegular(filepath.Join(m.Folder, "kcore_dir", "kallsyms")); err == nil {
			return parseKallsyms(text)
		}
	}
	if !hasID(boot.BuildID) || boot.Start == 0 {
		return nil, noKernel
	}
	return m.findKernelByID(boot)
}

// findKernelByID prefers symbols from the recorded boot, which name the code of modules too.
func (m *Machine) findKernelByID(boot Boot) (found *kernelTable, why problem) {
	var texts [][]byte
	for _, entry := range m.cached(boot.BuildID) {
		if text, err := readRegular(filepath.Join(entry, "kallsyms")); err == nil {
			texts = append(texts, text)
		}
	}
	// Where these cannot be read, the running kernel is no source of names.
	if notes, _ := os.ReadFile("/sys/kernel/notes"); sameBuild(boot.BuildID, buildIDIn(notes, binary.NativeEndian)) {
		text, _ := os.ReadFile("/proc/kallsyms")
		texts = append(texts, text)
	}
	for _, text := range texts {
		if table, _ := parseKallsyms(text); table != nil && (found == nil || table.shift(boot) == 0) {
			found = table
		}
	}
	if found == nil {
		found = m.findVmlinux(boot.BuildID)
	}
	if found == nil {
		return nil, noKernel
	}
	return found, ""
}

func (m *Machine) findVmlinux(id []byte) *kernelTable {
	paths := append(m.byID(id), m.everywhere("/boot/vmlinux-"+m.Release, "/usr/lib/debug/boot/vmlinux-"+m.Release,
		"/lib/modules/"+m.Release+"/build/vmlinux", "/usr/lib/debug/lib/modules/"+m.Release+"/vmlinux", "/vmlinux")...)
	for _, entry := range m.cached(id) {
		paths = append(paths, filepath.Join(entry, "elf"))
	}
	vmlinux, _ := m.findBuild(paths, "vmlinux", id, func(f *elfFile) bool { return f.has(".symtab") })
	list := vmlinux.functions(elf.SHT_SYMTAB)
	if len(list) == 0 {
		return nil
	}
	address := func(name string) (uint64, bool) {
		if i := slices.IndexFunc(list, func(s Symbol) bool { return s.Name == name }); i >= 0 {
			return list[i].Address, true
		}
		return 0, false
	}
	return &kernelTable{lookup: newTable(slices.Clone(list)).lookup, address: address}
}

func parseKallsyms(text []byte) (*kernelTable, problem) {
	table := kallsyms.Parse(text)
	for _, anchor := range []string{"_stext", "_text"} {
		if _, ok := table.Address(anchor); ok {
			return &kernelTable{table.Lookup, table.Address, true}, ""
		}
	}
	return nil, hiddenKernel
}

// parseUnverified takes a kallsyms, which has no build id, unless its kernel is of another size than the recorded one.
func parseUnverified(text []byte, boot Boot) (*kernelTable, problem) {
	table, why := parseKallsyms(text)
	if table == nil || boot.End == 0 {
		return table, why
	}
	textEnd, known := table.address("_etext")
	dataEnd, _ := table.address("_edata")
	if end := boot.End + table.shift(boot); known && end != textEnd && end != dataEnd {
		return nil, otherKernel
	}
	return table, ""
}
