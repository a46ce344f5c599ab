package perffile

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"tracetui/internal/memory"
	"tracetui/internal/units"
)

// Limits on the events that a file describes. An event has an id for each CPU and thread that it was opened on.
const (
	MaxAttrs = 1 << 15
	MaxIDs   = 1 << 24
)

var errTooManyAttrs = fmt.Errorf("more than %s of event", units.Plural(MaxAttrs, "kind"))

// The sizes of perf_event_attr when it was new, and as far as it is read here.
const (
	firstAttrSize = 64
	knownAttrSize = 136
)

// SampleType says which fields a sample has.
type SampleType uint64

// The bits of a SampleType.
const (
	SampleIP SampleType = 1 << iota
	SampleTID
	SampleTime
	SampleAddr
	SampleRead
	SampleCallchain
	SampleID
	SampleCPU
	SamplePeriod
	SampleStreamID
	SampleRaw
	SampleBranchStack
	SampleRegsUser
	SampleStackUser
	SampleWeight
	SampleDataSrc
	SampleIdentifier
	SampleTransaction
	SampleRegsIntr
	SamplePhysAddr
	SampleAux
	SampleCgroup
	SampleDataPageSize
	SampleCodePageSize
	SampleWeightStruct
	sampleUnknown // this bit and those above it
)

const (
	trailerFields = SampleTID | SampleTime | SampleID | SampleStreamID | SampleCPU | SampleIdentifier
	fixedFields   = trailerFields | SampleIP | SampleAddr | SamplePeriod
)

// bytes is the room that these fields take, if each is one word.
func (t SampleType) bytes() int { return 8 * bits.OnesCount64(uint64(t)) }

// The bits of read_format.
const (
	readEnabled = 1 << iota
	readRunning
	readID
	readGroup
	readLost
)

// Bits of branch_sample_type.
const (
	branchCallStack = 1 << 11
	branchHWIndex   = 1 << 17
	branchCounters  = 1 << 19
)

// Bits of the flags.
const (
	flagInherit     = 1 << 1
	flagFreq        = 1 << 10
	flagPrecise     = 3 << 15
	flagSampleIDAll = 1 << 18
	flagUseClockID  = 1 << 25
	flagSwitches    = 1 << 26
)

// The kinds of event that every kernel has.
const (
	kindHardware = iota
	kindSoftware
	kindTracepoint
	kindCache
	kindRaw
	kindBreakpoint
)

// An Attr describes one event that was recorded: it is a perf_event_attr.
type Attr struct {
	Index int // in File.Attrs
	// Name is as perf prints it, modifiers included: "cycles:P", "sched:sched_switch".
	Name       string
	Config     uint64
	SampleType SampleType
	IDs        []uint64
	// UserRegisters has a bit for each register that a sample holds, and UserStack is the most bytes of its stack.
	UserRegisters uint64
	UserStack     uint32

	kind, size             uint32
	period                 uint64 // or a rate in Hz
	readFormat, flags      uint64
	precise                uint64
	breakpointType         uint32
	config1, config2       uint64
	config3                uint64
	branchType             uint64
	intrRegs               uint64
	clock                  int32
	maxStack               uint16
	fixedSize, trailerSize int
	// countsBranches is set when each branch comes with a word of counters.
	countsBranches bool
}

func (f *File) addAttr(data []byte, ids Words) {
	a := f.order.attr(data, ids)
	a.Index, f.Attrs = len(f.Attrs), append(f.Attrs, a)
}

func (o order) attr(data []byte, ids Words) *Attr {
	a := &Attr{IDs: ids.All()}
	whole := make([]byte, knownAttrSize)
	copy(whole, data)
	c := o.cursor(whole)
	a.kind, a.size, a.Config, a.period = c.u32(), cmp.Or(c.u32(), firstAttrSize), c.u64(), c.u64()
	a.SampleType, a.readFormat = SampleType(c.u64()), c.u64()
	flags := c.u64()
	a.flags, a.precise = o.flags(flags)&^flagPrecise, o.bitField(flags, 15, 2)
	c.u32() // wakeup
	a.breakpointType, a.config1, a.config2, a.branchType = c.u32(), c.u64(), c.u64(), c.u64()
	a.UserRegisters, a.UserStack, a.clock, a.intrRegs = c.u64(), c.u32(), c.i32(), c.u64()
	c.u32() // aux_watermark
	a.maxStack, a.config3 = c.u16(), o.u64(whole[128:])
	a.fixedSize = (a.SampleType & fixedFields).bytes()
	if a.flags&flagSampleIDAll != 0 {
		a.trailerSize = (a.SampleType & trailerFields).bytes()
	}
	return a
}

// attrAndIDs splits the body of an ATTR record.
func (c *cursor) attrAndIDs() ([]byte, Words) {
	head := *c
	head.u32()
	attr := c.take(uint64(max(head.u32(), firstAttrSize)))
	return attr, Words{c.data, c.order}
}

// Has reports whether samples have any of the given fields.
func (a *Attr) Has(fields SampleType) bool { return a.SampleType&fields != 0 }

// IsTracepoint reports whether Config is the id of a tracepoint's format.
func (a *Attr) IsTracepoint() bool { return a.kind == kindTracepoint }

// IsDummy reports whether the event takes no samples, and only carries other records.
func (a *Attr) IsDummy() bool {
	return a.kind == kindSoftware && nameAt(softwareNames, a.Config) == "dummy"
}

// StampsAll reports whether records other than samples say when and where they were written.
func (a *Attr) StampsAll() bool { return a.flags&flagSampleIDAll != 0 }

// CountsPerThread reports whether each thread has running totals of its own under the same id.
func (a *Attr) CountsPerThread() bool { return a.flags&flagInherit != 0 && a.Has(SampleTID) }

// BranchesAreCalls reports whether the branch stack is the user's call stack, as with --call-graph lbr.
func (a *Attr) BranchesAreCalls() bool {
	return a.Has(SampleBranchStack) && a.branchType&branchCallStack != 0
}

// CountsTime reports whether a sample's period is in nanoseconds.
func (a *Attr) CountsTime() bool {
	return a.kind == kindSoftware && strings.HasSuffix(nameAt(softwareNames, a.Config), "-clock")
}

// shareBranchCounters gives branch counters to every event of a group in which one asks for them,
// as the kernel does. An unfinished file names no groups, so its events are taken for one.
func (f *File) shareBranchCounters() {
	asks := func(a *Attr) bool { return a.branchType&branchCounters != 0 }
	for _, a := range f.Attrs {
		a.countsBranches = asks(a)
	}
	groups := f.groups
	if len(f.present) == 0 {
		groups = []group{{0, uint32(len(f.Attrs))}}
	}
	rest := uint64(0) // groups do not overlap
	for _, g := range groups {
		from, to := uint64(g.leader), uint64(g.leader)+uint64(g.members)
		if from < rest || to > uint64(len(f.Attrs)) {
			continue
		}
		rest = to
		if members := f.Attrs[from:to]; slices.ContainsFunc(members, asks) {
			for _, a := range members {
				a.countsBranches = true
			}
		}
	}
}

// Clock names what the event's times are read from.
func (a *Attr) Clock() string {
	if a.flags&flagUseClockID == 0 {
		return "perf"
	}
	names := map[int32]string{0: "realtime", 1: "monotonic", 4: "monotonic_raw", 7: "boottime", 11: "tai"}
	return cmp.Or(names[a.clock], fmt.Sprint("clock ", a.clock))
}

// An idTable finds the event that a record belongs to.
type idTable struct {
	attrs map[uint64]*Attr
	// byLowBits spares most look-ups in attrs, as the kernel numbers events one after another.
	byLowBits [1024]attrOfID
	// Where the id is: bytes from the start of a sample, and from the end of any other record.
	inSample, inTrailer int
	// single is set when records need not, or do not, say whose they are.
	single bool
}

type attrOfID struct {
	id   uint64
	attr *Attr
}

func (t *idTable) near(id uint64) *attrOfID { return &t.byLowBits[id%uint64(len(t.byLowBits))] }

func newIDTable(attrs []*Attr) idTable {
	t := idTable{attrs: map[uint64]*Attr{}, inTrailer: 8}
	count := 0
	for _, a := range attrs {
		for _, id := range a.IDs {
			memory.CheckEvery(count)
			count++
			t.attrs[id], *t.near(id) = a, attrOfID{id, a}
		}
	}
	first := attrs[0]
	t.single = len(attrs) == 1 || !first.Has(SampleID|SampleIdentifier)
	if !first.Has(SampleIdentifier) {
		t.inSample = (first.SampleType & (SampleIP | SampleTID | SampleTime | SampleAddr)).bytes()
		t.inTrailer += (first.SampleType & (SampleCPU | SampleStreamID)).bytes()
	}
	return t
}

// attrByID returns nil for an id that no event has.
func (f *File) attrByID(id uint64) *Attr {
	if id == 0 { // perf made the record itself
		return f.Attrs[0]
	}
	if near := f.ids.near(id); near.id == id {
		return near.attr
	}
	return f.ids.attrs[id]
}

// RecordsSwitches reports whether the event comes with a record of each context switch.
func (a *Attr) RecordsSwitches() bool { return a.flags&flagSwitches != 0 }
