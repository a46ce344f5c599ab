// Package parallel spreads numbered jobs over the machine's cores.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"tracetui/internal/memory"
)

// Workers is the most goroutines that For uses.
func Workers() int { return runtime.GOMAXPROCS(0) }

// For runs job for each i in [0, n), handing the numbers out in order, and
// returns the first error. Jobs that are given the same worker, a number below
// Workers, never overlap, so it can index scratch memory.
//
// A job's panic is raised again in the caller, which may have a terminal to restore.
func For(ctx context.Context, n int, job func(worker, i int) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var (
		next    atomic.Int64
		crash   atomic.Pointer[string]
		short   atomic.Pointer[error]
		workers sync.WaitGroup
	)
	for worker := range min(n, Workers()) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					report := fmt.Sprintf("%v\n%s", cause, debug.Stack())
					crash.Store(&report)
					stop(nil)
				}
			}()
			defer memory.Catch(func(shortage error) {
				short.Store(&shortage)
				stop(shortage)
			})
			for i := int(next.Add(1) - 1); i < n && ctx.Err() == nil; i = int(next.Add(1) - 1) {
				if err := job(worker, i); err != nil {
					stop(err)
				}
			}
		})
	}
	workers.Wait()
	if report := crash.Load(); report != nil {
		panic(*report)
	}
	// Some callers expect no error but their own context's, and would go on with half of the work done.
	if shortage := short.Load(); shortage != nil {
		panic(*shortage)
	}
	return context.Cause(ctx)
}

// Ranges cuts [0, n) into pieces of the given size and runs job on each, as For does.
func Ranges(ctx context.Context, n, size int, job func(piece, from, to int)) error {
	return For(ctx, Pieces(n, size), func(_, piece int) error {
		job(piece, piece*size, min(n, (piece+1)*size))
		return nil
	})
}

// Pieces is the number of pieces that Ranges makes.
func Pieces(n, size int) int { return (n + size - 1) / size }
