package tables_test

import (
	"fmt"
	"strings"
	"testing"

	"tracetui/internal/corpus"
	. "tracetui/teval/tracetest"
)

func TestHandlers(t *testing.T) {
	runCorners(t, []corner{
		{"an irq pairs on its own CPU", "0 0 0 irq_handler_entry irq=5 name=nic; 1 1 0 irq_handler_entry irq=5 name=nic; 4 1 0 irq_handler_exit irq=5; 9 0 0 irq_handler_exit irq=5",
			Query{Table: "irq"}, "irq name min max", "5 nic 3 9"},
		{"vectors and IPIs", "0 0 0 irq_vectors:reschedule_entry vector=253; 2 0 0 irq_vectors:reschedule_exit vector=253; 3 0 0 ipi_entry reason=Wake; 8 0 0 ipi_exit reason=Wake",
			Query{Table: "irq-vectors"}, "name total", "Wake 5; reschedule 2"},
		{"work pairs in its thread, across CPUs", "0 0 7 workqueue_execute_start work=1 function=flush; 3 0 8 workqueue_execute_end work=1 function=flush; 9 1 7 workqueue_execute_end work=1 function=flush",
			Query{Table: "workqueue"}, "function total", "flush 9"},
		{"a timer is late", "0 0 1 hrtimer_start hrtimer=9 expires=500; 40 0 1 hrtimer_expire_entry hrtimer=9 function=tick now=530; 44 0 1 hrtimer_expire_exit hrtimer=9",
			Query{Table: "timers"}, "function total max_late", "tick 4 30"},
		{"a wait has its last flags", "0 0 1 contention_begin lock_addr=64 flags=SPIN; 5 0 1 contention_begin lock_addr=64 flags=MUTEX; 20 0 1 contention_end lock_addr=64",
			Query{Table: "locks", By: []string{"flags"}}, "flags total", "MUTEX 20"},
		{"an exit lasts until its thread is gone", "0 0 0 switch R 1; 1 0 1 sys_exit id=0 ret=0; 5 0 1 sys_enter id=60; 9 0 1 switch X 0; 90 0 0 switch R 2",
			Query{Table: "syscalls", By: []string{"nr"}, Unpaired: true, Filter: "nr == 60"}, "nr total", "60 4"},
		{"a mutex begins twice", "0 0 1 contention_begin lock_addr=64; 5 0 1 contention_begin lock_addr=64; 20 0 1 contention_end lock_addr=64",
			Query{Table: "locks"}, "lock count total", "64 1 20"},
	})
}

func TestSyscalls(t *testing.T) {
	syscalls := Query{Table: "syscalls"}
	const forkAndExit = "arch x86_64; 0 0 1 sys_enter id=56; 5 0 1 sys_exit id=56 ret=2; 7 1 2 sys_exit id=56 ret=0; 9 1 2 sys_enter id=231; 20 0 1 tick"
	const sigreturn = "0 0 1 sys_enter id=15; 5 0 1 sys_exit id=-1 ret=-4"
	corners := []corner{
		{"a fork child's exit is no call", forkAndExit, syscalls, "syscall count total", "clone 1 5"},
		{"and exit never returns", forkAndExit, Query{Table: "syscalls", Unpaired: true, By: by("syscall", "unpaired")}, "syscall unpaired", "clone never started; exit_group never stopped"},
		{"rt_sigreturn is no call", sigreturn, syscalls, "syscall", ""},
		{"and its way out is no unpaired one", sigreturn, Query{Table: "syscalls", Unpaired: true}, "syscall", ""},
		{"with no exit of its own, it ends at once", "0 0 0 switch R 1; 1 0 1 sys_enter_rt_sigreturn; 50 0 1 sys_enter_read; 53 0 1 sys_exit_read ret=1; 60 0 1 switch S 0",
			Query{Table: "cputime"}, "on_cpu syscall", "60 3"},
		{"a filter kept one end of two calls", "0 0 1 sys_enter id=1; 5 0 1 sys_exit id=59 ret=0", syscalls, "syscall", ""},
		{"execveat leaves as execve", "arch x86_64; 0 0 1 sys_enter id=322; 5 0 1 sys_exit id=59 ret=0", syscalls, "syscall total", "execveat 5"},
		{"also where the architecture is unknown", "0 0 1 sys_enter id=322; 5 0 1 sys_exit id=59 ret=0", syscalls, "syscall total", "syscall_322 5"},
		{"and in the events of single calls", "0 0 1 sys_enter_execveat; 5 0 1 sys_exit_execve ret=0", syscalls, "syscall total", "execveat 5"},
		{"the exec of a 32-bit program leaves as its own", "arch x86_64; 0 0 1 sys_enter id=59; 5 0 1 sys_exit id=11 ret=0", syscalls, "syscall total", "execve 5"},
		{"an exec on an older arm64 leaves as -1", "arch aarch64; 0 0 1 sys_enter id=221; 5 0 1 sys_exit id=-1 ret=0", syscalls, "syscall total", "execve 5"},
		{"a thread returns from an exec under its process's pid", "arch x86_64; 0 0 2 sys_enter id=59; 3 0 1 sched_process_exec pid=1 old_pid=2; " +
			"5 0 1 sys_exit id=59 ret=0; 6 0 1 sys_enter id=12; 7 0 1 sys_exit id=12 ret=0",
			Query{Table: "syscalls", By: by("syscall", "pid")}, "syscall pid total", "brk 1 1; execve 2 5"},
		{"errors", "0 0 1 sys_enter id=2; 1 0 1 sys_exit id=2 ret=-2; 2 0 1 sys_enter id=2; 3 0 1 sys_exit id=2 ret=-4096",
			Query{Table: "syscalls", By: by("syscall", "errno")}, "syscall errno errors", "syscall_2 ENOENT 1; syscall_2 - 0"},
		{"per-call events", "arch aarch64; 0 0 1 sys_enter_read fd=1; 4 0 1 sys_exit_read ret=1; 5 0 1 sys_enter_novel; 6 0 1 sys_exit_novel ret=0",
			Query{Table: "syscalls", By: by("syscall", "nr")}, "syscall nr total", "novel - 1; read 63 4"},
	}
	for arch, nr := range map[string]int{"x86_64": 257, "i686": 295, "aarch64": 56, "armv7l": 322, "riscv64": 56, "s390x": 288} {
		script := fmt.Sprintf("arch %s; 0 0 1 sys_enter id=%d; 1 0 1 sys_exit id=%[2]d ret=3", arch, nr)
		corners = append(corners, corner{arch, script, syscalls, "syscall", "openat"})
	}
	runCorners(t, corners)
}

// requests expands statements of the form "TIME PID EVENT RWBS SECTOR SECTORS", all on device 8,1.
func requests(short string) (script string) {
	for statement := range strings.SplitSeq(short, ";") {
		w := strings.Fields(statement)
		script += fmt.Sprintf("%s 0 %s block_%s dev=8388609 rwbs=%s sector=%s nr_sector=%s\n", w[0], w[1], w[2], w[3], w[4], w[5])
	}
	return script
}

func TestBlock(t *testing.T) {
	block := Query{Table: "block", By: by("dev", "op", "pid")}
	var corners []corner
	for _, c := range [][3]string{
		{"the submitter inserts", "0 1 rq_insert R 8 8; 3 2 rq_issue R 8 8; 10 0 rq_complete R 8 8", "8,1 read 1 1 7 3 4096"},
		{"a bypass has no queue time", "3 2 rq_issue R 8 8; 10 0 rq_complete R 8 8", "8,1 read 2 1 7 - 4096"},
		{"a flush completes at sector -1", "0 1 rq_issue FF 0 0; 9 0 rq_complete FF 18446744073709551615 0", "8,1 flush 1 1 9 - 0"},
		{"a flush-sequenced write completes twice", "0 1 rq_issue WS 8 8; 5 0 rq_complete WS 8 8; 6 1 rq_issue WS 8 8; 7 0 rq_complete WS 8 0; 9 0 rq_complete WS 8 8", "8,1 write 1 2 8 - 8192"},
		{"partial completions add up", "0 1 rq_issue R 8 24; 2 0 rq_complete R 8 8; 4 0 rq_complete R 16 8; 9 0 rq_complete R 24 8", "8,1 read 1 1 9 - 12288"},
		{"a requeue goes on waiting", "0 1 rq_insert W 8 8; 2 2 rq_issue W 8 8; 3 2 rq_requeue W 8 8; 4 2 rq_insert W 8 8; 10 2 rq_issue W 8 8; 15 0 rq_complete W 8 8", "8,1 write 1 1 5 10 4096"},
		{"a front merge moves the start", "0 1 rq_insert W 16 8; 2 1 bio_frontmerge W 8 8; 5 2 rq_issue W 8 16; 9 0 rq_complete W 8 16", "8,1 write 1 1 4 5 8192"},
		{"a zone append completes where it was written", "0 1 rq_issue ZAS 4096 8; 3 0 rq_complete ZAS 4120 8", "8,1 write 1 1 3 - 4096"},
		{"in its own zone", "0 1 rq_issue ZA 4096 8; 1 2 rq_issue ZA 6144 8; 3 0 rq_complete ZA 6152 8; 9 0 rq_complete ZA 4104 8",
			"8,1 write 1 1 9 - 4096; 8,1 write 2 1 2 - 4096"},
		{"and with its own length", "0 1 rq_issue ZA 4096 16; 1 2 rq_issue ZA 4096 8; 3 0 rq_complete ZA 4096 8; 9 0 rq_complete ZA 4104 16",
			"8,1 write 1 1 9 - 8192; 8,1 write 2 1 2 - 4096"},
		{"an older kernel has no letter for it", "0 1 rq_issue NS 4096 8; 3 0 rq_complete NS 4120 8", "8,1 other 1 1 3 - 4096"},
		{"it does not end its zone's reset", "0 1 rq_issue N 4096 0; 3 0 rq_complete N 4120 8", ""},
		{"a plain write completes only where it began", "0 1 rq_issue W 4096 8; 3 0 rq_complete W 4120 8", ""},
		{"a stale write does not match a read", "0 1 rq_issue W 8 8; 50 1 rq_issue R 8 8; 52 0 rq_complete R 8 8", "8,1 read 1 1 2 - 4096"},
	} {
		corners = append(corners, corner{c[0], requests(c[1]), block, "dev op pid count total queue bytes", c[2]})
	}
	runCorners(t, append(corners, corner{"the hung request is the one with no stop", requests("0 1 rq_issue W 8 8; 50 1 rq_issue R 8 8; 52 0 rq_complete R 8 8"),
		Query{Table: "block", Unpaired: true}, "op total", "write 52"}))
}

func TestPowerTables(t *testing.T) {
	const idle = `1 0 0 cpu_idle state=4294967295 cpu_id=0; 2 0 0 cpu_idle state=1 cpu_id=0; 3 1 0 cpu_idle state=2 cpu_id=1
		7 0 0 cpu_idle state=4294967295 cpu_id=0; 13 1 0 cpu_idle state=4294967295 cpu_id=1; 14 1 0 cpu_idle state=2 cpu_id=1; 20 0 5 tick`
	const frequency = `0 0 5 cpu_frequency state=800 cpu_id=1; 5 0 5 cpu_frequency state=800 cpu_id=1; 10 0 5 cpu_frequency state=2000 cpu_id=1
		12 0 5 cpu_frequency state=900 cpu_id=0; 30 1 5 tick`
	runCorners(t, []corner{
		{"idle", idle, Query{Table: "cpu-idle"}, "cpu state count total", "0 1 1 5; 1 2 1 10"},
		{"frequency", frequency, Query{Table: "cpu-frequency"}, "cpu khz count total", "0 900 1 18; 1 800 1 10; 1 2000 1 20"},
	})
}

func TestContextKeys(t *testing.T) {
	const moved = `0 0 0 switch R 5; 10 0 5 switch S 6; 11 0 6 cgroup_attach_task dst_root=0 pid=5 dst_path=/web; 12 0 6 cgroup_attach_task dst_root=3 pid=5 dst_path=/v1
		20 0 6 switch S 5; 21 0 5 sched_process_fork parent_pid=5 child_pid=7; 50 0 5 switch S 7; 55 0 7 switch S 0`
	runCorners(t, []corner{
		{"moves and forks", moved, Query{Table: "runtime", By: by("cgroup", "pid")}, "pid total cgroup", "5 10 -; 5 30 /web; 6 10 -; 7 5 /web"},
		{"a field keeps its name", "1 0 5 set policy=2", Query{Table: "counts", By: by("policy")}, "policy count", "2 1"},
		{"a field of some events", "1 0 5 a tag=x; 2 0 5 b; 3 0 6 b; 4 0 6 a tag=x; 5 0 5 a tag=y", Query{Table: "counts", By: by("tag")}, "tag count", "x 2; y 1; - 2"},
		{"a field named in full", "1 0 5 b; 2 0 5 a tag=x; 3 0 6 a tag=x; 4 0 5 a tag=y", Query{Table: "counts", By: by("field.tag")}, "field.tag count", "x 2; y 1; - 1"},
		{"a field that stands in for a common name", "1 0 5 a system=x; 2 0 5 net:b; 3 0 5 disk:c", Query{Table: "counts", By: by("system")}, "system count", "disk 1; net 1; x 1"},
	})
	shop := open(t, corpus.Shipped("shop.dat"))
	audio := Run(t, shop, Query{Table: "wakeup", Filter: `comm == "audio"`, By: by("policy", "process")})
	Equal(t, "audio", Listed(t, audio.Stats(), "policy process"), "RT 50 workload")
	buffers := Run(t, open(t, corpus.Shipped("instances.dat")), Query{Table: "timers", By: by("buffer")})
	Equal(t, "buffers", Listed(t, buffers.Stats(), "buffer"), "timers")
}

// The values were counted in the text of trace-cmd report and perf script.
func TestCorpusKernelViews(t *testing.T) {
	for _, c := range []struct {
		file          string
		query         Query
		columns, want string
	}{
		{"faults/iso.dat", Query{Table: "ipi", Filter: `cpu == 3 && sender == "flusher"`, By: by("sender")}, "count", "50"},
		{"faults/iso.dat", Query{Table: "workqueue", Filter: `cpu == 3 && queuer == "statter"`, By: by("queuer")}, "count", "3"},
		{"faults/late.dat", Query{Table: "cpu-idle", Filter: "cpu == 1", By: by("cpu")}, "total", "457984328"},
	} {
		Equal(t, c.file, Listed(t, Run(t, open(t, corpus.Path(t, c.file)), c.query).Stats(), c.columns), c.want)
	}
	web := Query{Table: "cputime", Filter: `cgroup == "/web"`, By: by("cgroup")}
	if onCPU := figure(t, open(t, corpus.Path(t, "faults/cg.data")), web, "on_cpu"); onCPU < 20e6 || onCPU > 23e6 {
		t.Errorf("/web ran for %d ns, and its switches give 21.1 ms", onCPU)
	}
}

func TestCauseTables(t *testing.T) {
	const periodic = `1 0 5 hrtimer_start hrtimer=3 function=f common_flags=0
		10 0 0 hrtimer_expire_entry hrtimer=3 function=f; 11 0 0 hrtimer_expire_exit hrtimer=3; 12 0 0 hrtimer_start hrtimer=3 function=f common_flags=8
		20 0 0 hrtimer_expire_entry hrtimer=3 function=f; 21 0 0 hrtimer_expire_exit hrtimer=3`
	const raised = `1 0 5 softirq_raise vec=3; 2 0 6 softirq_raise vec=3; 3 1 7 softirq_raise vec=3; 4 0 6 softirq_entry vec=3; 5 0 6 softirq_exit vec=3`
	runCorners(t, []corner{
		{"calls", CrossCalls, Query{Table: "ipi", By: by("sender", "function", "cpu")}, "sender function cpu count total handler", "t5 flush 1 2 33 13"},
		{"a call that never ran", CrossCalls, Query{Table: "ipi", Unpaired: true, By: by("function", "cpu")}, "function cpu total", "late 1 10"},
		{"senders of vectors", CrossCalls, Query{Table: "irq-vectors", By: by("name", "sender_pid")}, "name sender_pid", "call_function_single 5; reschedule 5"},
		{"a loss forgets the queue", "1 0 5 csd_queue_cpu cpu=1 func=f csd=7; 2 0 lost; 3 1 0 csd_function_entry func=f csd=7; 4 1 0 csd_function_exit func=f csd=7",
			Query{Table: "ipi"}, "count", ""},
		{"delayed work is its armer's", DelayedWork, Query{Table: "workqueue", By: by("function", "queuer")}, "function queuer", "old -; sync t5"},
		{"a periodic timer stays its armer's", periodic, Query{Table: "timers", By: by("armer_pid")}, "armer_pid count", "5 2"},
		{"the first raise on the CPU counts", raised, Query{Table: "softirq", By: by("raiser_pid")}, "raiser_pid count", "5 1"},
	})
}
