package record

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// walk opens a folder a step at a time, and follows only the links of root and of the caller.
func walk(path string) (*os.File, error) {
	const mostLinks = 40
	steps, links := stepsOf(path), 0
	at := unix.AT_FDCWD
	for len(steps) > 0 {
		next, err := unix.Openat(at, steps[0], unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		var status unix.Stat_t
		if err == nil {
			err = unix.Fstat(next, &status)
		}
		switch {
		case err != nil:
		case status.Mode&unix.S_IFMT != unix.S_IFLNK:
			at, next, steps = next, at, steps[1:]
		case !slices.Contains([]int{0, os.Geteuid(), caller("SUDO_UID")}, int(status.Uid)):
			err = fmt.Errorf("%s is a link that another user made", steps[0])
		case links == mostLinks:
			err = unix.ELOOP
		default:
			target, size := make([]byte, unix.PathMax), 0
			size, err = unix.Readlinkat(next, "", target)
			steps, links = append(stepsOf(string(target[:max(size, 0)])), steps[1:]...), links+1
		}
		_ = unix.Close(next)
		if err != nil {
			_ = unix.Close(at)
			return nil, err
		}
	}
	return os.NewFile(uintptr(at), path), nil
}

func stepsOf(path string) []string {
	start := "."
	if filepath.IsAbs(path) {
		start = "/"
	}
	return append([]string{start}, strings.FieldsFunc(path, func(r rune) bool { return r == '/' })...)
}

// RunAs gives a command a user's ids, groups and home.
func RunAs(command *exec.Cmd, name string) error {
	u, err := user.Lookup(name)
	if err != nil {
		return err
	}
	groups, _ := u.GroupIds()
	var ids []uint32
	for _, text := range append([]string{u.Uid, u.Gid}, groups...) {
		id, err := strconv.ParseUint(text, 10, 32)
		if err != nil {
			return err
		}
		ids = append(ids, uint32(id))
	}
	command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: ids[0], Gid: ids[1], Groups: ids[2:]}}
	command.Env = append(os.Environ(), "HOME="+u.HomeDir, "USER="+u.Username, "LOGNAME="+u.Username)
	return nil
}
