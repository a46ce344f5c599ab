package scan

import (
	"context"
	"sync"

	"tracetui/internal/memory"
	"tracetui/internal/parallel"
	"tracetui/internal/progress"
)

// A task is the work of one consumer on each stride in turn.
type task struct {
	run     func(stride)
	done    int // strides
	running bool
}

// A board hands tasks to cores, a stride at a time. No core waits for
// the others at the end of a stride: while one task is held up, the rest go on.
type board struct {
	tasks   []*task
	strides []stride

	mu   sync.Mutex
	done int // strides, summed over the tasks
}

// runTasks takes every task through all the strides.
func runTasks(ctx context.Context, tasks []*task, strides []stride) error {
	b := &board{tasks: tasks, strides: strides}
	return parallel.For(ctx, min(len(tasks), parallel.Workers()), func(_, _ int) error {
		for t := b.take(); t != nil && ctx.Err() == nil; t = b.take() {
			memory.Pace(ctx)
			t.run(strides[t.done])
			b.giveBack(ctx, t)
		}
		return nil
	})
}

// take returns the task that is furthest behind, so that all read the same pages. It returns nil once each that is left has a core.
func (b *board) take() (slowest *task) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, t := range b.tasks {
		if !t.running && t.done < len(b.strides) && (slowest == nil || t.done < slowest.done) {
			slowest = t
		}
	}
	if slowest != nil {
		slowest.running = true
	}
	return slowest
}

func (b *board) giveBack(ctx context.Context, t *task) {
	b.mu.Lock()
	defer b.mu.Unlock()
	t.running = false
	t.done++
	b.done++
	progress.Report(ctx, b.done, len(b.tasks)*len(b.strides))
}
