package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"tracetui/internal/suggest"
	"tracetui/internal/units"
)

// Options choose the part of a file to load.
type Options struct {
	From, To string   // times as users write them; empty for no bound
	Events   []string // names of the events to keep; empty for all
	// Clock picks the buffers of a file that has several clocks.
	Clock string
	// Window, if set, takes the place of From and To.
	Window *Window
	// Lenient lets Events name some that the file does not describe.
	Lenient bool
	// Progress, if set, is told the share that is done. Calls never overlap.
	Progress func(done float64)
	// MemoryLimit is the bytes that the trace and its tables may take; 0 asks the system.
	MemoryLimit int64
}

// An OptionError is a fault in the Options, not in the file.
type OptionError struct{ error }

// ErrOption matches every OptionError.
var ErrOption = errors.New("a bad option")

// Is lets errors.Is find ErrOption.
func (OptionError) Is(target error) bool { return target == ErrOption }

// A Builder collects a trace from a reader. Its methods may be called from
// many goroutines; each adds its events through a Writer of its own.
//
// A reader sets Info, calls SetOrigin, Expect and then Advance as it goes, and
// adds types, streams and events in any order. Its caller calls Finish.
type Builder struct {
	Info Info
	// KeepOrder keeps the events of each stream in the order they were added even
	// where time steps back. Each of a Writer's sections must then hold one stream.
	KeepOrder bool

	ctx      context.Context
	options  Options
	from, to int64
	unwanted []bool // by TypeID
	slabs    *slabTable

	mu        sync.Mutex
	failure   error
	budget    budget
	pages     pool[Page]
	slabPool  pool[slab]
	slabCount int
	types     []*Type
	streams   []Stream
	streamIDs map[Stream]StreamID
	writers   []*Writer
	gaps      []Gap
	notes     []TaskNote
	warnings  warnings
}

// NewBuilder returns a Builder whose Advance and Finish fail once ctx is cancelled.
func NewBuilder(ctx context.Context, options Options) *Builder {
	b := &Builder{ctx: ctx, options: options}
	b.Reset()
	return b
}

// Reset drops all but the warnings, for a reader that starts again. No Writer may be in use.
func (b *Builder) Reset() {
	// What is dropped counts as used until it is collected, so the first figure of free memory holds.
	b.options.MemoryLimit = newBudget(b.options.MemoryLimit).limit
	*b = Builder{
		ctx: b.ctx, options: b.options, warnings: b.warnings, from: math.MinInt64, to: math.MaxInt64,
		unwanted:  make([]bool, MaxTypes),
		slabs:     new(slabTable),
		streamIDs: map[Stream]StreamID{},
		budget:    newBudget(b.options.MemoryLimit),
	}
}

// Context is the one that the Builder was made with.
func (b *Builder) Context() context.Context { return b.ctx }

// Clock is that of the options.
func (b *Builder) Clock() string { return b.options.Clock }

// Partial reports whether the options ask for a range of time, so that SetOrigin matters.
func (b *Builder) Partial() bool {
	return b.options.From != "" || b.options.To != "" || b.options.Window != nil
}

// SetOrigin gives the time of the file's first event, from which the options'
// times may count. It is called after Info.Ticks is set and before any event is added.
func (b *Builder) SetOrigin(start int64) (err error) {
	if w := b.options.Window; w != nil {
		b.from, b.to = w.From, w.To
		return nil
	}
	clock := units.Clock{Ticks: b.Info.Ticks}
	if b.options.From != "" {
		b.from, err = clock.ParseTime(b.options.From, start)
	}
	if b.options.To != "" && err == nil {
		b.to, err = clock.ParseTime(b.options.To, start)
	}
	if err == nil && b.from > b.to {
		err = fmt.Errorf("the part to load ends (%s) before it starts (%s)", clock.Time(b.to), clock.Time(b.from))
	}
	if err != nil {
		return OptionError{err}
	}
	return nil
}

// Window returns the first and last time to load. Writers drop other events by
// themselves; a reader can save time by not decoding them.
func (b *Builder) Window() (from, to int64) { return b.from, b.to }

// Wants reports whether events of a type are kept. Writers drop the others by themselves.
func (b *Builder) Wants(typ TypeID) bool { return !b.unwanted[typ] }

// AddType registers a type. All of it but its names may still change until Finish.
func (b *Builder) AddType(t *Type) (TypeID, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.types) == MaxTypes {
		return 0, fmt.Errorf("more than %s", units.Plural(MaxTypes, "kind")+" of event")
	}
	id := TypeID(len(b.types))
	b.types = append(b.types, t)
	b.unwanted[id] = len(b.options.Events) > 0 && !slices.ContainsFunc(b.options.Events, t.Is)
	return id, nil
}

// Is reports whether name selects the type: its own, with or without its system, or a base class's.
func (t *Type) Is(name string) bool {
	return name == t.Name || name == t.System+":"+t.Name || slices.Contains(t.Bases, name)
}

// Stream returns the id of a buffer's CPU, which may be NoCPU. It takes a lock, so readers keep the answer.
func (b *Builder) Stream(buffer string, cpu int) (StreamID, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	stream := Stream{buffer, cpu}
	id, known := b.streamIDs[stream]
	switch {
	case known:
		return id, nil
	case cpu < NoCPU || cpu >= MaxCPUs:
		return 0, fmt.Errorf("CPU number %d is beyond the limit of %s", cpu, units.Plural(MaxCPUs, "CPU"))
	case len(b.streams) == MaxStreams:
		return 0, fmt.Errorf("more than %s CPU buffers", units.Count(MaxStreams))
	}
	id = StreamID(len(b.streams))
	b.streams, b.streamIDs[stream] = append(b.streams, stream), id
	return id, nil
}

// AddGap marks a loss of events.
func (b *Builder) AddGap(gap Gap) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if gap.Time >= b.from && gap.Time <= b.to {
		gap.Time = min(max(gap.Time, -MaxTime), MaxTime)
		b.gaps = append(b.gaps, gap)
	}
}

// NoteTask records something about a thread. Notes of equal time keep their order.
func (b *Builder) NoteTask(note TaskNote) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.notes = append(b.notes, note)
}

// Warn records one line for the user about something skipped or doubtful: what, how much and where.
func (b *Builder) Warn(message string) { b.WarnOf(message, message) }

// WarnOf is Warn for a fault that may recur: only the first few messages of a kind are kept, and the rest counted.
func (b *Builder) WarnOf(kind, message string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.warnings.add(kind, message)
}

// Finish puts the events in time order. The Builder and its Writers are then spent.
func (b *Builder) Finish() (*Store, error) {
	if err := b.Advance(0); err != nil {
		return nil, err
	}
	if err := b.checkEventNames(); err != nil {
		return nil, err
	}
	window := cmp.Or(b.options.Window, &WholeFile)
	if len(window.Events)+len(window.Gaps) > 0 {
		b.addCarried(window)
	}
	s := &Store{Window: *window, Info: b.Info, Types: b.types, Streams: b.streams, Gaps: b.gaps, Notes: b.notes, slabs: b.slabs}
	s.Counts = make([]int, len(b.types))
	var runs []run
	truncated, untimely := 0, 0
	for _, w := range b.writers {
		w.close()
		runs = append(runs, w.runs...)
		s.PIDs.Join(&w.pids)
		truncated += w.truncated
		untimely += w.untimely
		for typ, n := range w.counts {
			s.Counts[typ] += n
			s.Rows += n
		}
	}
	b.writers = nil
	for _, slab := range b.slabs[:b.slabCount] {
		s.blockTypes = append(s.blockTypes, slab.types[:]...)
	}
	if truncated > 0 {
		b.Warn(fmt.Sprintf("%s cut to %s bytes", units.Plural(truncated, "long event"), units.Count(MaxPayload)))
	}
	if untimely > 0 {
		b.Warn(units.Plural(untimely, "event") + " skipped for a timestamp that does not fit in 62 bits")
	}
	if err := b.merge(s, runs); err != nil {
		return nil, err
	}
	s.reachOut()
	for typ, t := range s.Types {
		t.Enabled = t.Enabled && !b.unwanted[typ]
		if t.Prepare != nil && s.Counts[typ] > 0 {
			t.Prepare(t)
		}
	}
	s.Info.CPUs = min(max(s.Info.CPUs, 0), MaxCPUs)
	for _, stream := range s.Streams {
		s.Info.CPUs = max(s.Info.CPUs, stream.CPU+1)
	}
	s.Info.IdleName = cmp.Or(s.Info.IdleName, "<idle>")
	slices.SortStableFunc(s.Gaps, func(x, y Gap) int { return cmp.Or(cmp.Compare(x.Time, y.Time), cmp.Compare(x.Stream, y.Stream)) })
	slices.SortStableFunc(s.Notes, func(x, y TaskNote) int { return cmp.Compare(x.Time, y.Time) })
	s.Warnings = b.warnings.lines()
	return s, nil
}

// checkEventNames keeps a misspelt name from loading nothing in silence.
func (b *Builder) checkEventNames() error {
	for _, name := range b.options.Events {
		if !b.options.Lenient && !slices.ContainsFunc(b.types, func(t *Type) bool { return t.Is(name) }) {
			var known []string
			for _, t := range b.types {
				known = append(known, t.Name)
			}
			return OptionError{suggest.Unknown("event", name, known)}
		}
	}
	return nil
}
