// Package readers opens a trace of any format that tracetui knows: trace.dat,
// perf.data, Perfetto, ftrace text, perf script text, Trace Event JSON, a HawkTracer dump
// or a DTrace flow listing.
package readers

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash"
	"slices"

	"tracetui/internal/progress"
	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/readers/internal/dtraceflow"
	"tracetui/readers/internal/ftracetext"
	"tracetui/readers/internal/htdump"
	"tracetui/readers/internal/lines"
	"tracetui/readers/internal/perfdata"
	"tracetui/readers/internal/perfetto"
	"tracetui/readers/internal/perffile"
	"tracetui/readers/internal/perfscript"
	"tracetui/readers/internal/source"
	"tracetui/readers/internal/tracedat"
	"tracetui/readers/internal/tracejson"
)

// A format is a way to tell a file by its first bytes, and a way to read it.
type format struct {
	sniff func(head []byte) bool
	read  func(*store.Builder, *source.Input) error
	// skips is set when passing over an event is much cheaper than loading it, and changes nothing else.
	skips bool
	// streams is set when read needs only Input.Stream, so that a pipe or a wrapper is not held in memory.
	streams bool
}

// formats is tried in order: those with a magic number come before those that are told by their lines.
var formats = []format{
	{sniff: tracedat.Sniff, read: tracedat.Read, skips: true},
	{sniff: perffile.Sniff, read: perfdata.Read, skips: true},
	{sniff: htdump.Sniff, read: htdump.Read},
	{sniff: perfetto.Sniff, read: perfetto.Read, skips: true, streams: true},
	{sniff: tracejson.Sniff, read: tracejson.Read, streams: true},
	{sniff: dtraceflow.Sniff, read: dtraceflow.Read, streams: true},
	{sniff: perfscript.Sniff, read: perfscript.Read, streams: true},
	{sniff: ftracetext.Sniff, read: ftracetext.Read, streams: true},
	{sniff: perfscript.SniffBare, read: perfscript.ReadBare, streams: true},
}

// Errors that Open may wrap.
var (
	ErrFormat = errors.New("not a trace.dat, perf.data, Perfetto trace, ftrace text, perf script text, Trace Event JSON, HawkTracer dump or DTrace flow listing")
	ErrTooBig = store.ErrTooBig
	ErrOption = store.ErrOption
)

// Options change how a trace is loaded. The zero value loads all of it.
type Options struct {
	// From and To bound the time that is loaded: "59.9442", or "+300ms" from the first event.
	From, To string
	// Events lists the only events to load.
	Events []string
	// Clock picks the instances of a trace.dat whose clocks differ. By default it is that of the first with events.
	Clock string
	// Needed lists the only events that the caller will look at, which the file
	// need not have. Unless Events is set, others may be left out to save time.
	Needed []string
	// SymFS is a folder that holds the recorded machine's binaries, and Kallsyms a copy of its /proc/kallsyms.
	SymFS, Kallsyms string
	// Arch names the recorded machine's architecture, for a file that does not.
	Arch string
	// Progress is told the share that is done, from 0 to 1. Calls never overlap, and the share never falls.
	Progress func(done float64)
	// Hash, if set, is given all the bytes of the trace, without its wrapper, whatever part is loaded.
	Hash hash.Hash

	// These are set by Windows.Load.
	window  *model.Window
	outline *tracedat.Outline
}

// Open loads a file, a folder made by perf record --threads, or standard input
// for "-". Its content picks the format, inside gzip or zstd if need be. A
// damaged file gives what can still be read, and the trace's Warnings say what was lost.
func Open(ctx context.Context, path string, options Options) (*model.Trace, error) {
	trace, err := open(ctx, path, options)
	if err != nil {
		if path == "-" {
			path = "standard input"
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return trace, nil
}

func open(ctx context.Context, path string, options Options) (*model.Trace, error) {
	in, opened, err := source.OpenStart(path, func(bytes int) { progress.CountPiped(ctx, bytes) })
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	in.SymFS, in.Kallsyms = options.SymFS, options.Kallsyms
	found, err := formatOf(in)
	if err == nil && !found.streams {
		err = in.Hold()
	}
	if err == nil && options.Hash != nil {
		err = in.Tee(options.Hash)
	}
	if err != nil {
		return nil, err
	}
	part := store.Options{From: options.From, To: options.To, Clock: options.Clock, Window: options.window, Events: options.Events, Progress: rising(options.Progress)}
	if part.Events == nil && found.skips {
		part.Events, part.Lenient = options.Needed, true
	}
	if options.outline != nil {
		found.read = options.outline.Read
	}
	b := store.NewBuilder(ctx, part)
	for _, warning := range in.Warnings {
		b.Warn(warning)
	}
	if err := found.read(b, in); err != nil && len(in.Warnings) > 0 {
		return nil, fmt.Errorf("%w; %s", err, in.Warnings[0])
	} else if err != nil {
		return nil, err
	}
	if b.Info.Format == "trace.dat" {
		b.Info.WriteExcerpt = excerptWriter(path, in, b.Info.Clock)
	}
	if options.Hash != nil {
		in.Drain()
	}
	if options.Arch != "" {
		b.Info.Arch, b.Info.UserArch = options.Arch, options.Arch
	}
	loaded, err := b.Finish()
	if err != nil {
		return nil, err
	}
	if loaded.Rows == 0 && options.window == nil {
		explainEmpty(loaded, part)
	}
	return model.New(ctx, loaded)
}

// formatOf tells a format by the start of the input, and in text looks further before it gives up.
func formatOf(in *source.Input) (format, error) {
	for size := int64(source.HeadSize); ; size = source.SearchSize {
		head, err := in.Head(size)
		if err != nil {
			return format{}, err
		}
		isAll := len(head) != source.HeadSize
		head = firstLines(head, searchedLines)
		// An archive's members stand in it as they are, so text would be found in it.
		if i := slices.IndexFunc(formats, func(f format) bool { return f.sniff(head) }); i >= 0 && !isTar(head) {
			return formats[i], nil
		}
		if !isAll && lines.IsText(head) {
			continue
		}
		if len(in.Warnings) > 0 {
			return format{}, errors.New(in.Warnings[0])
		}
		return format{}, refusal(head)
	}
}

// searchedLines keeps a file of short lines from taking long to refuse. The first HeadSize bytes always have fewer.
const searchedLines = 100_000

func firstLines(text []byte, count int) []byte {
	end := 0
	for line := range bytes.Lines(text) {
		if count == 0 {
			break
		}
		end, count = end+len(line), count-1
	}
	return text[:end]
}

// explainEmpty sees to it that a trace of no events says why it has none.
func explainEmpty(loaded *store.Store, part store.Options) {
	switch {
	case part.From != "" || part.To != "" || len(part.Events) > 0 && !part.Lenient:
		loaded.Warnings = append(loaded.Warnings, "no events: the part that was asked for holds none")
	case len(part.Events) == 0 && len(loaded.Warnings) == 0:
		loaded.Warnings = append(loaded.Warnings, "no events: the file is whole, but nothing was recorded; check that events were enabled and that tracing was on")
	}
}

// rising drops the reports that a faster worker has overtaken.
func rising(report func(float64)) func(float64) {
	if report == nil {
		return nil
	}
	var most float64
	return func(done float64) {
		if done >= most {
			most = done
			report(done)
		}
	}
}
