package model_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/teval/tracetest"
)

func equal[V comparable](t *testing.T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// each joins what a function says of every event.
func each(trace *model.Trace, say func(model.Event) string) string {
	var words []string
	for e := range trace.Events() {
		words = append(words, say(e))
	}
	return strings.Join(words, " ")
}

// lives letters the events' threads in the order they appear.
func lives(trace *model.Trace) string {
	var seen []model.Thread
	return each(trace, func(e model.Event) string {
		if !slices.Contains(seen, e.Thread()) {
			seen = append(seen, e.Thread())
		}
		return string(rune('a' + slices.Index(seen, e.Thread())))
	})
}

func TestThreads(t *testing.T) {
	const fork = "0 0 1 task_newtask pid=7; 0 0 1 sched_process_fork child_pid=7;"
	for name, c := range map[string]struct{ script, want string }{
		"idle is per CPU":            {"0 0 0 e; 1 1 0 e; 2 0 0 e", "a b a"},
		"a thread outlasts its CPU":  {"0 0 5 e; 1 1 5 e", "a a"},
		"a pid beyond Linux's limit": {"0 0 2147483647 e; 1 0 5 e; 2 0 2147483647 e", "a b a"},
		"a fork reuses a pid":        {"0 0 7 e;" + fork + "0 0 7 e;" + fork + "0 0 7 e", "a b b c b b d"},
		"one fork is told twice":     {"0 0 1 task_newtask pid=7; 0 0 7 e; 0 0 1 sched_process_fork child_pid=7; 0 0 7 e", "a b a b"},
	} {
		equal(t, name, lives(tracetest.Parse(t, c.script)), c.want)
	}
}

func TestNames(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"the first holds from the start": {"0 0 1 e; 1 0 1 switch S 0; 2 0 0 e; 3 0 9 e; 4 0 -1 e", "t1 t1 <idle> <...> "},
		"a rename":                       {"0 0 1 e; 1 0 1 task_rename pid=1 oldcomm=sh newcomm=ls; 2 0 1 e", "sh ls ls"},
		"a rename with no pid":           {"0 0 1 e; 1 0 1 task_rename oldcomm=sh newcomm=ls", "sh ls"},
		"an exec":                        {"0 0 1 waking 1; 1 0 1 sched_process_exec filename=/bin/a-very-long-program pid=1", "t1 a-very-long-pro"},
		"a reused pid":                   {"0 0 7 switch X 1; 1 0 1 task_newtask pid=7 comm=new; 2 0 7 e", "t7 t1 new"},
	} {
		equal(t, name, each(tracetest.Parse(t, c.script), model.Event.Comm), c.want)
	}
}

func TestProcesses(t *testing.T) {
	trace := tracetest.Parse(t, "0 0 1 task_newtask pid=2 clone_flags=0; 1 0 2 task_newtask pid=3 clone_flags=0x10000; 2 0 3 e; 3 0 5 print buf=B|4|x")
	equal(t, "tgids", each(trace, func(e model.Event) string { return fmt.Sprint(trace.TGID(e.Thread())) }), "0 false 2 true 2 true 4 true")
}

func TestFilter(t *testing.T) {
	trace := tracetest.Parse(t, "10 0 1 waking 2; 20 1 2 net:Send<Packet size=5 cpu=9; 30 1 2 net:Packet size=7; 40 0 1 switch S 2")
	for expression, want := range map[string]string{
		`pid == 2`:                      "[0 1 2]",
		`common_pid == 2`:               "[1 2]",
		`comm == "t1"`:                  "[3]",
		`cpu == 1`:                      "[1 2]",
		`field.cpu == 9`:                "[1]",
		`size != 5`:                     "[2]",
		`size == ""`:                    "[0 3]",
		`ts >= +20ns`:                   "[2 3]",
		`event == "sched:sched_switch"`: "[3]",
		`event == "Packet"`:             "[1 2]",
		`event != "Packet"`:             "[0 3]",
		`event ~ "net*"`:                "[]",
		`event ~ "net:*"`:               "[1 2]",
		`system == "sched"`:             "[0 3]",
		`info ~ "size=5 cpu=*"`:         "[1]",
		`prev_pid < next_pid`:           "[3]",
	} {
		test, err := trace.Filter(expression)
		if err != nil {
			t.Fatalf("%s: %v", expression, err)
		}
		rows, err := trace.Select(context.Background(), test, 0, trace.Len())
		equal(t, expression, fmt.Sprint(rows, err), want+" <nil>")
	}
	_, err := trace.Filter("siz > 1", trace.Lookup("Packet")...)
	equal(t, "a misspelt field", fmt.Sprint(err), `unknown field "siz": did you mean size? (column 1)`)
	_, err = trace.Filter("size > 1", trace.Lookup("sched_switch")...)
	equal(t, "another type's field is an error", err != nil, true)
}

func TestGaps(t *testing.T) {
	trace := tracetest.Parse(t, "0 0 1 e; 5 1 2 e; 5 0 lost; 5 0 1 e; 9 1 lost")
	equal(t, "gaps", fmt.Sprint(trace.Gaps()), fmt.Sprint([]model.Gap{{Row: 2, Time: 5, CPU: 0}, {Row: 3, Time: 9, CPU: 1}}))
	equal(t, "warnings", strings.Join(trace.Warnings(), "\n"), "events were lost in 2 gaps; nothing is paired across a gap")
}

func TestEventsOfCrossesPages(t *testing.T) {
	trace := tracetest.Parse(t, strings.Repeat("0 0 1 a; 0 0 1 b; 0 0 1 b;", store.PageRows))
	const from, to = store.PageRows - 4, 2*store.PageRows + 2
	next := from
	for e := range trace.EventsOf(trace.Lookup("a"), from, to) {
		equal(t, "row", e.Row(), next)
		next += 3
	}
	equal(t, "the row after the last", next, to+2)
}

func TestAStackRecordDescribesTheEventBeforeItInItsContext(t *testing.T) {
	b := store.NewBuilder(context.Background(), store.Options{})
	flags := []store.Field{{Name: "common_flags", Kind: store.Uint, Size: 1}}
	event, _ := b.AddType(&store.Type{Name: "e", Fields: flags})
	stack, _ := b.AddType(&store.Type{Name: "stack", Fields: flags, Trails: true, Stack: func(dst []store.Frame, payload []byte) []store.Frame {
		for _, letter := range payload[1:] {
			dst = append(dst, store.Frame{Symbol: string(letter)})
		}
		return dst
	}})
	cpu, _ := b.Stream("", 0)
	w := b.NewWriter()
	// An interrupt comes between a thread's event and its kernel and user stacks. The last stack follows a loss.
	for ts, payload := range []string{"\x00", "\x08", "\x08i", "\x00lk", "\x00u", "\x00", "\x00x"} {
		w.Add(int64(ts), cpu, map[bool]store.TypeID{true: event, false: stack}[len(payload) == 1], 1, []byte(payload))
	}
	b.AddGap(store.Gap{Stream: cpu, Time: 6})
	s, err := b.Finish()
	if err != nil {
		t.Fatal(err)
	}
	trace, err := model.New(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	folded, err := trace.Attribute("stack")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "stacks", each(trace, func(e model.Event) string {
		text, _ := folded.Text(e)
		return "[" + text + "]"
	}), "[u;k;l] [i] [i] [k;l] [u] [] [x]")
}

func TestStacksFormOneTree(t *testing.T) {
	trace := tracetest.Parse(t, "1 0 7 tick")
	main, run := model.Frame{Symbol: "main"}, model.Frame{Symbol: "run", Object: "app"}
	outer := trace.Callee(model.NoStack, main)
	inner := trace.Callee(outer, run)
	if again := trace.Callee(outer, run); again != inner || trace.Callee(model.NoStack, run) == inner {
		t.Errorf("run under main is stack %d, and then %d; run alone must be another", inner, again)
	}
	if frame, caller := trace.Innermost(inner); frame != run || caller != outer {
		t.Errorf("Innermost = %v, %d", frame, caller)
	}
	if frames := trace.Frames(inner); !slices.Equal(frames, []model.Frame{run, main}) {
		t.Errorf("Frames = %v", frames)
	}
}

func TestARepeatedRecordNamesAThreadAgain(t *testing.T) {
	// The third event is the first one again, and so is the fifth, but about the pid's next life.
	trace := tracetest.Parse(t, `1 0 7 waking 8 comm=old; 2 0 7 waking 8 comm=new; 3 0 7 waking 8 comm=old
		4 0 7 sched_process_fork child_pid=8; 5 0 7 waking 8 comm=old`)
	first, second := trace.ThreadAt(8, trace.Event(0)), trace.ThreadAt(8, trace.Event(4))
	if !slices.Equal(trace.Names(first), []string{"old", "new", "old"}) || first == second || !slices.Equal(trace.Names(second), []string{"old"}) {
		t.Errorf("thread %d is %q, and thread %d is %q", first, trace.Names(first), second, trace.Names(second))
	}
}

func TestIndexingCanBeCancelled(t *testing.T) {
	s, err := store.NewBuilder(t.Context(), store.Options{}).Finish()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := model.New(ctx, s); err != context.Canceled {
		t.Errorf("got %v", err)
	}
}
