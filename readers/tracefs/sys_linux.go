package tracefs

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// A pipe is a trace_pipe_raw. It is no os.File, because the runtime's polling would have the kernel wake it.
type pipe int

func openPipe(path string) (pipe, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return pipe(fd), nil
}

// read fills pages in one call. It gives 0 if the CPU has no events, or has never been online.
func (p pipe) read(pages [][]byte) (int, error) {
	n, err := unix.Readv(int(p), pages)
	if err == unix.EAGAIN || err == unix.EINTR || err == unix.ENODEV {
		return 0, nil
	}
	return max(n, 0), os.NewSyscallError("read of trace_pipe_raw", err)
}

func (p pipe) close() { _ = unix.Close(int(p)) }

// lock holds a file against other recorders, until it is closed.
func lock(path string, wait bool) (*os.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	how := unix.LOCK_EX
	if !wait {
		how |= unix.LOCK_NB
	}
	if err := unix.Flock(int(file.Fd()), how); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func uname() string {
	var u unix.Utsname
	_ = unix.Uname(&u)
	return "Linux " + unix.ByteSliceToString(u.Nodename[:]) + " " + unix.ByteSliceToString(u.Release[:]) + " " + unix.ByteSliceToString(u.Machine[:])
}

// detached keeps a child from the terminal's signals, and from those for the whole group.
var detached = &syscall.SysProcAttr{Setsid: true}
