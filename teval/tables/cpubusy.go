package tables

import (
	"context"
	"fmt"

	"tracetui/internal/chunked"
	"tracetui/teval"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/scan"
)

func hasEverySwitch(s *Source) bool { return s.Schedule.Whole }

var cpuBusyTable = definition{
	name: "cpu-busy", measures: "a CPU between idles",
	instance: "a CPU's switch to a task, to its next switch to idle",
	lacks:    "sched_switch on all CPUs", events: switchEvents,
	awaits:    []string{"sched_switch"},
	supported: hasEverySwitch,
	plan:      planCPUBusy,
}

func planCPUBusy(r *builder) (plan, error) {
	b := &busyPeriods{Source: r.Source}
	return plan{[]scan.Need{r.Schedule.Timelines}, b.finish}, nil
}

// busyPeriods picks a table's instances out of the CPUs' stretches.
type busyPeriods struct {
	*Source
	periods  chunked.List[stretchRange]
	byCPU    query.Sections
	unpaired query.Pairs
	counts   teval.Counts
	notes    []string
}

// A stretchRange is the stretches in [first, end).
type stretchRange struct{ first, end int32 }

const notBusy = -1

func (b *busyPeriods) finish(ctx context.Context) (*query.Set, error) {
	for cpu := 0; cpu < b.Trace.Info().CPUs && ctx.Err() == nil; cpu++ {
		if sole, found := b.Schedule.SoleThread(cpu); found && b.Schedule.IsTask(sole.Thread) {
			b.addSoleThread(cpu, sole)
		} else {
			b.follow(b.Schedule.CPUHistory(cpu))
		}
		b.byCPU.EndAt(b.periods.Len())
	}
	return &query.Set{
		Whole: b.byCPU.List(b.read), Unpaired: b.unpaired.List(b.Trace), Pairing: &b.counts, ByOwner: true,
		Notes:     append(b.notes, b.Schedule.Warnings()...),
		Keying:    query.Keying{By: []string{"cpu"}},
		Ends:      query.Ends{Starts: b.Schedule.Switches, Stops: b.Schedule.Switches},
		Ownership: query.Ownership{OfCPU: everyInstance},
	}, nil
}

// addSoleThread counts a period that has neither end: leaving it out would hide the busiest CPU of all.
func (b *busyPeriods) addSoleThread(cpu int, sole kernel.SoleThread) {
	b.counts.Matched++
	b.periods.Append(stretchRange{0, 1})
	name := b.Trace.Name(sole.Thread, sole.LastRow)
	b.notes = append(b.notes, fmt.Sprintf("CPU %d never switches, and all its events name %s, so it counts as busy for the whole trace", cpu, name))
}

func (b *busyPeriods) follow(history kernel.CPUHistory) {
	first := notBusy
	for i := 1; i < history.Len(); i++ {
		switch handover := history.Handover(i); {
		case b.Trace.IsIdle(handover.Thread):
			b.goIdle(history, first, i)
			first = notBusy
		case handover.Row == query.NoRow:
			if first != notBusy {
				b.counts.Dropped++
			}
			first = notBusy
		case b.resumesCarried(handover):
			first = i
		case handover.Contradicted && !b.isCarried(history, i+1):
			b.counts.Cancelled++
			first = notBusy
		case first == notBusy:
			first = i
		default:
			b.counts.Ignored++
		}
	}
	if first != notBusy {
		b.counts.NeverStopped++
		b.unpaired.Add(history.Handover(first).Row, query.NoRow, history.Holder(first), noItem)
	}
}

// isCarried reports whether a handover was carried into a window. Those before it may then be missing, which is no contradiction.
func (b *busyPeriods) isCarried(history kernel.CPUHistory, i int) bool {
	return i < history.Len() && int(history.Handover(i).Row) < b.Trace.CarriedRows() && history.Handover(i).Row != query.NoRow
}

// resumesCarried reports whether a handover that was carried into a window is one from idle.
func (b *busyPeriods) resumesCarried(handover kernel.Handover) bool {
	return int(handover.Row) < b.Trace.CarriedRows() && b.Trace.IsIdle(b.Trace.Event(int(handover.Row)).Thread())
}

func (b *busyPeriods) goIdle(history kernel.CPUHistory, first, idle int) {
	if first == notBusy {
		row := history.Handover(idle).Row
		b.counts.NeverStarted++
		b.unpaired.Add(query.NoRow, row, b.Trace.Event(int(row)).Thread(), noItem)
		return
	}
	b.counts.Matched++
	b.periods.Append(stretchRange{int32(first), int32(idle)})
}

func (b *busyPeriods) read(cpu, from int, buffer []query.Instance) {
	history := b.Schedule.CPUHistory(cpu)
	sole, isSole := b.Schedule.SoleThread(cpu)
	from += b.byCPU.Start(cpu)
	for i := range buffer {
		period := b.periods.At(from + i)
		start, startRow := history.Start(int(period.first))
		stop, stopRow := history.Start(int(period.end))
		if isSole {
			startRow, stopRow = int32(sole.FirstRow), int32(sole.LastRow)
		}
		thread := history.Holder(int(period.first))
		if b.isCarried(history, int(period.first)+1) {
			thread = history.Handover(int(period.first)).Thread
		}
		buffer[i].Fill(start, stop, startRow, stopRow, thread, 0)
	}
}
