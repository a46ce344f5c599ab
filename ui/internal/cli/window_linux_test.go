package cli

import (
	"os"
	"path/filepath"
	"testing"
	"tracetui/internal/corpus"
)

func TestAWindowIsSavedAsATraceDat(t *testing.T) {
	path := filepath.Join(t.TempDir(), "part.dat")
	pipeIn(t, corpus.Read(t, shop))
	output(t, "-", "--from", "59.93", "--to", "59.945", "-o", path)
	if got, want := output(t, "events", path), output(t, "events", shop, "--from", "59.93", "--to", "59.945"); got != want {
		t.Errorf("%.300s\nwant\n%.300s", got, want)
	}
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 {
		t.Error(info, err)
	}
	run(perfData, "-o", path).refused(t, exitFailure, "only a trace.dat")
}
