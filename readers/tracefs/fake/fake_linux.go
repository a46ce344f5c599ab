// Package fake makes a tracefs in a folder, and plays a trace.dat through it. Only tests use it.
package fake

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"tracetui/readers/internal/source"
	"tracetui/readers/internal/tracedat"
	"tracetui/readers/internal/tracefmt"
	"tracetui/readers/tracefs"
)

// Top is where tracefs lies under the root.
const Top = "sys/kernel/tracing/"

// A Kernel plays its events to the first instance, in real time from when tracing is on.
type Kernel struct {
	tracefs.Machine
	// Copies gives an instance the option copy_trace_marker.
	Copies bool
	// Played is a file that appears after the last event.
	Played string
	// Instance is the folder of the latest one, under the root.
	Instance string

	t        testing.TB
	contents *tracedat.Contents
	records  map[int][]tracedat.Record // by CPU
	events   []string                  // as folders
	markerID uint16
	pipes    map[string]*os.File
	player   sync.WaitGroup
}

// New returns a kernel whose /proc is empty.
func New(t testing.TB, path string) *Kernel {
	k := &Kernel{Machine: tracefs.At(t.TempDir()), t: t, records: map[int][]tracedat.Record{}, pipes: map[string]*os.File{}}
	k.Mkdir, k.Rmdir, k.Played = k.mkdir, k.rmdir, k.Path("played")
	in, opened, err := source.Open(path)
	k.must(err)
	defer opened.Close()
	k.contents, err = tracedat.ReadContents(t.Context(), in.File, math.MinInt64, math.MaxInt64)
	k.must(err)
	for _, cpu := range k.contents.Buffers[0].CPUs {
		k.must(cpu.Records(func(r tracedat.Record) {
			r.Payload = bytes.Clone(r.Payload)
			k.records[cpu.Number] = append(k.records[cpu.Number], r)
		}))
	}
	k.describe()
	for name, text := range map[string]string{
		"trace": "# tracer: nop\n", "tracing_on": "1", "events/enable": "0", "current_tracer": "nop", "trace_clock": "[local] mono",
		"buffer_size_kb": "1408", "buffer_subbuf_size_kb": "4", "instances/other/tracing_on": "1",
	} {
		k.Write(Top+name, text)
	}
	for cpu := range k.contents.CPUs {
		k.Write(fmt.Sprintf("sys/devices/system/cpu/cpu%d/online", cpu), "1")
		k.makePipe(Top, cpu)
	}
	t.Cleanup(func() {
		for _, pipe := range k.pipes {
			pipe.Close()
		}
		k.player.Wait()
	})
	return k
}

func (k *Kernel) must(err error) {
	if err != nil {
		k.t.Fatal(err)
	}
}

// Path places a name under the root.
func (k *Kernel) Path(name string) string { return filepath.Join(string(k.Root), name) }

// Write makes a file under the root.
func (k *Kernel) Write(name, text string) {
	k.must(os.MkdirAll(filepath.Dir(k.Path(name)), 0o700))
	k.must(os.WriteFile(k.Path(name), []byte(text), 0o600))
}

// Read returns "" for a file that is not there.
func (k *Kernel) Read(name string) string {
	text, _ := os.ReadFile(k.Path(name))
	return string(text)
}

func (k *Kernel) block(id tracefmt.Block) *tracefmt.Cursor {
	return tracefmt.CursorOver(k.contents.Blocks[id], k.contents.Kernel.Order())
}

func (k *Kernel) describe() {
	formats, available := k.contents.Kernel.Formats, ""
	writeGroup := func(group string, c *tracefmt.Cursor) {
		for range c.U32() {
			format := formats[0]
			formats = formats[1:]
			k.Write(Top+"events/"+group+"/"+format.Name+"/format", string(c.Blob64()))
			if group != "ftrace" {
				available, k.events = available+group+":"+format.Name+"\n", append(k.events, "events/"+group+"/"+format.Name)
			} else if format.Name == "print" {
				k.markerID = uint16(format.ID)
			}
		}
	}
	writeGroup("ftrace", k.block(tracefmt.FtraceFormats))
	c := k.block(tracefmt.EventFormats)
	for range c.U32() {
		writeGroup(c.Name(), c)
	}
	k.Write(Top+"available_events", available)
	k.Write(Top+"printk_formats", string(k.block(tracefmt.PrintkFormats).Blob32()))
	k.Write("proc/kallsyms", string(k.block(tracefmt.Kallsyms).Blob32()))
}

func pipeName(buffer string, cpu int) string {
	return fmt.Sprintf("%sper_cpu/cpu%d/trace_pipe_raw", buffer, cpu)
}

func (k *Kernel) makePipe(buffer string, cpu int) {
	name := pipeName(buffer, cpu)
	k.must(errors.Join(os.MkdirAll(filepath.Dir(k.Path(name)), 0o700), unix.Mkfifo(k.Path(name), 0o600)))
	pipe, err := os.OpenFile(k.Path(name), os.O_RDWR, 0)
	k.must(err)
	k.pipes[name] = pipe
}

func (k *Kernel) mkdir(path string) error {
	instance := Top + "instances/" + filepath.Base(path) + "/"
	k.Instance = instance
	for _, name := range []string{"free_buffer", "tracing_on", "options/disable_on_free", "trace_clock", "buffer_size_kb"} {
		k.Write(instance+name, "")
	}
	for _, event := range k.events {
		k.Write(instance+event+"/enable", "")
	}
	k.Write(instance+"events/sched/sched_switch/trigger", "")
	k.Write(instance+"events/sched/sched_waking/trigger", "")
	k.Write(instance+"buffer_subbuf_size_kb", "4")
	markers := Top
	if k.Copies {
		markers = instance
		k.Write(instance+"options/copy_trace_marker", "")
	}
	headers := k.block(tracefmt.Headers)
	for range 2 {
		k.Write(instance+"events/"+headers.Name(), string(headers.Blob64()))
	}
	start := uint64(math.MaxUint64)
	for cpu := range k.contents.CPUs {
		if k.makePipe(instance, cpu); len(k.records[cpu]) > 0 {
			start = min(start, k.records[cpu][0].Time)
		}
	}
	k.tellTime(instance, start)
	k.player.Go(func() { k.play(k.t.Context(), instance, markers, start) })
	return nil
}

// rmdir keeps the files for the test to look at.
func (k *Kernel) rmdir(path string) error {
	return os.Rename(path, k.Path("removed-"+filepath.Base(path)))
}

func (k *Kernel) tellTime(instance string, now uint64) {
	// The instance may have gone.
	_ = os.WriteFile(k.Path("stats"), fmt.Appendf(nil, "now ts: %d.%06d\n", now/1e9, now%1e9/1e3), 0o600)
	_ = os.Rename(k.Path("stats"), k.Path(instance+"per_cpu/cpu0/stats"))
}

func (k *Kernel) play(ctx context.Context, instance, markers string, now uint64) {
	const step = 10 * time.Millisecond
	for left := true; left && ctx.Err() == nil; time.Sleep(step) {
		if k.Read(instance+"tracing_on") != "1" {
			continue
		}
		now, left = now+uint64(step), false
		for cpu, records := range k.records {
			packers := map[string]*tracedat.Packer{}
			for _, buffer := range []string{instance, markers} {
				packers[buffer] = tracedat.NewPacker(k.contents.Kernel, 4096, func(page []byte) { _, _ = k.pipes[pipeName(buffer, cpu)].Write(page) })
			}
			for ; len(records) > 0 && records[0].Time <= now; records = records[1:] {
				buffer := instance
				if k.contents.Kernel.Order().Uint16(records[0].Payload) == k.markerID {
					buffer = markers
				}
				packers[buffer].Add(records[0])
			}
			packers[instance].Flush()
			packers[markers].Flush()
			k.records[cpu], left = records, left || len(records) > 0
		}
		k.tellTime(instance, now)
	}
	_ = os.WriteFile(k.Played, nil, 0o600)
}
