package tracefs_test

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tracetui/internal/corpus"
	"tracetui/internal/store"
	"tracetui/model"
	"tracetui/readers"
	"tracetui/readers/tracefs"
	"tracetui/readers/tracefs/fake"
)

// frames has markers, and no kernel symbols to slow the tests.
var frames = corpus.Shipped("faults/frames.dat")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type recording struct {
	*tracefs.Recorder
	mu       sync.Mutex
	warnings string
}

func start(t *testing.T, k *fake.Kernel, options tracefs.Options) *recording {
	t.Helper()
	r := new(recording)
	options.Warn = func(warning string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.warnings += warning + "\n"
	}
	var err error
	r.Recorder, err = k.Start(options)
	must(t, err)
	t.Cleanup(func() { r.Close() })
	return r
}

func awaitEnd(k *fake.Kernel) {
	for _, err := os.Stat(k.Played); err != nil; _, err = os.Stat(k.Played) {
		time.Sleep(10 * time.Millisecond)
	}
}

func open(t *testing.T, path string) *model.Trace {
	t.Helper()
	trace, err := readers.Open(t.Context(), path, readers.Options{})
	must(t, err)
	return trace
}

// finish returns the trace of the written file.
func (r *recording) finish(t *testing.T) *model.Trace {
	t.Helper()
	must(t, errors.Join(r.Stop(), r.Close()))
	window, err := r.Since(math.MinInt64)
	must(t, err)
	var file bytes.Buffer
	path := filepath.Join(t.TempDir(), "trace.dat")
	must(t, errors.Join(window.Write(t.Context(), &file), os.WriteFile(path, file.Bytes(), 0o600)))
	return open(t, path)
}

func listing(trace *model.Trace, from, to int64) (lines []string) {
	for e := range trace.Events() {
		if e.Time() >= from && e.Time() <= to {
			lines = append(lines, fmt.Sprintf("%d %d %d %s", e.Time(), e.CPU(), e.PID(), e.AppendText(nil)))
		}
	}
	for _, gap := range trace.Gaps() {
		lines = append(lines, fmt.Sprint("lost ", gap.Time, gap.CPU, gap.Lost))
	}
	// A marker and another event may have the same time.
	slices.Sort(lines)
	return lines
}

func TestTheFileHasTheKernelsEvents(t *testing.T) {
	for _, c := range []struct {
		path, clock string
		copies      bool
	}{{frames, "local", false}, {frames, "mono", true}, {corpus.Shipped("lost.dat"), "local", false}} {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			k := fake.New(t, c.path)
			k.Copies = c.copies
			spool, err := os.CreateTemp(t.TempDir(), "")
			must(t, err)
			defer spool.Close()
			r := start(t, k, tracefs.Options{Spool: spool})
			awaitEnd(k)
			got := r.finish(t)
			if diff := cmp.Diff(listing(open(t, c.path), 0, math.MaxInt64), listing(got, 0, math.MaxInt64)); diff != "" {
				t.Errorf("%.1000s", diff)
			}
			if got.Info().Clock != c.clock || len(got.Buffers()) != 1 || !strings.Contains(r.warnings, "lacks the events") {
				t.Errorf("clock %s, buffers %q, warnings %q", got.Info().Clock, got.Buffers(), r.warnings)
			}
		})
	}
}

func TestAWindowHasItsEventsAndWhatIsForgottenIsGone(t *testing.T) {
	t.Parallel()
	whole, k := open(t, frames), fake.New(t, frames)
	r := start(t, k, tracefs.Options{Keep: time.Second})
	awaitEnd(k)
	middle := (whole.Info().Start + whole.Info().End) / 2
	r.Forget(middle)
	for _, from := range []int64{middle, 0} {
		window, err := r.Since(from)
		must(t, err)
		got, err := window.Load(t.Context(), nil)
		must(t, err)
		if window.From > middle || window.From <= whole.Info().Start || from == middle && window.From != middle {
			t.Errorf("the window since %d starts at %d", from, window.From)
		}
		if diff := cmp.Diff(listing(whole, window.From, window.To), listing(got, 0, math.MaxInt64)); diff != "" {
			t.Errorf("%.1000s", diff)
		}
	}
	const length = 50 * time.Millisecond
	slice, err := r.Slice(middle, length)
	must(t, err)
	got, err := slice.Load(t.Context(), nil)
	must(t, err)
	if diff := cmp.Diff(listing(whole, middle, middle+int64(length)), listing(got, 0, math.MaxInt64)); diff != "" {
		t.Errorf("a slice: %.1000s", diff)
	}
}

func TestTheRecordersOwnSystemCallsAreLeftOut(t *testing.T) {
	t.Parallel()
	const own = 233 // the thread ui stands in for the recorder
	k := fake.New(t, frames)
	k.Write(fmt.Sprintf("proc/self/task/%d/status", own), "")
	r := start(t, k, tracefs.Options{})
	awaitEnd(k)
	count := func(trace *model.Trace) (ownCalls, rest int) {
		for e := range trace.Events() {
			if system := e.Type().System(); e.PID() == own && (system == "raw_syscalls" || system == "exceptions") {
				ownCalls++
			} else {
				rest++
			}
		}
		return ownCalls, rest
	}
	played, want := count(open(t, frames))
	if left, got := count(r.finish(t)); played == 0 || left > 0 || got != want {
		t.Errorf("%d of its %d calls are left, and %d of %d other events", left, played, got, want)
	}
}

func TestSomeoneElsesTracingIsLeftAlone(t *testing.T) {
	for name, text := range map[string]string{
		"events/enable": "X", "current_tracer": "function", "tracing_on": "0", "trace_clock": "local [counter]",
		"trace": "  sh-1 [000] ..... 1.000000: sched_waking: comm=a pid=2",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			k := fake.New(t, frames)
			k.Write(fake.Top+name, text)
			k.Write(fake.Top+"instances/tracetui-1-2/tracing_on", "0")
			r := start(t, k, tracefs.Options{})
			time.Sleep(100 * time.Millisecond)
			if got := r.finish(t); got.Lookup("print")[0].Count() > 0 || !strings.Contains(r.warnings, "markers are left out") {
				t.Errorf("markers were taken: %q", r.warnings)
			}
			// The dead recorder's instance has gone too.
			if left, _ := filepath.Glob(k.Path(fake.Top + "instances/*")); len(left) != 1 || filepath.Base(left[0]) != "other" || k.Read(fake.Top+name) != text {
				t.Errorf("instances %q, and %s is %q", left, name, k.Read(fake.Top+name))
			}
		})
	}
}

func TestEventsAreChosen(t *testing.T) {
	k := fake.New(t, frames)
	start(t, k, tracefs.Options{Events: []string{"sched_wak*", "!sched:sched_waking"}, Stacks: true})
	for name, want := range map[string]string{
		"sched_switch/enable": "1", "sched_wakeup/enable": "1", "sched_waking/enable": "", "sched_switch/trigger": "stacktrace if prev_state & 3",
	} {
		if got := k.Read(k.Instance + "events/sched/" + name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	k = fake.New(t, frames)
	_, err := k.Start(tracefs.Options{Events: []string{"sched_swich"}})
	if !errors.Is(err, tracefs.ErrEvent) || !strings.Contains(err.Error(), "sched_switch?") || k.Read(k.Instance+"tracing_on") != "" {
		t.Error(err)
	}
}

func TestAMachineThatCannotBeRecordedSaysWhy(t *testing.T) {
	for why, file := range map[string][2]string{
		"not mounted":    {"proc/filesystems", "nodev\ttracefs\n"},
		"has no tracefs": {"proc/filesystems", "nodev\tsysfs\n"},
		"locked down":    {"sys/kernel/security/lockdown", "none integrity [confidentiality]\n"},
		"container":      {".dockerenv", ""},
	} {
		root := t.TempDir()
		path := filepath.Join(root, file[0])
		must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(file[1]), 0o600)))
		if _, err := tracefs.At(root).Start(tracefs.Options{}); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("%v, want %q", err, why)
		}
	}
}

func TestProcTravelsInTheFile(t *testing.T) {
	k := fake.New(t, frames)
	for name, text := range map[string]string{
		"proc/7/task/8/status":                    "Name:\tworker\nTgid:\t7\nCpus_allowed_list:\t1\n",
		"proc/7/task/8/cgroup":                    "1:cpuset:/\n0::/pod/box\n",
		"proc/7/task/9/status":                    "Name:\told\nCpus_allowed_list:\t0-1\n",
		"proc/7/task/9/cgroup":                    "2:cpu,cpuacct:/old\n0::/\n",
		"proc/7/net/tcp":                          "0: 0100007F:1F90 0200007F:0050 01 0:0 00:0 0 0 0 41 1\n",
		"proc/7/net/udp6":                         "0: 00000000000000000000000001000000:0035 00000000000000000000000000000000:0000 07 0:0 00:0 0 0 0 42 2\n",
		"proc/7/net/unix":                         "0000: 00000002 00000000 00010000 0001 01 43 /run/a b\n",
		"proc/7/fd/.keep":                         "",
		"sys/fs/cgroup/pod/box/cpu.max":           "max 100000",
		"sys/fs/cgroup/pod/cpu.max":               "15000 100000",
		"sys/fs/cgroup/cpu/old/cpu.cfs_quota_us":  "5000",
		"sys/fs/cgroup/cpu/old/cpu.cfs_period_us": "10000",
		"sys/devices/system/cpu/isolated":         "1\n",
		"sys/class/block/vda/dev":                 "254:0\n",
		"sys/kernel/irq/24/actions":               "virtio0\n",
		"proc/irq/24/smp_affinity_list":           "0\n",
	} {
		k.Write(name, text)
	}
	for fd, target := range []string{"/var/db", "socket:[41]", "socket:[42]", "socket:[43]"} {
		must(t, os.Symlink(target, k.Path(fmt.Sprint("proc/7/fd/", fd))))
	}
	r := start(t, k, tracefs.Options{})
	must(t, errors.Join(os.Remove(k.Path("proc/7/fd/0")), os.Symlink("/var/log", k.Path("proc/7/fd/0"))))
	time.Sleep(50 * time.Millisecond)
	want := &store.System{
		Version: 1, Recorder: []int32{int32(os.Getpid())}, Isolated: "1",
		Threads: []store.SeenThread{{PID: 8, TGID: 7, CPUs: "1", Cgroup: "/pod/box"}, {PID: 9, TGID: 7, CPUs: "0-1", Cgroup: "/old"}},
		Files: []store.SeenFile{
			{TGID: 7, Name: "/var/db"}, {TGID: 7, Name: "/var/log"}, {TGID: 7, FD: 1, Name: "tcp 127.0.0.1:8080 -> 127.0.0.2:80"},
			{TGID: 7, FD: 2, Name: "udp [::1]:53"}, {TGID: 7, FD: 3, Name: "unix /run/a b"},
		},
		CPUMax: map[string][2]int64{"/pod": {15000, 100000}, "/old": {5000, 10000}},
		Disks:  map[string]string{"254,0": "vda"}, IRQs: map[int]store.IRQ{24: {Name: "virtio0", CPUs: "0"}},
	}
	if diff := cmp.Diff(want, r.finish(t).System(), cmpopts.IgnoreTypes(store.Seen{})); diff != "" {
		t.Error(diff)
	}
}
