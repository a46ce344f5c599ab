package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tracetui/internal/linux"
	"tracetui/teval/query"
)

// An Option is a flag that is part of a Request.
type Option struct {
	// Help has the name of the flag's value in back quotes.
	Name, Help string
	// Value ties the flag to its place in a request.
	Value func(*Request) Value
	// Everywhere is set for an option of every command. Any other is taken by the kinds that name it.
	Everywhere bool
	// Choices lists the only values that it may have, if there are few. Offers says what else a shell completes.
	Choices func(Kind) []string
	Offers  Names
	// Most, if set, bounds the length of a list more tightly than mostInList.
	Most int

	// Shows, if set, lists the only views on which it has an effect.
	Shows []Show
	// Carried is set if the explorer carries it on to other screens, so that with --open it has an effect on any view.
	Carried bool
	// OnlyOpen and OnlyPrinted are set if it has an effect only with --open, or only without.
	OnlyOpen, OnlyPrinted bool
}

// Names is a kind of name that a trace holds.
type Names int

// The kinds of names.
const (
	NoNames Names = iota
	EventNames
	FieldNames
	KeyNames
	ColumnNames
	TaskNames
	LaneNames
	TableNames
	OuterKeyNames // of the table after --within
)

// Options lists every option, in the order in which a command line is written.
var Options = []Option{
	{Name: "start", Help: "the `EVENT` that starts an instance", Offers: EventNames,
		Value: func(r *Request) Value { return word(&r.Pair.Start) }},
	{Name: "stop", Help: "the `EVENT` that stops it; the same one measures its period", Offers: EventNames,
		Value: func(r *Request) Value { return word(&r.Pair.Stop) }},
	{Name: "key", Help: "what the two must agree in: `FIELD[=STOPFIELD]`, where FIELD/REGEXP/ takes a capture; may repeat", Offers: FieldNames, Most: query.MostKeys,
		Value: func(r *Request) Value { return repeated(&r.Pair.Keys) }},
	{Name: "start-if", Help: "take only the starts that pass this `FILTER`", Offers: FieldNames,
		Value: func(r *Request) Value { return word(&r.Pair.StartIf) }},
	{Name: "stop-if", Help: "take only the stops that pass this `FILTER`", Offers: FieldNames,
		Value: func(r *Request) Value { return word(&r.Pair.StopIf) }},
	{Name: "policy", Help: "the `POLICY` for which open start a stop takes", Choices: policyNames,
		Value: func(r *Request) Value { return policy(&r.Pair.Policy) }},
	{Name: "thread", Help: "the `FIELD` that holds the pid an instance belongs to", Offers: FieldNames,
		Value: func(r *Request) Value { return word(&r.Pair.Thread) }},

	{Name: "event", Help: "for counts and any profile: take only this `EVENT`", Offers: EventNames,
		Value: func(r *Request) Value { return word(&r.View.Query.Event) }},
	{Name: "if", Help: "for counts: take only the events that pass this `FILTER`", Offers: FieldNames,
		Value: func(r *Request) Value { return word(&r.View.Query.If) }},
	{Name: "value", Help: "give the statistics of this `EXPRESSION`; for counts, also of a marker counter", Offers: KeyNames,
		Value: func(r *Request) Value { return word(&r.View.Query.Value) }},
	{Name: "by", Help: "group by these `KEYS`, or expressions such as bucket(start_ts, 100ms); none gives one row", Offers: KeyNames, Most: query.MostKeys, Shows: []Show{Stats, Instances, Profile, Flame, Explain, Path}, Carried: true,
		Value: func(r *Request) Value { return expressions(&r.View.Query.By) }},
	{Name: "filter", Help: "keep only what passes this `FILTER`", Offers: KeyNames,
		Value: func(r *Request) Value { return word(&r.View.Query.Filter) }},
	{Name: "having", Help: "keep only the rows whose columns pass this `FILTER`, such as count > 100", Offers: ColumnNames,
		Value: func(r *Request) Value { return word(&r.View.Query.Having) }},
	{Name: "within", Help: "keep only what starts inside an instance of this `TABLE`, in the same thread", Offers: TableNames,
		Value: func(r *Request) Value { return word(&r.View.Query.Within) }},
	{Name: "within-if", Help: "with --within, count only the instances of that table that pass this `FILTER`", Offers: OuterKeyNames,
		Value: func(r *Request) Value { return word(&r.View.Query.WithinIf) }},
	{Name: "unpaired", Help: "take the intervals that never stopped or never started",
		Value: func(r *Request) Value { return toggle(&r.View.Query.Unpaired) }},
	{Name: "inline", Help: "give stacks a frame for each function that the compiler inlined",
		Value: func(r *Request) Value { return toggle(&r.View.Query.Inline) }},

	{Name: "sort", Help: "sort by these `COLUMNS`; -max is descending", Offers: ColumnNames, Most: query.MostKeys,
		Value: func(r *Request) Value { return expressions(&r.View.Sort) }},
	{Name: "limit", Help: "print at most `N` rows", OnlyPrinted: true,
		Value: func(r *Request) Value { return number(&r.View.Limit) }},
	{Name: "show", Help: "the `VIEW`", Choices: showNames,
		Value: func(r *Request) Value { return word((*string)(&r.View.Show)) }},
	{Name: "rank", Help: "show the `N`-th longest instance (default 1)", Shows: []Show{Explain, Path, Calls, Profile},
		Value: func(r *Request) Value { return number(&r.View.Rank) }},
	{Name: "tail", Help: "explain or profile all instances at or above p99, beside typical ones", Shows: []Show{Explain, Profile},
		Value: func(r *Request) Value { return toggle(&r.View.Tail) }},
	{Name: "linear", Help: "give a histogram or a heat map buckets of equal width", Shows: []Show{Histogram, HeatMap},
		Value: func(r *Request) Value { return toggle(&r.View.Linear) }},
	{Name: "resolution", Help: "`N` log buckets an octave, linear buckets in all, or columns of a heat map", Shows: []Show{Histogram, HeatMap},
		Value: func(r *Request) Value { return number(&r.View.Resolution) }},
	{Name: "focus", Help: "list the callers and callees of this `FUNCTION`; with --open, also start a flame graph at it", Shows: []Show{Stats, Profile, Flame},
		Value: func(r *Request) Value { return word(&r.View.Focus) }},
	{Name: "callers", Help: "with --open, draw a flame graph from the callees out", Shows: []Show{Flame}, OnlyOpen: true,
		Value: func(r *Request) Value { return toggle(&r.View.Callers) }},

	{Name: "fields", Help: "add a column for each of these `FIELDS`", Offers: FieldNames,
		Value: func(r *Request) Value { return list(&r.View.Fields) }},
	{Name: "task", Help: "the thread, by `PID` or name; may repeat", Offers: TaskNames,
		Value: func(r *Request) Value { return repeated(&r.View.Tasks) }},
	{Name: "deadline", Help: "what the work of a thread or a span may take, as `NAME=2ms`; may repeat",
		Value: func(r *Request) Value { return repeated(&r.View.Deadlines) }},
	{Name: "cpu", Help: "list who had these `CPUS`",
		Value: func(r *Request) Value { return numbers(&r.View.CPUs) }},
	{Name: "lane", Help: "draw or list a number over time: `EVENT.FIELD`, with @KEY for a lane for each value of a key; may repeat", Offers: LaneNames, Shows: []Show{Stats},
		Value: func(r *Request) Value { return repeated(&r.View.Lanes) }},

	{Name: "from", Help: "show only from this `TIME`: 59.9442, or +300ms from the start", Everywhere: true,
		Value: func(r *Request) Value { return word(&r.From) }},
	{Name: "to", Help: "show only up to this `TIME`", Everywhere: true,
		Value: func(r *Request) Value { return word(&r.To) }},
	{Name: "at", Help: "with --open, put the cursor at this `TIME`", OnlyOpen: true, Shows: []Show{Stats, Path},
		Value: func(r *Request) Value { return word(&r.At) }},

	{Name: "baseline", Help: "compare with this earlier trace (`FILE`)",
		Value: func(r *Request) Value { return word(&r.Source.Baseline) }},
	{Name: "fail-above", Help: "with --baseline, exit with 3 if a row grew past a `LIMIT` such as p99=20%",
		Value: func(r *Request) Value { return list(&r.FailAbove) }},
	{Name: "fail", Help: "exit with 3 if there is a finding", OnlyPrinted: true,
		Value: func(r *Request) Value { return toggle(&r.Fail) }},

	{Name: "load-from", Help: "read only from this `TIME`, as if nothing earlier had been recorded", Everywhere: true,
		Value: func(r *Request) Value { return word(&r.Source.Options.From) }},
	{Name: "load-to", Help: "read only up to this `TIME`", Everywhere: true,
		Value: func(r *Request) Value { return word(&r.Source.Options.To) }},
	{Name: "load-events", Help: "read only these `EVENTS`", Everywhere: true, Offers: EventNames,
		Value: func(r *Request) Value { return list(&r.Source.Options.Events) }},
	{Name: "symfs", Help: "look for the recorded machine's binaries under this `DIR`", Everywhere: true,
		Value: func(r *Request) Value { return word(&r.Source.Options.SymFS) }},
	{Name: "kallsyms", Help: "take kernel symbols from this copy of /proc/kallsyms (`FILE`)", Everywhere: true,
		Value: func(r *Request) Value { return word(&r.Source.Options.Kallsyms) }},
	{Name: "arch", Help: "name system calls for this `MACHINE`, where the file does not say", Everywhere: true, Choices: architectures,
		Value: func(r *Request) Value { return word(&r.Source.Options.Arch) }},
}

func policyNames(Kind) []string   { return []string{"last", "first", "nested", "fifo"} }
func architectures(Kind) []string { return linux.Architectures }
func showNames(k Kind) []string   { return names(k.Shows) }

func names(shows []Show) (names []string) {
	for _, show := range shows {
		names = append(names, string(show))
	}
	return names
}

// Accepts reports whether an option is a flag of the kind's command.
func (k Kind) Accepts(o Option) bool { return o.Everywhere || slices.Contains(k.Takes, o.Name) }

// Ineffective says why an option does nothing for a view, which is printed or else opened. It returns "" if it does something.
func (k Kind) Ineffective(o Option, v View, open bool) string {
	show := cmp.Or(v.Show, Stats)
	switch {
	case slices.Contains(k.Ignores, o.Name):
		return fmt.Sprintf("--%s has no effect on %s", o.Name, k.Name)
	case v.Subject == Timeline && o.Name == "by" && v.Lanes == nil:
		return "--by has no effect on a timeline without --lane"
	case o.Name == "focus" && show == Flame && !open:
		return "--focus has no effect on a flame graph without --open"
	case o.OnlyOpen && !open:
		return fmt.Sprintf("--%s has no effect without --open", o.Name)
	case o.OnlyPrinted && open:
		return fmt.Sprintf("--%s has no effect with --open", o.Name)
	case o.Shows != nil && !slices.Contains(o.Shows, show) && !(o.Carried && open):
		return fmt.Sprintf("--%s has no effect on %s: it goes with --show %s", o.Name, show, strings.Join(names(o.Shows), " or "))
	case k.IsPair() && o.Name == "event" && show != Profile:
		return "--event has no effect on a delta: it goes with --show profile"
	case v.Subject == Table && !NamesTable(v.Query) && !open && (o.Name == "from" || o.Name == "to"):
		return fmt.Sprintf("--%s has no effect on the list of tables", o.Name)
	}
	return ""
}
