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
}

// A form is a kind of body that layouts cannot describe.
type form uint8

const (
	argumentsForm form = iota + 1 // fd: 3, count: 1f
	graphForm                     // may be a line of a call graph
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
	blockRules    = rules{"dev": asDevice, "old_dev": asDevice, "sector": asUnsigned, "rwbs": asText, "cmd": asText}
	timerRules    = rules{"hrtimer": asPointer, "timer": asPointer, "function": asSymbol}
	functionRules = rules{"ip": asSymbol, "parent_ip": asSymbol, "func": asSymbol, "calltime": asHexTime, "rettime": asHexTime}
	messageRules  = rules{"ip": asSymbol, "buf": asText, "str": asText}
)

// families gives events the systems and fields that the kernel's format files give them. The first that fits is used.
var families = []family{
	{system: "sched", names: "sched_switch", key: "next_pid", rules: rules{"prev_state": asState}, layouts: layouts(
		"prev_comm={prev_comm} prev_pid={prev_pid:d} prev_prio={prev_prio:d} prev_state={prev_state:w} ==> next_comm={next_comm} next_pid={next_pid:d} next_prio={next_prio:d}{...}",
		"prev_comm={prev_comm} prev_pid={prev_pid:d} prev_prio={prev_prio:d} prev_state={prev_state:w} next_comm={next_comm} next_pid={next_pid:d} next_prio={next_prio:d}{...}",
		"{prev_comm}:{prev_pid:d} [{prev_prio:d}] {prev_state:w} ==> {next_comm}:{next_pid:d} [{next_prio:d}]",
	)},
	{system: "sched", names: "sched_wakeup sched_wakeup_new sched_waking", key: "pid", layouts: layouts(
		"comm={comm} pid={pid:d} prio={prio:d}{...}",
		"{comm}:{pid:d} [{prio:d}] CPU:{target_cpu:d}",
		"{comm}:{pid:d} [{prio:d}] success={success:d} CPU:{target_cpu:d}",
		"{comm}:{pid:d} [{prio:d}]<CANT FIND FIELD success> CPU:{target_cpu:d}",
	)},
	{system: "sched", names: "sched_process_fork", key: "child_pid", layouts: layouts(
		"comm={parent_comm} pid={parent_pid:d} child_comm={child_comm} child_pid={child_pid:d}{...}",
		"parent_comm={parent_comm} parent_pid={parent_pid:d} child_comm={child_comm} child_pid={child_pid:d}{...}",
	)},
	{system: "sched", names: "sched_process_exec", layouts: layouts("filename={filename} pid={pid:d} old_pid={old_pid:d}{...}")},
	{system: "sched", names: "sched_*", layouts: layouts("comm={comm} pid={pid:d}{...}")},
	{system: "task", names: "task_newtask task_rename", rules: rules{"clone_flags": asPointer}, layouts: layouts(
		"pid={pid:d} comm={comm} clone_flags={clone_flags:w}{...}",
		"pid={pid:d} oldcomm={oldcomm} newcomm={newcomm} oom_score_adj={oom_score_adj:d}",
		"oldcomm={oldcomm} newcomm={newcomm} oom_score_adj={oom_score_adj:d}",
	)},

	{system: "irq", names: "irq_handler_entry irq_handler_exit", key: "irq", layouts: layouts("irq={irq:d} name={name}")},
	{system: "irq", names: "softirq_entry softirq_exit softirq_raise", rules: rules{"vec": asSoftirq}, layouts: layouts("vec={vec}")},
	{system: "irq", names: "tasklet_entry tasklet_exit", rules: rules{"tasklet": asPointer, "function": asSymbol}},
	{system: "irq_vectors", names: "local_timer_e* reschedule_e* call_function_* irq_work_e* x86_platform_ipi_e* *_apic_entry *_apic_exit vector_*"},
	{system: "ipi", names: "ipi_*", rules: rules{"reason": asText, "target_cpus": asText, "cpumask": asText}, layouts: layouts(
		"({reason})",
		"target_mask={target_cpus:w} ({reason})",
	)},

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
	{system: "timer", names: "hrtimer_* timer_* itimer_* tick_stop", rules: timerRules},
	{system: "lock", names: "contention_begin contention_end", key: "lock_addr", rules: rules{"lock_addr": asPointer, "flags": asLockFlags}, layouts: layouts(
		"{lock_addr:w} (flags={flags})",
		"{lock_addr:w} (ret={ret:d})",
	)},

	{system: "ftrace", names: "function func_repeats", rules: functionRules, layouts: layouts(
		"ip={ip} parent_ip={parent_ip}",
		"{ip} <-- {parent_ip}",
		"{ip} <-{parent_ip}",
		"{ip}",
	)},
	{system: "ftrace", names: "funcgraph_entry funcgraph_exit", key: "depth", form: graphForm, rules: functionRules, layouts: layouts(
		"--> {func} ({depth:d})",
		"<-- {func} ({depth:d}) (start: {calltime:w}  end: {rettime:w}) over: {_}",
	)},
	{system: "ftrace", names: "print bprint", rules: messageRules, layouts: layouts("ip={ip} buf={buf}", "{ip}: {buf}", "{ip:w}:{buf}", "{buf}")},
	{system: "ftrace", names: "bputs", rules: messageRules, layouts: layouts("ip={ip} str={str}", "{ip}: {str}")},
	{system: "ftrace", names: "kernel_stack user_stack", form: stackForm},
	{system: "ftrace", names: "context_switch wakeup", rules: rules{"prev_state": asText, "next_state": asText}, layouts: layouts(
		"{prev_pid:d}:{prev_prio:d}:{prev_state:w} {_} [{next_cpu:d}] {next_pid:d}:{next_prio:d}:{next_state:w} {next_comm}",
	)},
	{system: "ftrace", names: "hwlat osnoise timerlat raw_data branch"},

	{system: "power", names: "cpu_idle cpu_frequency cpu_frequency_limits clock_set_rate clock_enable clock_disable suspend_resume"},
	{system: "signal", names: "signal_generate signal_deliver"},
	{system: "exceptions", names: "page_fault_user page_fault_kernel"},
	{system: "kmem", names: "kmalloc* kfree kmem_cache_* mm_page_* rss_stat"},
	{system: "vmscan", names: "mm_vmscan_* mm_shrink_slab_*"},
	{system: "filemap", names: "mm_filemap_*"},
	{system: "net", names: "net_dev_* netif_* napi_gro_*"},
	{system: "binder", names: "binder_*"},
	{system: "ext4", names: "ext4_*"},
	{system: "f2fs", names: "f2fs_*"},
	{system: "jbd2", names: "jbd2_*"},
	{system: "rcu", names: "rcu_*"},
	{system: "writeback", names: "writeback_*"},
}
