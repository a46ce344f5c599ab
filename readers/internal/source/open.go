package source

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// ErrEmpty is the error for an input of no bytes.
var ErrEmpty = errors.New("the file is empty")

var partName = regexp.MustCompile(`^data\.[0-9]+$`)

// closers closes several files as one.
type closers []io.Closer

func (c closers) Close() (err error) {
	for _, closer := range c {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// Open opens a file, a perf folder, or standard input for "-", and takes off
// gzip and zstd wrappers. Its errors do not repeat the path.
func Open(path string) (*Input, io.Closer, error) {
	return OpenKnown(path, func([]byte) bool { return true })
}

// OpenKnown is Open for a caller that refuses a file whose first HeadSize bytes
// it does not know. Of such a stream, which may never end, only the start is read.
func OpenKnown(path string, known func(head []byte) bool) (*Input, io.Closer, error) {
	in, opened := &Input{known: known}, new(closers)
	err := in.open(path, opened)
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) && pathErr.Path == path {
		err = pathErr.Err
	}
	if err == nil && in.Size == 0 {
		err = ErrEmpty
	}
	if err != nil {
		// Nothing was written, so closing cannot fail in a way that matters.
		_ = opened.Close()
		return nil, nil, err
	}
	return in, opened, nil
}

func (in *Input) open(path string, opened *closers) (err error) {
	if path == "-" {
		in.File, err = in.unwrap(os.Stdin)
		return err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return in.openFolder(path, opened)
	}
	in.File, err = in.openFile(path, opened)
	return err
}

func (in *Input) openFile(path string, opened *closers) (File, error) {
	file, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	*opened = append(*opened, file)
	return in.unwrap(file)
}

func (in *Input) openFolder(dir string, opened *closers) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var names []string
	for _, entry := range entries {
		if entry.Name() == "data" || partName.MatchString(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	if len(names) == 0 || names[0] != "data" {
		return errors.New("a folder, and not one that perf record made: name the trace in it")
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("%s is not a regular file", name)
		}
		file, err := in.openFile(path, opened)
		if err != nil {
			return err
		}
		in.Parts = append(in.Parts, file)
	}
	in.Dir, in.File, in.Parts = dir, in.Parts[0], in.Parts[1:]
	return nil
}
