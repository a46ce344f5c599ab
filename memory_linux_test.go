package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// hungryTraces each make a table keep something new for every event. Each gives the body of its n-th line.
var hungryTraces = map[string]struct {
	table string
	body  func(n int) string
}{
	"unique names": {"spans", func(n int) string {
		return []string{fmt.Sprintf("tracing_mark_write: B|7|request %d", n), "tracing_mark_write: E|7"}[n%2]
	}},
	"unique locks": {"locks", func(n int) string {
		return fmt.Sprintf([]string{"contention_begin: 0xffff8%011x (flags=MUTEX)", "contention_end: 0xffff8%011x (ret=0)"}[n%2], n/2*64)
	}},
	"starts that never stop": {"spans --unpaired", func(n int) string { return fmt.Sprintf("tracing_mark_write: S|7|fetch|%d", n) }},
}

func writeHungryTrace(t *testing.T, lines int, body func(int) string) string {
	path := filepath.Join(t.TempDir(), "trace.txt")
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	out := bufio.NewWriter(file)
	for n := range lines {
		fmt.Fprintf(out, "app-7 [000] ..... %d.%06d: %s\n", 1+n/1e6, n%1e6, body(n))
	}
	if err := out.Flush(); err != nil {
		t.Fatal(err)
	}
	return path
}

var shortage = regexp.MustCompile(`^tracetui: .*needs .*\d [MG]iB of memory.*--load-from.*\n$`)

// runCapped returns the exit status and standard error of a command under ulimit -d.
func runCapped(t *testing.T, mebibytes int, args ...string) (status int, message string) {
	t.Helper()
	script := fmt.Sprintf(`ulimit -d %d && exec "$0" "$@"`, mebibytes<<10)
	cmd := exec.Command("sh", append([]string{"-c", script, binary(t)}, args...)...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), stderr.String()
}

func TestUnderACapACommandAnswersOrSaysWhatItNeeds(t *testing.T) {
	for name, hungry := range hungryTraces {
		t.Run(name, func(t *testing.T) {
			args := append([]string{"table", writeHungryTrace(t, 400_000, hungry.body), "--limit", "5"}, strings.Fields(hungry.table)...)
			for _, mebibytes := range []int{160, 600} {
				status, message := runCapped(t, mebibytes, args...)
				if status != 0 && (status != 1 || mebibytes == 600 || !shortage.MatchString(message)) {
					t.Errorf("under %d MiB: status %d, and %.500s", mebibytes, status, message)
				}
			}
		})
	}
}

func TestUnderACapMessagesAndStatusesPassThrough(t *testing.T) {
	if status, message := runCapped(t, 150, "table", "testdata/shop.dat", "wakeups"); status != 2 || !strings.Contains(message, "wakeup") {
		t.Errorf("status %d, and %s", status, message)
	}
}

func TestATraceThatRunsOutOfMemoryFailsAlone(t *testing.T) {
	dir, hungry := t.TempDir(), writeHungryTrace(t, 800_000, hungryTraces["unique names"].body)
	status, message := runCapped(t, 200, "export", hungry, "testdata/disk.txt", "-o", dir)
	ofHungry, _ := filepath.Glob(filepath.Join(dir, "*", "*", "trace.txt-*"))
	ofNext, _ := filepath.Glob(filepath.Join(dir, "tables", "counts", "disk.txt-*"))
	if status != 1 || !strings.Contains(message, "1 of 2 traces") || ofHungry != nil || ofNext == nil {
		t.Errorf("status %d, files %q and %q, and %.500s", status, ofHungry, ofNext, message)
	}
}
