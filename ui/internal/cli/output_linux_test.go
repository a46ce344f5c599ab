package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/creack/pty"

	"tracetui/internal/corpus"
)

func TestOutputNeverReplacesAnInput(t *testing.T) {
	data := corpus.Read(t, perfData)
	input := file(t, "data", data)
	soft, hard := filepath.Join(t.TempDir(), "soft"), filepath.Join(t.TempDir(), "hard")
	must(t, os.Symlink(input, soft))
	must(t, os.Link(input, hard))
	stdin, err := os.Open(input)
	must(t, err)
	defer func(saved *os.File) { os.Stdin = saved; stdin.Close() }(os.Stdin)
	os.Stdin = stdin
	for _, args := range [][]string{
		{"info", input}, {"records", soft}, {"events", filepath.Dir(input)}, {"info", "-"},
		{"table", perfData, "wakeup", "--baseline", input}, {"info", perfData, "--kallsyms", input},
	} {
		for _, target := range []string{input, soft, hard} {
			run(append(args, "-o", target)...).refused(t, exitFailure, "being read")
		}
	}
	if !bytes.Equal(corpus.Read(t, input), data) {
		t.Error("the input has changed")
	}
}

func TestAFullDiskFailsAndAClosedPipeDoesNot(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	must(t, err)
	defer full.Close()
	r, closed, err := os.Pipe()
	must(t, err)
	defer closed.Close()
	r.Close()
	for _, command := range []string{
		"PERF", "events PERF", "info PERF --format json", "records PERF --format csv", "table FLOW functions --format pprof", "--help", "--version", "completion zsh", "man",
	} {
		var stderr strings.Builder
		args := line(command)
		if status := Run(args, "", closed, &stderr); status != exitDone || stderr.Len() > 0 {
			t.Errorf("%s into a closed pipe: status %d, errors %q", command, status, &stderr)
		}
		status := Run(args, "", full, &stderr)
		outcome{args, status, "", stderr.String()}.refused(t, exitFailure, "no space")
	}
	run("events", perfData, "-o", "/dev/full").refused(t, exitFailure, "cannot write /dev/full: no space")
	before, after := file(t, "old", oneRun("hog", 10, "x")), file(t, "new", oneRun("hog", 20, "x"))
	if status := Run([]string{"table", after, "runtime", "--baseline", before, "--fail-above", "max=1%"}, "", closed, io.Discard); status != exitLimit {
		t.Errorf("a gate into a closed pipe: status %d", status)
	}
}

func TestAnEndlessForeignStreamIsRefused(t *testing.T) {
	run("info", "/dev/zero").refused(t, exitFailure, "not a trace.dat")
	run("records", "/dev/zero").refused(t, exitFailure, "not a perf.data")
}

// onTerminal returns all that a run sends to a terminal.
func onTerminal(t *testing.T, args ...string) string {
	t.Helper()
	screen, terminal, err := pty.Open()
	must(t, err)
	defer screen.Close()
	shown := make(chan []byte)
	go func() {
		// Reading ends with an error when the other side is closed.
		data, _ := io.ReadAll(screen)
		shown <- data
	}()
	Run(args, "", terminal, terminal)
	terminal.Close()
	return strings.ReplaceAll(string(<-shown), "\r\n", "\n")
}

func TestControlCodesNeverReachATerminal(t *testing.T) {
	const hostile = "a\x1b[2J\x07\u009b\x9b\u202e"
	path := file(t, hostile, append(oneRun(hostile, 20, hostile), hostile+" is no event\n"...))
	baseline := file(t, "old", oneRun(hostile, 10, hostile))
	perf := file(t, "perf", bytes.ReplaceAll(corpus.Read(t, corpus.Shipped("group-read.data")), []byte("guest"), []byte("a\x1b[2J")))
	for _, args := range [][]string{
		{path}, {"info", path}, {"events", path}, {"table", path, "runtime"}, {"table", path, "spans", "--show", "explain"},
		{"table", path, "spans", "--show", "path"}, {"table", path, "spans", "--format", "folded"}, {"timeline", path, "--task", "7"}, {"records", perf},
		{"table", path, "runtime", "--baseline", baseline, "--fail-above", "max=1%"},
		{"timeline", path, "--task", "nobody"}, {"info", path + "\nmissing"}, {"info", path, "--" + hostile},
	} {
		var all string
		for _, format := range []string{"text", "csv", "json"} {
			all += onTerminal(t, append([]string{"--format", format}, args...)...)
		}
		if !utf8.ValidString(all) || strings.ContainsFunc(all, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) || !strings.Contains(all, `a\x1b[2J`) {
			t.Errorf("%q shows %.2000q", args, all)
		}
	}
	if shown := onTerminal(t, "table", path, "spans", "--format", "pprof"); !strings.Contains(shown, "name a file with -o") {
		t.Errorf("pprof shows %q", shown)
	}
}

func TestAnOpenFileIsWrittenWhereItsOwnerLeftOff(t *testing.T) {
	want := output(t, "info", flow, "--format", "csv")
	for _, flag := range []int{os.O_APPEND, 0} {
		path := file(t, "log", nil)
		log, err := os.OpenFile(path, os.O_WRONLY|flag, 0)
		must(t, err)
		link, folder := filepath.Join(t.TempDir(), "link"), filepath.Join(t.TempDir(), "folder")
		must(t, errors.Join(os.Symlink(fmt.Sprint("/dev/fd/", log.Fd()), link), os.Symlink("/proc/self", folder)))
		names := []string{link}
		for _, parent := range []string{"/dev/fd/", "/proc/self/fd/", "/proc/thread-self/fd/", "/dev/./fd//", folder + "/fd/"} {
			names = append(names, fmt.Sprint(parent, log.Fd()))
		}
		for _, name := range names {
			fmt.Fprintln(log, "before")
			output(t, "info", flow, "--format", "csv", "-o", name)
		}
		must(t, log.Close())
		if got := string(corpus.Read(t, path)); got != strings.Repeat("before\n"+want, len(names)) {
			t.Errorf("the log is %q", got)
		}
	}
	if got := output(t, "info", flow, "--format", "csv", "-o", "/dev/fd/1"); got != want {
		t.Errorf("standard output is %q", got)
	}
}

func TestAFIFOAndALinkToNothingStay(t *testing.T) {
	want, dir := output(t, "info", flow), t.TempDir()
	fifo, link := filepath.Join(dir, "fifo"), filepath.Join(dir, "link")
	must(t, errors.Join(syscall.Mkfifo(fifo, 0o600), os.Symlink("target", link)))
	read := make(chan []byte)
	go func() {
		data, _ := os.ReadFile(fifo)
		read <- data
	}()
	output(t, "info", flow, "-o", fifo)
	output(t, "info", flow, "-o", link)
	if piped, linked := string(<-read), string(corpus.Read(t, filepath.Join(dir, "target"))); piped != want || linked != want {
		t.Errorf("the FIFO gave %q, and the link's target has %q", piped, linked)
	}
}
