package perf

import "tracetui/readers/internal/perffile"

// Type is the kind of a record, numbered as in the kernel's perf_event.h.
// Its String is perf's name for it, such as "MMAP2" or "FINISHED_ROUND".
type Type = perffile.Type

// The types that the kernel writes. Those that perf adds tell only of the file.
const (
	Mmap              = perffile.TypeMmap
	Lost              = perffile.TypeLost
	Comm              = perffile.TypeComm
	Exit              = perffile.TypeExit
	Throttle          = perffile.TypeThrottle
	Unthrottle        = perffile.TypeUnthrottle
	Fork              = perffile.TypeFork
	Read              = perffile.TypeRead
	Sample            = perffile.TypeSample
	Mmap2             = perffile.TypeMmap2
	Aux               = perffile.TypeAux
	ItraceStart       = perffile.TypeItraceStart
	LostSamples       = perffile.TypeLostSamples
	Switch            = perffile.TypeSwitch
	SwitchCPUWide     = perffile.TypeSwitchCPUWide
	Namespaces        = perffile.TypeNamespaces
	Ksymbol           = perffile.TypeKsymbol
	BPFEvent          = perffile.TypeBPFEvent
	Cgroup            = perffile.TypeCgroup
	TextPoke          = perffile.TypeTextPoke
	AuxOutputHWID     = perffile.TypeAuxOutputHWID
	CallchainDeferred = perffile.TypeCallchainDeferred
)
