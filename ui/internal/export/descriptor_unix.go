//go:build unix

package export

import (
	"io/fs"
	"os"
	"syscall"
)

// openDescriptor shares the place in the file with the descriptor, if it is our own. Another process's can only be added to.
func openDescriptor(path string, number int, isOwn bool) (*os.File, error) {
	if !isOwn {
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	}
	copied, err := syscall.Dup(number)
	if err != nil {
		return nil, &fs.PathError{Op: "dup", Path: path, Err: err}
	}
	return os.NewFile(uintptr(copied), path), nil
}
