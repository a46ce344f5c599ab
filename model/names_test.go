package model_test

import (
	"testing"

	"tracetui/model"
	"tracetui/teval/tracetest"
)

func TestNameIDsTellTheSameNamesApartAsEventsDo(t *testing.T) {
	// The empty name, which prctl allows, leaves the thread's Name as it was.
	trace := tracetest.Parse(t, `
		1 0 1 switch S 2 prev_comm=old
		2 0 2 switch S 1 prev_comm=old next_comm=old
		3 0 1 switch S 2 prev_comm=new next_comm=old
		4 0 1 switch S 2 prev_comm= next_comm=old
		5 0 1 switch S 2 prev_comm=new next_comm=old`)
	for x := range trace.Events() {
		for y := range trace.Events() {
			id := func(e model.Event) int64 { return trace.NameID(e.Thread(), e.Row()) }
			name := func(e model.Event) string {
				text, _ := e.Type().Field("prev_comm").Text(e)
				return e.Comm() + "/" + text
			}
			if (id(x) == id(y)) != (name(x) == name(y)) {
				t.Errorf("%s has the id %d, and %s has %d", name(x), id(x), name(y), id(y))
			}
		}
	}
}

func TestAReusedPIDIsNamedAgainThoughItsNameIsTheSame(t *testing.T) {
	trace := tracetest.Parse(t, "1 0 7 switch X 1; 2 0 1 sched_process_fork child_pid=7; 3 0 7 switch X 1")
	first, second := trace.Event(0), trace.Event(2)
	equal(t, "one thread", first.Thread() == second.Thread(), false)
	equal(t, "names", first.Comm()+" "+second.Comm(), "t7 t7")
}
