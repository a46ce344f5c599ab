package memory

import (
	"math"
	"os"
	"path"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// available is the tightest of the machine's, the control groups' and the process's limits.
// The heap keeps the addresses of the memory that it has released, and can use them again.
func available(released int64) int64 {
	// The heap takes addresses in steps of this size.
	const arena = 64 << 20
	free := int64(math.MaxInt64)
	if kib, ok := numberAfter("/proc/meminfo", "MemAvailable:"); ok {
		swap, _ := numberAfter("/proc/meminfo", "SwapFree:")
		free = (kib + swap) << 10
	}
	if limit, capped := capOf(unix.RLIMIT_DATA); capped {
		kib, _ := numberAfter("/proc/self/status", "VmData:")
		free = min(free, limit-kib<<10)
	}
	if limit, capped := capOf(unix.RLIMIT_AS); capped {
		kib, _ := numberAfter("/proc/self/status", "VmSize:")
		free = min(free, limit-kib<<10+released-arena/2)
	}
	return max(0, min(free, groupHeadroom()))
}

func capOf(resource int) (bytes int64, capped bool) {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil || limit.Cur >= math.MaxInt64 {
		return math.MaxInt64, false
	}
	return int64(limit.Cur), true
}

// groupHeadroom leaves the page cache out of a group's usage, as the kernel would reclaim it.
func groupHeadroom() int64 {
	free := int64(math.MaxInt64)
	groups, _ := os.ReadFile("/proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		root, limitFile, usage := "/sys/fs/cgroup", "memory.max", "anon "
		group, unified := strings.CutPrefix(strings.TrimSpace(line), "0::")
		if !unified {
			var found bool
			if _, group, found = strings.Cut(group, ":memory:"); !found {
				continue
			}
			root, limitFile, usage = "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "
		}
		for dir := path.Join(root, group); strings.HasPrefix(dir, root); dir = path.Dir(dir) {
			if limit, ok := numberAfter(path.Join(dir, limitFile), ""); ok {
				used, _ := numberAfter(path.Join(dir, "memory.stat"), usage)
				free = min(free, limit-used)
			}
		}
	}
	return free
}

// numberAfter reads the number on the first line of a file that starts with label.
func numberAfter(file, label string) (int64, bool) {
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		if rest, ok := strings.CutPrefix(line, label); ok {
			n, err := strconv.ParseInt(strings.TrimSuffix(strings.TrimSpace(rest), " kB"), 10, 64)
			return n, err == nil
		}
	}
	return 0, false
}

// PreferHugePages asks that a large slice, which is about to be filled, be
// backed by huge pages: faulting it in 4 KiB at a time costs more than filling it.
// The overview takes 5 to 10% longer without that.
func PreferHugePages[T any](s []T) {
	const hugePage = 2 << 20
	size := uintptr(cap(s)) * unsafe.Sizeof(s[0])
	if size < hugePage {
		return
	}
	// The pages at its two ends are shared with its neighbours, to whom this does no harm.
	from := uintptr(unsafe.Pointer(unsafe.SliceData(s)))
	to := (from + size + hugePage - 1) &^ (hugePage - 1)
	from &^= hugePage - 1
	// This is only advice, which a kernel may decline.
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, from, to-from, unix.MADV_HUGEPAGE)
}
