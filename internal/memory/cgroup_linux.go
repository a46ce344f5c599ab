package memory

import (
	"math"
	"os"
	"path"
	"slices"
	"strings"
)

// groupFiles names what one version of control groups tells of memory.
type groupFiles struct {
	limit, usage, swapLimit, swapUsage string
	// swapHasMemory is set if the two figures of swap are of memory and swap together.
	swapHasMemory bool
	// These are lines of memory.stat. Shared memory and tmpfs count as cache there, but are not on its lists of files.
	reclaimable []string
	shared      string
}

var (
	groupsV1 = groupFiles{
		limit: "memory.limit_in_bytes", usage: "memory.usage_in_bytes",
		swapLimit: "memory.memsw.limit_in_bytes", swapUsage: "memory.memsw.usage_in_bytes", swapHasMemory: true,
		reclaimable: []string{"total_active_file ", "total_inactive_file "}, shared: "total_shmem ",
	}
	groupsV2 = groupFiles{
		limit: "memory.max", usage: "memory.current", swapLimit: "memory.swap.max", swapUsage: "memory.swap.current",
		reclaimable: []string{"active_file ", "inactive_file ", "slab_reclaimable "}, shared: "shmem ",
	}
)

// groupHeadroom is the least that is left in the groups of a /proc/self/cgroup, and in those above them.
func groupHeadroom(mount, groups string, freeSwap int64) int64 {
	free := int64(math.MaxInt64)
	for line := range strings.Lines(groups) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		switch controllers, group, _ := strings.Cut(line, ":"); {
		case controllers == "":
			free = min(free, groupsV2.headroom(mount, group, freeSwap))
		case slices.Contains(strings.Split(controllers, ","), "memory"):
			free = min(free, groupsV1.headroom(path.Join(mount, "memory"), group, freeSwap))
		}
	}
	return free
}

// headroom counts as free only what the kernel would reclaim: the cache of files, and as much shared memory as swap can take.
func (f groupFiles) headroom(root, group string, freeSwap int64) int64 {
	var dirs []string
	for dir := path.Join(root, group); strings.HasPrefix(dir, root); dir = path.Dir(dir) {
		dirs = append(dirs, dir)
		if freeSwap > 0 {
			freeSwap = min(freeSwap, f.swapLeft(dir))
		}
	}
	free := int64(math.MaxInt64)
	for _, dir := range dirs {
		left, limited := leftOf(dir, f.limit, f.usage)
		if !limited {
			continue
		}
		stat, _ := os.ReadFile(path.Join(dir, "memory.stat"))
		for _, label := range f.reclaimable {
			bytes, _ := numberIn(string(stat), label)
			left += bytes
		}
		shared, _ := numberIn(string(stat), f.shared)
		free = min(free, left+min(shared, freeSwap))
	}
	return free
}

func (f groupFiles) swapLeft(dir string) int64 {
	left, limited := leftOf(dir, f.swapLimit, f.swapUsage)
	if !limited {
		return math.MaxInt64
	}
	if f.swapHasMemory {
		inMemory, _ := leftOf(dir, f.limit, f.usage)
		left -= inMemory
	}
	return max(left, 0)
}

func leftOf(dir, limitFile, usageFile string) (left int64, limited bool) {
	// Version 1 writes nearly the greatest number where version 2 writes "max".
	limit, ok := numberAfter(path.Join(dir, limitFile), "")
	if !ok || limit > math.MaxInt64/2 {
		return 0, false
	}
	used, _ := numberAfter(path.Join(dir, usageFile), "")
	return limit - used, true
}
