package kernel

import (
	"maps"
	"slices"
	"sort"
	"strings"

	"tracetui/model"
)

// The sorts of IPI. Those of one sort that are sent before the first arrives make one interrupt.
const (
	rescheduleIPI = iota
	callIPI
	irqWorkIPI
)

func (r *originReader) sendIPI(e model.Event) {
	for _, cpu := range r.targets(e) {
		r.raise(cpu, ofIPI, r.sortOfSend(e, cpu), e)
	}
}

func (r *originReader) enterIPI(e model.Event) { r.deliver(ofIPI, sortOfIPI(r.vectors.Name(e)), e) }

// targets reads a CPU's number, or a mask: the kernel's words, or text such as "00000000,0000000b" or "0-1,3".
func (r *originReader) targets(e model.Event) (cpus []int) {
	field := r.cpu.Of(e)
	switch {
	case field == nil:
		return nil
	case field.Name() == "cpu":
		cpu, _ := field.Int(e)
		return []int{int(cpu)}
	case field.Kind() == model.Array:
		words, _, _ := field.Elements(e)
		return bitsOf(words, r.wordBits, len(r.CrossCalls))
	}
	return parseMask(r.cpu.Text(e), len(r.CrossCalls))
}

// sortOfSend goes by arm's reason, or else by the callback: a reschedule has none, and only irq_work is sent to the sender's own CPU.
func (r *originReader) sortOfSend(e model.Event, target int) int64 {
	text := r.id.Text(e)
	if field := r.id.Of(e); field != nil && field.Name() == "reason" {
		return sortOfIPI(text)
	}
	switch {
	case text == "0x0" || text == "0" || text == "":
		return rescheduleIPI
	case target == e.CPU():
		return irqWorkIPI
	}
	return callIPI
}

// sortOfIPI takes the name of x86's vector or arm's reason. It returns -1 for a vector that nobody sends.
func sortOfIPI(name string) int64 {
	switch {
	case name == "reschedule", strings.HasPrefix(name, "Rescheduling"):
		return rescheduleIPI
	case strings.HasPrefix(name, "call_function"), strings.Contains(name, "unction call"):
		return callIPI
	case name == "irq_work", strings.HasPrefix(name, "IRQ work"):
		return irqWorkIPI
	}
	return -1
}

// A crossCall is what the events of one call have in common.
type crossCall struct{ cpu, csd int64 }

func (r *originReader) queueCall(e model.Event) {
	// An irq_work for another CPU goes through the same queue, but no event tells when it runs.
	if strings.HasPrefix(r.callsite.Text(e), "irq_work_queue") {
		return
	}
	cpu, _ := r.cpu.Int(e)
	call := crossCall{cpu, r.idOf(e)}
	if earlier, queued := r.queuedCalls[call]; queued {
		r.requeued = append(r.requeued, earlier)
	}
	r.queuedCalls[call] = int32(e.Row())
}

func (r *originReader) enterCall(e model.Event) {
	cpu, csd := e.CPU(), r.idOf(e)
	// A CPU that runs its own share of a call names no csd.
	if csd == 0 {
		return
	}
	if r.wakesThreads(e) {
		r.wakeupCalls[cpu] = append(r.wakeupCalls[cpu], len(r.CrossCalls[cpu]))
	}
	r.CrossCalls[cpu] = append(r.CrossCalls[cpu], beginJob(r, ofCrossCall, r.queuedCalls, crossCall{int64(cpu), csd}, e))
}

func (r *originReader) leaveCall(e model.Event) {
	if job := openJob(r.CrossCalls[e.CPU()]); job != nil && r.idOf(e) != 0 {
		job.StopRow = int32(e.Row())
	}
}

func (r *originReader) wakesThreads(e model.Event) bool {
	return strings.HasPrefix(r.function.Text(e), "sched_ttwu_pending")
}

// settleCalls finds the batches of the calls that never began under their own csd. It returns the rows of those that are still queued.
func (r *originReader) settleCalls() (stillQueued []int32) {
	r.Unanswered = append(r.Unanswered, slices.DeleteFunc(r.requeued, r.joinBatch)...)
	stillQueued = slices.DeleteFunc(slices.Collect(maps.Values(r.queuedCalls)), r.joinBatch)
	r.requeued = nil
	clear(r.queuedCalls)
	clear(r.wakeupCalls)
	return stillQueued
}

// joinBatch reports whether a call was a wakeup that went with another. One call of
// sched_ttwu_pending wakes all the threads that are queued for its CPU, and names the csd of the first.
func (r *originReader) joinBatch(row int32) bool {
	queued := r.trace.Event(int(row))
	cpu, _ := r.cpu.Int(queued)
	if cpu < 0 || cpu >= int64(len(r.CrossCalls)) || !r.wakesThreads(queued) {
		return false
	}
	calls, batches := r.CrossCalls[cpu], r.wakeupCalls[cpu]
	i := sort.Search(len(batches), func(i int) bool { return calls[batches[i]].StartRow > row })
	if i == len(batches) {
		return false
	}
	// The CPU takes its queue some time before that call begins, so the next batch may have been forming by then.
	if i+1 < len(batches) {
		if first := calls[batches[i+1]].OriginRow; first != noRow && first < row {
			i++
		}
	}
	r.Batched = append(r.Batched, Job{row, calls[batches[i]].StartRow, calls[batches[i]].StopRow})
	return true
}

func (r *originReader) loseCalls() {
	for cpu, calls := range r.CrossCalls {
		if openJob(calls) != nil {
			r.DroppedCalls++
			r.CrossCalls[cpu] = withoutOpen(calls)
			r.wakeupCalls[cpu] = slices.DeleteFunc(r.wakeupCalls[cpu], func(i int) bool { return i == len(calls)-1 })
		}
	}
	r.DroppedCalls += len(r.settleCalls())
}
