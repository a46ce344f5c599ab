package tracefs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tracetui/internal/memory"
	"tracetui/readers/internal/tracedat"
)

// Options say what to record.
type Options struct {
	// Events are recorded besides the usual ones, or left out if they start with "!". They may have wildcards.
	Events []string
	Stacks bool
	// Spool takes the pages. Without it they are held in memory, until they are forgotten.
	Spool *os.File
	// Keep is how far back the caller will look, or 0 for to the start.
	Keep time.Duration
	// Warn is told what the recording lacks, from any goroutine.
	Warn func(string)
}

// A Recorder records from Start until Stop, and must then be closed.
type Recorder struct {
	options  Options
	instance *instance
	cpus     []int
	metadata func() (tracedat.Contents, error)
	census   *census
	// loaded is room for the pages of the window that is being loaded.
	loaded bytes.Buffer
	// offset is the trace's clock less the time since epoch.
	offset       atomic.Int64
	epoch, began time.Time

	// running ends with Stop, or with the error that made recording fail.
	running context.Context
	end     context.CancelCauseFunc
	workers sync.WaitGroup

	mu       sync.Mutex
	pipes    []pipe // as cpus
	loan     *loan
	pageSize int
	buffer   []byte
	tape     tape
	// stats is set by Stop.
	stats    []tracedat.Option
	wasShort bool
	closed   bool
}

var errStopped = errors.New("stopped")

// Start returns once tracing is on, and /proc has been read.
func (m Machine) Start(options Options) (*Recorder, error) {
	in, err := m.newInstance()
	if err != nil {
		return nil, m.explain(err)
	}
	r := &Recorder{options: options, instance: in, cpus: m.Root.sub("sys/devices/system/cpu").numbers("cpu"), pageSize: pageSize(in.folder), epoch: time.Now()}
	r.running, r.end = context.WithCancelCause(context.Background())
	r.buffer = make([]byte, max(readSize, r.pageSize))
	r.tape = tape{spool: options.Spool, limit: min(memory.Available()/8, mostHeld)}
	if err := r.start(m); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	r.repeat(r.drainAndRest)
	r.repeat(r.census.update)
	r.Settle()
	return r, nil
}

func (r *Recorder) start(m Machine) error {
	in, warn := r.instance, r.options.Warn
	available, err := os.ReadFile(m.top().path("available_events"))
	if err != nil || len(r.cpus) == 0 {
		return m.explain(cmp.Or(err, errors.New("/sys/devices/system/cpu lists no CPUs: mount sysfs")))
	}
	events, missing, err := chooseEvents(strings.Fields(string(available)), r.options.Events)
	if err != nil {
		return err
	}
	if missing != nil {
		warn("this kernel lacks the events " + strings.Join(missing, ", "))
	}
	if m.Root.text("proc/sys/kernel/kptr_restrict") == "2" {
		warn("the kernel's functions have no names, as kernel.kptr_restrict is 2")
	}
	clock := "mono"
	if !in.has(copyMarkers) {
		if r.loan, err = borrow(m.top(), r.pageSize); err == nil {
			clock = r.loan.clock
		} else {
			warn("markers are left out: " + err.Error())
		}
	}
	r.census = newCensus(m, r.now, cmp.Or(r.options.Keep, time.Minute))
	if r.census.blind {
		warn("this container has its own pids, so /proc is left out: give it --pid=host")
	} else if in.guard != nil {
		r.census.recorder = append(r.census.recorder, int32(in.guard.Process.Pid))
	}
	if err := cmp.Or(in.configure(clock, len(r.cpus)), in.enable(events, r.options.Stacks)); err != nil {
		return err
	}
	r.metadata = m.describe(in.folder, events, clock)
	for _, cpu := range r.cpus {
		p, err := openPipe(cpuFolder(in.folder, cpu).path("trace_pipe_raw"))
		if err != nil {
			return err
		}
		r.pipes = append(r.pipes, p)
	}
	// The top buffer may hold older markers.
	if r.tape.floor, err = r.readClock(); err == nil {
		r.tape.rounds, r.began = []round{{time: r.tape.floor}}, time.Now()
		err = in.set("tracing_on", "1")
	}
	if err == nil && in.has(copyMarkers) {
		err = in.set(copyMarkers, "1")
	}
	return err
}

// repeat runs a step, and rests for as long as that says, until the recording ends.
func (r *Recorder) repeat(step func() time.Duration) {
	r.workers.Go(func() {
		for rest := drainPeriod; ; rest = step() {
			select {
			case <-r.running.Done():
				return
			case <-time.After(rest):
			}
		}
	})
}

// now is the time on the trace's clock.
func (r *Recorder) now() int64 { return r.offset.Load() + int64(time.Since(r.epoch)) }

// readClock asks the kernel for that time, and sets now by it unless the answer was slow.
func (r *Recorder) readClock() (int64, error) {
	before := time.Since(r.epoch)
	seconds := field(cpuFolder(r.instance.folder, r.cpus[0]).text("stats"), "now ts")
	after := time.Since(r.epoch)
	now, err := time.ParseDuration(seconds + "s")
	if err != nil {
		return 0, errors.New("the instance's stats do not tell the time")
	}
	if after-before < time.Millisecond || r.offset.Load() == 0 {
		r.offset.Store(int64(now - (before+after)/2))
	}
	return int64(now), nil
}

// Failed is closed when recording has ended, and Stop then says why.
func (r *Recorder) Failed() <-chan struct{} { return r.running.Done() }

// Settle reads all of /proc. That happens while tracing is on, so that the events show whether a descriptor was closed since.
func (r *Recorder) Settle() {
	if r.running.Err() == nil {
		r.census.updateAll()
	}
}

// Elapsed is the time since tracing began.
func (r *Recorder) Elapsed() time.Duration { return time.Since(r.began) }

// Counts returns how many events the kernel has recorded, and how many it has lost.
func (r *Recorder) Counts() (events, lost int64) {
	for _, cpu := range r.cpus {
		stats := cpuFolder(r.instance.folder, cpu).text("stats")
		count := func(name string) int64 {
			n, _ := strconv.ParseInt(field(stats, name), 10, 64)
			return n
		}
		events += count("entries") + count("read events")
		lost += count("overrun") + count("commit overrun") + count("dropped events")
	}
	return events, lost
}

// Stop ends tracing. What was recorded stays, also after Close.
func (r *Recorder) Stop() error {
	r.Settle()
	err := r.instance.stop()
	r.mu.Lock()
	r.drain()
	for _, cpu := range r.cpus {
		r.stats = append(r.stats, tracedat.StatsOption("", cpu, string(cpuFolder(r.instance.folder, cpu).bytes("stats"))))
	}
	r.mu.Unlock()
	r.end(cmp.Or(err, errStopped))
	r.workers.Wait()
	if err := context.Cause(r.running); err != errStopped {
		return fmt.Errorf("recording failed: %w", err)
	}
	return nil
}

// Close removes the instance. It may be called again, and at any time.
func (r *Recorder) Close() error {
	r.end(errStopped)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil
	}
	r.closed = true
	for _, p := range r.pipes {
		p.close()
	}
	if r.loan != nil {
		r.loan.held.Close()
	}
	return r.instance.remove()
}
