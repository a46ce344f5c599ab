package perffile

import (
	"encoding/hex"
	"fmt"
	"time"
)

// DescribeHeader lists what the file says of itself.
func (f *File) DescribeHeader() []Field {
	var l fields
	l.text("magic", f.Magic)
	l.flag("pipe", f.Pipe)
	l.flag("big_endian", f.order.big)
	l.number("data_offset", uint64(f.parts[0].from))
	l.number("data_size", uint64(f.DataSize()))
	l.number("attrs", uint64(len(f.Attrs)))
	l.textIfSet("features", joinFeatures(f.present))
	l.textIfSet("hostname", f.Host)
	l.textIfSet("os_release", f.Release)
	l.textIfSet("perf_version", f.Version)
	l.textIfSet("arch", f.Arch)
	l.numberIfSet("cpus", uint64(max(f.CPUs, 0)))
	l.textIfSet("cpu_desc", f.cpuDesc)
	l.textIfSet("cpu_id", f.cpuID)
	l.numberIfSet("total_memory_kib", f.memoryKiB)
	l.textIfSet("cmdline", f.Command)
	if f.wallTime != 0 {
		l.text("wall_time", time.Unix(0, int64(f.wallTime)).UTC().Format(time.RFC3339Nano))
		l.number("wall_time_ts", f.wallTimeAt)
	}
	for i, g := range f.groups {
		members := f.Attrs[min(g.leader, uint32(len(f.Attrs))):]
		l.list(fmt.Sprint("group.", i), int(min(g.members, uint32(len(members)))), func(i int) string { return members[i].Name })
	}
	for i, entry := range f.BuildIDs {
		l.text(fmt.Sprint("build_id.", i), hex.EncodeToString(entry.ID)+" "+entry.Path)
	}
	return append(l, f.meta...)
}

const (
	kindNames       = "hardware software tracepoint cache raw breakpoint"
	sampleTypeNames = `IP TID TIME ADDR READ CALLCHAIN ID CPU PERIOD STREAM_ID RAW BRANCH_STACK REGS_USER STACK_USER WEIGHT DATA_SRC
		IDENTIFIER TRANSACTION REGS_INTR PHYS_ADDR AUX CGROUP DATA_PAGE_SIZE CODE_PAGE_SIZE WEIGHT_STRUCT`
	flagNames = `disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle mmap comm freq inherit_stat
		enable_on_exec task watermark precise_ip precise_ip mmap_data sample_id_all exclude_host exclude_guest exclude_callchain_kernel
		exclude_callchain_user mmap2 comm_exec use_clockid context_switch write_backward namespaces ksymbol bpf_event aux_output
		cgroup text_poke build_id inherit_thread remove_on_exec sigtrap defer_callchain defer_output`
	branchTypeNames = `USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX IN_TX NO_TX COND CALL_STACK IND_JUMP CALL NO_FLAGS
		NO_CYCLES TYPE_SAVE HW_INDEX PRIV_SAVE COUNTERS`
)

// DescribeAttr lists an event's name and settings.
func (f *File) DescribeAttr(a *Attr) []Field {
	var l fields
	l.textIfSet("name", a.Name)
	l.text("type", f.pmuName(a.kind))
	l.number("size", uint64(a.size))
	l.hex("config", a.Config)
	l.hexIfSet("config1", a.config1)
	l.hexIfSet("config2", a.config2)
	l.hexIfSet("config3", a.config3)
	if a.flags&flagFreq != 0 {
		l.number("sample_freq", a.period)
	} else {
		l.number("sample_period", a.period)
	}
	l.bits("sample_type", uint64(a.SampleType), sampleTypeNames)
	l.bits("read_format", a.readFormat, "TOTAL_TIME_ENABLED TOTAL_TIME_RUNNING ID GROUP LOST")
	l.bits("flags", a.flags, flagNames)
	l.numberIfSet("precise_ip", a.precise)
	l.numberIfSet("bp_type", uint64(a.breakpointType))
	if a.branchType != 0 {
		l.bits("branch_sample_type", a.branchType, branchTypeNames)
	}
	l.hexIfSet("sample_regs_user", a.UserRegisters)
	l.numberIfSet("sample_stack_user", uint64(a.UserStack))
	l.hexIfSet("sample_regs_intr", a.intrRegs)
	l.numberIfSet("sample_max_stack", uint64(a.maxStack))
	l.text("clock", a.Clock())
	l.list("ids", len(a.IDs), func(i int) string { return decimal(a.IDs[i]) })
	return l
}
