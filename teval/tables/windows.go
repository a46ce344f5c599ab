package tables

// These serve a file that is gone through window by window.

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"tracetui/internal/expr"
	"tracetui/internal/units"
	"tracetui/model"
	"tracetui/teval/query"
	"tracetui/teval/scan"
)

// Inferences is what the windows of a file have shown so far, and a later one might not show by itself.
type Inferences struct {
	beats map[int]*carriedBeat // by pid
	// sleeps has, by pid, those of the threads that have no beat so far.
	sleeps    map[int][]*wokenSleep
	usesGlibc bool
}

// Inherit gives a window what was inferred before it. It comes before any question.
func (s *Source) Inherit(earlier Inferences) {
	s.earlier = earlier
	if earlier.usesGlibc {
		s.Schedule.Syscalls.UsesGlibc = func() bool { return true }
	}
}

// Inferences is for the next window, after SurveyWindow. It takes from those that this one inherited the sleeps that showed no beat.
func (s *Source) Inferences() Inferences {
	next, beats := s.earlier, s.beats.Load()
	next.usesGlibc = s.Schedule.Syscalls.UsesGlibc()
	if beats == nil || !hasBeats(s) {
		return next
	}
	next.beats, next.sleeps = beats.next, map[int][]*wokenSleep{}
	for thread := range model.Thread(s.Trace.Threads()) {
		if pid := s.Trace.PID(thread); s.Schedule.IsTask(thread) && next.beats[pid] == nil {
			next.sleeps[pid] = s.sleepsToCarry(thread)
		}
	}
	maps.DeleteFunc(s.earlier.sleeps, func(pid int, _ []*wokenSleep) bool { return next.beats[pid] == nil })
	return next
}

// SurveyWindow is Survey for one window of a file. It has a portion for each table of the Catalog, which is nil if the window lacks its events.
// It also lists the rows to carry into the next window, whose events begin at a time. pair, if set, is carried as the tables are.
func (s *Source) SurveyWindow(ctx context.Context, next int64, pair *query.Pair, needs ...scan.Need) (portions []*query.Portion, carry []int32, err error) {
	s.nextWindow = next
	var builders []builder
	for _, d := range definitions {
		if s.describe(d).Lacks == "" {
			builders = append(builders, builder{Source: s, query: query.Query{Table: d.name}})
		} else {
			carry = append(carry, s.latestRows(d.awaits, next)...)
		}
	}
	if pair != nil {
		builders = append(builders, builder{Source: s, query: query.Query{Pair: pair}})
	}
	portions = make([]*query.Portion, len(definitions))
	open := make([][]int32, len(builders))
	err = s.build(ctx, builders, slices.Concat(needs, s.Delays.CarryNeeds()), func(i int, scope query.Scope) error {
		portion, rows, err := query.PortionOf(ctx, scope, next)
		open[i] = rows
		if place := slices.IndexFunc(definitions, func(d *definition) bool { return d.name == scope.Table.Name }); place >= 0 && err == nil {
			d := definitions[place]
			portion.IsEstimate, portion.IsWorstEstimate, portions[place] = s.isEstimate(d, portion), d.isRest != nil, portion
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return portions, s.Delays.RowsToCarry(append(carry, slices.Concat(open...)...), next), nil
}

func (s *Source) isEstimate(d *definition, portion *query.Portion) bool {
	switch {
	case d.inferred:
		return true
	case d.windowed && portion.Carried > 0:
		// Such a stretch lacks the interrupts that nested in it before the window.
		return true
	case !slices.Contains(d.events, switchEvents[0]):
		return false
	}
	// A loss or a missing switch casts doubt on a state, of which an earlier window has already counted a part.
	return s.Schedule.FollowsSomeTasks() || d.windowed && (len(s.Trace.Gaps()) > 0 || s.Schedule.LacksSwitches())
}

// latestRows lists the last events of some names before a time. A window may have the starts of a table, and the first stop only come later.
func (s *Source) latestRows(names []string, before int64) (rows []int32) {
	const most = 1024
	for e := range s.Trace.EventsOf(s.types(names...), 0, s.Trace.Search(before)) {
		rows = append(rows, int32(e.Row()))
	}
	return rows[max(len(rows)-most, 0):]
}

// CheckWindows says why the results of a query on windows would not add up to that on the whole file, if they would not.
func CheckWindows(q query.Query) error {
	_, err := definitionOf(q)
	switch {
	case err != nil:
		return err
	case q.Unpaired:
		return errors.New("--unpaired")
	case q.Within != "":
		return errors.New("--within")
	}
	return nil
}

// keysOfEnds are the same in a window as in the whole file, as are the fields of an instance's events and a table's default keys.
var keysOfEnds = []string{"none", "comm", "pid", "cpu", "event", "state", "duration", "duration_ns", "value", "ts", "start_ts", "stop_ts", "bucket", query.TraceKey}

// WindowNotes marks the estimates in a result that is one window's part of the answer. The notes are the same for each window that has them.
func WindowNotes(r *query.Result, portion *query.Portion, listsInstances bool) (notes []string) {
	if portion != nil && portion.IsEstimate {
		return []string{"all these figures are estimates: the instances of " + r.Table.Name + " depend on more than a window has"}
	}
	var doubtful []string
	for _, m := range r.Set.Measures {
		if m.Once || portion != nil && portion.Carried > 0 {
			doubtful = append(doubtful, m.Name)
		}
	}
	if r.Table.Name == cpuTimeTable.name {
		doubtful = []string{"irq", "softirq", "net", "syscall", "migrations"}
		if !slices.Contains(r.Query.By, "pid") || listsInstances {
			notes = append(notes, "comm is an estimate: it is a thread's last name in each window")
		}
	}
	if doubtful != nil {
		notes = append(notes, "instances may lie across windows, so these columns are estimates: "+units.List(doubtful))
	}
	asked := slices.Concat(r.Query.By, []string{r.Query.Filter, r.Query.Value, r.Query.If})
	if listsInstances {
		asked = append(asked, r.Set.Details...)
	}
	for _, expression := range asked {
		// A fault in it has been reported by now.
		names, _ := expr.Names(expression)
		for _, name := range names {
			isField := query.HasField(r.Set.Both(), name[strings.LastIndex(name, ".")+1:])
			if !isField && !slices.Contains(keysOfEnds, name) && !slices.Contains(r.Set.By, name) {
				notes = append(notes, name+" is an estimate: it may depend on events that are in an earlier window")
			}
		}
	}
	return notes
}
