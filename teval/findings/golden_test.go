package findings_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tracetui/internal/corpus"
	"tracetui/model"
	"tracetui/teval/account"
	"tracetui/teval/findings"
	"tracetui/teval/query"
	"tracetui/teval/tables"
	. "tracetui/teval/tracetest"
)

var update = flag.Bool("update", false, "write the golden reports anew")

// shippedRecordings lists those in testdata, and not what other tools printed of them.
func shippedRecordings(t *testing.T) (paths []string) {
	for _, pattern := range []string{"*.dat", "*.data", "*.htdump", "*.pftrace", "*.flow.txt", "disk.txt", "faults/*", "chain/*.data.zst"} {
		found, err := filepath.Glob(corpus.Shipped(pattern))
		Must(t, err)
		paths = append(paths, found...)
	}
	return paths
}

// A golden report makes a change to a rule show as a diff. It does not say what is right: the other tests do.
func TestGoldenReports(t *testing.T) {
	for _, path := range shippedRecordings(t) {
		name, err := filepath.Rel(corpus.Shipped(""), path)
		Must(t, err)
		name = strings.ReplaceAll(filepath.ToSlash(name), "/", "-")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got, golden := goldenReport(t, open(t, path)), filepath.Join("testdata", name+".golden")
			if *update {
				Must(t, os.WriteFile(golden, []byte(got), 0o644))
			}
			Equal(t, "the report (go test ./teval/findings -update)", got, string(corpus.Read(t, golden)))
		})
	}
}

// goldenReport has the findings, and the explanation and the path of each, and of the worst instance of some tables.
func goldenReport(t *testing.T, a *tables.Source) string {
	var report strings.Builder
	explain := func(in query.Subject) {
		x, path := Explain(t, a, in)
		fmt.Fprintf(&report, "  explain: %s\n  path: %s\n", x.Sentence, path.Sentence)
		for _, note := range slices.Concat(x.Notes, path.Notes) {
			fmt.Fprintf(&report, "  note: %s\n", note)
		}
	}
	for _, f := range diagnosis(t, a, nil, nil) {
		fmt.Fprintf(&report, "%s: %s\n", f.Kind, f.Sentence)
		explain(f.Worst)
	}
	for _, table := range a.Tables() {
		if table.Lacks != "" || !slices.Contains([]string{"periodic", "requests", "spans", "functions", "wakeup", "block"}, table.Name) {
			continue
		}
		if worst, found := Run(t, a, Query{Table: table.Name}).Rank(1); found {
			fmt.Fprintf(&report, "the worst of %s\n", table.Name)
			explain(worst)
		}
	}
	return report.String()
}

func TestACulpritIsOnThePathOfItsFinding(t *testing.T) {
	for _, path := range shippedRecordings(t) {
		checkCulprits(t, path)
	}
}

func TestACulpritIsOnThePathOfItsFindingInTheCorpus(t *testing.T) {
	for _, pattern := range []string{
		"faults/*.dat", "trouble/*.dat*", "servers/*.dat*", "realtime/*.dat", "tracedat/*.dat", "perf/*.data", "arm64/*.dat", "arm64/*.data",
		"public/android/*", "public/tracedat/*", "public/text/*trace*.txt",
	} {
		t.Run(pattern, func(t *testing.T) {
			t.Parallel()
			for _, path := range corpus.Glob(t, pattern) {
				checkCulprits(t, path)
			}
		})
	}
}

func checkCulprits(t *testing.T, file string) {
	a := open(t, file)
	for _, f := range diagnosis(t, a, nil, nil) {
		if _, path := Explain(t, a, f.Worst); !isOnPath(f, path) {
			t.Errorf("%s: the path says %q, and the finding %q", file, path.Sentence, f.Sentence)
		}
	}
}

// isOnPath takes a callee, a disk and its other user on trust, as a path does not list those.
func isOnPath(f findings.Finding, path *account.Path) bool {
	if f.Kind == findings.SlowIO {
		return true
	}
	if f.Culprit.Thread == model.NoThread {
		names := func(s account.Stretch) bool { return strings.Contains(s.Cause, f.Culprit.Name) }
		return f.Kind != findings.Interrupted && f.Kind != findings.LateTimer || slices.ContainsFunc(path.Stretches, names)
	}
	return slices.ContainsFunc(path.Threads, func(p account.PathThread) bool { return p.Thread == f.Culprit.Thread }) ||
		slices.ContainsFunc(path.Stretches, func(s account.Stretch) bool { return s.By == f.Culprit.Thread })
}
