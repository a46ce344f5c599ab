package printfmt

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"tracetui/internal/store"
)

var testEnv = &Env{
	LongSize: 8,
	Fields: []store.Field{
		{Name: "neg", Kind: store.Int, Size: 4},
		{Name: "bits", Kind: store.Uint, Offset: 4, Size: 4},
		{Name: "ip", Kind: store.Uint, Offset: 8, Size: 8},
		{Name: "comm", Kind: store.Text, Offset: 16, Size: 4},
		{Name: "name", Kind: store.Text, Place: store.DataLoc, Offset: 20, Size: 4},
		{Name: "mask", Kind: store.Array, Elem: 8, Place: store.RelLoc, Offset: 24, Size: 4},
		{Name: "bytes", Kind: store.Array, Elem: 1, Offset: 28, Size: 16},
		{Name: "sock", Kind: store.Array, Elem: 1, Offset: 44, Size: 8},
		{Name: "beyond", Kind: store.Int, Offset: 200, Size: 4},
	},
	Symbol: func(addr uint64) (string, uint64, bool) { return "schedule", addr - 0x1000, addr>>8 == 0x10 },
	String: func(addr uint64) (string, bool) { return "constant", addr == 0x1010 },
}

var testRecord = slices.Concat(
	u32(1<<32-5), u32(0x80000005), u32(0x1010), u32(0), []byte("sh\x00x"), u32(4<<16|52), u32(8<<16|28),
	[]byte{0x20, 1, 0x0d, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xab, 0xcd}, []byte{2, 0, 0, 80, 10, 0, 0, 1},
	[]byte("eth\x00"), u32(0x2f), u32(1),
)

func u32(v uint32) []byte { return binary.LittleEndian.AppendUint32(nil, v) }

// wordings follow from C's rules and the kernel's printk-formats document.
var wordings = map[string]string{
	`"a" "b\t\"%%\n"`: "ab\t\"%",
	`"%d %u %hhx %lld %lu", REC->neg, REC->neg, REC->neg, REC->neg, (REC)->bits`:                   "-5 4294967291 fb -5 2147483653",
	`"[%4d|%-4d|%04d|%.3d|%+d|% d]", REC->neg, REC->neg, REC->neg, REC->neg, 1, 1`:                 "[  -5|-5  |-005|-005|+1| 1]",
	`"%#x %#06x %#o %X %#x %c", 255, 255, 8, 255, 0, 'a' + 1`:                                      "0xff 0x00ff 010 FF 0 b",
	`"[%4s|%-4s|%.1s|%*s|%.*s]", REC->comm, REC->comm, REC->comm, -3, "a", 2, "abc"`:               "[  sh|sh  |s|a  |ab]",
	`"%d %d %d %d", 1 + 2 * 3 << 1, 7 - 2 - 1, 1 | 2 & 6 ^ 1, !0 + ~0`:                             "14 4 3 0",
	`"%d %d %d %d %d", REC->neg < 0, REC->neg < 0U, REC->neg / 2, REC->neg % 2, REC->neg >> 1`:     "1 0 -2 -1 -3",
	`"%d %d %d", 1 >= 1 && 1 <= 0, 0 || 2 != 1, 0 && REC->beyond`:                                  "0 1 0",
	`"%d %d %llx %llx", (s8)255, (bool)4, (u64)REC->bits << 4, REC->bits << 4`:                     "-1 1 800000050 50",
	`"%d %zu %zu %d", (pgoff_t)(3), sizeof(long), sizeof(REC->comm), __builtin_expect(4, 0)`:       "3 8 4 4",
	`"%s%s", REC->neg > 0 ? "up" : REC->neg ? "down" : "", 0 ? "x" : ((void *)0)`:                  "down",
	`"%s %u %s", __get_str(name), __get_dynamic_array_len(name), __get_str(name) + 1`:              "eth 4 th",
	`"%x %x %x", REC->bytes[3], ((u16 *)REC->bytes)[1], __fswab16(*(u16 *)&REC->bytes[14])`:        "b8 b80d abcd",
	`"%s", __print_flags(REC->bits, "|", {UNKNOWN, "U"}, {3, "AB"}, {1, "A"}, {1 << 31, "T"}, {})`: "A|T|0x4",
	`"%s %s", __print_symbolic(REC->neg, {-5, "EIO"}), __print_symbolic(9, {-1, ((void *)0)})`:     "EIO 0x9",
	`"%s", __print_symbolic(1, {HI_SOFTIRQ, "HI"}, {TIMER_SOFTIRQ, "TIMER"})`:                      "TIMER",
	`"%s %s", __print_hex(REC->bytes, 3), __print_hex_str(REC->sock, 99)`:                          "20 01 0d 020000500a000001",
	`"%s %s", __print_array(REC->bytes, 2, 2), __print_dynamic_array(mask, sizeof(u32))`:           "{0x120,0xb80d} {0x2f,0x1}",
	`"%s %s", __get_rel_bitmask(mask), __get_rel_cpumask(mask)`:                                    "00000001,0000002f 0-3,5,32",
	`"%ps %pS %pf %p %p", (void *)REC->ip, REC->ip, 0x2000, REC->ip, 0`:                            "schedule schedule+0x10 0x2000 0x1010 (nil)",
	`"%s %s", REC->ip, REC->ip + 1`:                                                                "constant 1011",
	`"%pI4 %pi4 %pI6c %pISpc", REC->bytes, REC->bytes, REC->bytes, REC->sock`:                      "32.1.13.184 032.001.013.184 2001:db8::abcd 10.0.0.1:80",
	`"%pI6", REC->bytes`: "2001:0db8:0000:0000:0000:0000:0000:abcd",
	`"%pM %pmR %*phC", REC->bytes, REC->bytes, 2, REC->bytes`:           "20:01:0d:b8:00:00 0000b80d0120 20:01",
	`"%pU %pUL", REC->bytes, REC->bytes`:                                "20010db8-0000-0000-0000-00000000abcd B80D0120-0000-0000-0000-00000000ABCD",
	`"page=%p pfn=%lx", (struct page *)vmemmap_base + REC->ip, REC->ip`: "page=? pfn=1010",
}

func word(printFmt string) (string, bool) {
	p := Compile(printFmt, testEnv)
	if p == nil {
		return "", false
	}
	text, ok := p.Append(nil, testRecord)
	return string(text), ok
}

func TestWording(t *testing.T) {
	buffer := make([]byte, 0, 256)
	for printFmt, want := range wordings {
		if got, ok := word(printFmt); !ok || got != want {
			t.Errorf("%s\n got %q, %v\nwant %q", printFmt, got, ok, want)
			continue
		}
		p := Compile(printFmt, testEnv)
		if n := testing.AllocsPerRun(5, func() { p.Append(buffer, testRecord) }); n > 0 {
			t.Errorf("%s allocates %v times", printFmt, n)
		}
	}
}

func TestWhatCannotBeWordedFails(t *testing.T) {
	for _, printFmt := range []string{
		``, `"open`, `"%d"`, `"%"`, `"%f", 1`, `"%d", REC->missing`, `"%d", REC->beyond`, `"%d", REC->bytes[16]`,
		`"%d", 1 / (REC->neg + 5)`, `"%s", kernel_function(REC->neg)`, `"%d", ({ int x = REC->neg; x; })`, `"%pI6", REC->sock`,
		`"%d", ` + strings.Repeat("(", maxDepth) + "1" + strings.Repeat(")", maxDepth),
		`"%d", 1` + strings.Repeat("+1", maxDepth+1),
		`"%d", ` + strings.Repeat("1?1:", maxDepth+1) + "1",
		`"` + strings.Repeat("x", maxLength) + `"`,
	} {
		if got, ok := word(printFmt); ok {
			t.Errorf("%.60s gave %.60q", printFmt, got)
		}
	}
}

func TestWidthsAreBounded(t *testing.T) {
	for _, printFmt := range []string{`"%99999999999999999999d", 1`, `"%.999999d", 1`, `"%*d", 1 << 31, 1`, `"%.*d", 1 << 30, 1`} {
		if got, _ := word(printFmt); len(got) != maxWidth {
			t.Errorf("%s gave %d bytes", printFmt, len(got))
		}
	}
}

func TestPackedArguments(t *testing.T) {
	arguments := slices.Concat([]byte("xab\x00"), u32(4), u32(7), []byte{1, 0, 2, 0}, u32(0), u32(1), u32(0x1010), u32(0), []byte("10.0.0.1\x00"))
	p := CompilePacked("%c %s %-*d| %hhd %hd %llx %pS %pI4\n", testEnv)
	if got, ok := p.Append(nil, arguments); !ok || string(got) != "x ab 7   | 1 2 100000000 schedule+0x10 10.0.0.1" {
		t.Errorf("got %q, %v", got, ok)
	}
	for size := range len(arguments) - len("10.0.0.1\x00") {
		if got, ok := p.Append(nil, arguments[:size]); ok {
			t.Errorf("%d bytes gave %q", size, got)
		}
	}
}

func FuzzCompile(f *testing.F) {
	for printFmt := range wordings {
		f.Add(printFmt, testRecord)
	}
	f.Fuzz(func(t *testing.T, printFmt string, record []byte) {
		const before = "kept\n"
		check := func(text []byte, _ bool) {
			if !strings.HasPrefix(string(text), before) {
				t.Errorf("the buffer became %q", text)
			}
		}
		if p := CompilePacked(printFmt, testEnv); p != nil {
			check(p.Append([]byte(before), record))
		}
		if p := Compile(printFmt, testEnv); p != nil {
			check(p.Append([]byte(before), record))
			if role, name := p.Meaning("bits"); role == Named {
				name(int64(len(record)))
			}
		}
	})
}
