//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"tracetui/internal/corpus"
)

// A terminal runs the real program in an emulator that, like many, answers no query.
type terminal struct {
	t       *testing.T
	program *exec.Cmd
	pty     *os.File
	dir     string
	drained chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      bytes.Buffer
}

func openTerminal(t *testing.T, stdin io.Reader, name string, args ...string) *terminal {
	term := &terminal{t: t, program: exec.Command(name, args...), dir: t.TempDir(), emulator: vt.NewEmulator(80, 24), drained: make(chan struct{})}
	term.program.Dir, term.program.Stdin = term.dir, stdin
	term.program.Env = append(os.Environ(), "TERM=xterm-256color", "COLORTERM=", "CI=true", "NO_COLOR=", "PS1=ready> ", "ENV=")
	var err error
	// Standard input may be the trace, so the terminal is the one on standard output.
	term.pty, err = pty.StartWithAttrs(term.program, &pty.Winsize{Cols: 80, Rows: 24}, &unix.SysProcAttr{Setsid: true, Setctty: true, Ctty: 1})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		term.program.Process.Kill()
		term.pty.Close()
	})
	go io.Copy(io.Discard, term.emulator)
	go func() {
		io.Copy(term, term.pty)
		close(term.drained)
	}()
	return term
}

func (term *terminal) Write(p []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	term.raw.Write(p)
	return term.emulator.Write(p)
}

func (term *terminal) output() (screen, raw string) {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.String(), term.raw.String()
}

// send types keys, and waits until the screen has some texts, however they are spaced.
func (term *terminal) send(keys string, texts ...string) {
	term.t.Helper()
	if _, err := term.pty.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
	for deadline := time.Now().Add(30 * time.Second); len(texts) > 0; time.Sleep(5 * time.Millisecond) {
		screen, _ := term.output()
		for len(texts) > 0 && strings.Contains(strings.Join(strings.Fields(screen), " "), texts[0]) {
			texts = texts[1:]
		}
		if len(texts) > 0 && time.Now().After(deadline) {
			term.t.Fatalf("after %q, %q is not on the screen:\n%s", keys, texts[0], screen)
		}
	}
}

// clean checks that the terminal is as a shell would want it.
func (term *terminal) clean() {
	term.t.Helper()
	_, raw := term.output()
	for entered, left := range map[string]string{"\x1b[?1049h": "\x1b[?1049l", "\x1b[?25l": "\x1b[?25h", "\x1b[?1002h": "\x1b[?1002l"} {
		if strings.LastIndex(raw, entered) > strings.LastIndex(raw, left) {
			term.t.Errorf("%q was not undone", entered)
		}
	}
	if modes, err := unix.IoctlGetTermios(int(term.pty.Fd()), unix.TCGETS); err != nil || modes.Lflag&unix.ECHO == 0 || modes.Lflag&unix.ICANON == 0 {
		term.t.Errorf("the terminal is still raw (%v)", err)
	}
}

func (term *terminal) exits(status int) {
	term.t.Helper()
	term.program.Wait()
	<-term.drained
	if got := term.program.ProcessState.ExitCode(); got != status {
		screen, _ := term.output()
		term.t.Errorf("the status is %d, not %d:\n%s", got, status, screen)
	}
	term.clean()
}

const (
	enter = "\r"
	esc   = "\x1b"
)

// openWakeups waits for shop.dat's findings, which take the cursor when they come, and then opens a table.
func (term *terminal) openWakeups() {
	term.send("", "▸ delayed")
	term.send(":wakeup"+enter, "shop.dat › wakeup", "audio 192 291")
}

func TestExplorerInATerminal(t *testing.T) {
	term := openTerminal(t, nil, binary(t), corpus.Shipped("shop.dat"))
	term.send("", "23,029 events", "▸ delayed audio (RT 50) waited 12.0 ms")
	term.send(":wakeup"+enter, "shop.dat › wakeup", "by comm, pid", "audio 192 291 19.1 ms")
	term.send("b", "group by", "[x] pid")
	term.send("j "+enter, "by comm the first", "audio 291")
	term.send("<", "count ▾", "▸ audio 291")
	term.send("t", "timeline", "audio (RT 50) runnable 11.96 ms", "CPU 1 held by hog")
	term.send("++++++", "hog ")
	term.send(esc, "▸ audio 291")
	term.send("H", "audio histogram", "p99 594 µs", "max 12.0 ms")
	term.send(esc, "▸ audio 291")
	term.send("E", "shop-wakeup.csv")
	term.send(enter, "wrote")

	lines := strings.Split(string(corpus.Read(t, filepath.Join(term.dir, "shop-wakeup.csv"))), "\n")
	reference := strings.Split(string(corpus.Read(t, corpus.Shipped("shop.dat.wakeup.csv"))), "\n")
	if lines[0] != strings.Replace(reference[0], ",pid", "", 1) || lines[1] != strings.Replace(reference[1], ",192", "", 1) {
		t.Errorf("exported %q", lines[:2])
	}
	term.send("q")
	term.exits(0)
	_, raw := term.output()
	if strings.Contains(raw, "\x1b]11;?") || strings.Contains(raw, "\x1b[6n") {
		t.Error("the terminal was asked a question, which stalls the first screen if it does not answer")
	}
	if !strings.Contains(raw, "38;5;") {
		t.Error("there was no colour")
	}
}

func TestExplorerOnStandardInput(t *testing.T) {
	term := openTerminal(t, bytes.NewReader(corpus.Read(t, corpus.Shipped("sched.data"))), binary(t), "-", "--mouse")
	term.send("", "stdin", "perf.data", "3,890 events", "▸ delayed")
	term.send("\t"+enter, "stdin › periodic")
	term.send("\x03")
	term.exits(0)
}

func TestOpenShowsThatView(t *testing.T) {
	term := openTerminal(t, nil, binary(t), "table", corpus.Shipped("shop.dat"), "spans", "--show", "path", "--open")
	term.send("", "client > frontend > database > backup")
	term.send("q")
	term.exits(0)
}

func TestMissingFileInATerminal(t *testing.T) {
	term := openTerminal(t, nil, binary(t), "absent.dat")
	term.exits(1)
	if screen, _ := term.output(); strings.TrimSpace(screen) != "tracetui: absent.dat: no such file or directory" {
		t.Errorf("the screen is:\n%s", screen)
	}
}

func TestSuspend(t *testing.T) {
	term := openTerminal(t, nil, "sh", "-i")
	term.send("", "ready>")
	term.send("'"+binary(t)+"' '"+corpus.Shipped("shop.dat")+"'\n", "23,029 events")
	term.send("\x1a", "Stopped")
	if _, raw := term.output(); strings.LastIndex(raw, "\x1b[?1049h") > strings.LastIndex(raw, "\x1b[?1049l") {
		t.Error("the shell is left on the explorer's screen")
	}
	term.send("fg\n", "23,029 events")
	term.openWakeups()
}

// As under ssh -t, the program leads its own session, where the kernel drops SIGTSTP.
func TestSuspendWithoutAShell(t *testing.T) {
	term := openTerminal(t, nil, binary(t), corpus.Shipped("shop.dat"))
	term.send("", "23,029 events")
	term.send("\x1a", "no shell to suspend to", "23,029 events")
	term.openWakeups()
	term.send("\x03")
	term.exits(0)
}

func TestResize(t *testing.T) {
	term := openTerminal(t, nil, binary(t), corpus.Shipped("shop.dat"))
	term.openWakeups()
	term.mu.Lock()
	term.emulator.Resize(200, 40)
	term.mu.Unlock()
	if err := pty.Setsize(term.pty, &pty.Winsize{Cols: 200, Rows: 40}); err != nil {
		t.Fatal(err)
	}
	term.send("", "stddev")
}

var endingSignals = []unix.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM}

func TestASignalLeavesTheTerminalClean(t *testing.T) {
	for _, s := range endingSignals {
		t.Run(unix.SignalName(s), func(t *testing.T) {
			if signal.Ignored(s) {
				t.Skip("the program would inherit that this signal is ignored")
			}
			term := openTerminal(t, nil, binary(t), corpus.Shipped("shop.dat"), "--mouse")
			term.send("", "23,029 events")
			term.program.Process.Signal(s)
			term.exits(128 + int(s))
		})
	}
}

func TestASignalLeavesNoPartOfAnExport(t *testing.T) {
	trace := filepath.Join(t.TempDir(), "long.txt")
	line := " x-7 [000] ..... 1.000100: tracing_mark_write: " + strings.Repeat("long ", 40) + "\n"
	if err := os.WriteFile(trace, []byte("# tracer: nop\n"+strings.Repeat(line, 100_000)), 0o666); err != nil {
		t.Fatal(err)
	}
	// A control group that runs out of memory sends SIGKILL.
	for _, s := range append(endingSignals, unix.SIGKILL) {
		for name, start := range map[string]func(*testing.T) *terminal{
			"command": func(t *testing.T) *terminal {
				return openTerminal(t, nil, binary(t), "events", trace, "-o", "all.json")
			},
			"explorer": func(t *testing.T) *terminal {
				term := openTerminal(t, nil, binary(t), "events", trace, "--open")
				term.send("", "1 of 100,000")
				term.send("E\x15all.json" + enter)
				return term
			},
		} {
			t.Run(name+"/"+unix.SignalName(s), func(t *testing.T) {
				if signal.Ignored(s) {
					t.Skip("the program would inherit that this signal is ignored")
				}
				term := start(t)
				for deadline := time.Now().Add(30 * time.Second); !term.isWriting() && term.files() == nil && time.Now().Before(deadline); {
					time.Sleep(time.Millisecond)
				}
				term.program.Process.Signal(s)
				term.program.Wait()
				if slices.Equal(term.files(), []string{"all.json"}) {
					t.Skip("the export ended before the signal came")
				}
				if s != unix.SIGKILL {
					term.exits(128 + int(s))
				}
				if left := term.files(); left != nil {
					t.Errorf("%v is left", left)
				}
			})
		}
	}
}

// isWriting reports whether the program has a file open in its folder, with a name or without.
func (term *terminal) isWriting() bool {
	links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", term.program.Process.Pid))
	return slices.ContainsFunc(links, func(link string) bool {
		target, _ := os.Readlink(link)
		return strings.HasPrefix(target, term.dir+"/")
	})
}

func (term *terminal) files() (names []string) {
	entries, _ := os.ReadDir(term.dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestColourByTheTerminalsName(t *testing.T) {
	colour := regexp.MustCompile(`\x1b\[(\d+;)*[39][0-8][;m]`)
	for name, coloured := range map[string]bool{
		"screen": true, "tmux": true, "foot": true, "rxvt-unicode": true, "putty": true, "st": true, "vt100": false, "dumb": false,
	} {
		term := openTerminal(t, nil, "env", "TERM="+name, binary(t), corpus.Shipped("shop.dat"))
		term.send("", "23,029 events", "no loss")
		if _, raw := term.output(); colour.MatchString(raw) != coloured {
			t.Errorf("with TERM=%s, colour is not %v", name, coloured)
		}
	}
}

// wakeups counts how often the program's threads have gone to sleep.
func (term *terminal) wakeups() (count int) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", term.program.Process.Pid))
	for _, thread := range threads {
		status, _ := os.ReadFile(thread)
		_, rest, _ := strings.Cut(string(status), "\nvoluntary_ctxt_switches:")
		var own int
		fmt.Sscan(rest, &own)
		count += own
	}
	return count
}

func TestAnIdleExplorerSleeps(t *testing.T) {
	term := openTerminal(t, nil, binary(t), corpus.Shipped("shop.dat"))
	term.openWakeups()
	for range 100 {
		before := term.wakeups()
		if before == 0 {
			t.Skip("this kernel does not count a thread's switches")
		}
		time.Sleep(300 * time.Millisecond)
		if term.wakeups() == before {
			return
		}
	}
	t.Error("it keeps waking up")
}

func TestAPipeShowsHowMuchHasCome(t *testing.T) {
	trace, more, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer trace.Close()
	defer more.Close()
	term := openTerminal(t, trace, binary(t), "-")
	more.Write(corpus.Read(t, corpus.Shipped("sched.data"))[:100<<10])
	term.send("", "reading stdin", "KiB so far")
	term.send("q")
	term.exits(0)
}
