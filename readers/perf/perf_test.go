package perf

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracetui/internal/corpus"
	pt "tracetui/readers/internal/perftest"
)

func openBytes(t *testing.T, data []byte) (*File, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "perf.data")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := Open(path)
	if err == nil {
		t.Cleanup(func() { file.Close() })
	}
	return file, err
}

func join(fields []Field) string {
	var text strings.Builder
	for _, field := range fields {
		fmt.Fprintf(&text, " %s=%s", field.Name, field.Value)
	}
	return text.String()
}

func TestCountsEqualPerfReport(t *testing.T) {
	for _, reference := range corpus.Glob(t, "*/*.data.stats.txt") {
		want, got := map[string]int{}, map[string]int{}
		for _, row := range regexp.MustCompile(`(\w+) events: +(\d+) +\(`).FindAllStringSubmatch(string(corpus.Read(t, reference)), -1) {
			want[row[1]], _ = strconv.Atoi(row[2])
		}
		file, err := Open(strings.TrimSuffix(reference, ".stats.txt"))
		if err != nil {
			t.Fatal(err)
		}
		for record, err := range file.Records() {
			if err != nil {
				t.Errorf("%s: %v", reference, err)
			}
			got[record.Type.String()]++
		}
		file.Close()
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", reference, diff)
		}
	}
}

// everyKind returns what the records that it adds should read as.
func everyKind(f *pt.File) []string {
	clock := pt.CPUClock(pt.Read | pt.Callchain | pt.BranchStack | pt.RegsUser)
	clock.ReadFormat, clock.UserRegs = 1|4, 0b110
	f.Attrs = []pt.Attr{clock, {Type: 2, Config: 7, SampleType: pt.Basic | pt.Raw, Flags: pt.SampleIDAll, IDs: []uint64{2}}}
	f.Features = map[int][]byte{1: f.TracingData(), 3: f.Counted("box")}
	at, task := pt.At{Time: 9, TID: 5, CPU: 3}, f.U32(5, 6)
	f.Mmap(at, pt.User, 0x1000, 0x2000, 0x30, "/bin/sh")
	f.Side(2, 0, at, f.U64(1, 42))
	f.Side(3, 1<<13, at, task, pt.Text("sh"))
	f.Side(4, 0, at, f.U32(5, 1, 6, 2), f.U64(8))
	f.Side(5, 0, at, f.U64(8, 1, 4))
	f.Side(8, 0, at, task, f.U64(70, 80, 1))
	f.Sample(at, pt.User, 0x10, f.U64(70, 80, 1), f.U64(2, pt.UserMarker, 0x10), f.U64(1, 1, 2, 0), f.U64(2, 0xa, 0xb))
	f.Sample(pt.At{ID: 2}, pt.Kernel, 0x10, f.Tick(5, 42))
	f.Sample(pt.At{ID: 99}, pt.Kernel, 0x10)
	f.Side(10, pt.User|1<<14, at, task, f.U64(1, 2, 3), []byte{2, 0, 0, 0, 0xab, 0xcd}, make([]byte, 18), f.U32(5, 2), pt.Text("/lib"))
	f.Side(11, 0, at, f.U64(16, 32, 5))
	f.Side(13, 0, at, f.U64(3))
	f.Side(15, 1<<13, at, task)
	f.Side(16, 0, at, task, f.U64(1, 4, 0xf0))
	f.Side(17, 0, at, f.U64(0xff), f.U32(8), f.U16(1, 1), pt.Text("prog"))
	f.Side(18, 0, at, f.U16(1, 0), f.U32(7), []byte("\x01\x02\x03\x04\x05\x06\x07\x08"))
	f.Side(19, 0, at, f.U64(4), pt.Text("/web"))
	f.Side(20, 0, at, f.U64(0xff), f.U16(1, 3), []byte{0x90, 0xe8, 0, 1})
	f.Side(22, 0, at, f.U64(0x77, 1, 0x20))
	f.Record(71, 0, f.U64(8, 0, 1), f.U32(0, 6, 3, 0))
	f.Data = append(f.Data, "hw trace"...)
	f.Record(74, 0, f.U16(1, 1, 4), f.U32(0b1010), f.U16(0))
	f.Record(75, 0, f.U64(1, 1, 500))
	f.Record(99, 0, []byte{1, 2})
	f.Data = append(f.Data, "perf: done\n"...)
	return []string{
		"MMAP pid=5 tid=5 mode=user addr=0x1000 len=0x2000 pgoff=0x30 executable=true filename=/bin/sh",
		"LOST id=1 lost=42",
		"COMM pid=5 tid=6 comm=sh exec=true",
		"EXIT pid=5 ppid=1 tid=6 ptid=2 time=8",
		"THROTTLE time=8 id=1 stream_id=4",
		"READ pid=5 tid=6 time_enabled=80 values=cpu-clock=70",
		"SAMPLE mode=user ip=0x10 id=1 time_enabled=80 values=cpu-clock=70 callchain=[user],0x10 branches=0x1/0x2/-/0 user_regs=1=0xa,2=0xb",
		"SAMPLE mode=kernel ip=0x10 id=2 text=every 42",
		fmt.Sprintf("SAMPLE damaged=it names an event that the file does not describe data=%x", f.U64(99, 0x10, 0, 0, 0)),
		"MMAP2 pid=5 tid=6 mode=user addr=0x1 len=0x2 pgoff=0x3 build_id=abcd prot=r-xp filename=/lib",
		"AUX aux_offset=0x10 aux_size=32 flags=TRUNCATED|PARTIAL",
		"LOST_SAMPLES lost=3 filtered=false",
		"SWITCH_CPU_WIDE other_pid=5 other_tid=6 out=true preempt=false",
		"NAMESPACES pid=5 tid=6 net_ns=4/0xf0",
		"KSYMBOL addr=0xff len=8 kind=bpf removed=true name=prog",
		"BPF_EVENT kind=load flags=0x0 id=7 tag=0102030405060708",
		"CGROUP id=4 path=/web",
		"TEXT_POKE addr=0xff old=90 new=e80001",
		"CALLCHAIN_DEFERRED cookie=0x77 callchain=0x20",
		"AUXTRACE size=8 offset=0x0 reference=0x1 idx=0 tid=6 cpu=3",
		"CPU_MAP cpus=1,3",
		"STAT_CONFIG interval=500",
		"TYPE_99 data=0102",
	}
}

func TestEveryKindIsLegible(t *testing.T) {
	pt.BothOrders(t, func(t *testing.T, f *pt.File) {
		want := everyKind(f)
		file, err := openBytes(t, f.Bytes())
		if err != nil {
			t.Fatal(err)
		}
		var records []Record
		var faults, got []string
		for record, err := range file.Records() {
			if err != nil {
				faults = append(faults, err.Error())
			} else {
				records = append(records, record)
			}
		}
		for _, record := range records {
			got = append(got, record.Type.String()+join(record.Fields()))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("records (-want +got):\n%s", diff)
		}
		if len(faults) != 1 || !strings.HasPrefix(faults[0], "the last 11 bytes") {
			t.Errorf("faults: %q", faults)
		}
		if r := records[1]; r.Time != 9 || r.CPU != 3 || r.TID != 5 || r.Event != "cpu-clock" || r.Size != 56 || r.Offset != records[0].Offset+80 {
			t.Errorf("the LOST record is %+v", r)
		}
		const attr = " name=cpu-clock type=software size=136 config=0x0 sample_period=1000" +
			" sample_type=IP|TID|TIME|READ|CALLCHAIN|CPU|BRANCH_STACK|REGS_USER|IDENTIFIER read_format=TOTAL_TIME_ENABLED|ID" +
			" flags=sample_id_all sample_regs_user=0x6 clock=perf ids=1"
		if got := join(file.Attrs()[0]); got != attr || !strings.Contains(join(file.Header()), "features=TRACING_DATA, HOSTNAME hostname=box") {
			t.Errorf("the first attr is%s\nand the header%s", got, join(file.Header()))
		}
	})
}

func FuzzRecords(fuzz *testing.F) {
	for _, f := range []*pt.File{{}, {BigEndian: true}} {
		everyKind(f)
		fuzz.Add(f.Bytes())
		fuzz.Add(f.Pipe())
	}
	fuzz.Fuzz(func(t *testing.T, data []byte) {
		file, err := openBytes(t, data)
		if err != nil {
			return
		}
		file.Header()
		file.Attrs()
		for record, err := range file.Records() {
			if record.Fields(); err == nil && (record.Size < 8 || record.Time < -1) {
				t.Fatalf("an impossible record: %+v", record)
			}
		}
	})
}
