package tracefs

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"tracetui/internal/memory"
)

// The kernel's buffers, in KiB: for each CPU, and for all of them where that leaves each the least.
const (
	leastBuffer = 1 << 10
	mostBuffer  = 16 << 10
	allBuffers  = 256 << 10
)

func bufferKiB(cpus int, available int64) int64 {
	return min(max(min(allBuffers, available/8>>10)/int64(max(cpus, 1)), leastBuffer), mostBuffer)
}

// An instance is the recorder's own buffers and settings.
type instance struct {
	folder
	machine Machine
	// fuse is its free_buffer. When that is closed, even by SIGKILL, the kernel stops the instance and frees its buffers.
	fuse  *os.File
	guard *exec.Cmd
	// lifeline is the guard's input.
	lifeline io.Closer
}

func (m Machine) newInstance() (*instance, error) {
	held, err := m.sweep()
	if err != nil {
		return nil, err
	}
	defer held.Close()
	name := fmt.Sprintf("instances/%s%d-%d", instancePrefix, os.Getpid(), time.Now().UnixNano())
	in := &instance{folder: m.top().sub(name), machine: m}
	if err := m.Mkdir(string(in.folder)); err != nil {
		return nil, err
	}
	in.fuse, err = os.OpenFile(in.path("free_buffer"), os.O_WRONLY, 0)
	if err = cmp.Or(err, in.set("tracing_on", "0"), in.set("options/disable_on_free", "1"), in.startGuard()); err != nil {
		_ = in.remove()
		return nil, err
	}
	return in, nil
}

func (in *instance) startGuard() (err error) {
	if in.machine.Guard == nil {
		return nil
	}
	guard := exec.Command(in.machine.Guard[0], in.machine.Guard[1:]...)
	guard.SysProcAttr = detached
	if in.lifeline, err = guard.StdinPipe(); err == nil {
		err = guard.Start()
	}
	if err == nil {
		in.guard = guard
	}
	return err
}

// configure sets the options too, which an instance inherits from whoever last used the top buffer.
func (in *instance) configure(clock string, cpus int) error {
	for name, value := range map[string]string{"overwrite": "1", "record-cmd": "1", "markers": "1", "stacktrace": "0", "userstacktrace": "0"} {
		// A kernel that lacks an option does not do what it would turn off.
		_ = in.set("options/"+name, value)
	}
	return cmp.Or(in.set("trace_clock", clock), in.set("buffer_size_kb", strconv.FormatInt(bufferKiB(cpus, memory.Available()), 10)))
}

// stackTriggers take a stack where a thread goes to sleep in state S or D, and where it is woken.
var stackTriggers = map[string]string{"sched:sched_switch": "stacktrace if prev_state & 3", "sched:sched_waking": "stacktrace"}

func (in *instance) enable(events []string, stacks bool) error {
	for _, event := range events {
		settings := eventFolder(in.folder, event)
		if trigger := stackTriggers[event]; stacks && trigger != "" {
			if err := settings.set("trigger", trigger); err != nil {
				return fmt.Errorf("this kernel cannot record stacks: %w", err)
			}
		}
		if err := settings.set("enable", "1"); err != nil {
			return err
		}
	}
	return nil
}

// stop ends the copying of markers first, because a stopped buffer makes their writes fail.
func (in *instance) stop() error {
	_ = in.set(copyMarkers, "0")
	return in.set("tracing_on", "0")
}

// remove leaves an instance that someone else has open to the guard, and to the next recorder.
func (in *instance) remove() error {
	_ = in.stop()
	in.fuse.Close()
	if err := in.machine.Rmdir(string(in.folder)); err != nil && in.has("") {
		_ = in.set("events/enable", "0")
		return fmt.Errorf("the instance is stopped, but stays until the next recording: %w", err)
	}
	if in.guard != nil {
		_ = in.guard.Process.Kill()
		_ = in.guard.Wait()
	}
	return nil
}

// pageSize is that of a buffer's sub-buffers.
func pageSize(buffer folder) int {
	kib, _ := strconv.Atoi(buffer.text("buffer_subbuf_size_kb"))
	return cmp.Or(kib<<10, os.Getpagesize())
}

func cpuFolder(buffer folder, cpu int) folder { return buffer.sub("per_cpu/cpu" + strconv.Itoa(cpu)) }

// field returns the value in the line "name: value" of a text.
func field(text, name string) string {
	for line := range strings.Lines(text) {
		if value, found := strings.CutPrefix(line, name+":"); found {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
