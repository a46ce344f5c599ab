package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/readers/tracefs"
	"tracetui/readers/tracefs/fake"
)

// useFake has record use a kernel that plays a file. It returns a command that ends when that is over.
func useFake(t *testing.T, name string) (k *fake.Kernel, untilPlayed []string) {
	k = fake.New(t, corpus.Shipped(name))
	saved := machine
	machine = func() tracefs.Machine { return k.Machine }
	t.Cleanup(func() {
		machine = saved
		if left, _ := filepath.Glob(k.Path(fake.Top + "instances/tracetui*")); left != nil {
			t.Errorf("%q is left", left)
		}
	})
	t.Chdir(t.TempDir())
	return k, []string{"--", "sh", "-c", `until [ -e "$0" ]; do sleep 0.05; done`, k.Played}
}

func filesHere(t *testing.T) string {
	names, err := filepath.Glob("*")
	must(t, err)
	return strings.Join(names, " ")
}

func TestRecordNamesTheCulpritAndKeepsTheOlderFile(t *testing.T) {
	_, command := useFake(t, "faults/once.dat")
	must(t, os.WriteFile("trace.dat", []byte("older"), 0o644))
	owner := os.Geteuid()
	if owner == 0 {
		owner = 1234
	}
	t.Setenv("SUDO_UID", strconv.Itoa(owner))
	if got := output(t, append([]string{"record"}, command...)...); !strings.Contains(got, "scanner") || !strings.Contains(got, "$ tracetui trace.dat\n") {
		t.Error(got)
	}
	info, err := os.Stat("trace.dat")
	must(t, err)
	if info.Mode() != 0o600 || int(info.Sys().(*syscall.Stat_t).Uid) != owner || string(corpus.Read(t, "trace.dat.old")) != "older" || filesHere(t) != "trace.dat trace.dat.old" {
		t.Errorf("%+v among %s", info, filesHere(t))
	}
}

func TestTheRecordingOfACommandThatFailsIsKept(t *testing.T) {
	useFake(t, "faults/once.dat")
	t.Setenv("TMPDIR", ".")
	o := run("record", "-o", "-", "--", "sh", "-c", "echo hello; sleep 0.1; exit 7")
	if o.status != exitFailure || !strings.Contains(o.stderr, "hello\n") || !strings.Contains(o.stderr, "sh failed (exit status 7); the recording is kept") || filesHere(t) != "" {
		t.Errorf("status %d, %q, and the files %s", o.status, o.stderr, filesHere(t))
	}
	if got := output(t, "info", file(t, "piped.dat", []byte(o.stdout))); !strings.Contains(got, "sched:sched_switch") {
		t.Error(got)
	}
}

// The wait is the one that testdata/README.md gives.
func TestTheFlightRecorderSavesTheInstanceAndWhatLedUpToIt(t *testing.T) {
	const start, wait, keep = 59_932_261_787, "11960684", 50_000_000
	_, command := useFake(t, "shop.dat")
	output(t, append([]string{"record", "--keep", "50ms", "--times", "2", "--until", `wakeup: comm == "audio" && duration > 10ms`}, command...)...)
	if filesHere(t) != "trace-1.dat" {
		t.Fatalf("one instance gave the files %q", filesHere(t))
	}
	if got := output(t, "table", "trace-1.dat", "wakeup", "--show", "instances", "--format", "csv"); !strings.Contains(got, ","+wait+",") {
		t.Errorf("%.300s", got)
	}
	from := strconv.FormatInt(start-keep, 10)
	_, want := csvOf(t, "events", shop, "--from", from, "--limit", "1")
	if _, got := csvOf(t, "events", "trace-1.dat", "--limit", "1"); got[0][0] != want[0][0] {
		t.Errorf("it starts with %q, want %q", got, want)
	}
}

func TestTheFlightRecorderStopsOnAFinding(t *testing.T) {
	useFake(t, "faults/once.dat")
	if got := output(t, "record", "--keep", "300ms", "--for", "20s", "--until", `findings: victim == "alarm"`); !strings.Contains(got, "scanner") {
		t.Error(got)
	}
}

func TestATriggerThatNeverFiresSavesNothing(t *testing.T) {
	useFake(t, "faults/once.dat")
	if o := run("record", "--for", "50ms", "--until", "wakeup: duration > 1s"); o.status != exitDone || !strings.Contains(o.stderr, "nothing was saved") || filesHere(t) != "" {
		t.Errorf("%+v", o)
	}
}

func TestAWrongNameInATriggerIsRefusedAtTheFirstLook(t *testing.T) {
	useFake(t, "faults/once.dat")
	if o := run("record", "--for", "20s", "--until", "wakeup: duratoin > 1s"); o.status != exitUsage || !strings.Contains(o.stderr, "did you mean duration") {
		t.Errorf("%+v", o)
	}
}

func TestRecordRefusesBeforeItStarts(t *testing.T) {
	k, _ := useFake(t, "faults/once.dat")
	must(t, errors.Join(os.Symlink("elsewhere", "link.dat"), os.Symlink(".", "planted")))
	for command, why := range map[string]string{
		"record --times 2": "needs --until", "record --for 0s": "above 0", "record --until wakeups": "did you mean wakeup", "record --until wakeup:(": "--until",
		"record --user nobody": "needs a COMMAND", "record --from 1": "takes no --from", "live": "needs a terminal",
	} {
		run(line(command)...).refused(t, exitUsage, why)
	}
	failures := map[string]string{"record -- ./missing": "missing", "record -o link.dat": "plain file", "record -o missing/a.dat": "cannot write in missing"}
	if os.Lchown("planted", 4321, 4321) == nil {
		failures["record -o planted/a.dat"] = "another user"
	}
	for command, why := range failures {
		run(line(command)...).refused(t, exitFailure, why)
	}
	if k.Instance != "" {
		t.Error("an instance was made")
	}
}
