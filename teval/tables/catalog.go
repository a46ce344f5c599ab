// Package tables defines the built-in tables and the user's pairs, each in a file of its own, and builds them.
// It is not promised to other programs.
package tables

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tracetui/internal/expr"
	"tracetui/internal/store"
	"tracetui/internal/suggest"
	"tracetui/model"
	"tracetui/teval/query"
	"tracetui/teval/scan"
)

// definitions is in the order that the overview shows: the tables of work first.
var definitions = []*definition{
	&periodicTable,
	&requestsTable,
	&eventLoopTable,
	&framesTable,
	&processesTable,
	&spansTable,
	&wakeupTable,
	&timerLatencyTable,
	&preemptTable,
	&runtimeTable,
	&offCPUTable,
	&cpuTimeTable,
	&cpuBusyTable,
	&cpuShareTable,
	&cpuIdleTable,
	&cpuFrequencyTable,
	&irqTable,
	&vectorsTable,
	&ipiTable,
	&softirqTable,
	&workqueueTable,
	&timersTable,
	&timerlatTable,
	&osnoiseTable,
	&memoryTable,
	&locksTable,
	&syscallsTable,
	&blockTable,
	&functionsTable,
	&profileTable,
	&countsTable,
}

// A definition is all that a table consists of.
type definition struct {
	name, measures, instance string
	// lacks names its events for a trace that does not have them.
	lacks string
	// events are as trace-cmd and perf both write them; record replaces the lines made from them.
	events, record []string
	supported      func(*Source) bool
	// awaits names the events that it cannot do without. A recording that asked for them all lacks nothing, even if none fired.
	awaits []string
	// windowed tables are built for the query's window.
	windowed bool
	// inferred tables depend on more than the events at their instances' ends, so a file's windows give only estimates of them.
	inferred bool
	// clockless tables hold even if the times of events are made up.
	clockless bool
	// takesEvent tables are of the events that the query names. ofEvents tables have an instance for each, and take a condition and a value.
	takesEvent, ofEvents bool
	// isRest, if set, picks the instances in which a thread only had nothing to do, which a summary passes over.
	isRest func(*Source, *query.Instance) bool
	// reads, if set, lets a reader leave the other events out.
	reads *reads
	// judging, if set, lets its instances yield findings.
	judging Judging
	plan    func(*builder) (plan, error)
}

// reads declares the only events that a table's statistics depend on, as long as a query uses no keys but these.
type reads struct{ events, keys []string }

// A builder makes the table of one query.
type builder struct {
	*Source
	query query.Query
	// forSummary is set if a Peak will be wanted.
	forSummary bool
}

// A plan is what a table wants of the scan, and how it then makes its instances.
type plan struct {
	needs  []scan.Need
	finish func(context.Context) (*query.Set, error)
}

func (d *definition) describe() query.Table {
	t := query.Table{Name: d.name, Measures: d.measures, Definition: d.instance, Record: d.record, TakesEvent: d.takesEvent, OfEvents: d.ofEvents}
	if d.record == nil && d.events != nil {
		events := "-e " + strings.Join(d.events, " -e ")
		t.Record = []string{"trace-cmd record " + events + " COMMAND", "perf record -a " + events + " -- COMMAND"}
	}
	return t
}

func (s *Source) describe(d *definition) query.Table {
	t := d.describe()
	switch {
	case s.lacksClockFor(d):
		t.Lacks, t.Record = "the times of events", []string{"echo 1 > /sys/kernel/tracing/options/funcgraph-abstime    # or, for DTrace, trace(timestamp)"}
	case !d.supported(s):
		t.Lacks = d.lacks
	}
	if t.Lacks != "" && s.wereEnabled(d.awaits) {
		t.Lacks, t.Record = d.lacks+neverFired, nil
	}
	return t
}

// neverFired ends what a table lacks when recording again would not help.
const neverFired = " (enabled, never fired)"

// wereEnabled reports whether the recording asked for the events of all these names, and some never fired.
func (s *Source) wereEnabled(names []string) bool {
	someSilent := false
	for _, name := range names {
		if !slices.ContainsFunc(s.Trace.Lookup(name), (*model.Type).Enabled) {
			return false
		}
		someSilent = someSilent || s.types(name) == nil
	}
	return someSilent
}

func (s *Source) lacksClockFor(d *definition) bool {
	return !d.clockless && s.Trace.Info().Clock == store.NoClock
}

// Catalog lists the built-in tables, with no regard to a trace.
func Catalog() (tables []query.Table) {
	for _, d := range definitions {
		tables = append(tables, d.describe())
	}
	return tables
}

// Tables lists the built-in tables, those that the trace cannot support included.
func (s *Source) Tables() (tables []query.Table) {
	for _, d := range definitions {
		tables = append(tables, s.describe(d))
	}
	return tables
}

// Supported lists the tables that the trace can support.
func (s *Source) Supported() []query.Table {
	return slices.DeleteFunc(s.Tables(), func(t query.Table) bool { return t.Lacks != "" })
}

// ErrUnsupported is wrapped by the error for a table whose events the trace lacks.
var ErrUnsupported = errors.New("the trace lacks its events")

// Unsupported is an error that says what the trace lacks, and wraps ErrUnsupported.
type Unsupported string

func (u Unsupported) Error() string { return string(u) }
func (u Unsupported) Unwrap() error { return ErrUnsupported }

func unsupported(t query.Table) error {
	if events, silent := strings.CutSuffix(t.Lacks, neverFired); silent {
		return Unsupported(fmt.Sprintf("%s is empty: its events, %s, were enabled and never fired", t.Name, events))
	}
	message := fmt.Sprintf("%s needs %s, which this trace lacks", t.Name, t.Lacks)
	if t.Record != nil {
		message += "; record with:\n  " + strings.Join(t.Record, "\n  ")
	}
	return Unsupported(message)
}

func definitionOf(q query.Query) (*definition, error) {
	if q.Pair != nil {
		return pairDefinition(q.Pair), nil
	}
	var names []string
	for _, d := range definitions {
		if d.name == q.Table {
			return d, nil
		}
		names = append(names, d.name)
	}
	return nil, suggest.Unknown("table", q.Table, names)
}

// definition finds a query's table, and checks that it can be built as asked.
func (s *Source) definition(q query.Query) (*definition, error) {
	d, err := definitionOf(q)
	switch {
	case err == nil && s.lacksClockFor(d):
		return nil, unsupported(s.describe(d))
	case err != nil || q.Pair != nil:
		return d, err
	case !d.supported(s):
		return nil, unsupported(s.describe(d))
	case q.Event != "" && !d.takesEvent, q.If != "" && !d.ofEvents:
		return nil, fmt.Errorf("%s takes no event or condition: those are for counts, and an event for profile", d.name)
	}
	return d, nil
}

// Needs returns the only events that the statistics of a query depend on, for
// readers.Options.Needed. It returns nil if they may depend on any.
func Needs(q query.Query) []string {
	d, err := definitionOf(q)
	if err != nil || d.reads == nil || q.Unpaired || q.Value != "" || q.Within != "" {
		return nil
	}
	if strings.Contains(q.Having, "+") {
		// A time such as +300ms counts from the first event of any kind.
		return nil
	}
	tested, err := expr.Names(q.Filter)
	if err != nil {
		return nil
	}
	for _, name := range slices.Concat(q.By, tested) {
		if name != "none" && name != query.TraceKey && !slices.Contains(d.reads.keys, name) {
			return nil
		}
	}
	return slices.Clone(d.reads.events)
}

// has makes the test of a table that needs events of all these names.
func has(names ...string) func(*Source) bool {
	return func(s *Source) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return s.types(name) == nil })
	}
}

func always(*Source) bool { return true }
