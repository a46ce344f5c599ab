package analysis

import (
	"slices"
	"sort"

	"tracetui/model"
	"tracetui/teval"
)

// noRow stands for the event that an unpaired instance lacks.
const noRow = -1

// An instance is one interval of a table. It has no pointers: there may be tens of millions.
type instance struct {
	start, stop       int64
	startRow, stopRow int32
	thread            model.Thread
	tag               int32 // the table's own
}

// A list gives instances by index. Tables of states and events make theirs on demand, and so take no memory.
type list struct {
	count int
	// read returns at least one instance from an index on. It may fill and return buffer.
	read func(from int, buffer []instance) []instance
	// stored is set when read needs no buffer.
	stored bool
}

func (l list) each(from, to int, visit func(index int, in *instance)) {
	buffer := make([]instance, min(to-from, 256))
	for from < to {
		batch := l.read(from, buffer[:min(len(buffer), to-from)])
		batch = batch[:min(len(batch), to-from)]
		for i := range batch {
			visit(from+i, &batch[i])
		}
		from += len(batch)
	}
}

func (l list) at(index int) *instance {
	if l.stored {
		return &l.read(index, nil)[0]
	}
	return &l.read(index, make([]instance, 1))[0]
}

// generated lists instances that are made one at a time.
func generated(count int, at func(index int) instance) list {
	return list{count: count, read: func(from int, buffer []instance) []instance {
		for i := range buffer {
			buffer[i] = at(from + i)
		}
		return buffer
	}}
}

// ragged lists instances that come in parts, such as one part a thread. ends[p] is the count up to and including part p.
func ragged(ends []int, at func(part, within int) instance) list {
	if len(ends) == 0 {
		return list{}
	}
	return list{count: ends[len(ends)-1], read: func(from int, buffer []instance) []instance {
		part, base := sort.SearchInts(ends, from+1), 0
		if part > 0 {
			base = ends[part-1]
		}
		buffer = buffer[:min(len(buffer), ends[part]-from)]
		for i := range buffer {
			buffer[i] = at(part, from+i-base)
		}
		return buffer
	}}
}

const chunkBits = 14

// A pile stores instances in chunks, so that growing copies nothing and a freed table's memory suits the next.
type pile struct {
	chunks [][]instance
	count  int
}

// add returns the instance as it is stored, until the next is added.
func (p *pile) add(in instance) *instance {
	if p.count&(1<<chunkBits-1) == 0 {
		p.chunks = append(p.chunks, make([]instance, 0, min(max(p.count, 16), 1<<chunkBits)))
	}
	last := &p.chunks[len(p.chunks)-1]
	*last = append(*last, in)
	p.count++
	return &(*last)[len(*last)-1]
}

func (p *pile) list() list {
	chunks := p.chunks
	return list{count: p.count, stored: true, read: func(from int, _ []instance) []instance { return chunks[from>>chunkBits][from&(1<<chunkBits-1):] }}
}

// A set is a table's instances and what can be asked of them. Only the list is
// required. Its functions must accept unpaired instances, and be safe for concurrent use.
type set struct {
	whole, unpaired list
	pairing         *teval.Counts // nil where nothing is paired
	notes           []string
	// aside is a note for every explanation of an instance.
	aside string

	by      []string // the default keys
	keys    []key
	details []string // keys worth showing beside each instance
	// starts and stops are the types of the events at the two ends, whose fields are keys too.
	starts, stops []*model.Type
	// instant is set when the two ends are one event.
	instant bool
	// threadless instances belong to their event's thread, which is costly to look up and so is left until a key needs it.
	threadless bool
	// clipped is set when the list is already cut to the window.
	clipped bool
	// life, if set, is one of the keys. It keeps apart, when grouping by pid, the threads that used the same one.
	life *key
	// doubted, if set, picks the instances that the trace contradicts. They are never findings.
	doubted func(*instance) bool
	// ofCPU is set when an instance belongs to a CPU and not to a thread.
	ofCPU func(*instance) bool
	cpu   func(*instance) int // the stop event's by default

	// value is what statistics are taken of: the duration by default.
	value     func(*instance) int64
	valueName string
	valueUnit Unit
	// plain tables have only their measures for columns, and sort by main.
	plain    bool
	main     string
	measures []measure
	// parent returns the index of the instance around one, or -1.
	parent func(index int) int
	// repeated is set when an instance inside another is the same thing again, and is not listed.
	repeated bool

	// stack names an instance's call stack, and frames lists it, outermost first. By default it is an event's.
	stack  func(*instance) int32
	frames func(stack int32) []string
	// weight is an instance's own part in a flame graph: its value by default.
	weight func(*instance) int64
}

// A measure is a further column: a sum or a maximum over a row's instances.
type measure struct {
	name string
	unit Unit
	of   func(*instance) Cell
	max  bool
	// once leaves out an instance that lies inside another of its row.
	once bool
	// shareOf, if not 0, makes the column a percentage of that total.
	shareOf int64
}

func (s *set) valueOf(in *instance) int64 {
	if s.value != nil {
		return s.value(in)
	}
	return in.stop - in.start
}

func (s *set) valueColumn() Column {
	if s.valueName == "" {
		return Column{Name: "duration", Unit: Duration}
	}
	return Column{Name: s.valueName, Unit: s.valueUnit}
}

func everyInstance(*instance) bool { return true }

// ends lists the types of the events at both ends.
func (s *set) ends() []*model.Type { return slices.Concat(s.starts, s.stops) }
