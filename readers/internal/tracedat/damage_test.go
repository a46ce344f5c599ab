package tracedat

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/readers/internal/readtest"
)

// twoBusyCPUs gives a recording 18 events on each of CPUs 0 and 2.
func (r *recording) twoBusyCPUs() []byte {
	r.cpus = [][]byte{r.ticks(1000, 6), nil, r.ticks(1005, 6)}
	for cpu, events := range []int{18, 0, 18} {
		r.options = append(r.options, rawOption{optionCPUStat, cstr(fmt.Sprintf("CPU: %d\nread events: %d\n", cpu, events))})
	}
	return r.bytes()
}

func expectSubset(t *testing.T, part *model.Trace, whole []string, what string) {
	t.Helper()
	known := map[string]bool{}
	for _, event := range whole {
		known[event] = true
	}
	for _, event := range list(part) {
		if !known[event] {
			t.Fatalf("%s: event %q is not in the whole file", what, event)
		}
	}
	if part.Len() < len(whole) && len(part.Warnings()) == 0 {
		t.Fatalf("%s: %d of %d events and no warning", what, part.Len(), len(whole))
	}
}

func TestCutAtAnyByte(t *testing.T) {
	step := 17
	if testing.Short() {
		step = 101
	}
	inEachEncoding(t, func(t *testing.T, r *recording) {
		t.Parallel()
		data := r.twoBusyCPUs()
		whole, most := list(readtest.MustLoad(t, Read, data)), 0
		for size := (len(data) - 1) % step; size < len(data); size += step {
			in := readtest.Input(data[:size])
			// Every other time, the file shrinks after it is opened.
			shrunk := size%2 == 1
			if shrunk {
				in.Size = int64(len(data))
			}
			trace, err := readtest.Load(Read, in, store.Options{MemoryLimit: 1 << 30})
			switch {
			case err == nil && trace.Len() == 0:
				t.Fatalf("cut at %d: no events and no error", size)
			case err == nil:
				expectSubset(t, trace, whole, fmt.Sprint("cut at ", size))
				most = max(most, trace.Len())
			case most > 0 && !shrunk:
				t.Fatalf("cut at %d: %v, though a shorter file gave %d events", size, err, most)
			}
		}
		expect(t, most, len(whole))
	})
}

func TestCutRecordingKeepsItsInstancesAndCPUs(t *testing.T) {
	data := corpus.Read(t, corpus.Shipped("instances.dat"))
	whole := readtest.MustLoad(t, Read, data)
	// By trace-cmd dump, the data of the last instance's CPU 3 starts here.
	const lastCPU = 65536
	cut := readtest.MustLoad(t, Read, data[:lastCPU+10])
	var got, want []head
	for e := range whole.Events() {
		if e.Buffer() != "sched" || e.CPU() != 3 {
			want = append(want, headOf(e))
		}
	}
	for e := range cut.Events() {
		got = append(got, headOf(e))
	}
	if !slices.Equal(got, want) {
		t.Errorf("%d events differ from the %d of the whole file", len(got), len(want))
	}
	expectWarning(t, cut, `CPU 3 of instance "sched" is cut short`)
}

func TestDamagedPageLeavesAGap(t *testing.T) {
	for name, damage := range map[string]struct {
		at    int
		bytes []byte
	}{
		"its length is beyond the page": {8, []byte{0xff, 0xff}},
		"its time is far":               {6, []byte{1}},
		"a record runs past its end":    {16, []byte{28}},
	} {
		t.Run(name, func(t *testing.T) {
			r := &recording{version: 6}
			r.cpus = [][]byte{r.ticks(1000, 3)}
			copy(r.cpus[0][testPageSize+damage.at:], damage.bytes)
			trace := r.load(t)
			expect(t, trace.Len(), 6)
			expect(t, trace.Gaps(), []model.Gap{{Row: 3, Time: 1060}})
			expectWarning(t, trace, name)
		})
	}
}

func TestDamagedChunkLeavesAGap(t *testing.T) {
	for _, c := range []codec{codecZstd, codecZlib} {
		for name, at := range map[string]int{"stored size": 0, "stored size, wildly": 2, "plain size": 5, "magic": 8, "stream": 30} {
			t.Run(string(c)+" "+name, func(t *testing.T) {
				r := &recording{version: 7, codec: c}
				data := r.twoBusyCPUs()
				whole := list(readtest.MustLoad(t, Read, data))
				data[bytes.Index(data, r.compress(r.ticks(1060, 2)))+at] ^= 0x10
				trace := readtest.MustLoad(t, Read, data)
				expectSubset(t, trace, whole, name)
				if trace.Len() < len(whole) {
					expect(t, trace.Len(), 30)
					expect(t, trace.Gaps(), []model.Gap{{Row: 18, Time: 1120}})
				}
			})
		}
	}
}

func TestChunkCountAndSizeBackEachOtherUp(t *testing.T) {
	r := &recording{version: 7, codec: codecZstd}
	r.cpus = [][]byte{r.ticks(1000, 6)}
	chunks := r.chunked(r.cpus[0])
	for name, change := range map[string][2][]byte{
		"size of trace-cmd 3.1": {r.u64(len(chunks)), r.u64(len(chunks) - chunkCountSize)},
		"count too small":       {chunks, join(r.u32(1), chunks[chunkCountSize:])},
		"count too large":       {chunks, join(r.u32(-1), chunks[chunkCountSize:])},
	} {
		data := r.bytes()
		copy(data[bytes.LastIndex(data, change[0]):], change[1])
		if trace := readtest.MustLoad(t, Read, data); trace.Len() != 18 || len(trace.Warnings()) > 0 {
			t.Errorf("%s: %d events, warnings %q", name, trace.Len(), trace.Warnings())
		}
	}
}

func TestRefusals(t *testing.T) {
	v6, v7 := recording{version: 6}, recording{version: 7, codec: codecZstd}
	replace := func(r recording, old, changed []byte) []byte { return bytes.Replace(r.twoBusyCPUs(), old, changed, 1) }
	for want, data := range map[string][]byte{
		`version "8" is not supported`:        replace(v6, []byte("tracing6"), []byte("tracing8")),
		`compression "lz4x" is not supported`: replace(v7, []byte("zstd"), []byte("lz4x")),
		"1,000,000 CPUs are beyond the limit": replace(v6, join(v6.u32(3), []byte(tagOptions)), join(v6.u32(1e6), []byte(tagOptions))),
		"has pages of 0 bytes":                replace(v6, v6.u32(testPageSize), v6.u32(0)),
		"before 2.6.31":                       replace(v6, v6.blocks()[0], join(cstr("header_page"), v6.u64(0), cstr("header_event"), v6.u64(0))),
		"event formats: cut short at byte":    replace(v6, v6.blob64(tickFormat), join(v6.number(8, 1<<60), []byte(tickFormat))),
	} {
		if _, err := readtest.Load(Read, readtest.Input(data), store.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, r := range encodings {
		f.Add(r.twoBusyCPUs())
		r.latency = "# tracer: irqsoff\n     cat-42        1d..1    3us : spin_lock <-do_work\n"
		f.Add(r.bytes())
	}
	stacks := stackRecording()
	stacks.codec = uncompressed
	stacks.options = append(stacks.options, rawOption{optionDate, cstr("0x10")}, rawOption{optionTSC2Nsec, make([]byte, 16)},
		rawOption{optionTimeShift, join(stacks.u64(0), stacks.u32(1), stacks.u32(1), stacks.u32(2), bytes.Repeat([]byte{1, 0, 0}, 16))})
	f.Add(stacks.bytes())
	f.Fuzz(func(t *testing.T, data []byte) { readtest.Fuzz(t, Read, data) })
}

func TestWarningsComeInTheOrderOfTheFile(t *testing.T) {
	r := &recording{version: 6}
	for range 64 {
		r.cpus = append(r.cpus, join(r.ticks(0, 2), r.flaggedPage(100, 2*testPageSize, nil), r.ticks(200, 2)))
	}
	data := r.bytes()
	for range 20 {
		var subjects []string
		for _, warning := range readtest.MustLoad(t, Read, data[:len(data)/2]).Warnings() {
			if words := strings.Fields(warning); words[0] == "CPU" {
				subjects = append(subjects, words[1])
			}
		}
		expect(t, subjects, []string{"31", "32", "33", "0:", "1:", "2:"})
	}
}
