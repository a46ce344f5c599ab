package memory

import (
	"math"
	"os"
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
	swap, _ := numberAfter("/proc/meminfo", "SwapFree:")
	if kib, ok := numberAfter("/proc/meminfo", "MemAvailable:"); ok {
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
	groups, _ := os.ReadFile("/proc/self/cgroup")
	return max(0, min(free, groupHeadroom("/sys/fs/cgroup", string(groups), swap<<10)))
}

func capOf(resource int) (bytes int64, capped bool) {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil || limit.Cur >= math.MaxInt64 {
		return math.MaxInt64, false
	}
	return int64(limit.Cur), true
}

// numberAfter reads the number on the first line of a file that starts with label.
func numberAfter(file, label string) (int64, bool) {
	text, _ := os.ReadFile(file)
	return numberIn(string(text), label)
}

func numberIn(text, label string) (int64, bool) {
	for line := range strings.Lines(text) {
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
