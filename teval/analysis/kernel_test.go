package analysis_test

import (
	"fmt"
	"strings"
	"testing"

	. "tracetui/teval/analysis"
)

func TestHandlers(t *testing.T) {
	runCorners(t, []corner{
		{"an irq pairs on its own CPU", "0 0 0 irq_handler_entry irq=5 name=nic; 1 1 0 irq_handler_entry irq=5 name=nic; 4 1 0 irq_handler_exit irq=5; 9 0 0 irq_handler_exit irq=5",
			Query{Table: "irq"}, "irq name min max", "5 nic 3 9"},
		{"vectors and IPIs", "0 0 0 irq_vectors:reschedule_entry vector=253; 2 0 0 irq_vectors:reschedule_exit vector=253; 3 0 0 ipi_entry reason=Wake; 8 0 0 ipi_exit reason=Wake",
			Query{Table: "irq-vectors"}, "name total", "Wake 5; reschedule 2"},
		{"work pairs in its thread, across CPUs", "0 0 7 workqueue_execute_start work=1 function=flush; 3 0 8 workqueue_execute_end work=1 function=flush; 9 1 7 workqueue_execute_end work=1 function=flush",
			Query{Table: "workqueue"}, "function total", "flush 9"},
		{"a timer is late", "0 0 1 hrtimer_start hrtimer=9 expires=500; 10 0 1 hrtimer_expire_entry hrtimer=9 function=tick now=530; 14 0 1 hrtimer_expire_exit hrtimer=9",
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
	corners := []corner{
		{"a fork child's exit is no call", forkAndExit, syscalls, "syscall count total", "clone 1 5"},
		{"and exit never returns", forkAndExit, Query{Table: "syscalls", Unpaired: true, By: by("syscall", "unpaired")}, "syscall unpaired", "clone never started; exit_group never stopped"},
		{"rt_sigreturn leaves as -1", "0 0 1 sys_enter id=15; 5 0 1 sys_exit id=-1 ret=0; 6 0 1 sys_exit id=15 ret=0", syscalls, "syscall", ""},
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
		{"a stale write does not match a read", "0 1 rq_issue W 8 8; 50 1 rq_issue R 8 8; 52 0 rq_complete R 8 8", "8,1 read 1 1 2 - 4096"},
	} {
		corners = append(corners, corner{c[0], requests(c[1]), block, "dev op pid count total queue bytes", c[2]})
	}
	runCorners(t, append(corners, corner{"the hung request is the one with no stop", requests("0 1 rq_issue W 8 8; 50 1 rq_issue R 8 8; 52 0 rq_complete R 8 8"),
		Query{Table: "block", Unpaired: true}, "op total", "write 52"}))
}
