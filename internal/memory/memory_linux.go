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
func available() int64 {
	free := int64(math.MaxInt64)
	if kib, ok := numberAfter("/proc/meminfo", "MemAvailable:"); ok {
		swap, _ := numberAfter("/proc/meminfo", "SwapFree:")
		free = (kib + swap) << 10
	}
	for resource, usage := range map[int]string{unix.RLIMIT_AS: "VmSize:", unix.RLIMIT_DATA: "VmData:"} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil && limit.Cur < math.MaxInt64 {
			kib, _ := numberAfter("/proc/self/status", usage)
			free = min(free, int64(limit.Cur)-kib<<10)
		}
	}
	return max(0, min(free, groupHeadroom()))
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
func PreferHugePages[T any](s []T) {
	const hugePage = 2 << 20
	if size := cap(s) * int(unsafe.Sizeof(s[0])); size >= hugePage {
		// This is only advice, which a kernel may decline.
		_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), size), unix.MADV_HUGEPAGE)
	}
}
