package perf

import (
	"math"
	"slices"

	"tracetui/readers/internal/perffile"
)

// A Record is one record of a file. It stays valid after the walk has moved on.
type Record struct {
	Type Type
	Misc uint16 // the header's flags
	Size int    // in bytes, with the header
	// Part is 0, or N+1 for the file data.N of a folder. Offset is the place in that
	// file; for a record that was Compressed, the place of the one that completed it.
	Part       int
	Offset     int64
	Compressed bool
	// Event names the event that the record belongs to, or is empty.
	Event string
	// Time (in nanoseconds), CPU, PID and TID say where the record was written. Each is -1 if it does not say.
	Time          int64
	CPU, PID, TID int

	file *File
	raw  *perffile.Record
}

func (f *File) record(raw *perffile.Record, part int) Record {
	r := Record{
		Type: raw.Type, Misc: raw.Misc, Size: raw.Size(), Part: part, Offset: raw.Offset, Compressed: raw.Inflated,
		Time: -1, CPU: -1, PID: -1, TID: -1, file: f, raw: raw,
	}
	var s perffile.Sample
	if err := f.file.Decode(raw, &s); err == nil && s.Attr != nil {
		r.Event, r.CPU, r.PID, r.TID = s.Attr.Name, int(s.CPU), int(s.PID), int(s.TID)
		if s.Has(perffile.SampleTime) && s.Time <= math.MaxInt64 {
			r.Time = int64(s.Time)
		}
	}
	return r
}

// Fields decodes the rest of the record. A tracepoint's sample has "text", as its
// format words it, in place of "raw". A record that cannot be decoded has "damaged" and "data".
func (r Record) Fields() []Field {
	if r.raw == nil {
		return nil
	}
	fields := r.file.file.DescribeRecord(r.raw)
	if i := slices.IndexFunc(fields, func(f Field) bool { return f.Name == "raw" }); i >= 0 && r.Type == Sample {
		tracepoint, _ := r.Tracepoint()
		if text, ok := tracepoint.worded(); ok {
			fields[i] = Field{Name: "text", Value: text}
		}
	}
	return fields
}

func (r Record) sample() (s perffile.Sample, ok bool) {
	ok = r.raw != nil && r.Type == Sample && r.file.file.Sample(r.raw.Body, &s) == nil
	return s, ok
}
