// Package corpus finds recordings for tests.
package corpus

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Shipped returns the path of a file in the project's testdata folder.
func Shipped(name string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "..", "..", "testdata", name)
}

// Path returns the path of a file of the full corpus, and skips the test if $TRACETUI_CORPUS is not set.
func Path(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("TRACETUI_CORPUS")
	if root == "" {
		t.Skip("TRACETUI_CORPUS is not set")
	}
	return filepath.Join(root, name)
}

// Glob lists files of the full corpus, as Path does, and fails if none match.
func Glob(t testing.TB, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(Path(t, pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing in the corpus matches %s (%v)", pattern, err)
	}
	return paths
}

// Read returns the contents of a file, inflated if its name ends in .gz.
func Read(t testing.TB, path string) []byte {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var r io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if r, err = gzip.NewReader(file); err != nil {
			t.Fatal(err)
		}
	}
	data, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
