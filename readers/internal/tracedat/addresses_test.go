package tracedat

import (
	"testing"

	"tracetui/model"
)

const (
	probeID     = 7
	probeFormat = "name: nap\nID: 7\nformat:\n" + commonFields +
		"\tfield:unsigned long __probe_func;\toffset:8;\tsize:8;\tsigned:0;\n" +
		"\tfield:unsigned long __probe_ret_ip;\toffset:16;\tsize:8;\tsigned:0;\n" +
		"\tfield:u64 arg;\toffset:24;\tsize:8;\tsigned:0;\n" +
		"\tfield:u64 size;\toffset:32;\tsize:8;\tsigned:0;\n\n" +
		`print fmt: "(%lx <- %lx) size=%Lu", REC->__probe_func, REC->__probe_ret_ip, REC->size` + "\n"
	probeSymbols = "ffffffff81000000 T _text\nffffffff81000100 T nap\nffffffff81000200 t caller\nffffffff81000300 D jiffies\n" +
		"ffffffffc0200000 t ext4_read\t[ext4]\nffffffffc0300000 t other\t[xfs]\n"
)

func (r *recording) probe(function, caller, arg uint64) []byte {
	return r.event(1, probeID, r.long(function), r.long(caller), r.long(arg), r.long(4096))
}

func texts(trace *model.Trace, field string) (values []string) {
	for e := range trace.Events() {
		text, _ := e.Type().Field(field).Text(e)
		values = append(values, text)
	}
	return values
}

func TestCodeAddressesReadAsSymbols(t *testing.T) {
	r := &recording{version: 7, formats: []string{probeFormat}, kallsyms: probeSymbols}
	r.cpus = [][]byte{r.page(0, r.probe(0xffffffff81000100, 0xffffffff81000218, 3), r.probe(0x401000, 0x402000, 0xffffffffc0200004))}
	trace := r.load(t)
	expect(t, list(trace), []string{"1/0 (nap <- caller+0x18) size=4096", "2/0 (0x401000 <- 0x402000) size=4096"})
	expect(t, texts(trace, "__probe_ret_ip"), []string{"caller", "0x402000"})
	expect(t, texts(trace, "arg"), []string{"3", "ext4_read"})
	expect(t, trace.Lookup("nap")[0].Field("size").IsDecoded(), false)
}

func TestAddressesOfTheLastBootAreMoved(t *testing.T) {
	const (
		moved   = "ffffffffa8000000\t[kernel]\nffffffffc0300000\text4\nffffffffc0400000\tgone\n"
		modules = "xfs 8192 0 - Live 0xffffffffc0300000\next4 8192 1 - Live 0xffffffffc0200000 (E)\n"
	)
	for info, want := range map[string][]string{
		moved:                       {"nap", "ext4_read", "0xffffffffc0400010"},
		"# Current\n":               {"0xffffffffa8000100", "other", "0xffffffffc0400010"},
		"text delta:\t-654311424\n": {"nap", "0xffffffffc0300010", "0xffffffffc0400010"},
	} {
		for _, codec := range []codec{uncompressed, codecZstd} {
			r := &recording{version: 7, codec: codec, formats: []string{probeFormat}, kallsyms: probeSymbols, modules: modules}
			r.options = []rawOption{{optionLastBoot, cstr("boot_map:" + info)}}
			r.cpus = [][]byte{r.page(0, r.probe(0xffffffffa8000100, 0, 0), r.probe(0xffffffffc0300010, 0, 0), r.probe(0xffffffffc0400010, 0, 0))}
			expect(t, texts(r.load(t), "__probe_func"), want)
		}
	}
}
