package tui

import (
	"context"
	"testing"

	"tracetui/internal/memory"
	"tracetui/ui/internal/view"
)

func TestAViewThatDoesNotFitIsDeclined(t *testing.T) {
	d := shop(t).keys("enter")
	before := d.text()
	d.top().(*statsScreen).compute(func(context.Context) (*view.Report, error) {
		panic(&memory.Shortage{Needed: 300 << 20, Available: 200 << 20})
	}, nil)
	d.settle()
	d.sees("not enough memory", "at least 300 MiB").keys("esc")
	if d.text() != before {
		t.Errorf("the screen went from\n%s\nto\n%s", before, d.text())
	}
	d.keys("enter").sees("start_ts")
}
