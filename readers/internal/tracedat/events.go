package tracedat

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"tracetui/internal/parallel"
	"tracetui/internal/units"
	"tracetui/readers/internal/tracefmt"
)

// jobSize is the inflated bytes that a worker takes at once.
const jobSize = 2 << 20

// readEvents decodes the ring-buffer pages of all buffers.
func (f *file) readEvents() error {
	kindsOf, err := f.addTypes()
	if err != nil {
		return err
	}
	cpus, err := f.indexCPUs()
	if err != nil {
		return err
	}
	if err := f.narrowToWindow(cpus); err != nil {
		return err
	}
	jobs := f.planJobs(cpus)
	f.b.KeepOrder = true
	decoders := make([]*decoder, parallel.Workers())
	err = parallel.For(f.b.Context(), len(jobs), func(worker, i int) error {
		if decoders[worker] == nil {
			decoders[worker] = f.newDecoder(kindsOf)
		}
		// Jobs are in the order of buffers and then CPUs, which is how trace-cmd breaks ties.
		decoders[worker].run(jobs[i], i)
		return f.b.Advance(jobs[i].size)
	})
	if err != nil {
		return err
	}
	for _, j := range jobs {
		j.faults.report(f.b)
	}
	f.settleStandIns(decoders)
	f.joinLosses(jobs)
	f.reportUnmarkedLosses(cpus)
	for _, warning := range f.kernel.Warnings() {
		f.b.Warn(warning)
	}
	return f.judge(cpus, jobs)
}

func (f *file) layout() layout { return layoutOf(f.kernel) }

func layoutOf(k *tracefmt.Kernel) layout { return layout{k.BigEndian, k.LongSize} }

// indexCPUs lists the chunks of every CPU that has data.
func (f *file) indexCPUs() ([]*cpuData, error) {
	var cpus []*cpuData
	for _, buf := range f.buffers {
		switch {
		case buf.text != nil:
			f.b.WarnOf("text instances", fmt.Sprintf("%s holds a latency tracer's text, which is left out beside binary events", buf))
		case len(buf.cpus) > 0 && !validPageSize(buf.pageSize):
			f.damaged(fmt.Errorf("%s has pages of %d bytes, outside the limits of %d bytes and %s", buf, buf.pageSize, minPageSize, units.Bytes(maxPageSize)), "its events are missing")
		default:
			cpus = append(cpus, slices.SortedStableFunc(slices.Values(buf.cpus), func(x, y *cpuData) int { return cmp.Compare(x.cpu, y.cpu) })...)
		}
	}
	return cpus, f.index(cpus)
}

// index lists chunks, and sets aside the memory that reading the largest takes.
func (f *file) index(cpus []*cpuData) error {
	limits := f.limits(cpus)
	err := parallel.For(f.b.Context(), len(cpus), func(_, i int) error {
		if f.outline != nil {
			f.outline.recall(i, cpus[i])
		} else {
			f.listChunks(cpus[i], limits[cpus[i]])
		}
		return nil
	})
	if err != nil {
		return err
	}
	var largest, count int64
	for _, data := range cpus {
		data.faults.report(f.b)
		count += int64(len(data.chunks))
		for _, ch := range data.chunks {
			largest = max(largest, int64(ch.stored)+int64(ch.plain))
		}
	}
	return f.b.Reserve(largest * min(count, int64(parallel.Workers())))
}

func (f *file) planJobs(cpus []*cpuData) (jobs []*job) {
	var total int64
	for _, data := range cpus {
		var j *job
		for i, ch := range data.chunks {
			if j == nil || j.size >= jobSize {
				j = &job{data: data, chunks: data.chunks[i:i]}
				jobs = append(jobs, j)
			}
			j.chunks, j.size = j.chunks[:len(j.chunks)+1], j.size+int64(ch.plain)
			total += int64(ch.plain)
		}
	}
	f.b.Expect(total)
	return jobs
}

// joinLosses places the losses that lie between jobs, and after a CPU's last event.
func (f *file) joinLosses(jobs []*job) {
	var pending loss
	var latest *job // of this CPU, with events
	for i, j := range jobs {
		j.data.marked.add(j.marked)
		if j.events > 0 {
			pending.add(j.leading)
			f.addGap(j.data, j.first, pending)
			pending, latest = loss{}, j
		}
		pending.add(j.pending)
		if i+1 < len(jobs) && jobs[i+1].data == j.data {
			continue
		}
		if j.data.cut {
			pending.add(unknownLoss)
		}
		if latest != nil {
			f.addGap(j.data, latest.last+1, pending)
		}
		pending, latest = loss{}, nil
	}
}

// judge reports events without a format, and fails if damage left nothing at all.
func (f *file) judge(cpus []*cpuData, jobs []*job) error {
	read, unknown, unknownID, damaged := 0, 0, 0, false
	for _, j := range jobs {
		read, unknown, unknownID = read+j.events-j.unknown, unknown+j.unknown, cmp.Or(unknownID, j.unknownID)
		damaged = damaged || j.pending.happened && !j.marked.happened
	}
	if unknown > 0 {
		f.b.Warn(fmt.Sprintf("%s left out: the file has no format for their ids, such as %d", units.Plural(unknown, "event"), unknownID))
	}
	switch {
	case read > 0 || f.b.Partial() && f.damage == nil:
		return nil
	case f.damage != nil:
		return f.damage
	case unknown > 0:
		return errors.New("the file has no formats for its events")
	case slices.ContainsFunc(cpus, func(data *cpuData) bool { return data.cut }):
		return fmt.Errorf("event data: %w at byte %s", tracefmt.ErrCut, units.Count(f.source.Size))
	case damaged:
		return errors.New("all of the event data is damaged")
	}
	return nil
}
