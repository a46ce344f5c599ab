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
		if s.number() == count-1 {
			close(otherEnded)
		}
	}}
	err := runTasks(t.Context(), []*task{held, other}, numberedStrides(count))
	if err != nil || held.done != count {
		t.Errorf("%d strides of %d: %v", held.done, count, err)
	}
}

// stagesThat returns two stages. The first soon has to wait for the second, which does something in its third stride.
func stagesThat(act func()) []*task {
	second := &task{run: func(s stride) {
		if s.number() == 2 {
			act()
		}
	}}
	first := &task{run: func(stride) {}, partner: second, lead: batches}
	second.partner = first
	return []*task{second, first}
}

func TestCancellingWakesTheCoresThatWait(t *testing.T) {
	onCores(t, 4)
	ctx, cancel := context.WithCancel(t.Context())
	tasks := stagesThat(cancel)
	err := runTasks(ctx, tasks, numberedStrides(100))
	if !errors.Is(err, context.Canceled) || tasks[0].done != 3 || tasks[1].done > 3+batches {
		t.Errorf("the stages did %d and %d strides: %v", tasks[1].done, tasks[0].done, err)
	}
}

func TestAPanicReachesTheCallerThoughACoreWaits(t *testing.T) {
	onCores(t, 4)
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.HasPrefix(cause, "broken") {
			t.Errorf("the caller got %q", cause)
		}
	}()
	_ = runTasks(t.Context(), stagesThat(func() { panic("broken") }), numberedStrides(100))
}
