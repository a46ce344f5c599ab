package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tracetui/internal/linux"
	"tracetui/teval/query"
)

// An Option is a flag that is part of a CommandLine.
type Option struct {
	// Help has the name of the flag's value in back quotes.
	Name, Help string
	Value      Value
	// Everywhere is set for an option of every command. Any other is taken by the kinds that name it.
	Everywhere bool
	// Choices lists the only values that it may have, if there are few. Offers says what else a shell completes.
	Choices func(Kind) []string
	Offers  Lister
	// Most, if set, bounds the length of a list more tightly than mostInList.
	Most int

	// Shows, if set, lists the only views on which it has an effect.
	Shows []Show
	// Carried is set if the explorer carries it on to other screens, so that with --open it has an effect on any view.
	Carried bool
	// OnlyOpen and OnlyPrinted are set if it has an effect only with --open, or only without.
	OnlyOpen, OnlyPrinted bool
}

// Options lists every option, tied to its place in c, in the order in which a command line is written.
func (c *CommandLine) Options() []Option {
	v, q, pair, load := &c.View, &c.View.Query, &c.Pair, &c.Source.Options
	return []Option{
		{Name: "start", Value: word(&pair.Start), Offers: eventNames, Help: "the `EVENT` that starts an instance"},
		{Name: "stop", Value: word(&pair.Stop), Offers: eventNames, Help: "the `EVENT` that stops it; the same one measures its period"},
		{Name: "key", Value: repeated(&pair.Keys), Offers: c.fieldNames, Most: query.MostKeys,
			Help: "what the two must agree in: `FIELD[=STOPFIELD]`, where FIELD/REGEXP/ takes a capture; may repeat"},
		{Name: "start-if", Value: word(&pair.StartIf), Offers: c.fieldNames, Help: "take only the starts that pass this `FILTER`"},
		{Name: "stop-if", Value: word(&pair.StopIf), Offers: c.fieldNames, Help: "take only the stops that pass this `FILTER`"},
		{Name: "policy", Value: policy(&pair.Policy), Choices: policyNames, Help: "the `POLICY` for which open start a stop takes"},
		{Name: "thread", Value: word(&pair.Thread), Offers: c.fieldNames, Help: "the `FIELD` that holds the pid an instance belongs to"},

		{Name: "event", Value: word(&q.Event), Offers: eventNames, Help: "for counts and any profile: take only this `EVENT`"},
		{Name: "if", Value: word(&q.If), Offers: c.fieldNames, Help: "for counts: take only the events that pass this `FILTER`"},
		{Name: "value", Value: word(&q.Value), Offers: c.keyNames, Help: "give the statistics of this `EXPRESSION`; for counts, also of a marker counter"},
		{Name: "by", Value: expressions(&q.By), Offers: c.keyNames, Most: query.MostKeys, Shows: []Show{Stats, Instances, Profile, Flame, Explain, Path}, Carried: true,
			Help: "group by these `KEYS`, or expressions such as bucket(start_ts, 100ms); none gives one row"},
		{Name: "filter", Value: word(&q.Filter), Offers: c.keyNames, Help: "keep only what passes this `FILTER`"},
		{Name: "having", Value: word(&q.Having), Offers: c.columnNames, Help: "keep only the rows whose columns pass this `FILTER`, such as count > 100"},
		{Name: "within", Value: word(&q.Within), Offers: TableNames, Help: "keep only what starts inside an instance of this `TABLE`, in the same thread"},
		{Name: "within-if", Value: word(&q.WithinIf), Offers: c.outerKeyNames,
			Help: "with --within, count only the instances of that table that pass this `FILTER`"},
		{Name: "unpaired", Value: toggle(&q.Unpaired), Help: "take the intervals that never stopped or never started"},
		{Name: "inline", Value: toggle(&q.Inline), Help: "give stacks a frame for each function that the compiler inlined"},

		{Name: "sort", Value: expressions(&v.Sort), Offers: c.columnNames, Most: query.MostKeys, Help: "sort by these `COLUMNS`; -max is descending"},
		{Name: "limit", Value: number(&v.Limit), OnlyPrinted: true, Help: "print at most `N` rows"},
		{Name: "show", Value: word((*string)(&v.Show)), Choices: Kind.ShowNames, Help: "the `VIEW`"},
		{Name: "rank", Value: number(&v.Rank), Shows: []Show{Explain, Path, Calls, Profile}, Help: "show the `N`-th longest instance (default 1)"},
		{Name: "tail", Value: toggle(&v.Tail), Shows: []Show{Explain, Profile},
			Help: "explain or profile all instances at or above p99, beside typical ones"},
		{Name: "linear", Value: toggle(&v.Linear), Shows: []Show{Histogram, HeatMap}, Help: "give a histogram or a heat map buckets of equal width"},
		{Name: "resolution", Value: number(&v.Resolution), Shows: []Show{Histogram, HeatMap},
			Help: "`N` log buckets an octave, linear buckets in all, or columns of a heat map"},
		{Name: "focus", Value: word(&v.Focus), Shows: []Show{Stats, Profile, Flame},
			Help: "list the callers and callees of this `FUNCTION`; with --open, also start a flame graph at it"},
		{Name: "callers", Value: toggle(&v.Callers), Shows: []Show{Flame}, OnlyOpen: true, Help: "with --open, draw a flame graph from the callees out"},

		{Name: "fields", Value: list(&v.Fields), Offers: c.fieldNames, Help: "add a column for each of these `FIELDS`"},
		{Name: "task", Value: repeated(&v.Tasks), Offers: taskNames, Help: "the thread, by `PID` or name; may repeat"},
		{Name: "deadline", Value: repeated(&v.Deadlines), Help: "what the work of a thread or a span may take, as `NAME=2ms`; may repeat"},
		{Name: "cpu", Value: numbers(&v.CPUs), Help: "list who had these `CPUS`"},
		{Name: "lane", Value: repeated(&v.Lanes), Offers: laneNames, Shows: []Show{Stats},
			Help: "draw or list a number over time: `EVENT.FIELD`, with @KEY for a lane for each value of a key; may repeat"},

		{Name: "from", Value: word(&c.From), Everywhere: true, Help: "show only from this `TIME`: 59.9442, or +300ms from the start"},
		{Name: "to", Value: word(&c.To), Everywhere: true, Help: "show only up to this `TIME`"},
		{Name: "at", Value: word(&c.At), OnlyOpen: true, Shows: []Show{Stats, Path}, Help: "with --open, put the cursor at this `TIME`"},

		{Name: "baseline", Value: word(&c.Source.Baseline), Help: "compare with this earlier trace (`FILE`)"},
		{Name: "fail-above", Value: list(&c.FailAbove), Help: "with --baseline, exit with 3 if a row grew past a `LIMIT` such as p99=20%"},

		{Name: "fail", Value: toggle(&c.Fail), OnlyPrinted: true, Help: "exit with 3 if there is a finding"},
		{Name: "load-from", Value: word(&load.From), Everywhere: true, Help: "read only from this `TIME`, as if nothing earlier had been recorded"},
		{Name: "load-to", Value: word(&load.To), Everywhere: true, Help: "read only up to this `TIME`"},
		{Name: "load-events", Value: list(&load.Events), Everywhere: true, Offers: eventNames, Help: "read only these `EVENTS`"},
		{Name: "load-clock", Value: word(&load.Clock), Everywhere: true, Help: "of a trace.dat whose instances have different clocks, read those with this `CLOCK`"},
		{Name: "symfs", Value: word(&load.SymFS), Everywhere: true, Help: "look for the recorded machine's binaries under this `DIR`"},
		{Name: "kallsyms", Value: word(&load.Kallsyms), Everywhere: true, Help: "take kernel symbols from this copy of /proc/kallsyms (`FILE`)"},
		{Name: "arch", Value: word(&load.Arch), Everywhere: true, Choices: architectures,
			Help: "name system calls for this `MACHINE`, where the file does not say"},
	}
}

func policyNames(Kind) []string   { return []string{"last", "first", "nested", "fifo"} }
func architectures(Kind) []string { return linux.Architectures }

// ShowNames lists the values of the kind's --show.
func (k Kind) ShowNames() []string { return names(k.Shows) }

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
