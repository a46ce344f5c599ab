// Package perffile decodes the container and the records of perf.data, as perf
// and simpleperf write it. It knows what the bytes are, not what follows from them.
package perffile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"

	"tracetui/internal/memory"
	"tracetui/internal/units"
	"tracetui/readers/internal/source"
)

const (
	magicLittle = "PERFILE2"
	magicBig    = "2ELIFREP"
	magicOld    = "PERFFILE"
	// magicOldSwapped is magicOld as some tools write it when they convert a file's byte order.
	magicOldSwapped = "ELIFFREP"
	tracingMagic    = "\x17\x08\x44tracing"

	pipeHeaderSize  = 16
	earlyHeaderSize = 72 // before there were features
	fileHeaderSize  = 104
	sectionSize     = 16

	// MaxSection is the most bytes of a part of the header, or of a record that carries one.
	MaxSection = 256 << 20
)

var errHeaderCut = errors.New("the file ends inside its header")

// A File is the header of a recording. It does not change once it is open.
type File struct {
	Magic string
	Pipe  bool
	// Unfinished is set when the writer was killed or is still running.
	Unfinished bool
	Attrs      []*Attr
	Features
	// Warnings tells which parts of the header cannot be read.
	Warnings []string

	order order
	parts []part
	ids   idTable
}

// A part is a stretch of a file that holds records.
type part struct {
	file     source.File
	from, to int64
}

type section struct{ offset, size uint64 }

func (c *cursor) section() section { return section{c.u64(), c.u64()} }

// Sniff reports whether head is the start of a perf.data file.
func Sniff(head []byte) bool {
	return len(head) >= 8 && slices.Contains([]string{magicLittle, magicBig, magicOld, magicOldSwapped}, string(head[:8]))
}

// Open reads the header. Where that is spread among the records, as in a pipe, it looks through them all.
func Open(ctx context.Context, in *source.Input) (*File, error) {
	head := make([]byte, min(in.Size, fileHeaderSize))
	n, err := in.ReadAt(head, 0)
	if head = head[:n]; err != nil && err != io.EOF {
		return nil, err
	}
	if !Sniff(head) {
		return nil, errors.New("not a perf.data file")
	}
	if n < pipeHeaderSize {
		return nil, errHeaderCut
	}
	f := &File{Magic: string(head[:8])}
	f.names = eventNames{byID: map[uint64]string{}, byConfig: map[uint64]string{}}
	// The old magic says nothing of byte order, but the header's size is small in only one.
	f.order.big = f.order.u64(head[8:]) > 1<<32
	if size := f.order.u64(head[8:]); size == pipeHeaderSize {
		f.Pipe, f.parts = true, []part{{in.File, pipeHeaderSize, in.Size}}
	} else if err := f.readHeader(in.File, head, size); err != nil {
		return nil, err
	}
	for _, file := range in.Parts {
		f.parts = append(f.parts, part{file, 0, file.Size})
	}
	if f.inFolder && len(in.Parts) == 0 && in.Dir == "" {
		f.warn("this file is one part of a perf record --threads folder: open the folder to see its samples")
	}
	// A simpleperf file cannot be told from perf's without its features.
	if f.Pipe || f.Version == "" && !f.has(featureEventDesc) {
		if err := f.readHeaderRecords(ctx); err != nil {
			return nil, err
		}
	}
	if len(f.Attrs) == 0 {
		return nil, errors.New("the file describes no events")
	}
	f.ids = newIDTable(f.Attrs)
	f.nameAttrs()
	f.shareBranchCounters()
	return f, nil
}

// BigEndian reports the byte order of the recording machine.
func (f *File) BigEndian() bool { return f.order.big }

// DataSize is the number of bytes that a Scanner goes through.
func (f *File) DataSize() (size int64) {
	for _, p := range f.parts {
		size += p.to - p.from
	}
	return size
}

func (f *File) warn(format string, args ...any) {
	const most = 10
	if len(f.Warnings) < most {
		f.Warnings = append(f.Warnings, fmt.Sprintf(format, args...))
	}
}

func (f *File) readHeader(file source.File, head []byte, size uint64) error {
	if size < earlyHeaderSize {
		return fmt.Errorf("the header gives its own size as %d bytes", size)
	}
	if uint64(len(head)) < min(size, fileHeaderSize) {
		return errHeaderCut
	}
	c := f.order.cursor(head[pipeHeaderSize:min(size, fileHeaderSize)])
	entrySize, attrs, data, eventTypes := c.u64(), c.section(), c.section(), c.section()
	if err := f.readAttrs(file, attrs, entrySize); err != nil {
		return fmt.Errorf("event attributes: %w", err)
	}
	if data.offset > uint64(file.Size) {
		return errHeaderCut
	}
	if names, err := readSection(file, eventTypes); err == nil {
		const eventTypeSize = 72
		for entry := range slices.Chunk(names, eventTypeSize) {
			f.readEventType(f.order.cursor(entry))
		}
	}
	records := part{file, int64(data.offset), file.Size}
	switch left := uint64(file.Size) - data.offset; {
	case data.size == 0:
		f.Unfinished = true
		f.warn("the recording is unfinished (perf was killed or is still running): event names, tracepoint formats and build ids are missing")
	case data.size > left:
		f.warn("the file is cut at byte %s: %s of records are missing, and so are event names, tracepoint formats and build ids",
			units.Count(file.Size), units.Bytes(int64(min(data.size-left, 1<<62))))
	default:
		records.to = records.from + int64(data.size)
		f.readFeatures(file, uint64(records.to), f.featureBits(c.words(4, 1)))
	}
	f.parts = []part{records}
	return nil
}

func (f *File) readAttrs(file source.File, table section, entrySize uint64) error {
	if entrySize < firstAttrSize+sectionSize || entrySize > table.size {
		return fmt.Errorf("a table of %d bytes cannot hold entries of %d", table.size, entrySize)
	}
	if table.size/entrySize > MaxAttrs {
		return errTooManyAttrs
	}
	entries, err := readSection(file, table)
	if err != nil {
		return err
	}
	idBytes := uint64(0)
	for c := f.order.cursor(entries); uint64(len(c.data)) >= entrySize; {
		attr, list := c.take(entrySize-sectionSize), c.section()
		if idBytes += min(list.size, 1<<40); idBytes > min(8*MaxIDs, uint64(file.Size)) {
			return fmt.Errorf("the lists of ids are longer than the file, or than the limit of %s", units.Plural(MaxIDs, "id"))
		}
		ids, err := readSection(file, list)
		if err != nil {
			return err
		}
		f.addAttr(attr, Words{ids, f.order})
	}
	return nil
}

// featureBits lists the features of a bitmap, which was an array of the recording machine's long.
func (f *File) featureBits(bitmap Words) (features []feature) {
	halves := 0
	if f.order.big && bitmap.Len() > 0 && bitmap.At(0)&(1<<featureHostname) == 0 {
		halves = 32
	}
	for i := range bitmap.Len() {
		for word := bits.RotateLeft64(bitmap.At(i), halves); word != 0; word &= word - 1 {
			features = append(features, feature(64*i+bits.TrailingZeros64(word)))
		}
	}
	return features
}

func (f *File) readFeatures(file source.File, at uint64, features []feature) {
	table, err := readSection(file, section{at, uint64(len(features)) * sectionSize})
	if err != nil {
		f.warn("event names, tracepoint formats and build ids are missing: the table of features: %v", err)
		return
	}
	var unread []feature
	var cause error
	c := f.order.cursor(table)
	for _, id := range features {
		where := c.section()
		var data []byte
		if err = nil; featureReaders[id] != nil {
			data, err = readSection(file, where)
		} else if !where.within(file) {
			err = errPastEnd
		}
		if err != nil {
			unread, cause = append(unread, id), cmp.Or(cause, err)
			continue
		}
		f.readFeature(id, data)
	}
	if cause != nil {
		f.warn("the header lacks %s: %v", joinFeatures(unread), cause)
	}
}

var errPastEnd = errors.New("the file ends too soon")

func (s section) within(file source.File) bool {
	return s.size == 0 || s.offset <= uint64(file.Size) && s.size <= uint64(file.Size)-s.offset
}

func readSection(file source.File, s section) ([]byte, error) {
	switch {
	case !s.within(file):
		return nil, errPastEnd
	case s.size > MaxSection:
		return nil, fmt.Errorf("%s is beyond the limit of %s", units.Bytes(int64(s.size)), units.Bytes(MaxSection))
	case s.size == 0:
		return nil, nil
	}
	data := memory.Make[byte](int(s.size))
	n, err := file.ReadAt(data, int64(s.offset))
	switch {
	case n == len(data):
		return data, nil
	case err == io.EOF:
		return nil, errPastEnd
	}
	return nil, err
}

// readHeaderRecords takes in the records that stand for parts of the header. They are never compressed.
func (f *File) readHeaderRecords(ctx context.Context) error {
	s := f.Scan()
	s.leaveCompressed = true
	defer s.Close()
	for batch := new(Batch); s.Next(batch); {
		for i := range batch.Records {
			if r := &batch.Records[i]; r.Type >= TypeAttr {
				f.readHeaderRecord(r)
			}
		}
		if len(f.Attrs) > MaxAttrs {
			return errTooManyAttrs
		}
		if err := context.Cause(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) readHeaderRecord(r *Record) {
	c := f.order.cursor(r.Body)
	switch r.Type {
	case TypeAttr:
		if attr, ids := c.attrAndIDs(); c.short {
			f.warn("the description of an event at byte %s is damaged", units.Count(r.Offset))
		} else {
			f.addAttr(attr, ids)
		}
	case TypeEventType:
		f.readEventType(c)
	case TypeTracingData, typeSimpleperfTracingData:
		// Some writers pad the size to eight bytes.
		if start := bytes.Index(r.Body, []byte(tracingMagic)); start >= 0 {
			f.TracingData = slices.Clone(r.Body[start:])
		}
	case TypeBuildID:
		f.BuildIDs = append(f.BuildIDs, c.buildID(r.Misc))
	case TypeEventUpdate:
		if kind, id := c.u64(), c.u64(); kind == updateName {
			f.names.byID[id] = c.name()
		}
	case TypeFeature:
		if id := c.u64(); id < maxFeatures && c.more() {
			f.readFeature(feature(id), slices.Clone(c.data))
		}
	case typeSimpleperfKallsyms:
		f.Kallsyms = slices.Clone(c.take(uint64(c.u32())))
	case typeSimpleperfEventID:
		pairs := c.words(c.u64(), 2)
		for i := 0; i < pairs.Len(); i += 2 {
			if index := pairs.At(i); index < uint64(len(f.Attrs)) {
				f.Attrs[index].IDs = append(f.Attrs[index].IDs, pairs.At(i+1))
			}
		}
	}
}
