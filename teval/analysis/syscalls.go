package analysis

import (
	"tracetui/internal/linux"
	"tracetui/internal/schedule"
	"tracetui/model"
	"tracetui/teval"
)

var syscallsTable = definition{
	name: "syscalls", measures: "system calls",
	instance: "a thread's entry to a system call, to its exit from the same one",
	needs:    "sys_enter and sys_exit", events: []string{"'raw_syscalls:*'", "sched:sched_switch", "sched:sched_waking"},
	supported: func(a *Analyzer) bool { return a.schedule.Syscalls.Recorded() },
	build: func(b *build) (*set, error) {
		calls := b.schedule.Syscalls
		s := &set{by: []string{"syscall"}, starts: calls.Enters, stops: calls.Exits, details: []string{"stop.ret", "errno", "start.info"}}
		t := newTracker[model.Thread](b, teval.Last, false)
		numbers := make([]int64, b.trace.Threads()) // of each thread's latest entry
		schedule.Scan(b.ctx, b.trace, s.ends(), func(e model.Event) {
			thread, number := e.Thread(), calls.Number(e)
			if calls.IsEnter(e) {
				numbers[thread] = number
				t.start(thread, e, thread, 0)
				return
			}
			if numbers[thread] != number {
				// rt_sigreturn leaves as call -1, and a filter may have kept only one end.
				t.Cancel(thread)
			}
			t.stop(thread, e, thread)
		}, t.lose)

		errno := func(in *instance) (string, bool) {
			if in.stopRow == noRow {
				return "", false
			}
			result, _ := calls.Result.Int(b.trace.Event(int(in.stopRow)))
			return linux.Errno(result)
		}
		s.keys = []key{
			b.eventKey("syscall", Text, func(e model.Event) Cell { return TextCell(calls.Name(e)) }),
			b.eventKey("nr", ID, func(e model.Event) Cell { return maybe(calls.Number(e), calls.Number(e) >= -1) }),
			textKey("errno", func(in *instance) string {
				name, _ := errno(in)
				return name
			}),
		}
		s.measures = []measure{{name: "errors", unit: Count, of: func(in *instance) Cell {
			_, failed := errno(in)
			return countIf(failed)
		}}}
		if !calls.Named {
			s.notes = []string{"the trace does not say which architecture numbered its system calls: name it with --arch"}
		}
		return t.finish(s), nil
	},
}
