package perf

import "tracetui/readers/internal/perffile"

// Type is the kind of a record, numbered as in the kernel's perf_event.h.
type Type uint32

// The types that the kernel writes.
const (
	Mmap              = Type(perffile.TypeMmap)
	Lost              = Type(perffile.TypeLost)
	Comm              = Type(perffile.TypeComm)
	Exit              = Type(perffile.TypeExit)
	Throttle          = Type(perffile.TypeThrottle)
	Unthrottle        = Type(perffile.TypeUnthrottle)
	Fork              = Type(perffile.TypeFork)
	Read              = Type(perffile.TypeRead)
	Sample            = Type(perffile.TypeSample)
	Mmap2             = Type(perffile.TypeMmap2)
	Aux               = Type(perffile.TypeAux)
	ItraceStart       = Type(perffile.TypeItraceStart)
	LostSamples       = Type(perffile.TypeLostSamples)
	Switch            = Type(perffile.TypeSwitch)
	SwitchCPUWide     = Type(perffile.TypeSwitchCPUWide)
	Namespaces        = Type(perffile.TypeNamespaces)
	Ksymbol           = Type(perffile.TypeKsymbol)
	BPFEvent          = Type(perffile.TypeBPFEvent)
	Cgroup            = Type(perffile.TypeCgroup)
	TextPoke          = Type(perffile.TypeTextPoke)
	AuxOutputHWID     = Type(perffile.TypeAuxOutputHWID)
	CallchainDeferred = Type(perffile.TypeCallchainDeferred)
)

// The types that perf adds.
const (
	Attr          = Type(perffile.TypeAttr)
	EventType     = Type(perffile.TypeEventType)
	TracingData   = Type(perffile.TypeTracingData)
	BuildID       = Type(perffile.TypeBuildID)
	FinishedRound = Type(perffile.TypeFinishedRound)
	IDIndex       = Type(perffile.TypeIDIndex)
	AuxtraceInfo  = Type(perffile.TypeAuxtraceInfo)
	Auxtrace      = Type(perffile.TypeAuxtrace)
	AuxtraceError = Type(perffile.TypeAuxtraceError)
	ThreadMap     = Type(perffile.TypeThreadMap)
	CPUMap        = Type(perffile.TypeCPUMap)
	StatConfig    = Type(perffile.TypeStatConfig)
	Stat          = Type(perffile.TypeStat)
	StatRound     = Type(perffile.TypeStatRound)
	EventUpdate   = Type(perffile.TypeEventUpdate)
	TimeConv      = Type(perffile.TypeTimeConv)
	Feature       = Type(perffile.TypeFeature)
	Compressed    = Type(perffile.TypeCompressed)
	FinishedInit  = Type(perffile.TypeFinishedInit)
	Compressed2   = Type(perffile.TypeCompressed2)
	BPFMetadata   = Type(perffile.TypeBPFMetadata)
)

// String returns perf's name for the type, such as "SAMPLE" or "MMAP2".
func (t Type) String() string { return perffile.Type(t).String() }
