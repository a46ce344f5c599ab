// Package lazy builds an index when it is first needed.
package lazy

import (
	"sync"
	"sync/atomic"
)

// A Value is sync.OnceValue for hot paths: once built, Get is an inlined load and not a call through a closure.
type Value[T any] struct {
	built atomic.Pointer[T]
	once  func() *T
}

// New returns a Value that build makes.
func New[T any](build func() *T) *Value[T] { return &Value[T]{once: sync.OnceValue(build)} }

// Get waits for the value if it is being built.
func (v *Value[T]) Get() *T {
	if built := v.built.Load(); built != nil {
		return built
	}
	return v.build()
}

func (v *Value[T]) build() *T {
	v.built.Store(v.once())
	return v.built.Load()
}
