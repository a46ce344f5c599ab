package tables

import (
	"context"
	"fmt"
	"slices"

	"tracetui/internal/chunked"
	"tracetui/internal/linux"
	"tracetui/model"
	"tracetui/teval"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/scan"
	"tracetui/teval/sheet"
)

var syscallsTable = definition{
	name: "syscalls", measures: "system calls",
	instance: "a thread's entry to a system call, to its exit from the same one",
	lacks:    "sys_enter and sys_exit", events: []string{"'raw_syscalls:*'", "sched:sched_switch", "sched:sched_waking"},
	awaits:    []string{"sys_enter", "sys_exit"},
	isRest:    sleepsForWork,
	supported: func(s *Source) bool { return s.Schedule.Syscalls.Recorded() },
	judging:   Judging{Nature: Call, Of: "system calls", Says: "spent {} in {syscall}", Alike: []string{"syscall"}, Among: SamePool, Patient: true},
	plan:      planSyscalls,
}

func planSyscalls(r *builder) (plan, error) {
	l := &syscallList{Source: r.Source, Syscalls: r.Schedule.Syscalls}
	return plan{[]scan.Need{l.Syscalls.Calls}, l.finish}, nil
}

// A syscallList is a view of the schedule's system calls, and so stores next to nothing.
type syscallList struct {
	*Source
	*kernel.Syscalls
	// Each section is whole calls that follow each other in one thread, from the one in starts.
	sections query.Sections
	starts   []syscallPlace
	brokenCalls
	// outcomes has one for each whole call, which its Item indexes. They are read when first asked for, which the overview never does.
	outcomes []outcomeBlock
}

type syscallPlace struct {
	thread model.Thread
	index  int32
}

func (l *syscallList) finish(ctx context.Context) (*query.Set, error) {
	l.sections, l.starts = make(query.Sections, 0, l.Trace.Threads()), make([]syscallPlace, 0, l.Trace.Threads())
	for thread, calls := range l.ByThread() {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		l.addThread(thread, calls)
	}
	l.outcomes = make([]outcomeBlock, l.counts.Matched>>outcomeBits+1)
	set := &query.Set{
		Whole: l.sections.List(l.read), Unpaired: l.unpaired.List(l.Trace), Pairing: &l.counts, ByOwner: true,
		Keying:  query.Keying{By: []string{"syscall"}, Keys: l.keys(), Details: []string{"stop.ret", "errno", "start.info"}},
		Ends:    query.Ends{Starts: l.Enters, Stops: l.Exits},
		Figures: query.Figures{Measures: []query.Measure{{Name: "errors", Unit: sheet.Count, Of: l.failed}}},
	}
	set.Peak = l.peak()
	set.Notes = l.syscallNotes()
	return set, nil
}

func (s *Source) syscallNotes() []string {
	if s.Schedule.Syscalls.Named {
		return nil
	}
	return []string{"the trace does not say which architecture numbered its system calls: name it with --arch"}
}

func (l *syscallList) peak() *query.Peak {
	if l.counts.Matched == 0 {
		return nil
	}
	longest := l.Longest()
	peak := &query.Peak{Count: l.counts.Matched, Greatest: longest.Durations}
	for thread := range l.ByThread() {
		peak.Crests = append(peak.Crests, l.CrestsOf(thread)...)
	}
	worst := []query.Instance{{StartRow: longest.Call.Enter, StopRow: longest.Call.Exit, Thread: longest.Thread, Item: noItem}}
	query.ReadTimes(l.Trace, worst)
	peak.Worst = worst[0]
	return peak
}

func (l *syscallList) addThread(thread model.Thread, calls *chunked.List[kernel.Syscall]) {
	inSection := false
	for i := range calls.Len() {
		call := *calls.At(i)
		if !call.IsWhole() {
			if !l.IsSignalReturn(call) {
				l.add(call.Enter, call.Exit, thread, noItem)
			}
			inSection = false
			continue
		}
		if !inSection {
			l.sections.Add(0)
			l.starts = append(l.starts, syscallPlace{thread, int32(i)})
			inSection = true
		}
		l.sections[len(l.sections)-1]++
		l.counts.Matched++
	}
}

// brokenCalls accounts for the system calls or the callbacks that lack an end.
type brokenCalls struct {
	unpaired query.Pairs
	counts   teval.Counts
}

func (b *brokenCalls) add(enter, exit int32, thread model.Thread, item int32) {
	switch exit {
	case kernel.Unfinished:
		b.counts.NeverStopped++
		b.unpaired.Add(enter, query.NoRow, thread, item)
	case kernel.Reentered:
		b.counts.Replaced++
	case kernel.Interleaved:
		b.counts.Cancelled++
	case kernel.Forgotten:
		b.counts.Dropped++
	case kernel.Reversed:
		b.counts.Backwards++
	default:
		b.counts.NeverStarted++
		b.unpaired.Add(query.NoRow, exit, thread, item)
	}
}

func (l *syscallList) read(section, from int, buffer []query.Instance) {
	place := l.starts[section]
	calls, first := l.Of(place.thread), l.sections.Start(section)+from
	for i := range buffer {
		in, call := &buffer[i], calls.At(int(place.index)+from+i)
		in.StartRow, in.StopRow, in.Thread, in.Item = call.Enter, call.Exit, place.thread, int32(first+i)
	}
	query.ReadTimes(l.Trace, buffer)
}

func (l *syscallList) keys() []query.Key {
	name := query.TextKey("syscall", func(in *query.Instance) string { return l.Name(l.firstEvent(in)) })
	name.IDs = query.EachID(l.numberOf)
	number := query.Key{Name: "nr", Unit: sheet.ID, Cell: func(in *query.Instance) sheet.Cell {
		number := l.numberOf(in)
		return sheet.Maybe(number, number >= -1)
	}}
	errno := query.TextKey("errno", func(in *query.Instance) string {
		if in.Item != noItem && !l.outcome(in).failed() {
			return ""
		}
		name, _ := linux.Errno(l.result(in))
		return name
	})
	descriptor := func(in *query.Instance) (fd, row int32, ok bool) {
		return l.Descriptor(kernel.Syscall{Enter: in.StartRow, Exit: in.StopRow})
	}
	return slices.Concat([]query.Key{name, number, errno}, l.descriptorKeys(descriptor), l.argumentKeys())
}

// argumentKeys are the same for raw events and for those of single calls, whose fields have the arguments' names.
func (l *syscallList) argumentKeys() (keys []query.Key) {
	for i := range kernel.MostArguments {
		name := fmt.Sprintf("start.args[%d]", i)
		keys = append(keys, query.Key{Name: name, Unit: sheet.ID, Unlisted: true, Cell: func(in *query.Instance) sheet.Cell {
			if in.StartRow == query.NoRow {
				return sheet.Cell{}
			}
			return sheet.Maybe(l.Argument(l.firstEvent(in), i))
		}})
	}
	return keys
}

// result is 0 for a call that never returned.
func (l *syscallList) result(in *query.Instance) (result int64) {
	if in.StopRow != query.NoRow {
		result, _ = l.Result.Int(l.Trace.Event(int(in.StopRow)))
	}
	return result
}

func (l *syscallList) failed(in *query.Instance) sheet.Cell {
	return sheet.CountIf(l.outcome(in).failed())
}
