// Command scale makes a much longer trace.dat from a real one, for benchmarks.
//
//	go run ./readers/internal/cmd/scale -repeat 12 large.dat long.dat
//
// It reads the top buffer of a little-endian, 64-bit recording, and writes version 7 with zstd.
package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"

	"tracetui/readers/internal/source"
	"tracetui/readers/internal/tracedat"
)

func main() {
	repeat := flag.Int("repeat", 1, "play the recording `N` times, one after another")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: scale [OPTIONS] INPUT.dat OUTPUT.dat")
		flag.PrintDefaults()
	}
	if flag.Parse(); flag.NArg() != 2 || *repeat < 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := scale(context.Background(), flag.Arg(0), flag.Arg(1), *repeat); err != nil {
		fmt.Fprintln(os.Stderr, "scale:", err)
		os.Exit(1)
	}
}

func scale(ctx context.Context, input, output string, repeat int) error {
	raw, err := read(ctx, input)
	if err != nil {
		return fmt.Errorf("%s: %w", input, err)
	}
	file, err := os.OpenFile(output, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if err := cmp.Or(write(ctx, file, raw, repeat), file.Close()); err != nil {
		return errors.Join(err, os.Remove(output))
	}
	return nil
}

// A recording has its records in memory, in the order of time on each CPU.
type recording struct {
	*tracedat.Contents
	records []record
}

type record struct {
	tracedat.Record
	cpu int
}

func read(ctx context.Context, path string) (*recording, error) {
	in, opened, err := source.Open(path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	raw := new(recording)
	if raw.Contents, err = tracedat.ReadContents(ctx, in.File, math.MinInt64, math.MaxInt64); err != nil {
		return nil, err
	}
	for _, cpu := range raw.Buffers[0].CPUs {
		err = cmp.Or(err, cpu.Records(func(r tracedat.Record) {
			r.Payload = bytes.Clone(r.Payload)
			raw.records = append(raw.records, record{r, cpu.Number})
		}))
	}
	switch {
	case raw.Kernel.BigEndian || raw.Kernel.LongSize != 8:
		return nil, errors.New("only little-endian, 64-bit recordings can be scaled")
	case len(raw.records) == 0:
		return nil, errors.New("it has no events")
	}
	return raw, err
}

// write writes a recording's events so many times over, each time later by its length.
func write(ctx context.Context, file *os.File, raw *recording, repeat int) error {
	scratch, err := os.CreateTemp(filepath.Dir(file.Name()), "scale")
	if err != nil {
		return err
	}
	defer os.Remove(scratch.Name())
	defer scratch.Close()
	_, length := span(raw.records)
	byCPU := make([][]tracedat.Record, raw.CPUs)
	for _, r := range raw.records {
		byCPU[r.cpu] = append(byCPU[r.cpu], r.Record)
	}
	top := raw.Buffers[0]
	top.CPUs = nil
	for cpu, records := range byCPU {
		top.CPUs = append(top.CPUs, tracedat.CPU{Number: cpu, Records: func(add func(tracedat.Record)) error {
			for round := range uint64(repeat) {
				for _, r := range records {
					r.Time += round * length
					add(r)
				}
			}
			return nil
		}})
	}
	raw.Buffers = []tracedat.Buffer{top}
	return raw.Write(ctx, file, struct {
		io.Reader
		io.Writer
	}{io.NewSectionReader(scratch, 0, math.MaxInt64), scratch})
}

func byTime(x, y record) int { return cmp.Compare(x.Time, y.Time) }

// span returns the time of the first record, and a length that takes in the last.
func span(records []record) (start, length uint64) {
	start = slices.MinFunc(records, byTime).Time
	return start, slices.MaxFunc(records, byTime).Time - start + 1
}
