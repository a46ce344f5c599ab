package kernel

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tracetui/internal/chunked"
	"tracetui/model"
	"tracetui/teval/scan"
)

// A RequestKind is something that one part of the system asks for, and that runs later or elsewhere.
type RequestKind uint8

// The kinds of request. An IPI is the interrupt, and a CrossCall one of the functions that it runs.
const (
	IPI RequestKind = iota
	CrossCall
	WorkItem
	TimerStart
	SoftirqRaise
)

// A link leads from the event at which something began to run, to the one that asked for it.
type link struct {
	run, request int32
	kind         RequestKind
}

// An Execution is a cross-CPU call or a work item, by the rows of its events. Those that were not recorded are -1.
type Execution struct{ Request, Start, Stop int32 }

// Requests is the index of who asked for what.
type Requests struct {
	links chunked.List[link] // by run
	// Calls holds each CPU's cross-CPU calls in order, and Unanswered the rows of those that were queued and never began.
	Calls      [][]Execution
	Unanswered []int32
	// DroppedCalls counts those that were on their way when events were lost.
	DroppedCalls int
	work         map[model.Thread][]Execution
}

// A subject is what a request and its run have in common.
type subject struct {
	kind RequestKind
	cpu  int // -1 where the object alone tells
	id   int64
}

// The ids of IPIs. Those of one sort that are sent before the first arrives make one interrupt.
const (
	rescheduleIPI = iota
	callIPI
	irqWorkIPI
)

// requestReader builds Requests.
type requestReader struct {
	*Requests
	vectors  *Handler
	wordBits int
	steps    []func(model.Event) // by type
	types    []*model.Type
	id, cpu  scan.Field
	flags    scan.Field
	pending  map[subject]int32
	// expired holds each CPU's latest expiry of a timer.
	expired []expiry
}

type expiry struct {
	timer   int64
	thread  model.Thread
	request int32
}

func (in *Interrupts) startRequests() (*Requests, scan.Consumer) {
	trace := in.source.trace
	r := &requestReader{
		Requests: &Requests{Calls: make([][]Execution, in.source.cpus), work: map[model.Thread][]Execution{}},
		vectors:  in.Handlers[Vector], wordBits: 8 * cmp.Or(trace.Info().WordSize, 8),
		pending: map[subject]int32{}, expired: make([]expiry, in.source.cpus),
	}
	named := func(names ...string) []*model.Type { return scan.Types(trace, names...) }
	if r.on(named("ipi_send_cpu", "ipi_send_cpumask", "ipi_raise"), r.sendIPI) {
		r.on(r.vectors.Entries, r.enterIPI)
	}
	if r.on(named("csd_queue_cpu"), r.queueCall) {
		r.on(named("csd_function_entry"), r.enterCall)
		r.on(named("csd_function_exit"), r.leaveCall)
	}
	if r.on(named("workqueue_queue_work"), r.queueWork) {
		r.on(named("workqueue_execute_start"), r.enterWork)
		r.on(named("workqueue_execute_end"), r.leaveWork)
	}
	if r.on(named("hrtimer_start", "timer_start"), r.armTimer) {
		r.on(in.Handlers[Timer].Entries, r.expireTimer)
	}
	if r.on(named("softirq_raise"), r.raiseSoftirq) {
		r.on(in.Handlers[Soft].Entries, r.enterSoftirq)
	}
	r.id = scan.FieldOf(r.types, "csd", "work", "hrtimer", "timer", "vec", "callback", "reason")
	r.cpu = scan.FieldOf(r.types, "cpu", "cpumask", "target_cpus")
	r.flags = scan.FieldOf(r.types, "common_flags")
	return r.Requests, scan.Consumer{Types: r.types, Step: r.step, Gap: r.lose, Finish: r.finish}
}

// on has events of some types go to a function, and reports whether there are any.
func (r *requestReader) on(types []*model.Type, step func(model.Event)) bool {
	for _, typ := range types {
		r.steps = append(r.steps, make([]func(model.Event), max(typ.ID()+1-len(r.steps), 0))...)
		r.steps[typ.ID()] = step
	}
	r.types = append(r.types, types...)
	return len(types) > 0
}

func (r *requestReader) step(e model.Event) {
	if e.CPU() >= 0 {
		r.steps[e.Type().ID()](e)
	}
}

func (r *requestReader) subject(kind RequestKind, cpu int, e model.Event) subject {
	id, _ := r.id.Int(e)
	return subject{kind, cpu, id}
}

// askOnce keeps the first of several requests that one run will answer.
func (r *requestReader) askOnce(s subject, e model.Event) {
	if _, asked := r.pending[s]; !asked {
		r.pending[s] = int32(e.Row())
	}
}

// answer links a run to its request, and returns the row of that or noRow.
func (r *requestReader) answer(s subject, e model.Event) int32 {
	request, asked := r.pending[s]
	if !asked {
		return noRow
	}
	delete(r.pending, s)
	r.links.Append(link{int32(e.Row()), request, s.kind})
	return request
}

func (r *requestReader) sendIPI(e model.Event) {
	for _, cpu := range r.targets(e) {
		r.askOnce(subject{IPI, cpu, r.sortOfSend(e, cpu)}, e)
	}
}

// targets reads a CPU's number, or a mask: the kernel's words, or text such as "00000000,0000000b" or "0-1,3".
func (r *requestReader) targets(e model.Event) (cpus []int) {
	field := r.cpu.Of(e)
	switch {
	case field == nil:
		return nil
	case field.Name() == "cpu":
		cpu, _ := field.Int(e)
		return []int{int(cpu)}
	case field.Kind() == model.Array:
		words, _, _ := field.Elements(e)
		return bitsOf(words, r.wordBits, len(r.Calls))
	}
	return parseMask(r.cpu.Text(e), len(r.Calls))
}

// sortOfSend goes by arm's reason, or else by the callback: a reschedule has none, and only irq_work is sent to the sender's own CPU.
func (r *requestReader) sortOfSend(e model.Event, target int) int64 {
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

func (r *requestReader) enterIPI(e model.Event) {
	if sort := sortOfIPI(r.vectors.Name(e)); sort >= 0 {
		r.answer(subject{IPI, e.CPU(), sort}, e)
	}
}

func (r *requestReader) queueCall(e model.Event) {
	cpu, _ := r.cpu.Int(e)
	s := r.subject(CrossCall, int(cpu), e)
	if earlier, asked := r.pending[s]; asked {
		r.Unanswered = append(r.Unanswered, earlier)
	}
	r.pending[s] = int32(e.Row())
}

func (r *requestReader) enterCall(e model.Event) {
	// A CPU that runs its own share of a call names no csd.
	if s := r.subject(CrossCall, e.CPU(), e); s.id != 0 {
		r.Calls[e.CPU()] = append(r.Calls[e.CPU()], Execution{r.answer(s, e), int32(e.Row()), noRow})
	}
}

func (r *requestReader) leaveCall(e model.Event) {
	if id, _ := r.id.Int(e); id == 0 {
		return
	}
	endLast(r.Calls[e.CPU()], e)
}

func endLast(executions []Execution, e model.Event) {
	if last := len(executions) - 1; last >= 0 && executions[last].Stop == noRow {
		executions[last].Stop = int32(e.Row())
	}
}

func (r *requestReader) queueWork(e model.Event) {
	r.pending[r.subject(WorkItem, -1, e)] = int32(e.Row())
}

func (r *requestReader) enterWork(e model.Event) {
	thread := e.Thread()
	r.work[thread] = append(r.work[thread], Execution{r.answer(r.subject(WorkItem, -1, e), e), int32(e.Row()), noRow})
}

func (r *requestReader) leaveWork(e model.Event) { endLast(r.work[e.Thread()], e) }

// armTimer lets a periodic timer, which is started again as it expires, stay with whoever started it first.
func (r *requestReader) armTimer(e model.Event) {
	s, last := r.subject(TimerStart, -1, e), r.expired[e.CPU()]
	r.pending[s] = int32(e.Row())
	flags, flagged := r.flags.Int(e)
	if last.timer == s.id && last.thread == e.Thread() && last.request != noRow && (!flagged || flags&(inHardIRQ|inSoftIRQ) != 0) {
		r.pending[s] = last.request
	}
}

func (r *requestReader) expireTimer(e model.Event) {
	s := r.subject(TimerStart, -1, e)
	r.expired[e.CPU()] = expiry{s.id, e.Thread(), r.answer(s, e)}
}

func (r *requestReader) raiseSoftirq(e model.Event) {
	r.askOnce(r.subject(SoftirqRaise, e.CPU(), e), e)
}

func (r *requestReader) enterSoftirq(e model.Event) { r.answer(r.subject(SoftirqRaise, e.CPU(), e), e) }

// lose forgets every request, since any CPU may have answered or repeated it.
func (r *requestReader) lose(model.Gap) {
	for s := range r.pending {
		if s.kind == CrossCall {
			r.DroppedCalls++
		}
	}
	clear(r.pending)
	clear(r.expired)
	for cpu, calls := range r.Calls {
		if r.Calls[cpu] = withoutOpen(calls); len(r.Calls[cpu]) < len(calls) {
			r.DroppedCalls++
		}
	}
	for thread, items := range r.work {
		r.work[thread] = withoutOpen(items)
	}
}

func withoutOpen(executions []Execution) []Execution {
	if last := len(executions) - 1; last >= 0 && executions[last].Stop == noRow {
		return executions[:last]
	}
	return executions
}

func (r *requestReader) finish(context.Context) error {
	for s, request := range r.pending {
		if s.kind == CrossCall {
			r.Unanswered = append(r.Unanswered, request)
		}
	}
	slices.Sort(r.Unanswered)
	return nil
}
