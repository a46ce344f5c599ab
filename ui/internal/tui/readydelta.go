package tui

import (
	"strings"

	"tracetui/internal/units"
	"tracetui/ui/internal/hints"
	"tracetui/ui/internal/tui/canvas"
	"tracetui/ui/internal/tui/keys"
	"tracetui/ui/internal/tui/widget"
	"tracetui/ui/internal/view"
)

// deltaName writes the words that the two events share once: "ext4_sync_file_enter → exit".
func deltaName(d hints.Delta) string {
	stem := d.Pair.Start[:strings.LastIndexByte(d.Pair.Start, '_')+1]
	if strings.HasPrefix(d.Pair.Stop, d.Pair.Start) {
		stem = ""
	}
	return d.Pair.Start + " → " + strings.TrimPrefix(d.Pair.Stop, stem)
}

func drawReadyDelta(r canvas.Region, d hints.Delta) {
	x := r.Put(widget.Margin, 0, deltaName(d), canvas.Accent)
	r.Put(x+widget.Gutter, 0, units.Plural(d.Count, "start")+", paired by "+strings.Join(d.Pair.Keys, ", "), canvas.Dim)
}

func (a *app) readyDeltaCommands(d hints.Delta) []keys.Command {
	return []keys.Command{
		keys.Drill.Do("open", func() { a.open(view.DeltaView(d)) }),
		keys.BuildDelta.Do("edit delta", func() { a.push(newDeltaScreen(d.Pair)) }),
	}
}
