package export

import (
	"context"
	"io"

	"tracetui/ui/internal/view"
)

// renderWindow computes nothing, as a trace.dat holds all the events of the window whatever the view.
func renderWindow(s *view.Session, _ context.Context, v view.View) (*view.Report, error) {
	return &view.Report{Session: s, View: v}, nil
}

func writeDat(ctx context.Context, w io.Writer, r *view.Report, _ Options) error {
	window := r.View.Query.Bounds()
	return r.Session.Trace.WriteWindow(ctx, w, window.From, window.To)
}
