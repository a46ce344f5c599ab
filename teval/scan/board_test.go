package scan

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func numberedStrides(count int) []stride {
	all := make([]stride, count)
	for i := range all {
		all[i].from = i * strideRows
	}
	return all
}

func onCores(t *testing.T, cores int) {
	runtime.GOMAXPROCS(cores)
	t.Cleanup(runtime.SetDefaultGOMAXPROCS)
}

func TestATaskThatIsHeldUpStopsNoOther(t *testing.T) {
	const count = 20
	onCores(t, 2)
	otherEnded := make(chan struct{})
	held := &task{run: func(stride) { <-otherEnded }}
	other := &task{run: func(s stride) {
		if s.from/strideRows == count-1 {
			close(otherEnded)
		}
	}}
	err := runTasks(t.Context(), []*task{held, other}, numberedStrides(count))
	if err != nil || held.done != count {
		t.Errorf("%d strides of %d: %v", held.done, count, err)
	}
}

// tasksThat returns two tasks, of which the first does something in its third stride.
func tasksThat(act func()) []*task {
	acting := &task{run: func(s stride) {
		if s.from == 2*strideRows {
			act()
		}
	}}
	return []*task{acting, {run: func(stride) {}}}
}

func TestCancellingStopsATaskAfterItsStride(t *testing.T) {
	onCores(t, 4)
	ctx, cancel := context.WithCancel(t.Context())
	tasks := tasksThat(cancel)
	err := runTasks(ctx, tasks, numberedStrides(100))
	if !errors.Is(err, context.Canceled) || tasks[0].done != 3 {
		t.Errorf("the task did %d strides: %v", tasks[0].done, err)
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	onCores(t, 4)
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.HasPrefix(cause, "broken") {
			t.Errorf("the caller got %q", cause)
		}
	}()
	_ = runTasks(t.Context(), tasksThat(func() { panic("broken") }), numberedStrides(100))
}
