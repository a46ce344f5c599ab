package export

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// descriptors has a link to each open file, by which one that has no name can be given one.
const descriptors = "/proc/self/fd/"

// WriteDraft names the file only once it is whole, so that not even a kill for want of memory leaves a part of it.
func WriteDraft(path string, mode os.FileMode, write func(io.Writer) error) error {
	if unix.Access(descriptors, unix.X_OK) != nil {
		return writeNamed(path, mode, write)
	}
	file, err := os.OpenFile(filepath.Dir(path), os.O_WRONLY|unix.O_TMPFILE, mode)
	if err != nil {
		// NFS and FAT have no files without names.
		return writeNamed(path, mode, write)
	}
	if err = write(file); err == nil {
		err = unix.Linkat(unix.AT_FDCWD, descriptors+strconv.Itoa(int(file.Fd())), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
	}
	return cmp.Or(err, file.Close())
}
