package tracefmt

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"tracetui/internal/store"
	"tracetui/readers/internal/readtest"
	"tracetui/readers/internal/source"
)

func u32(v int) []byte       { return binary.LittleEndian.AppendUint32(nil, uint32(v)) }
func u64(v int) []byte       { return binary.LittleEndian.AppendUint64(nil, uint64(v)) }
func blob32(s string) []byte { return append(u32(len(s)), s...) }
func blob64(s string) []byte { return append(u64(len(s)), s...) }
func record(v ...int) []byte {
	var b []byte
	for _, word := range v {
		b = append(b, u32(word)...)
	}
	return b
}

// tracingData describes a 32-bit kernel with one event, of id 1. Each field is "declaration;offset;size;signed".
func tracingData(event, printFmt string, fields ...string) []byte {
	system, name, _ := strings.Cut(event, ":")
	format := "name: " + name + "\nID: 1\nformat:\n"
	for _, field := range fields {
		parts := strings.Split(field, ";")
		format += fmt.Sprintf("\tfield:%s;\toffset:%s;\tsize:%s;", parts[0], parts[1], parts[2])
		if len(parts) > 3 {
			format += "\tsigned:" + parts[3] + ";"
		}
		format += "\n"
	}
	return slices.Concat([]byte(Magic+"0.6\x00\x00\x08"), u32(4096),
		[]byte("header_page\x00"), blob64("\tfield: local_t commit;\toffset:8;\tsize:4;\tsigned:1;\n"), []byte("header_event\x00"), blob64(""),
		u32(0), u32(1), []byte(system+"\x00"), u32(1), blob64(format+"\nprint fmt: "+printFmt+"\n"),
		blob32("00001000 T work\n00002000 D big_lock\n00002100 B _end\n"),
		blob32(`0x30 : "Rescheduling interrupts"`+"\n"+`0x40 : "\"%s\" is %ld\n"`+"\n"), blob64("7 a b\n"))
}

// prepared returns the event's type as it is after loading the records.
func prepared(t *testing.T, data []byte, base int, records ...[]byte) *store.Type {
	t.Helper()
	k, err := ParseTracingData(data)
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(records) && k.Inspect(1, records[i]); i++ {
	}
	typ, _ := k.Type(1, base)
	typ.Fields = append(typ.Fields, store.Field{Name: "period"})
	typ.Prepare(typ)
	return typ
}

func expectText(t *testing.T, typ *store.Type, payload []byte, want string) {
	t.Helper()
	if got, ok := typ.Print(nil, payload); string(got) != want || ok != (want != "") {
		t.Errorf("got %q, %v; want %q", got, ok, want)
	}
}

func TestDeclarations(t *testing.T) {
	type shape struct {
		name       string
		kind       store.Kind
		place      store.Place
		size, elem int
	}
	for declared, want := range map[string]shape{
		"pid_t pid;0;4":                        {"pid", store.Int, store.Fixed, 4, 0},
		"unsigned long ip;0;4":                 {"ip", store.Uint, store.Fixed, 4, 0},
		"const struct page *page;0;4;0":        {"page", store.Pointer, store.Fixed, 4, 0},
		"char __attribute__((user)) * p;0;8;0": {"p", store.Pointer, store.Fixed, 8, 0},
		"char comm[TASK_COMM_LEN];0;16;1":      {"comm", store.Text, store.Fixed, 16, 0},
		"__u8 addr[sizeof(struct a)];0;28;0":   {"addr", store.Array, store.Fixed, 28, 1},
		"odd_t v[3];0;6;0":                     {"v", store.Array, store.Fixed, 6, 2},
		"struct pair both;0;12;0":              {"both", store.Array, store.Fixed, 12, 1},
		"__data_loc char[] name;0;8;1":         {"name", store.Text, store.DataLoc, 4, 0},
		"__data_loc name;0;2":                  {"name", store.Text, store.DataLoc, 2, 0},
		"__rel_loc u64[] v;0;4;0":              {"v", store.Array, store.RelLoc, 4, 8},
		"__data_loc cpumask_t cpus;0;4;0":      {"cpus", store.Array, store.DataLoc, 4, 4},
		"char buf;0;0;1":                       {"buf", store.Text, store.ToEnd, 0, 0},
		"unsigned long args[];0;0;0":           {"args", store.Array, store.ToEnd, 0, 4},
	} {
		f := prepared(t, tracingData("a:b", `""`, declared), 0).Fields[0]
		if got := (shape{f.Name, f.Kind, f.Place, f.Size, f.Elem}); got != want {
			t.Errorf("%s: got %+v, want %+v", declared, got, want)
		}
	}
}

func TestRecordAfterABase(t *testing.T) {
	typ := prepared(t, tracingData("a:b", `"%d %s", REC->n, __get_str(s)`, "int n;0;4;1", "__data_loc char[] s;4;4;1"), 4)
	payload := append(record(-1, 7, 3<<16|8), "hi\x00"...)
	expectText(t, typ, payload, "7 hi")
	expectText(t, typ, payload[:2], "")
	if got, _ := typ.Fields[1].Text(payload); got != "hi" {
		t.Errorf("s is %q", got)
	}
}

func expectLabels(t *testing.T, field *store.Field, want map[int64]string) {
	t.Helper()
	for v, label := range want {
		if got := field.Label(v); got != label {
			t.Errorf("%s %#x is %q, want %q", field.Name, v, got, label)
		}
		if n := testing.AllocsPerRun(5, func() { field.Label(v) }); n > 0 {
			t.Errorf("%s %#x allocates", field.Name, v)
		}
	}
}

func TestLabels(t *testing.T) {
	typ := prepared(t, tracingData("lock:contention_begin",
		`"%u [%s] %pS %s %p", REC->vec, __print_symbolic(REC->vec, {1, "TIMER"}), (void *)REC->ip, REC->reason, REC->lock_addr`,
		"unsigned int vec;0;4;0", "unsigned long ip;4;4;0", "const char * reason;8;4;0", "void * lock_addr;12;4;0"), 0)
	expectLabels(t, &typ.Fields[0], map[int64]string{1: "TIMER"})
	expectLabels(t, &typ.Fields[1], map[int64]string{0x1004: "work", 0x10: ""})
	expectLabels(t, &typ.Fields[2], map[int64]string{0x30: "Rescheduling interrupts", 0x31: ""})
	expectLabels(t, &typ.Fields[3], map[int64]string{0x2000: "big_lock", 0x2018: "big_lock+0x18", 0x1004: "", 0x2200: ""})
}

func switchData(preempted string) []byte {
	return tracingData("sched:sched_switch", `"prev_state=%s%s", (REC->prev_state & 0xff) ? __print_flags(REC->prev_state & 0xff, "|", `+
		`{1, "S"}, {2, "D"}, {4, "T"}, {8, "t"}, {0x10, "X"}, {0x20, "Z"}, {0x40, "P"}, {0x80, "I"}) : "R", REC->prev_state & `+preempted+` ? "+" : ""`,
		"pid_t prev_pid;0;4;1", "long prev_state;4;4;1")
}

func TestThreadStates(t *testing.T) {
	sound := prepared(t, switchData("0x100"), 0, record(7, 1), record(0, 0))
	expectLabels(t, &sound.Fields[1], map[int64]string{0: "R", 1: "S", 3: "S|D", 0x80: "I", 0x100: "R+"})

	indexed := prepared(t, switchData("4096"), 0)
	expectLabels(t, &indexed.Fields[1], map[int64]string{0: "R", 1: "S", 2: "D", 3: "T", 6: "Z", 8: "I", 0x1000: "R+"})
	expectText(t, indexed, record(7, 8), "prev_state=I")

	shifted := prepared(t, switchData("0x100"), 0, record(7, 2), record(0, 1))
	expectLabels(t, &shifted.Fields[1], map[int64]string{1: "R", 2: "S", 4: "D", 0x40: "Z", 0x100: "R+"})
}

func TestExitTimesPastTheRecord(t *testing.T) {
	data := tracingData("ftrace:funcgraph_exit", `"%llu %llu", REC->calltime, REC->rettime`, "u64 calltime;24;8;0", "u64 rettime;32;8;0")
	for _, offset := range []int{20, 24} {
		exit := slices.Concat(make([]byte, offset), u64(100), u64(250))
		typ := prepared(t, data, 0, exit)
		expectText(t, typ, exit, "100 250")
		if got, _ := typ.Fields[0].Int(exit); got != 100 {
			t.Errorf("at %d: calltime is %d", offset, got)
		}
	}
}

var bprintData = tracingData("ftrace:bprint", `"%ps: %s", (void *)REC->ip, REC->fmt`, "unsigned long ip;0;4;0", "const char * fmt;4;4;0", "u32 buf;8;0;0")

func TestBprint(t *testing.T) {
	typ := prepared(t, bprintData, 0)
	expectText(t, typ, record(0x1008, 0x40, 'x', -3), `work: "x" is -3`)
	expectText(t, typ, record(0x1008, 0x41, 'x', -3), "")
}

func TestCutTracingDataKeepsWhatCameBefore(t *testing.T) {
	names := map[int32]string{7: "a b"}
	if k, err := ParseTracingData(bprintData); err != nil || k.LongSize != 4 || !maps.Equal(maps.Collect(k.CachedNames()), names) {
		t.Fatalf("got %+v, %v", k, err)
	}
	formatsEnd := strings.Index(string(bprintData), "00001000") - 4
	for size := range len(bprintData) {
		if k, err := ParseTracingData(bprintData[:size]); !errors.Is(err, ErrCut) || (k != nil) != (size >= formatsEnd) {
			t.Fatalf("cut at %d: %v, %v", size, k, err)
		}
	}
}

func FuzzTracingData(f *testing.F) {
	f.Add(bprintData, record(0x1008, 0x40, 'x', -3))
	f.Add(switchData("0x100"), record(0, 1))
	f.Add(tracingData("ftrace:kernel_stack", `""`, "int size;0;4;1", "unsigned long caller;4;0;0"), record(1, 0x1000))
	f.Add(tracingData("a:b", `"%s %d", __get_str(s), REC->v[1]`, "__data_loc char[] s;0;4;1", "u16 v[2];4;4;0"), record(2<<16|4, 'x'))
	f.Fuzz(func(t *testing.T, data, payload []byte) {
		readtest.Fuzz(t, func(b *store.Builder, _ *source.Input) error {
			k, err := ParseTracingData(data)
			if k == nil {
				return err
			}
			stream, err := b.Stream("", 0)
			w := b.NewWriter()
			for _, format := range k.Formats {
				k.Inspect(format.ID, payload)
				typ, _ := k.Type(format.ID, 0)
				if id, err := b.AddType(typ); err == nil {
					w.Add(0, stream, id, 1, payload)
				}
			}
			return err
		}, nil)
	})
}
