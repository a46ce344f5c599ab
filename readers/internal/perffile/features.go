package perffile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A feature is an optional part of the header.
type feature uint8

const maxFeatures = 256

const (
	featureTracingData feature = 1
	featureBuildID     feature = 2
	featureHostname    feature = 3
	featureRelease     feature = 4
	featureVersion     feature = 5
	featureArch        feature = 6
	featureCPUs        feature = 7
	featureCPUDesc     feature = 8
	featureCPUID       feature = 9
	featureMemory      feature = 10
	featureCommand     feature = 11
	featureEventDesc   feature = 12
	featurePMUs        feature = 16
	featureGroups      feature = 17
	featureStat        feature = 19
	featureFolder      feature = 24
	featureClockData   feature = 29

	featureSimpleperfFiles      feature = 128
	featureSimpleperfMeta       feature = 129
	featureSimpleperfProtoFiles feature = 132
)

var featureNames = strings.Fields(`RESERVED TRACING_DATA BUILD_ID HOSTNAME OSRELEASE VERSION ARCH NRCPUS CPUDESC CPUID TOTAL_MEM
	CMDLINE EVENT_DESC CPU_TOPOLOGY NUMA_TOPOLOGY BRANCH_STACK PMU_MAPPINGS GROUP_DESC AUXTRACE STAT CACHE SAMPLE_TIME MEM_TOPOLOGY
	CLOCKID DIR_FORMAT BPF_PROG_INFO BPF_BTF COMPRESSED CPU_PMU_CAPS CLOCK_DATA HYBRID_TOPOLOGY PMU_CAPS`)

func (id feature) String() string {
	simpleperf := strings.Fields("FILE META_INFO DEBUG_UNWIND DEBUG_UNWIND_FILE FILE2 ETM_BRANCH_LIST")
	return cmp.Or(nameAt(featureNames, uint64(id)), nameAt(simpleperf, uint64(id-featureSimpleperfFiles)), fmt.Sprintf("FEATURE_%d", uint8(id)))
}

func joinFeatures(ids []feature) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = id.String()
	}
	return strings.Join(names, ", ")
}

// Features is what the optional parts of the header say. Whatever is missing is zero.
type Features struct {
	Host, Release, Arch, Command string
	Version                      string // of perf
	Simpleperf                   bool
	CPUs                         int
	BuildIDs                     []BuildID
	// TracingData holds the formats of the tracepoints.
	TracingData []byte
	// Kallsyms is the copy of /proc/kallsyms that simpleperf may add.
	Kallsyms []byte
	Symbols  EmbeddedSymbols

	present              []feature
	cpuDesc, cpuID       string
	memoryKiB            uint64
	pmus                 map[uint32]string
	groups               []group
	inFolder             bool
	wallTime, wallTimeAt uint64
	meta                 []Field
	names                eventNames
}

// A group is consecutive attrs that are counted together.
type group struct{ leader, members uint32 }

// A BuildID identifies a binary that was in use.
type BuildID struct {
	PID  int32
	Mode Mode
	// ID is padded with zeros to 20 bytes if the file does not give its length.
	ID   []byte
	Path string
}

const maxBuildID = 20

func (c *cursor) buildID(misc uint16) BuildID {
	const hasLength = 1 << 15
	entry := BuildID{PID: c.i32(), Mode: modeOf(misc)}
	if id := c.take(maxBuildID + 4); id != nil && misc&hasLength != 0 {
		entry.ID = slices.Clone(id[:min(id[maxBuildID], maxBuildID)])
	} else if id != nil {
		entry.ID = slices.Clone(id[:maxBuildID])
	}
	entry.Path = c.name()
	return entry
}

var featureReaders = [maxFeatures]func(*File, *cursor){
	featureTracingData: func(f *File, c *cursor) { f.TracingData = c.data },
	featureBuildID:     (*File).readBuildIDs,
	featureHostname:    func(f *File, c *cursor) { f.Host = c.counted() },
	featureRelease:     func(f *File, c *cursor) { f.Release = c.counted() },
	featureVersion:     func(f *File, c *cursor) { f.Version = c.counted() },
	featureArch:        func(f *File, c *cursor) { f.Arch = c.counted() },
	featureCPUs:        func(f *File, c *cursor) { f.CPUs = int(c.i32()) },
	featureCPUDesc:     func(f *File, c *cursor) { f.cpuDesc = c.counted() },
	featureCPUID:       func(f *File, c *cursor) { f.cpuID = c.counted() },
	featureMemory:      func(f *File, c *cursor) { f.memoryKiB = c.u64() },
	featureCommand:     (*File).readCommand,
	featureEventDesc:   (*File).readEventDesc,
	featurePMUs:        (*File).readPMUs,
	featureGroups:      (*File).readGroups,
	featureFolder:      func(f *File, _ *cursor) { f.inFolder = true },
	featureClockData: func(f *File, c *cursor) {
		c.u64() // version and clock
		f.wallTime, f.wallTimeAt = c.u64(), c.u64()
	},
	featureSimpleperfFiles:      func(f *File, c *cursor) { f.Symbols.packed = *c },
	featureSimpleperfMeta:       (*File).readSimpleperfMeta,
	featureSimpleperfProtoFiles: func(f *File, c *cursor) { f.Symbols.proto = *c },
}

func (f *File) has(id feature) bool { return slices.Contains(f.present, id) }

// HasCountsOnly reports whether perf stat wrote the file, so that it has no samples.
func (f *File) HasCountsOnly() bool { return f.has(featureStat) }

func (f *File) readFeature(id feature, data []byte) {
	if !f.has(id) {
		f.present = append(f.present, id)
	}
	f.Simpleperf = f.Simpleperf || id >= featureSimpleperfFiles && id <= featureSimpleperfProtoFiles
	if c := f.order.cursor(data); featureReaders[id] != nil && c.more() {
		if featureReaders[id](f, &c); c.short {
			f.warn("the header's %s is damaged", id)
		}
	}
}

func (f *File) readBuildIDs(c *cursor) {
	for c.more() {
		_, misc, size := c.u32(), c.u16(), uint64(c.u16())
		entry := f.order.cursor(c.take(size - headerSize))
		if id := entry.buildID(misc); entry.short {
			c.data, c.short = nil, true
		} else {
			f.BuildIDs = append(f.BuildIDs, id)
		}
	}
}

func (f *File) readCommand(c *cursor) {
	var command strings.Builder
	for n := c.u32(); n > 0 && !c.short; n-- {
		command.WriteString(c.counted() + " ")
	}
	f.Command = strings.TrimSpace(command.String())
}

func (f *File) readEventDesc(c *cursor) {
	f.names.byIndex = nil
	for n, attrSize := min(c.u32(), MaxAttrs), uint64(c.u32()); n > 0; n-- {
		c.take(attrSize)
		count, name := c.u32(), c.counted()
		ids := c.words(uint64(count), 1)
		if c.short {
			return
		}
		if f.names.byIndex = append(f.names.byIndex, name); ids.Len() > 0 {
			f.names.byID[ids.At(0)] = name
		}
	}
}

func (f *File) readPMUs(c *cursor) {
	f.pmus = map[uint32]string{}
	for n := min(c.u32(), MaxAttrs); n > 0 && !c.short; n-- {
		kind := c.u32()
		f.pmus[kind] = c.counted()
	}
}

func (f *File) readGroups(c *cursor) {
	f.groups = nil
	for n := min(c.u32(), MaxAttrs); n > 0 && !c.short; n-- {
		c.counted()
		f.groups = append(f.groups, group{c.u32(), c.u32()})
	}
}
