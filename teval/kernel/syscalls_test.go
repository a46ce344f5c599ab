package kernel_test

import (
	"testing"

	"tracetui/teval/kernel"
	"tracetui/teval/tracetest"
)

func TestASystemCallHasOneName(t *testing.T) {
	for _, script := range []string{
		"arch x86_64; 1 0 7 sys_enter id=63; 2 0 7 sys_exit id=63 ret=0",
		"arch i686; 1 0 7 sys_enter id=122; 2 0 7 sys_exit id=122 ret=0",
		"arch x86_64; 1 0 7 sys_enter_newuname __syscall_nr=63; 2 0 7 sys_exit_newuname __syscall_nr=63 ret=0",
		"arch x86_64; 1 0 7 sys_enter_newuname; 2 0 7 sys_exit_newuname ret=0",
		"1 0 7 sys_enter_newuname; 2 0 7 sys_exit_newuname ret=0",
	} {
		trace := tracetest.Parse(t, script)
		if name := kernel.New(trace).Syscalls.Name(trace.Event(0)); name != "uname" {
			t.Errorf("%s: the call is %q", script, name)
		}
	}
}
