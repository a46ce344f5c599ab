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
		// A whole instance's tag is twice the index of its name, plus one if it failed.
		var names []string
		tags := map[int64]int32{}
		schedule.Scan(b.ctx, b.trace, s.ends(), func(e model.Event) {
			thread, number := e.Thread(), calls.Number(e)
			if calls.IsEnter(e) {
				numbers[thread] = number
				t.start(thread, e, thread, -1)
				return
			}
			if numbers[thread] != number {
				// rt_sigreturn leaves as call -1, and a filter may have kept only one end.
				t.Cancel(thread)
			}
			if in := t.stop(thread, e, thread); in != nil {
				tag, known := tags[number]
				if !known {
					tag, names = int32(2*len(names)), append(names, calls.Name(e))
					tags[number] = tag
				}
				result, _ := calls.Result.Int(e)
				in.tag = tag + int32(countIf(linux.Failed(result)).Number)
			}
		}, t.lose)

		s.keys = []key{
			textKey("syscall", func(in *instance) string {
				if in.tag < 0 {
					return calls.Name(b.firstEvent(in))
				}
				return names[in.tag/2]
			}),
			b.eventKey("nr", ID, func(e model.Event) Cell { return maybe(calls.Number(e), calls.Number(e) >= -1) }),
			textKey("errno", func(in *instance) string {
				if in.stopRow == noRow || in.tag%2 == 0 {
					return ""
				}
				result, _ := calls.Result.Int(b.trace.Event(int(in.stopRow)))
				name, _ := linux.Errno(result)
				return name
			}),
		}
		s.measures = []measure{{name: "errors", unit: Count, of: func(in *instance) Cell { return countIf(in.tag%2 == 1) }}}
		if !calls.Named {
			s.notes = []string{"the trace does not say which architecture numbered its system calls: name it with --arch"}
		}
		return t.finish(s), nil
	},
}
