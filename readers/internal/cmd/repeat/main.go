// Command repeat makes a long perf.data, for benchmarks, by playing the samples of a short one again and again.
//
//	go run ./readers/internal/cmd/repeat 640 dwarf.data long.data
//
// It reads a plain, little-endian file whose samples have times.
package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"os"
	"slices"
	"strconv"

	"tracetui/readers/internal/perffile"
	"tracetui/readers/internal/source"
)

// Where the header has the data's offset and size, and its bitmap of features.
const dataOffsetAt, dataSizeAt, featuresAt, headerSize = 40, 48, 72, 104

var order = binary.LittleEndian

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "repeat:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 3 {
		return errors.New("usage: repeat TIMES INPUT OUTPUT")
	}
	times, err := strconv.ParseUint(args[0], 10, 31)
	if err != nil {
		return err
	}
	lap, err := readLap(args[1])
	if err != nil {
		return err
	}
	whole, err := os.ReadFile(args[1])
	if err != nil {
		return err
	}
	out, err := os.Create(args[2])
	if err != nil {
		return err
	}
	w := bufio.NewWriter(out)
	end := makeRoom(whole, (max(times, 1)-1)*uint64(len(lap.records)))
	w.Write(whole[:end])
	for range max(times, 1) - 1 {
		lap.advance()
		w.Write(lap.records)
	}
	w.Write(whole[end:])
	return errors.Join(w.Flush(), out.Close())
}

// A lap is all the samples of a recording, and the end of a round.
type lap struct {
	records  []byte
	timesAt  []int
	duration uint64
}

func readLap(path string) (*lap, error) {
	in, closer, err := source.Open(path)
	if err != nil {
		return nil, err
	}
	defer closer.Close()
	file, err := perffile.Open(context.Background(), in)
	if err != nil {
		return nil, err
	}
	scanner := file.Scan()
	defer scanner.Close()
	l, first, last := new(lap), uint64(math.MaxUint64), uint64(0)
	for batch := new(perffile.Batch); scanner.Next(batch); {
		for _, r := range batch.Records {
			var s perffile.Sample
			if r.Type != perffile.TypeSample || r.Inflated || file.Sample(r.Body, &s) != nil || !s.Has(perffile.SampleTime) {
				continue
			}
			first, last = min(first, s.Time), max(last, s.Time)
			l.addHeader(r.Type, r.Misc, r.Size())
			before := s.Attr.SampleType & (perffile.SampleIdentifier | perffile.SampleIP | perffile.SampleTID)
			l.timesAt = append(l.timesAt, len(l.records)+8*bits.OnesCount64(uint64(before)))
			l.records = append(l.records, r.Body...)
		}
	}
	if file.Pipe || file.Unfinished || file.BigEndian() || l.timesAt == nil {
		return nil, errors.New("not a plain, little-endian file with timed samples")
	}
	l.addHeader(perffile.TypeFinishedRound, 0, 8)
	l.duration = last - first + 1
	return l, nil
}

func (l *lap) addHeader(t perffile.Type, misc uint16, size int) {
	l.records = order.AppendUint16(order.AppendUint16(order.AppendUint32(l.records, uint32(t)), misc), uint16(size))
}

func (l *lap) advance() {
	for _, at := range l.timesAt {
		add(l.records[at:], l.duration)
	}
}

func add(word []byte, n uint64) { order.PutUint64(word, order.Uint64(word)+n) }

// makeRoom has the header count more bytes of data, and moves the features past them. It returns where they go.
func makeRoom(file []byte, more uint64) (end uint64) {
	end = order.Uint64(file[dataOffsetAt:]) + order.Uint64(file[dataSizeAt:])
	add(file[dataSizeAt:], more)
	table := file[end:]
	for word := range slices.Chunk(file[featuresAt:headerSize], 8) {
		for range bits.OnesCount64(order.Uint64(word)) {
			add(table, more)
			table = table[16:]
		}
	}
	return end
}
