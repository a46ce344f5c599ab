// Package perfdata loads a perf.data recording into the store.
//
// Records are framed by one goroutine at a time and decoded on all cores, in
// batches that stay in the processor's cache; the file is never held whole.
// Some samples depend on what happened earlier, which may come later in the
// file: a stack on the mappings of its process, a counter on its last reading.
// Only then is the file surveyed first. Putting the time in each payload and
// resolving it late would spare that pass, but no two payloads would be equal.
package perfdata

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"tracetui/internal/parallel"
	"tracetui/internal/store"
	"tracetui/readers/internal/perffile"
	"tracetui/readers/internal/source"
	"tracetui/readers/internal/symbols"
	"tracetui/readers/internal/tracefmt"
)

type reader struct {
	b       *store.Builder
	file    *perffile.File
	formats *tracefmt.Kernel // nil if the file has none
	// untimed is set when no sample has a time, so that the number of its record stands for one.
	untimed bool

	side     sideband
	counters counters
	// start and end span the events, if the file was surveyed.
	start, end int64
	surveyed   bool
	// kernelPIDs has, if perf ran in a PID namespace, what a survey found its tids to stand for.
	kernelPIDs map[int32]int32

	types    []sampleType // by attr
	switches [2]store.TypeID
	spaces   spaces
	names    *namer
	decoders []*decoder // by worker
}

// Read loads a recording.
func Read(b *store.Builder, in *source.Input) error {
	file, err := perffile.Open(b.Context(), in)
	if err != nil {
		return err
	}
	r := &reader{b: b, file: file, decoders: make([]*decoder, parallel.Workers())}
	r.side.cgroups, r.side.deferred = map[uint64]string{}, map[deferredKey][]uint64{}
	r.untimed = !slices.ContainsFunc(file.Attrs, func(a *perffile.Attr) bool { return a.Has(perffile.SampleTime) })
	r.names = &namer{machine: symbols.Machine{Host: file.Host, Release: file.Release, SymFS: in.SymFS, Kallsyms: in.Kallsyms, Folder: in.Dir}}
	r.readHeader()
	if r.needsSurvey() {
		if err := r.survey(); err != nil {
			return err
		}
	}
	if err := b.SetOrigin(r.start); err != nil {
		return err
	}
	if err := r.addTypes(); err != nil {
		return err
	}
	b.Expect(file.DataSize())
	if err := r.decode(); err != nil {
		return err
	}
	if !r.surveyed {
		r.replay()
	}
	r.names.keepStacks(r)
	r.noteTasks()
	b.Info.Variant = r.variant(len(in.Parts) > 0)
	return r.reportHealth()
}

func (r *reader) readHeader() {
	f, info := r.file, &r.b.Info
	for _, warning := range f.Warnings {
		r.b.Warn(warning)
	}
	*info = store.Info{
		Format: "perf.data", Kernel: f.Release, Arch: f.Arch, Host: f.Host, Command: f.Command, CPUs: f.CPUs,
		BigEndian: f.BigEndian(), Clock: f.Attrs[0].Clock(), IdleName: "swapper", LongSize: longSize(f.Arch),
	}
	if r.untimed {
		info.Clock, info.Ticks = "record number", true
	}
	if f.TracingData == nil {
		return
	}
	var err error
	if r.formats, err = tracefmt.ParseTracingData(f.TracingData); err != nil {
		r.b.Warn("the formats of tracepoints are damaged: " + err.Error())
	}
	if r.formats != nil {
		info.LongSize = cmp.Or(r.formats.LongSize, info.LongSize)
		r.formats.SetSymbols(r.names.kernelSymbol)
	}
}

func longSize(arch string) int {
	switch {
	case arch == "":
		return 0
	case strings.Contains(arch, "64") || arch == "s390x" || arch == "alpha" || arch == "armv8l":
		return 8
	}
	return 4
}

func (r *reader) variant(folder bool) string {
	traits := []string{"file"}
	if r.file.Pipe {
		traits[0] = "pipe"
	} else if folder {
		traits[0] = "folder"
	}
	if r.side.compressed {
		traits = append(traits, "zstd")
	}
	if r.file.Simpleperf {
		traits = append(traits, "simpleperf")
	}
	if r.file.Unfinished {
		traits = append(traits, "unfinished")
	}
	return strings.Join(traits, ", ")
}

// decode adds the events. Each worker reads a batch while it has the scanner, then decodes it.
func (r *reader) decode() error {
	scanner := r.file.Scan()
	defer scanner.Close()
	var turn sync.Mutex
	next := func(batch *perffile.Batch) (bool, error) {
		turn.Lock()
		defer turn.Unlock()
		if !scanner.Next(batch) {
			return false, nil
		}
		for _, fault := range batch.Faults {
			r.b.WarnOf("damaged places", fault.Err.Error())
		}
		if !r.surveyed {
			if err := r.gather(batch); err != nil {
				return false, err
			}
		}
		return true, r.b.Advance(batch.Bytes)
	}
	return parallel.For(r.b.Context(), len(r.decoders), func(worker, _ int) error {
		for batch := new(perffile.Batch); ; {
			if more, err := next(batch); !more || err != nil {
				return err
			}
			if r.decoders[worker] == nil {
				r.decoders[worker] = newDecoder(r, worker)
			}
			if err := r.decoders[worker].decode(batch); err != nil {
				return err
			}
		}
	})
}

// workers lists the decoders that had work.
func (r *reader) workers() []*decoder {
	return slices.DeleteFunc(slices.Clone(r.decoders), func(d *decoder) bool { return d == nil })
}
