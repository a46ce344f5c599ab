package ftracetext

import (
	"path"
	"strings"
)

// A family is events that are printed alike.
type family struct {
	system string
	names  string // globs, with spaces between
	// layouts are tried in order. A body that fits none, such as one from report -R, is read as pairs.
	layouts []*layout
	rules   rules
	key     string // a field without which the body must be damaged
	form    form
	// renames gives the kernel's names for fields that are printed under others.
	renames names
	// standsFor is the event whose part these play in a file that lacks it, and aliases gives that event's names for their fields.
	standsFor string
	aliases   names
	// octal lists the fields that report -R too prints in octal, with no sign of that.
	octal []string
}

type names map[string]string

// A form is a kind of body that layouts cannot describe.
type form uint8

const (
	argumentsForm form = iota + 1 // fd: 3, count: 1f
	graphForm                     // may be a line of a call graph
	switchForm                    // trace-cmd report -w may add a latency
	stackForm                     // goes on over the next lines
)

func layouts(patterns ...string) (compiled []*layout) {
	for _, pattern := range patterns {
		compiled = append(compiled, compileLayout(pattern))
	}
	return compiled
}

func familyOf(name string) *family {
	for i := range families {
		for glob := range strings.FieldsSeq(families[i].names) {
			if ok, _ := path.Match(glob, name); ok {
				return &families[i]
			}
		}
	}
	return &family{}
}

var (
	blockRules       = rules{"dev": asDevice, "old_dev": asDevice, "sector": asUnsigned, "rwbs": asText, "cmd": asText}
	timerRules       = rules{"hrtimer": asPointer, "timer": asPointer, "function": asSymbol}
	functionRules    = rules{"ip": asSymbol, "parent_ip": asSymbol, "func": asSymbol, "calltime": asHexTime, "rettime": asHexTime}
	messageRules     = rules{"ip": asSymbol, "buf": asText, "str": asText}
	noiseRules       = rules{"start": asSeconds, "desc": asText}
	schedTracerRules = rules{"prev_state": asText, "next_state": asText}
)

const noiseLayout = "start {start:w} duration {duration:d} ns"

func schedTracerLayouts(sign string) []*layout {
	prev, next := "{prev_pid:d}:{prev_prio:d}:{prev_state:w} "+sign+" ", "{next_pid:d}:{next_prio:d}:{next_state:w}"
	return layouts(prev+"[{next_cpu:d}] "+next+" {next_comm}", prev+"[{next_cpu:d}] "+next, prev+next)
}

// families gives events the systems and fields that the kernel's format files give them. The first that fits is used.
var families = []family{
	{system: "sched", names: "sched_switch", key: "next_pid", form: switchForm, rules: rules{"prev_state": asState}, layouts: layouts(
		"prev_comm={prev_comm} prev_pid={prev_pid:d} prev_prio={prev_prio:d} prev_state={prev_state:w} ==> next_comm={next_comm} next_pid={next_pid:d} next_prio={next_prio:d}{...}",
		"prev_comm={prev_comm} prev_pid={prev_pid:d} prev_prio={prev_prio:d} prev_state={prev_state:w} next_comm={next_comm} next_pid={next_pid:d} next_prio={next_prio:d}{...}",
		"task {prev_comm}:{prev_pid:d} [{prev_prio:d}] ({prev_state:w}) ==> {next_comm}:{next_pid:d} [{next_prio:d}]",
		"{prev_comm}:{prev_pid:d} [{prev_prio:d}] {prev_state:w} ==> {next_comm}:{next_pid:d} [{next_prio:d}]",
		"task {prev_comm}:{prev_pid:d} [{prev_prio:d}] ==> {next_comm}:{next_pid:d} [{next_prio:d}]",
		"{prev_pid:d}:{prev_prio:d}:{prev_state:w} ==> {next_pid:d}:{next_prio:d}:? {next_comm}",
		"{prev_pid:d}:{prev_prio:d}:{prev_state:w} ==> {next_pid:d}:{next_prio:d}: {next_comm}",
	)},
	{system: "sched", names: "sched_wakeup sched_wakeup_new sched_waking", key: "pid", layouts: layouts(
		"comm={comm} pid={pid:d} prio={prio:d}{...}",
		"{comm}:{pid:d} [{prio:d}] CPU:{target_cpu:d}",
		"{comm}:{pid:d} [{prio:d}] success={success:d} CPU:{target_cpu:d}",
		"{comm}:{pid:d} [{prio:d}]<CANT FIND FIELD success> CPU:{target_cpu:d}",
		"task {comm}:{pid:d} [{prio:d}] success={success:d} [{target_cpu:d}]",
		"task {comm}:{pid:d} [{prio:d}] success={success:d}",
		"{_:d}:{_:w}:{_:w} + {pid:d}:{prio:d}:{_:w} {comm} [{target_cpu:d}] {_:w}",
		"{_:d}:{_:w}:{_:w} + {pid:d}:{prio:d}:{_:w} {comm} Success",
		"{_:d}:{_:w}:{_:w} + {pid:d}:{prio:d}:{_:w} {comm} Failed",
	)},
	{system: "sched", names: "sched_process_fork", key: "child_pid", layouts: layouts(
		"comm={parent_comm} pid={parent_pid:d} child_comm={child_comm} child_pid={child_pid:d}{...}",
		"parent_comm={parent_comm} parent_pid={parent_pid:d} child_comm={child_comm} child_pid={child_pid:d}{...}",
		"parent {parent_comm}:{parent_pid:d} child {child_comm}:{child_pid:d}",
	)},
	{system: "sched", names: "sched_process_exec", layouts: layouts("filename={filename} pid={pid:d} old_pid={old_pid:d}{...}")},
	{system: "sched", names: "sched_*", layouts: layouts(
		"comm={comm} pid={pid:d}{...}",
		"task {comm}:{pid:d} [{prio:d}] from: {orig_cpu:d} to: {dest_cpu:d}",
		"task {comm}:{pid:d} [{prio:d}]",
		"task: {comm}:{pid:d} runtime: {runtime:d} [ns], vruntime: {vruntime:d} [ns]",
		"task: {comm}:{pid:d} {_:w}: {delay:d} [ns]",
	)},
	{system: "task", names: "task_newtask task_rename", rules: rules{"clone_flags": asPointer}, layouts: layouts(
		"pid={pid:d} comm={comm} clone_flags={clone_flags:w}{...}",
		"pid={pid:d} oldcomm={oldcomm} newcomm={newcomm} oom_score_adj={oom_score_adj:d}",
		"oldcomm={oldcomm} newcomm={newcomm} oom_score_adj={oom_score_adj:d}",
	)},

	{system: "irq", names: "irq_handler_entry irq_handler_exit", key: "irq", layouts: layouts(
		"irq={irq:d} name={name}",
		"irq={irq:d} handler={name}",
	), renames: names{"return": "ret"}},
	{system: "irq", names: "softirq_entry softirq_exit softirq_raise", rules: rules{"vec": asSoftirq}, layouts: layouts("vec={vec}", "softirq={vec}")},
	{system: "irq", names: "tasklet_entry tasklet_exit", rules: rules{"tasklet": asPointer, "function": asSymbol}},
	{system: "irq_vectors", names: "local_timer_e* reschedule_e* call_function_* irq_work_e* x86_platform_ipi_e* *_apic_entry *_apic_exit vector_*"},
	{system: "ipi", names: "ipi_*", rules: rules{"reason": asText, "target_cpus": asText, "cpumask": asText, "callsite": asSymbol, "callback": asSymbol}, layouts: layouts(
		"({reason})",
		"target_mask={target_cpus:w} ({reason})",
	)},
	{system: "csd", names: "csd_*", rules: rules{"callsite": asSymbol, "func": asSymbol, "csd": asPointer}},

	{system: "raw_syscalls", names: "sys_enter", key: "id", rules: rules{"args": asText}, layouts: layouts("NR {id:d} ({args})")},
	{system: "raw_syscalls", names: "sys_exit", key: "ret", rules: rules{"ret": asResult}, layouts: layouts("NR {id:d} = {ret:d}")},
	{system: "syscalls", names: "sys_enter_*", form: argumentsForm},
	{system: "syscalls", names: "sys_exit_*", key: "ret", rules: rules{"ret": asResult}, layouts: layouts(
		"__syscall_nr={__syscall_nr:d} ret={ret:w}",
		"{_:w} -> {ret:w}",
		"{ret:w}",
	)},

	{system: "block", names: "block_rq_insert block_rq_issue block_rq_merge block_io_start block_io_done", key: "sector", rules: blockRules, layouts: layouts(
		"{dev:w} {rwbs:w} {bytes:d} ({cmd}) {sector:d} + {nr_sector:d} [{comm}]",
		"{dev:w} {rwbs:w} {bytes:d} ({cmd}) {sector:d} + {nr_sector:d} {ioprio:w} [{comm}]",
	)},
	{system: "block", names: "block_rq_complete block_rq_requeue block_rq_error block_rq_abort block_bio_complete", key: "sector", rules: blockRules, layouts: layouts(
		"{dev:w} {rwbs:w} ({cmd}) {sector:d} + {nr_sector:d} [{error:d}]",
		"{dev:w} {rwbs:w} ({cmd}) {sector:d} + {nr_sector:d} {ioprio:w} [{error:d}]",
		"{dev:w} {rwbs:w} {sector:d} + {nr_sector:d} [{error:d}]",
	)},
	{system: "block", names: "block_*", rules: blockRules, layouts: layouts(
		"{dev:w} {rwbs:w} {sector:d} + {nr_sector:d} [{comm}]",
		"{dev:w} {rwbs:w} {sector:d} / {new_sector:d} [{comm}]",
		"{dev:w} {rwbs:w} {sector:d} + {nr_sector:d} <- ({old_dev:w}) {old_sector:d}{...}",
		"{dev:w} sector={sector:d} size={size:d}",
		"[{comm}] {nr_rq:d}",
		"[{comm}]",
	)},

	{system: "workqueue", names: "workqueue_*", rules: rules{"work": asPointer, "function": asSymbol}, layouts: layouts(
		"work struct {work:w}: function {function}",
		"work struct {work:w}{...}",
		"work struct={work:w}{...}",
	)},
	{system: "timer", names: "hrtimer_* timer_* itimer_* tick_stop", rules: timerRules, layouts: layouts(
		"hrtimer {hrtimer:w}, func {function:w}, expires {expires:d}, softexpires {softexpires:d}",
		"hrtimer {hrtimer:w}, now {now:d}",
		"hrtimer {hrtimer:w}",
		"timer {timer:w}: func {function:w}, expires {expires:d}, timeout {timeout:d}",
		"timer {timer:w}: now {now:d}",
		"timer {timer:w}",
	)},
	{system: "lock", names: "contention_begin contention_end", key: "lock_addr", rules: rules{"lock_addr": asPointer, "flags": asLockFlags}, layouts: layouts(
		"{lock_addr:w} (flags={flags})",
		"{lock_addr:w} (ret={ret:d})",
	)},

	{system: "ftrace", names: "function func_repeats", rules: functionRules, layouts: layouts(
		"ip={ip} parent_ip={parent_ip}",
		"{ip} <-- {parent_ip}",
		"{ip} <-{parent_ip}",
		"{ip:w} ({parent_ip:w})",
		"{ip}",
	)},
	{system: "ftrace", names: "funcgraph_entry funcgraph_exit", key: "depth", form: graphForm, rules: functionRules, layouts: layouts(
		"--> {func} ({depth:d})",
		"<-- {func} ({depth:d}) (start: {calltime:w}  end: {rettime:w}) over: {_}",
	)},
	{system: "ftrace", names: "print bprint", rules: messageRules, layouts: layouts("ip={ip} buf={buf}", "{ip}: {buf}", "{ip:w}:{buf}", "{buf}")},
	{system: "ftrace", names: "bputs", rules: messageRules, layouts: layouts("ip={ip} str={str}", "{ip}: {str}")},
	{system: "ftrace", names: "kernel_stack user_stack", form: stackForm},
	{system: "ftrace", names: "context_switch", standsFor: "sched_switch", rules: schedTracerRules, layouts: schedTracerLayouts("==>")},
	{
		system: "ftrace", names: "wakeup", standsFor: "sched_wakeup", rules: schedTracerRules, layouts: schedTracerLayouts("+"),
		aliases: names{"next_pid": "pid", "next_comm": "comm", "next_prio": "prio", "next_cpu": "target_cpu"},
	},
	{system: "ftrace", names: "timerlat", key: "timer_latency", rules: rules{"context": asContext}, layouts: layouts(
		"#{seqnum:d} context {context:w} timer_latency {timer_latency:d} ns",
		"seq:{seqnum:d} context:{context:d} timer_latency:{timer_latency:d}",
	)},
	{system: "ftrace", names: "osnoise", key: "noise", layouts: layouts(
		"{runtime:d} {noise:d} {_:w} {max_sample:d} {hw_count:d} {nmi_count:d} {irq_count:d} {softirq_count:d} {thread_count:d}",
		"noise:{noise:d} max_sample:{max_sample:d} hw:{hw_count:d} nmi:{nmi_count:d} irq:{irq_count:d} softirq:{softirq_count:d} thread:{thread_count:d}",
	)},
	{system: "ftrace", names: "hwlat", layouts: layouts(
		"#{seqnum:d} inner/outer(us): {duration:d}/{outer_duration:d} ts:{tv_sec:d}.{tv_nsec:d} count:{count:d} nmi-total:{nmi_total_ts:d} nmi-count:{nmi_count:d}",
		"#{seqnum:d} inner/outer(us): {duration:d}/{outer_duration:d} ts:{tv_sec:d}.{tv_nsec:d} count:{count:d}{...}",
		"#{seqnum:d} inner/outer(us): {duration:d}/{outer_duration:d} ts:{tv_sec:d}.{tv_nsec:d}{...}",
		"cnt:{seqnum:d} ts:{tv_sec:d}.{tv_nsec:d} inner:{duration:d} outer:{outer_duration:d} count:{count:d} nmi-ts:{nmi_total_ts:d} nmi-count:{nmi_count:d}",
	)},
	{system: "ftrace", names: "raw_data branch"},

	{system: "osnoise", names: "thread_noise", key: "duration", rules: noiseRules, layouts: layouts("{comm}:{pid:d} " + noiseLayout)},
	{system: "osnoise", names: "irq_noise", key: "duration", rules: noiseRules, layouts: layouts("{desc}:{vector:d} " + noiseLayout)},
	{system: "osnoise", names: "softirq_noise", key: "duration", rules: rules{"start": asSeconds, "vector": asVector}, layouts: layouts("{_}:{vector:d} " + noiseLayout)},
	{system: "osnoise", names: "nmi_noise sample_threshold", key: "duration", rules: noiseRules, layouts: layouts(
		noiseLayout,
		noiseLayout+" interference {interference:d}",
	)},

	{system: "power", names: "cpu_frequency_limits", renames: names{"min": "min_freq", "max": "max_freq"}},
	{system: "power", names: "cpu_idle cpu_idle_miss cpu_frequency clock_set_rate clock_enable clock_disable suspend_resume"},
	{system: "signal", names: "signal_generate signal_deliver"},
	{system: "exceptions", names: "page_fault_user page_fault_kernel"},
	{system: "kmem", names: "kmalloc* kfree kmem_cache_* mm_page_* rss_stat"},
	{system: "vmscan", names: "mm_vmscan_*", renames: names{
		"classzone": "highest_zoneidx", "flags": "reclaim_flags", "usect_delayed": "usec_delayed",
		"nr_activate_anon": "nr_activate0", "nr_activate_file": "nr_activate1",
	}},
	{system: "vmscan", names: "mm_shrink_slab_*", rules: rules{"shrink": asSymbol, "shr": asPointer}, layouts: layouts(
		"{shrink} {shr:w}: nid: {nid:d} objects to shrink {nr_objects_to_shrink:d} gfp_flags {gfp_flags:w} cache items {cache_items:d} delta {delta:d} total_scan {total_scan:d} priority {priority:d}",
		"{shrink} {shr:w}: nid: {nid:d} unused scan count {unused_scan:d} new scan count {new_scan:d} total_scan {total_scan:d} last shrinker return val {retval:d}",
	)},
	{system: "compaction", names: "mm_compaction_*", renames: names{
		"node": "nid", "zone": "idx", "classzone_idx": "highest_zoneidx", "priority": "prio", "consider": "considered", "mode": "sync",
	}, layouts: layouts("range=({start_pfn:w} ~ {end_pfn:w}){...}")},
	{system: "filemap", names: "mm_filemap_*"},
	{system: "net", names: "net_dev_* netif_* napi_gro_*"},
	{system: "binder", names: "binder_*"},
	{system: "ext4", names: "ext4_*"},
	{system: "f2fs", names: "f2fs_*"},
	{system: "jbd2", names: "jbd2_*"},
	{system: "rcu", names: "rcu_*"},
	{system: "writeback", names: "writeback_*"},
}
