// Package perf walks the records of a perf.data file, one by one and in file
// order. For its samples as events in time order, with threads and symbols, use
// package readers.
package perf

import (
	"context"
	"io"
	"iter"
	"slices"
	"sync"

	"tracetui/internal/store"
	"tracetui/readers/internal/perffile"
	"tracetui/readers/internal/source"
)

// A File is an open recording. It is safe for concurrent use.
type File struct {
	file     *perffile.File
	closer   io.Closer
	warnings []string
	formats  func() []*store.Type
}

// A Field has a Name and a Value, which are strings. Numbers are decimal, or hex after 0x, so strconv reads them with base 0. Lists have commas.
type Field = perffile.Field

// Open opens a file, a folder made by perf record --threads, or standard input
// for "-". The recording may be wrapped in gzip or zstd.
func Open(path string) (*File, error) {
	in, closer, err := source.OpenKnown(path, perffile.Sniff)
	if err != nil {
		return nil, err
	}
	file, err := perffile.Open(context.Background(), in)
	if err != nil {
		closer.Close()
		return nil, err
	}
	formats := sync.OnceValue(func() []*store.Type { return readFormats(file) })
	return &File{file, closer, slices.Concat(in.Warnings, file.Warnings), formats}, nil
}

// Close closes the file.
func (f *File) Close() error { return f.closer.Close() }

// Warnings says which parts of the header are missing or damaged.
func (f *File) Warnings() []string { return slices.Clone(f.warnings) }

// Header lists what the file says of itself: its layout, the machine, the command line and build ids.
func (f *File) Header() []Field { return f.file.DescribeHeader() }

// Attrs describes each event that was recorded. The first field of each is its name.
func (f *File) Attrs() [][]Field {
	attrs := make([][]Field, len(f.file.Attrs))
	for i, a := range f.file.Attrs {
		attrs[i] = f.file.DescribeAttr(a)
	}
	return attrs
}

// Records yields every record. A compressed one is followed by those that it
// holds. An error tells of bytes that are not records, and the walk goes on after them.
func (f *File) Records() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		scanner := f.file.Scan()
		defer scanner.Close()
		// No batch is used twice, so that callers may keep records.
		for batch := new(perffile.Batch); scanner.Next(batch); batch = new(perffile.Batch) {
			faults := batch.Faults
			for i := 0; i <= len(batch.Records); i++ {
				for ; len(faults) > 0 && faults[0].Before <= i; faults = faults[1:] {
					if !yield(Record{}, faults[0].Err) {
						return
					}
				}
				if i < len(batch.Records) && !yield(f.record(&batch.Records[i], batch.Part), nil) {
					return
				}
			}
		}
	}
}
