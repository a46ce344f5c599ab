package view

// A trace.dat that does not fit in memory is gone through in windows, each loaded as an ordinary trace.
// They overlap, so that an instance has its surroundings, and it counts in the one in whose own time it ends.
// For one that is longer than the overlap, the events that began it are carried from window to window.

import (
	"context"
	"errors"
	"math/bits"
	"runtime/debug"
	"slices"

	"tracetui/internal/memory"
	"tracetui/internal/progress"
	"tracetui/internal/store"
	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/readers"
	"tracetui/teval/query"
	"tracetui/teval/scan"
	"tracetui/teval/tables"
)

// IsTooLarge reports whether an error is that of a trace, or of work on it, that does not fit in memory.
func IsTooLarge(err error) bool {
	_, short := errors.AsType[*memory.Shortage](err)
	return short || errors.Is(err, readers.ErrTooBig)
}

// WindowSize is the bytes of pages that a window can have in the memory that is free. Beyond some size they are only slower to open.
// It is a power of two, so that one run finds what the last did.
func WindowSize() int64 {
	const bytesForEachOfPages, least, most = 4, 1 << 20, 128 << 20
	debug.FreeOSMemory()
	size := min(max(memory.Available()/bytesForEachOfPages, least), most)
	return 1 << (bits.Len64(uint64(size)) - 1)
}

// A Passage goes through the windows of a file, and keeps what they say of the file itself.
type Passage struct {
	source  Source
	windows *readers.Windows
	size    int64
	// inferred has what each window inherits, by its OwnFrom. The explorer may load it again.
	inferred map[int64]tables.Inferences

	// count is that of the windows so far, and info describes all of them.
	count, events int
	info          model.Info
	warnings      []string
	// notes are those on the switches, of the first window that had any.
	notes []string
}

// A visit works on a window, and changes nothing: it may be asked again with a smaller one. The function that it returns keeps the result.
type visit func(ctx context.Context, s *Session, portions []*query.Portion) (keep func(context.Context) error, err error)

// OpenPassage prepares windows of some size.
func OpenPassage(ctx context.Context, source Source, size int64) (*Passage, error) {
	memory.Economize()
	windows, err := readers.OpenWindows(ctx, source.Path, source.Options, size)
	if err != nil {
		return nil, LoadError{err}
	}
	return &Passage{source: source, windows: windows, size: size, inferred: map[int64]tables.Inferences{}}, nil
}

// Around loads the few events that follow a time.
func (p *Passage) Around(ctx context.Context, ts int64) (*model.Trace, error) {
	window := store.WholeFile
	window.From, window.OwnFrom = ts, ts
	return p.windows.Load(ctx, p.windows.Sized(window, 0))
}

// Bare loads a time that has no events, for the clock and the types.
func (p *Passage) Bare(ctx context.Context) (*Session, error) {
	window := store.WholeFile
	window.To = window.From
	s, err := p.open(ctx, window)
	if err == nil {
		s.Source = p.source
	}
	return s, err
}

// Each works on one window after another. It guards its own work, and returns the file's warnings and a note on the tables that are estimates.
// Work that runs out of memory is asked again with a smaller window, so it counts only if keep follows it.
func (p *Passage) Each(ctx context.Context, work func(context.Context, *Session) error, keep func(context.Context) error) ([]string, error) {
	var estimates []string
	err := p.run(ctx, nil, noNeeds, func(ctx context.Context, s *Session, portions []*query.Portion) (func(context.Context) error, error) {
		estimates = appendNew(estimates, estimatesAmong(portions)...)
		return keep, work(ctx, s)
	})
	doubtful := units.List(append(estimates, "columns that depend on earlier events, such as waker,"))
	return append(p.warnings, "it does not fit in memory, and was read in "+p.countText()+", so "+doubtful+" are estimates"), err
}

func estimatesAmong(portions []*query.Portion) (names []string) {
	for _, portion := range portions {
		if portion != nil && portion.IsEstimate {
			names = append(names, portion.Table.Name)
		}
	}
	return names
}

func noNeeds(*Session) []scan.Need { return nil }

// open gives a session whose commands load the same times.
func (p *Passage) open(ctx context.Context, window model.Window) (*Session, error) {
	trace, err := p.windows.Load(ctx, window)
	if err != nil {
		return nil, LoadError{err}
	}
	s, first := NewSession(p.source, trace), p.windows.First()
	s.Inherit(p.inferred[window.OwnFrom])
	if window.From != first.From {
		s.Source.Options.From = s.Clock.Time(window.From)
	}
	if !window.IsLast() {
		s.Source.Options.To = s.Clock.Time(window.To)
	}
	return s, nil
}

// run visits each window that has events. It guards its own work, and halves a window that does not fit.
func (p *Passage) run(ctx context.Context, pair *query.Pair, needs func(*Session) []scan.Need, work visit) error {
	const mostHalvings = 4
	leastSize := p.size >> mostHalvings
	// The steps report their own progress, which is not that of the file.
	quiet := progress.With(ctx, new(progress.Meter))
	for window := p.windows.First(); ; {
		// Loading checks what memory is left, so the last window must really be gone.
		debug.FreeOSMemory()
		window = p.windows.Sized(window, p.size)
		var next model.Window
		var keep func(context.Context) error
		err := memory.Guard(quiet, nil, func(ctx context.Context) (err error) {
			next, keep, err = p.step(ctx, window, pair, needs, work)
			return err
		})
		if IsTooLarge(err) && p.size > leastSize {
			p.size /= 2
			continue
		}
		if err == nil {
			err = memory.Guard(quiet, nil, keep)
		}
		if err != nil || window.IsLast() {
			return err
		}
		window, keep = next, nil
		done, all := p.windows.Before(window.OwnFrom)
		progress.Report(ctx, done, all)
	}
}

func (p *Passage) step(ctx context.Context, window model.Window, pair *query.Pair, needs func(*Session) []scan.Need, work visit) (next model.Window, keep func(context.Context) error, err error) {
	s, err := p.open(ctx, window)
	if err != nil {
		return next, nil, err
	}
	if next.From = window.OwnTo; !window.IsLast() {
		next = p.windows.After(window)
	}
	var carry []int32
	keepResult := func(context.Context) error { return nil }
	if s.Trace.Len() > 0 {
		var portions []*query.Portion
		if portions, carry, err = s.SurveyWindow(ctx, next.From, pair, needs(s)...); err == nil {
			keepResult, err = work(ctx, s, portions)
		}
	}
	s.Trace.CarryInto(&next, carry)
	return next, func(ctx context.Context) error {
		p.note(s)
		p.inferred[next.OwnFrom] = s.Inferences()
		return keepResult(ctx)
	}, err
}

// note takes in what a window says of the file. The last has all the losses.
func (p *Passage) note(s *Session) {
	const mostWarnings = 20
	first, end := s.Trace.OwnRows()
	p.count, p.events = p.count+1, p.events+end-first
	if s.Trace.Len() > 0 {
		p.info = s.Info
	}
	p.info.Lost = s.Info.Lost
	for _, warning := range s.Trace.ReadWarnings() {
		if len(p.warnings) < mostWarnings {
			p.warnings = appendNew(p.warnings, warning)
		}
	}
	if s.Trace.Window().IsLast() {
		p.warnings = appendNew(p.warnings, s.Trace.Warnings()...)
	}
	if p.notes == nil && end > first {
		for _, note := range s.Schedule.Warnings() {
			p.notes = append(p.notes, "in the window from "+s.Clock.Time(s.Trace.Event(first).Time())+", and perhaps in later ones: "+note)
		}
	}
}

func (p *Passage) countText() string { return units.Plural(p.count, "window") }

func appendNew(list []string, texts ...string) []string {
	for _, text := range texts {
		if !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}
