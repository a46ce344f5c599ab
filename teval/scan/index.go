package scan

import (
	"context"
	"sync/atomic"

	"tracetui/model"
)

// An Index is something that a scan builds once, and that is then shared. A build
// that is cancelled leaves nothing behind, and the next scan starts it afresh.
type Index[T any] struct {
	slot
	trace *model.Trace
	built atomic.Pointer[T]
}

// A slot is the part of an Index that does not depend on its type.
type slot struct {
	serial int64
	// held has room for one: whoever fills it may build the index.
	held  chan struct{}
	begin func() (c Consumer, wanted bool)
}

var serials atomic.Int64

// NewIndex takes a function that returns an empty value and the consumer that fills it. That must not use another Index.
func NewIndex[T any](trace *model.Trace, start func() (*T, Consumer)) *Index[T] {
	x := &Index[T]{trace: trace}
	x.slot = slot{serial: serials.Add(1), held: make(chan struct{}, 1)}
	x.begin = func() (Consumer, bool) {
		if x.built.Load() != nil {
			return Consumer{}, false
		}
		value, consumer := start()
		return x.publishing(value, consumer), true
	}
	return x
}

func (x *Index[T]) publishing(value *T, c Consumer) Consumer {
	finish := c.Finish
	c.Finish = func(ctx context.Context) error {
		if finish != nil {
			if err := finish(ctx); err != nil {
				return err
			}
		}
		x.built.Store(value)
		return nil
	}
	return c
}

func (x *Index[T]) joinScan(p *pending) {
	if x.built.Load() == nil {
		p.indexes = append(p.indexes, &x.slot)
	}
}

func (s *slot) lock(ctx context.Context) error {
	select {
	case s.held <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s *slot) unlock() { <-s.held }

// Get returns the index. Work that can be cancelled names it in a Run first; for
// a caller that did not, Get builds it and cannot be stopped.
func (x *Index[T]) Get() *T {
	if built := x.built.Load(); built != nil {
		return built
	}
	return x.buildNow()
}

// OnUnplannedBuild is called when Get has to build an index. The front ends' tests use it to show that theirs can all be stopped.
var OnUnplannedBuild = func() {}

func (x *Index[T]) buildNow() *T {
	OnUnplannedBuild()
	// A build fails only when it is cancelled.
	_ = Run(context.TODO(), x.trace, x)
	return x.built.Load()
}
