// Package ftracetext reads ftrace's text: the kernel's trace file in its
// ordinary, latency and function_graph layouts, the output of trace-cmd
// report, and Android's systrace and atrace files.
//
// A line is a head (thread, CPU, flags, time) and a body. Text has no format
// descriptions, so events get the names and fields of the binary formats from
// the table in families.go, or else from their name=value pairs, and a field's
// kind follows from all the values it had. A payload is the body as it was,
// with the fields as slots in it.
package ftracetext

import (
	"cmp"
	"errors"
	"io"

	"tracetui/internal/store"
	"tracetui/readers/internal/lines"
	"tracetui/readers/internal/source"
)

var errRunOn = errors.New("trace-cmd report -R ran its flags and timestamps together: report without -R, or open the trace.dat itself")

// Read loads a file that Sniff accepted.
func Read(b *store.Builder, in *source.Input) error {
	return ReadText(b, in.Stream(b))
}

// ReadText loads ftrace text from any source. It leaves a format or variant that is already set alone.
func ReadText(b *store.Builder, text io.Reader) error {
	in, wrapper, err := unwrap(lines.Decode(text))
	if err != nil {
		return err
	}
	r := &reader{
		Bodies: NewBodies(b), w: b.NewWriter(), in: lines.NewScanner(in),
		buffers: map[string]map[int]*stream{}, tasks: map[int32]*store.TaskNote{},
		open: map[openCall]string{}, nestings: map[graphThread]*nesting{},
	}
	visit := func() error { return r.line(r.in.Text) }
	page := page{r: r}
	if wrapper == inHTML {
		visit = page.line
	}
	if err := r.in.Each(b, visit); err != nil {
		return err
	}
	if wrapper == inHTML {
		if err := page.finish(); err != nil {
			return err
		}
	}
	b.Info.Format = cmp.Or(b.Info.Format, "ftrace text")
	b.Info.Variant = cmp.Or(b.Info.Variant, string(wrapper), r.variant)
	return r.finish()
}
