package tracedat

// A persistent ring buffer survives a reboot, and is saved with the symbols of
// the boot that follows. The kernel and its modules then lie elsewhere.

import (
	"fmt"
	"slices"
	"strings"

	"tracetui/readers/internal/kallsyms"
	"tracetui/readers/internal/tracefmt"
)

// noteLastBoot reads a LAST_BOOT_INFO option: an instance's name, a colon, and its last_boot_info file.
func (f *file) noteLastBoot(text string) {
	instance, info, _ := strings.Cut(text, ":")
	if info == "" || strings.HasPrefix(info, "# Current") || len(f.lastBoots) == maxBuffers {
		return
	}
	if f.lastBoots == nil {
		f.lastBoots = map[string]string{}
	}
	f.lastBoots[instance] = info
}

// assignBoots gives each buffer the kernel that its addresses belong to.
func (f *file) assignBoots() {
	modules := f.readModules()
	earlier := map[string]*tracefmt.Kernel{} // by the text that describes the boot
	withData := slices.DeleteFunc(slices.Clone(f.buffers), func(buf *buffer) bool { return len(buf.cpus) == 0 })
	for _, buf := range withData {
		buf.kernel = f.kernel
		info := f.lastBootOf(buf, len(withData) == 1)
		if info == "" {
			continue
		}
		if earlier[info] == nil {
			earlier[info] = f.kernel.EarlierBoot(kallsyms.ParseBoot(info, modules))
		}
		buf.kernel = earlier[info]
	}
	// An empty buffer brings no types of its own.
	for _, buf := range f.buffers {
		switch {
		case len(withData) == 0:
			buf.kernel = f.kernel
		case buf.kernel == nil:
			buf.kernel = withData[0].kernel
		}
	}
}

// lastBootOf also serves a file's only buffer, where the instance that the option names was saved under another name.
func (f *file) lastBootOf(buf *buffer, only bool) string {
	if only && len(f.lastBoots) == 1 {
		for instance, info := range f.lastBoots {
			if !slices.ContainsFunc(f.buffers, func(other *buffer) bool { return other.name == instance }) {
				return info
			}
		}
	}
	return f.lastBoots[buf.name]
}

// readModules returns the text of /proc/modules, if it is needed and the file has it.
func (f *file) readModules() string {
	if f.modulesAt == 0 || len(f.lastBoots) == 0 {
		return ""
	}
	text, err := f.wholeSection(f.modulesAt, optionModules)
	if err != nil {
		f.damaged(fmt.Errorf("list of modules: %w", err), "their addresses have no names")
	}
	return string(text)
}

// wholeSection reads a section that has no length inside it.
func (f *file) wholeSection(offset uint64, id option) ([]byte, error) {
	s, err := f.section(offset, id)
	if err != nil {
		return nil, err
	}
	c, err := f.contents(s)()
	if err != nil {
		return nil, err
	}
	size := s.size
	if s.compressed {
		size = uint64(c.Left())
	}
	text := c.Bytes(size)
	return text, c.Err()
}
