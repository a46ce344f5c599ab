package perfdata

import (
	"encoding/binary"
	"errors"

	"tracetui/internal/store"
	"tracetui/readers/internal/perffile"
)

var (
	errCPU  = errors.New("its CPU number is beyond the limit")
	errTime = errors.New("it has no valid time")
)

// A decoder is one worker, which turns samples and context switches into events.
type decoder struct {
	*reader
	worker   int
	writer   *store.Writer
	from, to int64
	streams  []store.StreamID // by CPU + 1; each is one more than the id, so that 0 is none

	inspected []bool // by attr: its format has been checked against enough records

	sample  perffile.Sample
	payload []byte
	gains   []uint64
	stacks  stackTable
	threads map[sighting]bool
	lastMet sighting // spares most look-ups in threads
	held    int64    // bytes that the budget has yet to hear of

	// previous is the last event of this batch, and damaged is set if records were lost since.
	previous store.Gap
	started  bool
	damaged  bool

	skipped     tally
	placedAtEnd int
}

func newDecoder(r *reader, worker int) *decoder {
	d := &decoder{reader: r, worker: worker, writer: r.b.NewWriter(), streams: make([]store.StreamID, store.MaxCPUs+1), lastMet: sighting{tid: -1}}
	d.from, d.to = r.b.Window()
	d.inspected = make([]bool, len(r.types))
	d.stacks.ids, d.threads = map[stack]uint32{}, map[sighting]bool{}
	return d
}

func (d *decoder) decode(batch *perffile.Batch) error {
	d.writer.Section(batch.First)
	d.started, d.damaged = false, false
	faults := batch.Faults
	for i := range batch.Records {
		for ; len(faults) > 0 && faults[0].Before <= i; faults = faults[1:] {
			d.damaged = d.damaged || faults[0].Gap
		}
		var err error
		record := &batch.Records[i]
		switch record.Type {
		case perffile.TypeSample:
			err = d.addSample(record, batch.First+int64(i))
		case perffile.TypeSwitch, perffile.TypeSwitchCPUWide:
			err = d.addSwitch(record, batch.First+int64(i))
		}
		if err != nil {
			d.skipped.add(record, err)
			d.damaged = true
		}
	}
	if d.damaged && d.started {
		d.addGapAfterPrevious()
	}
	held := d.stacks.held + d.held
	d.stacks.held, d.held = 0, 0
	return d.b.Reserve(held)
}

// place finds the time and the stream of an event.
func (d *decoder) place(s *perffile.Stamp, number int64) (time int64, stream store.StreamID, err error) {
	time, ok := d.timeOf(s, number)
	if !ok {
		if time = d.end; !d.surveyed {
			return 0, 0, errTime
		}
		d.placedAtEnd++
	}
	slot := uint32(s.CPU + 1)
	if slot >= uint32(len(d.streams)) {
		return 0, 0, errCPU
	}
	if d.streams[slot] == 0 {
		if stream, err = d.b.Stream("", int(s.CPU)); err != nil {
			return 0, 0, err
		}
		d.streams[slot] = stream + 1
	}
	stream = d.streams[slot] - 1
	if d.damaged {
		// Perf writes a run of records for one CPU after another, so the loss is of the runs on either side.
		if d.started && d.previous.Stream != stream {
			d.addGapAfterPrevious()
		}
		d.b.AddGap(store.Gap{Stream: stream, Time: time})
	}
	d.previous.Stream, d.previous.Time, d.started, d.damaged = stream, time, true, false
	return time, stream, nil
}

func (d *decoder) addGapAfterPrevious() {
	d.b.AddGap(store.Gap{Stream: d.previous.Stream, Time: max(d.previous.Time, d.previous.Time+1)})
}

func (d *decoder) addSample(record *perffile.Record, number int64) error {
	s := &d.sample
	if err := d.file.Sample(record.Body, s); err != nil {
		return err
	}
	a := s.Attr
	t := &d.types[a.Index]
	time, stream, err := d.place(&s.Stamp, number)
	if err != nil || time < d.from || time > d.to || !d.b.Wants(t.id) {
		return err
	}
	if t.members > 0 {
		var ok bool
		if d.gains, ok = d.counters.gains(d.gains[:0], s, number); !ok {
			return perffile.ErrMalformed
		}
		if t.own >= 0 && !a.IsTracepoint() {
			s.Period = d.gains[t.own]
		}
	}
	p := binary.LittleEndian.AppendUint64(d.payload[:0], s.Period)
	if a.Has(perffile.SampleIP) {
		p = binary.LittleEndian.AppendUint64(p, s.IP)
	}
	if t.stack {
		p = binary.LittleEndian.AppendUint64(p, uint64(d.worker)<<32|uint64(d.stacks.intern(d.reader, s, record.Mode(), time)))
	}
	for i := range t.scalars {
		p = binary.LittleEndian.AppendUint64(p, t.scalars[i].get(s))
	}
	for i, gain := range d.gains[:t.members] {
		if i != t.own || !a.IsTracepoint() {
			p = binary.LittleEndian.AppendUint64(p, gain)
		}
	}
	if t.noFormat {
		p = appendArrays(p, t, s)
	} else if a.Has(perffile.SampleRaw) {
		if p = append(p, s.Raw...); !d.inspected[a.Index] {
			d.inspected[a.Index] = d.formats == nil || !a.IsTracepoint() || !d.formats.Inspect(int(a.Config), s.Raw)
		}
	}
	pid := d.kernelPID(s.TID)
	if t.commonPID != nil && (s.TID != -1 || !a.Has(perffile.SampleTID)) {
		if global, ok := t.commonPID.Int(p); ok {
			pid = int32(global)
		}
	}
	d.meet(sighting{s.TID, s.PID, pid})
	d.writer.Add(time, stream, t.id, pid, p)
	d.payload = p
	return nil
}

// appendArrays adds the branches' sources, their targets and the raw bytes, after a place for each.
func appendArrays(p []byte, t *sampleType, s *perffile.Sample) []byte {
	sizes := make([]int, 0, 3)
	if t.branches {
		sizes = append(sizes, s.Branches.Len()/3*8, s.Branches.Len()/3*8)
	}
	if s.Has(perffile.SampleRaw) {
		sizes = append(sizes, len(s.Raw))
	}
	at := 4 * len(sizes)
	for _, size := range sizes {
		p = binary.LittleEndian.AppendUint32(p, uint32(size)<<16|uint32(at))
		at += size
	}
	for column := 0; t.branches && column < 2; column++ {
		for i := column; i < s.Branches.Len(); i += 3 {
			p = binary.LittleEndian.AppendUint64(p, s.Branches.At(i))
		}
	}
	if s.Has(perffile.SampleRaw) {
		p = append(p, s.Raw...)
	}
	return p
}

func (d *decoder) addSwitch(record *perffile.Record, number int64) error {
	s := &d.sample.Stamp
	body, err := d.file.Split(record, s)
	if err != nil {
		return err
	}
	flag := func(bit uint16) byte { return byte(record.Misc & bit / bit) }
	typ, p := d.switches[0], append(d.payload[:0], flag(perffile.MiscSwitchOut), flag(perffile.MiscPreempt))
	if record.Type == perffile.TypeSwitchCPUWide {
		_, other := body.OtherTask()
		typ, p = d.switches[1], binary.LittleEndian.AppendUint32(p, uint32(d.kernelPID(other)))
	}
	if d.payload = p; body.Short() {
		return perffile.ErrMalformed
	}
	time, stream, err := d.place(s, number)
	if err == nil {
		pid := d.kernelPID(s.TID)
		d.meet(sighting{s.TID, s.PID, pid})
		d.writer.Add(time, stream, typ, pid, p)
	}
	return err
}
