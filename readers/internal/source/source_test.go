package source

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tracetui/internal/store"
)

func folder(t *testing.T, files map[string][]byte) string {
	t.Helper()
	dir := t.TempDir()
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func open(t *testing.T, path string, known bool) *Input {
	t.Helper()
	in, opened, err := OpenKnown(path, func([]byte) bool { return known })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { opened.Close() })
	return in
}

func contents(t *testing.T, f File) []byte {
	t.Helper()
	data, err := io.ReadAll(io.NewSectionReader(f, 0, f.Size+1))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestAWrapperOfSeveralBlocks(t *testing.T) {
	for _, size := range []int{2 * blockSize, 2*blockSize + 5} {
		data := bytes.Repeat([]byte("0123456"), size)[:size]
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		if _, err := w.Write(data); err != nil || w.Close() != nil {
			t.Fatal(err)
		}
		path := filepath.Join(folder(t, map[string][]byte{"a": zipped.Bytes()}), "a")
		if in := open(t, path, true); !bytes.Equal(contents(t, in.File), data) || in.Warnings != nil {
			t.Errorf("%d of %d bytes, and warnings %q", in.Size, size, in.Warnings)
		}
		if in := open(t, path, false); in.Size != blockSize {
			t.Errorf("%d bytes of a foreign file were inflated", in.Size)
		}
	}
}

func TestAFoldersPartsAreInNumericOrder(t *testing.T) {
	files := map[string][]byte{}
	for name := range strings.FieldsSeq("data data.10 data.2 data.old notes") {
		files[name] = []byte(name)
	}
	in := open(t, folder(t, files), true)
	got := []string{string(contents(t, in.File))}
	for _, part := range in.Parts {
		got = append(got, string(contents(t, part)))
	}
	if !slices.Equal(got, []string{"data", "data.2", "data.10"}) {
		t.Error(got)
	}
}

func TestAFileThatShrinksEndsItsStream(t *testing.T) {
	path := filepath.Join(folder(t, map[string][]byte{"a": []byte("0123456789")}), "a")
	in := open(t, path, true)
	if err := os.Truncate(path, 4); err != nil {
		t.Fatal(err)
	}
	if data, err := io.ReadAll(in.Stream(store.NewBuilder(t.Context(), store.Options{}))); string(data) != "0123" || !errors.Is(err, ErrShrunk) {
		t.Errorf("%q, %v", data, err)
	}
}
