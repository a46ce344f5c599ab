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

	"tracetui/internal/memory"
	"tracetui/internal/units"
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

// ReadFile returns all of a file that the user named, which may be compressed or a pipe.
func ReadFile(path string, limit int64) ([]byte, error) {
	in, opened, err := OpenStart(path, nil)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	limit = min(limit, memory.Available()/4)
	if err := in.holdUpTo(limit + 1); err != nil {
		return nil, err
	}
	if in.Size > limit {
		return nil, fmt.Errorf("larger than %s", units.Bytes(limit))
	}
	return in.Head(limit)
}

// OpenKnown is Open for a caller that refuses a file whose first HeadSize bytes
// it does not know. Of such a stream, which may never end, only the start is read.
func OpenKnown(path string, known func(head []byte) bool) (*Input, io.Closer, error) {
	in, opened, err := OpenStart(path, nil)
	if err != nil {
		return nil, nil, err
	}
	head, err := in.Head(HeadSize)
	if err == nil && known(head) {
		err = in.Hold()
	}
	if err != nil {
		// Nothing was written, so closing cannot fail in a way that matters.
		_ = opened.Close()
		return nil, nil, err
	}
	return in, opened, nil
}

// OpenStart is Open, but reads only the start of a pipe or a wrapper. The caller goes on with Hold or Stream.
// piped, if set, is told of each read from an input whose size is not known.
func OpenStart(path string, piped func(bytes int)) (*Input, io.Closer, error) {
	in, opened := &Input{piped: piped}, new(closers)
	err := in.open(path, opened)
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) && pathErr.Path == path {
		err = pathErr.Err
	}
	if err == nil && in.Size == 0 {
		err = ErrEmpty
	}
	if err != nil {
		_ = opened.Close()
		return nil, nil, err
	}
	return in, opened, nil
}

func (in *Input) open(path string, opened *closers) error {
	if path == "-" {
		return in.unwrap(os.Stdin, opened)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return in.openFolder(path, opened)
	}
	return in.openFile(path, opened)
}

func (in *Input) openFile(path string, opened *closers) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	*opened = append(*opened, file)
	return in.unwrap(file, opened)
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
		var part Input
		if err := part.openFile(path, opened); err != nil {
			return err
		}
		if err := part.Hold(); err != nil {
			return err
		}
		in.Parts, in.Warnings = append(in.Parts, part.File), append(in.Warnings, part.Warnings...)
	}
	in.Dir, in.File, in.Parts = dir, in.Parts[0], in.Parts[1:]
	return nil
}
