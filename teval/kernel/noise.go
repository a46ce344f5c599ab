package kernel

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"tracetui/model"
	"tracetui/teval/scan"
)

// The contexts in which timerlat takes a sample.
const (
	IRQContext    = "irq"
	ThreadContext = "thread"
	UserContext   = "user"
)

// ThreadNoise is the kind of noise that another thread makes. The others are interrupts: irq, softirq and nmi.
const ThreadNoise = "thread"

// Noise reads the events of the timerlat and osnoise tracers. Each is written when what it measures ends.
type Noise struct {
	// Samples are timerlat's, and Sources the events that say what took a CPU from either tracer's thread.
	Samples, Sources []*model.Type

	trace                *model.Trace
	latency, context     scan.Field
	duration, name, pids scan.Field
	probes               func() map[int]model.Thread
}

func newNoise(trace *model.Trace) *Noise {
	n := &Noise{
		trace:   trace,
		Samples: scan.Types(trace, "timerlat"),
		Sources: scan.Types(trace, "thread_noise", "irq_noise", "softirq_noise", "nmi_noise"),
	}
	n.latency = scan.FieldOf(n.Samples, "timer_latency")
	n.context = scan.FieldOf(n.Samples, "context")
	n.duration = scan.FieldOf(n.Sources, "duration")
	n.name = scan.FieldOf(n.Sources, "comm", "desc", "vector")
	n.pids = scan.FieldOf(n.Sources, "pid")
	n.probes = sync.OnceValue(n.findProbes)
	return n
}

// Latency is how long before a sample its timer was due.
func (n *Noise) Latency(sample model.Event) (int64, bool) {
	latency, known := n.latency.Int(sample)
	return latency, known && latency >= 0
}

// Context says where a sample was taken.
func (n *Noise) Context(sample model.Event) string {
	switch number, _ := n.context.Int(sample); number {
	case 0:
		return IRQContext
	case 1:
		return ThreadContext
	}
	return UserContext
}

// Duration is a source's time, net of the others that interrupted it.
func (n *Noise) Duration(source model.Event) (int64, bool) {
	duration, known := n.duration.Int(source)
	return duration, known && duration >= 0
}

// Kind returns thread, irq, softirq or nmi.
func (n *Noise) Kind(source model.Event) string {
	return strings.TrimSuffix(source.Type().Name(), "_noise")
}

// Name returns the name of the thread or the interrupt.
func (n *Noise) Name(source model.Event) string {
	if name := strings.TrimSpace(n.name.Text(source)); name != "" {
		return name
	}
	return strings.ToUpper(n.Kind(source))
}

// Thread returns the thread that made the noise, or NoThread for an interrupt.
func (n *Noise) Thread(source model.Event) model.Thread {
	pid, known := n.pids.Int(source)
	if !known {
		return model.NoThread
	}
	return n.trace.ThreadAt(int(pid), source)
}

// Probe returns the thread with which osnoise measures a CPU, or NoThread.
func (n *Noise) Probe(cpu int) model.Thread { return n.probes()[cpu] }

func (n *Noise) findProbes() map[int]model.Thread {
	probes := map[int]model.Thread{}
	for thread := range model.Thread(n.trace.Threads()) {
		number, isProbe := strings.CutPrefix(n.trace.Name(thread, n.trace.Len()), "osnoise/")
		if cpu, err := strconv.Atoi(number); isProbe && err == nil {
			probes[cpu] = thread
		}
	}
	return probes
}

// SourcesIn lists the sources that ended on a CPU after one time, and by a row.
func (n *Noise) SourcesIn(cpu int, after int64, lastRow int) []model.Event {
	var sources []model.Event
	for e := range n.trace.EventsOf(n.Sources, n.trace.Search(after+1), lastRow+1) {
		if e.CPU() == cpu {
			sources = append(sources, e)
		}
	}
	return sources
}

// IRQSampleOf returns the sample that the timer's interrupt took in the same cycle as a later one.
func (n *Noise) IRQSampleOf(sample model.Event) (model.Event, bool) {
	// Text has times in microseconds, so the interrupt may seem to come before its timer was due.
	const rounding = 1000
	latency, _ := n.Latency(sample)
	for e := range n.trace.EventsOf(n.Samples, n.trace.Search(sample.Time()-latency-rounding), sample.Row()+1) {
		if e.CPU() == sample.CPU() && n.Context(e) == IRQContext {
			return e, true
		}
	}
	return model.Event{}, false
}

// IsSample reports whether an event is one of timerlat's.
func (n *Noise) IsSample(e model.Event) bool { return slices.Contains(n.Samples, e.Type()) }

// IsSource reports whether an event is one of the *_noise events.
func (n *Noise) IsSource(e model.Event) bool { return slices.Contains(n.Sources, e.Type()) }
