package perf_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	pt "tracetui/readers/internal/perftest"
	"tracetui/readers/perf"
)

func TestTypedAccess(t *testing.T) {
	const deferred = 1<<64 - 640
	pt.BothOrders(t, func(t *testing.T, f *pt.File) {
		f.Attrs = []pt.Attr{{Type: 2, Config: 7, SampleType: pt.Basic | pt.Callchain | pt.Raw, Flags: pt.SampleIDAll, IDs: []uint64{1}}}
		f.Features = map[int][]byte{1: f.TracingData(), 3: f.Counted("box")}
		f.Sample(pt.At{Time: 1}, pt.Kernel, 0xf0, f.U64(4, pt.KernelMarker, 0xf0, pt.UserMarker, 0x10), f.Tick(5, 42))
		f.Sample(pt.At{Time: 2}, pt.Kernel, 0xf0, f.U64(3, 0xf0, deferred, 77), f.Tick(5, 42))
		f.Side(22, 0, pt.At{Time: 3}, f.U64(77, 1, 0x60))
		f.Comm(pt.At{Time: 4}, "app")
		path := filepath.Join(t.TempDir(), "perf.data")
		if err := os.WriteFile(path, f.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
		file, err := perf.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		var types []perf.Type
		var chains [][]perf.Frame
		for record := range file.Records() {
			types, chains = append(types, record.Type), append(chains, record.CallChain())
			fields, ok := record.Tracepoint()
			period, _ := fields.Int("period")
			pid, _ := fields.Int("common_pid")
			_, isText := fields.Text("period")
			if ok != (record.Type == perf.Sample) || isText || ok && (period != 42 || pid != 5 || !slices.Contains(fields.Names(), "period")) {
				t.Errorf("%s: the fields are %q, period is %d and common_pid %d", record.Type, fields.Names(), period, pid)
			}
		}
		if want := []perf.Type{perf.Sample, perf.Sample, perf.CallchainDeferred, perf.Comm}; !slices.Equal(types, want) {
			t.Errorf("the types are %v", types)
		}
		want := [][]perf.Frame{{{0xf0, perf.Kernel}, {0x10, perf.User}}, {{0xf0, perf.Kernel}}, {{0x60, perf.User}}, nil}
		if !slices.EqualFunc(chains, want, slices.Equal) {
			t.Errorf("the chains are %v", chains)
		}
	})
}
