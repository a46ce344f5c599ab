// Package analysis turns a trace into tables of intervals, and explains them.
//
// Every question has one shape. A built-in table, or a Pair of events, yields
// instances: a start, a stop, a thread and a CPU. A Query filters them and
// groups them by keys; its Result gives their statistics, lists them, and
// picks those to explain.
package analysis

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"tracetui/internal/schedule"
	"tracetui/internal/suggest"
	"tracetui/internal/units"
	"tracetui/model"
)

// An Analyzer answers queries on one trace. It keeps recent work, and is safe for concurrent use.
type Analyzer struct {
	trace    *model.Trace
	schedule *schedule.Schedule
	clock    units.Clock
	markers  func() markerCensus
	lateness func() map[int32]int64
	calls    [2]func() *callForest // of functions and of spans

	mu     sync.Mutex
	recent []cachedSet // the newest last
}

type cachedSet struct {
	source string
	set    *set
}

// keptSets lets a user go back and forth between a few tables without pairing again.
const keptSets = 3

// New returns an Analyzer. It does little until it is asked something.
func New(trace *model.Trace) *Analyzer {
	a := &Analyzer{trace: trace, schedule: schedule.New(trace), clock: units.Clock{Ticks: trace.Info().Ticks}}
	a.markers = sync.OnceValue(a.surveyMarkers)
	a.lateness = sync.OnceValue(a.measureLateness)
	a.calls = [...]func() *callForest{sync.OnceValue(a.rebuildFunctions), sync.OnceValue(a.rebuildSpans)}
	return a
}

// Trace returns the trace that is analysed.
func (a *Analyzer) Trace() *model.Trace { return a.trace }

// A Window is a range of time that includes both its ends.
type Window struct{ From, To int64 }

var always = Window{math.MinInt64, math.MaxInt64}

// A Query asks for instances, grouped by keys.
type Query struct {
	// Table names a built-in table. It is ignored when there is a Pair.
	Table string
	Pair  *Pair
	// Event picks the events of profile or counts. For counts, If is a filter
	// on events, and Value names a field or a marker counter to take statistics of.
	Event, If, Value string

	// By lists the keys: nil for the table's own, "none" for a single row.
	By []string
	// Filter picks instances after pairing, so it never breaks a pair.
	Filter string
	// Window, if set, keeps the instances that start in it. Totals of states are clipped to it.
	Window *Window
	// Unpaired asks for the intervals that lack a start or a stop, instead of the whole ones.
	Unpaired bool
}

func (q Query) window() Window {
	if q.Window == nil {
		return always
	}
	return *q.Window
}

// A Table describes a built-in table.
type Table struct {
	Name       string
	Measures   string // in a few words
	Definition string // what one instance is
	// Lacks names the events that the trace would need for it; it is empty if the table can be built.
	Lacks string
	// Record holds the command lines that record those events.
	Record []string
}

// A definition is all that a built-in table consists of.
type definition struct {
	name, measures, instance string
	needs                    string
	// events are as trace-cmd and perf both write them; record replaces the lines made from them.
	events, record []string
	supported      func(*Analyzer) bool
	// windowed tables are built for the query's window.
	windowed bool
	// schedulerOnly tables pair nothing but scheduler events.
	schedulerOnly bool
	// incident marks the tables in which one long instance is worth a finding.
	incident bool
	build    func(*build) (*set, error)
}

// definitions is in the order that the overview shows.
var definitions = []*definition{
	&wakeupTable, &preemptTable, &runtimeTable, &offCPUTable, &cpuTimeTable, &cpuBusyTable, &cpuShareTable,
	&irqTable, &vectorsTable, &softirqTable, &workqueueTable, &timersTable, &locksTable, &syscallsTable, &blockTable,
	&functionsTable, &spansTable, &profileTable, &countsTable,
}

func (d *definition) describe(a *Analyzer) Table {
	t := Table{Name: d.name, Measures: d.measures, Definition: d.instance, Record: d.record}
	if events := "-e " + strings.Join(d.events, " -e "); d.record == nil && d.events != nil {
		t.Record = []string{"trace-cmd record " + events + " COMMAND", "perf record -a " + events + " -- COMMAND"}
	}
	if a != nil && !d.supported(a) {
		t.Lacks = d.needs
	}
	return t
}

// Catalog lists the built-in tables, with no regard to a trace.
func Catalog() []Table { return (*Analyzer)(nil).Tables() }

// Tables lists the built-in tables, those that the trace cannot support included.
func (a *Analyzer) Tables() []Table {
	var tables []Table
	for _, d := range definitions {
		tables = append(tables, d.describe(a))
	}
	return tables
}

// ErrUnsupported is wrapped by the error for a table whose events the trace lacks.
var ErrUnsupported = errors.New("the trace lacks its events")

type unsupported Table

func (t unsupported) Unwrap() error { return ErrUnsupported }

func (t unsupported) Error() string {
	message := fmt.Sprintf("%s needs %s, which this trace lacks", t.Name, t.Lacks)
	if t.Record != nil {
		message += "; record with:\n  " + strings.Join(t.Record, "\n  ")
	}
	return message
}

func (a *Analyzer) definition(q Query) (*definition, error) {
	if q.Pair != nil {
		return q.Pair.definition(), nil
	}
	var names []string
	for _, d := range definitions {
		switch {
		case d.name != q.Table:
			names = append(names, d.name)
		case !d.supported(a):
			return nil, unsupported(d.describe(a))
		case q.Event != "" && d != &profileTable && d != &countsTable, q.Value+q.If != "" && d != &countsTable:
			return nil, fmt.Errorf("%s takes no event, condition or value: those are for counts, and an event for profile", d.name)
		default:
			return d, nil
		}
	}
	return nil, suggest.Unknown("table", q.Table, names)
}

// A build is the making of one table's instances.
type build struct {
	*Analyzer
	ctx   context.Context
	query Query
}

// instances pairs a query's events, or finds that they were paired lately.
func (a *Analyzer) instances(ctx context.Context, d *definition, q Query, keep bool) (*set, error) {
	source := fmt.Sprintf("%q %q %q %q %#v", d.name, q.Event, q.If, q.Value, q.Pair)
	if d.windowed {
		source += fmt.Sprint(q.window())
	}
	s := a.recall(source, nil)
	if s != nil {
		return s, nil
	}
	s, err := d.build(&build{a, ctx, q})
	if err == nil {
		err = ctx.Err()
	}
	if err == nil && keep {
		a.recall(source, s)
	}
	return s, err
}

// recall makes a source's set the newest that is kept, and returns it. With no set given, it looks for one.
func (a *Analyzer) recall(source string, s *set) *set {
	a.mu.Lock()
	defer a.mu.Unlock()
	if i := slices.IndexFunc(a.recent, func(c cachedSet) bool { return c.source == source }); i >= 0 {
		s = a.recent[i].set
		a.recent = slices.Delete(a.recent, i, i+1)
	}
	if s != nil {
		a.recent = append(a.recent, cachedSet{source, s})
		a.recent = slices.Delete(a.recent, 0, max(0, len(a.recent)-keptSets))
	}
	return s
}

func (a *Analyzer) types(names ...string) []*model.Type { return schedule.Types(a.trace, names...) }

// has makes the test of a table that needs events of all these names.
func has(names ...string) func(*Analyzer) bool {
	return func(a *Analyzer) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return a.types(name) == nil })
	}
}
