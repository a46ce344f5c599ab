package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tracetui/internal/linux"
	"tracetui/internal/suggest"
	"tracetui/teval/tables"
	"tracetui/ui/internal/export"
	"tracetui/ui/internal/view"
)

// An invocation is what the flags said.
type invocation struct {
	stdout, stderr io.Writer

	view.CommandLine
	format, output string
	stats          bool

	open, ascii, mouse bool
	// ignored holds the warnings about flags that do nothing.
	ignored []string
}

// addCommonFlags adds the flags of every command.
func (in *invocation) addCommonFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&in.format, "format", "", "write in this `FORMAT`: "+strings.Join(export.Names(), ", ")+" (default: by the name after -o, or text)")
	flags.StringVarP(&in.output, "output", "o", "", "write to this `FILE`")
	flags.BoolVar(&in.open, "open", false, "show this view in the explorer")
	flags.BoolVar(&in.ascii, "ascii", false, "draw with ASCII characters only")
	flags.BoolVar(&in.mouse, "mouse", false, "let the mouse scroll and pick in the explorer")
	for _, o := range in.Options() {
		if o.Everywhere {
			in.addOption(root, flags, view.Kind{}, o)
		}
	}
}

// addOwnFlags adds the flags that a kind of view names.
func (in *invocation) addOwnFlags(cmd *cobra.Command, kind view.Kind) {
	for _, o := range in.Options() {
		if kind.Accepts(o) && !o.Everywhere {
			in.addOption(cmd, cmd.Flags(), kind, o)
		}
	}
}

func (in *invocation) addOption(cmd *cobra.Command, flags *pflag.FlagSet, kind view.Kind, o view.Option) {
	o.Value.Define(flags, o.Name, o.Help)
	if o.Choices != nil {
		flags.Lookup(o.Name).Usage += ": " + strings.Join(o.Choices(kind), ", ")
		completeFlag(cmd, o.Name, fixed(o.Choices(kind)))
	} else if o.Offers != nil {
		completeFlag(cmd, o.Name, in.fromTrace(o.Offers))
	}
}

// ineffectiveFlags words a warning for each flag on the line that does nothing for its view.
func (in *invocation) ineffectiveFlags(cmd *cobra.Command, kind view.Kind) (warnings []string) {
	given := cmd.Flags().Changed
	for _, o := range in.Options() {
		if why := kind.Ineffective(o, in.View, in.open); why != "" && given(o.Name) {
			warnings = append(warnings, why)
		}
	}
	if in.mouse && !in.open {
		warnings = append(warnings, "--mouse has no effect without --open")
	}
	if given("format") && in.open {
		warnings = append(warnings, "--format has no effect with --open")
	}
	return warnings
}

func oneOf(what, value string, choices []string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return suggest.Unknown(what, value, choices)
}

// setsOwnFlags reports whether the line has a flag other than those that every command takes.
func setsOwnFlags(cmd *cobra.Command) (set bool) {
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) { set = set || f.Changed })
	return set
}

func tableNames() (names []string) {
	for _, t := range tables.Catalog() {
		names = append(names, t.Name)
	}
	return names
}

func checkTableName(name string) error {
	unknown := oneOf("table", name, tableNames())
	if name == "" || unknown == nil {
		return nil
	}
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file, and not a table: name the table after the files, as in: tracetui table a.dat b.dat wakeup", name)
	}
	return unknown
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

func (in *invocation) toStdout() bool {
	return in.output == "" || in.output == "-" || export.IsStdout(in.output)
}

// settle completes the view, and finds what is wrong with the flags before any time goes to loading.
func (in *invocation) settle(cmd *cobra.Command, kind view.Kind, format export.Format) error {
	if err := in.CheckSizes(); err != nil {
		return err
	}
	v := &in.View
	v.Subject = kind.Subject
	if kind.IsPair() {
		if in.Pair.Start == "" || in.Pair.Stop == "" {
			return errors.New("delta needs --start EVENT and --stop EVENT")
		}
		v.Query.Pair = &in.Pair
	}
	if v.Show != "" {
		if err := oneOf("view", string(v.Show), kind.ShowNames()); err != nil {
			return err
		}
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
		{v.Tail && (v.Show != view.Explain && v.Show != view.Profile || v.Rank != 0), "--tail goes with --show explain or profile, and not with --rank"},
		{v.Rank != 0 && v.Show != view.Explain && v.Show != view.Path && v.Show != view.Profile && !in.open, "--rank goes with --show explain, path or profile"},
		{in.FailAbove != nil && (in.Source.Baseline == "" || !isTable || !compares || in.open), "--fail-above needs --baseline and a table's statistics"},
		{in.Source.Baseline != "" && !v.Show.Compares() && !in.open, "--baseline compares only stats, histogram and flame"},
		{in.Source.Baseline == "-" && in.Source.Path == "-", "standard input can be only one of the two traces"},
		{v.Query.WithinIf != "" && v.Query.Within == "", "--within-if goes with --within TABLE"},
		{v.Query.Having != "" && in.Source.Baseline != "" && !compares, "with --baseline, --having goes with --show stats"},
		{in.open && in.output != "", "--open shows the view, and -o writes it: choose one"},
		{in.open && !isTerminal(in.stdout), "--open needs a terminal"},
		{v.Subject == view.Timeline && v.Tasks == nil && v.CPUs == nil && v.Lanes == nil && !in.open && !(format.IsTimeline() && compares), "timeline needs --task PID|NAME, --cpu N or --lane EVENT.FIELD"},
	} {
		if check.wrong {
			return errors.New(check.message)
		}
	}
	load := in.Source.Options
	if load.Arch != "" && linux.Syscalls(load.Arch) == nil {
		return suggest.Unknown("architecture", load.Arch, linux.Architectures)
	}
	for _, path := range []string{load.SymFS, load.Kallsyms} {
		if _, err := os.Stat(path); path != "" && err != nil {
			return failed(err)
		}
	}
	for _, table := range []string{v.Query.Table, v.Query.Within} {
		if err := checkTableName(table); err != nil {
			return err
		}
	}
	in.ignored = in.ineffectiveFlags(cmd, kind)
	in.warn(in.ignored)
	return nil
}
