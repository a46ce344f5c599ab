package lanes

import (
	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/ui/internal/view"
)

// boostsOf names each of a thread's boosts for its priority and its donor.
func boostsOf(session *view.Session, thread model.Thread) (stretches []kernel.Stretch) {
	for _, b := range session.Schedule.Boosts(thread) {
		name := kernel.Policy(b.Priority)
		if b.By != model.NoThread {
			name += " from " + session.Trace.Name(b.By, b.Row)
		}
		stretches = append(stretches, kernel.Stretch{
			Start: b.Start, Stop: b.Stop, State: kernel.Running, Thread: thread, CPU: -1, Name: name, StartRow: b.Row, StopRow: -1,
		})
	}
	return stretches
}
