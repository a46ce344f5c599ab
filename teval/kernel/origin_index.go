package kernel

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"tracetui/internal/chunked"
	"tracetui/model"
	"tracetui/teval/scan"
)

// An originKind is something that one part of the system asks for, and that runs later or elsewhere.
type originKind uint8

// An IPI is the interrupt, and a cross-CPU call one of the functions that it runs.
const (
	ofIPI originKind = iota
	ofCrossCall
	ofWorkItem
	ofTimer
	ofSoftirq
)

// A link leads from the event at which something began to run, to the one that asked for it.
type link struct {
	row, originRow int32
	kind           originKind
}

// A Job is a cross-CPU call or a work item, by the rows of its events. Those that were not recorded are -1.
type Job struct{ OriginRow, StartRow, StopRow int32 }

// Origins is the index of who asked for what. A timer's origin is in its Expiry.
type Origins struct {
	links chunked.List[link] // by row
	// CrossCalls holds each CPU's in order. Batched holds the wakeups that another's call carried out too.
	CrossCalls [][]Job
	Batched    []Job
	// Unanswered holds the rows of the calls that were queued and never began.
	Unanswered []int32
	// DroppedCalls counts those that were on their way when events were lost.
	DroppedCalls int
	// work holds the items that each worker ran, and softWork those that ran in each CPU's softirq.
	work     map[model.Thread][]Job
	softWork [][]Job
	// chainEnds leads from the rows of long chains of origins to the Origin at their end.
	chainEnds sync.Map
}

// A signal is an IPI or a softirq for one CPU. All that ask for it before it comes are answered at once.
type signal struct {
	kind      originKind
	id        int64
	originRow int32
}

// An originReader builds Origins.
type originReader struct {
	*Origins
	trace              *model.Trace
	vectors            *Handler
	wordBits           int
	id, cpu, flags     scan.Field
	function, callsite scan.Field
	signals            [][]signal // by CPU
	queuedWork         map[int64]int32
	queuedCalls        map[crossCall]int32
	// requeued holds the calls that were queued again before they began, and wakeupCalls each CPU's indexes of CrossCalls that wake threads.
	requeued    []int32
	wakeupCalls [][]int
	hasWorkEnds bool
}

func (in *Interrupts) startOrigins() (*Origins, scan.Consumer) {
	trace, cpus := in.source.trace, in.source.cpus
	r := &originReader{
		Origins: &Origins{CrossCalls: make([][]Job, cpus), work: map[model.Thread][]Job{}, softWork: make([][]Job, cpus)},
		trace:   trace, vectors: in.Handlers[Vector], wordBits: 8 * cmp.Or(trace.Info().WordSize, 8),
		signals: make([][]signal, cpus), queuedWork: map[int64]int32{}, queuedCalls: map[crossCall]int32{},
		wakeupCalls: make([][]int, cpus),
	}
	named := func(names ...string) []*model.Type { return scan.Types(trace, names...) }
	var steps dispatcher
	if steps.on(named("ipi_send_cpu", "ipi_send_cpumask", "ipi_raise"), r.sendIPI) {
		steps.on(r.vectors.Entries, r.enterIPI)
	}
	if steps.on(named("csd_queue_cpu"), r.queueCall) {
		steps.on(named("csd_function_entry"), r.enterCall)
		steps.on(named("csd_function_exit"), r.leaveCall)
	}
	if steps.on(named("workqueue_queue_work"), r.queueWork) {
		steps.on(named("workqueue_execute_start"), r.enterWork)
		r.hasWorkEnds = steps.on(named("workqueue_execute_end"), r.leaveWork)
	}
	if steps.on(named("softirq_raise"), r.raiseSoftirq) {
		steps.on(in.Handlers[Soft].Entries, r.enterSoftirq)
	}
	r.id = scan.FieldOf(steps.types, "csd", "work", "vec", "callback", "reason")
	r.cpu = scan.FieldOf(steps.types, "cpu", "cpumask", "target_cpus")
	r.flags = scan.FieldOf(steps.types, "common_flags")
	r.function, r.callsite = scan.FieldOf(steps.types, "func"), scan.FieldOf(steps.types, "callsite")
	return r.Origins, steps.consumer(r.lose, r.finish)
}

func (r *originReader) idOf(e model.Event) int64 {
	id, _ := r.id.Int(e)
	return id
}

func (r *originReader) findSignal(cpu int, kind originKind, id int64) int {
	return slices.IndexFunc(r.signals[cpu], func(s signal) bool { return s.kind == kind && s.id == id })
}

// raise keeps the first origin of a signal.
func (r *originReader) raise(cpu int, kind originKind, id int64, e model.Event) {
	// The kernel has ten softirqs, and we know three sorts of IPI.
	const mostIDs = 32
	if cpu >= 0 && cpu < len(r.signals) && id >= 0 && id < mostIDs && r.findSignal(cpu, kind, id) < 0 {
		r.signals[cpu] = append(r.signals[cpu], signal{kind, id, int32(e.Row())})
	}
}

func (r *originReader) deliver(kind originKind, id int64, e model.Event) {
	if i := r.findSignal(e.CPU(), kind, id); i >= 0 {
		r.links.Append(link{int32(e.Row()), r.signals[e.CPU()][i].originRow, kind})
		r.signals[e.CPU()] = slices.Delete(r.signals[e.CPU()], i, i+1)
	}
}

func (r *originReader) raiseSoftirq(e model.Event) { r.raise(e.CPU(), ofSoftirq, r.idOf(e), e) }

func (r *originReader) enterSoftirq(e model.Event) { r.deliver(ofSoftirq, r.idOf(e), e) }

// beginJob takes a job off its queue, and links it to its origin if it was there.
func beginJob[K comparable](r *originReader, kind originKind, queue map[K]int32, key K, e model.Event) Job {
	job := Job{noRow, int32(e.Row()), noRow}
	if row, queued := queue[key]; queued {
		delete(queue, key)
		job.OriginRow = row
		r.links.Append(link{job.StartRow, row, kind})
	}
	return job
}

// openJob returns the last of some jobs if it has not ended, or nil.
func openJob(jobs []Job) *Job {
	if last := len(jobs) - 1; last >= 0 && jobs[last].StopRow == noRow {
		return &jobs[last]
	}
	return nil
}

func withoutOpen(jobs []Job) []Job {
	if openJob(jobs) != nil {
		return jobs[:len(jobs)-1]
	}
	return jobs
}

// lose forgets all that was asked for, since any CPU may have answered or repeated it.
func (r *originReader) lose(model.Gap) {
	clear(r.signals)
	r.loseCalls()
	r.loseWork()
}

func (r *originReader) finish(context.Context) error {
	r.Unanswered = append(r.Unanswered, r.settleCalls()...)
	slices.Sort(r.Unanswered)
	slices.SortFunc(r.Batched, func(x, y Job) int { return cmp.Compare(x.OriginRow, y.OriginRow) })
	return nil
}
