package fleet

import (
	"errors"
	"os"
)

// A fileLock ends with its process. Its file is there only while it is held, or after a kill.
type fileLock struct{ file *os.File }

// lockFile fails if it may not wait and another holds the lock. Where a file system has no locks, one who waits goes on without.
func lockFile(path string, wait bool) (*fileLock, error) {
	for {
		file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
		if err != nil {
			return nil, err
		}
		if err := lockExclusively(file, wait); err != nil && !(wait && errors.Is(err, errors.ErrUnsupported)) {
			file.Close()
			return nil, err
		}
		// The last holder may have removed the file, and another may have locked a new one.
		locked, err := file.Stat()
		if named, gone := os.Stat(path); err == nil && gone == nil && os.SameFile(locked, named) {
			return &fileLock{file}, nil
		}
		if file.Close(); err != nil {
			return nil, err
		}
	}
}

// release does nothing for nil.
func (l *fileLock) release() {
	if l != nil {
		// Windows keeps a file that is open, which does no harm.
		_ = os.Remove(l.file.Name())
		l.file.Close()
	}
}
