package export

import (
	"context"
	"io"
	"slices"

	"tracetui/model"
	"tracetui/teval/query"
	"tracetui/ui/internal/export/chrome"
	"tracetui/ui/internal/view"
)

// renderForTimeline computes a table, whose instances pick the threads and the time. Other views give only their window.
func renderForTimeline(s *view.Session, ctx context.Context, v view.View) (*view.Report, error) {
	r := &view.Report{Session: s, View: v, Clock: s.Clock}
	var err error
	switch {
	case view.NamesTable(v.Query) && (v.Show == view.Explain || v.Show == view.Path):
		r, err = s.Render(ctx, v)
	case view.NamesTable(v.Query):
		r.Result, err = s.Run(ctx, v.Query)
	case v.Query.Filter != "":
		r.Notes = append(r.Notes, "a timeline has no events, so the filter on them is not used")
	}
	if s.Clock.Ticks {
		r.Notes = append(r.Notes, "this trace's times are not nanoseconds: each tick is written as one")
	}
	return r, err
}

func writeChrome(ctx context.Context, w io.Writer, r *view.Report, options Options) error {
	if err := r.Session.Prepare(ctx); err != nil {
		return err
	}
	selection, err := selectTimeline(r)
	if err != nil {
		return err
	}
	return chrome.Write(ctx, w, r.Session.Walker.Source, selection, options.appendString)
}

// selectTimeline takes the threads and CPUs that a view names, or the threads of a table's instances, or else all.
func selectTimeline(r *view.Report) (selection chrome.Selection, err error) {
	s := r.Session
	selection.From, selection.To = s.Bounds(r.View.Query.Window)
	subjects, err := s.Subjects(r.View)
	if err != nil {
		return selection, err
	}
	wanted := make([]bool, s.Trace.Threads())
	for _, subject := range subjects {
		if !subject.OfCPU {
			wanted[subject.Thread] = true
		} else if !slices.Contains(selection.CPUs, subject.CPU) {
			selection.CPUs = append(selection.CPUs, subject.CPU)
		}
	}
	allThreads := subjects == nil
	if instance, one := subjectOf(r); one {
		selection.From, selection.To = surroundings(s, instance)
	} else if r.Result != nil {
		allThreads = false
		for instance := range r.Result.All() {
			wanted[instance.Thread] = true
		}
	}
	for thread := range wanted {
		if allThreads || wanted[thread] {
			selection.Threads = append(selection.Threads, model.Thread(thread))
		}
	}
	for cpu := 0; subjects == nil && cpu < s.Info.CPUs; cpu++ {
		selection.CPUs = append(selection.CPUs, cpu)
	}
	return selection, nil
}

// subjectOf returns the instance that a report explains, or follows the path of.
func subjectOf(r *view.Report) (query.Subject, bool) {
	switch {
	case r.Explanation != nil:
		return r.Explanation.Subject, true
	case r.Path != nil:
		return r.Path.Subject, true
	}
	return query.Subject{}, false
}

// surroundings widens an instance's time, to show what led to it and what followed.
func surroundings(s *view.Session, instance query.Subject) (from, to int64) {
	margin := max((instance.Stop-instance.Start)/4, 1)
	return s.Bounds(&query.Window{From: instance.Start - margin, To: instance.Stop + margin})
}
