package linux

import "strings"

var softirqs = [...]string{"HI", "TIMER", "NET_TX", "NET_RX", "BLOCK", "IRQ_POLL", "TASKLET", "SCHED", "HRTIMER", "RCU"}

// Softirq names a vector, or gives "".
func Softirq(vec int64) string {
	if uint64(vec) < uint64(len(softirqs)) {
		return softirqs[vec]
	}
	return ""
}

// LockFlags names those of contention_begin.
func LockFlags(flags int64) string {
	return BitNames(flags, "SPIN", "READ", "WRITE", "RT", "PERCPU", "MUTEX")
}

// BitNames joins the names of the bits that are set, lowest first. It gives nothing if one has no name.
func BitNames(bits int64, names ...string) string {
	if bits>>len(names) != 0 {
		return ""
	}
	var set []string
	for i, name := range names {
		if bits>>i&1 != 0 {
			set = append(set, name)
		}
	}
	return strings.Join(set, "|")
}
