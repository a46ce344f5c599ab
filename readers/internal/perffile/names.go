package perffile

import (
	"cmp"
	"fmt"
	"strings"
)

// eventNames is what the header says of names, until every attr is known.
type eventNames struct {
	byID     map[uint64]string
	byIndex  []string
	byConfig map[uint64]string
}

func (f *File) readEventType(c cursor) {
	config := c.u64()
	f.names.byConfig[config] = c.name()
}

func (f *File) nameAttrs() {
	for i, a := range f.Attrs {
		for _, id := range a.IDs {
			a.Name = cmp.Or(a.Name, f.names.byID[id])
		}
		if len(f.names.byIndex) == len(f.Attrs) {
			a.Name = cmp.Or(a.Name, f.names.byIndex[i])
		}
		// Old files list names by config alone, which events of different kinds can share.
		a.Name = cmp.Or(a.Name, f.standardName(a), f.names.byConfig[a.Config], f.numericName(a))
	}
}

var (
	hardwareNames = strings.Fields(`cycles instructions cache-references cache-misses branches branch-misses bus-cycles
		stalled-cycles-frontend stalled-cycles-backend ref-cycles`)
	softwareNames = strings.Fields(`cpu-clock task-clock page-faults context-switches cpu-migrations minor-faults major-faults
		alignment-faults emulation-faults dummy bpf-output cgroup-switches`)
	cacheNames    = strings.Fields("L1-dcache L1-icache LLC dTLB iTLB branch node")
	cacheAccesses = strings.Fields("loads stores prefetches")
	cacheMisses   = strings.Fields("load-misses store-misses prefetch-misses")
)

// nameAt returns "" for a number that has no name.
func nameAt(names []string, i uint64) string {
	if i < uint64(len(names)) {
		return names[i]
	}
	return ""
}

// standardName names an event that means the same on every machine, or returns "".
func (f *File) standardName(a *Attr) (name string) {
	config := a.Config & (1<<32 - 1)
	switch a.kind {
	case kindSoftware:
		return nameAt(softwareNames, a.Config)
	case kindHardware:
		name = nameAt(hardwareNames, config)
	case kindCache:
		results := cacheAccesses
		if config>>16 != 0 {
			results = cacheMisses
		}
		if cache, result := nameAt(cacheNames, config&0xff), nameAt(results, config>>8&0xff); cache != "" && result != "" {
			name = cache + "-" + result
		}
	}
	// A hybrid processor has an event for each type of core.
	if pmu := uint32(a.Config >> 32); pmu != 0 && name != "" {
		return f.pmuName(pmu) + "/" + name + "/"
	}
	return name
}

func (f *File) numericName(a *Attr) string {
	switch a.kind {
	case kindTracepoint:
		return fmt.Sprintf("tracepoint:tracepoint_%d", a.Config)
	case kindRaw:
		return fmt.Sprintf("r%x", a.Config)
	case kindBreakpoint:
		return fmt.Sprintf("mem:%#x", a.config1)
	}
	return fmt.Sprintf("%s/config=%#x/", f.pmuName(a.kind), a.Config)
}

func (f *File) pmuName(kind uint32) string {
	return cmp.Or(nameAt(strings.Fields(kindNames), uint64(kind)), f.pmus[kind], fmt.Sprint("pmu", kind))
}
