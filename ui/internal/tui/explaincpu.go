package tui

import (
	"fmt"
	"strconv"
	"strings"

	"tracetui/model"
	"tracetui/teval/query"
	"tracetui/ui/internal/tui/widget"
)

// askCPU explains what had a CPU in the time window, and who was behind it.
func (a *app) askCPU() {
	last := a.session.Info.CPUs - 1
	a.ask(&widget.Prompt{Label: "explain CPU", Help: fmt.Sprintf("a number from 0 to %d", last), Accept: func(text string) error {
		cpu, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || cpu < 0 || cpu > last {
			return fmt.Errorf("the CPUs are 0 to %d", last)
		}
		from, to := a.session.Bounds(a.window)
		a.explainInstance(query.Query{}, intervalOf(model.NoThread, cpu, from, to))
		return nil
	}})
}
