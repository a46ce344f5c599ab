package tracefs

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/readers/internal/tracedat"
	"tracetui/readers/internal/tracefmt"
)

// describe reads what the kernel says of an instance's events. Its result adds the symbols, which take long, when first called.
func (m Machine) describe(instance folder, events []string, clock string) func() (tracedat.Contents, error) {
	top, empty := m.top(), tracedat.Encoder{Order: binary.NativeEndian}
	formatsOf := func(events []string) []byte {
		e := empty.U32(len(events))
		for _, event := range events {
			e = e.Blob64(eventFolder(top, event).bytes("format"))
		}
		return e.Bytes
	}
	byGroup := map[string][]string{}
	for _, event := range events {
		group, _, _ := strings.Cut(event, ":")
		byGroup[group] = append(byGroup[group], event)
	}
	groups := empty.U32(len(byGroup))
	for _, group := range slices.Sorted(maps.Keys(byGroup)) {
		groups = groups.Name(group).Raw(formatsOf(byGroup[group]))
	}
	var tracerEvents []string
	for _, name := range top.sub("events/ftrace").list() {
		if event := "ftrace:" + name; eventFolder(top, event).has("format") {
			tracerEvents = append(tracerEvents, event)
		}
	}
	blocks := tracedat.Blocks{
		tracefmt.Headers:       empty.Name("header_page").Blob64(instance.bytes("events/header_page")).Name("header_event").Blob64(instance.bytes("events/header_event")).Bytes,
		tracefmt.FtraceFormats: formatsOf(tracerEvents),
		tracefmt.EventFormats:  groups.Bytes,
	}
	size := pageSize(instance)
	return sync.OnceValues(func() (tracedat.Contents, error) {
		blocks[tracefmt.Kallsyms] = empty.Blob32(m.Root.bytes("proc/kallsyms")).Bytes
		blocks[tracefmt.PrintkFormats] = empty.Blob32(top.bytes("printk_formats")).Bytes
		kernel, err := tracefmt.Native(size, blocks)
		return tracedat.Contents{
			Kernel: kernel, Blocks: blocks, Options: tracedat.MachineOptions(uname(), clock),
			Buffers: []tracedat.Buffer{{Clock: clock, PageSize: size}},
		}, err
	})
}

// A Window is a stretch of a recording. It stays as it is while the recording goes on.
type Window struct {
	From, To int64
	recorder *Recorder
	runs     map[int][]run // by CPU
	contents tracedat.Contents
	own      chatter
}

// Now is the time up to which the events have been read.
func (r *Recorder) Now() int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.drain()
	return r.tape.rounds[len(r.tape.rounds)-1].time
}

// Forget lets go of what came before a time.
func (r *Recorder) Forget(before int64) {
	r.mu.Lock()
	r.tape.forget(before)
	r.mu.Unlock()
	r.census.forget(before)
}

// Since returns the window from a time, or from as early as is held, until now.
func (r *Recorder) Since(from int64) (*Window, error) { return r.Slice(from, math.MaxInt64) }

// Slice is Since, but no longer than a time.
func (r *Recorder) Slice(from int64, longest time.Duration) (w *Window, err error) {
	now := r.Now()
	r.mu.Lock()
	w = &Window{From: max(from, r.tape.floor), recorder: r, runs: map[int][]run{}}
	w.To = w.From + min(now-w.From, int64(longest))
	for i, round := range r.tape.rounds {
		if i > 0 && r.tape.rounds[i-1].time > w.To {
			break
		}
		if next := i + 1; next == len(r.tape.rounds) || r.tape.rounds[next].time >= w.From {
			for _, run := range round.runs {
				w.runs[run.cpu] = append(w.runs[run.cpu], run)
			}
		}
	}
	stats := r.stats
	r.mu.Unlock()
	if w.contents, err = r.metadata(); err != nil {
		return nil, err
	}
	// They count the losses of the whole recording.
	if r.options.Spool != nil {
		w.contents.Options = slices.Concat(w.contents.Options, stats)
	}
	w.contents.CPUs = slices.Max(r.cpus) + 1
	w.contents.System, w.contents.Names = r.census.snapshot()
	w.own = r.ownChatter(&w.contents)
	// The kernel's cache also knows threads that died before /proc was read.
	for line := range strings.Lines(r.instance.machine.top().text("saved_cmdlines")) {
		number, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if pid, err := strconv.ParseInt(number, 10, 32); err == nil {
			w.contents.Names[int32(pid)] = name
		}
	}
	return w, nil
}

// between returns the contents with the events between two times.
func (w *Window) between(from, to int64) *tracedat.Contents {
	contents, buffer := w.contents, w.contents.Buffers[0]
	for _, cpu := range w.recorder.cpus {
		buffer.CPUs = append(buffer.CPUs, tracedat.CPU{Number: cpu, Records: func(add func(tracedat.Record)) error {
			return w.merge(cpu, func(record tracedat.Record) {
				if ts := int64(record.Time); ts >= from && ts <= to && !w.own.has(record) {
					add(record)
				}
			})
		}})
	}
	contents.Buffers = []tracedat.Buffer{buffer}
	return &contents
}

// merge puts a CPU's markers among its other events. Some programs read only one buffer of a file.
func (w *Window) merge(cpu int, add func(tracedat.Record)) error {
	var markers []tracedat.Record
	err := w.unpack(cpu, true, func(marker tracedat.Record) {
		marker.Payload = bytes.Clone(marker.Payload)
		markers = append(markers, marker)
	})
	err = cmp.Or(err, w.unpack(cpu, false, func(record tracedat.Record) {
		for ; len(markers) > 0 && markers[0].Time < record.Time; markers = markers[1:] {
			add(markers[0])
		}
		add(record)
	}))
	for _, marker := range markers {
		add(marker)
	}
	return err
}

func (w *Window) unpack(cpu int, markers bool, add func(tracedat.Record)) error {
	var buffer []byte
	unpacker := tracedat.NewUnpacker(w.contents.Kernel, w.recorder.pageSize, add)
	for _, run := range w.runs[cpu] {
		if run.markers != markers {
			continue
		}
		pages, err := w.recorder.tape.read(run, &buffer)
		if err != nil {
			return err
		}
		unpacker.Unpack(pages)
	}
	return nil
}

// Write writes the window as a trace.dat. Its scratch space is the end of the spool, or else memory.
func (w *Window) Write(ctx context.Context, out io.Writer) error {
	var scratch io.ReadWriter = new(bytes.Buffer)
	if tape := &w.recorder.tape; tape.spool != nil {
		scratch = struct {
			io.Reader
			io.Writer
		}{io.NewSectionReader(tape.spool, tape.size, math.MaxInt64-tape.size), io.NewOffsetWriter(tape.spool, tape.size)}
	}
	return w.between(w.From, w.To).Write(ctx, out, scratch)
}

// Load makes the trace that the written file would give. Needed is as in readers.Options. Loads may not overlap.
func (w *Window) Load(ctx context.Context, needed []string) (*model.Trace, error) {
	b := store.NewBuilder(ctx, store.Options{Events: needed, Lenient: true})
	if err := w.between(w.From, w.To).Load(b, &w.recorder.loaded); err != nil {
		return nil, err
	}
	b.Info.WriteExcerpt = func(ctx context.Context, out io.Writer, excerpt store.Excerpt) error {
		return w.between(excerpt.From, excerpt.To).WriteExcerpt(ctx, out, excerpt)
	}
	loaded, err := b.Finish()
	if err != nil {
		return nil, err
	}
	return model.New(ctx, loaded)
}
