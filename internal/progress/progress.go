// Package progress lets slow work say how far it is to whoever gave it its context.
package progress

import (
	"context"
	"math"
	"sync/atomic"
)

// A Meter holds the latest report. Its zero value is ready.
type Meter struct {
	bits atomic.Uint64
	// Piped counts the bytes read from a pipe, of which no share can be told.
	Piped atomic.Int64
}

// Done returns the share that is done, from 0 to 1.
func (m *Meter) Done() float64 { return math.Float64frombits(m.bits.Load()) }

type meterKey struct{}

// With returns a context whose work reports to m.
func With(ctx context.Context, m *Meter) context.Context {
	return context.WithValue(ctx, meterKey{}, m)
}

// Report tells the context's Meter, if it has one, that done out of total is finished.
func Report(ctx context.Context, done, total int) {
	if m, ok := ctx.Value(meterKey{}).(*Meter); ok && total > 0 {
		m.bits.Store(math.Float64bits(float64(done) / float64(total)))
	}
}

// CountPiped tells the context's Meter, if it has one, of more bytes from a pipe.
func CountPiped(ctx context.Context, bytes int) {
	if m, ok := ctx.Value(meterKey{}).(*Meter); ok {
		m.Piped.Add(int64(bytes))
	}
}
