package query

import (
	"context"
	"slices"
	"sync"

	"tracetui/internal/chunked"
	"tracetui/internal/memory"
	"tracetui/model"
	"tracetui/teval/sheet"
)

// NoRow stands for the event that an unpaired instance lacks.
const NoRow = -1

// An Instance is one interval of a table. Lists make them as they are read, from whatever less they store.
type Instance struct {
	Start, Stop int64
	// Value is what statistics are taken of: the duration, for most tables.
	Value             int64
	StartRow, StopRow int32
	Thread            model.Thread
	// Item leads a table to its own data on the instance. Each table says what it indexes.
	Item int32
}

// Interval returns an instance whose value is its duration.
func Interval(start, stop int64, startRow, stopRow int32, thread model.Thread, item int32) (in Instance) {
	in.Fill(start, stop, startRow, stopRow, thread, item)
	return in
}

// Fill is Interval in place. Copying an instance that was just put together stalls the processor.
// With the two loops of the table of counts, it gains 7% in grouping that.
func (in *Instance) Fill(start, stop int64, startRow, stopRow int32, thread model.Thread, item int32) {
	in.Start, in.Stop, in.Value = start, stop, stop-start
	in.StartRow, in.StopRow, in.Thread, in.Item = startRow, stopRow, thread, item
}

// ReadTimes gives instances the times of their two events. One that lacks an event reaches to that end of the trace.
// The loop is so short that the processor waits for many at once.
func ReadTimes(trace *model.Trace, batch []Instance) {
	info := trace.Info()
	for i := range batch {
		in := &batch[i]
		in.Start, in.Stop = info.Start, info.End
		if in.StartRow != NoRow {
			in.Start = trace.Event(int(in.StartRow)).Time()
		}
		if in.StopRow != NoRow {
			in.Stop = trace.Event(int(in.StopRow)).Time()
		}
		in.Value = in.Stop - in.Start
	}
}

// FirstRow is the start event, or the stop event if that is all the instance has.
func (in *Instance) FirstRow() int {
	if in.StartRow == NoRow {
		return int(in.StopRow)
	}
	return int(in.StartRow)
}

// LastRow is the later of the events that the instance has.
func (in *Instance) LastRow() int { return int(max(in.StartRow, in.StopRow)) }

// A List gives instances by index. It is safe for concurrent use.
type List struct {
	Count int
	// Read fills the front of a buffer, which ends within the list, with the instances from an index on. It returns how many.
	Read func(from int, buffer []Instance) int
}

// batchSize lets the processor fetch the times of many instances at once.
const batchSize = 256

// Each visits the instances in [from, to), and stops early if ctx is cancelled. The Instance is reused.
func (l List) Each(ctx context.Context, from, to int, visit func(index int, in *Instance)) {
	l.EachBatch(ctx, from, to, func(first int, batch []Instance) {
		for i := range batch {
			visit(first+i, &batch[i])
		}
	})
}

// EachBatch is Each for loops that cannot afford a call for each instance.
func (l List) EachBatch(ctx context.Context, from, to int, visit func(first int, batch []Instance)) {
	const betweenChecks = 1 << 14
	buffer := make([]Instance, min(to-from, batchSize))
	for unchecked := betweenChecks; from < to; {
		if unchecked >= betweenChecks {
			memory.Pace(ctx)
			if ctx.Err() != nil {
				return
			}
			unchecked = 0
		}
		count := l.Read(from, buffer[:min(len(buffer), to-from)])
		visit(from, buffer[:count])
		from += count
		unchecked += count
	}
}

// At returns one instance.
func (l List) At(index int) *Instance {
	buffer := make([]Instance, 1)
	l.Read(index, buffer)
	return &buffer[0]
}

// cellReader returns a function that gives a key of one instance. Sorting and export ask for millions,
// mostly in order or for all the keys of one, so it reads each instance once, reads ahead, and does not allocate.
// Sorting by a key takes 9 to 33% longer without reading ahead.
func (l List) cellReader() func(index int, k *Key) sheet.Cell {
	const ahead = 64
	type lastRead struct {
		from, to  int
		instances [ahead]Instance
	}
	spare := sync.Pool{New: func() any { return new(lastRead) }}
	return func(index int, k *Key) sheet.Cell {
		last := spare.Get().(*lastRead)
		if index < last.from || index >= last.to {
			count := 1
			if index >= last.to && index < last.to+ahead/8 {
				count = min(ahead, l.Count-index)
			}
			last.from, last.to = index, index+l.Read(index, last.instances[:count])
		}
		cell := k.Cell(&last.instances[index-last.from])
		spare.Put(last)
		return cell
	}
}

// Generated lists instances that are made one at a time.
func Generated(count int, at func(index int) Instance) List {
	return List{count, func(from int, buffer []Instance) int {
		for i := range buffer {
			buffer[i] = at(from + i)
		}
		return len(buffer)
	}}
}

// Sections cut a list into consecutive runs, such as one for each thread. Each element is the index at which a section ends.
type Sections []int32

// Add appends a section of some length.
func (s *Sections) Add(length int) { s.EndAt(s.Start(len(*s)) + length) }

// EndAt appends a section that ends at an index.
func (s *Sections) EndAt(end int) { *s = append(*s, int32(end)) }

// Start is the index of a section's first instance.
func (s Sections) Start(section int) int {
	if section == 0 {
		return 0
	}
	return int(s[section-1])
}

// Len is the number of instances in a section.
func (s Sections) Len(section int) int { return int(s[section]) - s.Start(section) }

// List takes a function that fills a whole buffer with a section's instances, from one of them on.
func (s Sections) List(fill func(section, from int, buffer []Instance)) List {
	return List{s.Start(len(s)), func(from int, buffer []Instance) int {
		filled := 0
		for section, _ := slices.BinarySearch(s, int32(from+1)); filled < len(buffer); section++ {
			count := min(len(buffer)-filled, int(s[section])-from)
			if count > 0 {
				fill(section, from-s.Start(section), buffer[filled:filled+count])
			}
			filled += count
			from += count
		}
		return filled
	}}
}

// Joined lists the instances of several lists, one after another.
func Joined(lists []List) List {
	var sections Sections
	for _, l := range lists {
		sections.Add(l.Count)
	}
	return sections.List(func(section, from int, buffer []Instance) {
		for filled := 0; filled < len(buffer); {
			filled += lists[section].Read(from+filled, buffer[filled:])
		}
	})
}

// Pairs stores the instances whose times are those of their events, in 16 bytes each.
type Pairs struct{ pairs chunked.List[eventPair] }

type eventPair struct {
	startRow, stopRow int32
	thread            model.Thread
	item              int32
}

// Add appends an instance.
func (p *Pairs) Add(startRow, stopRow int32, thread model.Thread, item int32) {
	p.pairs.Append(eventPair{startRow, stopRow, thread, item})
}

// Len is the number of instances.
func (p *Pairs) Len() int { return p.pairs.Len() }

// List lists them in the order that they were added.
func (p *Pairs) List(trace *model.Trace) List {
	return BetweenRows(trace, p.Len(), func(index int, in *Instance) {
		pair := p.pairs.At(index)
		in.StartRow, in.StopRow, in.Thread, in.Item = pair.startRow, pair.stopRow, pair.thread, pair.item
	})
}

// BetweenRows lists instances whose times are those of their events. fill sets all else.
func BetweenRows(trace *model.Trace, count int, fill func(index int, in *Instance)) List {
	return List{count, func(from int, buffer []Instance) int {
		for i := range buffer {
			fill(from+i, &buffer[i])
		}
		ReadTimes(trace, buffer)
		return len(buffer)
	}}
}
