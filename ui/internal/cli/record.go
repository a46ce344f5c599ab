package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tracetui/internal/units"
	"tracetui/readers/tracefs"
	"tracetui/ui/internal/export"
	"tracetui/ui/internal/record"
	"tracetui/ui/internal/text"
	"tracetui/ui/internal/tui"
	"tracetui/ui/internal/view"
)

// guardCommand is run by a recorder, to clean up if that is killed.
const guardCommand = "record-guard"

// machine is replaced by tests.
var machine = func() tracefs.Machine {
	m := tracefs.At("/")
	if self, err := os.Executable(); err == nil {
		m.Guard = []string{self, guardCommand}
	}
	return m
}

func newGuard() *cobra.Command {
	return &cobra.Command{Use: guardCommand, Hidden: true, Run: func(*cobra.Command, []string) { machine().Outlive(os.Stdin) }}
}

func addEventFlags(flags *pflag.FlagSet, options *tracefs.Options) {
	flags.StringSliceVarP(&options.Events, "event", "e", nil, "record this `EVENT` or group too, or with a ! before it leave it out")
	flags.BoolVar(&options.Stacks, "stacks", false, "record the kernel's stack at each sleep and wakeup")
}

// checkRecording refuses those of the flags of every command that are about reading a trace.
func checkRecording(cmd *cobra.Command, taken ...string) (err error) {
	cmd.InheritedFlags().VisitAll(func(f *pflag.Flag) {
		if f.Changed && !slices.Contains(taken, f.Name) {
			err = fmt.Errorf("%s takes no --%s", cmd.Name(), f.Name)
		}
	})
	return cmp.Or(err, failed(tracefs.Supported()))
}

// recordingError tells wrong usage from the rest.
func recordingError(err error) error {
	if errors.Is(err, tracefs.ErrEvent) || errors.Is(err, record.ErrTrigger) {
		return err
	}
	return failed(err)
}

func newRecord(in *invocation) *cobra.Command {
	var job record.Job
	var until, user string
	cmd := &cobra.Command{
		Use: "record [-o FILE] [-- COMMAND]", Short: "Record this machine, or wait for a fault and save it",
		Long: `Record the events that findings use into trace.dat, until COMMAND ends, the
time is up, or Ctrl-C. It needs root. With --until it is a flight recorder: it
holds the last seconds in memory, and saves them when the trigger fires.`,
		Example: `  sudo tracetui record -- make
  ssh host sudo tracetui record --for 5s -o - | tracetui -
  sudo tracetui record --keep 2s --until findings
  sudo tracetui record --until 'wakeup: comm == "audio" && duration > 1ms'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cmp.Or(checkRecording(cmd, "output"), in.settleJob(cmd, &job, until), in.settleCommand(&job, args, user)); err != nil {
				return err
			}
			return recordingError(job.Run(cmd.Context()))
		},
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	addEventFlags(flags, &job.Options)
	flags.DurationVar(&job.For, "for", 0, "stop after this `DURATION`")
	flags.DurationVar(&job.Keep, "keep", 0, "save only the last `DURATION`, or that much before the trigger (default 2s with --until)")
	flags.StringVar(&until, "until", "", "save when this `TRIGGER` fires: findings, or a table, with ': FILTER' after either")
	flags.IntVar(&job.Times, "times", 1, "go on until the trigger has fired `N` times, and save a file for each")
	flags.StringVar(&user, "user", "", "run COMMAND as the user of this `NAME`")
	completeFlag(cmd, "until", fixed(append([]string{"findings"}, tableNames()...)))
	return cmd
}

func (in *invocation) settleJob(cmd *cobra.Command, job *record.Job, until string) (err error) {
	const usualKeep, mostTimes = 2 * time.Second, 10_000
	given := cmd.Flags().Changed
	job.Machine, job.Path = machine(), cmp.Or(in.output, "trace.dat")
	if in.output != "" && in.toStdout() {
		job.Pipe = in.stdout
	}
	switch {
	case given("for") && job.For <= 0 || given("keep") && job.Keep <= 0 || job.Times < 1 || job.Times > mostTimes:
		return fmt.Errorf("--for and --keep must be above 0, and --times from 1 to %s", units.Count(mostTimes))
	case job.Times > 1 && (!given("until") || job.Pipe != nil):
		return errors.New("--times needs --until, and a file to write")
	case isTerminal(job.Pipe):
		return errors.New("a trace.dat is binary: name a file with -o, or use a pipe")
	case given("until"):
		if job.Until, err = record.ParseTrigger(until); err != nil {
			return err
		}
		job.Keep, err = cmp.Or(job.Keep, usualKeep), checkTableName(job.Until.Table)
	}
	in.narrate(cmd.Context(), job)
	return err
}

func (in *invocation) settleCommand(job *record.Job, args []string, user string) error {
	if len(args) == 0 {
		if user != "" {
			return errors.New("--user needs a COMMAND")
		}
		return nil
	}
	path, err := exec.LookPath(args[0])
	if err != nil {
		return failed(err)
	}
	// The command's output would be written over the line of progress.
	job.Command, job.Progress = &exec.Cmd{Path: path, Args: args, Stdin: os.Stdin, Stdout: in.stdout, Stderr: in.stderr}, nil
	if job.Pipe != nil {
		job.Command.Stdout = in.stderr
	}
	if user != "" {
		return record.RunAs(job.Command, user)
	}
	return nil
}

// narrate has a job say what it does. One that writes to a pipe may share the terminal with the explorer, and only warns.
func (in *invocation) narrate(ctx context.Context, job *record.Job) {
	job.Warn = func(warning string) { in.warn([]string{warning}) }
	job.Tell = func(line string) {
		if job.Pipe == nil {
			fmt.Fprintln(in.stderr, "tracetui:", text.Safe(line))
		}
	}
	if job.Pipe == nil && isTerminal(in.stderr) {
		job.Progress = func(line string) { fmt.Fprint(in.stderr, "\x1b[K", line, "\r") }
	}
	job.Saved = func(path string) {
		if err := in.printFindings(ctx, path); err != nil {
			job.Warn("the file is saved, but its findings cannot be shown: " + err.Error())
		}
	}
}

func (in *invocation) printFindings(ctx context.Context, path string) error {
	session, err := view.Open(ctx, view.Source{Path: path})
	if err != nil {
		return err
	}
	report, err := session.Render(ctx, view.View{Subject: view.Findings, Limit: view.OverviewFindings})
	if err != nil {
		return err
	}
	in.warn(session.Warnings())
	if err := export.Write(ctx, in.stdout, report, export.Options{Format: export.Text, Terminal: isTerminal(in.stdout)}); err != nil {
		return err
	}
	_, err = fmt.Fprintf(in.stdout, "\nSaved %s. To explore it:\n   $ %s\n", session.Clock.Duration(session.Info.End-session.Info.Start),
		text.Safe(strings.Join(session.Command(view.View{Subject: view.Overview}), " ")))
	return err
}

func newLive(in *invocation) *cobra.Command {
	var options tracefs.Options
	cmd := &cobra.Command{
		Use: "live", Short: "Show the overview of this machine's last seconds, kept fresh", Args: cobra.NoArgs,
		Long: `Record this machine, and show the findings and tables of its last seconds. Space
freezes them into an ordinary trace, which E can save. It needs root.`,
		Example: "  sudo tracetui live --keep 10s",
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch err := checkRecording(cmd, "ascii", "mouse"); {
			case err != nil:
				return err
			case options.Keep <= 0:
				return errors.New("--keep must be above 0")
			case !isTerminal(in.stdout):
				return errors.New("live needs a terminal; record writes a file")
			}
			// A recorder that is closing still has the markers.
			var turn sync.Mutex
			watch := func(ctx context.Context, show func(*view.Session) error, warn func(string)) error {
				turn.Lock()
				defer turn.Unlock()
				options.Warn = warn
				return record.Live(ctx, machine(), options, show)
			}
			return recordingError(tui.Run(cmd.Context(), tui.Config{Watch: watch, Save: record.Save, ASCII: in.ascii, Mouse: in.mouse}))
		},
	}
	addEventFlags(cmd.Flags(), &options)
	cmd.Flags().DurationVar(&options.Keep, "keep", 5*time.Second, "show the last `DURATION`")
	return cmd
}
