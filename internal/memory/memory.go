// Package memory asks the system how much the program may still allocate, and keeps it within that.
//
// Go cannot recover from an allocation that fails, and a control group kills without
// warning. So the program stops short of its limit, by a margin, in three ways: the
// collector works harder near it, Guard cancels work that creeps into the margin, and
// Make refuses an allocation that would leap over it.
package memory

import (
	"math"
	"os"
	"runtime/debug"
	"runtime/metrics"
)

// addressSpace is what a process can count on where pointers have 32 bits.
const addressSpace = 2 << 30

// A gauge is one reading of the program's memory, in bytes.
type gauge struct {
	used int64
	// free is what can be allocated before the system steps in.
	free int64
}

// read is replaced by tests.
var read = func() gauge {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	mapped, released := int64(samples[0].Value.Uint64()), int64(samples[1].Value.Uint64())
	g := gauge{used: mapped - released, free: min(available(released), math.MaxInt64/2)}
	if math.MaxInt == math.MaxInt32 {
		g.free = max(min(g.free, addressSpace-g.used), 0)
	}
	return g
}

// margin is what work may allocate before it notices that it was cancelled.
func (g gauge) margin() int64 { return 16<<20 + min((g.used+g.free)/32, 240<<20) }

// spare is what can be allocated outside the margin.
func (g gauge) spare() int64 { return g.free - g.margin() }

// Available returns the bytes that can safely be allocated.
func Available() int64 { return max(read().spare(), 0) }

// StayWithinAvailable has the collector work harder as the heap nears what is available, so that garbage alone never stops any work.
func StayWithinAvailable() {
	if os.Getenv("GOMEMLIMIT") == "" {
		g := read()
		debug.SetMemoryLimit(max(g.used+g.spare()-g.margin()/2, 0))
	}
}
