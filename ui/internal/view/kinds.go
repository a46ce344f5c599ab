package view

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tracetui/teval/tables"
)

// Subject is what a view is of.
type Subject string

// The subjects.
const (
	Overview Subject = ""
	Findings Subject = "findings"
	Info     Subject = "info"
	Events   Subject = "events"
	Table    Subject = "table" // a built-in table, or a user's pair
	Timeline Subject = "timeline"
)

// A Kind is a kind of view, and the command that asks for it.
type Kind struct {
	// Name is the command's. The overview has none.
	Name    string
	Subject Subject
	// Arguments, Short, Long and Example are the command's help.
	Arguments, Short, Long, Example string
	// Takes names its options, besides those of every command. Ignores names those of every command that do nothing here.
	Takes, Ignores []string
	// Shows lists the values of its --show.
	Shows  []Show
	render renderer
}

type renderer func(*Session, context.Context, *Report) error

// Kinds lists the kinds of view. The commands, their flags, their help and the explorer's y all follow from it.
func Kinds() []Kind {
	ofInstances := []string{"by", "value", "filter", "having", "within", "within-if", "unpaired", "inline", "sort", "limit", "show", "rank", "tail", "linear", "resolution", "focus", "callers", "baseline", "fail-above"}
	return []Kind{{
		Subject: Overview, render: (*Session).overview,
		Takes: []string{"baseline"},
	}, {
		Name: "findings", Subject: Findings, render: (*Session).findings,
		Arguments: "FILE", Short: "Name what went wrong, the most harmful first",
		Example: `  tracetui findings trace.dat
  tracetui findings trace.dat --filter 'victim == "audio"' --format json
  tracetui findings trace.dat --task audio --deadline audio=2ms --fail
  tracetui findings new.dat --baseline old.dat`,
		Takes: []string{"filter", "limit", "task", "deadline", "baseline", "fail"},
	}, {
		Name: "info", Subject: Info, render: (*Session).health,
		Arguments: "FILE", Short: "Say what a file holds, and its health",
		Example: `  tracetui info trace.dat
  tracetui info perf.data --format json`,
		Ignores: []string{"from", "to"},
	}, {
		Name: "events", Subject: Events, render: (*Session).events,
		Arguments: "FILE", Short: "List the events in time order",
		Example: `  tracetui events trace.dat --from 59.93 --to 59.95
  tracetui events trace.dat --filter 'prev_state == "D"' --fields prev_comm,next_comm`,
		Takes: []string{"filter", "limit", "fields", "at"},
	}, {
		Name: "table", Subject: Table, render: (*Session).table,
		Arguments: "FILE... [NAME]", Short: "Print a built-in table, or list those that a file supports",
		Long: "Print a built-in table or, without NAME, list those that the file supports.\n" + catalogText(),
		Example: `  tracetui table trace.dat wakeup --sort -max --limit 10
  tracetui table trace.dat wakeup --filter 'comm == "audio"' --show explain
  tracetui table trace.dat syscalls --by comm,syscall --format csv -o calls.csv
  tracetui table trace.dat wakeup --by 'bucket(start_ts, 100ms)'
  tracetui table runs/*.dat wakeup --by trace,comm --having 'p99 > 1ms'
  tracetui table perf.data profile --format folded
  tracetui table perf.data syscalls --show profile --tail
  tracetui table new.dat wakeup --baseline old.dat --fail-above p99=20%`,
		Takes: slices.Concat(ofInstances, []string{"event", "if"}),
		Shows: tableShows(),
	}, {
		Name: "delta", Subject: Table, render: (*Session).table,
		Arguments: "FILE... --start EVENT --stop EVENT", Short: "Pair two events of your choice into a table",
		Example: `  tracetui delta trace.dat --start sched_waking --stop sched_switch --key pid=next_pid
  tracetui delta trace.dat --start print --stop print --key 'buf/^begin (\d+)/=buf/^end (\d+)/'
  tracetui delta trace.dat --start local_timer_entry --stop local_timer_entry --key cpu`,
		Takes: slices.Concat(ofInstances, []string{"start", "stop", "key", "start-if", "stop-if", "policy", "thread", "event"}),
		Shows: tableShows(),
	}, {
		Name: "timeline", Subject: Timeline, render: (*Session).timeline,
		Arguments: "FILE --task PID|NAME", Short: "List the states that a thread or a CPU went through, or a number over time",
		Example: `  tracetui timeline trace.dat --task audio --from 59.93 --to 59.95
  tracetui timeline trace.dat --cpu 1 --from +300ms --to +320ms --show explain
  tracetui timeline trace.dat --lane thermal_temperature.temp --by thermal_zone --open`,
		Takes: []string{"task", "cpu", "lane", "by", "limit", "show", "at"},
		Shows: []Show{Stats, Explain, Path, Calls},
	}}
}

// IsPair reports whether the command takes a pair of events in place of a table's name.
func (k Kind) IsPair() bool { return slices.Contains(k.Takes, "start") }

// KindOf returns a view's kind. It panics for a subject that Kinds does not list.
func KindOf(v View) Kind {
	kinds := Kinds()
	isPair := v.Subject == Table && v.Query.Pair != nil
	return kinds[slices.IndexFunc(kinds, func(k Kind) bool { return k.Subject == v.Subject && k.IsPair() == isPair })]
}

func catalogText() string {
	var lines strings.Builder
	for _, t := range tables.Catalog() {
		fmt.Fprintf(&lines, "\n  %-14s %s", t.Name, t.Measures)
	}
	return lines.String()
}

// Show is how instances, or a part of a timeline, are shown. Its values are those of --show.
type Show string

// The ways to show.
const (
	Stats     Show = "stats"
	Instances Show = "instances"
	Histogram Show = "histogram"
	HeatMap   Show = "heatmap"
	Flame     Show = "flame"
	Profile   Show = "profile"
	Explain   Show = "explain"
	Path      Show = "path"
	Calls     Show = "calls"
)

// A showing is a way to show a table. Its renderer finds the report's Result filled in.
type showing struct {
	show   Show
	render renderer
	// summary is set if it reads only the instances' values and keys. It then loads fewer events.
	summary bool
	// compares is set if it can be set beside a baseline.
	compares bool
}

func showings() []showing {
	return []showing{
		{show: Stats, render: (*Session).statistics, summary: true, compares: true},
		{show: Instances, render: (*Session).instances},
		{show: Histogram, render: (*Session).histogram, summary: true, compares: true},
		{show: HeatMap, render: (*Session).heatMap},
		{show: Flame, render: (*Session).flame, compares: true},
		{show: Profile, render: (*Session).profile},
		{show: Explain, render: (*Session).explainTable},
		{show: Path, render: (*Session).explainTable},
		{show: Calls, render: (*Session).explainTable},
	}
}

func tableShows() (shows []Show) {
	for _, s := range showings() {
		shows = append(shows, s.show)
	}
	return shows
}

// showingOf returns the zero showing for a name that is none.
func showingOf(show Show) showing {
	for _, s := range showings() {
		if s.show == cmp.Or(show, Stats) {
			return s
		}
	}
	return showing{}
}

// Compares reports whether a table that is shown this way can be set beside a baseline.
func (s Show) Compares() bool { return showingOf(s).compares }
