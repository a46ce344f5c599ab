// Package perfscript reads the text of perf script and perf sched script.
//
// A line is a head (thread, CPU, time, event) and a body, and a call chain may
// follow it, one frame to a line. Events get the names and fields that they
// have in perf.data, so that both give the same tables. A tracepoint's body is
// the same text as ftrace's, and is read by that package.
package perfscript

import (
	"tracetui/internal/store"
	"tracetui/readers/internal/ftracetext"
	"tracetui/readers/internal/lines"
	"tracetui/readers/internal/source"
)

// Sniff reports whether a file's first lines have an event of perf script.
func Sniff(start []byte) bool { return opening{}.isIn(start) }

// SniffBare is Sniff for text with hardly more than addresses and names, as of -F comm,ip,sym. It is for a file that is nothing else.
func SniffBare(start []byte) bool { return opening{bare: true}.isIn(start) }

// Read loads a file that Sniff accepted.
func Read(b *store.Builder, in *source.Input) error { return read(b, in, opening{}) }

// ReadBare loads a file that SniffBare accepted.
func ReadBare(b *store.Builder, in *source.Input) error { return read(b, in, opening{bare: true}) }

func read(b *store.Builder, in *source.Input, start opening) error {
	r, err := readLines(b, in, start, nil)
	if err == nil && r.foreignPIDs.Count > 0 {
		if err := in.Rewind("its pids are not the kernel's, and must be worked out"); err != nil {
			return err
		}
		b.Reset()
		r, err = readLines(b, in, start, r.departed)
	}
	if err != nil {
		return err
	}
	return r.finish()
}

func readLines(b *store.Builder, in *source.Input, start opening, ahead departures) (*reader, error) {
	b.Info.Format, b.Info.IdleName = "perf script", "swapper"
	text := lines.NewScanner(lines.Decode(in.Stream(b)))
	r := &reader{
		b: b, w: b.NewWriter(), in: text,
		bodies: ftracetext.NewBodies(b), kinds: map[string]*kind{}, streams: map[int]*stream{},
		tasks: newTasks(text.Hold), places: newPlaces(), stacks: &stacks{},
		opening: start, current: &sample{}, leader: &sample{}, departed: departures{}, ahead: ahead,
	}
	if err := r.in.Each(b, r.line); err != nil {
		return nil, err
	}
	r.endSample()
	r.endGroup()
	return r, nil
}
