package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

var (
	binaryDir string
	built     = sync.OnceValues(func() ([]byte, error) {
		return exec.Command("go", "build", "-o", binaryDir+string(filepath.Separator), ".").CombinedOutput()
	})
)

func TestMain(m *testing.M) {
	var err error
	if binaryDir, err = os.MkdirTemp("", "tracetui-test"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binaryDir)
	m.Run()
}

// binary builds the program once, and returns its path.
func binary(t *testing.T) string {
	t.Helper()
	if output, err := built(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return filepath.Join(binaryDir, "tracetui")
}
