package scan

import (
	"context"
	"sync"

	"tracetui/internal/memory"
	"tracetui/internal/parallel"
	"tracetui/internal/progress"
)

// A task is the work of one consumer, or of one of its stages, on each stride in turn.
type task struct {
	run func(stride)
	// partner is the consumer's other stage, or nil. The task may be at most lead strides ahead of it.
	partner *task
	lead    int

	done    int // strides
	running bool
}

func (t *task) isReady() bool {
	return !t.running && (t.partner == nil || t.done < t.partner.done+t.lead)
}

// A board hands tasks to cores, a stride at a time. No core waits for
// the others at the end of a stride: while one task is held up, the rest go on.
type board struct {
	tasks   []*task
	strides []stride

	mu      sync.Mutex
	changed *sync.Cond
	done    int // strides, summed over the tasks
	closed  bool
}

// runTasks takes every task through all the strides.
func runTasks(ctx context.Context, tasks []*task, strides []stride) error {
	b := &board{tasks: tasks, strides: strides}
	b.changed = sync.NewCond(&b.mu)
	return parallel.For(ctx, min(len(tasks), parallel.Workers()), func(_, _ int) error {
		// A worker leaves when all is done, or when its task will never be.
		defer b.close()
		for t := b.take(); t != nil && ctx.Err() == nil; t = b.take() {
			memory.Pace(ctx)
			t.run(strides[t.done])
			b.giveBack(ctx, t)
		}
		return nil
	})
}

// take waits for a task that can go on. It returns nil when there will be none.
func (b *board) take() *task {
	b.mu.Lock()
	defer b.mu.Unlock()
	for !b.closed {
		next, unfinished := b.choose()
		if next != nil {
			next.running = true
			return next
		}
		if !unfinished {
			break
		}
		b.changed.Wait()
	}
	return nil
}

// choose prefers the task that is furthest behind, so that all read a stride while it is in the processor's cache.
func (b *board) choose() (next *task, unfinished bool) {
	for _, t := range b.tasks {
		if t.done == len(b.strides) {
			continue
		}
		unfinished = true
		if t.isReady() && (next == nil || t.done < next.done) {
			next = t
		}
	}
	return next, unfinished
}

func (b *board) giveBack(ctx context.Context, t *task) {
	b.mu.Lock()
	defer b.mu.Unlock()
	t.running = false
	t.done++
	b.done++
	progress.Report(ctx, b.done, len(b.tasks)*len(b.strides))
	b.changed.Broadcast()
}

func (b *board) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	b.changed.Broadcast()
}
