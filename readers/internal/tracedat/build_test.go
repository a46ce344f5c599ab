package tracedat

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/klauspost/compress/zstd"

	"tracetui/readers/internal/tracefmt"
)

// A recording describes a tiny trace.dat. Its events are of one type, "tick", with one number in it.
type recording struct {
	version   int
	codec     codec
	bigEndian bool
	longSize  int
	options   []rawOption
	cpus      [][]byte // pages
	latency   string
	formats   []string // of the ftrace system
	kallsyms  string
	modules   string // for version 7
}

type rawOption struct {
	id   option
	data []byte
}

const (
	testPageSize = 256
	tickID       = 300
	tickPID      = 42
	commonFields = "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
	tickFormat   = "name: tick\nID: 300\nformat:\n" + commonFields + "\tfield:int n;\toffset:8;\tsize:4;\tsigned:1;\n\nprint fmt: \"n=%d\", REC->n\n"
)

// encodings is each way to store the same pages.
var encodings = map[string]recording{
	"v6":                 {version: 6},
	"v6 big-endian":      {version: 6, bigEndian: true},
	"v7":                 {version: 7},
	"v7 zstd 32-bit":     {version: 7, codec: codecZstd, longSize: 4},
	"v7 zlib big 32-bit": {version: 7, codec: codecZlib, bigEndian: true, longSize: 4},
}

func join(parts ...[]byte) []byte { return slices.Concat(parts...) }
func cstr(s string) []byte        { return append([]byte(s), 0) }

func (r *recording) number(size int, v uint64) []byte {
	b := binary.LittleEndian.AppendUint64(nil, v)[:size]
	if r.bigEndian {
		slices.Reverse(b)
	}
	return b
}

func (r *recording) u16(v int) []byte       { return r.number(2, uint64(v)) }
func (r *recording) u32(v int) []byte       { return r.number(4, uint64(v)) }
func (r *recording) u64(v int) []byte       { return r.number(8, uint64(v)) }
func (r *recording) long(v uint64) []byte   { return r.number(cmp.Or(r.longSize, 8), v) }
func (r *recording) blob32(b []byte) []byte { return join(r.u32(len(b)), b) }
func (r *recording) blob64(s string) []byte { return join(r.u64(len(s)), []byte(s)) }

func (r *recording) word(kind, delta int) []byte {
	if r.bigEndian {
		return r.u32(kind<<27 | delta)
	}
	return r.u32(delta<<5 | kind)
}

func (r *recording) event(delta, id int, fields ...[]byte) []byte {
	payload := join(r.u16(id), r.u16(0), r.u32(tickPID), join(fields...))
	return join(r.word(len(payload)/4, delta), payload)
}

func (r *recording) tick(delta, n int) []byte { return r.event(delta, tickID, r.u32(n)) }

func (r *recording) page(time uint64, records ...[]byte) []byte {
	return r.flaggedPage(time, 0, nil, records...)
}

func (r *recording) flaggedPage(time, flags uint64, after []byte, records ...[]byte) []byte {
	data := join(records...)
	page := join(r.number(8, time), r.long(flags|uint64(len(data))), data, after)
	return append(page, make([]byte, testPageSize-len(page))...)
}

// ticks returns pages of three events each, ten nanoseconds apart, whose numbers are their times.
func (r *recording) ticks(start, pages int) (data []byte) {
	for at := start; at < start+30*pages; at += 30 {
		data = append(data, r.page(uint64(at), r.tick(0, at), r.tick(10, at+10), r.tick(10, at+20))...)
	}
	return data
}

func (r *recording) blocks() [][]byte {
	commit := fmt.Sprintf("\tfield: local_t commit;\toffset:8;\tsize:%d;\tsigned:1;\n", len(r.long(0)))
	ftrace := r.u32(len(r.formats))
	for _, format := range r.formats {
		ftrace = append(ftrace, r.blob64(format)...)
	}
	return [][]byte{
		join(cstr("header_page"), r.blob64(commit), cstr("header_event"), r.blob64("")),
		ftrace,
		join(r.u32(1), cstr("test"), r.u32(1), r.blob64(tickFormat)),
		r.blob32([]byte(r.kallsyms)), r.blob32(nil), r.blob64("42 the clock\n"),
	}
}

func (r *recording) bytes() []byte {
	// The long size here is the recording program's, which must not be believed.
	endian := map[bool]byte{true: 1}[r.bigEndian]
	out := join([]byte(tracefmt.Magic), cstr(fmt.Sprint(r.version)), []byte{endian, 4}, r.u32(testPageSize))
	if r.version == 6 {
		return r.version6(out)
	}
	return r.version7(out)
}

func padToPage(b []byte) []byte { return append(b, make([]byte, -len(b)&(testPageSize-1))...) }

func (r *recording) optionList(options ...rawOption) (list []byte) {
	for _, o := range options {
		list = join(list, r.u16(int(o.id)), r.blob32(o.data))
	}
	return list
}

func (r *recording) version6(out []byte) []byte {
	out = join(out, join(r.blocks()...), r.u32(len(r.cpus)), []byte(tagOptions), r.optionList(r.options...), r.u16(0))
	if r.latency != "" {
		return join(out, []byte(tagLatency), []byte(r.latency))
	}
	out = append(out, tagFlyrecord...)
	at := len(padToPage(make([]byte, len(out)+16*len(r.cpus))))
	for _, pages := range r.cpus {
		out, at = join(out, r.u64(at), r.u64(len(pages))), at+len(pages)
	}
	return join(padToPage(out), join(r.cpus...))
}

var zstdEncoder, _ = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))

func (r *recording) compress(plain []byte) []byte {
	var stored bytes.Buffer
	if r.codec == codecZstd {
		stored.Write(zstdEncoder.EncodeAll(plain, nil))
	} else {
		w, _ := zlib.NewWriterLevel(&stored, zlib.HuffmanOnly)
		w.Write(plain)
		w.Close()
	}
	return join(r.u32(stored.Len()), r.u32(len(plain)), stored.Bytes())
}

// chunked puts two pages in a chunk.
func (r *recording) chunked(plain []byte) []byte {
	if r.codec == uncompressed {
		return plain
	}
	chunks := slices.Collect(slices.Chunk(plain, 2*testPageSize))
	out := r.u32(len(chunks))
	for _, chunk := range chunks {
		out = append(out, r.compress(chunk)...)
	}
	return out
}

func (r *recording) section(id option, body []byte) []byte {
	flags := 0
	if r.codec != uncompressed && id != optionDone {
		flags = 1
	}
	return join(r.u16(int(id)), r.u16(flags), r.u32(0), r.u64(len(body)), body)
}

// version7 lays sections out as trace-cmd does, with the list of CPUs last.
func (r *recording) version7(out []byte) []byte {
	out = join(out, cstr(cmp.Or(string(r.codec), "none")), cstr("1"), r.u64(0))
	link, options := len(out)-8, slices.Clone(r.options)
	for i, block := range r.blocks() {
		if r.codec != uncompressed {
			block = r.compress(block)
		}
		id := option(tracefmt.Headers) + option(i)
		options, out = append(options, rawOption{id, r.u64(len(out))}), append(out, r.section(id, block)...)
	}
	if r.modules != "" {
		body := []byte(r.modules)
		if r.codec != uncompressed {
			body = r.compress(body)
		}
		options = append(options, rawOption{optionModules, r.u64(len(out))})
		out = append(out, r.section(optionModules, body)...)
	}
	addOptions := func(options ...rawOption) {
		copy(out[link:], r.u64(len(out)))
		out = append(out, r.section(optionDone, r.optionList(append(options, rawOption{optionDone, r.u64(0)})...))...)
		link = len(out) - 8
	}
	addOptions(options...)
	start := len(out)
	listed := rawOption{optionBuffer, join(r.u64(start), cstr(""), cstr(""))}
	if r.latency != "" {
		listed.id, out = optionBufferText, append(out, r.section(optionBufferText, r.chunked([]byte(r.latency)))...)
	} else {
		var table [][]byte
		out = append(out, r.section(optionBuffer, nil)...)
		for cpu, pages := range r.cpus {
			if data := r.chunked(pages); len(pages) > 0 {
				out = padToPage(out)
				table, out = append(table, join(r.u32(cpu), r.u64(len(out)), r.u64(len(data)))), append(out, data...)
			}
		}
		copy(out[start+8:], r.u64(len(out)-start-sectionHeaderSize))
		listed.data = join(listed.data, r.u32(testPageSize), r.u32(len(table)), join(table...))
	}
	addOptions(listed)
	return out
}
