package cli

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"tracetui/internal/corpus"
)

var (
	shop     = corpus.Shipped("shop.dat")
	lost     = corpus.Shipped("lost.dat")
	tsc      = corpus.Shipped("tsc-clock.dat")
	perfData = corpus.Shipped("sched.data")
	flow     = corpus.Shipped("build.flow.txt")
)

// An outcome is what a user sees of a run.
type outcome struct {
	args           []string
	status         int
	stdout, stderr string
}

func run(args ...string) outcome {
	var stdout, stderr strings.Builder
	status := Run(append([]string{}, args...), "1.2.3", &stdout, &stderr)
	return outcome{args, status, stdout.String(), stderr.String()}
}

// line splits a command at its spaces, and puts paths in place of the names in capitals.
func line(command string) []string {
	words := strings.Fields(command)
	for i, word := range words {
		if path, found := map[string]string{"SHOP": shop, "LOST": lost, "TSC": tsc, "PERF": perfData, "FLOW": flow}[word]; found {
			words[i] = path
		}
	}
	return words
}

// output returns what a run printed, which must have succeeded.
func output(t *testing.T, args ...string) string {
	t.Helper()
	o := run(args...)
	if o.status != exitDone {
		t.Fatalf("%q: status %d: %s", args, o.status, o.stderr)
	}
	return o.stdout
}

// refused checks that a run printed nothing but one line that says why.
func (o outcome) refused(t *testing.T, status int, why string) {
	t.Helper()
	if o.status != status || o.stdout != "" || strings.Count(o.stderr, "\n") != 1 || !strings.HasPrefix(o.stderr, "tracetui: ") || !strings.Contains(o.stderr, why) {
		t.Errorf("%q: status %d, output %.80q and errors %q; want %d and one line with %q", o.args, o.status, o.stdout, o.stderr, status, why)
	}
}

func parseCSV(t *testing.T, text string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || len(rows) == 0 {
		t.Fatalf("%.80q is not CSV: %v", text, err)
	}
	return rows
}

// csvOf returns the header and the rows that a command prints.
func csvOf(t *testing.T, args ...string) (header []string, rows [][]string) {
	t.Helper()
	all := parseCSV(t, output(t, append(args, "--format", "csv")...))
	return all[0], all[1:]
}

func jsonOf[T any](t *testing.T, args ...string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(output(t, append(args, "--format", "json")...)), &value); err != nil {
		t.Fatalf("%q: %v", args, err)
	}
	return value
}

func number(t *testing.T, text string) int64 {
	t.Helper()
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func sum(t *testing.T, rows [][]string, column int) (total int64) {
	t.Helper()
	for _, row := range rows {
		total += number(t, row[column])
	}
	return total
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// file writes a file in a folder of its own.
func file(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

// pipeIn makes data the process's standard input.
func pipeIn(t *testing.T, data []byte) {
	t.Helper()
	r, w, err := os.Pipe()
	must(t, err)
	go func() {
		// The reader may stop early.
		_, _ = w.Write(data)
		w.Close()
	}()
	saved := os.Stdin
	os.Stdin = r
	t.Cleanup(func() {
		os.Stdin = saved
		r.Close()
	})
}

// oneRun is ftrace text in which a thread runs for so many microseconds, and writes a marker.
func oneRun(comm string, microseconds int, marker string) []byte {
	return []byte("# tracer: nop\n" +
		"<idle>-0 [000] 1.000000: sched_switch: prev_comm=swapper/0 prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=" + comm + " next_pid=7 next_prio=120\n" +
		comm + "-7 [000] 1.000001: tracing_mark_write: B|7|" + marker + "\n" +
		comm + "-7 [000] 1.000002: tracing_mark_write: E|7\n" +
		comm + "-7 [000] 1." + strconv.Itoa(1e6 + microseconds)[1:] + ": sched_switch: prev_comm=" + comm + " prev_pid=7 prev_prio=120 prev_state=S ==> next_comm=swapper/0 next_pid=0 next_prio=120\n")
}
