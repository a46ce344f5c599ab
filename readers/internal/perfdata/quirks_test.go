package perfdata

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracetui/internal/corpus"
	"tracetui/model"
	"tracetui/readers/internal/readtest"
)

// Some kernels from 4.14 to 4.19 wrote each state one bit too high, and R as 1.
func TestShiftedStatesAreRepaired(t *testing.T) {
	letters := func(trace *model.Trace) (states []string) {
		for e := range trace.EventsOf(trace.Lookup("sched_switch"), 0, trace.Len()) {
			state, _ := e.Type().Field("prev_state").Text(e)
			states = append(states, state)
		}
		return states
	}
	data := corpus.Read(t, corpus.Shipped("sched.data"))
	sound := readtest.MustLoad(t, Read, data)
	var changes []string
	for e := range sound.EventsOf(sound.Lookup("sched_switch"), 0, sound.Len()) {
		pid, _ := e.Type().Field("prev_pid").Int(e)
		prio, _ := e.Type().Field("prev_prio").Int(e)
		state, _ := e.Type().Field("prev_state").Int(e)
		for _, written := range []int64{state, min(max(state<<1, 1), 0x100)} {
			fields := binary.LittleEndian.AppendUint64(nil, uint64(pid)|uint64(prio)<<32)
			changes = append(changes, string(binary.LittleEndian.AppendUint64(fields, uint64(written))))
		}
	}
	faulty := readtest.MustLoad(t, Read, []byte(strings.NewReplacer(changes...).Replace(string(data))))

	want := letters(sound)
	for i := slices.Index(want, "I"); i >= 0; i = slices.Index(want, "I") {
		want[i] = "R+"
	}
	if diff := cmp.Diff(want, letters(faulty)); diff != "" {
		t.Errorf("states (-want +got):\n%s", diff)
	}
	if !slices.ContainsFunc(faulty.Warnings(), func(w string) bool { return strings.Contains(w, "shown as R+") }) {
		t.Errorf("the warnings are %q", faulty.Warnings())
	}
}
