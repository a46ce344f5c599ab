// Package tracefs records a running kernel, with files and plain system calls alone. It is not promised to other programs.
//
// A Recorder has an ftrace instance of its own. It moves the kernel's pages onto a tape, which is
// a file or a stretch of memory, and reads /proc now and then. A Window of that tape can be
// written as a trace.dat, or loaded as a trace.
package tracefs

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Machine is the system that is recorded. Tests make one in a folder.
type Machine struct {
	// Root is the folder that holds proc and sys.
	Root folder
	// Mkdir and Rmdir make and remove an instance. Rmdir fails while one of its files is open.
	Mkdir, Rmdir func(path string) error
	// Guard, if set, is a command that calls Outlive.
	Guard []string
}

// At returns the machine whose proc and sys are in a folder.
func At(root string) Machine {
	return Machine{Root: folder(root), Mkdir: func(path string) error { return os.Mkdir(path, 0o700) }, Rmdir: os.Remove}
}

// Supported fails on a system that cannot be recorded.
func Supported() error {
	if runtime.GOOS != "linux" {
		return errors.New("only Linux can be recorded: try ssh HOST sudo tracetui record --for 5s -o - | tracetui -")
	}
	return nil
}

// A folder holds the kernel's small files.
type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }
func (f folder) sub(name string) folder  { return folder(f.path(name)) }

// bytes gives nothing for a file that cannot be read, as kernels differ in which they have.
func (f folder) bytes(name string) []byte {
	content, _ := os.ReadFile(f.path(name))
	return content
}

func (f folder) text(name string) string { return strings.TrimSpace(string(f.bytes(name))) }

func (f folder) has(name string) bool {
	_, err := os.Stat(f.path(name))
	return err == nil
}

// set neither creates nor truncates: truncating some of these files clears all settings of their kind.
func (f folder) set(name, value string) error {
	file, err := os.OpenFile(f.path(name), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(value)
	return cmp.Or(err, file.Close())
}

func (f folder) list() []string {
	dir, err := os.Open(string(f))
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	return names
}

// numbers lists the entries that are a prefix and a number.
func (f folder) numbers(prefix string) (found []int) {
	for _, name := range f.list() {
		if digits, ok := strings.CutPrefix(name, prefix); ok {
			if n, err := strconv.Atoi(digits); err == nil {
				found = append(found, n)
			}
		}
	}
	slices.Sort(found)
	return found
}

// top is the root of tracefs, whose own buffer and settings are everyone's.
func (m Machine) top() folder {
	if usual := m.Root.sub("sys/kernel/tracing"); usual.has("trace") || !m.Root.has("sys/kernel/debug/tracing/trace") {
		return usual
	}
	return m.Root.sub("sys/kernel/debug/tracing")
}

// hasOwnPIDs reports a pid namespace, in which /proc does not match the events.
func (m Machine) hasOwnPIDs() bool {
	const initial = "pid:[4026531836]"
	namespace, err := os.Readlink(m.Root.path("proc/self/ns/pid"))
	return err == nil && namespace != initial
}

// explain gives the cause and the remedy of a failure to use tracefs.
func (m Machine) explain(err error) error {
	refused, absent := errors.Is(err, fs.ErrPermission), errors.Is(err, fs.ErrNotExist)
	switch {
	case strings.Contains(m.Root.text("sys/kernel/security/lockdown"), "[confidentiality]"):
		return errors.New("the kernel is locked down, which forbids tracing: boot it with lockdown=integrity")
	case refused && os.Geteuid() != 0:
		return errors.New("recording needs root: run this with sudo")
	case m.hasOwnPIDs() || m.Root.has(".dockerenv") || m.Root.has("run/.containerenv"):
		return errors.New("this container cannot use tracefs: record on its host, or give it --privileged --pid=host -v /sys/kernel/tracing:/sys/kernel/tracing")
	case refused:
		return fmt.Errorf("%w, even for root: see whether lockdown=confidentiality or a security module forbids tracing", err)
	case absent && !strings.Contains(m.Root.text("proc/filesystems"), "tracefs"):
		return errors.New("this kernel has no tracefs: boot one that was built with CONFIG_FTRACE")
	case absent && !m.top().has("trace"):
		return errors.New("tracefs is not mounted: run mount -t tracefs tracefs /sys/kernel/tracing")
	}
	return err
}

const instancePrefix = "tracetui-"

// sweep removes the instances of dead recorders. A living one has a file open in its own, which the kernel then keeps.
// Until the result is closed, no other sweep can take an instance that is made but not yet opened.
func (m Machine) sweep() (io.Closer, error) {
	instances := m.top().sub("instances")
	held, err := lock(string(instances), true)
	for _, name := range instances.list() {
		if err == nil && ownInstance.MatchString(name) {
			_ = m.Rmdir(instances.path(name))
		}
	}
	return held, err
}

// ownInstance matches a pid and a time, as pids repeat across containers.
var ownInstance = regexp.MustCompile(`^` + instancePrefix + `\d+-\d+$`)

// Outlive waits until the recorder has closed a pipe by dying, and removes its instance.
// That has stopped by itself, but its events would still cost time, and it would make writes of markers fail.
func (m Machine) Outlive(pipe io.Reader) {
	_, _ = io.Copy(io.Discard, pipe)
	// The kernel may close the recorder's other files later than the pipe.
	for range 20 {
		if held, err := m.sweep(); err == nil {
			held.Close()
		}
		time.Sleep(100 * time.Millisecond)
	}
}
