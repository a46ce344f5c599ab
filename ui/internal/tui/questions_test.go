package tui

import (
	"slices"
	"strings"
	"testing"
)

func TestATableOverTime(t *testing.T) {
	d := audio(t).keys(",", "f", "start_ts > 59.7", "enter", "T").sees("by bucket(start_ts, ", "count in each", "p99 in each", "12.0 ms │")
	// The first bucket is empty, and leads nowhere.
	depth := len(d.screens)
	if d.keys("enter", "m", "x", "H"); len(d.screens) != depth {
		t.Errorf("an empty bucket opened a screen:\n%s", d.text())
	}
	d.keys(slices.Repeat([]string{"j"}, 15)...).sees("▸ 59.920000000").keys("enter").sees("59.932261787")
	d.keys("esc", "T").sees("by comm, pid")
}

func TestPromptsTakeExpressions(t *testing.T) {
	d := shop(t).keys("enter", "R", "cou", "tab", " > 1ms").sees("the units do not fit")
	d.keys("ctrl+u", "count == 291", "enter").sees("having count == 291", "audio").lacks("hog")
	d.keys("V", "stop_ts-sta", "tab").sees("stop_ts-start").keys("ctrl+u", "duration * 2", "enter").sees("23.9 ms")
	d.keys("R", "ctrl+u", "enter", "B", "ctrl+u", "comm, pdi").sees("pid").keys("ctrl+u", "duration / 3ms > 3.9", "enter")
	d.keys("W", "wakeup", "enter", `comm == "audio"`, "enter").sees("within wakeup")
	if got, want := strings.Join(d.session.Arguments(d.top().view())[2:], " "), `wakeup --value duration * 2 --by duration / 3ms > 3.9 --within wakeup --within-if comm == "audio"`; got != want {
		t.Errorf("the command is %s", got)
	}
	d.row("23.9 ms").keys("enter").sees("59.932261787")
}
