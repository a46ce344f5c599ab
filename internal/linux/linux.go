// Package linux names the kernel's numbers: system calls, for each architecture, errors, thread states, softirqs and kinds of lock.
package linux

import (
	"embed"
	"strconv"
	"strings"
	"sync"
)

//go:generate ./generate.sh

// Each file has lines of a number and its name.
//
//go:embed numbers
var numbers embed.FS

func load(name string) map[int64]string {
	text, _ := numbers.ReadFile("numbers/" + name + ".txt")
	names := map[int64]string{}
	for line := range strings.Lines(string(text)) {
		number, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		n, _ := strconv.ParseInt(number, 10, 64)
		names[n] = name
	}
	return names
}

// maxErrno is the kernel's MAX_ERRNO: results from -4095 to -1 are errors.
const maxErrno = 4095

var errnos = sync.OnceValue(func() map[int64]string {
	names := load("errno")
	// These never reach a program, but sys_exit records them before the call is restarted.
	names[512], names[513], names[514], names[516] = "ERESTARTSYS", "ERESTARTNOINTR", "ERESTARTNOHAND", "ERESTART_RESTARTBLOCK"
	return names
})

// Failed reports whether a system call's result is an error.
func Failed(result int64) bool { return result < 0 && result >= -maxErrno }

// Errno names the error that a system call's result stands for, if it is one.
func Errno(result int64) (string, bool) {
	if !Failed(result) {
		return "", false
	}
	if name, known := errnos()[-result]; known {
		return name, true
	}
	return "errno " + strconv.FormatInt(-result, 10), true
}
