package export

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"tracetui/ui/internal/interrupt"
)

// ErrInput is the error for a target that is one of the files being read.
var ErrInput = errors.New("it is a file that is being read")

// Check refuses a path that names one of the inputs, and reports whether something else is there.
func Check(path string, inputs []os.FileInfo) (exists bool, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return false, nil
	}
	if info.Mode().IsRegular() && slices.ContainsFunc(inputs, func(input os.FileInfo) bool { return os.SameFile(input, info) }) {
		return true, fmt.Errorf("cannot write %s: %w", path, ErrInput)
	}
	return true, nil
}

// ToFile has write fill a file. The file appears whole or not at all, and a failure leaves an older one as it was.
func (f Format) ToFile(path string, inputs []os.FileInfo, write func(io.Writer) error) error {
	if _, err := Check(path, inputs); err != nil {
		return err
	}
	mode := os.FileMode(0o666)
	if f == Dat {
		// It holds the kernel's addresses, and the names of everyone's files.
		mode = 0o600
	}
	err := replace(path, mode, write)
	// The temporary file's name would only confuse.
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, pathErr.Err)
	}
	return err
}

func replace(path string, mode os.FileMode, write func(io.Writer) error) error {
	path = followLinks(path)
	if number, isOwn, isDescriptor := descriptorAt(path); isDescriptor {
		file, err := openDescriptor(path, number, isOwn)
		if err != nil {
			return err
		}
		return cmp.Or(write(file), file.Close())
	}
	if info, err := os.Stat(path); err == nil {
		// Opening it shows whether it may be written; a rename would not ask.
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		// A device or a pipe is written as it is.
		if !info.Mode().IsRegular() {
			return cmp.Or(write(file), file.Close())
		}
		if err := file.Close(); err != nil {
			return err
		}
		mode = info.Mode().Perm()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	temporary := filepath.Join(filepath.Dir(path), ".tracetui-"+rand.Text()[:8])
	defer interrupt.Defer(func() { _ = os.Remove(temporary) })()
	defer os.Remove(temporary)
	if err := WriteDraft(temporary, mode, write); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

// writeNamed has the file at its path from the start, where it stays if the program is killed.
func writeNamed(path string, mode os.FileMode, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	return cmp.Or(write(file), file.Close())
}
