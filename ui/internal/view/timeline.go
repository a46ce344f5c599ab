package view

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"tracetui/internal/suggest"
	"tracetui/model"
	"tracetui/teval/kernel"
	"tracetui/teval/query"
	"tracetui/teval/sheet"
	"tracetui/teval/tables"
)

// HasHistory reports whether anything is known of what a thread did.
func (s *Session) HasHistory(thread model.Thread) bool {
	for range s.Schedule.ThreadLane(thread)(s.Info.Start, s.Info.End) {
		return true
	}
	return s.WorkLanes(thread) != nil
}

// FindThreads returns the threads that have a pid, or else that end with a name, or else that ever had it.
func (s *Session) FindThreads(task string) ([]model.Thread, error) {
	trace := s.Trace
	pid, notPID := strconv.Atoi(task)
	var byPID, byName, byOldName []model.Thread
	var names []string
	for thread := model.NoThread + 1; int(thread) < trace.Threads(); thread++ {
		if !s.HasHistory(thread) {
			continue
		}
		last := trace.Name(thread, trace.Len())
		names = append(names, last)
		switch {
		case notPID == nil && trace.PID(thread) == pid:
			byPID = append(byPID, thread)
		case last == task:
			byName = append(byName, thread)
		case slices.Contains(trace.Names(thread), task):
			byOldName = append(byOldName, thread)
		}
	}
	for _, found := range [][]model.Thread{byPID, byName, byOldName} {
		if found != nil {
			return found, nil
		}
	}
	slices.Sort(names)
	return nil, suggest.Unknown("task", task, slices.Compact(names))
}

// Subjects returns what a timeline view is of: its threads and then its CPUs, over its window.
func (s *Session) Subjects(v View) ([]query.Subject, error) {
	from, to := s.Bounds(v.Query.Window)
	whole := query.Subject{Start: from, Stop: to, Value: to - from, CPU: -1, StartRow: -1, StopRow: -1}
	var subjects []query.Subject
	for _, task := range v.Tasks {
		threads, err := s.FindThreads(task)
		if err != nil {
			return nil, err
		}
		for _, whole.Thread = range threads {
			subjects = append(subjects, whole)
		}
	}
	whole.Thread, whole.OfCPU = model.NoThread, true
	for _, whole.CPU = range v.CPUs {
		if whole.CPU < 0 || whole.CPU >= s.Info.CPUs {
			return nil, fmt.Errorf("there is no CPU %d: the trace has %d", whole.CPU, s.Info.CPUs)
		}
		subjects = append(subjects, whole)
	}
	return withoutRepeats(subjects), nil
}

func withoutRepeats[T comparable](all []T) (distinct []T) {
	seen := map[T]bool{}
	for _, element := range all {
		if !seen[element] {
			seen[element], distinct = true, append(distinct, element)
		}
	}
	return distinct
}

func (s *Session) hasCalls() bool {
	for thread := range model.Thread(s.Trace.Threads()) {
		if s.WorkLanes(thread) != nil {
			return true
		}
	}
	return false
}

func (s *Session) timeline(ctx context.Context, r *Report) error {
	investigates := r.View.Show == Explain || r.View.Show == Path || r.View.Show == Calls
	if err := s.PrepareLanes(ctx); err != nil {
		return err
	}
	onlyGraphs := r.View.Lanes != nil && len(r.View.Tasks)+len(r.View.CPUs) == 0 && !investigates
	if !onlyGraphs && !s.HasSchedule() && (investigates && r.View.Show != Calls || !s.hasCalls()) {
		// The runtime table says what is missing, and how to record it.
		_, err := s.Run(ctx, query.Query{Table: "runtime"})
		return err
	}
	subjects, err := s.Subjects(r.View)
	switch {
	case err != nil:
		return err
	case len(subjects) == 0 && !onlyGraphs:
		return errors.New("a timeline needs --task or --cpu")
	case investigates:
		if len(r.View.Tasks)+len(r.View.CPUs) > 1 {
			r.Notes = append(r.Notes, "--show "+string(r.View.Show)+" takes one thread or CPU, so the others are left out")
		}
		return s.Investigate(ctx, r, s.longestLived(subjects))
	}
	var rows []kernel.Stretch
	for _, in := range subjects {
		rows = append(rows, s.stretchesOf(in, r.View.Query.Window)...)
	}
	r.Sheet = s.stretchSheet(rows)
	graphs, err := s.Graphs(ctx, r.View)
	if graphs != nil {
		r.Sheet = s.withGraphs(r.Sheet, graphs, r.View.Query.Window)
	}
	return err
}

// stretchesOf lists a subject's states or, in a trace that does not tell them, its calls and spans.
func (s *Session) stretchesOf(in query.Subject, window *query.Window) (rows []kernel.Stretch) {
	lanes := []kernel.Lane{s.Schedule.ThreadLane(in.Thread)}
	if in.OfCPU {
		lanes[0] = s.Schedule.CPULane(in.CPU)
	} else if !s.HasSchedule() {
		// A span may end after the last event.
		lanes, in.Stop = s.WorkLanes(in.Thread), math.MaxInt64
		if window != nil {
			in.Stop = window.To
		}
	}
	for _, lane := range lanes {
		for stretch := range lane(in.Start, in.Stop) {
			if stretch.State != kernel.Dead {
				rows = append(rows, stretch.Within(in.Start, in.Stop))
			}
		}
	}
	if len(lanes) > 1 {
		slices.SortStableFunc(rows, func(x, y kernel.Stretch) int { return cmp.Compare(x.Start, y.Start) })
	}
	return rows
}

// longestLived picks, of the threads that share a pid or a name, the one that lives longest in the window.
func (s *Session) longestLived(subjects []query.Subject) query.Subject {
	best, longest := subjects[0], int64(0)
	for _, in := range subjects {
		var lived int64
		for stretch := range s.Schedule.ThreadLane(in.Thread)(in.Start, in.Stop) {
			lived += stretch.Within(in.Start, in.Stop).Duration()
		}
		if lived > longest {
			best, longest = in, lived
		}
	}
	return best
}

func (s *Session) stretchSheet(rows []kernel.Stretch) sheet.Sheet {
	return sheet.New(len(rows),
		sheet.Numbers("start_ts", sheet.Timestamp, func(id int) int64 { return rows[id].Start }),
		sheet.Numbers("stop_ts", sheet.Timestamp, func(id int) int64 { return rows[id].Stop }),
		sheet.Numbers("duration", sheet.Duration, func(id int) int64 { return rows[id].Duration() }),
		sheet.Texts("state", func(id int) string { return rows[id].State.String() }),
		sheet.Cells("cpu", sheet.ID, func(id int) sheet.Cell {
			return sheet.Maybe(int64(rows[id].CPU), rows[id].CPU >= 0 && !rows[id].State.Asleep())
		}),
		sheet.Texts("comm", func(id int) string { return s.Trace.Name(rows[id].Thread, rows[id].StartRow) }),
		sheet.Cells("pid", sheet.ID, func(id int) sheet.Cell { return tables.PIDCell(s.Trace, rows[id].Thread) }),
		sheet.Texts("cause", func(id int) string {
			if waker, woken := s.Schedule.WakerOf(rows[id]); woken {
				return waker.Name
			}
			return rows[id].Name
		}),
	)
}
