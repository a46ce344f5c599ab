// Package perfscript reads the text of perf script and perf sched script.
//
// A line is a head (thread, CPU, time, event) and a body, and a call chain may
// follow it, one frame to a line. Events get the names and fields that they
// have in perf.data, so that both give the same tables. A tracepoint's body is
// the same text as ftrace's, and is read by that package.
package perfscript

import (
	"bytes"

	"tracetui/internal/store"
	"tracetui/readers/internal/ftracetext"
	"tracetui/readers/internal/lines"
	"tracetui/readers/internal/source"
)

// Sniff reports whether a file's first lines have an event of perf script.
func Sniff(start []byte) bool {
	var h head
	afterHead := false
	for in := lines.NewScanner(bytes.NewReader(lines.Head(start))); in.Scan(); {
		if hasPrefix(in.Text, "# tracer:") {
			return false
		}
		if afterHead && isSureFrame(in.Text) {
			return true
		}
		afterHead = h.parse(in.Text) || h.parseUntimed(in.Text)
		if afterHead && h.isSure() {
			return true
		}
	}
	return false
}

// isSure reports whether a head could hardly be anything but perf's. Others need a frame after them.
func (h *head) isSure() bool {
	if _, _, namesObject := findObject(h.body); namesObject && isSite(h.body) {
		return h.timed || h.event != nil
	}
	if h.timed && h.hasTID {
		return h.event != nil || hasPrefix(h.body, recordPrefix)
	}
	return h.timed && bytes.IndexByte(h.event, ':') > 0
}

// isSureFrame reports whether a line has an indented address, padded as perf pads it, or with an object after it.
func isSureFrame(line []byte) bool {
	text := trimLeft(line)
	if len(text) == len(line) || !isSite(text) {
		return false
	}
	word, _ := firstWord(text)
	_, _, namesObject := findObject(text)
	return namesObject || line[0] == '\t' && len(line)-len(text)+len(word) == 1+addressWidth
}

// Read loads a file that Sniff accepted.
func Read(b *store.Builder, in *source.Input) error {
	b.Info.Format, b.Info.IdleName = "perf script", "swapper"
	r := &reader{
		b: b, w: b.NewWriter(), in: lines.NewScanner(lines.Decode(in.Stream(b))),
		bodies: ftracetext.NewBodies(b), kinds: map[string]*kind{}, streams: map[int]*stream{},
		tasks: newTasks(b), stacks: newStacks(),
		current: &sample{}, leader: &sample{},
	}
	if err := r.in.Each(b, r.line); err != nil {
		return err
	}
	return r.finish()
}
