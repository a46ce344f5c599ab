package cli

import (
	"bytes"
	"cmp"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"tracetui/internal/corpus"
)

func TestUnreadableInput(t *testing.T) {
	for path, why := range map[string]string{
		filepath.Join(t.TempDir(), "missing"):    "",
		file(t, "empty", nil):                    "empty",
		file(t, "trace.dat", []byte("a letter")): "not a",
		t.TempDir():                              "folder",
	} {
		for _, command := range []string{"", "info", "events", "records", "table", "timeline --cpu 0", "delta --start a --stop b", "table PERF wakeup --baseline"} {
			o := run(append(line(command), path)...)
			o.refused(t, exitFailure, path+": ")
			o.refused(t, exitFailure, why)
		}
	}
	run("records", shop).refused(t, exitFailure, "not a perf.data")
	run("info", shop, "--kallsyms", "missing").refused(t, exitFailure, "missing")
}

func TestWithNoFileTraceDatComesBeforePerfData(t *testing.T) {
	t.Chdir(t.TempDir())
	if o := run(); o.status != exitFailure || !strings.Contains(o.stderr, "tracetui record") {
		t.Errorf("in an empty folder: %+v", o)
	}
	// Content picks the format, whatever the name.
	for _, name := range []string{"perf.data", "trace.dat"} {
		must(t, os.WriteFile(name, oneRun("cat", 5, "x"), 0o600))
		if overview := output(t); !strings.HasPrefix(overview, name+"  ftrace") {
			t.Errorf("%s: %s", name, overview)
		}
	}
}

func wrapped(t *testing.T, data []byte) map[string][]byte {
	t.Helper()
	var gzipped, zstded bytes.Buffer
	z, err := zstd.NewWriter(&zstded)
	must(t, err)
	for _, w := range []io.WriteCloser{gzip.NewWriter(&gzipped), z} {
		_, err := w.Write(data)
		must(t, cmp.Or(err, w.Close()))
	}
	return map[string][]byte{"gzip": gzipped.Bytes(), "zstd": zstded.Bytes()}
}

func TestPipesAndWrappersChangeNothing(t *testing.T) {
	for _, path := range []string{tsc, perfData, flow, corpus.Shipped("files.htdump")} {
		events := func(path string) string { return output(t, "events", path, "--format", "csv") }
		want, data := events(path), corpus.Read(t, path)
		forms := wrapped(t, data)
		forms["plain"] = data
		for form, data := range forms {
			pipeIn(t, data)
			if events("-") != want || events(file(t, "wrapped", data)) != want {
				t.Errorf("%s as %s gives other events", path, form)
			}
		}
	}
	pipeIn(t, nil)
	run("info", "-").refused(t, exitFailure, "standard input: ")
}

func TestACutWrapperGivesWhatCameBefore(t *testing.T) {
	report := corpus.Read(t, lost+".report.txt.gz")
	_, whole := csvOf(t, "events", file(t, "whole", report))
	for form, data := range wrapped(t, report) {
		o := run("events", file(t, "cut", data[:len(data)/2]), "--format", "csv")
		rows := parseCSV(t, o.stdout)[1:]
		if o.status != exitDone || !strings.Contains(o.stderr, form+" wrapper is cut short") || len(rows) < len(whole)/4 || len(rows) >= len(whole) || !slices.Equal(rows[100], whole[100]) {
			t.Errorf("%s: status %d, %d of %d events, errors %q", form, o.status, len(rows), len(whole), o.stderr)
		}
		run("events", file(t, "stub", data[:12])).refused(t, exitFailure, form+" wrapper")
	}
}

func TestDamageIsToldAndNeverFatal(t *testing.T) {
	samples := 24
	if testing.Short() {
		samples = 3
	}
	for _, name := range []string{"tsc-clock.dat", "instances.dat", "s390x-mixed.dat", "sched.data", "zstd.data", "group-read.data", "files.htdump", "calls.htdump", "build.flow.txt"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random, data := rand.New(rand.NewPCG(1, 2)), corpus.Read(t, corpus.Shipped(name))
			_, whole := csvOf(t, "events", corpus.Shipped(name))
			// Headers are small and matter most, so half of the places lie near the start.
			place := func(i int) int { return random.IntN([]int{len(data), min(len(data), 512)}[i%2]) }
			for i := range samples {
				at := place(i)
				o := run("events", file(t, "cut", data[:at]), "--format", "csv")
				// A stream of records or lines that is cut between two of them is a shorter whole.
				framed := strings.Contains(name, ".dat")
				if o.status != exitDone {
					o.refused(t, exitFailure, "cut: ")
				} else if rows := parseCSV(t, o.stdout)[1:]; framed && len(rows) < len(whole) && !strings.Contains(o.stderr, "warning") {
					t.Errorf("cut at %d: %d of %d events, and no warning", at, len(rows), len(whole))
				}

				flipped := bytes.Clone(data)
				flipped[place(i)] ^= 1 << random.IntN(8)
				path := file(t, "flipped", flipped)
				for _, o := range []outcome{run(path), run("records", path, "--stats")} {
					if o.status != exitDone {
						o.refused(t, exitFailure, "flipped: ")
					}
				}
			}
		})
	}
}
