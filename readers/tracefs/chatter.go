package tracefs

import (
	"encoding/binary"
	"slices"

	"tracetui/readers/internal/tracedat"
)

// Chatter is the recorder's own system calls and page faults, which are left out of a window. Its switches stay, as they tell of
// others' delays. A filter in the kernel would do the same, but would slow every system call of the machine.
type chatter struct {
	types   []uint16
	threads []int // sorted
}

func (r *Recorder) ownChatter(contents *tracedat.Contents) (c chatter) {
	if r.census.blind {
		return c
	}
	// The runtime keeps its threads, so these are all that there have been.
	c.threads = r.instance.machine.Root.sub("proc/self/task").numbers("")
	// The guard's are known only from the census, as it may have ended.
	for _, seen := range contents.System.Threads {
		if slices.Contains(contents.System.Recorder, seen.TGID) {
			c.threads = append(c.threads, int(seen.PID))
		}
	}
	slices.Sort(c.threads)
	for _, format := range contents.Kernel.Formats {
		if format.System == "raw_syscalls" || format.System == "exceptions" {
			c.types = append(c.types, uint16(format.ID))
		}
	}
	return c
}

func (c *chatter) has(record tracedat.Record) bool {
	const pidAt, commonSize = 4, 8
	if len(record.Payload) < commonSize || !slices.Contains(c.types, binary.NativeEndian.Uint16(record.Payload)) {
		return false
	}
	_, isOwn := slices.BinarySearch(c.threads, int(binary.NativeEndian.Uint32(record.Payload[pidAt:])))
	return isOwn && !record.FollowsLoss()
}
