package export

import (
	"tracetui/teval/analysis"
	"tracetui/ui/internal/view"
)

// subjectOf returns the instance that a report explains, or follows the path of.
func subjectOf(r *view.Report) (analysis.Instance, bool) {
	switch {
	case r.Explanation != nil:
		return r.Explanation.Subject, true
	case r.Path != nil:
		return r.Path.Subject, true
	}
	return analysis.Instance{}, false
}

// surroundings widens an instance's time, to show what led to it and what followed.
func surroundings(s *view.Session, instance analysis.Instance) (from, to int64) {
	margin := max((instance.Stop-instance.Start)/4, 1)
	return s.Span(&analysis.Window{From: instance.Start - margin, To: instance.Stop + margin})
}
