package store

import (
	"context"
	"errors"
	"fmt"

	"tracetui/internal/memory"
	"tracetui/internal/units"
)

// ErrTooBig is wrapped by the error for a trace that would not fit in memory.
var ErrTooBig = errors.New("open a part of it with --load-from and --load-to, or --load-events")

const (
	// tableBytes is set aside for each event, for the least of the tables that will be built on it.
	tableBytes = 6
	// A projection is trusted once this much is stored: the start of a file is not typical of it.
	sampleBytes = 48 << 20
	// readShare is the part of the progress bar that reading takes; the merge takes the rest.
	readShare = 0.85
)

// budget projects the memory that the whole file will need from the part read so far.
type budget struct {
	limit       int64
	reserved    int64 // bytes that the reader holds
	stored      int64 // bytes of pages and slabs
	rows        int64 // room in those pages
	done, total int64 // in the reader's own unit
}

func newBudget(limit int64) budget {
	if limit == 0 {
		limit = memory.Available()
	}
	return budget{limit: limit}
}

func (b *budget) share() float64 {
	if b.total <= 0 {
		return 0
	}
	return min(1, float64(b.done)/float64(b.total))
}

func (b *budget) check() error {
	need, rows := float64(b.stored+b.rows*tableBytes), float64(b.rows)
	// Once the part that is read does not fit, even a rough projection tells more than its own size.
	trusted := b.stored >= sampleBytes || need > float64(b.limit-b.reserved)
	if share := b.share(); trusted && share > 0 {
		need, rows = need/share, rows/share
	}
	switch {
	case need > float64(b.limit-b.reserved):
		return tooBig(int64(min(need, 1<<62))+b.reserved, b.limit)
	case rows > MaxEvents:
		return fmt.Errorf("more than %s events: %w", units.Count(MaxEvents), ErrTooBig)
	}
	return nil
}

func tooBig(need, limit int64) error {
	return fmt.Errorf("needs about %s of memory, and %s is available: %w", units.Bytes(need), units.Bytes(limit), ErrTooBig)
}

// Expect gives the amount of input that will be decoded, in any unit. Parts that are skipped are left out.
func (b *Builder) Expect(total int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.budget.done, b.budget.total = 0, total
}

// Advance reports that more of the input is decoded; about once a megabyte is
// right. The reader stops with its error: loading was cancelled, or will not fit.
func (b *Builder) Advance(amount int64) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.budget.done += amount
	if b.failure == nil {
		b.failure = b.budget.check()
	}
	if b.failure != nil {
		return b.failure
	}
	b.report(b.budget.share() * readShare)
	return context.Cause(b.ctx)
}

// Reserve accounts for memory that the reader itself is about to hold, and fails if it is not there.
func (b *Builder) Reserve(bytes int64) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if held := b.budget.stored + b.budget.reserved; bytes > b.budget.limit-held {
		return tooBig(held+bytes, b.budget.limit)
	}
	b.budget.reserved += bytes
	return nil
}

func (b *Builder) report(done float64) {
	if b.options.Progress != nil {
		b.options.Progress(done)
	}
}
