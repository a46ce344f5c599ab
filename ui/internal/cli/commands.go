package cli

import (
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/spf13/cobra"

	"tracetui/internal/suggest"
	"tracetui/ui/internal/export"
	"tracetui/ui/internal/view"
)

const noTraceHelp = `no FILE was named, and there is no trace.dat or perf.data here. Record one:
  sudo tracetui record --for 5s
and then run tracetui again. See tracetui --help for more`

func newRoot(in *invocation, version string) *cobra.Command {
	overview := view.KindOf(view.View{Subject: view.Overview})
	root := &cobra.Command{
		Use:   "tracetui [FILE]",
		Short: "Read a Linux trace in the terminal, and learn what was slow and why",
		Long: `tracetui opens a trace.dat, a perf.data, the text of ftrace or perf script,
Trace Event JSON, a HawkTracer dump or a DTrace flow listing. It pairs its
events into tables of intervals, and explains the slow ones.

With no command it starts the explorer, where ? lists the keys; when its output
is not a terminal it prints the overview instead. With no FILE it looks for
./trace.dat and then ./perf.data. "-" is standard input.

Exit status: 0 done, 1 unreadable input, no answer, too little memory or a failed
write, 2 wrong usage, 3 --fail or --fail-above applied, 128 + N signal N.`,
		Example: `  tracetui trace.dat
  tracetui new.dat --baseline old.dat
  ssh board cat /sys/kernel/tracing/trace | tracetui -`,
		Version: version, SilenceUsage: true, SilenceErrors: true, DisableAutoGenTag: true,
		ValidArgsFunction: in.completeArguments(false),
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				if _, err := os.Stat(args[0]); err == nil {
					return errors.New("name one trace; to compare two: tracetui NEW --baseline OLD")
				}
				return suggest.Unknown("command", args[0], commandNames(cmd))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, name := range []string{"trace.dat", "perf.data"} {
				if _, err := os.Stat(name); err == nil && len(args) == 0 {
					args = []string{name}
				}
			}
			if len(args) == 0 {
				return failed(advice{errors.New(noTraceHelp)})
			}
			in.open = in.open || isTerminal(in.stdout) && in.output == "" && in.format == ""
			return in.run(cmd, overview, args[0])
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", err, cmd.CommandPath())
	})
	in.addCommonFlags(root)
	completeFlag(root, "format", fixed(export.Names()))
	in.addOwnFlags(root, overview)
	for _, kind := range view.Kinds() {
		if kind.Name != "" {
			root.AddCommand(newViewCommand(in, kind))
		}
	}
	root.AddCommand(newRecord(in), newLive(in), newGuard(), newRecords(in), newExport(in), newCompletion(), newManual())
	return root
}

func commandNames(root *cobra.Command) (names []string) {
	for _, cmd := range root.Commands() {
		if !cmd.Hidden {
			names = append(names, cmd.Name())
		}
	}
	return names
}

// argumentAnd accepts one argument, and up to so many more.
func argumentAnd(more int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || len(args) > 1+more {
			return fmt.Errorf("usage: %s (see %s --help)", cmd.UseLine(), cmd.CommandPath())
		}
		return nil
	}
}

// takeTableName returns the files among a command's arguments, of which the last may be a table's name.
func (in *invocation) takeTableName(args []string, takesName bool) []string {
	if !takesName || len(args) == 1 {
		return args
	}
	in.View.Query.Table = args[len(args)-1]
	return args[:len(args)-1]
}

// newViewCommand makes the command that asks for a kind of view.
func newViewCommand(in *invocation, kind view.Kind) *cobra.Command {
	takesName := kind.Subject == view.Table && !kind.IsPair()
	cmd := &cobra.Command{
		Use: kind.Name + " " + kind.Arguments, Short: kind.Short, Long: kind.Long, Example: kind.Example,
		Args: argumentAnd(0), ValidArgsFunction: in.completeArguments(takesName),
		RunE: func(cmd *cobra.Command, args []string) error {
			paths := in.takeTableName(args, takesName)
			if len(paths) > 1 {
				return in.runSeveral(cmd, kind, paths)
			}
			return in.run(cmd, kind, paths[0])
		},
	}
	if kind.Subject == view.Table {
		cmd.Args = argumentAnd(math.MaxInt32 - 1)
	}
	in.addOwnFlags(cmd, kind)
	return cmd
}
