package tui

import (
	"slices"
	"testing"

	"tracetui/ui/internal/view"
)

// inFlight presses keys, and leaves the job that the last one starts undelivered, as if it were slow.
func (d *driver) inFlight(presses ...string) *driver {
	d.t.Helper()
	last := len(presses) - 1
	d.keys(presses[:last]...).Update(keyOf(presses[last]))
	work := d.top().state().job
	if !work.running() {
		d.t.Fatalf("%q started no job:\n%s", presses, d.text())
	}
	work.started = work.started.Add(-patience)
	return d
}

// drain hands the app what its jobs have posted, wanted or not.
func (d *driver) drain() {
	for d.settle(); len(d.inbox) > 0; d.settle() {
		d.Update(delivery(<-d.inbox))
	}
}

func TestCancelledWorkLeavesTheScreenAsItWas(t *testing.T) {
	session := shop(t).session
	const longFilter = "duration > 1ms"
	for name, c := range map[string]struct{ before, work []string }{
		"opening a table":      {nil, []string{"enter"}},
		"a table's filter":     {[]string{"enter"}, []string{"f", longFilter, "enter"}},
		"a second filter":      {[]string{"enter", "f", "pid > 1", "enter"}, []string{"f", "ctrl+u", longFilter, "enter"}},
		"grouping":             {[]string{"enter", "j"}, []string{"b", "cpu", "space", "enter"}},
		"sorting":              {[]string{"enter"}, []string{">"}},
		"finding":              {[]string{"e"}, []string{"/", "hog", "enter"}},
		"a filter on events":   {[]string{"e"}, []string{"f", "cpu == 1", "enter"}},
		"instances":            {[]string{"enter", "enter"}, []string{"f", longFilter, "enter"}},
		"a histogram's scale":  {[]string{"enter", "H"}, []string{"s"}},
		"a histogram's filter": {[]string{"enter", "H"}, []string{"f", longFilter, "enter"}},
		"a heat map's filter":  {[]string{"enter", "H", "H"}, []string{"f", longFilter, "enter"}},
		"a flame graph":        {[]string{":", "spans", "enter", "F"}, []string{"r"}},
		"the next worst":       {[]string{"enter", "x"}, []string{"n"}},
		"a timeline":           {[]string{"enter"}, []string{"m"}},
		"a waker":              {[]string{"enter", "m"}, []string{"w"}},
		"a new delta":          {nil, []string{"d", "waking", "enter", "enter"}},
	} {
		t.Run(name, func(t *testing.T) {
			d := startOn(t, session, view.View{}, 100, 30).keys("tab").keys(c.before...)
			before, line := d.text(), session.Command(d.top().view())
			d.inFlight(c.work...).sees("esc cancel")
			work := d.top().state().job
			d.Update(keyOf("esc"))
			d.sees("cancelled").drain()
			d.message = message{}
			if work.running() || d.text() != before || !slices.Equal(session.Command(d.top().view()), line) {
				t.Errorf("the screen went from\n%s\nto\n%s", before, d.text())
			}
		})
	}
}

func TestEscStopsTheSurvey(t *testing.T) {
	d := shop(t)
	d.top().load()
	for !d.top().state().background.running() {
		d.Update(delivery(<-d.inbox))
	}
	d.Update(keyOf("esc"))
	d.drain()
	d.resize(100, 50)
	d.sees("stopped").lacks("waited 12.0 ms").keys("r").sees("waited 12.0 ms")
}

func TestTheStackOfScreensIsBounded(t *testing.T) {
	d := shop(t)
	for range 2 * mostScreens {
		d.keys("!")
	}
	d.sees("… › health › health")
	for range mostScreens - 1 {
		d.keys("esc")
	}
	d.sees("woken until on a CPU")
}
