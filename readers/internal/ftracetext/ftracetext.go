// Package ftracetext reads ftrace's text: the kernel's trace file in its
// ordinary, latency and function_graph layouts, the output of trace-cmd
// report, and Android's systrace and atrace files.
//
// A line is a head (thread, CPU, flags, time) and a body. Text has no format
// descriptions, so events get the names and fields of the binary formats from
// the tables in families.go and catalog.tsv, or else from their pairs, and a field's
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
	part, err := ReadPart(b, text, b.SetOrigin)
	if err != nil {
		return err
	}
	b.Info.Format = cmp.Or(b.Info.Format, "ftrace text")
	b.Info.Variant = cmp.Or(b.Info.Variant, part.variant)
	if part.Events > 0 {
		return nil
	}
	b.Warn("no events: the text has a trace's header, but its buffer was empty; check that events were enabled and that tracing was on")
	return b.SetOrigin(0)
}

// A Part is what is known of text that has been read.
type Part struct {
	Events int
	// ClockAhead is by how much its times are greater than those of programs, if a marker tells.
	ClockAhead int64
	variant    string
}

// ReadPart loads text that need not be all of a trace. Before it adds an event, it calls begin with the first time.
func ReadPart(b *store.Builder, text io.Reader, begin func(time int64) error) (Part, error) {
	in, wrapper, err := unwrap(lines.Decode(text))
	if err != nil {
		return Part{}, err
	}
	r := &reader{
		Bodies: NewBodies(b), w: b.NewWriter(), in: lines.NewScanner(in), setOrigin: begin,
		buffers: map[string]map[int]*stream{}, tasks: map[int32]*store.TaskNote{},
		open: map[openCall]string{}, nestings: map[graphThread]*nesting{},
	}
	visit := func() error { return r.line(r.in.Text) }
	page := page{r: r}
	if wrapper == inHTML {
		visit = page.line
	}
	err = r.in.Each(b, visit)
	if err == nil && wrapper == inHTML {
		err = page.finish()
	}
	if err == nil {
		err = r.finish()
	}
	return Part{r.events, r.clockAhead, cmp.Or(string(wrapper), r.variant)}, err
}
