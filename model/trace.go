// Package model is a loaded trace: its events in time order, their types and
// fields, its threads and its call stacks. Get one from readers.Open.
//
// A Trace does not change, and is safe for concurrent use. Events are small
// values that point into it, and their fields are decoded when asked for.
package model

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"sort"
	"sync"

	"tracetui/internal/store"
	"tracetui/internal/units"
)

// A Trace is the events of one recording, numbered from 0 in time order.
type Trace struct {
	store     *store.Store
	info      Info
	types     []*Type // by store.TypeID
	cpus      []int16 // by store.StreamID
	gaps      []Gap
	copies    copySet
	copyCount int

	threads threadIndex
	births  []birth
	names   nameHistory
	// namesInFields is nil unless the fields of events may give other names.
	namesInFields *nameHistory
	trailers      []trailer
	notedNames    func() map[int32]string
	stacks        *stackTable
}

// Info is what a trace says of itself. Texts that the file does not give are empty.
type Info struct {
	Format  string // "trace.dat", "perf.data", "ftrace text", "htdump" or "dtrace flow"
	Variant string // such as "v7, zstd"
	Kernel  string // the release
	Arch    string // as uname -m prints it
	Host    string
	Command string // what made the recording
	CPUs    int
	// UserArch is the architecture whose system calls the programs make: Arch, unless they have 32 bits and the kernel 64.
	UserArch string
	// WordSize is the size of the kernel's long in bytes, or 0.
	WordSize  int
	BigEndian bool
	Clock     string // "none" for a listing of calls whose times had to be made up
	// Ticks is set when times count cycles or events, not nanoseconds.
	Ticks      bool
	Start, End int64 // the times of the earliest and the latest event
	Lost       int64 // events known to be lost
	// Latency is what a latency tracer's header says that it measured, in words.
	Latency string
	// Unread counts, in words, the parts of the file that are of kinds which are not read.
	Unread string
}

// A Gap is a place where a CPU's buffer lost events.
type Gap struct {
	Row    int // the first event after the loss, or the trace's length
	Time   int64
	CPU    int // -1 when unknown
	Buffer string
	Lost   int64 // 0 when the count is unknown
}

// New makes a Trace of what a reader stored. Only cancelling can fail it. Programs call readers.Open.
func New(ctx context.Context, s *store.Store) (*Trace, error) {
	in := s.Info
	t := &Trace{store: s, stacks: newStackTable(), info: Info{
		Format: in.Format, Variant: in.Variant, Kernel: in.Kernel, Arch: in.Arch, Host: in.Host, Command: in.Command,
		UserArch: cmp.Or(in.UserArch, in.Arch), CPUs: in.CPUs, WordSize: in.LongSize, BigEndian: in.BigEndian, Clock: in.Clock, Ticks: in.Ticks,
		Start: s.Start, End: s.End, Lost: in.Lost, Latency: in.Latency, Unread: in.Unread,
	}}
	for id, described := range s.Types {
		t.types = append(t.types, newType(store.TypeID(id), described, s.Counts[id]))
	}
	for _, stream := range s.Streams {
		t.cpus = append(t.cpus, int16(stream.CPU))
	}
	t.placeGaps()
	t.notedNames = sync.OnceValue(t.findNotedNames)
	for _, index := range []func(context.Context) error{t.findCopies, t.indexThreads, t.indexTrailers} {
		if err := index(ctx); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (t *Trace) placeGaps() {
	for _, gap := range t.store.Gaps {
		first := t.Search(gap.Time)
		row := first
		for row < t.Len() && t.Event(row).Time() == gap.Time && t.Event(row).stream() != gap.Stream {
			row++
		}
		if row == t.Len() || t.Event(row).Time() != gap.Time {
			// The event after the gap was not loaded. It would have followed its ties on earlier streams.
			for row = first; row < t.Len() && t.Event(row).Time() == gap.Time && t.Event(row).stream() < gap.Stream; {
				row++
			}
		}
		stream := t.store.Streams[gap.Stream]
		t.gaps = append(t.gaps, Gap{row, gap.Time, stream.CPU, stream.Buffer, gap.Lost})
		t.info.Lost += gap.Lost
	}
	slices.SortStableFunc(t.gaps, func(x, y Gap) int { return x.Row - y.Row })
}

// Info describes the recording.
func (t *Trace) Info() Info { return t.info }

// Len is the number of events.
func (t *Trace) Len() int { return t.store.Rows }

// Buffers lists the ftrace instances that have CPUs in the file. The top one has no name.
func (t *Trace) Buffers() (names []string) {
	for _, stream := range t.store.Streams {
		names = append(names, stream.Buffer)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Gaps lists the losses in time order. The caller must not change the list.
func (t *Trace) Gaps() []Gap { return t.gaps }

// Warnings says what was lost, skipped or doubtful when the file was read.
func (t *Trace) Warnings() []string {
	warnings := t.ReadWarnings()
	switch {
	case len(t.gaps) > 0:
		count := "events were"
		if t.info.Lost > 0 {
			count = units.Plural(t.info.Lost, "event")
		}
		if t.info.Lost > 0 && slices.ContainsFunc(t.gaps, func(g Gap) bool { return g.Lost == 0 }) {
			count = "at least " + count
		}
		return append(warnings, fmt.Sprintf("%s lost in %s; nothing is paired across a gap", count, units.Plural(len(t.gaps), "gap")))
	case t.info.Lost > 0:
		return append(warnings, units.Plural(t.info.Lost, "event")+" lost")
	}
	return warnings
}

// ReadWarnings is Warnings without the count of lost events.
func (t *Trace) ReadWarnings() []string { return slices.Concat(t.store.Warnings, t.copyNotes()) }

// SymbolWarnings says which addresses cannot be given names, and why. It may have to open binaries.
func (t *Trace) SymbolWarnings() []string {
	if t.store.Info.SymbolWarnings == nil {
		return nil
	}
	return t.store.Info.SymbolWarnings()
}

// Event returns the event in a row, which must be below Len.
func (t *Trace) Event(row int) Event { return Event{t, t.store.Pages[row>>store.PageBits], row} }

// Search returns the first row at or after a time, or Len if there is none.
func (t *Trace) Search(ts int64) int {
	return sort.Search(t.Len(), func(row int) bool { return t.Event(row).Time() >= ts })
}

// Events yields every event.
func (t *Trace) Events() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for row := 0; row < t.Len() && yield(t.Event(row)); row++ {
		}
	}
}

// Types lists the types that have events, in the file's order.
func (t *Trace) Types() []*Type {
	return slices.DeleteFunc(slices.Clone(t.types), func(typ *Type) bool { return typ.count == 0 })
}

// Lookup returns the types that a name selects: "sched_switch",
// "sched:sched_switch", or a base class. They may have no events.
func (t *Trace) Lookup(name string) []*Type {
	var found []*Type
	for _, typ := range t.types {
		if typ.described.Is(name) {
			found = append(found, typ)
		}
	}
	return found
}
