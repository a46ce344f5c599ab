package tracedat

import (
	"fmt"
	"path"
	"strconv"
	"strings"
	"sync"

	"tracetui/readers/internal/source"
	"tracetui/readers/internal/tracefmt"
)

// useSymbols tells the kernel where names come from. A file that the user gives replaces the recording's own list.
func (f *file) useSymbols(kallsymsPath string) {
	f.kernel.SetUserObjects(f.maps.lookup)
	read := f.kallsyms
	if kallsymsPath != "" {
		read = func() ([]byte, error) { return source.ReadFile(kallsymsPath, tracefmt.MaxBlock) }
	}
	if read == nil {
		return
	}
	var failure error
	text := sync.OnceValue(func() (text []byte) {
		text, failure = read()
		return text
	})
	f.kernel.SetKallsyms(text)
	f.b.Info.SymbolWarnings = func() []string {
		if text(); failure != nil {
			return []string{fmt.Sprintf("kernel addresses have no names: %v", failure)}
		}
		return nil
	}
}

// maxMappings bounds the lines of PROCMAPS. Frames in later ones stay addresses.
const maxMappings = 1 << 20

// processMaps is what `trace-cmd record --proc-map` saw mapped.
type processMaps struct {
	byProcess map[int32][]mapping
	lines     int
}

type mapping struct {
	start, end uint64
	object     string
}

// read adds a PROCMAPS option: a line "pid count comm", then lines "start end path".
func (m *processMaps) read(text string) {
	if m.byProcess == nil {
		m.byProcess = map[int32][]mapping{}
	}
	var pid int32
	var left uint64
	for line := range strings.Lines(text) {
		words := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3)
		if m.lines++; len(words) < 3 || m.lines > maxMappings {
			return
		}
		first, err1 := strconv.ParseUint(words[0], 16, 64)
		second, err2 := strconv.ParseUint(words[1], 16, 64)
		switch {
		case err1 != nil || err2 != nil:
			return
		case left == 0:
			pid, left = int32(first), second
		default:
			m.byProcess[pid], left = append(m.byProcess[pid], mapping{first, second, words[2]}), left-1
		}
	}
}

// lookup counts the offset from the object's first mapping, as its symbols do.
func (m processMaps) lookup(pid int32, addr uint64) (object string, offset uint64, ok bool) {
	var first mapping
	for _, mapped := range m.byProcess[pid] {
		if mapped.object != first.object {
			first = mapped
		}
		if addr >= mapped.start && addr < mapped.end {
			return path.Base(mapped.object), addr - first.start, true
		}
	}
	return "", 0, false
}
