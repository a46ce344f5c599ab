package view

import (
	"context"
	"strings"

	"tracetui/teval/query"
	"tracetui/ui/internal/hints"
)

// DeltaView is the table of a pair of events that is offered ready.
func DeltaView(d hints.Delta) View {
	return View{Subject: Table, Query: query.Query{Pair: &d.Pair}}
}

// readyDeltas lists the commands that open the pairs which no table covers.
func (s *Session) readyDeltas(ctx context.Context) (lines []string) {
	for _, d := range hints.Deltas(ctx, s.Trace) {
		lines = append(lines, "  "+strings.Join(s.Command(DeltaView(d)), " "))
	}
	if lines == nil {
		return nil
	}
	return append([]string{"Ready deltas: pairs of events that no table covers"}, lines...)
}
