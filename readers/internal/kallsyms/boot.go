package kallsyms

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// kernelImage is what last_boot_info calls the kernel itself.
const kernelImage = "[kernel]"

// A Boot is where the kernel and its modules lay before a reboot.
type Boot struct {
	objects []object // by their old address
	// delta moves the kernel's addresses, in Linux 6.12 to 6.14, which tell nothing else.
	delta    uint64
	hasDelta bool
}

type object struct {
	name     string
	old, now uint64 // now is 0 for the kernel, and for a module that is not loaded again
	size     uint64
}

// ParseBoot reads an instance's last_boot_info, and the /proc/modules of the boot that follows.
func ParseBoot(lastBootInfo, modules string) *Boot {
	loaded := parseModules(modules)
	b := new(Boot)
	for line := range strings.Lines(lastBootInfo) {
		switch words := strings.Fields(line); {
		case len(words) == 3 && words[0] == "text" && words[1] == "delta:":
			delta, err := strconv.ParseInt(words[2], 10, 64)
			b.delta, b.hasDelta = uint64(delta), err == nil
		case len(words) == 2:
			if old, err := strconv.ParseUint(words[0], 16, 64); err == nil {
				o := loaded[words[1]]
				o.name, o.old = words[1], old
				b.objects = append(b.objects, o)
			}
		}
	}
	slices.SortFunc(b.objects, func(x, y object) int { return cmp.Compare(x.old, y.old) })
	return b
}

// parseModules reads lines of "name size users dependents state address".
func parseModules(text string) map[string]object {
	loaded := map[string]object{}
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) >= 6 {
			size, _ := strconv.ParseUint(words[1], 10, 64)
			now, _ := strconv.ParseUint(words[5], 0, 64)
			loaded[words[0]] = object{now: now, size: size}
		}
	}
	return loaded
}

// Move returns what an address of the earlier boot is in the present one, whose kernel starts at text, or at 0 if that is unknown.
func (b *Boot) Move(addr, text uint64) (moved uint64, ok bool) {
	if b.hasDelta {
		return addr + b.delta, true
	}
	after := sort.Search(len(b.objects), func(i int) bool { return b.objects[i].old > addr })
	if after == 0 {
		return 0, false
	}
	o := b.objects[after-1]
	offset := addr - o.old
	if o.name == kernelImage {
		return text + offset, text != 0
	}
	return o.now + offset, o.now != 0 && offset < o.size
}
