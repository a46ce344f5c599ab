// Command compare times tracetui beside the trace-cmd and perf on PATH, on any trace.dat or perf.data.
//
//	go run ./scripts/compare [-runs N] [-job JOB] [-tracetui PROGRAM] [-kernelshark PROGRAM] [-profile SYMFS] FILE...
//
// Each figure is the median of whole processes, run in turn so that a busy machine slows all programs and files alike.
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// A comparison says which programs to run, and how often.
type comparison struct {
	tracetui, kernelShark string
	runs                  int
	// symFS is set to compare profiles.
	symFS string
	// job is the only one to run, if it is set.
	job string
}

func main() {
	var c comparison
	flag.IntVar(&c.runs, "runs", 5, "run each command `N` times")
	flag.StringVar(&c.tracetui, "tracetui", "", "measure this `PROGRAM`, and do not build one from the checkout")
	flag.StringVar(&c.kernelShark, "kernelshark", "", "set the overview against this `PROGRAM`, which loads the trace.dat it is given with libkshark")
	flag.StringVar(&c.symFS, "profile", "", "compare the profile of a perf.data, whose binaries are under `SYMFS`")
	flag.StringVar(&c.job, "job", "", "run only this `JOB`: overview, wakeup or events")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: compare [OPTIONS] FILE...")
		flag.PrintDefaults()
	}
	flag.Parse()
	if flag.NArg() == 0 || c.runs < 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := c.run(os.Stdout, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "compare:", err)
		os.Exit(1)
	}
}

func (c comparison) run(w io.Writer, files []string) error {
	if c.tracetui == "" {
		dir, err := os.MkdirTemp("", "compare")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		build := exec.Command("go", "build", "-o", dir, "tracetui")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		if err := execute(build); err != nil {
			return err
		}
		c.tracetui = filepath.Join(dir, "tracetui")
	}
	fmt.Fprintf(w, "Medians of %d runs on %d CPUs, %s/%s\n", c.runs, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	var trials []trial
	for _, file := range files {
		t, err := c.trialOn(file)
		if err != nil {
			return err
		}
		trials = append(trials, t)
	}
	hold(trials, c.runs)
	for _, t := range trials {
		if err := t.report(w); err != nil {
			return err
		}
	}
	return nil
}

func (c comparison) contests(file, format string) ([]contest, error) {
	wakeup := contest{job: "wakeup", ours: side{command: []string{c.tracetui, "table", file, "wakeup"}}}
	events := contest{job: "events", ours: side{command: []string{c.tracetui, "events", file}}}
	overview := contest{job: "overview", ours: side{command: []string{c.tracetui, "--format", "text", "--", file}}}
	switch format {
	case "trace.dat":
		wakeup.peer.command, events.peer.command = []string{"trace-cmd", "report", "--profile", "-i", file}, []string{"trace-cmd", "report", "-N", "-i", file}
		if c.kernelShark != "" {
			overview.peer.command = []string{c.kernelShark, file}
		}
	case "perf.data":
		if c.symFS != "" {
			ours := []string{c.tracetui, "table", file, "profile", "--symfs", c.symFS}
			peer := []string{"perf", "report", "-f", "--stdio", "--symfs", c.symFS, "-i", file}
			return []contest{{"profile", side{command: ours}, side{command: peer}}}, nil
		}
		// Without -f, perf refuses a file that belongs to someone else.
		wakeup.peer.command = []string{"perf", "sched", "-f", "latency", "-i", file}
		events.peer.command = []string{"perf", "script", "-f", "-i", file}
		overview.peer.command = wakeup.peer.command
	default:
		return nil, fmt.Errorf("%s is %s, which neither trace-cmd nor perf reads", file, format)
	}
	return []contest{overview, wakeup, events}, nil
}

func (c comparison) trialOn(file string) (trial, error) {
	// This also brings the file into the page cache, for both sides.
	info, err := c.describe(file)
	if err != nil {
		return trial{}, err
	}
	contests, err := c.contests(file, info.Format)
	if err != nil {
		return trial{}, err
	}
	t := trial{file: file, events: info.Events}
	for _, contest := range contests {
		if c.job == "" || c.job == contest.job {
			t.contests = append(t.contests, contest)
		}
	}
	return t, nil
}

type fileInfo struct {
	Format string
	Events int
}

func (c comparison) describe(file string) (info fileInfo, err error) {
	cmd, out := exec.Command(c.tracetui, "info", file, "--format", "json"), new(bytes.Buffer)
	cmd.Stdout = out
	if err := execute(cmd); err != nil {
		return info, err
	}
	err = json.Unmarshal(out.Bytes(), &info)
	return info, err
}
