// Package record runs a recording for the commands record and live: it decides when to stop, and what to save where.
package record

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"tracetui/internal/units"
	"tracetui/readers/tracefs"
	"tracetui/ui/internal/interrupt"
)

// A Job is one run of the command record.
type Job struct {
	Machine tracefs.Machine
	tracefs.Options
	For     time.Duration // 0 for no limit
	Command *exec.Cmd     // may be nil
	Until   *Trigger      // may be nil; it needs Keep
	Times   int
	// Path names the file, unless there is a Pipe to write it to.
	Path string
	Pipe io.Writer
	// Tell is given a line for the user. Progress, if set, is given one that replaces the last, and "" in the end.
	Tell, Progress func(string)
	// Saved is called with each file.
	Saved func(path string)

	folder   *folder
	recorder *tracefs.Recorder
}

// ErrCommand is wrapped by the error for a command that failed. The recording has been saved all the same.
var ErrCommand = errors.New("the recording is kept")

// Run records, and leaves no instance behind.
func (j *Job) Run(ctx context.Context) (err error) {
	if err := j.prepare(); err != nil {
		return err
	}
	defer j.folder.Close()
	defer j.Spool.Close()
	if j.recorder, err = j.Machine.Start(j.Options); err != nil {
		return err
	}
	defer closeOnExit(j.recorder, j.Warn)()
	recording, end := interrupt.Catch(ctx)
	defer end()
	if j.For > 0 {
		defer time.AfterFunc(j.For, end).Stop()
	}
	j.Tell(j.plan())
	exited := make(chan error, 1)
	if j.Command != nil {
		if err := j.Command.Start(); err != nil {
			return err
		}
		defer func() { _ = j.Command.Process.Signal(syscall.SIGTERM) }()
		go func() {
			// A command that ends after the recording was ended by it, or by the same Ctrl-C.
			if err := j.Command.Wait(); recording.Err() == nil && !diedOfCtrlC(j.Command) {
				exited <- err
			}
			end()
		}()
	}
	if j.Until != nil {
		err = j.watch(ctx, recording)
	} else {
		err = j.recordAll(ctx, recording)
	}
	if len(exited) > 0 && err == nil {
		if failure := <-exited; failure != nil {
			return fmt.Errorf("%s failed (%v); %w", j.Command.Args[0], failure, ErrCommand)
		}
	}
	return err
}

func diedOfCtrlC(command *exec.Cmd) bool {
	return command.ProcessState.Sys().(syscall.WaitStatus).Signal() == syscall.SIGINT
}

// closeOnExit has a recorder closed by the result, or else by a signal that ends the program.
func closeOnExit(r *tracefs.Recorder, warn func(string)) func() {
	forget := interrupt.Defer(func() { _ = r.Close() })
	return func() {
		if err := r.Close(); err != nil {
			warn(err.Error())
		}
		forget()
	}
}

// prepare finds what is wrong with the output now, and not when there is something to lose.
func (j *Job) prepare() (err error) {
	dir := filepath.Dir(j.Path)
	if j.Pipe != nil {
		if j.Keep > 0 {
			return nil
		}
		dir = spoolFolder()
	}
	if j.folder, err = openFolder(dir); err != nil {
		return err
	}
	for n := 1; n <= j.Times && j.Pipe == nil && err == nil; n++ {
		err = j.folder.check(filepath.Base(j.pathOf(n)))
	}
	if err == nil {
		j.Spool, err = j.folder.newSpool()
	}
	if err == nil && j.Keep > 0 {
		err, j.Spool = j.Spool.Close(), nil
	}
	return err
}

// spoolFolder prefers /var/tmp, as /tmp is often in memory. A small board may have only the latter.
func spoolFolder() string {
	if _, err := os.Stat("/var/tmp"); err == nil && os.Getenv("TMPDIR") == "" {
		return "/var/tmp"
	}
	return os.TempDir()
}

// pathOf numbers the files, if there are several: trace-2.dat.
func (j *Job) pathOf(n int) string {
	if j.Times == 1 {
		return j.Path
	}
	ending := filepath.Ext(j.Path)
	return fmt.Sprintf("%s-%d%s", strings.TrimSuffix(j.Path, ending), n, ending)
}

func (j *Job) plan() string {
	var ends []string
	if j.Until != nil {
		ends = append(ends, "the trigger fires")
	}
	if j.Command != nil {
		ends = append(ends, j.Command.Args[0]+" ends")
	}
	if j.For > 0 {
		ends = append(ends, j.For.String()+" have passed")
	}
	return "recording until " + strings.Join(append(ends, "Ctrl-C"), ", or ")
}

// wait reports whether the recording goes on after a time.
func (j *Job) wait(recording context.Context, rest time.Duration) bool {
	ticks, rested := time.NewTicker(time.Second), time.After(rest)
	defer ticks.Stop()
	if j.Progress != nil {
		defer j.Progress("")
	}
	for {
		if j.Progress != nil {
			j.Progress(j.recorder.Elapsed().Truncate(time.Second).String() + ", " + j.counts())
		}
		select {
		case <-recording.Done():
			return false
		case <-j.recorder.Failed():
			return false
		case <-rested:
			return true
		case <-ticks.C:
		}
	}
}

func (j *Job) counts() string {
	events, lost := j.recorder.Counts()
	return units.Plural(events, "event") + ", " + units.Count(lost) + " lost"
}

// stop frees the kernel's buffers too, as saving may take long.
func (j *Job) stop() error {
	if err := j.recorder.Stop(); err != nil {
		return err
	}
	j.Tell("recorded " + j.counts())
	if _, lost := j.recorder.Counts(); lost > 0 {
		j.Warn("events came faster than they could be read: record fewer, as with -e '!raw_syscalls'")
	}
	if err := j.recorder.Close(); err != nil {
		j.Warn(err.Error())
	}
	return nil
}

// recordAll saves the whole recording, or with Keep its end.
func (j *Job) recordAll(ctx, recording context.Context) error {
	start := func() int64 {
		if j.Keep == 0 {
			return math.MinInt64
		}
		return j.recorder.Now() - int64(j.Keep)
	}
	for j.wait(recording, time.Second) {
		if j.Keep > 0 {
			j.recorder.Forget(start())
		}
	}
	from := start()
	if err := j.stop(); err != nil {
		return err
	}
	window, err := j.recorder.Since(from)
	if err != nil {
		return err
	}
	return j.save(ctx, window, 1)
}

// save writes the n-th file.
func (j *Job) save(ctx context.Context, window *tracefs.Window, n int) error {
	if j.Pipe != nil {
		return window.Write(ctx, j.Pipe)
	}
	if err := j.folder.save(filepath.Base(j.pathOf(n)), func(w io.Writer) error { return window.Write(ctx, w) }); err != nil {
		return err
	}
	j.Saved(j.pathOf(n))
	return nil
}
