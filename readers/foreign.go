package readers

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"regexp"

	"tracetui/readers/internal/lines"
	"tracetui/readers/internal/source"
)

// A foreignFormat is a kind of file that people try, and that no reader takes.
type foreignFormat struct {
	is           func(head []byte) bool
	name, advice string
}

const (
	unpack       = "unpack it, and open the trace inside"
	openPerfData = "open the perf.data that it was made from, or the output of perf script"
)

var foreignFormats = []foreignFormat{
	{startsWith("\x7fELF"), "an ELF program or library", "record it with perf record or trace-cmd record, and open the recording; --symfs names the folder of its binaries"},
	{startsWith("\xd4\xc3\xb2\xa1", "\xa1\xb2\xc3\xd4", "\x4d\x3c\xb2\xa1", "\xa1\xb2\x3c\x4d"), "a packet capture (pcap)", "open it with Wireshark or tcpdump -r"},
	{isPcapNG, "a packet capture (pcapng)", "open it with Wireshark or tcpdump -r"},
	{startsWith("\xfd7zXZ\x00"), "an xz file", "unpack it on the way in: xz -dc FILE | tracetui -"},
	{startsWith("BZh"), "a bzip2 file", "unpack it on the way in: bzip2 -dc FILE | tracetui -"},
	{startsWith("\x04\x22\x4d\x18"), "an lz4 file", "unpack it on the way in: lz4 -dc FILE | tracetui -"},
	{startsWith("PK\x03\x04"), "a zip archive", unpack},
	{startsWith("7z\xbc\xaf\x27\x1c"), "a 7z archive", unpack},
	{isTar, "a tar archive", unpack},
	{startsWith("\xc1\x1f\xfc\xc1", "\xc1\xfc\x1f\xc1", "\x57\x1d\xd1\x75", "\x75\xd1\x1d\x57", "/* CTF 1."), "part of a CTF trace, as LTTng writes", "open its folder with babeltrace2 or Trace Compass"},
	{startsWith("\x07\x74\x61\x65", "\x65\x61\x74\x07"), "blktrace's binary output", "print it as text on the way in: blkparse -i FILE | tracetui -"},
	{startsWith("go 1."), "a Go execution trace", "open it with go tool trace"},
	{startsWith("version https://git-lfs"), "a Git LFS pointer", "fetch the file itself with git lfs pull"},
	{isPprof, "a pprof profile", "it has sums and no events; open it with go tool pprof"},
	{hasText(`\A(?:[^\n]+ \d+\r?\n)*?[^\n]*[^\s;];[^\s;][^\n]* \d+\r?(?:\n|\z)`), "a folded profile", "it has sums and no events; draw it with flamegraph.pl or speedscope, or " + openPerfData},
	{hasText(`(?m)^# (?:Overhead|Children) `), "the output of perf report", openPerfData},
	{hasText(`(?m)\A(?:\[pid +\d+\] |\d+ +)?(?:[\d:.]+ )?\w+\(.*\) += (?:-?\d|\?)`), "the output of strace", "record system calls with trace-cmd record -e raw_syscalls COMMAND, and open that"},
	{hasText(`(?i)\A\s*<(?:!doctype html|html)`), "a web page with no trace in it", "if it shows one, download the raw file"},
	{hasText(`\A\s*(?:\{\s*"|\[\s*\{)`), "JSON with no trace in it", "a trace has traceEvents or systemTraceEvents"},
}

// refusal says what a file that is no trace looks like, and what to do with it.
func refusal(head []byte) error {
	for _, f := range foreignFormats {
		if f.is(head[:min(len(head), source.HeadSize)]) {
			return foreignError{f}
		}
	}
	if lines.IsText(head) {
		return fmt.Errorf("%w: it is text, and no line of a trace was found in it", ErrFormat)
	}
	return ErrFormat
}

type foreignError struct{ format foreignFormat }

func (e foreignError) Error() string {
	return fmt.Sprintf("this looks like %s, which tracetui does not read: %s", e.format.name, e.format.advice)
}

func (foreignError) Unwrap() error { return ErrFormat }

func startsWith(magics ...string) func([]byte) bool {
	return func(head []byte) bool {
		for _, magic := range magics {
			if bytes.HasPrefix(head, []byte(magic)) {
				return true
			}
		}
		return false
	}
}

// hasText compiles its expression late, since most runs refuse nothing.
func hasText(expression string) func([]byte) bool {
	return func(head []byte) bool {
		return lines.IsText(head) && regexp.MustCompile(expression).Match(lines.Head(head))
	}
}

func hasAt(head []byte, offset int, magics ...string) bool {
	return len(head) > offset && startsWith(magics...)(head[offset:])
}

func isTar(head []byte) bool { return hasAt(head, 257, "ustar") }

func isPcapNG(head []byte) bool {
	return hasAt(head, 0, "\n\r\r\n") && hasAt(head, 8, "\x4d\x3c\x2b\x1a", "\x1a\x2b\x3c\x4d")
}

// isPprof knows a profile by its samples, which are field 2, and their types, which are field 1.
func isPprof(head []byte) bool {
	fields := protobufFields(head)
	return bytes.Contains(fields, []byte{1}) && bytes.Contains(fields, []byte{2}) && !lines.IsText(head)
}

// protobufFields returns the field numbers of a message that may be cut short, or nil if it is none.
func protobufFields(message []byte) (numbers []byte) {
	const varint, delimited, lastNumber = 0, 2, 15
	for len(message) > 1 {
		number, wireType := message[0]>>3, message[0]&7
		value, size := binary.Uvarint(message[1:])
		if number == 0 || number > lastNumber || wireType != varint && wireType != delimited || size < 0 {
			return nil
		}
		numbers, message = append(numbers, number), message[1+size:]
		if size == 0 {
			break
		}
		if wireType == delimited {
			message = message[min(value, uint64(len(message))):]
		}
	}
	return numbers
}
