package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tracetui/internal/linux"
	"tracetui/internal/suggest"
	"tracetui/teval"
	"tracetui/teval/analysis"
	"tracetui/ui/internal/export"
	"tracetui/ui/internal/view"
)

// An invocation is what the flags said.
type invocation struct {
	stdout, stderr io.Writer

	source         view.Source
	view           view.View
	pair           analysis.Pair
	policy         string
	from, to, at   string
	format, output string
	failAbove      []string
	stats          bool

	open, ascii, mouse bool
}

func (in *invocation) addCommonFlags(root *cobra.Command) {
	flags, load := root.PersistentFlags(), &in.source.Options
	flags.StringVar(&in.format, "format", "", "write in this `FORMAT`: "+strings.Join(export.Names(), ", ")+" (default: by the name after -o, or text)")
	flags.StringVarP(&in.output, "output", "o", "", "write to this `FILE`")
	flags.StringVar(&in.from, "from", "", "show only from this `TIME`: 59.9442, or +300ms from the start")
	flags.StringVar(&in.to, "to", "", "show only up to this `TIME`")
	flags.StringVar(&load.From, "load-from", "", "read only from this `TIME`, as if nothing earlier had been recorded")
	flags.StringVar(&load.To, "load-to", "", "read only up to this `TIME`")
	flags.StringSliceVar(&load.Events, "load-events", nil, "read only these `EVENTS`")
	flags.StringVar(&load.SymFS, "symfs", "", "look for the recorded machine's binaries under this `DIR`")
	flags.StringVar(&load.Kallsyms, "kallsyms", "", "take kernel symbols from this copy of /proc/kallsyms (`FILE`)")
	flags.StringVar(&load.Arch, "arch", "", "name system calls for this `MACHINE`, where the file does not say")
	flags.BoolVar(&in.open, "open", false, "show this view in the explorer")
	flags.BoolVar(&in.ascii, "ascii", false, "draw with ASCII characters only")
	flags.BoolVar(&in.mouse, "mouse", false, "let the mouse scroll and pick in the explorer")
}

func (in *invocation) addBaselineFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&in.source.Baseline, "baseline", "", "compare with this earlier trace (`FILE`)")
}

func (in *invocation) addCursorFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&in.at, "at", "", "with --open, put the cursor at this `TIME`")
}

func (in *invocation) addFilterFlags(cmd *cobra.Command, what string) {
	cmd.Flags().StringVar(&in.view.Query.Filter, "filter", "", "keep the "+what+" that pass this `FILTER`")
	in.addLimitFlag(cmd)
}

func (in *invocation) addLimitFlag(cmd *cobra.Command) {
	cmd.Flags().IntVar(&in.view.Limit, "limit", 0, "print at most `N` rows")
}

func (in *invocation) addTableFlags(cmd *cobra.Command) {
	in.addFilterFlags(cmd, "instances")
	in.addBaselineFlag(cmd)
	flags, v := cmd.Flags(), &in.view
	flags.StringSliceVar(&v.Query.By, "by", nil, "group by these `KEYS`; none gives one row")
	flags.StringSliceVar(&v.Sort, "sort", nil, "sort by these `COLUMNS`; -max is descending")
	flags.StringVar((*string)(&v.Show), "show", "", "the `VIEW`: stats, instances, histogram, heatmap, flame, explain or path (default stats)")
	flags.BoolVar(&v.Query.Unpaired, "unpaired", false, "take the intervals that never stopped or never started")
	flags.IntVar(&v.Rank, "rank", 0, "explain the `N`-th longest instance (default 1)")
	flags.BoolVar(&v.Tail, "tail", false, "explain all instances at or above p99, beside a typical one")
	flags.BoolVar(&v.Linear, "linear", false, "give a histogram buckets of equal width")
	flags.IntVar(&v.Resolution, "resolution", 0, "`N` log buckets an octave, linear buckets in all, or columns of a heat map")
	flags.StringSliceVar(&in.failAbove, "fail-above", nil, "with --baseline, exit with 3 if a row grew past a `LIMIT` such as p99=20%")
}

func oneOf[T ~string](what string, value T, choices []T) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return suggest.Unknown(what, string(value), asStrings(choices))
}

func asStrings[T ~string](values []T) (names []string) {
	for _, value := range values {
		names = append(names, string(value))
	}
	return names
}

func showsOf(cmd *cobra.Command) []view.Show {
	if cmd.Name() == string(view.Timeline) {
		return []view.Show{view.Stats, view.Explain, view.Path}
	}
	return view.Shows
}

// setsOwnFlags reports whether the line has a flag other than those that every command takes.
func setsOwnFlags(cmd *cobra.Command) (set bool) {
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) { set = set || f.Changed })
	return set
}

func tableNames() (names []string) {
	for _, t := range analysis.Catalog() {
		names = append(names, t.Name)
	}
	return names
}

func (in *invocation) exportOptions() (export.Options, error) {
	format, err := export.Choose(in.format, in.output)
	if err != nil {
		return export.Options{}, err
	}
	if ending := filepath.Ext(in.output); format == "" && ending != "" {
		in.warn([]string{"no format has the ending " + ending + ", so this is text; choose with --format"})
	}
	options := export.Options{Format: cmp.Or(format, export.Text), ASCII: in.ascii}
	options.Terminal = in.toStdout() && isTerminal(in.stdout) || isDevice(in.output)
	if options.Format.IsBinary() && options.Terminal && in.toStdout() {
		return options, fmt.Errorf("%s is binary: name a file with -o", format)
	}
	return options, nil
}

// toStdout counts /dev/stdout in: if that leads to a file, replacing it would undo the shell's >>.
func (in *invocation) toStdout() bool {
	return in.output == "" || in.output == "-" || in.output == "/dev/stdout"
}

// settle completes the view, and finds what is wrong with the flags before any time goes to loading.
func (in *invocation) settle(cmd *cobra.Command, format export.Format) error {
	v := &in.view
	if cmd.Name() == "delta" {
		policy, err := teval.ParsePolicy(in.policy)
		if err != nil {
			return err
		}
		if in.pair.Start == "" || in.pair.Stop == "" {
			return errors.New("delta needs --start EVENT and --stop EVENT")
		}
		in.pair.Policy, v.Query.Pair = policy, &in.pair
	}
	isTable := view.NamesTable(v.Query)
	if v.Show == "" && (v.Tail || v.Rank != 0) {
		v.Show = view.Explain
	}
	fitted, err := format.Fit(*v)
	if err != nil {
		return err
	}
	*v = fitted
	compares := cmp.Or(v.Show, view.Stats) == view.Stats
	for _, check := range []struct {
		wrong   bool
		message string
	}{
		{v.Subject == view.Table && !isTable && !in.open && setsOwnFlags(cmd), "these options need a table's NAME: tracetui table FILE lists them"},
		{v.Limit < 0 || v.Rank < 0 || cmd.Flags().Changed("rank") && v.Rank == 0, "--limit and --rank count from 1"},
		{v.Resolution < 0 || v.Resolution > view.MaxResolution, fmt.Sprintf("--resolution goes up to %d", view.MaxResolution)},
		{v.Show == view.Histogram && !v.Linear && v.Resolution&(v.Resolution-1) != 0, "log buckets need a --resolution of 1, 2, 4, 8..."},
		{v.Tail && (v.Show != view.Explain || v.Rank != 0), "--tail goes with --show explain, and not with --rank"},
		{v.Rank != 0 && v.Show != view.Explain && v.Show != view.Path && !in.open, "--rank goes with --show explain or path"},
		{in.failAbove != nil && (in.source.Baseline == "" || !isTable || !compares || in.open), "--fail-above needs --baseline and a table's statistics"},
		{in.source.Baseline != "" && !compares && v.Show != view.Histogram && !in.open, "--baseline compares only stats and histogram"},
		{in.source.Baseline == "-" && in.source.Path == "-", "standard input can be only one of the two traces"},
		{in.open && in.output != "", "--open shows the view, and -o writes it: choose one"},
		{in.open && !isTerminal(in.stdout), "--open needs a terminal"},
		{v.Subject == view.Timeline && v.Tasks == nil && v.CPUs == nil && !in.open, "timeline needs --task PID|NAME or --cpu N"},
	} {
		if check.wrong {
			return errors.New(check.message)
		}
	}
	load := in.source.Options
	if load.Arch != "" && linux.Syscalls(load.Arch) == nil {
		return suggest.Unknown("architecture", load.Arch, linux.Architectures)
	}
	for _, path := range []string{load.SymFS, load.Kallsyms} {
		if _, err := os.Stat(path); path != "" && err != nil {
			return failed(err)
		}
	}
	if v.Query.Table != "" {
		if err := oneOf("table", v.Query.Table, tableNames()); err != nil {
			return err
		}
	}
	return oneOf("view", cmp.Or(v.Show, view.Stats), showsOf(cmd))
}

// window reads --from and --to.
func (in *invocation) window(parse func(string) (int64, error)) (*analysis.Window, error) {
	if in.from == "" && in.to == "" {
		return nil, nil
	}
	w := &analysis.Window{From: math.MinInt64, To: math.MaxInt64}
	var badFrom, badTo error
	if in.from != "" {
		w.From, badFrom = parse(in.from)
	}
	if in.to != "" {
		w.To, badTo = parse(in.to)
	}
	if err := cmp.Or(badFrom, badTo); err != nil || w.From <= w.To {
		return w, err
	}
	return nil, errors.New("--to is before --from")
}

// timedView adds the times, which can be read only once the trace's clock and start are known.
func (in *invocation) timedView(s *view.Session) (v view.View, err error) {
	parse := func(text string) (int64, error) { return s.Clock.ParseTime(text, s.Info.Start) }
	v = in.view
	if v.Query.Window, err = in.window(parse); err == nil && in.at != "" {
		v.At = new(int64)
		*v.At, err = parse(in.at)
	}
	return v, err
}
