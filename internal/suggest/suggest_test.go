package suggest

import (
	"strings"
	"testing"
)

func TestUnknown(t *testing.T) {
	events := []string{"sched_switch", "sched_waking", "print"}
	for _, c := range []struct {
		name  string
		known []string
		want  string
	}{
		{"sched_swtich", events, "did you mean sched_switch?"},
		{"PRINT", events, "did you mean print?"},
		{"waking", events, "did you mean sched_waking?"},
		{"block", events, "choose from sched_switch, sched_waking, print"},
		{"block", nil, "there are none"},
		{"xyz", strings.Fields("a b c d e f g h i j k l m"), "choose from a, b, c, d, e, f, g, h, i, j, k, l, ..."},
	} {
		if got, want := Unknown("event", c.name, c.known).Error(), `unknown event "`+c.name+`": `+c.want; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
