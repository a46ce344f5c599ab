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
		for t := b.take(nil); t != nil && ctx.Err() == nil; t = b.take(t) {
			memory.Pace(ctx)
			t.run(strides[t.done])
			b.giveBack(ctx, t)
		}
		return nil
	})
}

// take waits for a task that can go on, given the one that the worker last had. It returns nil when there will be none.
func (b *board) take(last *task) *task {
	b.mu.Lock()
	defer b.mu.Unlock()
	for !b.closed && b.done < b.total() {
		if next := b.choose(last); next != nil {
			next.running = true
			return next
		}
		b.changed.Wait()
	}
	return nil
}

func (b *board) total() int { return len(b.tasks) * len(b.strides) }

// mostAhead is how many strides a core stays with a consumer beyond the slowest. Moving
// its state is slow between cores that share no cache, but all should read the same pages.
const mostAhead = 16

func (b *board) choose(last *task) *task {
	var slowest *task
	for _, t := range b.tasks {
		if b.isReady(t) && (slowest == nil || t.done < slowest.done) {
			slowest = t
		}
	}
	if slowest == nil || last == nil {
		return slowest
	}
	for _, own := range [...]*task{last.partner, last} {
		if own != nil && b.isReady(own) && own.done <= slowest.done+mostAhead {
			return own
		}
	}
	return slowest
}

func (b *board) isReady(t *task) bool {
	if t.running || t.done == len(b.strides) {
		return false
	}
	return t.partner == nil || t.done < t.partner.done+t.lead
}

func (b *board) giveBack(ctx context.Context, t *task) {
	b.mu.Lock()
	defer b.mu.Unlock()
	t.running = false
	t.done++
	b.done++
	progress.Report(ctx, b.done, b.total())
	b.changed.Broadcast()
}

func (b *board) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	b.changed.Broadcast()
}
