package tracefmt

import "strings"

// The kernel words some events with code of its own, and their print fmt is only a stand-in:
// it has tabs, no units and bare addresses, and leaves fields out.
var tracerWordings = map[string]struct {
	fields   []string
	printFmt string
}{
	"timerlat": {
		[]string{"seqnum", "context", "timer_latency"},
		`"#%u context %s timer_latency %llu ns", REC->seqnum, __print_symbolic(REC->context, {0, "irq"}, {1, "thread"}, {2, "user"}), REC->timer_latency`,
	},
	"context_switch": {switchFields, `"%u:%u:%s ==> [%03u] %u:%u:%s", ` + switchArguments},
	"wakeup":         {switchFields, `"%u:%u:%s + [%03u] %u:%u:%s", ` + switchArguments},
	"osnoise": {
		[]string{"runtime", "noise", "max_sample", "hw_count", "nmi_count", "irq_count", "softirq_count", "thread_count"},
		`"runtime %llu us noise %llu us max_sample %llu us hw=%u nmi=%u irq=%u softirq=%u thread=%u", REC->runtime, REC->noise, REC->max_sample, ` +
			`REC->hw_count, REC->nmi_count, REC->irq_count, REC->softirq_count, REC->thread_count`,
	},
}

var switchFields = []string{"prev_pid", "prev_prio", "prev_state", "next_cpu", "next_pid", "next_prio", "next_state"}

// The wakeup tracers record a state's place in the kernel's list, and not its bit.
const (
	stateLetters    = `{0, "R"}, {1, "S"}, {2, "D"}, {3, "T"}, {4, "t"}, {5, "X"}, {6, "Z"}, {7, "P"}, {8, "I"}`
	switchArguments = `REC->prev_pid, REC->prev_prio, __print_symbolic(REC->prev_state, ` + stateLetters + `), REC->next_cpu, ` +
		`REC->next_pid, REC->next_prio, __print_symbolic(REC->next_state, ` + stateLetters + `)`
)

var probeAddresses = strings.NewReplacer(`"(%lx <- %lx)`, `"(%ps <- %pS)`, `"(%lx)`, `"(%pS)`)

// wording returns the print fmt, or a better one.
func (f *Format) wording() string {
	if f.isProbe() {
		return probeAddresses.Replace(f.printFmt)
	}
	better, known := tracerWordings[f.Name]
	if !known || f.System != "ftrace" {
		return f.printFmt
	}
	for _, name := range better.fields {
		if f.Field(name) == nil {
			return f.printFmt
		}
	}
	return better.printFmt
}

// isProbe reports whether a kprobe, uprobe or fprobe writes the event.
func (f *Format) isProbe() bool {
	return f.Field("__probe_ip") != nil || f.Field("__probe_func") != nil
}
