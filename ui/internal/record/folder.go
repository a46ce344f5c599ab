package record

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"tracetui/ui/internal/export"
	"tracetui/ui/internal/interrupt"
)

// A folder is where root writes for a user. It is held open, so that nobody can swap it while a flight recorder waits.
type folder struct {
	name string
	held *os.File
}

// Save writes a file as a recording is written.
func Save(path string, write func(io.Writer) error) error {
	f, err := openFolder(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer f.Close()
	return f.save(filepath.Base(path), write)
}

func openFolder(name string) (*folder, error) {
	held, err := walk(name)
	if err != nil {
		return nil, fmt.Errorf("cannot write in %s: %w", name, err)
	}
	return &folder{name, held}, nil
}

func (f *folder) Close() {
	if f != nil {
		f.held.Close()
	}
}

func (f *folder) path(name string) string {
	return fmt.Sprintf("/proc/self/fd/%d/%s", f.held.Fd(), name)
}

// explain words a failure by the name that the user knows.
func (f *folder) explain(name string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", filepath.Join(f.name, name), err)
}

// check refuses to set aside anything but a plain file, such as /dev/null or a link.
func (f *folder) check(name string) error {
	if info, err := os.Lstat(f.path(name)); err == nil && !info.Mode().IsRegular() {
		return f.explain(name, errors.New("it is a link, a folder or a device; name a plain file, or - for standard output"))
	}
	return nil
}

func temporaryName() string { return ".tracetui-" + rand.Text()[:8] }

// newSpool makes a file that has no name, and so goes when the program does.
func (f *folder) newSpool() (*os.File, error) {
	path := f.path(temporaryName())
	spool, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = os.Remove(path)
	}
	return spool, f.explain("", err)
}

// save makes a file appear whole or not at all, for the caller of sudo alone. It keeps an older one as NAME.old.
func (f *folder) save(name string, write func(io.Writer) error) error {
	draft := f.path(temporaryName())
	defer interrupt.Defer(func() { _ = os.Remove(draft) })()
	defer os.Remove(draft)
	err := export.WriteDraft(draft, 0o600, func(w io.Writer) error {
		file := w.(*os.File)
		// Some file systems have no owners.
		_ = file.Chown(caller("SUDO_UID"), caller("SUDO_GID"))
		return cmp.Or(write(file), file.Sync())
	})
	if err != nil {
		return f.explain(name, err)
	}
	if err := f.check(name); err != nil {
		return err
	}
	if err = os.Rename(f.path(name), f.path(name+".old")); err == nil || errors.Is(err, fs.ErrNotExist) {
		err = os.Rename(draft, f.path(name))
	}
	return f.explain(name, err)
}

// caller returns an id of the user who ran sudo, or -1.
func caller(variable string) int {
	if id, err := strconv.Atoi(os.Getenv(variable)); err == nil {
		return id
	}
	return -1
}
