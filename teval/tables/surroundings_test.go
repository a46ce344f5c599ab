package tables_test

import (
	"strings"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/readers"
	"tracetui/teval/tables"
	. "tracetui/teval/tracetest"
)

// Descriptor 3 stands for three files in turn. /proc was read during the first and the last, and thread 2 inherits the first.
func TestAReadingOfProcNamesADescriptorOnlyUntilItIsClosed(t *testing.T) {
	a := Scripted(t, `arch x86_64
		10 0 1 sys_enter_read fd=3; 11 0 1 sys_exit_read ret=1; 20 0 1 sys_enter_getpid; 21 0 1 sys_exit_getpid ret=1
		22 0 1 sys_enter_fork; 23 0 1 task_newtask pid=2 comm=t2 clone_flags=17; 24 0 1 sys_exit_fork ret=2
		30 0 1 sys_enter_close fd=3; 31 0 1 sys_exit_close ret=0; 32 0 1 sys_enter_open filename=1; 33 0 1 sys_exit_open ret=3
		40 0 1 sys_enter_read fd=3; 41 0 1 sys_exit_read ret=1
		50 0 1 sys_enter_close fd=3; 51 0 1 sys_exit_close ret=0; 52 0 1 sys_enter_open filename=1; 53 0 1 sys_exit_open ret=3
		60 0 1 sys_enter_read fd=3; 61 0 1 sys_exit_read ret=1; 70 0 2 sys_enter_read fd=3; 71 0 2 sys_exit_read ret=1
		system {"threads":[{"pid":1,"tgid":1,"to":12}],"files":[{"from":12,"to":13,"tgid":1,"fd":3,"name":"/first"},{"from":62,"to":63,"tgid":1,"fd":3,"name":"/last"}]}`)
	reads := Run(t, a, Query{Table: "syscalls", By: []string{"start_ts", "file"}, Filter: `syscall == "read"`})
	Equal(t, "the files", Sorted(t, reads.Stats(), "start_ts file"), "10 /first; 40 -; 60 /last; 70 /first")
}

func TestProcGivesKeysToTheTables(t *testing.T) {
	const id = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
	a := Scripted(t, `0 0 0 switch R 1; 5 0 1 task_newtask pid=2 comm=t2 clone_flags=17; 10 0 1 switch S 2; 20 0 2 switch S 3; 30 0 3 switch S 0
		31 0 0 irq_handler_entry irq=24 name=nic; 32 0 0 irq_handler_exit irq=24
		40 0 0 block_rq_issue dev=266338304 sector=1 nr_sector=8 rwbs=R; 50 0 0 block_rq_complete dev=266338304 sector=1 nr_sector=8 rwbs=R
		system {"threads":[{"pid":1,"tgid":1,"cpus":"0-1","cgroup":"/pods/docker-`+id+`.scope"}],"cpu_max":{"/pods":[5000,10000]},"disks":{"254,0":"vda"},"irqs":{"24":{"name":"nic","cpus":"0"}}}`)
	runs := Run(t, a, Query{Table: "runtime", By: []string{"pid", "container", "cpu_max", "affinity"}})
	// A child is born into its parent's cgroup.
	Equal(t, "the threads", Sorted(t, runs.Stats(), "pid container cpu_max affinity"), "1 0123456789ab 5000 10000 0-1; 2 0123456789ab 5000 10000 -; 3 - - -")
	Equal(t, "the disk", Sorted(t, Run(t, a, Query{Table: "block"}).Stats(), "dev disk op"), "254,0 vda read")
	Equal(t, "the interrupt", Sorted(t, Run(t, a, Query{Table: "irq", By: []string{"irq_affinity"}}).Stats(), "irq_affinity"), "0")
}

// What is expected is how the recorded machine was set up, and the count of events is trace-cmd's.
func TestAStoredRecordingKeepsItsFacts(t *testing.T) {
	trace, err := readers.Open(t.Context(), corpus.Shipped("recorded.dat"), readers.Options{})
	Must(t, err)
	Equal(t, "the events", trace.Len(), 23585)
	a := tables.New(trace)
	for want, q := range map[string]Query{
		"/tmp/orders /shop 90000 100000": {Table: "syscalls", By: []string{"file", "cgroup", "cpu_max"}, Filter: `pid == 171 && syscall == "read"`},
		"1":                              {Table: "wakeup", By: []string{"affinity"}, Filter: `comm == "pump"`},
		"254,32 read":                    {Table: "block", By: []string{"dev", "op"}, Filter: `disk == "vdc"`},
	} {
		Equal(t, q.Table, Sorted(t, Run(t, a, q).Stats(), strings.Join(q.By, " ")), want)
	}
}
