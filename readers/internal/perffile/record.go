package perffile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Type is the kind of a record.
type Type uint32

// The types that the kernel writes.
const (
	TypeMmap Type = 1 + iota
	TypeLost
	TypeComm
	TypeExit
	TypeThrottle
	TypeUnthrottle
	TypeFork
	TypeRead
	TypeSample
	TypeMmap2
	TypeAux
	TypeItraceStart
	TypeLostSamples
	TypeSwitch
	TypeSwitchCPUWide
	TypeNamespaces
	TypeKsymbol
	TypeBPFEvent
	TypeCgroup
	TypeTextPoke
	TypeAuxOutputHWID
	TypeCallchainDeferred
)

// The types that perf writes.
const (
	TypeAttr Type = 64 + iota
	TypeEventType
	TypeTracingData
	TypeBuildID
	TypeFinishedRound
	TypeIDIndex
	TypeAuxtraceInfo
	TypeAuxtrace
	TypeAuxtraceError
	TypeThreadMap
	TypeCPUMap
	TypeStatConfig
	TypeStat
	TypeStatRound
	TypeEventUpdate
	TypeTimeConv
	TypeFeature
	TypeCompressed
	TypeFinishedInit
	TypeCompressed2
	TypeBPFMetadata
)

// The types that simpleperf writes.
const (
	typeSimpleperfKallsyms Type = 32769 + iota
	typeSimpleperfDSO
	typeSimpleperfSymbol
	typeSimpleperfSplit
	typeSimpleperfSplitEnd
	typeSimpleperfEventID
	typeSimpleperfCallchain
	_
	typeSimpleperfTracingData
)

var (
	kernelTypeNames = strings.Fields(`MMAP LOST COMM EXIT THROTTLE UNTHROTTLE FORK READ SAMPLE MMAP2 AUX ITRACE_START LOST_SAMPLES
		SWITCH SWITCH_CPU_WIDE NAMESPACES KSYMBOL BPF_EVENT CGROUP TEXT_POKE AUX_OUTPUT_HW_ID CALLCHAIN_DEFERRED`)
	toolTypeNames = strings.Fields(`ATTR EVENT_TYPE TRACING_DATA BUILD_ID FINISHED_ROUND ID_INDEX AUXTRACE_INFO AUXTRACE AUXTRACE_ERROR
		THREAD_MAP CPU_MAP STAT_CONFIG STAT STAT_ROUND EVENT_UPDATE TIME_CONV FEATURE COMPRESSED FINISHED_INIT COMPRESSED2
		BPF_METADATA SCHEDSTAT_CPU SCHEDSTAT_DOMAIN`)
	simpleperfTypeNames = strings.Fields("KERNEL_SYMBOL DSO SYMBOL SPLIT SPLIT_END EVENT_ID CALLCHAIN UNWINDING_RESULT SIMPLEPERF_TRACING_DATA DEBUG")
)

// name is "" for a type that is not known.
func (t Type) name() string {
	switch {
	case t >= typeSimpleperfKallsyms:
		return nameAt(simpleperfTypeNames, uint64(t-typeSimpleperfKallsyms))
	case t >= TypeAttr:
		return nameAt(toolTypeNames, uint64(t-TypeAttr))
	}
	return nameAt(kernelTypeNames, uint64(t-TypeMmap))
}

// String returns perf's name for the type.
func (t Type) String() string { return cmp.Or(t.name(), fmt.Sprintf("TYPE_%d", uint32(t))) }

// Mode is the privilege that the processor had.
type Mode uint8

// The modes.
const (
	ModeUnknown Mode = iota
	ModeKernel
	ModeUser
	ModeHypervisor
	ModeGuestKernel
	ModeGuestUser
)

func modeOf(misc uint16) Mode { return Mode(misc & 7) }

func (m Mode) String() string {
	return cmp.Or(nameAt([]string{"", "kernel", "user", "hypervisor", "guest kernel", "guest user"}, uint64(m)), "unknown")
}

// Bits of Record.Misc. What one means depends on the type.
const (
	MiscMapsTimedOut = 1 << 12
	MiscMmapData     = 1 << 13
	MiscForkFromProc = 1 << 13
	MiscSwitchOut    = 1 << 13
	miscCommExec     = 1 << 13
	MiscPreempt      = 1 << 14
	miscMmapBuildID  = 1 << 14
	miscExactIP      = 1 << 14
	MiscLostToFilter = 1 << 15
)

const headerSize = 8

// A Record is one record, not yet decoded.
type Record struct {
	Type Type
	Misc uint16
	// Inflated is set for a record that was compressed. Offset is then that of the record which completed it.
	Inflated bool
	Offset   int64
	// Body follows the header. Of an AUXTRACE record it lacks the hardware trace.
	Body []byte
}

// Size is the number of bytes of the header and the Body.
func (r *Record) Size() int { return headerSize + len(r.Body) }

// Mode is where a sample was taken, or whose a mapping is.
func (r *Record) Mode() Mode { return modeOf(r.Misc) }

// An Mmap is the body of an MMAP or MMAP2 record.
type Mmap struct {
	PID, TID            int32
	Start, Size, Offset uint64
	Path                string
	// An MMAP2 record has either a build id or an inode.
	BuildID []byte
	Inode   uint64

	major, minor, protection, flags uint32
	generation                      uint64
}

// A Comm is the body of a COMM record.
type Comm struct {
	PID, TID int32
	Name     string
}

// A Task is the body of a FORK or EXIT record.
type Task struct {
	PID, ParentPID, TID, ParentTID int32
	Time                           uint64
}

// A Ksymbol is the body of a KSYMBOL record: code that the kernel made while it ran.
type Ksymbol struct {
	Start   uint64
	Size    uint32
	Removed bool
	Name    string

	kind uint16
}

// A Body decodes what lies between a record's header and its trailer. The caller picks the method that suits the type.
type Body struct {
	cursor
	record *Record
}

// Short reports whether the body ended before what was read from it.
func (b *Body) Short() bool { return b.short }

// Mmap reads an MMAP or MMAP2 record.
func (b *Body) Mmap() Mmap {
	m := Mmap{PID: b.i32(), TID: b.i32(), Start: b.u64(), Size: b.u64(), Offset: b.u64()}
	if b.record.Type == TypeMmap2 {
		if b.record.Misc&miscMmapBuildID == 0 {
			m.major, m.minor, m.Inode, m.generation = b.u32(), b.u32(), b.u64(), b.u64()
		} else if id := b.take(4 + maxBuildID); id != nil {
			m.BuildID = slices.Clone(id[4:][:min(id[0], maxBuildID)])
		}
		m.protection, m.flags = b.u32(), b.u32()
	}
	m.Path = b.name()
	return m
}

// Comm reads a COMM record.
func (b *Body) Comm() Comm { return Comm{b.i32(), b.i32(), b.name()} }

// Task reads a FORK or EXIT record. The earliest kernels gave it no time.
func (b *Body) Task() Task {
	t := Task{PID: b.i32(), ParentPID: b.i32(), TID: b.i32(), ParentTID: b.i32()}
	if b.more() {
		t.Time = b.u64()
	}
	return t
}

// Ksymbol reads a KSYMBOL record.
func (b *Body) Ksymbol() Ksymbol {
	return Ksymbol{Start: b.u64(), Size: b.u32(), kind: b.u16(), Removed: b.u16()&1 != 0, Name: b.name()}
}

// Lost reads the count of a LOST or LOST_SAMPLES record.
func (b *Body) Lost() uint64 {
	if b.record.Type == TypeLost {
		b.u64()
	}
	return b.u64()
}

// OtherTask reads a SWITCH_CPU_WIDE record: the task that comes next or came before.
func (b *Body) OtherTask() (pid, tid int32) { return b.i32(), b.i32() }

// AllThreads reads a THREAD_MAP record, and reports whether it stands for every thread.
func (b *Body) AllThreads() bool { return b.u64() == 1 && int32(b.u64()) == -1 }

// Cgroup reads a CGROUP record.
func (b *Body) Cgroup() (id uint64, path string) { return b.u64(), b.name() }

// DeferredChain reads a CALLCHAIN_DEFERRED record: the user frames of the samples that name this cookie.
func (b *Body) DeferredChain() (cookie uint64, chain Words) { return b.u64(), b.words(b.u64(), 1) }

// Split parts a record other than a sample into its body and its trailer, which is put in stamp.
func (f *File) Split(r *Record, stamp *Stamp) (Body, error) {
	*stamp = noStamp
	data := r.Body
	if r.Type >= TypeAttr || !f.Attrs[0].StampsAll() {
		return Body{f.order.cursor(data), r}, nil
	}
	data = f.trimJunk(r.Type, data)
	a, err := f.attrAt(data, len(data)-f.ids.inTrailer)
	if err == nil && len(data) < a.trailerSize {
		err = ErrMalformed
	}
	if err != nil {
		return Body{f.order.cursor(data), r}, err
	}
	end := len(data) - a.trailerSize
	if a.StampsAll() {
		stamp.readTrailer(a, f.order.cursor(data[end:]))
	}
	return Body{f.order.cursor(data[:end]), r}, nil
}

// trimJunk ends a record with its trailer. Some kernels overstate the size of three types when several events ask for them.
func (f *File) trimJunk(t Type, data []byte) []byte {
	c := f.order.cursor(data)
	switch t {
	case TypeKsymbol:
		c.take(16)
		c.name()
	case TypeBPFEvent:
		c.take(16)
	case TypeTextPoke:
		c.u64()
		c.take(uint64(c.u16()) + uint64(c.u16()))
	default:
		return data
	}
	body := (len(data) - len(c.data) + 7) &^ 7
	for end := body; end < min(len(data), body+trailerFields.bytes()+1); end += 8 {
		if a, err := f.attrAt(data, end-f.ids.inTrailer); err == nil && body+a.trailerSize == end && (f.ids.single || f.order.u64(data[end-f.ids.inTrailer:]) != 0) {
			return data[:end]
		}
	}
	return data
}

// Decode reads all of a sample, and of any other record the Stamp alone.
func (f *File) Decode(r *Record, s *Sample) error {
	if r.Type == TypeSample {
		return f.Sample(r.Body, s)
	}
	_, err := f.Split(r, &s.Stamp)
	return err
}
