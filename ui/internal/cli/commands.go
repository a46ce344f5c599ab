package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"tracetui/internal/suggest"
	"tracetui/teval/analysis"
	"tracetui/ui/internal/view"
)

const noTraceHelp = `no FILE was named, and there is no trace.dat or perf.data here. Record one, as root:
  trace-cmd record -e sched -e irq sleep 5
  perf sched record -- sleep 5
and then run tracetui again. See tracetui --help for more`

func newRoot(in *invocation, version string) *cobra.Command {
	root := &cobra.Command{
		Use:   "tracetui [FILE]",
		Short: "Read a Linux trace in the terminal, and learn what was slow and why",
		Long: `tracetui opens a trace.dat, a perf.data, ftrace text, a HawkTracer dump or a DTrace
flow listing, pairs its events into tables of intervals, and explains the slow ones.

With no command it starts the explorer, where ? lists the keys; when its output
is not a terminal it prints the overview instead. With no FILE it looks for
./trace.dat and then ./perf.data. "-" is standard input.

Exit status: 0 done, 1 unreadable input or failed write, 2 wrong usage,
3 a --fail-above limit was passed.`,
		Example: `  tracetui trace.dat
  tracetui new.dat --baseline old.dat
  ssh board cat /sys/kernel/tracing/trace | tracetui -`,
		Version: version, SilenceUsage: true, SilenceErrors: true, DisableAutoGenTag: true,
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
			return in.run(cmd, view.Overview, args[0])
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", err, cmd.CommandPath())
	})
	in.addCommonFlags(root)
	in.addBaselineFlag(root)
	root.AddCommand(newInfo(in), newEvents(in), newRecords(in), newTable(in), newDelta(in), newTimeline(in), newCompletion(), newManual())
	in.addCompletions(root)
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

func (in *invocation) command(subject view.Subject, cmd *cobra.Command) *cobra.Command {
	cmd.Args = argumentAnd(0)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return in.run(cmd, subject, args[0]) }
	return cmd
}

func newInfo(in *invocation) *cobra.Command {
	return in.command(view.Info, &cobra.Command{
		Use: "info FILE", Short: "Say what a file holds, and its health",
		Example: "  tracetui info trace.dat\n  tracetui info perf.data --format json",
	})
}

func newEvents(in *invocation) *cobra.Command {
	cmd := in.command(view.Events, &cobra.Command{
		Use: "events FILE", Short: "List the events in time order",
		Example: `  tracetui events trace.dat --from 59.93 --to 59.95
  tracetui events trace.dat --filter 'prev_state == "D"' --fields prev_comm,next_comm`,
	})
	in.addFilterFlags(cmd, "events")
	cmd.Flags().StringSliceVar(&in.view.Fields, "fields", nil, "add a column for each of these `FIELDS`")
	in.addCursorFlag(cmd)
	return cmd
}

func newTable(in *invocation) *cobra.Command {
	var tables strings.Builder
	for _, t := range analysis.Catalog() {
		fmt.Fprintf(&tables, "\n  %-12s %s", t.Name, t.Measures)
	}
	cmd := &cobra.Command{
		Use: "table FILE [NAME]", Short: "Print a built-in table, or list those that a file supports",
		Long: "Print a built-in table or, without NAME, list those that the file supports.\n" + tables.String(),
		Example: `  tracetui table trace.dat wakeup --sort -max --limit 10
  tracetui table trace.dat wakeup --filter 'comm == "audio"' --show explain
  tracetui table trace.dat syscalls --by comm,syscall --format csv -o calls.csv
  tracetui table perf.data profile --format folded
  tracetui table new.dat wakeup --baseline old.dat --fail-above p99=20%`,
		Args: argumentAnd(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				in.view.Query.Table = args[1]
			}
			return in.run(cmd, view.Table, args[0])
		},
	}
	in.addTableFlags(cmd)
	flags, q := cmd.Flags(), &in.view.Query
	flags.StringVar(&q.Event, "event", "", "for profile and counts: take only this `EVENT`")
	flags.StringVar(&q.If, "if", "", "for counts: take only the events that pass this `FILTER`")
	flags.StringVar(&q.Value, "value", "", "for counts: give the statistics of this `FIELD` or marker counter")
	return cmd
}

func newDelta(in *invocation) *cobra.Command {
	cmd := in.command(view.Table, &cobra.Command{
		Use: "delta FILE --start EVENT --stop EVENT", Short: "Pair two events of your choice into a table",
		Example: `  tracetui delta trace.dat --start sched_waking --stop sched_switch --key pid=next_pid
  tracetui delta trace.dat --start print --stop print --key 'buf/^begin (\d+)/=buf/^end (\d+)/'
  tracetui delta trace.dat --start local_timer_entry --stop local_timer_entry --key cpu`,
	})
	in.addTableFlags(cmd)
	flags, p := cmd.Flags(), &in.pair
	flags.StringVar(&p.Start, "start", "", "the `EVENT` that starts an instance")
	flags.StringVar(&p.Stop, "stop", "", "the `EVENT` that stops it; the same one measures its period")
	flags.StringArrayVar(&p.Keys, "key", nil, "what the two must agree in: `FIELD[=STOPFIELD]`, where FIELD/REGEXP/ takes a capture; may repeat")
	flags.StringVar(&p.StartIf, "start-if", "", "take only the starts that pass this `FILTER`")
	flags.StringVar(&p.StopIf, "stop-if", "", "take only the stops that pass this `FILTER`")
	flags.StringVar(&in.policy, "policy", "last", "the `POLICY` for which open start a stop takes: last, first, nested or fifo")
	flags.StringVar(&p.Thread, "thread", "", "the `FIELD` that holds the pid an instance belongs to")
	return cmd
}

func newTimeline(in *invocation) *cobra.Command {
	cmd := in.command(view.Timeline, &cobra.Command{
		Use: "timeline FILE --task PID|NAME", Short: "List the states that a thread or a CPU went through",
		Example: `  tracetui timeline trace.dat --task audio --from 59.93 --to 59.95
  tracetui timeline trace.dat --cpu 1 --from +300ms --to +320ms --show explain`,
	})
	flags := cmd.Flags()
	in.addLimitFlag(cmd)
	flags.StringArrayVar(&in.view.Tasks, "task", nil, "the thread, by `PID` or name; may repeat")
	flags.IntSliceVar(&in.view.CPUs, "cpu", nil, "list who had these `CPUS`")
	flags.StringVar((*string)(&in.view.Show), "show", "", "the `VIEW` explain or path, for the time between --from and --to")
	in.addCursorFlag(cmd)
	return cmd
}
