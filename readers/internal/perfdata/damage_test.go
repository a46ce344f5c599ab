package perfdata

import (
	"bytes"
	"errors"
	"testing"

	"tracetui/internal/store"
	pt "tracetui/readers/internal/perftest"
	"tracetui/readers/internal/readtest"
)

const sampleSize = 48

// long has more samples than fit in one batch. Sample i has time i and ip i.
func long() (f *pt.File, samples int) {
	f, samples = &pt.File{Attrs: []pt.Attr{pt.CPUClock(0)}}, 15000
	for i := range uint64(samples) {
		f.Sample(pt.At{Time: i, TID: 5}, pt.User, i)
	}
	return f, samples
}

// checkLong fails if a sample has been altered.
func checkLong(t *testing.T, data []byte) (events int, warnings []string, gaps int) {
	t.Helper()
	trace := readtest.MustLoad(t, Read, data)
	for e := range trace.Events() {
		if ip, _ := e.Type().Field("ip").Int(e); ip != e.Time() || e.PID() != 5 {
			t.Fatalf("a wrong event: %s", summary(e))
		}
	}
	return trace.Len(), trace.Warnings(), len(trace.Gaps())
}

func TestCutFile(t *testing.T) {
	for _, compressed := range []bool{false, true} {
		f := &pt.File{}
		if mixed(f); compressed {
			f.Compress(t, 83, 60, 40)
		}
		data, most := f.Bytes(), 0
		for size := 0; size < len(data); size += 7 {
			trace, err := readtest.Load(Read, readtest.Input(data[:size]), store.Options{})
			if err != nil {
				if most > 0 {
					t.Fatalf("%d bytes give %v, though fewer gave events", size, err)
				}
				continue
			}
			if trace.Len() < most || len(trace.Warnings()) == 0 {
				t.Fatalf("%d bytes give %d events after %d, and warnings %q", size, trace.Len(), most, trace.Warnings())
			}
			most = trace.Len()
			readtest.Exercise(t, trace)
		}
		if most != len(mixedEvents) {
			t.Errorf("a file that lacks only its end has %d events", most)
		}
	}
}

func TestUnfinished(t *testing.T) {
	f, samples := long()
	data := f.Bytes()
	clear(data[48:56])
	events, warnings, _ := checkLong(t, data[:len(data)-1])
	if events != samples-1 {
		t.Errorf("%d events, want %d", events, samples-1)
	}
	wantWarning(t, warnings, "unfinished")
	wantWarning(t, warnings, "the last 47 bytes")
}

func TestDamageInTheMiddle(t *testing.T) {
	const window = 256 << 10
	for _, test := range []struct {
		at, size int
		fill     byte
	}{{1000 * sampleSize, 8, 0}, {4096*9 + 8, 4096, 0}, {4096*9 + 8, 4096, 0xff}, {window - 30, 4096, 0}, {1000, 2 * window, 0}} {
		f, samples := long()
		copy(f.Data[test.at:], bytes.Repeat([]byte{test.fill}, test.size))
		events, warnings, gaps := checkLong(t, f.Bytes())
		touched := (test.at+test.size-1)/sampleSize - test.at/sampleSize + 1
		if lost := samples - events; lost < touched || lost > touched+1 || gaps != 1 {
			t.Errorf("%+v loses %d samples in %d gaps, want about %d in one", test, lost, gaps, touched)
		}
		wantWarning(t, warnings, "of damaged records at byte")
	}
}

func TestUndecodableSamples(t *testing.T) {
	f := &pt.File{Attrs: []pt.Attr{pt.CPUClock(pt.Callchain), pt.CPUClock(0)}}
	f.Attrs[1].IDs = []uint64{2}
	f.Sample(pt.At{Time: 1, ID: 2}, pt.User, 1)
	f.Sample(pt.At{Time: 2, ID: 3}, pt.User, 1)
	f.Sample(pt.At{Time: 3}, pt.User, 1, f.U64(1<<61))
	f.Sample(pt.At{Time: 4, ID: 2}, pt.User, 1, f.U64(0))
	f.Sample(pt.At{Time: 5, ID: 2, CPU: 1 << 20}, pt.User, 1)
	f.Sample(pt.At{Time: 6, ID: 2}, pt.User, 1)
	trace := readtest.MustLoad(t, Read, f.Bytes())
	if gaps := trace.Gaps(); trace.Len() != 2 || len(gaps) != 1 || gaps[0].Time != 6 {
		t.Errorf("%d events, and gaps %+v", trace.Len(), gaps)
	}
	wantWarning(t, trace.Warnings(), "skipped 4 damaged records")
}

func TestCompressedStream(t *testing.T) {
	f, samples := long()
	f.Compress(t, 81, 10000, 60000)
	if events, warnings, _ := checkLong(t, f.Bytes()); events != samples || len(warnings) > 0 {
		t.Errorf("%d events, want %d; warnings %q", events, samples, warnings)
	}
	const recordSize = 1000
	f, _ = long()
	f.Compress(t, 81, 10000, recordSize-8)
	clear(f.Data[10*recordSize:][:8])
	events, warnings, _ := checkLong(t, f.Bytes())
	if events == 0 || events >= samples {
		t.Errorf("%d events before a lost chunk", events)
	}
	wantWarning(t, warnings, "compressed records from byte")
}

func TestFileShrinks(t *testing.T) {
	f, samples := long()
	data := f.Bytes()
	in := readtest.Input(data[:len(data)-100*sampleSize])
	in.Size = int64(len(data))
	trace := load(t, in)
	if trace.Len() != samples-100 {
		t.Errorf("%d events, want %d", trace.Len(), samples-100)
	}
	wantWarning(t, trace.Warnings(), "shrunk")
}

func TestSidebandCountsAgainstMemory(t *testing.T) {
	f := &pt.File{Attrs: []pt.Attr{pt.CPUClock(0)}}
	for range 10000 {
		f.Comm(pt.At{TID: 1}, "name")
	}
	if _, err := readtest.Load(Read, readtest.Input(f.Bytes()), store.Options{MemoryLimit: 1 << 20}); !errors.Is(err, store.ErrTooBig) {
		t.Errorf("the error is %v", err)
	}
}

func FuzzRead(fuzz *testing.F) {
	fuzz.Add(simpleperf().Bytes())
	for _, f := range []*pt.File{{}, {BigEndian: true}} {
		mixed(f)
		f.Attrs = append(f.Attrs, pt.Attr{SampleType: pt.Basic | pt.Read | pt.Callchain, ReadFormat: 4 | 8, Flags: pt.SampleIDAll, IDs: []uint64{3}})
		f.Sample(pt.At{Time: 60, ID: 3, TID: 6}, pt.User, 0x1010, f.U64(2, 10, 3, 20, 1), f.U64(2, pt.UserMarker, 0x1010))
		f.Fork(pt.At{Time: 55, TID: 5}, 0, 6)
		fuzz.Add(f.Bytes())
		fuzz.Add(f.Pipe())
		f.Compress(fuzz, 83, 200, 100)
		fuzz.Add(f.Bytes())
	}
	fuzz.Fuzz(func(t *testing.T, data []byte) { readtest.Fuzz(t, Read, data) })
}
