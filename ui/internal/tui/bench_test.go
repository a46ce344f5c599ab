package tui

import (
	"cmp"
	"os"
	"strings"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/ui/internal/view"
)

// BenchmarkKey measures from a key to its frame, with any job that the key
// starts, at 200×50 on the trace that $TRACETUI_BENCH names.
func BenchmarkKey(b *testing.B) {
	source := view.Source{Path: cmp.Or(os.Getenv("TRACETUI_BENCH"), corpus.Shipped("shop.dat"))}
	d := start(b, source, view.View{}, 200, 50)
	table := func(name string, keys ...string) []string { return append([]string{":", name, "enter"}, keys...) }
	for _, c := range []struct {
		name          string
		setUp, rounds []string // a round is keys between bars
	}{
		{"overview", nil, []string{"j", "k"}},
		{"table/move", table("wakeup"), []string{"j", "pgdown", "k", "pgup"}},
		{"table/sort", table("wakeup"), []string{">"}},
		{"table/keys", table("wakeup"), []string{"b|cpu|space|enter"}},
		{"table/filter", table("wakeup"), []string{"f|ctrl+u|duration > 20us|enter", "f|ctrl+u|comm ~ \"s*\"|enter"}},
		{"syscalls/keys", table("syscalls"), []string{"b|comm|space|enter"}},
		{"syscalls/filter", table("syscalls"), []string{"f|ctrl+u|duration > 20us|enter", "f|ctrl+u|stop.ret > 1|enter"}},
		{"cputime/keys", table("cputime"), []string{"b|cpu|space|enter"}},
		{"counts/keys", table("counts"), []string{"b|comm|space|enter"}},
		{"instances/move", table("syscalls", "enter"), []string{"pgdown"}},
		{"instances/sort", table("syscalls", "enter"), []string{"r"}},
		{"histogram", table("wakeup", "H"), []string{"j", "k"}},
		{"heatmap", table("wakeup", "H", "H"), []string{"l", "h"}},
		{"explain", table("wakeup", "x"), []string{"j", "k"}},
		{"timeline/move", []string{"t"}, []string{"l", "h"}},
		{"timeline/zoom", []string{"t"}, []string{"+", "+", "+", "+", "+", "+", "+", "+", "+", "+", "0"}},
		{"events/move", []string{"e"}, []string{"pgdown"}},
		{"events/find", []string{"e"}, []string{"/|nowhere|enter"}},
		{"events/filter", []string{"e"}, []string{"f|ctrl+u|prev_state == \"D\"|enter", "f|ctrl+u|comm ~ \"k*\"|enter"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for len(d.screens) > 1 {
				d.pop()
			}
			d.keys(c.setUp...)
			for i := 0; b.Loop(); i++ {
				for _, key := range strings.Split(c.rounds[i%len(c.rounds)], "|") {
					d.Update(keyOf(key))
				}
				if state := d.top().state(); state.job.running() {
					d.settle()
				}
				d.View()
			}
		})
	}
}
