package kernel

import (
	"slices"
	"strings"
)

var tracerPrefixes = []string{
	"trace_event_", "__trace_", "trace_buffer_", "trace_function", "__traceiter_", "perf_trace_", "perf_tp_event", "__bpf_trace_", "bpf_trace_run",
	"ftrace_", "__ftrace_", "function_trace_", "function_stack_trace_", "stack_trace_", "arch_stack_walk", "stacktrace_", "event_triggers_",
	"kprobe_trace_", "kprobe_dispatcher", "kprobe_ftrace_", "kprobe_perf_", "return_to_handler", "__perf_event_task_sched_", "perf_event_task_sched_",
	"trace_sched_", "probe_sched_", "probe_wakeup",
}

var scheduler = []string{
	"__schedule", "schedule", "__schedule_loop", "context_switch", "__switch_to", "__switch_to_asm", "finish_task_switch", "prepare_task_switch",
	"schedule_timeout", "schedule_timeout_idle", "schedule_timeout_interruptible", "schedule_timeout_killable", "schedule_timeout_uninterruptible",
	"schedule_hrtimeout", "schedule_hrtimeout_range", "schedule_hrtimeout_range_clock", "schedule_idle", "schedule_preempt_disabled",
	"schedule_rtlock", "rt_mutex_schedule", "io_schedule", "io_schedule_timeout", "__cond_resched", "_cond_resched",
	"preempt_schedule", "preempt_schedule_common", "preempt_schedule_irq", "preempt_schedule_notrace", "preempt_schedule_thunk", "preempt_schedule_notrace_thunk",
	"try_to_wake_up", "ttwu_do_activate", "ttwu_do_wakeup", "default_wake_function", "wake_up_process", "wake_up_state", "wake_up_q",
}

// IsMachinery reports whether a function belongs to the tracer or the scheduler.
func IsMachinery(symbol string) bool {
	// The compiler's copies are called finish_task_switch.isra.0 and the like.
	symbol, _, _ = strings.Cut(symbol, ".")
	return slices.Contains(scheduler, symbol) || slices.ContainsFunc(tracerPrefixes, func(prefix string) bool { return strings.HasPrefix(symbol, prefix) })
}

// TrimStack takes the machinery off the inner end of a stack that lists its outermost frame first. It leaves one frame at least.
func TrimStack(symbols []string) []string {
	for len(symbols) > 1 && IsMachinery(symbols[len(symbols)-1]) {
		symbols = symbols[:len(symbols)-1]
	}
	return symbols
}

// StackLine writes a stack that lists its outermost frame first as "read ← run ← main".
func StackLine(symbols []string) string {
	symbols = slices.Clone(symbols)
	slices.Reverse(symbols)
	return strings.Join(symbols, " ← ")
}

// SplitStack takes a folded stack apart. The JVM's names have semicolons of their own: "Lcom/Cart;::total(Ljava/lang/String;I)V".
func SplitStack(folded string) (symbols []string) {
	start, inParameters := 0, false
	for at := range len(folded) {
		switch folded[at] {
		case '(':
			inParameters = true
		case ')':
			inParameters = false
		case ';':
			if !inParameters && !strings.HasPrefix(folded[at+1:], "::") && !strings.HasPrefix(folded[at+1:], ";") {
				symbols, start = append(symbols, folded[start:at]), at+1
			}
		}
	}
	return append(symbols, folded[start:])
}
