package cli

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func TestVersion(t *testing.T) {
	if got := output(t, "--version"); got != "tracetui version 1.2.3\n" {
		t.Error(got)
	}
}

func TestEveryCommandAndFlagIsExplained(t *testing.T) {
	root, page := newRoot(new(invocation), ""), output(t, "man")
	for _, cmd := range append(root.Commands(), root) {
		if cmd.Hidden {
			continue
		}
		help := output(t, append(strings.Fields(cmd.CommandPath())[1:], "--help")...)
		if !strings.Contains(cmd.Example, cmd.CommandPath()+" ") || !strings.Contains(help, cmd.Example) || !strings.Contains(page, roff(cmd.Example)) {
			t.Errorf("%s lacks examples", cmd.CommandPath())
		}
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if f.Usage == "" || !strings.Contains(page, strings.TrimPrefix(roff("--"+f.Name), `\&`)) {
				t.Errorf("%s --%s lacks help", cmd.CommandPath(), f.Name)
			}
		})
	}
}

func TestManPageHasNoWarnings(t *testing.T) {
	if _, err := exec.LookPath("groff"); err != nil {
		t.Skip("groff is not installed")
	}
	groff := exec.Command("groff", "-k", "-man", "-Tutf8", "-ww", "-z", file(t, "tracetui.1", []byte(output(t, "man"))))
	if warnings, err := groff.CombinedOutput(); err != nil || len(warnings) > 0 {
		t.Errorf("%v: %s", err, warnings)
	}
}

func TestCompletionsComeFromTheFileOnTheLine(t *testing.T) {
	const delta = "delta PERF --start sched_waking --stop sched_switch "
	for command, want := range map[string]string{
		"t":                                  "table timeline",
		"completion f":                       "bash zsh fish powershell",
		"table SHOP w":                       "wakeup workqueue",
		"table PERF w":                       "wakeup",
		"table missing w":                    "",
		"table - w":                          "",
		"table PERF wakeup --by comm,wak":    "comm,waker",
		"table PERF wakeup --sort -ma":       "-max -max_ts",
		"delta PERF --start sched_wak":       "sched_wakeup_new sched_waking",
		"delta PERF --stop sched:sched_sw":   "sched:sched_switch",
		delta + "--key pid=next_p":           "pid=next_pid pid=next_prio",
		"events PERF --fields cpu,prev_s":    "cpu,prev_state",
		"PERF --load-events sched_migr":      "sched_migrate_task",
		"timeline PERF --task au":            "audio",
		"timeline PERF --task audio --show=": "stats explain path calls",
	} {
		var got []string
		for word := range strings.Lines(output(t, line(cobra.ShellCompNoDescRequestCmd+" "+command)...)) {
			if word[0] != ':' {
				got = append(got, strings.TrimSpace(word))
			}
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: %q, want %s", command, got, want)
		}
	}
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		if script := output(t, "completion", shell); !strings.Contains(script, shell+" completion") || !strings.Contains(script, cobra.ShellCompRequestCmd) {
			t.Errorf("%s: %.80q", shell, script)
		}
	}
}
