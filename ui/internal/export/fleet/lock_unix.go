//go:build unix

package fleet

import (
	"os"

	"golang.org/x/sys/unix"
)

func lockExclusively(file *os.File, wait bool) error {
	how := unix.LOCK_EX
	if !wait {
		how |= unix.LOCK_NB
	}
	for {
		if err := unix.Flock(int(file.Fd()), how); err != unix.EINTR {
			return err
		}
	}
}
