package tables_test

import (
	"fmt"
	"strings"
	"testing"

	"tracetui/teval/calls"
)

// inMilliseconds scales the times of a script.
func inMilliseconds(script string) string {
	var scaled []string
	for line := range strings.SplitSeq(script, ";") {
		ts, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		scaled = append(scaled, ts+"000000 "+rest)
	}
	return strings.Join(scaled, ";")
}

func TestFrames(t *testing.T) {
	const frames = `10 0 7 print buf=B|7|Choreographer#doFrame; 12 1 8 print buf=B|7|DrawFrame; 13 0 7 print buf=E; 18 1 8 print buf=E;
		20 0 7 print buf=B|7|Choreographer#doFrame; 21 2 9 print buf=B|9|DrawFrame; 22 0 7 print buf=E; 23 2 9 print buf=E;
		30 0 7 print buf=B|7|Choreographer#doFrame#2; 32 1 8 print buf=B|7|DrawFrames#2; 33 0 7 print buf=E; 44 1 8 print buf=E;
		50 0 7 print buf=B|7|Choreographer#doFrame; 90 0 7 print buf=hello`
	vsyncs := ""
	for i := 1; i < 9; i++ {
		vsyncs += fmt.Sprintf("; %d 3 5 print buf=C|5|VSYNC-app|%d", 10*i, i%2)
	}
	for script, want := range map[string]string{
		frames + vsyncs: "7 10000000 1 50-open; 8 10000000 0 10-18; 8 10000000 1 30-44",
		frames:          "7 16666667 1 50-open; 8 16666667 0 10-18; 8 16666667 0 30-44",
	} {
		if got := workIn(t, inMilliseconds(script), "frames", "pid", "deadline", "late"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFamilyOfASpan(t *testing.T) {
	for name, want := range map[string]string{
		"doFrame 12345": "doFrame", "doFrame -1": "doFrame", "job#7": "job", "sha256": "sha256", "42": "42", "- 1": "- 1", "wait ": "wait ", "": "",
	} {
		if got := calls.Family(name); got != want {
			t.Errorf("the family of %q is %q, want %q", name, got, want)
		}
	}
}

func TestProcesses(t *testing.T) {
	// 8 runs a program, 9 is a subshell, 10 a thread, 11 lives on, and 6 was there before.
	script := inMilliseconds(`1 0 7 sched_process_fork child_pid=8; 2 0 7 sched_process_fork child_pid=9;
		3 0 7 sched_process_fork child_pid=10; 4 0 7 sched_process_fork child_pid=11; 5 0 7 switch S 8;
		6 0 8 sched_process_exec pid=8 old_pid=8; 7 0 8 sched_process_exit pid=8; 8 0 8 switch Z 9 prev_comm=gzip;
		9 0 9 switch Z 10; 10 0 10 sched_process_exit pid=10; 11 0 10 switch X 11;
		12 0 11 sched_process_exec pid=11 old_pid=11; 13 0 11 switch S 6 prev_comm=sleep; 14 0 6 switch Z 7`)
	want := "gzip t7 1-7; sleep t7 4-open; t6 open-14; t9 t7 2-9"
	if got := workIn(t, script, "processes", "comm", "parent"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
